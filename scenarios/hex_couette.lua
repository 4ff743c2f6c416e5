-- A hexagonal rotor turns in a dense packing, inside a round wall.
-- Try: squishy run scenarios/hex_couette.lua material=medium grip=false
local sq = require "squishy"

local p = sq.params {
  cells = { 200, "how many cells" },
  material = { "soft", "soft, medium or stiff" },
  packing_fraction = { 0, "0 picks one that suits the material" },
  rate = { 0.1, "of the rotor, in radians per time" },
  turns = { 2, "how far it turns" },
  grip = { true, "whether the cells on the rotor and the wall stick to them" },
}

local INNER, OUTER = 5, 16 -- the radii of the rotor's corners and of the wall
local world = sq.world { box = { 2 * OUTER, 2 * OUTER }, drag = 0.1 }
local outer = world:add_wall { name = "outer", center = { OUTER, OUTER }, radius = OUTER }

local corners = {}
for i = 1, 6 do
  local angle = i * math.pi / 3
  corners[i] = { OUTER + INNER * math.cos(angle), OUTER + INNER * math.sin(angle) }
end
local rotor = world:add_wall { name = "rotor", points = corners, closed = true, thickness = 0.2 }

-- The packing fraction should refer to the gap, not to the box.
world.area = math.pi * OUTER ^ 2 - 1.5 * math.sqrt(3) * INNER ^ 2

local function polar(x, y)
  return math.sqrt((x - OUTER) ^ 2 + (y - OUTER) ^ 2), math.atan(y - OUTER, x - OUTER)
end

-- Start with small cells, and let them grow. Two sizes keep them from forming a crystal.
local radius = 0.3 * math.sqrt(world.area / p.cells)
world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = radius * (i % 2 == 0 and 1 or 1.25), n = 24 }
  end,
  material = sq.materials[p.material],
  region = function(x, y)
    local r = polar(x, y)
    return r > INNER and r < OUTER
  end,
}
local SNUG = { soft = 0.95, medium = 0.89, stiff = 0.85 }
world:inflate { packing_fraction = p.packing_fraction > 0 and p.packing_fraction or SNUG[p.material] }

-- Walls have no friction, so only the rotor's corners stir the cells. For a grip, the cells that
-- touch a wall become a group: a rigid, bumpy body that rests until it is moved.
local function coat(wall)
  local cells = {}
  for _, contact in ipairs(world:contacts()) do
    cells[#cells + 1] = contact.b == wall and contact.a or nil
  end
  return p.grip and #cells > 0 and world:group(cells) or nil
end
coat(outer)
local turning = { rotor, coat(rotor) }
for _, body in ipairs(turning) do
  body:move(sq.motion.spin { rate = p.rate }, { pivot = { OUTER, OUTER } })
end
local duration = p.turns * 2 * math.pi / math.abs(p.rate)

-- Average the speed of the cells along circles, in rings one cell wide.
local RINGS, sums, counts = 7, {}, {}
local width = (OUTER - INNER) / RINGS
world:every(duration / 400, function()
  for _, cell in ipairs(world:cells()) do
    local r, angle = polar(cell:center())
    local vx, vy = cell:velocity()
    local ring = math.max(1, math.ceil((r - INNER) / width))
    sums[ring] = (sums[ring] or 0) + vy * math.cos(angle) - vx * math.sin(angle)
    counts[ring] = (counts[ring] or 0) + 1
  end
end)

-- A body reports its torque about its own pivot. Add the moment of its force about the axis.
local function torque()
  local sum = 0
  for _, body in ipairs(turning) do
    local fx, fy = body:force()
    local x, y = body:pivot()
    sum = sum + body:torque() + (x - OUTER) * fy - (y - OUTER) * fx
  end
  return sum
end

local every = duration / 300
world:record(
  sq.out "hex_couette.apng",
  { every = every, color = "speed", range = { 0, 1.4 * INNER * math.abs(p.rate) }, width = 600 }
)
world:log(sq.out "hex_couette.csv", { every = every, columns = { "time", { "torque", torque } } })
world:run { duration = duration }

local radii, speeds = {}, {}
for ring = 1, RINGS do
  if counts[ring] then
    radii[#radii + 1], speeds[#speeds + 1] = INNER + (ring - 0.5) * width, sums[ring] / counts[ring]
  end
end
sq.plot(sq.out "hex_couette.svg", {
  { x = radii, y = speeds, style = "both" },
  xlabel = "radius",
  ylabel = "mean velocity along the circle",
})

-- The work over the angle is the exact mean of the torque.
local mean_torque = 0
for _, body in ipairs(turning) do
  mean_torque = mean_torque - body:work() / (p.rate * duration)
end
sq.result { torque = mean_torque }
print(("The mean torque on the rotor is %.3g."):format(mean_torque))
