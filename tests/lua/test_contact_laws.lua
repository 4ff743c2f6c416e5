-- Forces on edges, bonds and contacts, laws on walls, and the states of contacts and bonds.
local sq = require "squishy"
local t = require "harness"
local matches = require "second_derivatives"
local m = sq.math

local function hunt_crossley(alpha)
  return { name = "hunt_crossley", on = "contact", replace = true, walls = true,
    force = function(c) return c.k * c.overlap ^ 1.5 * m.max(1 - alpha * c.rate, 0) end }
end

local function add_walton_braun(world, ratio)
  world:add_property { name = "peak", on = "contact", rate = function(c) return 1e9 * m.max(c.overlap - c.peak, 0) end }
  world:add_law { name = "walton_braun", on = "contact", replace = true, walls = true,
    force = function(c) return c.k * m.max(c.peak - ratio * (c.peak - c.overlap), 0) end }
end

local function add_age(world, time)
  return world:add_property { name = "age", on = "contact", rate = function(c) return (1 - c.age) / time end }
end

local function speed(cell) return math.abs(select(2, cell:velocity())) end

-- A nearly rigid grain that falls on a plate, or on its mirror image, at a speed of v.
local function blow(on_wall, v, contact)
  local world = sq.world { box = { 10, 10 }, contact = contact }
  local material = sq.material { k_edge = 2e4, k_bend = 2e4, k_area = 1e4, k_contact = 20, thickness = 0.4 }
  local shape = sq.shapes.circle { radius = 1, n = 8 }
  local cell = world:add_cell { shape = shape, material = material, at = { 5, 6.21 } }
  cell:set_velocity(0, on_wall and -v or -v / 2)
  if on_wall then
    world:add_wall { points = { { 0, 5 }, { 10, 5 } } }
  else
    world:add_cell({ shape = shape, material = material, at = { 5, 3.79 } }):set_velocity(0, v / 2)
  end
  return world, function()
    local before, budget = speed(cell), world:budget()
    local energy = world:energy().kinetic
    world:run { duration = 8 }
    t.equal(#world:contacts(), 0)
    local e, b = speed(cell) / before, budget:totals()
    t.close(b.work.forces, (e ^ 2 - 1) * energy, 0.02)
    t.near(b.error, 0, 0.01 * energy)
    return e
  end
end

local PLACES = { { true }, { false }, { false, "rough" } }

t.test("Hunt and Crossley's law has the restitution of its closed form", function()
  for _, place in ipairs(PLACES) do
    for _, alpha in ipairs { 3, 20 } do
      local world, restitution = blow(place[1], 0.1, place[2])
      world:add_law(hunt_crossley(alpha))
      local x, low, high = alpha * 0.1, 0.01, math.min(1, 1 / (alpha * 0.1))
      for _ = 1, 50 do
        local e = (low + high) / 2
        if x * (1 + e) > math.log((1 + x) / (1 - e * x)) then low = e else high = e end
      end
      t.close(restitution(), low, 0.005)
    end
  end
end)

t.test("Walton and Braun's law gives back the root of the ratio of its stiffnesses", function()
  for _, place in ipairs(PLACES) do
    for _, ratio in ipairs { 2, 6 } do
      local world, restitution = blow(place[1], 0.1, place[2])
      add_walton_braun(world, ratio)
      t.close(restitution(), ratio ^ -0.5, 0.005)
      t.equal(t.sum(world:cell(1):get "peak"), 0)
    end
  end
end)

local function square(side, per_side)
  local points = {}
  for k, corner in ipairs { { 0, 0, 1, 0 }, { 1, 0, 0, 1 }, { 1, 1, -1, 0 }, { 0, 1, 0, -1 } } do
    for i = 0, per_side - 1 do
      local s = i / per_side
      points[(k - 1) * per_side + i + 1] = { side * (corner[1] + s * corner[3]), side * (corner[2] + s * corner[4]) }
    end
  end
  return points
end

-- A square block, whose vertices are pinned.
local function block(world, x, y, per_side, thickness)
  local material = sq.material { k_edge = 50, k_bend = 1, k_area = 5, thickness = thickness }
  local cell = world:add_cell { shape = sq.shapes.polygon(square(2, per_side)), material = material, at = { x, y } }
  for i = 1, cell.n do
    cell:pin(i)
  end
  return cell
end

t.test("adhesion that ages gains W L (1 - exp(-t / time)), at a wall and between cells, whatever n", function()
  for _, on_wall in ipairs { true, false } do
    for _, per_side in ipairs { 8, 16 } do
      local world = sq.world { box = { 10, 10 }, drag = 1 }
      block(world, 5, 6.025, per_side, 0.04)
      local _ = on_wall and world:add_wall { points = { { 0, 5 }, { 10, 5 } } } or block(world, 5, 3.98, per_side, 0.04)
      add_age(world, 2)
      world:add_law { name = "ageing", on = "contact", walls = true, range = 0.02,
        energy = function(c) return -3 * c.age * c.length * (1 - m.min(c.overlap / 0.02, 0) ^ 2) ^ 2 end }
      local budget = world:budget()
      for _, time in ipairs { 0.5, 3 } do
        world:run { duration = time - world.time }
        -- Each corner also stands for half an edge of the side.
        local length = 2 + 2 / per_side
        t.close(world:energy().ageing, -3 * length * (1 - 0.25 ^ 2) ^ 2 * (1 - math.exp(-time / 2)), 1e-4)
      end
      t.close(budget:totals().work.changes, world:energy().ageing, 1e-9)
    end
  end
end)

local function ring(n, viscosity, drag)
  local world = sq.world { box = { 10, 10 }, drag = drag }
  local material = sq.material { k_edge = 40, k_bend = 0, k_area = 0, mass = 0.5 }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = n }, material = material, at = { 5, 5 } }
  local rest, points = cell.perimeter, cell:vertices()
  for _, p in ipairs(points) do
    p[1], p[2] = 5 + 1.1 * (p[1] - 5), 5 + 1.1 * (p[2] - 5)
  end
  cell:set_vertices(points)
  world:add_law { name = "viscous", on = "edge", force = function(e) return viscosity * e.rate end }
  return world, function() return (cell.perimeter / rest - 1) / 0.1 end, 4 * math.sin(math.pi / n) ^ 2
