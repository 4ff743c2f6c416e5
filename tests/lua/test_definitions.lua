-- Quantities that have one meaning wherever they are read, and laws that meet other features.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local m = sq.math

local function circle(radius, n) return sq.shapes.circle { radius = radius, n = n } end
local function drop(more) return sq.droplet({ tension = 2, thickness = 0.1 }):with(more or {}) end

-- Laplace's pressure, as the cell, a rate and a force law read it.
local function check_pressure(world, cell)
  world:add_property { name = "seen", rate = function(c) return 50 * (c.pressure - c.seen) end }
  world:run { duration = 3 }
  local expected = 2 / math.sqrt(cell.area / math.pi)
  t.close(cell.pressure, expected, 0.02)
  t.close(cell:get "seen", cell.pressure, 2e-3)
  assert(world:max_force() < 0.02)
  t.near(cell:stress(), 0, 0.04)
  world:minimize()
  t.close(cell.pressure, expected, 0.02)
end

t.test("a drop in a fluid has one pressure", function()
  local world = sq.world { box = { 6, 6 }, periodic = "xy" }
  world:set_fluid { viscosity = 1, spacing = 0.2 }
  check_pressure(world, world:add_cell { shape = circle(1, 30), at = { 3, 3 }, material = drop() })
end)

t.test("so has one whose area follows a law, beside one that the law leaves alone", function()
  for _, replace in ipairs { true, false } do
    local world = sq.world { box = { 12, 6 }, drag = 8 }
    local cell = world:add_cell { shape = circle(1, 30), at = { 3, 3 }, material = drop(), tag = "gas" }
    local other = world:add_cell { shape = circle(1, 30), at = { 9, 3 }, material = drop() }
    world:add_law { name = "gas", on = "cell", tag = "gas", replace = replace,
      energy = function(c) return 20 * (c.area - c.rest_area * m.log(c.area)) end }
    check_pressure(world, cell)
    t.close(other:get "seen", other.pressure, 2e-3)
    t.close(other.pressure, 2, 0.02)
  end
end)

t.test("an energy that reads the pressure of an area law has its gradient", function()
  local world = sq.world { box = { 6, 6 } }
  t.rumple(world:add_cell { shape = circle(1, 9), at = { 3, 3 } }, 0.1)
  world:add_law { name = "gas", on = "cell", replace = true, energy = function(c) return -5 * m.log(c.area) end }
  world:add_law { name = "tense", on = "edge", energy = function(e) return e.cell.pressure ^ 2 * e.length end }
  t.gradient(world, "tense")
  t.close(world:energy().tense, (5 / world:cell(1).area) ^ 2 * world:cell(1).perimeter, 1e-12)
end)

t.test("a cell's mean of an edge property is weighted by length", function()
  local world = sq.world { box = { 10, 10 }, drag = 1 }
  local cell = world:add_cell { shape = sq.shapes.polygon { { 0, 0 }, { 4, 0 }, { 4, 1 }, { 0, 1 } }, at = { 5, 5 } }
  world:add_property { name = "u", on = "edge" }
  cell:set("u", { 1, 0, 1, 0 })
  world:add_property { name = "mean", rate = function(c) return c.u end }
  world:run { duration = 1 }
  t.close(cell:get "mean", 0.8, 1e-9)
  world:snapshot(sq.out "mean.csv")
  t.close(sq.read.table(sq.out "mean.csv").columns.u[1], 0.8, 1e-9)
  world:add_law { name = "sized", on = "cell", energy = function(c) return c.u * c.area end }
  t.close(world:energy().sized, 3.2, 1e-9)
  t.rumple(cell, 0.2)
  t.gradient(world, "sized")
end)

t.test("a property hides a built-in name, but not from a law that reads that", function()
  local world = sq.world { box = { 10, 10 }, drag = 1 }
  local cell = world:add_cell { shape = circle(1, 8), at = { 5, 5 }, material = drop() }
  assert(reader.warnings(world.add_property, world, { name = "tension", default = 7 }):find "hides")
  reader.warnings(world.add_property, world, { name = "length", on = "edge", default = 3 })
  world:add_law { name = "mine", on = "edge", energy = function(e) return e.length * e.tension + 0 * e.rest_length end }
  t.close(world:energy().mine, 8 * 3 * 7, 1e-12)
  assert(cell:get "tension" == 7 and cell.tension == 2)
  t.close(world:energy().tension, 2 * cell.perimeter, 1e-12)
  t.fails(function() world:add_property { name = "rest_length" } end, "the law 'mine' reads")
end)

