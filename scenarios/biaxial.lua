-- A biaxial test. A sample is consolidated under one pressure, and then its lid is pressed down
-- while its side keeps that pressure. No time passes: the forces balance at every step.
-- Try: squishy run scenarios/biaxial.lua pressure=2
local sq = require "squishy"

local p = sq.params {
  cells = { 30, "in the sample" },
  pressure = { 1, "on its side" },
  strain = { 0.2, "by which it is shortened" },
  samples = { 40, "the readings to take" },
}

local WIDTH, HEIGHT = 2 * math.sqrt(p.cells), 3 * math.sqrt(p.cells)
local world = sq.world { box = { 1.2 * WIDTH, HEIGHT } }

-- The lid and the side are long, and slide through each other.
world:add_wall { points = { { 0, HEIGHT }, { 0, 0 }, { 2 * WIDTH, 0 } } }
local lid = world:add_wall { from = { 0, HEIGHT }, to = { 2 * WIDTH, HEIGHT }, color = "red" }
local side = world:add_wall { from = { WIDTH, 0 }, to = { WIDTH, HEIGHT }, color = "blue" }
world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = i % 2 == 0 and 0.7 or 1, n = 20 }
  end,
  material = sq.materials.medium,
  region = { 0, 0, WIDTH, HEIGHT },
}

local function size()
  return WIDTH + side:pose(), HEIGHT + select(2, lid:pose())
end

-- A pressure acts on the length of a wall between those that cross it, as that changes.
lid:set_load { pressure = p.pressure, axis = { 0, -1 } }
side:set_load { pressure = p.pressure, axis = { -1, 0 } }
world:minimize()
local width, height = size()

lid:set_load(nil)
local function strain()
  return 1 - select(2, size()) / height
end
local function stress_ratio()
  return select(2, lid:force()) / size() / p.pressure
end

local ratios = { x = {}, y = {} }
local movie = world:record(sq.out "biaxial.apng", { color = "pressure" })
local log = world:log(sq.out "biaxial.csv", { columns = { { "strain", strain }, { "ratio", stress_ratio } } })
world:press {
  body = lid,
  to = { 0, (1 - p.strain) * height - HEIGHT },
  samples = p.samples,
  each = function()
    table.insert(ratios.x, strain())
    table.insert(ratios.y, stress_ratio())
    movie:capture()
    log:capture()
  end,
}

sq.plot(sq.out "biaxial.svg", { ratios, xlabel = "axial strain", ylabel = "axial stress over side pressure" })
local mean = 0
for _, ratio in ipairs(ratios.y) do
  mean = mean + ratio / #ratios.y
end
sq.result { stress_ratio = mean, consolidated_area = width * height }
print(("On average, the sample bears %.2f times the pressure on its side."):format(mean))