end

t.test("a Kelvin-Voigt ring breathes as a damped oscillator, and creeps when it is very viscous", function()
  for _, viscosity in ipairs { 2, 200 } do
    local world, strain, shape = ring(16, viscosity, 0)
    local g, w2, budget = shape * viscosity / 0.5 / 2, shape * 40 / 0.5, world:budget()
    local w = math.abs(w2 - g ^ 2) ^ 0.5
    for _, time in ipairs { 0.5, 1, 3 } do
      world:run { duration = time - world.time }
      local cos, sin = w2 > g ^ 2 and math.cos or m.cosh, w2 > g ^ 2 and math.sin or m.sinh
      t.near(strain(), math.exp(-g * time) * (cos(w * time) + g / w * sin(w * time)), 0.02)
    end
    t.close(budget:totals().work.forces, budget:totals().stored, 0.01)
  end
  local world, strain, shape = ring(16, 2, 40)
  world.integrator.method = "overdamped"
  world:run { duration = 3 }
  t.close(strain(), math.exp(-3 * shape * 40 / (20 + shape * 2)), 0.02)
end)

-- Rumpled cells that touch each other across a sheared periodic side, and a post, a plate and a blade.
local function scene(contact, material, without_walls)
  local world = sq.world { box = { 4.2, 6 }, periodic = "xy", contact = contact, drag = 0.2 }
  world:set_box(4.2, 6, 0.1)
  math.randomseed(3)
  material = material or sq.material { k_edge = 30, k_bend = 0.5, k_area = 8, thickness = 0.3, k_contact = 60 }
  for i, at in ipairs { { 1.05, 1.5 }, { 3.2, 1.6 }, { 2.1, 3.4 } } do
    local shape = sq.shapes.circle { radius = 0.95, n = 12 + 2 * i }
    t.rumple(world:add_cell { shape = shape, material = material, at = at, angle = i }, 0.01)
  end
  if not without_walls then
    world:add_wall { name = "plate", points = { { 0.2, 0.45 }, { 1.9, 0.47 } } }
    world:add_wall { name = "post", center = { 3.4, 3.5 }, radius = 0.27 }
    world:add_wall { points = { { 2.2, 4.43 }, { 2.3, 5 } } }
  end
  return world
end

local ENERGIES = {
  { replace = true, energy = function(c) return c.k * c.overlap ^ 2.5 end },
  { replace = true, energy = function(c) return 90 * c.length * c.overlap ^ 2 * c.a.area end },
  { range = 0.2, energy = function(c) return -c.length * c.a.glue * c.b.glue * (c.overlap + 0.2) ^ 3 * 40 end },
}

