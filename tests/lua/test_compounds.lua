-- Groups of walls, the loads of instruments, world:press, and drops at corners.
local sq = require "squishy"
local t = require "harness"
local second_derivatives = require "second_derivatives"

local m = sq.math
local SHELL = sq.shell { young = 300, width = 0.2, bulk = 30, thickness = 0.2 }
local DROP = sq.droplet { tension = 1, thickness = 0.2 }

local function add_cell(world, x, y, material, n)
  return world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = n or 16 },
    material = material or SHELL,
    at = { x, y },
    angle = 0.1,
  }
end

local function line(x0, y0, x1, y1) return { from = { x0, y0 }, to = { x1, y1 } } end
local function arc(from, to) return { center = { 0, -3 }, radius = 3, angles = { from, to } } end
local function hill(from, to)
  return { curve = function(s) return from + (to - from) * s, 0.02 * m.cos(from + (to - from) * s) - 0.02 end }
end

t.test("walls of one body that meet or overlap act as the one surface that they make", function()
  local function felt(walls, x, material)
    local world, list = sq.world { box = { 12, 12 }, periodic = "x", drag = 0.2, gravity = { 0.2, -1 } }, {}
    for i, options in ipairs(walls) do
      options.adhesion, options.friction = 0.2, 0.1
      list[i] = world:add_wall(options)
    end
    local body = #list > 1 and world:group { pivot = { 0, 0 }, table.unpack(list) } or list[1]
    local cell = add_cell(world, x, 1.05, material)
    cell.contact_drag = 2
    cell:set_velocity(0.3, 0)
    local energy, fx, fy = world:energy().wall, body:force()
    world:run { duration = 0.3 }
    return energy, fx, fy, cell:center()
  end
  math.randomseed(5)
  local flat = { line(-4, 0, 4, 0) }
  for _, pair in ipairs {
    { flat, { line(-4, 0, 0, 0), line(4, 0, 0, 0) } },
    { flat, { line(-4, 0, 0.1, 0), line(-0.2, 0, 4, 0), line(-0.1, 0, 0.3, 0) } },
    { flat, { line(0, -2, 0, 0), line(-4, 0, 4, 0), line(0, 0, 0, -1) } },
    { flat, { { points = { { 0, -3 }, { 0, 0 }, { 4, 0 }, { -4, 0 } } } } },
    { flat, { line(0, 0, 7, 0), line(7, 0, 12, 0) } },
    { { { points = { { -3, -1 }, { 0, 0 }, { 3, -2 } } } }, { line(0, 0, -3, -1), line(0, 0, 3, -2) } },
    { { arc(1, 2) }, { arc(1, 1.6), arc(1.5, 2) } },
    { { arc(1, 2) }, { arc(1, math.pi / 2), arc(math.pi / 2, 2), line(0, 0, 0, -3) } },
    { { hill(-3, 3) }, { hill(-3, 0.1), hill(-0.1, 3), line(0, 0, 0, -3) }, 2e-3 },
  } do
    for _, material in ipairs { SHELL, DROP } do
      local x = 0.4 * math.random() - 0.2
      local one, many = { felt(pair[1], x, material) }, { felt(pair[2], x, material) }
      assert(one[1] > 1e-3)
      for k = 1, 5 do
        t.near(many[k], one[k], (pair[3] or 1e-5) * (1 + math.abs(one[k])))
      end
    end
  end
end)

