-- The automatic overdamped step, which is many Euler steps long.
local sq = require "squishy"
local t = require "harness"
local violent = require "violent"

local CIRCLE = sq.shapes.circle { radius = 1, n = 12 }

local function overdamped(options)
  options.drag, options.box, options.seed = 2, options.box or { 5, 7 }, 1
  local world = sq.world(options)
  world.integrator.method = "overdamped"
  return world
end

local function stiff(more)
  return sq.material({ k_edge = 500, k_bend = 2, k_area = 20, mass = 0.1, thickness = 0.3 }):with(more or {})
end

-- How many Euler steps the world's steps stood for, on average.
local function gain(world) return world.time / world.steps / (world.integrator.safety * world.integrator.stable_dt) end

for _, damping in ipairs { 0, 3 } do
  for _, size in ipairs { 0.1, 1e-3 } do
    t.test(("a ring swollen by %g shrinks at its known rate, with damping %g"):format(size, damping), function()
      local world = overdamped {}
      local material = sq.material { k_edge = 1, k_bend = 1000, k_area = 0, mass = 0.1, damping = damping }
      local cell = world:add_cell { shape = CIRCLE, material = material }
      local points, rest = cell:vertices(), cell.perimeter
      for _, point in ipairs(points) do
        point[1], point[2] = (1 + size) * point[1], (1 + size) * point[2]
      end
      cell:set_vertices(points)
      local rate = 4 * math.sin(math.pi / 12) ^ 2 / (0.1 * (2 + damping))
      world:run { to = 1 / rate }
      t.close(cell.perimeter / rest - 1, size / math.exp(1), 4e-3)
      assert(gain(world) > 20)
    end)
  end
end

local function heap(options, material)
  local world = overdamped(options)
  if not options.periodic then
    world:enclose()
  end
  local cells = {}
  for i, at in ipairs { { 1.3, 1.3 }, { 3.7, 1.25 }, { 2.3, 3.5 } } do
    cells[i] = world:add_cell { shape = CIRCLE, material = material or stiff(), at = at }
  end
  return world, cells
end

local DOWN = { 0, -1 }
local SCENES = {
  ["a heap"] = function() return heap { gravity = DOWN } end,
  ["rough cells with damping"] = function()
    return heap({ gravity = DOWN, contact = "rough" }, stiff { damping = 4 })
  end,
  ["friction and adhesion on a belt"] = function()
    local world = heap({ gravity = DOWN }, stiff { friction = 0.5, adhesion = 0.2 })
    local belt = world:add_wall { from = { -9, 0.1 }, to = { 14, 0.1 }, friction = 0.5 }
    belt:set_velocity(0.1, 0)
    return world
  end,
  ["laws, a rate and a pin"] = function()
    local world, cells = heap { gravity = DOWN }
    world:add_property { name = "myosin", on = "edge", rate = function(e) return e.touching - e.myosin end }
    world:add_law { name = "cortex", on = "edge", energy = function(e) return 3 * e.myosin * e.length end }
    world:add_law { name = "hertz", on = "contact", replace = true,
      energy = function(c) return c.k * c.overlap ^ 2.5 end }
    world:add_law { name = "wind", on = "vertex", force = function(v) return 0.1 * (sq.math.sin(v.time) - v.vx), 0 end }
    cells[3]:pin(1)
    return world
  end,
  ["bonds that are damped, and that break"] = function()
    local world, cells = heap { gravity = DOWN }
    world:add_bond { a = { cells[3], 4 }, b = { 2.3, 6 }, k = 2, breaks_at = 0.4 }
    world:add_bond { a = { cells[1], 1 }, b = { cells[2], 7 }, k = 3000, length = 0.5, damping = 0.08 }
    return world
  end,
  ["a shaken wall"] = function()
    local world = heap { gravity = DOWN }
    world:wall("bottom"):move(sq.motion.oscillate { amplitude = { 0, 0.2 }, period = 3 })
    return world
  end,
  ["a loaded wall"] = function()
    local world = heap {}
    world:wall("top"):set_load { force = { 0, -4 }, axis = { 0, 1 } }
    return world
  end,
  ["a loaded group"] = function()
    local world, cells = heap {}
    world:group({ cells[3] }):set_load { force = { 0, -2 }, torque = 0.5 }
    return world
  end,
  ["a sheared box"] = function()
    local world = heap({ periodic = "xy", box = { 4.8, 4.6 } }, stiff { damping = 2 })
    world:deform(function(time) return nil, 4.6 - 0.2 * time, 0.1 * time end)
    return world
  end,
  ["drops in a flow"] = function()
    local world = heap({}, sq.droplet { tension = 2, thickness = 0.3 })
    world:set_flow { velocity = { 0, -0.3 }, shear = 0.1 }
    return world
  end,
  ["cells that crawl, yield, grow and divide"] = function()
    local world, cells = heap({}, stiff { motility = 0.3, persistence = 0, plasticity = 0.2, growth = 0.05 })
    world:at(1, function() cells[3]:divide { axis = 0.4 } end)
    return world
  end,
}

