-- A wound in a sheet of cells, closed by a purse string: a cable of bonds that runs round the wound,
-- across the junctions. The lesson is a law on bonds.
-- Try: squishy run scenarios/purse_string.lua cable=false, which puts the tension on the edges
-- that face the wound instead. Those shrink away, and the cells meet in a rosette.
local sq = require "squishy"

local p = sq.params {
  cable = { true, "bonds across the junctions, or else tension on free edges" },
  tension = { 4, "of the cable" },
  rings = { 3, "of cells round the wound" },
  duration = { 12, "the time to simulate" },
}

local SPACING = 2.11
local middle = (p.rings + 2) * SPACING
local world = sq.world { box = { 2 * middle, 2 * middle }, drag = 1 }
local shape = sq.shapes.circle { radius = 1, n = 24 }
local FACING = shape.n // 2 + 1 -- the vertex of each cell that faces the wound
local material = sq.tissue { k_area = 6, tension = 0.45, adhesion = 0.35, thickness = 0.1, density = 0.3 }

-- A honeycomb, in hexagonal rings. The first ring and the middle are left out.
local rim = {}
for ring = 2, p.rings + 1 do
  for i = 0, 6 * ring - 1 do
    local corner, along = i // ring * math.pi / 3, i % ring
    local x = SPACING * (ring * math.cos(corner) + along * math.cos(corner + 2 * math.pi / 3))
    local y = SPACING * (ring * math.sin(corner) + along * math.sin(corner + 2 * math.pi / 3))
    local cell = world:add_cell {
      shape = shape,
      material = material,
      at = { middle + x, middle + y },
      angle = math.atan(y, x),
      tag = ring == 2 and "rim" or "sheet",
    }
    rim[#rim + 1] = ring == 2 and cell or nil
  end
end

-- A tension is an energy in proportion to length. This one builds up, and slackens in a short bond.
if p.cable then
  for i, cell in ipairs(rim) do
    world:add_bond { a = { cell, FACING }, b = { rim[i % #rim + 1], FACING }, k = 0 }
  end
  world:add_law {
    name = "cable",
    on = "bond",
    energy = function(b)
      local risen = sq.math.tanh(b.time / 20)
      return p.tension * risen * sq.math.sqrt(b.length ^ 2 + 0.5 ^ 2)
    end,
  }
else
  world:add_property {
    name = "myosin",
    on = "edge",
    rate = function(e)
      return (1 - e.touching - e.myosin) / 20
    end,
  }
  world:add_law {
    name = "free_edges",
    on = "edge",
    tag = "rim",
    energy = function(e)
      return p.tension * e.myosin * e.length
    end,
  }
end

local curve = { x = {}, y = {} }

local function innermost(cell)
  local best, least = {}, math.huge
  for _, point in ipairs(cell:vertices()) do
    local distance = (point[1] - middle) ^ 2 + (point[2] - middle) ^ 2
    if distance < least then
      best, least = point, distance
    end
  end
  return best
end

local function wound_area()
  local area = 0
  for i, cell in ipairs(rim) do
    local a, b = innermost(cell), innermost(rim[i % #rim + 1])
    area = area + (a[1] * b[2] - a[2] * b[1]) / 2
  end
  table.insert(curve.x, world.time)
  table.insert(curve.y, area)
  return area
end

world:record(sq.out "purse_string.apng", { every = p.duration / 100, color = "tag", width = 560 })
world:log(sq.out "purse_string.csv", { every = p.duration / 100, columns = { "time", { "wound", wound_area } } })
world:run { duration = p.duration }

sq.plot(sq.out "purse_string.svg", { curve, xlabel = "time", ylabel = "area of the wound" })
sq.result { wound = curve.y[#curve.y] }
print(("The wound's area went from %.1f to %.1f."):format(curve.y[1], curve.y[#curve.y]))