local function add_energy(world, law)
  world:add_property { name = "glue", on = "vertex" }
  for _, cell in ipairs(world:cells()) do
    for i = 1, cell.n do
      cell:set("glue", 1 + math.sin(3 * i), i)
    end
  end
  world:add_law { name = "own", on = "contact", walls = true, replace = law.replace, range = law.range,
    energy = law.energy }
  return world
end

t.test("energies that read a contact's length, on walls too, have their gradient for a force", function()
  for _, law in ipairs(ENERGIES) do
    for _, contact in ipairs { "smooth", "rough" } do
      t.gradient(add_energy(scene(contact), law), "own")
    end
    t.gradient(add_energy(scene(nil, sq.droplet { tension = 1, thickness = 0.3 }), law), "own")
  end
end)

t.test("Hooke's law, written out, is the built-in one at plates, posts and corners", function()
  for _, material in ipairs { false, sq.droplet { tension = 1, thickness = 0.3 } } do
    local plain, own = scene(nil, material), scene(nil, material)
    own:add_law { name = "hooke", on = "contact", replace = true, walls = true,
      energy = function(c) return c.k / 2 * c.overlap ^ 2 end }
    assert(own:energy().wall < 0.2 * plain:energy().wall)
    t.close(own:energy().potential, plain:energy().potential, 1e-12)
    t.close(own:pressure(), plain:pressure(), 1e-11)
    for i, wall in ipairs(plain:walls()) do
      assert(wall:force() ~= 0)
      t.close(own:walls()[i]:force(), wall:force(), 1e-10)
    end
  end
end)

t.test("the Hessian has such energies too, and those that read a state", function()
  for k, law in ipairs(ENERGIES) do
    local world = add_energy(scene(nil, k == 1 and sq.droplet { tension = 1, thickness = 0.3 }), law)
    add_age(world, 0.01)
    world:add_law { name = "aged", on = "contact", walls = true,
      energy = function(c) return 50 * c.age * c.overlap ^ 3 end }
    world:run { steps = 3 }
    matches(world, "own")
  end
end)

t.test("without 'walls' a law leaves them alone", function()
  local world = scene()
  local before = world:wall("post"):force()
  world:add_law { name = "hertz", on = "contact", replace = true, energy = ENERGIES[1].energy }
  t.equal(world:wall("post"):force(), before)
end)

t.test("a force along an element has the stress of the energy whose slope it is", function()
  for on, pair in pairs {
    edge = { function(e) return e.length ^ 3 end, function(e) return 3 * e.length ^ 2 end },
    bond = { function(b) return b.length ^ 3 end, function(b) return 3 * b.length ^ 2 end },
    contact = { function(c) return 99 * c.overlap ^ 3 end, function(c) return 297 * c.overlap ^ 2 end },
  } do
    local stresses = {}
    for k, kind in ipairs { "energy", "force" } do
      local world = scene()
      world:add_bond { a = { world:cell(1), 2 }, b = { world:cell(2), 5 }, k = 0 }
      world:add_law { name = "own", on = on, walls = on == "contact" or nil, [kind] = pair[k] }
      stresses[k] = { world:stress() }
    end
    for i = 1, 3 do
      t.close(stresses[2][i], stresses[1][i], 1e-10)
    end
  end
end)

local function drive(world, how)
  if how == "box" then
    world:deform(function(time) return 4.2 - 0.05 * time, nil, 0.1 + 0.1 * time end)
  else
    world:wall("plate"):move(sq.motion.oscillate { amplitude = { 0.1, 0.1 }, period = 1 })
    world:wall("post").surface_speed = 0.5
  end
  return world
end

t.test("dashpots written as laws give the built-in ones' heat and stress", function()
  local function run(own)
    local world = drive(scene(nil, nil, true), "box")
    world.integrator.dt = 1e-3
    local bond = world:add_bond { a = { world:cell(1), 2 }, b = { world:cell(2), 5 }, k = 3 }
    bond.damping = own and 0 or 0.4
    if own then
      world:add_law { name = "dashpot", on = "bond", force = function(b) return 0.4 * b.rate end }
    end
    local budget = world:budget()
    world:run { duration = 1 }
    return budget:totals(), world:pressure(), bond:ends()
  end
  local built_in, pressure, x = run(false)
  local own, own_pressure, own_x = run(true)
  t.close(-own.work.forces, built_in.heat.bonds, 1e-9)
  t.close(own_pressure, pressure, 1e-9)
  t.close(own_x, x, 1e-12)
end)

