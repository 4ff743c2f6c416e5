-- Merging, coalescence, pinching off, and the events of world:on.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"

local DROP = sq.droplet { tension = 1, thickness = 0.1, damping = 3 }

local function circle(radius) return sq.shapes.circle { radius = radius, n = math.floor(40 * radius) } end

local function pair(material, options)
  local world = sq.world(options or { box = { 12, 12 }, drag = 0.5 })
  return world,
    world:add_cell { shape = circle(1), material = material, at = { 5, 6 }, tag = "a" },
    world:add_cell { shape = circle(0.7), material = material, at = { 6.79, 6 } }
end

t.test("any two cells that touch merge with their area, mass, momenta and amounts", function()
  for seed = 1, 40 do
    math.randomseed(seed)
    local material = seed % 2 == 0 and DROP or sq.shell { young = 300, width = 0.1, bulk = 50, damping = 3 }
    local world, a, b = pair(material)
    world:add_property { name = "stock", on = "vertex", divide = "share", default = 1 }
    world:add_property { name = "count", divide = "share", default = 3 }
    world:add_property { name = "level" }
    b:set("level", 1)
    for _, cell in ipairs { a, b } do
      cell:rotate(7 * math.random())
      t.rumple(cell, 0.005)
      cell:set_velocity(math.random(), math.random())
    end
    local before, vertices, part = t.totals { a, b }, a.n + b.n, b.rest_area / (a.rest_area + b.rest_area)
    assert(a:merge(b) == a and not b.alive and world.cell_count == 1 and a.tag == "a")
    t.conserved(t.totals { a }, before)
    t.close(t.sum(a:get "stock"), vertices, 1e-12)
    t.equal(a:get "count", 6)
    t.close(a:get "level", part, 1e-12)
    world:run { duration = seed < 5 and 25 or 0.1 }
    assert(not crossings.find(world, false, {}) and (seed > 4 or a.asphericity < 1.02))
  end
end)

t.test("cells merge across a periodic side, with their contents, bonds and pins", function()
  local world, a, b = pair(DROP, { box = { 12, 12 }, periodic = "x", drag = 1 })
  b:translate(24, 0)
  local inner = world:add_cell { shape = circle(0.3), material = DROP, inside = b }
  local bond = world:add_bond { a = { b, 1 }, b = { 32.49, 6 }, k = 2, length = 0.5 }
  a:pin(21)
  local pinned = a:vertices()[21]
  a:merge(b)
  assert(inner.host == a and inner:center() < 7 and bond.a[1] == a)
  t.close(bond:force(), 1, 1e-9)
  world:run { duration = 5 }
  local least = math.huge
  for _, p in ipairs(a:vertices()) do
    least = math.min(least, t.distance(p, pinned))
  end
  assert(least == 0 and not crossings.find(world, true, {}))
end)

t.test("a merger that cannot be is refused, and changes nothing", function()
  local world, a, b = pair(DROP)
  local inner = world:add_cell { shape = circle(0.3), material = DROP, inside = b }
  local far = world:add_cell { shape = circle(0.3), material = DROP, at = { 1, 1 } }
  world:add_wall { from = { 6.045, 3 }, to = { 6.045, 9 } }
  local hash = t.hash(world)
  t.fails(function() a:merge(a) end, "itself")
  t.fails(function() a:merge(far) end, "do not touch")
  t.fails(function() b:merge(inner) end, "same host")
  t.fails(function() a:merge(b) end, "in the way")
  t.fails(function() a:merge(select(2, pair(DROP))) end, "one world")
  t.equal(t.hash(world), hash)
end)

t.test("drops coalesce once they have touched for their time, and not if one will not", function()
  for _, both in ipairs { true, false } do
    local world, a, b = pair(DROP:with { coalesce_after = 2 }, { box = { 12, 12 }, drag = 10 })
    b.coalesce_after = both and 3 or nil
    b:translate(0.0095, 0)
    a:set_force(0.3, 0)
    b:set_force(-0.3, 0)
    local when
    world:on("merge", function(kept, gone) when = kept == a and gone == b and not b.alive and world.time end)
    world:run { duration = 1 }
    local copy = world:clone()
    world:run { duration = 5 }
    copy:run { duration = 5 }
    t.equal(t.hash(copy), t.hash(world))
    t.equal(world.cell_count, both and 1 or 2)
    t.near(when or 3.5, 3.5, 0.5)
  end
end)