for name, build in pairs(SCENES) do
  t.test("long steps follow Euler's, for " .. name, function()
    local world, euler = build(), build()
    euler.integrator.dt = euler.integrator.stable_dt / 2
    world:run { to = 2 }
    euler:run { to = 2 }
    local worst = 0
    for i, cell in ipairs(world:cells()) do
      local expected = euler:cells()[i]:vertices()
      for _, point in ipairs(cell:vertices()) do
        local nearest = math.huge -- round-off decides where a round daughter's numbering starts
        for _, other in ipairs(expected) do
          nearest = math.min(nearest, t.distance(point, other))
        end
        worst = math.max(worst, nearest)
      end
    end
    t.near(worst, 0, 0.03 * 0.3) -- of the thickness
    assert(world.steps < euler.steps / 3)
  end)
end

t.test("a block holds below the friction angle, and above it slides at the speed of Coulomb's law", function()
  local world = overdamped { gravity = DOWN }
  world:add_wall { from = { -9, 0 }, to = { 90, 0 }, friction = 0.4 }
  local shape = sq.shapes.rectangle { width = 3, height = 1, n = 16 }
  local block = world:add_cell { shape = shape, material = stiff { friction = 0.4, k_bend = 50 }, at = { 2, 0.66 } }
  world:minimize()
  for _, pull in ipairs { 0.38, 0.6 } do
    world:set_gravity(pull, -1)
    world:run { duration = 4 }
    local before = block:center()
    world:run { duration = 4 }
    t.near((block:center() - before) / 4, math.max(pull - 0.4, 0) / world.drag, 1e-6)
  end
  assert(gain(world) > 10)
end)

t.test("a fixed step is Euler's, even after long ones", function()
  local world, cells = heap { gravity = DOWN }
  world:run { to = 1 }
  world.integrator.dt = 1e-5
  world:run { steps = 1 } -- an implicit step leaves its own velocities
  local before, velocities = cells[1]:vertices(), cells[1]:velocities()
  world:run { steps = 1 }
  for i, point in ipairs(cells[1]:vertices()) do
    local expected = { before[i][1] + 1e-5 * velocities[i][1], before[i][2] + 1e-5 * velocities[i][2] }
    t.near(t.distance(point, expected), 0, 1e-14)
  end
end)

t.test("max_dt caps a long step", function()
  local world = heap { gravity = { 0, -0.01 } }
  local cap = 3.3 * world.integrator.stable_dt
  world.integrator.max_dt = cap
  world:on_step(function() assert(world.integrator.last_dt <= cap) end)
  world:run { steps = 100 }
  t.close(world.integrator.last_dt, cap, 1e-12)
end)

t.test("long steps stay stable when runs are short, or the world keeps changing", function()
  for _, safety in ipairs { 0.5, 1 } do
    for _, steps in ipairs { 2.5, 17.3, 140.1, 900.7 } do
      local world, cells = heap {}
      world.integrator.safety = safety
      t.rumple(cells[1], 0.01)
      local duration, energy = steps * world.integrator.stable_dt, world:energy().total
      for i = 1, 100 do
        world:run { duration = duration }
        if i > 50 then
          cells[2]:set_force(0, 0)
        end
        assert(world:energy().total - world:energy().kinetic < energy)
      end
    end
  end
end)

t.test("long steps do not depend on threads, measurements or a checkpoint", function()
  local script = t.write(
    "long.lua",
    [[
    local sq = require "squishy"
    local p = sq.params { saved = false }
    package.path = ]] .. ("%q"):format(sq.here "?.lua") .. [[
    local world = sq.world { box = { 45, 45 }, periodic = "xy", drag = 2 }
    local material = sq.materials.medium:with { motility = 3, persistence = 5, friction = 0.3 }
    world:fill { count = 250, shape = sq.shapes.circle { radius = 1, n = 20 }, material = material }
    world.integrator.method = "overdamped"
    world:run { steps = 300 }
    assert(world.integrator.last_dt > 2 * world.integrator.stable_dt)
    if p.saved then
      world:save(sq.out "long.sq")
      world = sq.load(sq.out "long.sq")
      world:every(1e-3, function() world:energy() end)
    end
    world:run { steps = 300 }
    print(require "hash"(world))]]
  )
  local function run(...) return require("shell").must { t.program, script, "--out", sq.out "long", "--quiet", ... } end
  t.equal(run("saved=true", "--threads", 2), run("--threads", 1))
end)

t.test("nothing crosses in violent scenes without inertia", function()
  local finished = 0
  for seed = 1, 10 do
    finished = finished + (violent.run(seed, "overdamped") and 1 or 0)
  end
  assert(finished >= 8, "guards stopped too many runs")
end)

t.test("the budget has what long steps lose by their lag, when the forces jump", function()
  local world = overdamped {}
  world:add_cell { shape = CIRCLE, at = { 2.5, 3.5 }, material = stiff() }
  world:add_law { name = "pull", on = "cell", force = function(c) return sq.math.where(c.time - 0.2, 1, 1e-3), 0 end }
  local budget = world:budget()
  world:run { to = 0.25 }
  local totals = budget:totals()
  assert(math.abs(totals.heat.integrator) > 0.01 * totals.work.forces)
  t.near(totals.error, 0, 1e-4 * totals.work.forces)
end)