local function add_all(world)
  add_walton_braun(world, 2)
  world:add_property { name = "shift", on = "contact", rate = function(c) return c.slip - 0.5 * c.shift end }
  world:add_law { name = "grip", on = "contact", walls = true,
    force = function(c) return -3 * c.overlap * c.rate, -c.overlap * (100 * c.shift + 3 * c.slip) end }
  world:add_law { name = "viscous", on = "edge", force = function(e) return 0.5 * e.rate end }
  world:add_property { name = "load", on = "bond", rate = function(b) return 5 * b.rate - b.load end }
  world:add_law { name = "maxwell", on = "bond", force = function(b) return b.load end }
  world:add_bond { a = { world:cell(1), 2 }, b = { world:cell(2), 5 }, k = 0 }
  return world
end

t.test("the budget closes under a deforming box and against moving walls", function()
  for _, how in ipairs { "box", "walls" } do
    local world = add_all(scene(nil, nil, how == "box"))
    world:run { duration = 2 }
    drive(world, how)
    local budget = world:budget()
    world:run { duration = 4 }
    local b = budget:totals()
    assert(b.work.forces < -0.2 * b.work[how] and b.work[how] > 0)
    t.near(b.error, 0, 0.01 * b.work[how])
  end
end)

t.test("forces along the surface keep momentum and angular momentum", function()
  for _, contact in ipairs { "smooth", "rough" } do
    local world = sq.world { box = { 20, 20 }, contact = contact }
    local material = sq.material { k_edge = 30, k_bend = 0.5, k_area = 8, thickness = 0.3, k_contact = 60 }
    for i = 1, 2 do
      local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 16 },
        material = material, at = { 6 + 2.3 * i, 10 } }
      cell:set_velocity(0.3 - 0.2 * i, 0.2 * i)
    end
    local before = t.totals(add_all(world):cells())
    before.area = nil
    world:run { duration = 3 }
    t.conserved(t.totals(world:cells()), before)
  end
end)

t.test("a bond with a state is a Maxwell element", function()
  local world = sq.world { box = { 20, 20 }, drag = 1 }
  local cell = block(world, 5, 5, 2, 0.1)
  local wall = world:add_wall { points = { { 9, 0 }, { 9, 9 } } }
  local bond = world:add_bond { a = { cell, 3 }, b = { wall, 9, 4 }, k = 0 }
  world:add_property { name = "load", on = "bond", default = 0.5,
    rate = function(b) return 6 * b.rate - b.load / 2 end }
  world:add_law { name = "maxwell", on = "bond", force = function(b) return b.load end }
  t.equal(bond:get "load", 0.5)
  bond:set("load", 0)
  wall:set_velocity(0.25, 0)
  world:run { duration = 3 }
  t.close(bond:get "load", 3 * (1 - math.exp(-1.5)), 1e-3)
  t.equal(bond:force(), bond:get "load")
  t.equal(world:clone():bonds()[1]:get "load", bond:get "load")
  local load = bond:get "load"
  cell:divide()
  t.close(bond:get "load", load, 1e-12)
  t.equal(world:add_bond({ a = { cell, 1 }, b = { 1, 1 }, k = 1 }):get "load", 0.5)
end)

t.test("a state follows its vertex from edge to edge, sums its slip, and ends when they part", function()
  for _, on_wall in ipairs { true, false } do
    local world = sq.world { box = { 20, 20 }, drag = 1 }
    local material = sq.material { k_edge = 50, k_bend = 1, k_area = 5, thickness = 0.1 }
    local tip = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 },
      material = material, at = { 4.3, 7.04 } }
    for i = 1, 8 do
      tip:pin(i)
    end
    local base
    if on_wall then
      base = world:add_wall { points = { { 4, 5.96 }, { 4.5, 5.96 }, { 5, 5.96 }, { 6, 5.96 } }, thickness = 0.1 }
    else
      local cell = world:add_cell { shape = sq.shapes.polygon(square(2, 8)), material = material, at = { 5, 4.96 } }
      base = world:group { cell }
    end
    world:add_property { name = "path", on = "contact", rate = function(c) return c.slip end }
    world:add_property { name = "age", on = "contact", default = 1, rate = function() return 1 end }
    world:add_law { name = "idle", on = "contact", walls = true, force = function() return 0 end }
    base:set_velocity(-0.5, 0)
    world:run { duration = 2.4 }
    t.close(tip:get("path", 7), -1.2, 1e-9)
    t.close(tip:get("age", 7), 3.4, 1e-9)
    t.equal(tip:get("age", 3), 1)
    world:run { duration = 2 }
    t.equal(tip:get("age", 7), 1)
  end
