-- Soft ellipses fall into a box and squash each other.
-- Try: squishy run scenarios/gravity.lua material=stiff cells=60
local sq = require "squishy"

-- Anything declared here can be set on the command line, and --help lists it.
local p = sq.params {
  cells = { 100, "how many cells to drop" },
  material = { "soft", "soft, medium or stiff" },
  duration = { 24, "the time to simulate" },
}

-- The box is only a frame until `enclose` puts walls on its sides. Drag lets the pile settle.
local world = sq.world { box = { 20, 34 }, gravity = { 0, -1 }, drag = 0.5 }
world:enclose()

-- Cells go to random free places. Another seed=N on the command line gives other places.
world:fill {
  count = p.cells,
  shape = sq.shapes.ellipse { a = 1, b = 0.7, n = 32 },
  material = sq.materials[p.material],
}

-- A movie of the lower part of the box, coloured by the pressure in each cell.
local view = { -0.2, -0.2, 20.2, 19 }
local style = { every = 0.15, view = view, color = "pressure", width = 480 }
local movie = world:record(sq.out "gravity.apng", style)

-- By time 15 the pile hardly moves. Ending the movie there keeps it small enough to mail.
world:at(15, function()
  movie:close()
end)

-- A table of numbers, with a column of our own.
local function weight_on_floor()
  local _, fy = world:wall("bottom"):force()
  return -fy
end
world:log(sq.out "gravity.csv", {
  every = 0.15,
  columns = { "time", "kinetic", "potential", { "floor", weight_on_floor } },
})

world:run { duration = p.duration }
print(("The floor carries %.1f."):format(weight_on_floor()))

-- The numbers that `squishy sweep` gathers, and that `squishy check` tests for convergence.
local height = 0
for _, cell in ipairs(world:cells()) do
  height = height + select(2, cell:center()) / p.cells
end
sq.result { floor = weight_on_floor(), mean_height = height }