t.test("a fibre's asphericity is 0 in a law, and a guard against its area of 0 holds", function()
  local world = sq.world { box = { 12, 12 }, drag = 1 }
  world:add_fiber { points = { { 1, 1 }, { 4, 1 } } }
  world:add_law { name = "round", on = "cell",
    energy = function(c) return c.asphericity + m.where(c.area, 1 / c.area, 0) end }
  world:run { duration = 0.1 }
  t.equal(world:energy().round, 0)
end)

local function spring_of(energy)
  local world = sq.world { box = { 10, 10 } }
  local square = sq.shapes.polygon { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } }
  local cell = world:add_cell { shape = square, material = sq.material { k_edge = 1, thickness = 0.1 } }
  for i = 2, 4 do
    cell:pin(i)
  end
  world:add_bond { a = { cell, 1 }, b = { -2, 0 }, k = 0 }
  world:add_law { name = "spring", on = "bond", energy = function(b) return 500 * energy(b.length - b.rest_length) end }
  cell:set_velocities { { 0.01, 0 }, { 0, 0 }, { 0, 0 }, { 0, 0 } }
  return world
end

t.test("a spring in two halves is that spring at its kink, however it is typed", function()
  local dt = spring_of(function(s) return s ^ 2 end).integrator.stable_dt
  for _, energy in ipairs {
    function(s) return m.max(s, 0) ^ 2 + m.min(s, 0) ^ 2 end,
    function(s) return m.max(0, s) ^ 2 + m.min(s, 0) ^ 2 end,
    function(s) return m.max(s, 0) ^ 2 + m.max(-s, 0) ^ 2 end,
    function(s) return m.where(s, s ^ 2, 0) + m.where(-s, s ^ 2, 0) end,
    function(s) return ((s + m.abs(s)) / 2) ^ 2 + ((m.abs(-s) - s) / 2) ^ 2 end,
  } do
    local world = spring_of(energy)
    t.close(sq.analysis.modes(world).values[2], 1001, 1e-9)
    t.close(world.integrator.stable_dt, dt, 0.01)
  end
end)

t.test("a run gains no energy on meeting the stiff side of a kink", function()
  for _, energy in ipairs {
    function(s) return m.min(s, 0) ^ 2 end,
    function(s) return m.max(s - 0.004, 0) ^ 2 end,
    function(s) return m.where(s - 0.004, (s - 0.004) ^ 2, 0) end,
  } do
    local world = spring_of(energy)
    local cell = world:cell(1)
    if energy(0.01) > 0 then cell:set_velocities { { 0.02, 0 }, { 0, 0 }, { 0, 0 }, { 0, 0 } } end
    local start = world:energy().total
    world:run { duration = 10 }
    t.close(world:energy().total, start, 0.4)
  end
end)

t.test("forces and rates run in a box that holds a pressure", function()
  local world = sq.world { box = { 9, 9 }, periodic = "xy", drag = 0.5 }
  world:fill { count = 9, shape = circle(1, 16) }
  for _, on in ipairs { "cell", "vertex", "pair" } do
    world:add_law { name = on, on = on, range = on == "pair" and 3 or nil, force = function() return 1e-3, 0 end }
  end
  world:add_property { name = "age", on = "edge", rate = function() return 1 end }
  world:set_pressure { pressure = 0.1 }
  world:run { duration = 0.5 }
  assert(world:box() < 9 and world:cell(1):velocity() ~= 0)
  t.close(world:cell(1):get("age", 1), 0.5, 1e-9)
end)

local function nested(options, host_material, inner_material)
  local world = sq.world(options)
  local host = world:add_cell { shape = circle(2, 40), at = { 3, 6 }, material = host_material }
  local inner = world:add_cell { shape = circle(0.5, 24), at = { 3.8, 6 }, inside = host, material = inner_material }
  return world, host, inner
end

t.test("a box that swells, by deform or by a pressure, carries a nucleus with its host", function()
  for _, how in ipairs { "deform", "run", "minimize" } do
    local world, host, nucleus = nested { box = { 12, 12 }, periodic = "xy", drag = 1 }
    if how == "deform" then
      world:deform(function(time) return 12 + time, 12 + time end)
    else
      world:set_pressure { pressure = 0.01, time = 5 }
    end
    local _ = how == "minimize" and world:minimize { max_steps = 5, strict = false } or world:run { duration = 2 }
    assert(world:box() ~= 12)
    t.near(nucleus:center() - host:center(), 0.8, 1e-9)
  end
end)

