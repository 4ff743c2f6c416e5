-- Each entry of the energy budget against a closed form, and the budget as an object.
local sq = require "squishy"
local t = require "harness"
local combined = require "combined"

local disk = sq.shapes.circle { radius = 1, n = 16 }
local block = sq.shapes.rectangle { width = 2, height = 1, n = 24 }

local function lone(options, material, velocity)
  options.box = { 40, 40 }
  local world = sq.world(options)
  local cell = world:add_cell { shape = disk, at = { 20, 20 }, material = material, velocity = velocity }
  return world, cell, cell.mass * cell.n
end

local function after(world, duration, tolerance)
  local budget = world:budget()
  world:run { duration = duration }
  local totals = budget:totals()
  assert(combined.imbalance(totals) < (tolerance or 0.01), combined.describe(totals))
  return totals
end

t.test("drag takes a coasting cell's kinetic energy, and nothing else is booked", function()
  local world, _, mass = lone({ drag = 0.5 }, nil, { 2, 0 })
  local totals = after(world, 3)
  t.close(totals.heat.drag, mass * 2 * (1 - math.exp(-3)), 1e-9)
  for name, value in pairs(totals.work) do
    t.equal(value, 0, name)
  end
  t.equal(totals.heat.damping + totals.heat.friction + totals.heat.contacts + totals.heat.bonds, 0)
end)

t.test("an outside force, a force law and crawling each do force times distance", function()
  for _, method in ipairs { "verlet", "overdamped" } do
    local world, cell, mass = lone({ drag = 2 }, sq.materials.medium:with { motility = 0.5 })
    world.integrator.method, cell.heading = method, 0
    cell:set_force(0.3, 0)
    world:add_law { name = "lift", on = "cell", force = function() return 0, 0.2 end }
    local totals = after(world, 4)
    local x, y = cell:center()
    t.close(totals.work.forces, 0.3 * (x - 20) + 0.2 * (y - 20), 1e-3)
    t.close(totals.work.motility, 2 * mass * 0.5 * (x - 20), 1e-3)
  end
end)

t.test("a flow does work on a cell, and drag heats by the relative speed", function()
  local world, _, mass = lone { drag = 2 }
  world:set_flow { velocity = { 1, 0 } }
  local totals = after(world, 10)
  t.close(totals.work.fluid, mass, 2e-3)
  t.close(totals.heat.drag, mass / 2, 4e-3)
end)

t.test("a belt of a wall heats a held block by Coulomb's force times the slip", function()
  local world = sq.world { box = { 30, 10 }, periodic = "x", gravity = { 0, -1 }, drag = 1 }
  local floor = world:add_wall { from = { 0, 0 }, to = { 30, 0 }, friction = 0.4 }
  local material = sq.materials.stiff:with { damping = 5 }
  local cell = world:add_cell { shape = block, material = material, at = { 10, 0.58 } }
  local x, y = table.unpack(cell:vertices()[1])
  world:add_bond { a = { cell, 1 }, b = { x - 8, y }, k = 20, damping = 2 }
  floor:set_velocity(0.5, 0)
  world:run { duration = 10 }
  local before, totals = floor:work(), after(world, 4)
  local expected = 0.4 * select(2, floor:force()) * -0.5 * 4
  t.close(totals.heat.friction, expected, 0.01)
  t.close(totals.work.walls, expected, 0.01)
  t.close(floor:work() - before, totals.work.walls, 1e-9)
end)

t.test("a body's work is the integral of its force, with no budget, and stays when it stops", function()
  local world = sq.world { box = { 10, 10 }, drag = 2 }
  world:add_cell { shape = disk, at = { 5, 1.1 } }
  world:add_wall { from = { 0, 0 }, to = { 10, 0 } }
  local lid = world:add_wall { from = { 0, 2.3 }, to = { 10, 2.3 } }
  lid:set_velocity(0, -0.1)
  world:run { duration = 6 }
  local work = lid:work()
  t.close(work, 0.1 * select(2, lid:impulse()), 1e-9)
  lid:set_velocity(0, 0)
  world:run { duration = 2 }
  t.close(lid:work(), work, 1e-5)
end)

t.test("a bond's dashpot heats as c v squared, and one that breaks gives up its energy", function()
  local world, cell = lone({ drag = 1 }, sq.materials.stiff:with { damping = 5 })
  world:group { cell }
  local wall = world:add_wall { from = { 25, 0 }, to = { 25, 40 } }
  local bond = world:add_bond { a = { cell, 1 }, b = { wall, 25, 20 }, k = 2, damping = 3, breaks_at = 1 }
  world:add_cell { shape = disk, at = { 5, 5 } }
  wall:set_velocity(0.1, 0)
  t.close(after(world, 4).heat.bonds, 3 * 0.1 ^ 2 * 4, 2e-3)
  t.close(after(world, 4).heat.bonds, 3 * 0.1 ^ 2 * 1 + 1 / (2 * 2), 0.01)
  assert(not bond.alive)
end)

t.test("dashpots take what a collision loses", function()
  local world = sq.world { box = { 12, 12 } }
  local material = sq.materials.stiff:with { contact_damping = 20, damping = 0 }
  world:add_cell { shape = disk, at = { 4.8, 6 }, velocity = { 0.3, 0 }, material = material }
  world:add_cell { shape = disk, at = { 7.2, 6 }, velocity = { -0.3, 0 }, material = material }
  world.integrator.safety = 0.1
  local before, totals = world:energy().total, after(world, 3)
  assert(totals.heat.contacts > 0.02 * before)
  t.close(totals.stored, world:energy().total - before, 1e-12)
end)