t.test("a group of walls turns under a torque as the same polyline does, and has one work", function()
  local function stir(grouped)
    local world = sq.world { box = { 12, 12 }, drag = 0.5 }
    local corners = { { 3, 6 }, { 6, 6 }, { 6, 9 } }
    local paddle = grouped and world:group {
      world:add_wall(line(3, 6, 6, 6)),
      world:add_wall(line(6, 6, 6, 9)),
      pivot = { 6, 6 },
    }
      or world:add_wall { points = corners, pivot = { 6, 6 } }
    add_cell(world, 4, 4.7)
    paddle:set_load { torque = 3, mass = 2 }
    local budget = world:budget()
    world:run { duration = 2 }
    local b = budget:totals()
    t.near(b.error, 0, 0.01 * b.work.walls)
    t.close(paddle:work(), b.work.walls, 1e-3)
    return paddle, world
  end
  local one, group, world = stir(false), stir(true)
  t.close(select(3, group:pose()), select(3, one:pose()), 1e-3)
  t.close(group:work(), one:work(), 3e-3)
  local blade, angle = group:walls()[1], select(3, group:pose())
  t.near(t.distance(blade:points()[1], { 6 - 3 * math.cos(angle), 6 - 3 * math.sin(angle) }), 0, 1e-12)
  t.equal(select(3, blade:velocity()), select(3, group:velocity()))
  t.fails(function() blade:set_velocity(1, 0) end, "is in group 1")
  t.fails(function() blade:set_load { torque = 1 } end, "is in group 1")
  t.fails(function() world:group { blade } end, "already in a group")
  group:remove()
  blade:set_pose(0, 5)
end)