t.test("a drop in a drop has Archimedes' buoyancy, and the floor bears what both weigh", function()
  for _, density in ipairs { 1, 10, 25 } do
    local options = { box = { 12, 12 }, gravity = { 0, -1 } }
    local world, host, inner = nested(options, drop { density = 10 }, drop { density = density })
    local lift = 0
    for _, force in ipairs(inner:forces()) do
      lift = lift + force[2]
    end
    t.close(lift, 10 * inner.rest_area, 1e-9)
    t.close(t.totals({ host, inner }).mass, 10 * (host.rest_area - inner.rest_area) + density * inner.rest_area, 1e-12)
    world:set_gravity(0, 0)
    inner:remove()
    t.close(t.totals({ host }).mass, 10 * host.rest_area, 1e-12)
  end
  local options = { box = { 12, 12 }, gravity = { 0, -1 }, drag = 2 }
  local world, host, inner = nested(options, drop { density = 10, tension = 50 }, drop { tension = 50 })
  world:enclose()
  world:run { duration = 12 }
  assert(select(2, inner:center()) > select(2, host:center()) + 0.5)
end)

t.test("a host and its content are no pair", function()
  local world = nested { box = { 12, 12 }, drag = 1 }
  world:add_law { name = "pull", on = "pair", range = 3, energy = function(q) return q.distance - 3 end }
  t.equal(world:energy().pull, 0)
end)

t.test("a bond's damping feels the flow of the box", function()
  local world = sq.world { box = { 6, 6 }, periodic = "xy", drag = 1e-3 }
  local a = world:add_cell { shape = circle(1, 8), at = { 1.5, 2 }, material = sq.materials.stiff }
  local b = world:add_cell { shape = circle(1, 8), at = { 4.5, 2 }, material = sq.materials.stiff }
  local bond = world:add_bond { a = { a, 1 }, b = { b, 5 }, k = 0.1, damping = 5 }
  world:add_bond { a = { b, 1 }, b = { a, 5 }, k = 0.1, damping = 5 }
  world:deform(function(time) return 6 + 0.02 * time, 6 + 0.02 * time end)
  world:run { duration = 8 }
  t.close(select(2, world:box()) * world:stress() - bond:force(), 5 * 0.01, 0.05)
end)

t.test("a bond's damping has its noise, which alone brings a vertex to kT", function()
  local world = sq.world { box = { 400, 10 }, seed = 1 }
  local shape, cells = sq.shapes.polygon { { 0, 0 }, { 1, 0 }, { 0, 1 } }, {}
  local material = sq.material { k_edge = 1, thickness = 0.3 }
  for i = 1, 100 do
    cells[i] = world:add_cell { shape = shape, at = { 4 * i - 2, 5 }, material = material }
    local x, y = table.unpack(cells[i]:vertices()[1])
    cells[i]:pin(2)
    cells[i]:pin(3)
    world:add_bond { a = { cells[i], 1 }, b = { x - 50, y }, k = 1, damping = 1 }
  end
  world.integrator.method, world.integrator.temperature, world.integrator.max_dt = "langevin", 1e-6, 0.02
  local sum = 0
  world:run { duration = 5 }
  for _ = 1, 40 do
    world:run { duration = 1 }
    for _, cell in ipairs(cells) do
      sum = sum + cell:velocities()[1][1] ^ 2 / 4000
    end
  end
  t.close(sum, 1e-6, 0.08)
end)

t.test("so has the drag of a loaded wall", function()
  local world, walls, sum = sq.world { box = { 400, 10 }, drag = 1 }, {}, 0
  for i = 1, 100 do
    walls[i] = world:add_wall { from = { 4 * i - 3, 5 }, to = { 4 * i - 2, 5 } }
    walls[i]:set_load { force = { 0, 0 }, axis = { 0, 1 }, mass = 3 }
  end
  world.integrator.method, world.integrator.temperature, world.integrator.dt = "langevin", 1e-4, 0.1
  world:run { duration = 5 }
  for _ = 1, 40 do
    world:run { duration = 1 }
    for _, wall in ipairs(walls) do
      sum = sum + 3 * select(2, wall:velocity()) ^ 2 / 4000
    end
  end
  t.close(sum, 1e-4, 0.08)
end)

