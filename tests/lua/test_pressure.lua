-- world:set_pressure, against measured stresses, a scan of the enthalpy and an ideal gas.
local sq = require "squishy"
local t = require "harness"

local P = 0.2
local soft = sq.material { k_edge = 10, k_bend = 0.1, k_area = 10, k_contact = 10, thickness = 0.4 }

local function loose(options, material)
  options.box, options.periodic = options.box or { 6, 6 }, options.periodic or "xy"
  local world = sq.world(options)
  world:enclose()
  world:fill {
    count = 7,
    shape = function(i) return sq.shapes.circle { radius = i % 2 == 0 and 0.5 or 0.7, n = 8 + 3 * (i % 2) } end,
    material = material or soft,
  }
  return world
end

local function held(world, axes, kinetic)
  local xx, yy = world:stress { kinetic = kinetic }
  return -({ x = xx, y = yy, xy = (xx + yy) / 2 })[axes]
end

local function enthalpy(world) return world:energy().potential + P * world.area end

local function add_laws(world)
  world:add_law { name = "long", on = "pair", range = 2, energy = function(p) return 0.05 * (2 - p.distance) ^ 3 end }
  world:add_law { name = "cortex", on = "cell", energy = function(c) return 0.02 * c.perimeter ^ 2 end }
  world:add_bond { a = { world:cell(1), 1 }, b = { world:cell(4), 2 }, k = 0.1, length = 1, damping = 0.01 }
end

for _, axes in ipairs { "xy", "x", "y" } do
  t.test("minimize finds the least enthalpy of a scan of boxes, with laws and a bond: " .. axes, function()
    local world = loose { contact = axes == "x" and "rough" or "smooth" }
    world:set_box(6, 6, 0.2)
    add_laws(world)
    world:set_pressure { pressure = P, axes = axes }
    world:minimize()
    t.close(held(world, axes), P, 1e-7)
    local Lx, Ly, shear = world:box()
    t.near(({ x = Ly - 6, y = Lx - 6, xy = Lx - Ly })[axes], 0, 1e-12)
    t.close(shear * Ly / Lx, 0.2, 1e-12) -- a pure stretch
    local scan = {}
    for k = -2, 2 do
      local copy = world:clone()
      local x, y = axes == "y" and 1 or 1 + 1e-5 * k, axes == "x" and 1 or 1 + 1e-5 * k
      copy:set_pressure(nil)
      copy:set_box(Lx * x, Ly * y, shear * x / y)
      copy:minimize()
      scan[k] = enthalpy(copy) - enthalpy(world)
    end
    assert(scan[-2] > scan[-1] and scan[-1] > 0 and scan[1] > 0 and scan[2] > scan[1])
    t.close(scan[1], scan[-1], 0.2) -- a contact may close on one side
  end)
end

t.test("every minimiser holds it, down to a pressure below the usual tolerance", function()
  local start = loose {}
  start:set_pressure { pressure = 1.1 * P }
  start:minimize()
  for _, method in ipairs { "fire", "overdamped" } do
    local world = start:clone()
    world:set_pressure { pressure = P }
    world:minimize { method = method, force_tol = 1e-5 }
    t.close(world:pressure(), P, 1e-3)
  end
  start:set_pressure { pressure = 1e-9 }
  start:minimize()
  t.close(start:pressure(), 1e-9, 1e-2)
end)

