-- Delta and Notch in an epithelium, after Collier and others (1996). Delta on a cell's neighbours turns
-- on its Notch, and Notch turns off its own Delta. All cells start alike, and noise picks those that
-- keep their Delta, as hair cells are picked in the ear. Those then constrict.
-- Units: micrometres, seconds and nanonewtons.
-- Try: squishy run scenarios/lateral_inhibition.lua hill=1, which is too gentle a response for a pattern.
local sq = require "squishy"

local p = sq.params {
  cells = { 100, "in the sheet" },
  lifetime = { 1200, "of Delta and of active Notch, in seconds" },
  hill = { 3, "the Hill coefficient of both responses" },
  constriction = { 0.4, "the part of its rest area that a cell full of Delta gives up" },
  hours = { 8, "the time to simulate" },
}

local AREA, REST_AREA = 100, 120 -- of a cell in the sheet, and of one that is not crowded
local side, duration = math.sqrt(p.cells * AREA), 3600 * p.hours

-- The density is far above a real cell's, which allows long steps. With this drag, shapes settle in ten minutes.
local world = sq.world { box = { side, side }, periodic = "xy", drag = 0.005 }
local cortex = sq.droplet { tension = 0.5, bulk = 2, thickness = 0.6, density = 1000, damping = 0.02 }
world:tile { count = p.cells, material = cortex }

-- Both are parts of their greatest levels. The noise alone would scatter Delta by 0.005.
local delta = world:add_property { name = "delta", noise = 0.005 * math.sqrt(2 / p.lifetime) }
world:add_property {
  name = "notch",
  rate = function(c)
    local signal = (sq.math.max(c.neighbours.delta, 0) / 0.1) ^ p.hill
    return (signal / (1 + signal) - c.notch) / p.lifetime
  end,
}
delta:set_rate(function(c)
  return (1 / (1 + (sq.math.max(c.notch, 0) / 0.2) ^ p.hill) - c.delta) / p.lifetime
end)
world:add_property {
  name = "target_area",
  default = REST_AREA,
  drives = "rest_area",
  rate = function(c)
    return (REST_AREA * (1 - p.constriction * c.delta) - c.target_area) / p.lifetime
  end,
}

local function is_picked(cell)
  return cell:get "delta" > 0.7
end

local function picked()
  local count = 0
  for _, cell in ipairs(world:cells()) do
    count = count + (is_picked(cell) and 1 or 0)
  end
  return count / world.cell_count
end

local courses = { xlabel = "time (h)", ylabel = "Delta" }
world:every(duration / 100, function()
  for i = 1, math.min(p.cells, 20) do
    courses[i] = courses[i] or { x = {}, y = {} }
    table.insert(courses[i].x, world.time / 3600)
    table.insert(courses[i].y, world:cell(i):get "delta")
  end
end)
world:record(sq.out "lateral_inhibition.apng", {
  every = duration / 40,
  color = "delta",
  range = { 0, 1 },
  caption = function()
    return ("%.1f h"):format(world.time / 3600)
  end,
})
world:log(sq.out "lateral_inhibition.csv", { every = duration / 40, columns = { "time", { "picked", picked } } })
world:run { duration = duration }
sq.plot(sq.out "lateral_inhibition.svg", courses)

-- The length of junction between two picked cells, and the area of such cells, each as a part of the whole.
local between, length, area, whole = 0, 0, 0, 0
for _, junction in ipairs(world:junctions()) do
  length = length + junction.length
  between = between + (is_picked(junction.a) and is_picked(junction.b) and junction.length or 0)
end
for _, cell in ipairs(world:cells()) do
  area, whole = area + (is_picked(cell) and cell.area or 0), whole + cell.area
end
sq.result { picked = picked(), between = between / length, area = area / whole }
local text = "%.0f%% of the cells keep their Delta. They have %.1f%% of the junctions among them; by chance, %.1f%%."
print(text:format(100 * picked(), 100 * between / length, 100 * picked() ^ 2))