t.test("friction leaves no spin after a head-on collision", function()
  for _, contact in ipairs { "smooth", "rough" } do
    local world = sq.world { box = { 12, 12 }, contact = contact }
    local material = sq.materials.soft:with { friction = 0.5, contact_drag = 0.2 }
    local a = world:add_cell { shape = circle(1, 32), at = { 4.8, 6 }, velocity = { 0.2, 0 }, material = material }
    world:add_cell { shape = circle(1, 32), at = { 7.2, 6 }, velocity = { -0.2, 0 }, material = material }
    world:run { duration = 10 }
    assert(a:velocity() < 0)
    t.near(a.spin, 0, 1e-4)
  end
end)

t.test("a move by a whole period keeps a cell's friction and its bonds", function()
  local world = sq.world { box = { 30, 10 }, periodic = "x", gravity = { 0.3, -1 }, drag = 6 }
  local floor = world:add_wall { from = { 0, 0 }, to = { 30, 0 }, friction = 0.8 }
  local shape = sq.shapes.rectangle { width = 2, height = 1, n = 24 }
  local block = world:add_cell { shape = shape, material = sq.materials.stiff, at = { 31, 0.58 } }
  local bond = world:add_bond { a = { block, 1 }, b = { 31, 5 }, k = 1e-3, length = 1 }
  world:run { duration = 4 }
  local held, pull = floor:force(), bond:force()
  block:translate(-30, 0)
  t.close(floor:force(), held, 1e-6)
  t.close(bond:force(), pull, 1e-9)
end)

t.test("a straight column past Euler's load does not stay straight", function()
  for _, method in ipairs { "lbfgs", "fire" } do
    local world = sq.world { box = { 10, 10 } }
    local material = sq.shell { young = 1e4, width = 0.1 }
    local column = world:add_fiber { points = { { 1, 5 }, { 5, 5 } }, n = 17, material = material }
    local strain, points = 1.5 * math.pi ^ 2 * 0.1 ^ 2 / 12 / 4 ^ 2, column:vertices()
    for _, p in ipairs(points) do
      p[1] = 1 + (p[1] - 1) * (1 - strain)
    end
    column:set_vertices(points)
    column:pin(1)
    column:pin(17)
    world:minimize { method = method }
    -- What is not compression at Euler's load is the shortening of a sine.
    t.close(math.abs(column:vertices()[9][2] - 5), 2 * 4 / math.pi * math.sqrt(strain / 3), 0.02)
  end
end)

t.test("a capsule between plates has one force at one gap, and a minimum is left as it is", function()
  local forces = {}
  for k = 0, 3 do
    local scale, world = 1 + 1e-6 * k, sq.world { box = { 6, 3 } }
    local material = sq.shell { young = 1e3 * scale, width = 0.05, bulk = 10 * scale }
    world:add_cell { shape = circle(1, 32), at = { 3, 1.025 }, material = material }
    world:add_wall { from = { 0, 0 }, to = { 6, 0 } }
    local plate = world:add_wall { from = { 0, 2.05 }, to = { 6, 2.05 } }
    for j = 1, 90 do
      plate:set_pose(0, -0.01 * j)
      world:minimize()
    end
    forces[k] = select(2, plate:force()) / scale
    t.close(forces[k], forces[0], 1e-6)
    assert(sq.analysis.modes(world).values[1] > -1e-6)
    local before = t.hash(world)
    world:minimize()
    t.equal(t.hash(world), before)
  end
end)

t.test("oscillatory runs until it has settled, or refuses", function()
  local world = sq.world { box = { 6, 6 }, periodic = "xy", drag = 1, seed = 2 }
  world:fill { count = 4, shape = circle(1, 12), material = sq.materials.soft }
  world:inflate { packing_fraction = 0.92 }
  local _, loss = sq.analysis.oscillatory(world, { amplitude = 1e-3, frequency = 10 })
  local _, settled = sq.analysis.oscillatory(world, { amplitude = 1e-3, frequency = 10, cycles = 150 })
  t.close(loss, settled, 0.03)
  t.fails(function()
    sq.analysis.oscillatory(world, { amplitude = 1e-3, frequency = 10, max_cycles = 6, tolerance = 1e-4 })
  end, "after 6 cycles")
end)
