-- Implicit steps: of that method, and those that the overdamped one takes.
local sq = require "squishy"
local t = require "harness"
local hash = require "hash"
local violent = require "violent"

local CIRCLE = sq.shapes.circle { radius = 1, n = 12 }
local STIFF = sq.material { k_edge = 5e4, k_bend = 200, k_area = 2000, k_contact = 5e4, mass = 0.1, thickness = 0.3 }

local function world_of(options, method)
  options.box, options.seed = options.box or { 20, 20 }, 1
  local world = sq.world(options)
  world.integrator.method = method or "implicit"
  return world
end

-- Its one slow mode has the frequency `rate`. Its edges are far stiffer.
local function on_a_spring(world, rate)
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  local x = cell:center()
  world:add_law { name = "well", on = "cell", energy = function(c) return 0.6 * rate ^ 2 * (c.x - x) ^ 2 end }
  return cell, x
end

for _, size in ipairs { 0.1, 1e-4 } do
  t.test(("an oscillation of %g is right to second order, however stiff the cell"):format(size), function()
    local errors, steps = {}, {}
    for i, tolerance in ipairs { 3e-3, 3e-3 / 64 } do
      local world = world_of { drag = 0.2 }
      local cell, x = on_a_spring(world, 1)
      world.integrator.tolerance = tolerance
      cell:set_velocity(size, 0)
      steps[i] = world:run { to = 6 }.steps
      local rate = math.sqrt(0.99)
      errors[i] = math.abs((cell:center() - x) / size - math.exp(-0.6) * math.sin(6 * rate) / rate)
    end
    assert(errors[1] < 0.06 and steps[1] < 100, errors[1] .. " in " .. steps[1])
    t.near(math.log(errors[1] / errors[2], steps[2] / steps[1]), 2, 0.6)
  end)
end

t.test("a small shaking is followed, though the guards would pass it by", function()
  local world = world_of { drag = 1 }
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  local x, y = cell:center()
  local post = world:add_wall { center = { x + 5, y }, radius = 0.5 }
  world:add_bond { a = { cell, 1 }, b = { post, x + 5, y }, k = 0, damping = 1.2 }
  post:move(function(time) return 1e-4 * (1 - math.cos(time)), 0 end)
  world:run { to = 40 }
  -- v' + 2 v = 1e-4 sin t
  t.near(cell:velocity() / 1e-4, (2 * math.sin(40) - math.cos(40)) / 5, 0.01)
end)

for _, method in ipairs { "implicit", "overdamped" } do
  t.test("a short pulse of a wall after a long calm is not passed over, " .. method, function()
    for _, at in ipairs { 300, 301.3 } do
      local world = world_of({ drag = 2 }, method)
      local cell = world:add_cell { shape = CIRCLE, at = { 4, 4 }, material = STIFF }
      local floor = world:add_wall { from = { 0, 2.8 }, to = { 8, 2.8 } }
      floor:move(function(time) return 0, 0.5 * math.exp(-((time - at) / 0.1) ^ 2) end)
      world:run { to = 400 }
      assert(select(2, cell:center()) > 4.4)
    end
  end)
end

