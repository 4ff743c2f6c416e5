-- Closed forms and published figures. This file runs on every vector path.
local sq = require "squishy"
local t = require "harness"
local dense = require "dense"

t.test("the dense workload has the energies that LAMMPS gives", function()
  local world = dense.world(32, { k_area = 0 })
  for _, row in ipairs {
    { 100, edge = 860.544168104, bend = 269.732226493, contact = 33.8148650895, kinetic = 2931.78373203 },
    { 500, edge = 1012.20235002, bend = 1053.01326943, contact = 119.485216033, kinetic = 1910.92887031 },
  } do
    world:run { steps = row[1] - world.steps }
    for _, term in ipairs { "edge", "bend", "contact", "kinetic" } do
      t.close(world:energy()[term], row[term], 1e-7)
    end
  end
end)

local UNITS = {
  plain = { radius = 1, width = 0.04, young = 1e4, density = 1, depth = 1 },
  ["SI micrometres"] = { radius = 5e-6, width = 2e-7, young = 1e6, density = 1100, depth = 3e-6 },
}

local function ring(u)
  local world = sq.world { box = { 4 * u.radius, 4 * u.radius } }
  local material = sq.shell { young = u.young, width = u.width, density = u.density, depth = u.depth }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = u.radius, n = 64 }, material = material }
  return world, cell, u.young * u.width ^ 3 * u.depth / 12
end

for name, u in pairs(UNITS) do
  for _, method in ipairs { "lbfgs", "fire" } do
    t.test(("a pinched ring follows beam theory, by %s in %s"):format(method, name), function()
      local world, cell, rigidity = ring(u)
      -- Under a pinch the ring would rather turn over, and FIRE finds that out; so it gets a pull.
      local force = (method == "fire" and -0.005 or 0.005) * rigidity / u.radius ^ 2
      cell:set_force(-force, 0, 1)
      cell:set_force(force, 0, 33)
      assert(world:minimize({ method = method }).converged)
      local points, unit = cell:vertices(), force * u.radius ^ 3 / rigidity
      t.close(2 * u.radius - t.distance(points[1], points[33]), (math.pi / 4 - 2 / math.pi) * unit, 0.01)
      t.close(t.distance(points[17], points[49]) - 2 * u.radius, (2 / math.pi - 1 / 2) * unit, 0.01)
      assert(world:max_force() < 1e-3 * math.abs(force))
    end)
  end

  for j = 2, 3 do
    t.test(("a ring's mode %d has its frequency in %s"):format(j, name), function()
      local world, cell, rigidity = ring(u)
      local omega =
        math.sqrt(rigidity * (j * (j * j - 1)) ^ 2 / (u.density * u.width * u.depth * u.radius ^ 4 * (j * j + 1)))
      local velocities = {}
      for i = 1, 64 do
        local a, speed = 2 * math.pi * (i - 1) / 64, 1e-4 * u.radius * omega
        local out, along = speed * math.cos(j * a), -speed * math.sin(j * a) / j
        velocities[i] = { out * math.cos(a) - along * math.sin(a), out * math.sin(a) + along * math.cos(a) }
      end
      cell:set_velocities(velocities)
      local crossings, before = 0, 1
      world:run {
        duration = 30 / omega,
        stop = function()
          local now = cell:vertices()[1][1] - u.radius
          crossings, before = crossings + ((now < 0) ~= (before < 0) and 1 or 0), now
          return crossings == 4
        end,
      }
      t.close(4 * math.pi / world.time, omega, 0.01)
    end)
  end
end

local function falling(drag)
  local world = sq.world { box = { 4, 4 }, gravity = { 0, -2 }, drag = drag }
  return world,
    world:add_cell {
      shape = sq.shapes.circle { radius = 1, n = 13 },
      material = sq.material { k_edge = 50, damping = 1 },
    }
end

t.test("a falling cell follows the closed form, to second order in dt", function()
  local errors = {}
  for i, dt in ipairs { "auto", 0.02, 0.01 } do
    local world, cell = falling(0.7)
    world.integrator.dt = dt
    world:run { to = 3 }
    t.equal(world.time, 3)
    t.close(select(2, cell:velocity()), -2 / 0.7 * (1 - math.exp(-2.1)), 1e-12)
    errors[i] = select(2, cell:center()) + 2 / 0.7 * (3 - (1 - math.exp(-2.1)) / 0.7)
  end
  t.near(errors[1], 0, 1e-3)
  t.close(errors[2] / errors[3], 4, 0.01)
end)

t.test("the overdamped method drops inertia, and needs a drag", function()
  local world, cell = falling(0)
  world.integrator.method = "overdamped"
  t.fails(function() world:run { to = 1 } end, "drag")
  world.drag = 4
  cell:set_force(13, 0)
  world:run { to = 2 }
  t.near(t.distance({ cell:center() }, { 0.5, -1 }), 0, 1e-12)
  t.near(t.distance({ cell:velocity() }, { 0.25, -0.5 }), 0, 1e-12)
end)

