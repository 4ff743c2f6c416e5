-- A colony feeds on a nutrient that diffuses in from the edge of the dish. Cells grow where there is
-- enough of it. Once the colony is large, its core starves, and only its rim goes on growing.
-- Try: squishy run scenarios/starved_colony.lua appetite=0.1
local sq = require "squishy"

local p = sq.params {
  cells = { 400, "at which to stop" },
  appetite = { 1, "the nutrient that a well-fed cell takes, for each unit of its area and of time" },
  cycle = { 30, "the time in which a well-fed cell doubles" },
}

local side = 2.3 * math.sqrt(p.cells) + 6
local world = sq.world { box = { side, side }, drag = 0.15 }

local shape = sq.shapes.circle { radius = 1, n = 20 }
world:add_cell {
  shape = shape,
  material = sq.droplet {
    tension = 1,
    bulk = 100,
    thickness = 0.15,
    k_contact = 200,
    damping = 2,
    adhesion = 0.5,
    remesh = { 0.22, 0.42 },
  },
  at = { side / 2, side / 2 },
}

-- Uptake and growth both level off where there is plenty.
local function fed(c)
  return c.nutrient / (c.nutrient + 0.1)
end

local nutrient = world:add_field {
  name = "nutrient",
  diffusion = 60,
  spacing = 0.5,
  value = 1,
  edges = 1,
  source = function(c)
    return -p.appetite * c.area * fed(c)
  end,
}
world:add_property {
  name = "feeding",
  default = 1,
  rate = function(c)
    return fed(c) - c.feeding
  end,
}

world:every(p.cycle / 50, function()
  for _, cell in ipairs(world:cells()) do
    cell.data.vigour = cell.data.vigour or (0.7 + 0.6 * world:random())
    cell.growth = math.log(2) / p.cycle * cell.data.vigour * cell:get "feeding"
    if cell.rest_area > 1.5 * shape.area and world.cell_count < p.cells then
      cell:divide()
    end
  end
  if world.cell_count >= p.cells then
    world:stop()
  end
end)
world:on("divide", function(old, new)
  old.data.vigour, new.data.vigour = nil, nil
end)

local function starved()
  local count = 0
  for _, cell in ipairs(world:cells()) do
    count = count + (cell:get "feeding" < 0.25 and 1 or 0)
  end
  return count
end

world:record(sq.out "starved_colony.apng", {
  every = p.cycle / 10,
  color = "feeding",
  range = { 0, 1 },
  background = "nutrient",
})
world:log(sq.out "starved_colony.csv", {
  every = p.cycle / 10,
  columns = {
    "time",
    {
      "cells",
      function()
        return world.cell_count
      end,
    },
    { "starved", starved },
  },
})
world:run { duration = 100 * p.cycle }

local profile = { x = {}, y = {} }
for i = 0, 100 do
  profile.x[i + 1], profile.y[i + 1] = side * (i / 100 - 0.5), nutrient:at(side * i / 100, side / 2)
end
sq.plot(sq.out "starved_colony.svg", { profile, xlabel = "distance from the centre", ylabel = "nutrient" })
sq.result { time = world.time, starved = starved() }
print(("%d cells at time %.0f, of which %d starve."):format(world.cell_count, world.time, starved()))