for _, method in ipairs { "implicit", "overdamped" } do
  t.test("long steps lose no call and no frame, " .. method, function()
    local world, times, rows = world_of({ drag = 2, gravity = { 0, -1e-5 } }, method), {}, {}
    world:add_cell { shape = CIRCLE, at = { 4, 4 }, material = STIFF }
    local wall = world:add_wall { from = { 0, 1 }, to = { 8, 1 } }
    wall:move(function(time) return 1e-4 * time, 0 end, { start = 200 })
    world:every(0.7, function(w) times[#times + 1] = w.time end)
    local function row(w)
      rows[#rows + 1] = w.time
      return 0
    end
    world:log(sq.out(method .. ".csv"), { every = 1, columns = { { "row", row } } })
    assert(world:run { to = 400 }.steps < 3000)
    t.equal(#times, 571)
    t.equal(#rows, 401)
    for i, time in ipairs(times) do t.near(time / 0.7 - i, 0.05, 0.05 + 1e-8) end
    for i, time in ipairs(rows) do t.near(time - (i - 1), 0.05, 0.05 + 1e-8) end
  end)
end

t.test("an interval under an explicit step shortens no step below that", function()
  local world = world_of { drag = 1 }
  world:add_cell { shape = CIRCLE, at = { 4, 4 }, material = STIFF }
  world:every(1e-12, function() end)
  assert(world:run { to = 2000 * world.integrator.stable_dt }.steps < 4100)
end)

for name, pulse in pairs {
  ["in time"] = function(c, at) return sq.math.exp(-((c.time - at) / 0.1) ^ 2) end,
  ["that travels"] = function(c, at) return sq.math.exp(-((c.time - at * c.y / 10) / 0.1) ^ 2) end,
} do
  t.test("a law's short pulse " .. name .. " is not passed over", function()
    for _, at in ipairs { 300, 301.3 } do
      local world = world_of { drag = 2 }
      local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
      world:add_law { name = "kick", on = "cell", force = function(c) return pulse(c, at) + 1e-6 * c.time, 0 end }
      assert(world:run { to = 400 }.steps < 600)
      t.close(cell:center() - 10, (0.1 * math.sqrt(math.pi) + 0.08) / 2.4, 0.02)
    end
  end)
end

t.test("a short pulse in a bond's rate is not passed over", function()
  local world = world_of { drag = 2 }
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  local bond = world:add_bond { a = { cell, 1 }, b = { 15, 10 }, k = 0 }
  local function pulse(b) return sq.math.exp(-((b.time - 301.3) / 0.1) ^ 2) end
  world:add_property { name = "dose", on = "bond", rate = pulse }
  world:run { to = 400 }
  t.close(bond:get "dose", 0.1 * math.sqrt(math.pi), 0.01)
end)

t.test("a collision that is far shorter than a step still rebounds", function()
  local world = world_of {}
  world:add_wall { points = { { 11.2, 0 }, { 11.2, 20 } } }
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF, velocity = { 1e-3, 0 } }
  local exact = world:clone()
  exact.integrator.method = "verlet"
  exact:run { to = 60 }
  assert(world:run { to = 60 }.steps < 400)
  t.close(cell:velocity(), exact:cell(1):velocity(), 0.1)
end)

t.test("the budget of lossless bounces closes, and better at a lower tolerance", function()
  for _, speed in ipairs { 1e-3, 0.1 } do
    for _, tolerance in ipairs { 3e-3, 3e-4 } do
      local world = world_of { box = { 5, 5 } }
      world:enclose()
      world:add_cell { shape = CIRCLE, at = { 2.5, 2.5 }, material = STIFF, velocity = { speed, 0.37 * speed } }
      world.integrator.tolerance = tolerance
      local budget, energy = world:budget(), world:energy().total
      world:run { to = 15 / speed }
      t.near(budget:totals().error / energy, 0, 3 * tolerance)
    end
  end
end)

t.test("so does that of a cell that slides on a floor into a wall", function()
  local world = world_of { box = { 5, 8 }, gravity = { 0, -0.02 } }
  world:enclose()
  local shape = sq.shapes.circle { radius = 1, n = 16 }
  local cell = world:add_cell { shape = shape, at = { 2.5, 1.3 }, material = sq.materials.medium }
  world:minimize()
  cell:set_velocity(0.05, 0)
  local budget, energy = world:budget(), world:energy().kinetic
  world:run { to = 200 }
  t.near(budget:totals().error / energy, 0, 0.03)
end)

local function press(method, speed, more)
  local world = world_of({ box = { 4.4, 4.4 }, drag = 1 }, method)
  world:enclose()
  for i = 0, 3 do
    world:add_cell {
      shape = sq.shapes.circle { radius = 0.98 + 0.01 * i, n = 16 + i },
      at = { 1.11 + 2.18 * (i % 2), 1.1 + 2.2 * (i // 2) },
      material = sq.shell({ young = 500, width = 0.1, bulk = 20, thickness = 0.15 }):with(more or {}),
    }
  end
  world:wall("top"):set_velocity(0, -speed)
  return world
end

for name, more in pairs {
  ["plain cells"] = {},
  friction = { friction = 0.4 },
  ["adhesion and dashpots"] = { adhesion = 0.1, contact_drag = 2, contact_damping = 2, damping = 1 },
  growth = { growth = 5e-4 },
} do
  t.test("a slow press ends with Verlet's force, work and budget, with " .. name, function()
    local world, exact = press("implicit", 5e-3, more), press("verlet", 5e-3, more)
    world.integrator.tolerance, exact.integrator.safety = 3e-4, 0.2
    local budget = world:budget()
    assert(world:run { to = 80 }.steps < exact:run { to = 80 }.steps / 20)
    for _, read in ipairs { "force", "impulse" } do
      local lid = world:wall "top"
      t.close(select(2, lid[read](lid)), select(2, lid[read](exact:wall "top")), 0.01)
    end
    t.close(world:wall("top"):work(), exact:wall("top"):work(), 0.01)
    local totals = budget:totals()
    t.near(totals.error, 0, 0.01 * math.abs(totals.stored))
  end)
end

t.test("overdamped steps go back to their stages for a wall that changes its shape", function()
  local world = press("overdamped", 1e-3)
  local wall = world:add_wall { points = { { 2.15, 2.2 }, { 2.25, 2.2 } } }
  world:run { to = 50 }
  assert(world.integrator.last_dt > 200 * world.integrator.stable_dt)
  wall:reshape(function(time) return { points = { { 2.15, 2.2 }, { 2.25 + time, 2.2 } } } end)
  world:run { duration = 0.01 }
end)

t.test("a press that is a thousand times slower takes few more steps", function()
  assert(press("implicit", 5e-6):run { to = 8e4 }.steps < 3 * press("implicit", 5e-3):run { to = 80 }.steps)
end)

t.test("the budget has the vibration that the method damps", function()
  local world = world_of {}
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  t.rumple(cell, 1e-6)
  local budget, energy = world:budget(), world:energy().total
  world:run { to = 100 }
  t.close(budget:totals().heat.integrator, energy, 1e-3)
end)

t.test("a stiff cell that grows freely is under no pressure", function()
  local world = world_of { drag = 1 }
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF:with { growth = 1e-4 } }
  local area = cell.area
  assert(world:run { to = 1e4 }.steps < 200)
  t.close(cell.area, area * math.exp(1), 1e-6)
end)

t.test("a piston comes to rest where the cells bear its load", function()
  local world = press("implicit", 0)
  world:wall("top"):set_load { force = { 0, -2 }, axis = { 0, 1 } }
  assert(world:run { to = 1e5 }.steps < 900)
  t.close(select(2, world:wall("top"):force()), 2, 3e-3)
end)

t.test("a capsule under a loaded lid slides against Coulomb's force, without chatter", function()
  local world = world_of { box = { 8, 2.1 } }
  world:add_wall { from = { -8, 0 }, to = { 16, 0 }, friction = 0.3 }
  local lid = world:add_wall { from = { -8, 2.1 }, to = { 16, 2.1 }, friction = 0.3 }
  local material = sq.shell { young = 1e4, width = 0.1, density = 1, bulk = 10, damping = 0.3 }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 32 }, at = { 4, 1.05 }, material = material }
  lid:set_load { force = { 0, -0.5 }, axis = { 0, 1 }, drag = 0 }
  world:minimize()
  local puller = world:add_wall { from = { 30, 0 }, to = { 30, 2 } }
  world:add_bond { a = { cell, 1 }, b = { puller, 30, cell:vertices()[1][2] }, k = 1 }
  puller:set_velocity(1 / 300, 0)
  world:run { to = 150 }
  local before = puller:impulse()
  world:run { to = 200 }
  t.close((before - puller:impulse()) / 50, 2 * 0.3 * 0.5, 0.03)
end)

t.test("in slow shear, a stiff disk turns at half the rate", function()
  local world = world_of { periodic = "xy", drag = 1 }
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  local x, y = cell:center()
  world:deform(function(time) return nil, nil, 1e-4 * time end)
  world:run { to = 1e4 }
  local point = cell:vertices()[1]
  t.close(math.atan(point[2] - y, point[1] - x), -0.5, 0.002)
end)

t.test("a belt drags a block by Coulomb's force", function()
  local world = world_of { periodic = "x", gravity = { 0, -1 }, drag = 1 }
  local belt = world:add_wall { points = { { 0, 1 }, { 20, 1 } }, friction = 0.05 }
  local shape = sq.shapes.rectangle { width = 3, height = 1, n = 16 }
  local cell = world:add_cell { shape = shape, at = { 10, 1.65 }, material = STIFF }
  for _, speed in ipairs { 0.01, 0.2 } do
    belt.surface_speed = speed
    world:run { duration = 30 }
    t.close(cell:velocity(), math.min(speed, 0.05), 0.01)
  end
end)

for _, method in ipairs { "implicit", "overdamped" } do
  t.test("contacts and bonds age at their rate when only an energy reads that, " .. method, function()
    local world = press(method, 0)
    world:wall("top"):move(sq.motion.linear { velocity = { 0, -0.2 } }, { finish = 1 })
    world:run { to = 20 }
    local bond = world:add_bond { a = { world:cell(1), 1 }, b = { world:cell(2), 9 }, k = 1 }
    for _, site in ipairs { "contact", "bond" } do
      local name = site .. "_age"
      world:add_property { name = name, on = site, rate = function(e) return (1 - e[name]) / 200 end }
      world:add_law { name = site .. "_gain", on = site, energy = function(e) return -1e-9 * e[name] end }
    end
    local budget = world:budget()
    assert(world:run { duration = 200 }.steps < 2000)
    t.close(math.max(table.unpack(world:cell(1):get "contact_age")), 1 - math.exp(-1), 1e-3)
    t.close(bond:get "bond_age", 1 - math.exp(-1), 1e-3)
    assert(budget:totals().work.changes < 0)
  end)
end

t.test("without inertia, a bond may damp far more than the drag", function()
  local world = world_of({ drag = 1 }, "overdamped")
  local cell = world:add_cell { shape = CIRCLE, at = { 10, 10 }, material = STIFF }
  world:add_bond { a = { cell, 1 }, b = { 15, 10 }, k = 0, damping = 10.8 }
  cell:set_force(0.012, 0)
  world:run { to = 10 }
  t.close(cell:velocity(), 0.001, 1e-3)
  world.integrator.dt = 1e-7
  t.fails(function() world:run { steps = 1 } end, "cell 1", "a fixed dt")
end)

t.test("a run goes on bit for bit from any step, whatever is measured", function()
  local world, more = press("implicit", 1e-3, { friction = 0.3 }), {}
  local alone = world:clone()
  alone:run { steps = 120 }
  world:budget()
  world:on_step(function(w) return w:stress(), w:energy(), w:contacts(), w.integrator.stable_dt end)
  for i = 1, 5 do
    world:run { steps = 20 }
    world:save(sq.out "implicit.sq")
    more[i] = sq.load(sq.out "implicit.sq")
    more[i]:run { steps = 120 - 20 * i }
    t.equal(hash(more[i]), hash(alone))
  end
end)

t.test("a run whose steps land on a log's times resumes bit for bit", function()
  local shell, script = require "shell", sq.out "logged.lua"
  t.write("logged.lua", [[
    local sq = require "squishy"
    local world = sq.resume(sq.out "state.sq", function()
      local w = sq.world { box = { 4, 4 }, periodic = "xy", drag = 1, seed = 1 }
      w.integrator.method = "overdamped"
      local material = sq.materials.medium:with { motility = 1e-3, persistence = 100 }
      w:fill { count = 3, shape = sq.shapes.circle { radius = 0.8, n = 8 }, material = material }
      return w
    end)
    world:log(sq.out "log.csv", { every = 0.7, columns = { "time", "steps", "potential" } })
    world:every(1, function(w)
      if w.time > 100 and w.time < 101.5 and os.getenv "KILL" then os.execute "kill $PPID" end
    end)
    world:run { to = 400 }
  ]])
  local function run(folder, kill)
    return shell.run { "env", kill or "A=", t.program, script, "--out", sq.out(folder), "--resume", "--quiet" }
  end
  shell.must { "rm", "-rf", sq.out "whole", sq.out "broken" }
  t.equal(run "whole", 0)
  t.equal(run("broken", "KILL=1"), 143)
  t.equal(run "broken", 0)
  local log = t.read(sq.out "whole/log.csv")
  t.equal(select(2, log:gsub("\n", "")), 573)
  t.equal(t.read(sq.out "broken/log.csv"), log)
end)

t.test("a wall that jumps into a cell stops the run, and leaves a good state", function()
  local world = press("implicit", 0)
  world:wall("top"):move(function(time) return 0, time > 1 and -3 or 0 end)
  t.fails(function() world:run { to = 2 } end, "jumps")
  t.near(world.time, 1, 1e-6)
  t.equal(world:wall("top"):pose(), 0)
  world:wall("top"):move(nil)
  world:run { steps = 5 }
end)

t.test("nothing crosses in violent scenes", function()
  for _, seed in ipairs { 1, 2, 3, 4 } do
    violent.run(seed, "implicit")
  end
end)

t.test("without inertia, two cells in contact drag each other as their dashpots say", function()
  local world = world_of({ box = { 40, 20 }, drag = 1 }, "overdamped")
  local material, shape = STIFF:with { contact_drag = 0.4 }, sq.shapes.rectangle { width = 8, height = 1, n = 36 }
  local below = world:add_cell { shape = shape, at = { 20, 10 }, material = material }
  local above = world:add_cell { shape = shape, at = { 20, 11.3 }, material = material }
  below:set_force(0, 0.05)
  above:set_force(0.01, -0.05)
  local exact = world:clone()
  exact.integrator.method = "verlet"
  world:run { to = 10 }
  exact:run { to = 10 }
  assert(below:velocity() > 0.2 * above:velocity())
  t.close(below:velocity() + above:velocity(), 0.01 / 3.6, 0.01)
  t.close(below:velocity(), exact:cell(1):velocity(), 0.03)
end)

t.test("overdamped cells that crawl have their known displacement, in long steps", function()
  local world = world_of({ box = { 1e4, 1e4 }, periodic = "xy", drag = 1 }, "overdamped")
  local shape, material = sq.shapes.circle { radius = 1, n = 6 }, STIFF:with { motility = 0.01, persistence = 10 }
  world:fill { count = 400, shape = shape, material = material }
  local start = world:clone()
  assert(world:run { to = 40 }.steps < 1000)
  t.close(sq.analysis.msd(world, start), 2e-4 * 10 * (40 - 10 * (1 - math.exp(-4))), 0.1)
end)

t.test("what the method cannot follow is refused by name", function()
  local world = press("implicit", 0)
  world.integrator.dt = 0.1
  t.fails(function() world:run { steps = 1 } end, "implicit", "a fixed dt", "max_dt")
  world.integrator.dt = "auto"
  world:run { steps = 1 }
  t.fails(function() world.integrator.tolerance = 0 end, "tolerance")
end)
