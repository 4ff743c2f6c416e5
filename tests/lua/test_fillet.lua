-- Polylines with rounded corners.
local sq = require "squishy"
local t = require "harness"

local SQUARE = { { 0, 0 }, { 4, 0 }, { 4, 4 }, { 0, 4 } }
local SAGITTA = 1 - math.cos(math.rad(5)) -- of a chord of 10 degrees, over the radius

-- How far a wall is from a point, by the skin that a tiny cell there needs to touch it.
local function distance_to(options, x, y)
  local world = sq.world { box = { 9, 9 } }
  world:add_wall(options)
  local probe = world:add_cell {
    shape = sq.shapes.circle { radius = 1e-7, n = 3 },
    material = sq.material { k_edge = 1, thickness = 1e-6 },
    at = { x, y },
  }
  local low, high = 1e-6, 9
  for _ = 1, 30 do
    probe.thickness = low + high
    if #probe:overlaps() > 0 then
      high = (low + high) / 2
    else
      low = (low + high) / 2
    end
  end
  return low
end

t.test("a fillet is the circle that touches both sides of a corner", function()
  math.randomseed(2)
  for _ = 1, 20 do
    local half, heading, radius = 0.2 + 1.3 * math.random(), 7 * math.random(), 0.1 + math.random()
    local function along(angle, length)
      return { length * math.cos(heading + angle), length * math.sin(heading + angle) }
    end
    local side = math.random(2) == 1 and half or -half
    local wall = { points = { along(side, 9), { 0, 0 }, along(-side, 9) }, fillet = radius }
    local center = radius / math.sin(half)
    t.near(distance_to(wall, table.unpack(along(0, center))), radius * (1 - SAGITTA / 2), radius * SAGITTA / 2 + 1e-5)
    t.near(distance_to(wall, 0, 0), center - radius * (1 - SAGITTA / 2), radius * SAGITTA / 2 + 1e-5)
    t.near(distance_to(wall, table.unpack(along(side, 10))), 1, 1e-5)
  end
end)

t.test("a closed square with the largest fillet is a circle, however it is closed", function()
  local repeated = { { 2, 0 }, { 4, 0 }, { 4, 4 }, { 0, 4 }, { 0, 0 }, { 2, 0 } }
  for _, wall in ipairs { { points = SQUARE, closed = true, fillet = 2 }, { points = repeated, fillet = 2 } } do
    for angle = 0, 6, 0.7 do
      t.near(distance_to(wall, 2 + 3 * math.cos(angle), 2 + 3 * math.sin(angle)), 1 + SAGITTA, SAGITTA + 1e-5)
    end
    wall.solid = true
    assert(sq.world({ box = { 9, 9 } }):add_wall(wall).solid)
  end
end)

t.test("a fillet that cannot be made says why, and adds no wall", function()
  local world = sq.world { box = { 9, 9 } }
  t.fails(function() world:add_wall { points = SQUARE, fillet = 2.5 } end, "points 2 and 3", "at most 2 ")
  t.fails(function() world:add_wall { points = { { 0, 0 }, { 1, 0 }, { 1, 5 } }, fillet = 2 } end, "at most 1 ")
  t.fails(function() world:add_wall { points = { { 0, 0 }, { 1, 0 }, { 1, 0 } }, fillet = 1 } end, "coincides")
  t.fails(function() world:add_wall { points = { { 0, 0 }, { 2, 0 }, { 1, 0 } }, fillet = 1 } end, "does not fit")
  t.fails(function() world:add_wall { points = { { 1, 1 }, { 1, 1 } }, fillet = 1 } end, "no length")
  t.fails(function() world:add_wall { points = { { 0, 0 }, { 1, 0 } }, closed = true, fillet = 1 } end, "three points")
  t.fails(function() world:add_wall { center = { 0, 0 }, radius = 1, fillet = 1 } end, "'points'")
  t.fails(function() world:add_wall { points = SQUARE, fillet = -1 } end, "fillet")
  t.equal(#world:walls(), 0)
end)
