-- An indenter replays a measured path through a bed of cells.
-- Try: squishy run scenarios/wall_from_file.lua path=my_path.csv duration=60
local sq = require "squishy"

local p = sq.params {
  path = { "", "a table of t, x, y and angle; by default, a synthetic one" },
  cells = { 50, "how many cells" },
  material = { "medium", "soft, medium or stiff" },
  duration = { 30, "the time to replay" },
}

-- The file may come from a spreadsheet, a logger or NumPy. Its numbers are taken as they are,
-- except that degrees become radians.
local path = sq.motion.from_file(p.path ~= "" and p.path or sq.here "wall_from_file.csv")

local world = sq.world { box = { 22, 22 }, gravity = { 0, -1 }, drag = 0.5 }
world:enclose()
world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = i % 2 == 0 and 0.7 or 0.9, n = 24 }
  end,
  material = sq.materials[p.material],
}
world:minimize { force_tol = 1e-3 }

-- The indenter starts just above the bed.
local top = 0
for _, cell in ipairs(world:cells()) do
  top = math.max(top, select(2, cell:center()) + 1.2)
end
local indenter = world:add_wall {
  points = { { 5.5, top + 8 }, { 7, top + 0.3 }, { 8.5, top + 8 } },
  closed = true,
  thickness = 0.3,
  color = "red",
}
indenter:move(path)

local plot = { xlabel = "time", ylabel = "force on the indenter" }
local columns = { "time" } ---@type (string|table)[]
for axis, name in ipairs { "fx", "fy" } do
  local function force()
    return (select(axis, indenter:force()))
  end
  plot[axis], columns[axis + 1] = { x = {}, y = {}, label = name }, { name, force }
  world:every(p.duration / 200, function()
    table.insert(plot[axis].x, world.time)
    table.insert(plot[axis].y, force())
  end)
end
world:record(sq.out "wall_from_file.apng", {
  every = p.duration / 150,
  view = { -0.2, -0.2, 22.2, top + 4 },
  color = "pressure",
  width = 640,
})
world:log(sq.out "wall_from_file.csv", { every = p.duration / 200, columns = columns })
world:run { duration = p.duration }
sq.plot(sq.out "wall_from_file.svg", plot)
sq.result { mean_lift = select(2, indenter:impulse()) / p.duration }
