-- A term that a source shares with a rate or another field counts only what is truly exchanged.
local sq = require "squishy"
local t = require "harness"
local where = sq.math.where

local DISK = sq.shapes.circle { radius = 2, n = 16 }

local function dish(x)
  local world = sq.world { box = { 10, 10 }, drag = 1 }
  return world, world:add_cell { shape = DISK, at = { x or 5, 5 }, material = sq.materials.soft }
end

local function add_food(world, source, name, value)
  return world:add_field { name = name or "food", diffusion = 20, spacing = 1, value = value or 1, source = source }
end

-- A source, a rate, and what the cell gains for each amount that the field loses.
local MIRRORS = {
  { function(c) return -0.3 * c.area end, function(c) return c.area * 0.3 end, 1 },
  { function(c) return -c.area end, function(c) return c.area end, 1 },
  { function() return -4 end, function() return 4 end, 1 },
  { function(c) return -(0.3 * c.area) end, function(c) return 0.5 * (0.3 * c.area) end, 0.5 },
  { function(c) return -6 * (0.3 * c.area) end, function(c) return 0.3 * c.area end, 1 / 6 },
  { function(c) return -0.3 * c.area * c.food end, function(c) return 0.6 * c.food * c.area end, 2 },
  { function(c) return 1 - 0.3 * c.area - 2 * c.food end, function(c) return c.food * 2 + 0.3 * c.area - 1 end, 1 },
  { function(c) return 0.2 * (c.eaten - c.food) end, function(c) return 0.2 * (c.food - c.eaten) end, 1 },
  { function(c) return where(c.time - 1, -4, 0) end, function(c) return where(c.time - 1, 4, 0) end, 1 },
  { function(c) return 0.3 * c.area end, function(c) return -0.3 * c.area end, 1 },
}

t.test("cells gain what the field loses: starved, at the box's edge, outside it, and with a nucleus", function()
  for index, mirror in ipairs(MIRRORS) do
    for _, x in ipairs { 5, 10, 20 } do
      local world, cell = dish(x)
      local nucleus = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 12 }, inside = cell }
      local food, eaten = add_food(world), world:add_property { name = "eaten", divide = "share" }
      eaten:set_rate(mirror[2])
      food:set_source(mirror[1])
      world:run { duration = 60 }
      local lost = 100 - food:total()
      assert((math.abs(lost) > 0.1) == (x < 20), index)
      t.near(cell:get "eaten", mirror[3] * lost, 1e-9)
      t.near(nucleus:get "eaten", 0, 0)
    end
  end
end)

t.test("each of two stores gets its share of a starved field, and a concentration gets its own", function()
  local world, cell = dish()
  local food = add_food(world, function(c) return -0.3 * c.area - 0.1 * c.area end)
  world:add_property { name = "first", divide = "share", rate = function(c) return 0.3 * c.area end }
  world:add_property { name = "second", rate = function(c) return 0.1 * c.area / c.rest_area end }
  world:run { duration = 40 }
  t.near(food:total(), 0, 1e-6)
  t.close(cell:get "first", 75, 1e-6)
  t.close(cell:get "second" * cell.rest_area, 25, 1e-6)
end)

t.test("rates that only look like a source go on while it starves", function()
  local world, cell = dish()
  local food = add_food(world, function() return -5 end)
  local other = add_food(world, function() return 2 end, "other", 0)
  world:add_property { name = "age", rate = function() return 5 end }
  world:add_property { name = "protein", divide = "share", rate = function() return 3 end }
  world:run { duration = 40 }
  t.near(food:total(), 0, 1e-6)
  t.close(cell:get "age", 200, 1e-9)
  t.close(cell:get "protein", 120, 1e-9)
  t.close(other:total(), 80, 1e-9)
end)

t.test("a secretion goes on while an uptake with another constant starves", function()
  local world, cell = dish()
  world:add_property { name = "health", default = 1 }
  local food = add_food(world, function(c) return -c.health * c.area * 0.5 end)
  local signal = add_food(world, function(c) return c.health * c.area * 0.3 end, "signal", 0)
  world:add_property { name = "made", divide = "share", rate = function(c) return 0.2 * (c.area * c.health) end }
  world:run { duration = 40 }
  t.near(food:total(), 0, 1e-6)
  t.close(signal:total(), 0.3 * 40 * cell.area, 1e-9)
  t.close(cell:get "made", 0.2 * 40 * cell.area, 1e-9)
end)

t.test("a dish that has run out stays empty", function()
  local world = dish()
  local food = add_food(world, function(c) return -c.area end)
  world.integrator.method = "overdamped"
  world:run { duration = 20 }
  t.near(food:total(), 0, 1e-9)
end)

t.test("a chain of fields makes no more than it was given", function()
  local world, cell = dish()
  local waste = add_food(world, nil, "waste", 0)
  local food = add_food(world, function(c) return -0.6 * c.area end)
  waste:set_source(function(c) return 0.6 * c.area - 0.4 * c.area end)
  world:add_property { name = "kept", divide = "share", rate = function(c) return 0.4 * c.area end }
  world:run { duration = 40 }
  t.near(food:total() + waste:total() + cell:get "kept", 100, 1e-9)
  t.close(cell:get "kept", 100, 1e-6)

  world = sq.world { box = { 10, 10 } }
  local a = world:add_field { name = "a", diffusion = 1, spacing = 1, value = function(x) return x / 5 end,
    reaction = function() return -0.5 end }
  local b = world:add_field { name = "b", diffusion = 1, spacing = 2, reaction = function() return 0.5 end }
  world:run { duration = 10 }
  t.near(a:total() + b:total(), 100, 1e-9)
  t.close(b:total(), 100, 1e-6)
end)

t.test("a content has a source only if that reads is_content", function()
  local function released(source)
    local world, cell = dish()
    world:add_cell { shape = sq.shapes.circle { radius = 1, n = 12 }, inside = cell }
    local field = add_food(world, source, "signal", 0)
    world:run { duration = 1 }
    return field:total()
  end
  t.close(released(function() return 3 end), 3, 1e-9)
  t.close(released(function(c) return 3 + 4 * c.is_content end), 10, 1e-9)
  t.close(released(function(c) return 4 * c.is_content end), 4, 1e-9)
end)
