-- Chemical fields, against closed forms.
local sq = require "squishy"
local t = require "harness"

local DISK = sq.shapes.circle { radius = 1, n = 16 }

local function gaussian(x0, y0, variance)
  return function(x, y) return math.exp(-((x - x0) ^ 2 + (y - y0) ^ 2) / (2 * variance)) end
end

-- The mean of r^2 about a point, and the least value.
local function spread(field, x0, y0)
  local grid, sum, moment, least = field:grid(), 0, 0, math.huge
  for j, row in ipairs(grid.value) do
    for i, value in ipairs(row) do
      sum, moment = sum + value, moment + value * ((grid.x[i] - x0) ^ 2 + (grid.y[j] - y0) ^ 2)
      least = math.min(least, value)
    end
  end
  return moment / sum, least
end

t.test("a spot spreads as 4 D t, keeps its amount, and takes a Gaussian's height", function()
  local world = sq.world { box = { 30, 30 } }
  local field = world:add_field { name = "dye", diffusion = 0.7, spacing = 0.3, value = gaussian(15, 15, 1) }
  local before, total = spread(field, 15, 15), field:total()
  t.close(total, 2 * math.pi, 1e-9)
  world:run { duration = 3 }
  t.close(spread(field, 15, 15) - before, 4 * 0.7 * 3, 1e-4)
  t.close(field:total(), total, 1e-13)
  t.close(field:at(15, 15), 1 / (1 + 2 * 0.7 * 3), 0.01)
  t.close(field:gradient(17, 15), -2 / 5.2 * gaussian(15, 15, 5.2)(17, 15) / 5.2, 0.01)
end)