end)

t.test("states outlast resampling, division, minimising and a new property", function()
  local world = sq.world { box = { 4.1, 4.1 }, periodic = "x", drag = 50 }
  local material = sq.material { k_edge = 30, k_bend = 0.2, k_area = 8, thickness = 0.2, k_contact = 1 }
  for i = 1, 2 do
    world:add_cell { shape = sq.shapes.circle { radius = 0.98, n = 24 }, material = material, at = { 2.05 * i - 1, 2 } }
  end
  world:add_property { name = "age", on = "contact", rate = function() return 1 end }
  world:run { duration = 1 }
  local function check()
    world:run { duration = 1e-3 }
    for _, cell in ipairs(world:cells()) do
      t.close(math.max(table.unpack(cell:get "age")), world.time, 1e-9)
    end
  end
  world:cell(1):resample(36)
  check()
  world:add_property { name = "other", on = "contact", default = 7 }
  t.fails(function() world:add_property { name = "bad", on = "contact", rate = function(c) return c.nothing end } end)
  check()
  t.equal(world:cell(2):get("other", 1), 7)
  for _, cell in ipairs(world:cells()) do
    cell:pin(1)
    cell:pin(cell.n // 2 + 1)
  end
  world:minimize()
  check()
  local before = { world:cell(2):get("age", 1), world:cell(2):get("age", 13) }
  world:cell(1):divide { axis = { 0, 1 } }
  t.close(world:cell(2):get("age", 1), before[1], 1e-9)
  t.close(world:cell(2):get("age", 13), before[2], 1e-9)
end)

t.test("measuring, a budget and a checkpoint leave a run with states as it was", function()
  for _, contact in ipairs { "smooth", "rough" } do
    local plain, watched = add_all(scene(contact)), add_all(scene(contact))
    plain:run { steps = 200 }
    local budget = watched:budget()
    for _ = 1, 4 do
      watched:run { steps = 50 }
      watched:energy()
      watched:cell(1):get "peak"
      watched = watched:clone()
    end
    assert(budget.alive)
    for i, cell in ipairs(plain:cells()) do
      t.equal(watched:cell(i):center(), (cell:center()))
      t.equal(t.sum(watched:cell(i):get "shift"), t.sum(cell:get "shift"))
    end
  end
end)

t.test("the automatic step follows stiff damping, stiff springs in states, and states that grow", function()
  for _, law in ipairs {
    function(c) return -100 * c.rate, -100 * c.slip end,
    function(c) return -3e4 * c.depth, -3e4 * c.shift end,
  } do
    local world = scene()
    world:add_property { name = "depth", on = "contact", rate = function(c) return c.rate end }
    world:add_property { name = "shift", on = "contact", rate = function(c) return c.slip end }
    world:add_law { name = "stiff", on = "contact", walls = true, force = law }
    local energy = world:energy().total
    world:run { duration = 2 }
    assert(world:energy().total < energy)
  end
  local world = sq.world { box = { 20, 20 }, drag = 1 }
  local bond = world:add_bond { a = { block(world, 5, 5, 2, 0.1), 3 }, b = { 9, 4 }, k = 0 }
  world:add_property { name = "u", on = "bond", default = 1e-3, rate = function(b) return 500 * b.u * (1 - b.u) end }
  world:run { duration = 0.015 }
  t.close(bond:get "u", 1 / (1 + 999 * math.exp(-7.5)), 0.005)
end)

t.test("drops with a patch that does not adhere come to rest", function()
  local world = sq.world { box = { 10, 10 }, drag = 1 }
  world.integrator.method = "overdamped"
  local material = sq.droplet { tension = 1, thickness = 0.06, adhesion = 1, bulk = 20, k_contact = 150 }
  local shape = sq.shapes.circle { radius = 1, n = 40 }
  world:add_cell { shape = shape, at = { 4, 5 }, material = material }
  world:add_cell { shape = shape, at = { 6.07, 5 }, material = material, angle = math.pi + 0.05 }
  world:run { duration = 10 }
  for _, cell in ipairs(world:cells()) do
    for _, i in ipairs { 39, 40, 1, 2, 3 } do
      cell:set("adhesion", 0, i)
    end
  end
  world:run { duration = 20 }
  local last = world:energy().potential
  for _ = 1, 200 do
    world:run { steps = 1 }
    assert(world:energy().potential < last + 1e-8)
    last = world:energy().potential
  end
  assert(world:minimize().converged)
end)

t.test("what cannot work is refused, with advice that can be followed", function()
  local world = scene()
  local function refused(law, ...)
    law.name = "x"
    t.fails(function() world:add_law(law) end, ...)
  end
  refused({ on = "angle", force = function(v) return v.nothing end }, 'cannot be on "angle"')
  refused({ on = "edge", force = function(e) return e.vx end }, "'rate' is the speed")
  refused({ on = "edge", force = function(e) return e.dx, e.dy end }, "the pull along the edge")
  refused({ on = "edge", walls = true, energy = function(e) return e.length end }, "'walls'")
  refused({ on = "edge", replace = true, force = function(e) return e.length end }, "can replace")
  refused({ on = "contact", energy = function(c) return c.rate end }, "give the law a 'force'")
  t.fails(function() world:add_property { name = "overlap", on = "contact" } end, "has a meaning")
  t.fails(function() world:add_property { name = "q", on = "bond", divide = "share" } end, "divide")
  add_age(world, 1)
  t.fails(function() world:cell(1):set("age", 1) end, "only its rate")
  t.fails(function() world:add_property { name = "age" } end, "has a meaning")
  refused({ on = "bond", force = function(b) return b.age end }, "cannot read")
  for i = 2, 8 do
    world:add_property { name = "s" .. i, on = "contact" }
  end
  t.fails(function() world:add_property { name = "s9", on = "contact" } end, "at most 8")
  world:property("s2"):set_rate(function(c) return m.log(-c.overlap) end)
  t.fails(function() world:run { steps = 2 } end, "the rate of 's2' gives a value that is not finite")
  world:property("s2"):set_rate(nil)
  world:run { steps = 2 }
end)

local function ageing(dt)
  local world, shape = sq.world { box = { 9, 9 } }, sq.shapes.circle { radius = 1, n = 16 }
  local material = sq.material { k_edge = 100, k_bend = 1, k_area = 10, thickness = 0.3 }
  world:add_cell { shape = shape, material = material, at = { 3, 4 }, velocity = { 0.3, 0 } }
  world:add_cell { shape = shape, material = material, at = { 5.35, 4.1 }, velocity = { -0.3, 0 } }
  world:add_property { name = "age", on = "contact", rate = function(c) return 20 * c.overlap - c.age end }
  world:add_law { name = "stored", on = "contact", energy = function(c) return 20 * c.age * c.overlap ^ 2 end }
  world:add_law { name = "lost", on = "contact", force = function(c) return 300 * c.age * c.overlap end }
  world.integrator.dt = dt
  return world
end

t.test("the budget is of second order where an energy and a force read the same state", function()
  local errors = {}
  for i, dt in ipairs { 0.004, 0.001 } do
    local world = ageing(dt)
    local budget = world:budget()
    world:run { duration = 1 }
    errors[i] = math.abs(budget:totals().error)
  end
  assert(errors[2] < errors[1] / 8 and errors[2] < 1e-5, errors[2])
end)

t.test("files and pictures hold the properties of contacts and bonds", function()
  local world, reader = ageing(0.004), require "reader"
  world:add_property { name = "wear", on = "bond", rate = function() return 2 end }
  world:add_bond { a = { world:cell(2), 3 }, b = { 1, 2 }, k = 0 }
  world:run { duration = 0.25 }
  local age = world:cell(1):get("age", 1)
  assert(age > 0.01)
  world:snapshot(sq.out "states.npz")
  local arrays = reader.arrays("states.npz", "")
  t.equal(arrays.age[1], age)
  t.equal(#arrays.age, 32)
  t.near(arrays.wear[1], 0.5, 1e-12)
  t.equal(table.concat(arrays["bond.vertices"][1], " "), "2 3 0 0")
  world:snapshot(sq.out "states.csv", { vertices = true })
  t.equal(tonumber(reader.csv(sq.out "states.csv")[1].age), age)
  world:snapshot(sq.out "states.vtp")
  assert(t.read(sq.out "states.vtp"):find 'Name="age"')
  world:snapshot(sq.out "states.svg", { color = "age", bonds = "wear" })
  assert(reader.plot(sq.out "states.svg").text.age)
  world:record(sq.out "states.html", { every = 0.1, color = "age" })
  world:run { duration = 0.1 }
  assert(t.read(sq.out "states.html"):find '"age"')
end)