t.test("pressures load a sample by its present size, in run and in minimize", function()
  local world = sq.world { box = { 9, 9 }, drag = 2 }
  world:enclose()
  local lid = world:add_wall { from = { 0, 4.6 }, to = { 9, 4.6 } }
  local side = world:add_wall { from = { 4.6, 0 }, to = { 4.6, 9 }, thickness = 0.2 }
  for i = 0, 3 do
    add_cell(world, 1.12 + 2.22 * (i % 2), 1.12 + 2.22 * (i // 2), DROP)
  end
  local function check(along_x, along_y, tolerance)
    t.close(select(2, lid:force()) / (4.5 + side:pose()), along_y, tolerance)
    t.close(side:force() / (4.6 + select(2, lid:pose())), along_x, tolerance)
  end
  lid:set_load { pressure = 0.6, axis = { 0, -1 } }
  side:set_load { pressure = 0.5, axis = { -1, 0 } }
  local relaxed = world:clone()
  local budget = world:budget()
  world:run { duration = 120 }
  check(0.5, 0.6, 0.01)
  t.near(budget:totals().error, 0, 0.01 * budget:totals().work.walls)
  relaxed:minimize()
  lid, side = relaxed:walls()[5], relaxed:walls()[6]
  check(0.5, 0.6, 1e-6)
  t.fails(function() lid:set_load { pressure = 1 } end, "'axis'")
end)

t.test("a body on springs rings about its motion at the natural frequencies", function()
  local world = sq.world { box = { 9, 9 } }
  local wall = world:add_wall(line(-3, 0, 3, 0))
  wall:set_load { spring = 8, torsion = 54, mass = 2, axis = { 1, 0 } }
  wall:move(function(time) return time, 2 * time, 0.1 * time end)
  world.integrator.dt = 0.002
  world:run { duration = 1 }
  local dx, dy, angle = wall:pose()
  t.near(dx, 1 - math.sin(2) / 2, 1e-4)
  t.near(dy, 2, 1e-12)
  t.near(angle, 0.1 * (1 - math.sin(3) / 3), 1e-5)
  t.near(wall:velocity(), 1 - math.cos(2), 1e-4)
  wall:set_load(nil)
  world:run { duration = 1 }
  t.near(wall:pose(), dx + 1, 1e-12)
end)

t.test("a block that a spring pushes sticks until k x = mu m g", function()
  local world = sq.world { box = { 12, 6 }, gravity = { 0, -1 }, drag = 0.5 }
  world:add_wall { from = { 0, 0 }, to = { 12, 0 }, friction = 0.3 }
  local block = world:add_cell {
    shape = sq.shapes.rectangle { width = 3, height = 1, n = 16 },
    material = sq.materials.stiff,
    at = { 5, 0.7 },
  }
  world:minimize()
  local left = 3.5 - block.thickness / 2
  local pusher, limit = world:add_wall(line(left, 0.2, left, 0.9)), 0.3 * block.n * block.mass
  pusher:set_load { spring = 2, axis = { 1, 0 }, mass = 0.1 }
  pusher:set_velocity(limit / 2 / 30, 0)
  local budget = world:budget()
  world:run { to = 28 }
  t.near(block:center(), 5, 0.01)
  world:run { to = 70 }
  assert(block:center() > 5.2)
  t.close(2 * (limit / 2 / 30 * 70 - pusher:pose()), limit * (1 + 0.5 * block:velocity() / 0.3), 0.03)
  t.near(budget:totals().error, 0, 0.01 * budget:totals().work.walls)
  local c = world:contacts()[1]
  t.equal(c.kind, "wall")
  t.close(math.abs(c.tangential) / c.normal, 0.3, 0.01)
end)

t.test("press squeezes a drop to the force of the closed form, with work equal to the energy", function()
  local world = sq.world { box = { 12, 12 } }
  world:add_wall(line(0, 0, 12, 0))
  local lid = world:add_wall(line(0, 9, 12, 9))
  local drop = add_cell(world, 6, 1.2, sq.droplet { tension = 1, thickness = 0.1 }, 64)
  world:press { body = lid, to = { 0, -6.8 }, samples = 1 }
  local budget, parts, before = world:budget(), {}, lid:work()
  local result = world:press {
    body = lid,
    to = { 0, -7.9 },
    samples = 4,
    each = function(_, part) parts[#parts + 1] = part end,
  }
  t.equal(table.concat(parts, " "), "0.25 0.5 0.75 1.0")
  assert(result.converged and result.samples == 4)
  t.equal(select(2, lid:pose()), -7.9)
  local low, high = math.huge, -math.huge
  for _, p in ipairs(drop:vertices()) do
    low, high = math.min(low, p[2]), math.max(high, p[2])
  end
  local gap = high - low -- the outline is a stadium, with the pressure 2 tension / gap
  t.close(select(2, lid:force()), 2 / gap * (drop.area / gap - math.pi * gap / 4), 0.03)
  t.close(lid:work() - before, budget:totals().stored, 0.01)
  t.close(budget:totals().work.walls, budget:totals().stored, 0.01)

  t.equal(world:press({ body = lid, to = { 0, 0 }, each = function() world:stop() end }).samples, 1)
  lid:set_load { spring = 5, axis = { 0, 1 } }
  world:press { body = lid, to = { 0, -8.5 }, samples = 2 }
  t.close(select(2, lid:force()), 5 * (select(2, lid:pose()) + 8.5), 1e-6)
  t.fails(function() world:press { body = lid, to = { 0, 1e9 } } end, "limit")
  lid:set_load { force = { 0, -1 } }
  t.fails(function() world:press { body = lid, to = { 0, -8 } } end, "leaves free")
end)

t.test("a corner presses on a drop with the slopes of its energy", function()
  math.randomseed(6)
  for _, wall in ipairs {
    line(0.13, -1.06, 0.3, -3),
    { points = { { -2, -2 }, { 0.2, -1.03 }, { 2, -3 } }, fillet = 0.2 },
    { center = { 0.2, -1.35 }, radius = 0.3 },
  } do
    local world = sq.world { box = { 9, 9 } }
    world:add_wall(wall)
    t.rumple(add_cell(world, 0, 0, DROP), 0.02)
    t.gradient(world, "wall")
    second_derivatives(world, "wall")
  end
end)

t.test("the load that takes a drop into a slot hardly depends on n, with sharp corners or round", function()
  local function threshold(n, fillet)
    local world = sq.world { box = { 12, 12 }, drag = 1 }
    for side = -1, 1, 2 do
      world:add_wall { points = { { 6 * side, 0 }, { 0.7 * side, 0 }, { 0.7 * side, -30 } }, fillet = fillet }
    end
    local drop, gravity = add_cell(world, 0, 1.1, sq.droplet { tension = 3, thickness = 0.1, damping = 2 }, n), 0.66
    repeat
      gravity = 1.03 * gravity
      world:set_gravity(0, -gravity)
      world:run { duration = 15 }
    until select(2, drop:center()) < -0.8 or gravity > 2
    return gravity
  end
  for _, fillet in ipairs { 0, 0.3 } do
    local fine = threshold(256, fillet)
    t.close(threshold(32, fillet), fine, 0.25)
    t.close(threshold(64, fillet), fine, 0.15)
  end
end)
