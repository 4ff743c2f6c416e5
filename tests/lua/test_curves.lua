-- Walls that are curves, change their shape, or have a running surface.
local sq = require "squishy"
local t = require "harness"
local second_derivatives = require "second_derivatives"

local m, TURN = sq.math, 2 * math.pi
local SHELL = sq.shell { young = 300, width = 0.2, bulk = 30, thickness = 0.2 }

local function add_cell(world, x, y, material, n)
  return world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = n or 16 },
    material = material or SHELL,
    at = { x, y },
    angle = 0.1,
  }
end

local function circle(x, y, radius)
  return function(s) return x + radius * m.cos(TURN * s), y + radius * m.sin(TURN * s) end
end

local function closes(world, run)
  local budget = world:budget()
  world:run(run)
  local b = budget:totals()
  t.near(b.error, 0, 0.01 * math.abs(b.work.walls))
  return b
end

t.test("a cell swings in a curve that is a circle as it does in the built-in one", function()
  local function swing(wall)
    local world = sq.world { box = { 12, 12 }, gravity = { 0, -1 }, drag = 0.05 }
    wall.friction = 0.3
    world:add_wall(wall)
    local cell = add_cell(world, 8.4, 3)
    world:run { duration = 10 }
    return { cell:center() }, cell.angle
  end
  local built, built_angle = swing { center = { 6, 6 }, radius = 5 }
  local traced, traced_angle = swing { curve = circle(6, 6, 5) }
  assert(built[1] < 7)
  t.near(t.distance(built, traced), 0, 2e-3)
  t.near(traced_angle, built_angle, 2e-3)
end)

t.test("a cell feels no facets: it slides to the very bottom of a shallow bowl", function()
  local world = sq.world { box = { 12, 12 }, gravity = { 0, -1 } }
  world:add_wall { curve = function(s) return 12 * s, 1 + 0.002 * (12 * s - 5.31) ^ 2 end }
  local cell = add_cell(world, 7, 2.2)
  world:minimize()
  t.near(cell:center(), 5.31, 1e-3)
end)

t.test("a curve that is a rigid motion carries a cell as the moved wall does", function()
  local function ride(traced)
    local world = sq.world { box = { 12, 12 }, gravity = { 0, -1 }, drag = 0.3 }
    local function motion(time) return 0.4 * m.sin(time), 0.1 * m.sin(2 * time), 0.1 * m.sin(0.7 * time) end
    local function curve(s, time)
      local dx, dy, angle = motion(time)
      return 6 + dx + 12 * (s - 0.5) * m.cos(angle), 1 + dy + 12 * (s - 0.5) * m.sin(angle)
    end
    local wall = world:add_wall(traced and { curve = curve } or { from = { 0, 1 }, to = { 12, 1 } })
    wall.friction = 0.4
    wall:move(not traced and motion or nil)
    local cell = add_cell(world, 6, 2.12)
    cell.contact_damping, cell.contact_drag = 2, 1
    closes(world, { duration = 6 })
    return { cell:center() }, wall:work()
  end
  local moved, moved_work = ride(false)
  local traced, traced_work = ride(true)
  t.near(t.distance(moved, traced), 0, 2e-3)
  t.close(traced_work, moved_work, 0.01)
end)

t.test("forces and their slopes are those of the energy, on bends, kinks, ends and seams", function()
  math.randomseed(4)
  for _, material in ipairs { SHELL, sq.droplet { tension = 1, thickness = 0.2 } } do
    for _, curve in ipairs {
      function(s) return 8 * s - 4, -1.1 - 0.05 * m.sin(5 * TURN * s + 1) end,
      function(s) return 4 * s - 2, -1.05 - 0.7 * m.abs(4 * s - 2.07) end,
      function(s) return 8 * s, -1.06 + 0.02 * m.cos(TURN * s) end,
      function(s) return 0.1 + 0.3 * s * s, -1.06 - s end,
      circle(0.05, -1.2, 0.15),
      circle(0.05, 0.4, 1.47),
    } do
      local world = sq.world { box = { 8, 8 }, periodic = "x" }
      world:add_wall { curve = curve, adhesion = 0.3 }
      local cell = add_cell(world, 0, 0, material, 12)
      t.rumple(cell, 0.01)
      t.gradient(world, "wall")
      second_derivatives(world, "wall")
    end
  end
end)

t.test("a travelling wave carries a drop at one speed, however its curve is written", function()
  local function drift(warp)
    local world = sq.world { box = { 12, 6 }, periodic = "x", drag = 0.5 }
    for side = -1, 1, 2 do
      world:add_wall {
        curve = function(s, time)
          local x = 12 * s + warp * m.sin(TURN * s)
          return x, 3 + side * (1.1 + 0.3 * m.sin(TURN * (x - 0.3 * time) / 6))
        end,
      }
    end
    local drop = add_cell(world, 1.5, 3, sq.droplet { tension = 2, thickness = 0.2, damping = 1 }, 24)
    world:run { duration = 20 }
    local before = drop:center()
    closes(world, { duration = 20 })
    return (drop:center() - before) / 20
  end
  t.close(drift(0), 0.3, 0.01)
  t.close(drift(1), 0.3, 0.01)
end)

