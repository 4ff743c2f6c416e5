-- A pipette sucks at a drop, in harder and harder stages. The drop plugs it, and holds until its
-- tongue is a half circle. Laplace's law gives that threshold, and beyond it the drop flows in.
-- Try: squishy run scenarios/pipette.lua bore=1.4
local sq = require "squishy"

local p = sq.params {
  bore = { 1.0, "the pipette's inner width; the drop is 3 across" },
  tension = { 10, "of the drop" },
  rise = { 0.1, "from one stage to the next, as a part of Laplace's threshold" },
  stage = { 25, "the time for which each suction is held" },
  spacing = { 0.1, "of the fluid's grid" },
}

local LENGTH, WIDTH, MOUTH, LIP, RADIUS, SKIN = 8, 4.4, 4, 0.3, 1.5, 0.04
local world = sq.world { box = { LENGTH, WIDTH } }
for _, side in ipairs { -1, 1 } do
  local y = WIDTH / 2 + side * (p.bore / 2 + LIP)
  world:add_wall { from = { MOUTH + LIP, y }, to = { LENGTH + 1, y }, thickness = 2 * LIP }
  world:add_wall { from = { LENGTH, y }, to = { LENGTH, y + side * WIDTH / 2 }, thickness = 2 * LIP }
end
local drop = world:add_cell {
  shape = sq.shapes.circle { radius = RADIUS, n = math.floor(2 * math.pi * RADIUS / p.spacing) },
  material = sq.droplet {
    tension = p.tension,
    density = 5,
    thickness = SKIN,
    remesh = { 0.6 * p.spacing, 1.2 * p.spacing },
  },
  at = { MOUTH - RADIUS + 0.15, WIDTH / 2 },
}

-- At the threshold the tongue is a half circle just within the lips, and the rest of the drop is round.
local tongue = (p.bore - SKIN) / 2
local rest = math.sqrt(RADIUS ^ 2 - (tongue ^ 2 / 2 + 2 * tongue * LIP / math.pi))
local laplace = p.tension * (1 / tongue - 1 / rest)

local fluid = world:set_fluid { viscosity = 1, spacing = p.spacing, left = { pressure = 0 }, right = { pressure = 0 } }

-- A side's pressure can follow a function of time. Here each rise takes one unit of it.
local function suck(suction, duration)
  local start, before = world.time, fluid.right
  fluid.right = function(time)
    return before + (-suction - before) * math.min(1, time - start)
  end
  world:run { duration = duration }
end

local function reach()
  local most = 0
  for _, vertex in ipairs(drop:vertices()) do
    most = math.max(most, vertex[1])
  end
  return most - MOUTH
end

world:record(sq.out "pipette.apng", { every = p.stage / 30, background = "pressure", width = 600 })
world:log(sq.out "pipette.csv", { every = 0.25, columns = { "time", { "reach", reach } } })

local curve = { x = {}, y = {}, style = "both", label = "after each stage" }
local held = 0
for stage = 1, 5 do
  local suction = laplace * (1 + (stage - 3.5) * p.rise)
  suck(suction, p.stage)
  curve.x[stage], curve.y[stage] = suction, reach()
  local holds = reach() < LIP + tongue
  held = held + (holds and 1 or 0)
  print(("suction %5.2f: the drop %s"):format(suction, holds and "holds" or "flows in"))
end
sq.result { stages_held = held, first_tongue = curve.y[1] }
local line = { x = { laplace, laplace }, y = { 0, reach() }, style = "dashed", label = "Laplace" }
sq.plot(sq.out "pipette.svg", { curve, line, xlabel = "suction", ylabel = "length of the tongue" })
print(("Laplace's threshold is %.2f"):format(laplace))

suck(2 * laplace, p.stage / 3)
