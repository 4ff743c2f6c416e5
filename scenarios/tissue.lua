-- A colony grows from one cell. Each cell divides across its long axis once it has doubled its
-- area. The plot shows how many neighbours the inner cells end up with.
-- Try: squishy run scenarios/tissue.lua cells=200 adhesion=0
local sq = require "squishy"

local p = sq.params {
  cells = { 1000, "at which to stop" },
  adhesion = { 0.5, "as a part of the tension" },
  cycle = { 40, "the mean time between divisions" },
}

local side = 2.6 * math.sqrt(p.cells) + 6
local world = sq.world { box = { side, side }, drag = 0.15 }

local shape = sq.shapes.circle { radius = 1, n = 20 }
local first = world:add_cell {
  shape = shape,
  material = sq.droplet {
    tension = 1,
    bulk = 100,
    thickness = 0.15,
    k_contact = 200,
    damping = 2,
    adhesion = p.adhesion,
  },
  at = { side / 2, side / 2 },
}

-- Cells that all grew alike would all divide at once.
local function start_cycle(cell, generation)
  cell.growth = math.log(2) / p.cycle * (0.7 + 0.6 * world:random())
  cell.data.generation = generation
end
start_cycle(first, 0)

local dividing = world:every(p.cycle / 100, function()
  for _, cell in ipairs(world:cells()) do
    if cell.rest_area > 1.5 * shape.area and world.cell_count < p.cells then
      local generation = cell.data.generation + 1
      for _, daughter in ipairs { cell:divide() } do
        start_cycle(daughter, generation)
      end
    end
  end
  if world.cell_count >= p.cells then
    world:stop()
  end
end)

world:record(sq.out "tissue.apng", {
  every = p.cycle / 16,
  color = function(cell)
    return cell.data.generation
  end,
  label = "generation",
  range = { 0, math.ceil(math.log(p.cells, 2)) + 2 },
})
world:log(sq.out "tissue.csv", {
  every = p.cycle / 10,
  columns = {
    "time",
    {
      "cells",
      function()
        return world.cell_count
      end,
    },
    "adhesion",
  },
})
world:run { duration = 100 * p.cycle }

-- Let the last daughters settle.
dividing:cancel()
for _, cell in ipairs(world:cells()) do
  cell.growth = 0
end
local neighbours = {}
world:run { duration = p.cycle / 2 }
for _, contact in ipairs(world:contacts()) do
  neighbours[contact.a] = (neighbours[contact.a] or 0) + 1
  neighbours[contact.b] = (neighbours[contact.b] or 0) + 1
end

local inner, counts, sum = 0.75 * math.sqrt(world:packing_fraction() * side ^ 2 / math.pi), {}, 0
for _, cell in ipairs(world:cells()) do
  local x, y = cell:center()
  if (x - side / 2) ^ 2 + (y - side / 2) ^ 2 < inner ^ 2 then
    table.insert(counts, neighbours[cell] or 0)
    sum = sum + counts[#counts]
  end
end
local shares = { x = { 3, 4, 5, 6, 7, 8, 9 }, y = { 0, 0, 0, 0, 0, 0, 0 }, style = "histogram" }
for _, count in ipairs(counts) do
  local bin = math.max(1, math.min(7, count - 2))
  shares.y[bin] = shares.y[bin] + 1 / #counts
end
sq.plot(sq.out "tissue.svg", { shares, xlabel = "neighbours", ylabel = "share of the inner cells" })
sq.result { neighbours = sum / #counts, hexagons = shares.y[4] }
print(
  ("%d cells; the inner %d have %.2f neighbours on average."):format(
    world.cell_count,
    #counts,
    sum / #counts
  )
)