t.test("points() is on the formula at the world's time, and follows parameters and motions", function()
  local world = sq.world { box = { 32, 9 }, periodic = "x" }
  local function height(x, time, p) return 3.5 + p.a * time * m.sin(TURN * (8 * x - p.c * time) / 32) end
  local pump = world:add_wall {
    params = { a = 0.1, c = 0.1 },
    curve = function(s, time, p) return 32 * s, height(32 * s, time, p) end,
  }
  pump.params.c = 0.2
  pump:set_velocity(0, 0.1)
  world.integrator.dt = 0.05
  world:run { duration = 5 }
  pump.params = { a = 0.2, c = 3 }
  local points = pump:points()
  for i = 2, #points do
    local a, b = points[i - 1], points[i]
    t.near(b[2], 0.5 + height(b[1], 5, pump.params), 1e-9)
    t.near((a[2] + b[2]) / 2, 0.5 + height((a[1] + b[1]) / 2, 5, pump.params), 2e-3)
  end
  t.equal(world:add_wall({ from = { 0, 0 }, to = { 1, 0 } }).params, nil)
end)

t.test("a curve that cannot be says why, and changes nothing", function()
  local world = sq.world { box = { 12, 12 } }
  local function refused(options, ...)
    t.fails(function() world:add_wall(options) end, ...)
  end
  refused({ curve = function(s) return s end }, "x and y")
  refused({ curve = function(s) return s, m.log(s) end }, "not finite", "s = 0")
  refused({ curve = function(s) return m.min(s, 0.5), 1 end }, "stands still")
  refused({ curve = function(s, _, p) return s, p.b end, params = { a = 1 } }, "'b'")
  refused({ curve = function(s) return s, 0 end, solid = true }, "closed")
  refused({ curve = circle(0, 0, 1), radius = 1 }, "either")
  t.equal(#world:walls(), 0)
  local floor = world:add_wall { curve = function(s, _, p) return 12 * s, p.y end, params = { y = 1 } }
  add_cell(world, 6, 3)
  t.fails(function() floor.params.y = 6 end, "cell 1 would pass through", "several at once")
  t.fails(function() floor.params.x = 6 end, "no parameter 'x'")
  t.fails(function() floor:reshape(function() return {} end) end, "is a curve")
  t.equal(floor.params.y, 1)
  t.equal(floor:points()[1][2], 1)
  world:add_wall { name = "late", curve = function(s, time) return s, 9 + m.sqrt(1 - time) end }
  t.fails(function() world:run { duration = 2 } end, "'late'", "not finite")
end)

t.test("a closed curve is solid, and a thin cell has it sampled more finely", function()
  local world = sq.world { box = { 900, 900 } }
  local dome = world:add_wall {
    curve = function(s) return 400 * m.cos(math.pi * s),
    400 * m.sin(math.pi * s) end,
    closed = true,
    solid = true,
  }
  local before, cell = #dome:points(), add_cell(world, 0, 402)
  world:run { steps = 1 }
  assert(#dome:points() > before)
  t.near(t.distance(dome:points()[1], dome:points()[2]) ^ 2 / 3200, 0, 0.02 * cell.thickness)
  cell:translate(0, -200)
  t.equal(cell:overlaps()[1], dome)
end)

t.test("reshaping drags a cell by friction, dashpots and bonds, as moving does", function()
  local function drag(how, options)
    local world = sq.world { box = { 12, 12 }, gravity = { 0, -1 }, drag = 0.2 }
    local function points(time)
      local x, y = 0.5 * math.sin(time), 0.05 * math.sin(2 * time)
      return { { x, 5 + y }, { x, 1 + y }, { 5.8 + x, 1 + y }, { 12 + x, 1 + y } }
    end
    local wall = world:add_wall { points = points(0), fillet = options.fillet, friction = options.friction }
    wall[how](wall, function(time)
      if how == "move" then return points(time)[1][1], points(time)[1][2] - 5 end
      return { points = points(time) }
    end)
    local cell = add_cell(world, 6, 2.11)
    cell.contact_drag = options.drag or 0
    if options.bond then world:add_bond { a = { cell, 1 }, b = { wall, 9, 1 }, k = 3, damping = 1 } end
    closes(world, { duration = 2 })
    return cell:center() - 6, wall:work()
  end
  for _, options in ipairs { { friction = 0.5 }, { drag = 3, fillet = 1 }, { bond = true } } do
    local moved, moved_work = drag("move", options)
    local reshaped, reshaped_work = drag("reshape", options)
    assert(moved > 0.03, moved)
    t.close(reshaped, moved, 0.01)
    t.close(reshaped_work, moved_work, 0.01)
  end
end)

t.test("a fillet keeps its radius as its corner is bent from straight", function()
  local world = sq.world { box = { 12, 12 } }
  local wall = world:add_wall { points = { { -4, 0 }, { 0, 0 }, { 4, 0 } }, fillet = 1 }
  wall:reshape(function(time) return {
    points = { { -4, 0 }, { 0, 0 }, { 4 * math.cos(time), 4 * math.sin(time) } },
  } end)
  world:run { duration = math.pi / 2 }
  local points = world:clone():walls()[1]:points()
  t.equal(#points, 12)
  for i = 2, 11 do
    t.near(t.distance(points[i], { -1, 1 }), 1, 1e-9)
  end
end)

t.test("a belt speeds a block up at mu g, and heats it by half of its work", function()
  for _, belt in ipairs { { from = { 0, 1 }, to = { 12, 1 } }, { curve = function(s) return 12 * s, 1 end } } do
    local world = sq.world { box = { 12, 12 }, periodic = "x", gravity = { 0, -1 } }
    belt.friction = 0.2
    local wall = world:add_wall(belt)
    local block = world:add_cell {
      shape = sq.shapes.rectangle { width = 3, height = 1, n = 16 },
      material = sq.materials.stiff,
      at = { 10, 1.7 },
    }
    block.damping = 1
    world:minimize()
    wall.surface_speed = 1
    closes(world, { duration = 3 })
    t.close(block:velocity(), 0.6, 0.02)
    world:run { duration = 5 }
    t.close(block:velocity(), 1, 0.02)
    t.close(wall:work(), block.n * block.mass, 0.02)
  end
end)

t.test("a circle whose surface runs acts as one that spins", function()
  local function turned(spins)
    local world = sq.world { box = { 12, 12 }, gravity = { 0, -1 }, drag = 0.3 }
    local drum = world:add_wall { center = { 6, 6 }, radius = 4, friction = 0.3, surface_speed = spins and 0 or 2 }
    drum:set_velocity(0, 0, spins and 0.5 or 0)
    local cell = add_cell(world, 6, 3.15)
    cell.contact_drag = 1
    world:run { duration = 3 }
    return cell:center() - 6, drum:work()
  end
  local x, work = turned(true)
  local belt_x, belt_work = turned(false)
  t.close(belt_x, x, 0.03)
  t.close(belt_work, work, 0.05)
end)

t.test("a long wave pumps a fluid as lubrication theory says", function()
  local LENGTH, GAP, PHI, SPEED = 32, 3, 0.4, 0.1
  local world = sq.world { box = { LENGTH, 5.5 }, periodic = "x" }
  local function gap(x, time) return GAP * (1 + PHI * m.sin(TURN * (x - SPEED * time) / LENGTH)) end
  world:add_wall { from = { 0, 0.5 }, to = { LENGTH, 0.5 } }
  world:add_wall { curve = function(s, time) return LENGTH * s, 0.5 + gap(LENGTH * s, time) end }
  world:set_fluid { viscosity = 1, spacing = 0.25, density = 0.1 }
  world:run { duration = 4 }
  local before, flux = closes(world, { duration = 2 }), 0
  assert(before.work.walls > 0)
  for x = 1, LENGTH do
    for k = 1, 40 do
      flux = flux + world:flow(x, 0.5 + gap(x, 6) * (k - 0.5) / 40) * gap(x, 6) / 40 / LENGTH
    end
  end
  t.close(flux, 3 * SPEED * GAP * PHI ^ 2 / (2 + PHI ^ 2), 0.03)
end)

t.test("a belt drags Couette's profile, and does the work that viscosity takes", function()
  local world = sq.world { box = { 4, 4 }, periodic = "x" }
  world:add_wall { from = { 0, 0.5 }, to = { 4, 0.5 } }
  local belt = world:add_wall { from = { 0, 3.5 }, to = { 4, 3.5 }, surface_speed = 0.3 }
  world:set_fluid { viscosity = 1, spacing = 0.25, density = 0.2 }
  world:run { duration = 5 }
  for y = 1, 3, 0.5 do
    t.close(world:flow(2, y), 0.1 * (y - 0.5), 0.005)
  end
  local before = belt:work()
  world:run { duration = 1 }
  t.close(belt:work() - before, -belt:force() * 0.3, 0.01)
end)

t.test("nothing crosses a wall that changes its shape violently", function()
  for seed = 1, 2 do
    assert(require("wrung").run(seed))
  end
end)