t.test("damping takes a ring's vibration, and plasticity a held strain", function()
  local world, cell = lone({}, sq.materials.medium:with { damping = 3 })
  local velocities = cell:vertices()
  for _, v in ipairs(velocities) do
    v[1], v[2] = 0.1 * (v[1] - 20), -0.1 * (v[2] - 20)
  end
  cell:set_velocities(velocities)
  local before = world:energy().total
  t.close(after(world, 15).heat.damping, before, 5e-3)

  world, cell = lone({}, sq.material { k_edge = 10, plasticity = 0.5 })
  for i = 1, cell.n do
    cell:pin(i)
  end
  cell:set("rest_length", 0.3)
  before = world:energy().total
  t.close(after(world, 2).heat.plasticity, before * (1 - math.exp(-2)), 1e-6)
end)

t.test("a free cell grows against the drag alone", function()
  local world, cell, mass = lone({ drag = 3 }, sq.materials.stiff:with { growth = 0.02, damping = 0 })
  world.integrator.method = "overdamped"
  world:run { duration = 1 }
  local start = cell.area / math.pi * math.exp(0.02) * mass * math.pi / 8 / math.sin(math.pi / 8)
  t.close(after(world, 2).work.growth, 3 * 0.01 ^ 2 * start * (math.exp(0.08) - 1) / 0.04, 0.01)
end)

t.test("noise gives kT times the drag to each freedom, in unit time", function()
  local world = sq.world { box = { 40, 40 }, periodic = "xy", drag = 2, seed = 3 }
  world:fill { count = 40, shape = disk, material = sq.materials.soft:with { damping = 0 } }
  world.integrator.method, world.integrator.temperature = "langevin", 1e-4
  world:run { duration = 3 }
  t.close(after(world, 5).work.noise, 2 * world.vertex_count * 2 * 1e-4 * 5, 0.05)
end)

t.test("a box does the work of its stress", function()
  local world = sq.world { box = { 9, 9 }, periodic = "xy", drag = 1, seed = 2 }
  world:fill { count = 8, shape = disk, material = sq.materials.soft:with { friction = 0.3 } }
  world:inflate { packing_fraction = 0.9 }
  world:deform(function(time) return nil, nil, 0.1 * time end)
  world:run { duration = 1 }
  local work, last = 0, world.time
  world:on_step(function()
    work, last = work + select(3, world:stress { kinetic = true }) * world.area * 0.1 * (world.time - last), world.time
  end)
  t.close(after(world, 3).work.box, work, 0.01)
end)

t.test("the box does work through the images of a wall too", function()
  local world = sq.world { box = { 4, 6 }, periodic = "xy", drag = 2 }
  world:add_wall { center = { 0.3, 3 }, radius = 0.9, friction = 0.3 }
  world:add_cell { shape = disk, at = { 2.3, 3.1 } }
  world:deform(function(time) return 4 - 0.1 * time end)
  assert(after(world, 3, 1e-3).work.box > 0.05)
end)

t.test("a script's edits and a minimiser are changes", function()
  local world, cell, mass = lone { drag = 1 }
  local budget = world:budget()
  world:run { steps = 5 }
  cell:set_velocity(2, 0)
  t.close(budget:totals().work.changes, 2 * mass, 1e-12)
  world:run { steps = 50 }
  local left = world:energy().total
  world:minimize()
  local totals = budget:totals()
  t.close(totals.work.changes, 2 * mass - left, 1e-9)
  t.near(totals.error, 0, 1e-12)
end)

local function heap()
  local world = sq.world { box = { 7, 12 }, gravity = { 0, -1 }, drag = 0.2, seed = 4 }
  world:enclose()
  local material = sq.materials.soft:with { friction = 0.3, contact_damping = 0.5, growth = 0.01 }
  world:fill { count = 6, shape = disk, material = material }
  world:wall("bottom"):move(sq.motion.oscillate { amplitude = { 0, 0.1 }, period = 2 })
  return world
end

t.test("the error falls with the step", function()
  local errors = {}
  for i, safety in ipairs { 0.5, 0.125 } do
    local world = heap()
    world.integrator.safety = safety
    errors[i] = combined.imbalance(after(world, 8, 0.03))
  end
  assert(errors[2] < errors[1] / 3, errors[1] .. " and " .. errors[2])
end)

t.test("budgets change no trajectory, overlap, and can be logged and removed", function()
  local plain, world = heap(), heap()
  local first = world:budget()
  world:log(sq.out "budget.csv", { every = 0.5, columns = { "time", first } })
  local second, early
  for _, w in ipairs { plain, world } do
    w:run { duration = 2 }
    second, early = w == world and w:budget(), w == world and first:totals()
    w:cell(1):set_velocity(0, 1)
    w:run { duration = 2 }
  end
  t.equal(t.hash(world), t.hash(plain))
  t.close(early.heat.friction + second:totals().heat.friction, first:totals().heat.friction, 1e-12)
  local rows, totals = sq.read.table(sq.out "budget.csv").columns, first:totals()
  t.close(rows.heat_drag[#rows.time], totals.heat.drag, 1e-9)
  t.close(rows.work_walls[#rows.time], totals.work.walls, 1e-9)
  t.equal(world:budgets()[2], second)
  first:remove()
  assert(not first.alive and #world:budgets() == 1)
  t.fails(function() first:totals() end, "removed")
  t.fails(function() return second:totals().heat.frction end, "friction")
  t.fails(function() plain:log(sq.out "other.csv", { columns = { second } }) end, "a budget of this world")
end)
