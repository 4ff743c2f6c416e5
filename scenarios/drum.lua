-- A drum with baffles is one body. A motor turns it through a soft shaft, and the shaft's twist
-- measures the torque, as in a mixer.
-- Try: squishy run scenarios/drum.lua baffles=0
local sq = require "squishy"

local p = sq.params {
  cells = { 40, "in the drum" },
  baffles = { 4, "which lift the cells" },
  rate = { 0.15, "of the motor, in radians per time" },
  torsion = { 5000, "the stiffness of the shaft" },
  turns = { 2, "of the motor" },
}

local R = 1.7 * math.sqrt(p.cells) + 1
local world = sq.world { box = { 2 * R, 2 * R }, gravity = { 0, -1 }, drag = 0.2 }

-- Where a baffle meets the shell, a cell feels one surface.
local parts = { world:add_wall { center = { R, R }, radius = R, friction = 0.1 }, pivot = { R, R } }
for i = 1, p.baffles do
  local cos, sin = math.cos(2 * math.pi * i / p.baffles), math.sin(2 * math.pi * i / p.baffles)
  parts[i + 1] = world:add_wall {
    from = { R + R * cos, R + R * sin },
    to = { R + 0.7 * R * cos, R + 0.7 * R * sin },
    thickness = 0.25,
  }
end
local drum = world:group(parts)

world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = i % 2 == 0 and 0.8 or 1, n = 20 }
  end,
  material = sq.materials.medium,
  region = function(x, y)
    return (x - R) ^ 2 + (y - R) ^ 2 < R ^ 2
  end,
}

-- With a spring, the motion turns the far end of the shaft, and the drum follows as it can.
drum:set_load { torsion = p.torsion, drag = 2 }
drum:move(sq.motion.spin { rate = p.rate })

local function angle()
  return select(3, drum:pose())
end
local function shaft_torque()
  return p.torsion * (p.rate * world.time - angle())
end

local duration = 2 * math.pi * p.turns / p.rate
local torques = { x = {}, y = {} }
world:every(duration / 300, function()
  table.insert(torques.x, angle() / (2 * math.pi))
  table.insert(torques.y, shaft_torque())
end)

world:record(sq.out "drum.apng", { every = duration / 200, color = "speed" })
world:log(sq.out "drum.csv", { every = duration / 300, columns = { "time", { "torque", shaft_torque } } })

-- The first half lets the cells fall and start to tumble.
world:run { duration = duration / 2 }
local work, turned = drum:work(), angle()
world:run { duration = duration / 2 }
local torque = (drum:work() - work) / (angle() - turned)

sq.plot(sq.out "drum.svg", { torques, xlabel = "turns", ylabel = "torque in the shaft" })
sq.result { torque = torque }
print(("The cells take %.1f of work for each radian."):format(torque))
