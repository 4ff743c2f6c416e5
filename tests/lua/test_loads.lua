-- Pistons and paddles: bodies that a load and the cells move.
local sq = require "squishy"
local t = require "harness"

local CIRCLE = sq.shapes.circle { radius = 1, n = 16 }

local function cylinder()
  local world = sq.world { box = { 7, 9 }, drag = 1, seed = 2 }
  world:enclose()
  world:fill { count = 6, shape = CIRCLE }
  return world, world:wall "top"
end

local WAYS = {
  verlet = function(world) world:run { duration = 60 } end,
  overdamped = function(world)
    world:minimize { force_tol = 0.3 }
    world.integrator.method, world.drag = "overdamped", 1
    world:run { steps = 20000 }
    world:minimize { force_tol = 1e-6 }
    world:run { steps = 100 }
  end,
  lbfgs = function(world) world:minimize() end,
  fire = function(world) world:minimize { method = "fire", force_tol = 1e-6 } end,
}

for name, settle in pairs(WAYS) do
  t.test("a piston comes to rest at its load, by " .. name, function()
    local world, lid = cylinder()
    lid:set_load { force = { 3, -12 }, axis = { 0, 1 } }
    settle(world)
    t.close(select(2, lid:force()), 12, 1e-3)
    t.close(select(2, world:wall("bottom"):force()), -12, 1e-3)
    local dx, dy, angle = lid:pose()
    assert(dx == 0 and angle == 0 and dy < -3)
    t.near(select(2, lid:velocity()), 0, 1e-3)
  end)
end

for _, name in ipairs { "verlet", "lbfgs" } do
  t.test("a paddle comes to rest at its torque, by " .. name, function()
    local world = sq.world { box = { 9, 9 }, drag = 1 }
    world:add_wall { center = { 0, 0 }, radius = 5 }
    world:add_wall { from = { 0, 0 }, to = { 5, 0 } }
    local paddle = world:add_wall { from = { 0, 0 }, to = { 0, 5 }, pivot = { 0, 0 } }
    world:add_cell { shape = CIRCLE, at = { 2.5, 2.5 } }
    paddle:set_load { torque = -8 }
    WAYS[name](world)
    t.close(paddle:torque(), 8, 1e-3)
    local dx, dy, angle = paddle:pose()
    assert(dx == 0 and dy == 0 and angle < -0.9)
  end)
end

t.test("a free piston follows the closed form for its mass and drag", function()
  local world = sq.world { box = { 9, 9 }, gravity = { 0, -5 } }
  local wall = world:add_wall { from = { 0, 0 }, to = { 1, 0 } }
  wall:set_load { force = { 6, 0 }, mass = 2, drag = 0.5 }
  world:run { to = 3 }
  t.close(wall:velocity(), 6 * (1 - math.exp(-1.5)), 1e-6)
  t.close(wall:pose(), 6 * (3 - 2 * (1 - math.exp(-1.5))), 1e-5)
  t.equal(select(2, wall:pose()), 0)
  wall:set_load(nil)
  t.equal(wall:velocity(), 0)
end)

t.test("a piston without drag trades its load's work for energy", function()
  local world, lid = cylinder()
  world.drag, world.integrator.dt = 0, 2e-4
  lid:set_load { force = { 0, -5 }, axis = { 0, 1 }, mass = 3 }
  world:run { to = 4 }
  local _, dy = lid:pose()
  local _, vy = lid:velocity()
  assert(world:energy().total > 1)
  t.close(world:energy().total + 1.5 * vy ^ 2, -5 * dy, 1e-4)
end)

t.test("a loaded group keeps its pressure while it is slid", function()
  local world = sq.world { box = { 8.8, 9 }, periodic = "x", drag = 1 }
  local rows = {}
  for row = 1, 3 do
    rows[row] = {}
    for i = 1, 4 do
      rows[row][i] =
        world:add_cell { shape = CIRCLE, at = { 2.2 * i + row, 2.2 * row }, material = sq.materials.soft }
    end
  end
  world:group(rows[1])
  local top = world:group(rows[3])
  top:set_load { force = { 0, -4 }, axis = { 0, 1 } }
  top:set_velocity(0.2, 0)
  world:run { to = 10 }
  local _, before = top:impulse()
  world:run { to = 54 }
  t.close((select(2, top:impulse()) - before) / 44, 4, 0.02)
  t.close(top:pose(), 0.2 * 54, 1e-9)
end)

t.test("a load with nothing to rest on is reported", function()
  local world, lid = cylinder()
  lid:set_load { force = { 0, 1 } }
  t.fails(function() world:minimize { max_steps = 300 } end, "did not converge", "something to rest on")
  t.fails(function() lid:set_load { mass = 1 } end, "needs a 'force'")
end)