t.test("a slab that consumes settles to a cosh, with an error that falls as the spacing squared", function()
  local errors = {}
  for k, spacing in ipairs { 0.2, 0.1 } do
    local world = sq.world { box = { 6, 1 }, periodic = "y" }
    local field = world:add_field { name = "air", diffusion = 2, decay = 0.5, spacing = spacing, edges = 1 }
    world:run { duration = 60 }
    local x = field:grid().x[#field:grid().x // 2]
    errors[k] = field:at(x, 0.5) * sq.math.cosh(1.5) / sq.math.cosh((x - 3) / 2) - 1
  end
  t.near(errors[2], 0, 1e-3)
  t.close(errors[1] / errors[2], 4, 0.05)
end)

t.test("a row of cells that take up a fixed amount gives a parabola", function()
  local world = sq.world { box = { 22, 2.2 }, periodic = "y", drag = 1 }
  for i = 1, 10 do
    world:add_cell { shape = DISK, at = { 2.2 * i - 1.1, 1.1 } }
  end
  local field = world:add_field {
    name = "air", diffusion = 100, spacing = 0.5, value = 1, edges = { left = 1, right = 1 },
    params = { use = 4 }, source = function(_, p) return -p.use end,
  }
  world:run { duration = 8 }
  t.close(1 - field:at(11, 1), 4 / 2.2 ^ 2 * 22 ^ 2 / (8 * 100), 0.01)
  field.params.use = 400 -- more than there is
  world:run { duration = 2 }
  assert(select(2, spread(field, 0, 0)) >= 0 and field:at(11, 1) < 1e-3)
end)

local function stirred(options, with_field)
  local world = sq.world(options)
  world:fill { count = 6, shape = DISK, material = sq.materials.soft:with { motility = 1 } }
  local fiber = world:add_fiber { points = { { 0.1, 0.1 }, { 0.2, 0.1 }, { 0.3, 0.1 } }, tag = "thread" }
  local _ = #fiber:overlaps() > 0 and fiber:remove()
  local field = with_field
    and world:add_field {
      name = "signal", diffusion = with_field, spacing = 0.5, value = gaussian(4, 4, 1),
      source = function() return 0.25 end,
    }
  return world, field
end

t.test("what cells release is all there, to round-off, in a box that shears and shrinks", function()
  local world, field = stirred({ box = { 12, 12 }, periodic = "xy", drag = 1, seed = 1 }, 0.3)
  local before = field:total()
  world:deform(function(time) return 12 - time / 2, 12, 0.4 * time end)
  world:run { duration = 3 }
  t.close(field:total(), before + 0.25 * 3 * #t.outlines(world), 1e-12)
end)

t.test("however fast it diffuses, it does not touch the step, and nor does looking at it", function()
  local hashes, values = {}, {}
  for k, diffusion in ipairs { false, 1e9, 1e9 } do
    local world, field = stirred({ box = { 12, 12 }, periodic = "xy", drag = 1, seed = 1 }, diffusion)
    local _ = k == 3 and world:on_step(function() field:at(1, 1) end)
    world:run { duration = 0.5 }
    hashes[k], values[k] = t.hash(world), field and field:at(3, 3)
    assert(not field or math.abs(field:at(3, 3) * 144 / field:total() - 1) < 1e-7)
  end
  assert(hashes[1] == hashes[2] and hashes[2] == hashes[3] and values[2] == values[3])
end)

t.test("walls let nothing through, though they move", function()
  local world = sq.world { box = { 10, 4 } }
  local piston = world:add_wall { from = { 6, -1 }, to = { 6, 5 } }
  world:add_wall { center = { 8, 2 }, radius = 1, solid = true }
  local field =
    world:add_field { name = "dye", diffusion = 50, spacing = 0.2, value = function(x) return x < 2 and 3 or 0 end }
  piston:move(sq.motion.linear { velocity = { -1, 0 } }, { start = 1, finish = 4 })
  world:run { duration = 5 }
  t.close(field:total(), 24, 1e-12)
  t.close(field:at(2.95, 2), 2, 1e-6)
  t.equal(field:at(3.05, 2), 0)
end)

t.test("reactions follow their equations, and may read other fields", function()
  local world = sq.world { box = { 2, 2 }, periodic = "xy" }
  local a = world:add_field {
    name = "a",
    diffusion = 1,
    spacing = 0.5,
    value = 0.1,
    reaction = function(q) return q.a * (1 - q.a) end,
  }
  local b = world:add_field { name = "b", diffusion = 0, spacing = 0.25, reaction = function(q) return q.a end }
  world:run { duration = 4 }
  local grown = 0.9 + 0.1 * math.exp(4)
  t.close(a:at(1, 1), 0.1 * math.exp(4) / grown, 1e-3)
  t.close(b:at(1, 1), math.log(grown), 5e-3)
  t.fails(function() a:remove() end, "reads the field 'a'")
  b:set_reaction(function(q) return sq.math.log(q.a - 5) end)
  t.fails(function() world:run { duration = 1 } end, "the field 'b' cannot go on", "not finite")
end)

t.test("a cell climbs a gradient by a force or by an energy, and a rate reads the field", function()
  for _, law in ipairs {
    { name = "taxis", on = "cell", force = function(c) return 3 * c.food_dx, 3 * c.food_dy end },
    { name = "taxis", on = "cell", energy = function(c) return -3 * c.food end },
    { name = "taxis", on = "vertex", force = function(q) return 3 / 16 * q.food_dx, 0 end },
  } do
    local world = sq.world { box = { 20, 6 }, drag = 2 }
    local cell = world:add_cell { shape = DISK, at = { 5, 3 } }
    world:add_field {
      name = "food",
      diffusion = 9,
      spacing = 0.5,
      edges = { left = 0, right = 2 },
      value = function(x) return x / 10 end,
    }
    world:add_law(law)
    world:add_property { name = "fed", rate = function(c) return 50 * (c.food - c.fed) end }
    world:run { duration = 6 }
    t.close(cell:velocity(), 0.3 / (2 * 16 * cell.mass), 1e-4)
    t.close(cell:get "fed", cell:center() / 10, 2e-3)
    if law.energy then
      t.fails(function() world:minimize() end, "reads the field 'food'")
    end
  end
end)

t.test("a checkpoint holds the field, its laws and how far it trails", function()
  local world, field = stirred({ box = { 12, 12 }, periodic = "x", drag = 1, seed = 1 }, 2)
  world:enclose()
  field.edges = { top = 0.5 }
  world:run { steps = 77 }
  world:save(sq.out "field.sq")
  local copy = sq.load(sq.out "field.sq")
  world:run { steps = 200 }
  copy:run { steps = 200 }
  t.equal(copy:field("signal"):at(3, 11.9), field:at(3, 11.9))
  t.equal(tostring(copy:fields()[1]), tostring(field))
end)

t.test("bad settings are refused by name, and leave no field", function()
  local world = sq.world { box = { 9, 9 }, periodic = "x" }
  for message, options in pairs {
    ["periodic there"] = { edges = { left = 1 } },
    ["make its 'spacing' larger"] = { spacing = 1e-4 },
    ["has a meaning already"] = { name = "area" },
    ["'value(0.5, 0.5)' must be a non-negative"] = { value = function() return -1 end },
    ["'oxygen'"] = { source = function(c) return c.oxygen end },
  } do
    options.name, options.diffusion, options.spacing = options.name or "air", 1, options.spacing or 1
    t.fails(function() world:add_field(options) end, message)
    t.equal(#world:fields(), 0)
  end
end)