t.test("a heap of drops becomes one pool, of the same mass and rest area", function()
  local world = sq.world { box = { 8, 12 }, gravity = { 0, -0.5 }, drag = 0.3, seed = 1 }
  world:enclose()
  local material = DROP:with { coalesce_after = 0.3, remesh = { 0.1, 0.25 } }
  local before, merges = t.totals(world:fill { count = 14, shape = circle(0.7), material = material }), 0
  world:on("merge", function()
    merges = merges + 1
    assert(not crossings.find(world, false, {}))
  end)
  world:run { duration = 40 }
  assert(merges == 13 and #world:cells() == 1)
  t.conserved(t.totals(world:cells()), { mass = before.mass, rest_area = before.rest_area })
end)

local function dumbbell(neck)
  return sq.shapes.curve {
    n = 90,
    fn = function(u)
      local x, y = math.cos(2 * math.pi * u), math.sin(2 * math.pi * u)
      return 2 * x, y * (neck / 2 + (2 + 0.6 * x) * x * x)
    end,
  }
end

t.test("a drop splits where its neck has closed, and keeps all that it had", function()
  local world, heard = sq.world { box = { 12, 12 } }, nil
  local material = DROP:with { pinch_off = true, tension = 1e-6, k_contact = 1e-6, damping = 0 }
  local drop =
    world:add_cell { shape = dumbbell(0.08), material = material, at = { 6, 6 }, velocity = { 1, 0 }, spin = 0.1 }
  local inner =
    world:add_cell { shape = circle(0.25), material = material, at = { 4.6, 6 }, velocity = { 1, 0 }, inside = drop }
  drop.tag, drop.data.name = "oil", "first"
  world.integrator.dt = 1e-6
  world:run { steps = 31 }
  local unsplit = world:clone()
  unsplit:cell(1).pinch_off = false
  world:on("split", function(old, new) heard = { old, new } end)
  world:run { steps = 1 }
  unsplit:run { steps = 1 }
  local new = heard[2]
  assert(heard[1] == drop and new.parent == drop and new.tag == "oil" and new.data.name == "first")
  assert(drop.area > new.area and drop:center() > 6.5 and inner.host == new and not crossings.find(world, false, {}))
  t.conserved(t.totals { drop, new }, t.totals { unsplit:cell(1) })
  t.near(new.pressure, drop.pressure, 1e-12)
end)

t.test("a drop with an open neck, or with sides that touch from outside, stays whole", function()
  local horseshoe = sq.shapes.outline {
    n = 120,
    points = { { 0, 0 }, { 3, 0 }, { 3, 1 }, { 1, 1 }, { 1, 1.09 }, { 3, 1.09 }, { 3, 2 }, { 0, 2 } },
  }
  for _, shape in ipairs { dumbbell(0.3), horseshoe } do
    local world = sq.world { box = { 12, 12 } }
    world:add_cell { shape = shape, material = DROP:with { pinch_off = true } }
    world.integrator.dt = 1e-6
    world:run { steps = 64 }
    t.equal(world.cell_count, 1)
  end
end)

t.test("a blade cuts a drop in two against a floor", function()
  local world = sq.world { box = { 12, 6 }, drag = 2 }
  world:enclose()
  local material = DROP:with { pinch_off = true, remesh = { 0.06, 0.15 } }
  local before = t.totals { world:add_cell { shape = circle(1.5), material = material, at = { 6, 1.56 } } }
  local blade = world:add_wall { from = { 6, 3.4 }, to = { 6, 8 }, thickness = 0.4 }
  world:add_law { name = "guide", on = "cell", energy = function(c) return 5 * (c.x - 6) ^ 2 * (c.area / 7) ^ 4 end }
  blade:move(sq.motion.linear { velocity = { 0, -0.3 } }, { finish = 10.05 })
  world:run { duration = 14 }
  t.equal(world.cell_count, 2)
  t.conserved(t.totals(world:cells()), { mass = before.mass, rest_area = before.rest_area })
  assert(not crossings.find(world, false, {}))
end)

t.test("listeners hear of divisions and broken bonds, until they are cancelled", function()
  local world, a, b = pair(DROP)
  local heard = {}
  local listener = world:on("divide", function(old, new) heard[#heard + 1] = { old, new } end)
  local new = a:divide()
  assert(heard[1][1] == a and heard[1][2] == new and new.parent == a and a.parent == nil)
  listener:cancel()
  local third = new:divide()
  new:remove()
  assert(#heard == 1 and third.parent == new and third.parent.parent == a)
  local copy = world:clone()
  assert(copy:cell(third.id).parent.id == new.id and not copy:cell(third.id).parent.alive)
  local bond = world:add_bond { a = { b, 1 }, b = { 3, 3 }, k = 0.1, breaks_at = 0.1 }
  world:on("break", function(...)
    heard = { ... }
    world:stop()
  end)
  b:set_force(2, 0)
  t.equal(world:run({ duration = 50 }).reason, "stop")
  assert(heard[1] == bond and not bond.alive and heard[2][1] == b and heard[2][2] == 1 and heard[3][1] == 3)
  t.fails(function() world:on("merged", print) end, "did you mean 'merge'")
end)