t.test("an overdamped breathing mode decays at stiffness over drag and damping", function()
  local world, cell = falling(3)
  world.integrator.method, world.integrator.dt = "overdamped", 1e-4
  local points, rest = cell:vertices(), cell.perimeter
  for _, point in ipairs(points) do
    point[1], point[2] = 1.1 * point[1], 1.1 * point[2]
  end
  cell:set_vertices(points)
  world:run { to = 0.5 }
  t.close(cell.perimeter / rest - 1, 0.1 * math.exp(-0.5 * 50 * 4 * math.sin(math.pi / 13) ^ 2 / (3 + 1)), 1e-3)
end)

local function gas(contact, damping)
  local world = sq.world { box = { 9, 9 }, periodic = damping == 0 and "xy" or nil, contact = contact, seed = 5 }
  local function material(i)
    return sq.material { k_edge = 100, k_bend = 1, k_area = 20, mass = 0.05 * i, thickness = 0.3, damping = damping }
  end
  for _, cell in
    ipairs(world:fill { count = 9, shape = sq.shapes.ellipse { a = 1, b = 0.8, n = 18 }, material = material })
  do
    local x, y = cell:center()
    cell:set_velocity((4.5 - y) / 9 + (4.5 - x) / 4, (4.5 - y) / 4)
  end
  return world
end

local function momenta(world)
  local px, py, turning = 0, 0, 0
  for _, cell in ipairs(world:cells()) do
    local points = cell:vertices()
    for i, v in ipairs(cell:velocities()) do
      px, py = px + cell.mass * v[1], py + cell.mass * v[2]
      turning = turning + cell.mass * (points[i][1] * v[2] - points[i][2] * v[1])
    end
  end
  return { px, py }, turning
end

for _, contact in ipairs { "smooth", "rough" } do
  t.test("the energy error falls as dt squared and momentum is kept, " .. contact, function()
    local errors = {}
    for i, dt in ipairs { 0.002, 0.00025 } do
      local world = gas(contact, 0)
      local energy, momentum, sum = world:energy().total, momenta(world), 0
      world.integrator.dt = dt
      world:every(0.01, function() sum = sum + (world:energy().total - energy) ^ 2 end)
      world:run { to = 2 }
      errors[i] = math.sqrt(sum)
      world:run { steps = 20000 }
      t.close(world:energy().total, energy, 2e-3)
      t.near(t.distance(momenta(world), momentum), 0, 1e-10)
    end
    t.near(math.log(errors[1] / errors[2], 8), 2, 0.25)
  end)
end

t.test("damping takes energy but keeps momentum and angular momentum", function()
  local world = gas("smooth", 5)
  local energy, momentum, turning = world:energy().total, momenta(world)
  world:run { to = 10 }
  local momentum_now, turning_now = momenta(world)
  assert(world:energy().total < 0.9 * energy)
  t.near(t.distance(momentum_now, momentum), 0, 1e-11)
  t.close(turning_now, turning, 1e-11)
end)

t.test("without drag the automatic step never grows; with drag it recovers", function()
  local world = gas("smooth", 0)
  world:cell(1):set_velocity(12, 3)
  local energy, last = world:energy().total, math.huge
  local watch = world:on_step(function()
    assert(world.integrator.last_dt <= last and world.integrator.last_dt < world.integrator.stable_dt * 2.5)
    last = world.integrator.last_dt
  end)
  world:run { steps = 3000 }
  t.close(world:energy().total, energy, 0.02)
  watch:cancel()
  world.drag = 2
  world:run { steps = 3000 }
  assert(world.integrator.last_dt > 2 * last)
end)

t.test("each minimiser finds a pile whose weight rests on the floor", function()
  local energies = {}
  for i, method in ipairs { "lbfgs", "fire", "overdamped" } do
    local world = sq.world { box = { 2.3, 9 }, gravity = { 0, -0.05 } }
    world:enclose()
    local material = sq.material { k_edge = 30, k_bend = 3, k_area = 10, thickness = 0.4 }
    world:add_cell { shape = sq.shapes.regular { n = 6 }, material = material, at = { 1.15, 3 }, velocity = { 1, 1 } }
    local result = world:minimize { method = method }
    t.close(select(2, world:wall("bottom"):force()), -0.3, 1e-6)
    t.equal(world.time + world:energy().kinetic, 0)
    t.close(result.max_force, world:max_force(), 1e-3)
    energies[i] = result.energy
    t.close(result.energy, energies[1], 1e-9)
  end
end)

t.test("not converging is reported", function()
  local world = falling(0)
  t.fails(function() world:minimize { max_steps = 50 } end, "did not converge", "max_steps")
  t.equal(world:minimize({ max_steps = 50, strict = false }).converged, false)
end)