t.test("quasi-static shear holds it, and strains by what was asked", function()
  for _, axes in ipairs { "xy", "y" } do
    local world, strained = loose {}, 0
    world:set_pressure { pressure = P, axes = axes }
    world:minimize()
    local areas, _, height = {}, world:box()
    local offset = 0
    world:shear { strain = 0.1, step = 0.01, each = function()
      t.close(held(world, axes), P, 1e-3)
      local _, Ly, shear = world:box()
      strained = strained + (axes == "y" and (shear * Ly - offset) / height or shear - offset / height)
      offset, height, areas[#areas + 1] = shear * Ly, Ly, world.area
    end }
    t.close(strained, 0.1, 1e-9)
    assert(#areas == 10 and math.abs(areas[10] / areas[1] - 1) > 1e-4)
  end
end)

local function mean_over(world, duration, samples, fn)
  local sum = 0
  for _ = 1, samples do
    world:run { duration = duration / samples }
    sum = sum + fn() / samples
  end
  return sum
end

local RUNS = {
  { "verlet", "xy", soft:with { contact_damping = 3, contact_drag = 1 }, drag = 0 },
  { "verlet", "y", soft:with { damping = 20, friction = 0.3, adhesion = 0.05 }, drag = 0.1, laws = true },
  { "langevin", "x", soft:with { contact_drag = 1 }, drag = 0.2, laws = true },
  { "overdamped", "xy", soft, drag = 0.5, laws = true },
  { "overdamped", "y", soft:with { damping = 1 }, drag = 0.5 },
}
for _, run in ipairs(RUNS) do
  local method, axes, material = table.unpack(run)
  t.test(("a run holds the mean pressure while deform shears: %s, %s"):format(method, axes), function()
    local world = loose({ drag = run.drag }, material:with { mass = 0.1 })
    if run.laws then
      add_laws(world)
    end
    world.integrator.method, world.integrator.temperature = method, method == "langevin" and 0.005 or 0
    world:set_pressure { pressure = P, axes = axes }
    world:deform(function(s) return nil, nil, 0.05 * s end)
    local duration, Lx, Ly = method == "overdamped" and 10 or 200, world:box()
    world:run { duration = duration / 4 }
    local samples = method == "overdamped" and 100 or 1000
    local mean = mean_over(world, duration, samples, function() return held(world, axes, method ~= "overdamped") end)
    t.close(mean, P, method == "langevin" and 0.07 or 0.03) -- noise leaves an error of 2%
    assert(world:packing_fraction() > 0.6 and world.area ~= Lx * Ly)
    assert(axes ~= "xy" or select(3, world:box()) == 0.05 * world.time)
  end)
end

t.test("a channel breathes along its walls", function()
  local world = loose { periodic = "x", drag = 1, box = { 12, 4 } }
  world:set_pressure { pressure = P }
  local relaxed = world:clone()
  relaxed:minimize()
  t.close(held(relaxed, "x"), P, 1e-7)
  world:run { duration = 1500 }
  t.close(held(world, "x"), P, 0.01)
  t.equal(select(2, world:box()), 4)
  local wide = loose { periodic = "x", box = { 400, 4 } } -- whose ends would move too far in a usual step
  wide:set_pressure { pressure = P }
  wide:run { steps = 10 }
  assert(wide.area < 1600)
end)

t.test("loose cells are gathered as exp(-t / time), by any method, until it is stopped", function()
  for _, method in ipairs { "verlet", "overdamped" } do
    local world = loose { box = { 40, 40 }, drag = 1 }
    world.integrator.method, world.integrator.max_dt = method, 0.01
    world:set_pressure { pressure = P, time = 200 }
    world:run { duration = 20 }
    t.close(math.log(world.area / 1600), -0.1, 0.01)
    world:set_pressure(nil)
    local area = world.area
    world:run { duration = 1 }
    world:minimize()
    t.equal(world.area, area)
  end
end)

-- The areas of N cells have the weight A^N exp(-PA/kT), but for the 1% that they cover. Each
-- tolerance is over three standard errors.
t.test("an ideal gas has the mean and the variance of its area", function()
  for _, case in ipairs { { "xy", 15, 12000, 0.08, 0.4 }, { "y", 1, 40000, 0.2, 0.5 } } do
    local axes, count, duration = table.unpack(case)
    local side, heat, squares = 10 * math.sqrt(count), 0.001, 0
    local world = sq.world { box = { side, side }, periodic = "xy", drag = 0.3 }
    local material = sq.material { k_edge = 0.3, k_area = 10, k_contact = 0.3, thickness = 0.4 }
    world:fill { count = count, shape = sq.shapes.circle { radius = 0.3, n = 3 }, material = material }
    world.integrator.method, world.integrator.temperature = "langevin", heat
    world:set_pressure { pressure = heat / 100, axes = axes, time = 30 }
    local mean = mean_over(world, duration, 1000, function()
      squares = squares + world.area ^ 2 / 1000
      return world.area
    end)
    t.close(mean, (count + 1) * 100, case[4])
    t.close(squares - mean ^ 2, (count + 1) * 100 ^ 2, case[5])
  end
end)

t.test("without losses, the box only takes enthalpy away", function()
  for _, axes in ipairs { "xy", "x" } do
    local world = loose {}
    world:set_pressure { pressure = P, axes = axes }
    world:minimize()
    t.rumple(world:cell(1), 0.03)
    local before = world:energy().total + P * world.area
    world:run { steps = 10000 }
    assert(world:energy().total + P * world.area < before)
  end
end)

t.test("breathing along one axis adds no shear, however far the box has been sheared", function()
  local worlds = { loose { drag = 1 } }
  worlds[2] = worlds[1]:clone()
  worlds[2]:set_box(6, 6, 30)
  for _, cell in ipairs(worlds[1]:cells()) do
    worlds[2]:cell(cell.id):set_vertices(cell:vertices())
  end
  for i, world in ipairs(worlds) do
    world:set_pressure { pressure = P, axes = "y" }
    world:deform(function(s) return nil, nil, 30 * (i - 1) + 0.02 * s end, { finish = 5 })
    world:deform(function(s) return nil, nil, 30 * (i - 1) + 0.1 - 0.02 * s end, { start = 5, finish = 8 })
    world:run { to = 8 }
    local from = select(3, world:box())
    world:deform(function(s) return nil, nil, from + 0.02 * s end)
    world:run { to = 10 }
    world:set_pressure(nil)
    world:run { to = 11 }
  end
  assert(worlds[1].area < 30)
  t.close(worlds[2].area, worlds[1].area, 1e-3)
  t.close(worlds[2]:energy().potential, worlds[1]:energy().potential, 0.02)
end)

t.test("copies and checkpoints go on bit for bit, and measuring changes nothing", function()
  for _, method in ipairs { "langevin", "overdamped" } do
    local world = loose({ drag = 1 }, soft:with { damping = 1, contact_drag = method == "langevin" and 1 or 0 })
    world.integrator.method, world.integrator.temperature = method, method == "langevin" and 0.01 or 0
    world:set_pressure { pressure = P, axes = "y", time = 1 }
    world:run { steps = 300 }
    world:save(sq.out "held.sq")
    local copies = { world:clone(), sq.load(sq.out "held.sq") }
    copies[1]:on_step(function(w) w:stress { kinetic = true } end)
    world:run { steps = 300 }
    for _, copy in ipairs(copies) do
      copy:run { steps = 300 }
      t.equal(t.hash(copy), t.hash(world))
      t.equal(copy.area, world.area)
    end
  end
end)

t.test("the number of threads changes nothing", function()
  t.write("threads.lua", [[
local sq = require "squishy"
local world = sq.world { box = { 41, 41 }, periodic = "xy", drag = 1 }
for i = 0, 399 do
  local at = { 2.05 * (i % 20), 2.05 * (i // 20) + 0.01 * world:random() }
  world:add_cell { shape = sq.shapes.circle { radius = 0.95, n = 16 + i % 5 }, at = at }
end
world.integrator.method, world.integrator.temperature = "langevin", 1e-3
world:set_pressure { pressure = 1, axes = "y" }
world:run { steps = 100 }
print(("%a %a"):format(world.area, world:energy().total))
world:minimize { max_steps = 40, strict = false }
print(("%a %a"):format(world.area, world:energy().total))]])
  t.equal(t.command(0, { "threads.lua", "--threads", 3 }), (t.command(0, { "threads.lua", "--threads", 1 })))
end)

t.test("what cannot work with it says so", function()
  t.fails(function() sq.world({ box = { 5, 5 } }):set_pressure { pressure = 1 } end, "periodic")
  t.fails(function() loose({ periodic = "x" }):set_pressure { pressure = 1, axes = "y" } end, 'periodic = "y"')
  local spoilers = {
    post = function(w) w:add_wall { name = "post", center = { 0, 0 }, radius = 0.01 } end,
    ["does not follow"] = function(w) w:group { w:cell(1) } end,
    pinned = function(w) w:cell(1):pin(1) end,
    bond = function(w) w:add_bond { a = { w:cell(1), 1 }, b = { 0, 0 }, k = 1 } end,
    ["without end"] = function(w) w:set_pressure { pressure = -P } end,
    ["has none"] = function(w)
      for _, cell in ipairs(w:cells()) do
        cell:remove()
      end
    end,
  }
  for words, spoil in pairs(spoilers) do
    for _, call in ipairs { "run", "minimize" } do
      local world = loose { box = { 30, 30 } }
      world:set_pressure { pressure = P }
      spoil(world)
      t.fails(function() world[call](world, call == "run" and { steps = 10000 } or nil) end, "set_pressure", words)
    end
  end
  local world = loose {}
  world:set_pressure { pressure = P }
  t.fails(function() world:jam() end, "set_pressure(nil)")
  world:set_gravity(0, -1)
  t.fails(function() world:minimize() end, "set_pressure", "gravity")
  world:deform(function(s) return 6, 6, s end)
  t.fails(function() world:run { steps = 5 } end, "set_pressure", "Lx")
end)

t.test("the pressure is held at the default step while cells grow, or the other side is pressed", function()
  for _, case in ipairs { { "xy", 0 }, { "xy", 3 }, { "x", 0 } } do
    local axes, dashpot = case[1], case[2]
    local world = sq.world { box = { 2.2, 2.2 * math.sqrt(3) }, periodic = "xy", drag = 0.5 }
    local material = sq.droplet { tension = 1, thickness = 0.2, contact_damping = dashpot,
      growth = axes == "xy" and 0.01 or 0 }
    for k = 0, 1 do
      local at = { k * 1.1, k * 1.1 * math.sqrt(3) }
      world:add_cell { shape = sq.shapes.circle { radius = 1, n = 18 }, material = material, at = at }
    end
    world:set_pressure { pressure = 0.3, axes = axes }
    world:minimize()
    local _, height = world:box()
    world:deform(axes == "x" and function(s) return nil, height * math.exp(-0.005 * s), 0 end or nil)
    world:run { duration = 5 }
    t.close(mean_over(world, 5, 100, function() return held(world, axes) end), 0.3, 0.02)
  end
end)
