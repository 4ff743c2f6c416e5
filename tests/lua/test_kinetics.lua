-- Rates, sources and reactions as one system: its accuracy, its stiff limit, and what it conserves.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local m = sq.math

local DISK = sq.shapes.circle { radius = 1, n = 16 }

local function single()
  local world = sq.world { box = { 6, 6 }, periodic = "xy", drag = 1 }
  local cell = world:add_cell { shape = DISK, at = { 3, 3 }, material = sq.materials.soft }
  return world, cell
end

-- The same equations as properties of a cell, of its edges, or as even fields. Returns the world, and a
-- function that reads the values.
local function system(kind, start, rates)
  local world, cell = single()
  if kind == "field" then
    cell:remove()
  end
  local made = {}
  for i, value in ipairs(start) do
    made[i] = kind == "field" and world:add_field { name = "y" .. i, diffusion = i - 1, spacing = 3, value = value }
      or world:add_property { name = "y" .. i, on = kind, default = value }
  end
  for i, own in ipairs(made) do
    own[kind == "field" and "set_reaction" or "set_rate"](own, function(q)
      return (select(i, rates(q.y1, start[2] and q.y2, start[3] and q.y3)))
    end)
  end
  return world, function()
    local values = {}
    for i, own in ipairs(made) do
      values[i] = kind == "field" and own:at(1, 1) or cell:get(own.name, kind == "edge" and 5 or nil)
    end
    return values
  end
end

local radau
local function reference(name)
  radau = radau or assert(load(reader.script "stiff_problems"))()
  return radau[name]
end

t.test("Robertson's problem agrees with scipy's Radau at short and long times, and keeps its sum", function()
  for _, kind in ipairs { "cell", "edge", "field" } do
    for _, row in ipairs(reference "robertson") do
      local k = row[1] -- the cell runs for a unit of time, so this speeds the reactions
      local world, read = system(kind, { 1, 0, 0 }, function(a, b, c)
        return k * (1e4 * b * c - 0.04 * a), k * (0.04 * a - 1e4 * b * c - 3e7 * b ^ 2), k * 3e7 * b ^ 2
      end)
      world:run { duration = 1 }
      local y = read()
      for i = 1, 3 do
        t.close(y[i], row[i + 1], kind == "field" and 1e-4 or 1e-5)
      end
      t.near(t.sum(y), 1, 1e-13)
    end
  end
end)

t.test("the Brusselator agrees with scipy's Radau, however many periods fall in a step", function()
  for _, kind in ipairs { "cell", "field" } do
    for _, duration in ipairs { 20, 1e-3 } do
      local k = 20 / duration
      local world, read = system(kind, { 1.5, 3 }, function(u, v)
        return k * (1 + u * u * v - 4 * u), k * (3 * u - u * u * v)
      end)
      world:run { duration = duration }
      t.near(t.distance(read(), reference "brusselator"), 0, 1e-4)
    end
  end
end)

t.test("a Brusselator that diffuses agrees with Radau on the same grid", function()
  local world = sq.world { box = { 1, 0.025 } }
  local u = world:add_field { name = "u", diffusion = 0.02, spacing = 0.025, edges = { left = 1, right = 1 },
    value = function(x) return 1 + math.sin(2 * math.pi * x) end }
  world:add_field { name = "v", diffusion = 0.02, spacing = 0.025, edges = { left = 3, right = 3 }, value = 3,
    reaction = function(q) return 3 * q.u - q.u ^ 2 * q.v end }
  u:set_reaction(function(q) return 1 + q.u ^ 2 * q.v - 4 * q.u end)
  world:run { duration = 10 }
  for i, value in ipairs(u:grid().value[1]) do
    t.near(value, reference("spread")[i], 1e-4)
  end
end)

t.test("a Turing pattern grows from noise at the wavelength and the rate of linear theory", function()
  local A, B, Du, Dv, L = 2, 3.2, 1, 8, 90
  local function growth(n)
    local q2 = (2 * math.pi * n / L) ^ 2
    local a, d = B - 1 - Du * q2, -A * A - Dv * q2
    return (a + d) / 2 + math.sqrt(math.max((a - d) ^ 2 / 4 - A * A * B, 0))
  end
  local world = sq.world { box = { L, 0.25 }, periodic = "xy", seed = 3 }
  local u = world:add_field { name = "u", diffusion = Du, spacing = 0.25, value = function(x)
    local noise = 0
    for n = 1, 30 do
      noise = noise + math.cos(2 * math.pi * n * x / L + n * n)
    end
    return A + 1e-6 * noise
  end }
  world:add_field { name = "v", diffusion = Dv, spacing = 0.25, value = B / A,
    reaction = function(q) return B * q.u - q.u ^ 2 * q.v end }
  u:set_reaction(function(q) return A + q.u ^ 2 * q.v - (B + 1) * q.u end)
  local function amplitude(n)
    local grid, cosine, sine = u:grid(), 0, 0
    for i, value in ipairs(grid.value[1]) do
      local phase = 2 * math.pi * n * grid.x[i] / L
      cosine, sine = cosine + value * math.cos(phase), sine + value * math.sin(phase)
    end
    return math.sqrt(cosine ^ 2 + sine ^ 2)
  end
  local function best(f)
    local found = 1
    for n = 2, 30 do
      found = f(n) > f(found) and n or found
    end
    return found
  end
  local fastest = best(growth)
  world:run { to = 10 }
  local early = amplitude(fastest)
  world:run { to = 30 }
  t.close(math.log(amplitude(fastest) / early) / 20, growth(fastest), 0.005)
  world:run { to = 200 }
  t.equal(best(amplitude), fastest)
  assert(amplitude(fastest) > 0.2 * 180)
end)

t.test("the error falls at least as the step squared, with a rate that reads a moving cell", function()
  local errors = {}
  for k, dt in ipairs { 0.004, 0.002 } do
    local world = sq.world { box = { 60, 6 }, gravity = { 2, 0 } }
    local cell = world:add_cell { shape = DISK, at = { 3, 3 }, material = sq.materials.soft }
    world.integrator.dt = dt
    world:add_property { name = "u", rate = function(c) return c.x - 3 - c.u end }
    world:run { duration = 2 }
    errors[k] = cell:get "u" - (2 - 2 * math.exp(-2))
  end
  t.near(errors[1], 0, 1e-5)
  t.close(errors[1] / errors[2], 4, 0.05)
end)

t.test("an oscillator keeps its amplitude and its phase, and its units change nothing", function()
  for _, omega in ipairs { 10, 1000 } do
    local found = {}
    for k, unit in ipairs { 1, 2 ^ -80, 2 ^ 80 } do
      local world, read = system("cell", { 1, 0 }, function(u, v) return omega * v / unit, -omega * u * unit end)
      local steps = world:run({ duration = 20 * math.pi / omega }).steps
      found[k] = ("%d %.17g %.17g"):format(steps, read()[1], read()[2] / unit)
      t.near(t.distance({ read()[1], read()[2] / unit }, { 1, 0 }), 0, 5e-4)
      t.equal(found[k], found[1])
    end
  end
end)

t.test("stiff rates cost no steps, though one of them feeds itself", function()
  local plain = single():run({ duration = 1 }).steps
  for _, k in ipairs { 1e3, 1e9 } do
    local world, read = system("cell", { 1, 0 }, function(u, v)
      return (k - 2) * u + (2 * k - 2) * v, (1 - k) * u + (1 - 2 * k) * v
    end)
    t.equal(world:run({ duration = 1 }).steps, plain)
    t.near(t.distance(read(), { 2 / math.exp(1), -1 / math.exp(1) }), 0, 1e-5)
  end
  local world, cell = single()
  world:add_property { name = "u", rate = function(c) return 1e8 * (m.sin(3 * c.time) - c.u) end }
  world:run { duration = 1 }
  t.near(cell:get "u", math.sin(3), 1e-6)
end)

t.test("the step follows a property only if a law reads it", function()
  local world, cell = single()
  local u = world:add_property { name = "u", default = 1 }
  world:add_property { name = "v", rate = function(c) return 500 * c.u end }
  u:set_rate(function(c) return -500 * c.v end)
  world:add_law { name = "shake", on = "cell", force = function(c) return 16 * cell.mass * 500 * c.u, 0 end }
  world.drag = 0
  world:run { duration = 0.1 }
  local before = cell:velocity() - math.sin(50)
  world:run { duration = 0.1 }
  t.near(cell:velocity() - math.sin(100), before, 2e-3)
end)

t.test("rates that start from nothing, switch, or chatter are followed", function()
  local world, cell = single()
  world:add_property { name = "a", rate = function() return 1 end }
  world:add_property { name = "b", rate = function(c) return c.a ^ 5 end }
  world:add_property { name = "timer", default = 0.3, rate = function(c) return m.where(c.timer, -1, 0) end }
  world:add_property { name = "held", default = 0.9, rate = function(c) return m.where(c.held, -1, 0.5) end }
  world:add_property { name = "noise", rate = function(c) return (c.a + 0.1) * 3 - 3 * c.a - 0.3 end }
  world:run { duration = 1 }
  t.close(cell:get "b", 1 / 6, 1e-5)
  t.near(cell:get "timer", 0, 3e-4)
  t.near(cell:get "held", 0, 3e-4)
  t.near(cell:get "noise", 0, 1e-14)
  world:add_property { name = "wild", default = 1, rate = function(c) return c.wild ^ 2 end }
  t.fails(function() world:run { duration = 2 } end, "rate of 'wild'", "at time 2", "grown past")
end)

t.test("a membrane and its cytosol keep their sum, at any speed of exchange", function()
  for _, k in ipairs { 1, 1e6 } do
    local world, cell = single()
    local free = world:add_property { name = "free", default = 32 }
    world:add_property { name = "bound", on = "vertex",
      rate = function(q) return k * (q.cell.free / 16 - 3 * q.bound) end }
    free:set_rate(function(c) return k * (48 * c.bound - c.free) end)
    cell:set("bound", 16, 3)
    world:run { duration = 0.5 }
    t.close(cell:get "free" + t.sum(cell:get "bound"), 48, 1e-14 + 1e-16 * k) -- the two formulas round differently
    t.close(cell:get "free", 36 - 4 * math.exp(-2 * k), 1e-6)
  end
end)

local function crowd(seed)
  local world = sq.world { box = { 9, 9 }, periodic = "xy", drag = 1, seed = seed }
  world:fill { count = 7, shape = DISK, material = sq.materials.soft:with { motility = 1 } }
  return world
end

local function in_cells(world, name)
  local sum = 0
  for _, cell in ipairs(world:cells()) do
    sum = sum + cell:get(name)
  end
  return sum
end

-- Cells take a chemical up, make another of it and release that, which binds to a buffer.
local function metabolism(seed)
  local world = crowd(seed)
  local function any(low, high) return low * (high / low) ^ world:random() end
  local uptake, binding, coarse = any(0.1, 1e3), any(0.1, 1e5), seed % 2 == 0 and 0.7 or 0.5
  local function taken(c) return uptake * c.area * (c.food / (1 + c.food) - 0.1 * c.store) end
  local function bound(q) return binding * (q.waste * (2 - q.held) - q.held) end
  local food = world:add_field { name = "food", diffusion = any(0.1, 1e4), spacing = 0.5,
    value = function(x) return x / 9 end }
  local waste = world:add_field { name = "waste", diffusion = any(0.1, 100), spacing = 0.5 }
  local held = world:add_field { name = "held", diffusion = seed % 3, spacing = coarse, reaction = bound }
  world:add_property { name = "store", divide = "share",
    rate = function(c) return taken(c) - c.perimeter * c.store end }
  food:set_source(function(c) return -taken(c) end)
  waste:set_source(function(c) return c.perimeter * c.store end)
  waste:set_reaction(function(q) return -bound(q) end)
  return world, function() return food:total() + waste:total() + held:total() + in_cells(world, "store") end
end

t.test("what cells and three fields pass round is all there at every step, to round-off", function()
  for seed = 1, 5 do
    local world, total = metabolism(seed)
    local before = total()
    world:every(0.13, function() t.close(total(), before, 1e-12) end)
    world:run { duration = 0.3 }
    world:cell(1):divide()
    world:run { duration = 0.3 }
    t.close(total(), before, 1e-12)
    assert(world:field("held"):total() > 1e-3)
  end
end)

t.test("a property that trails is the same for a look, and across a checkpoint", function()
  local world, looked = metabolism(1), metabolism(1)
  looked:every(0.1, function() in_cells(looked, "store") end)
  world:run { steps = 77 }
  world:save(sq.out "trailing.sq")
  local copy = sq.load(sq.out "trailing.sq")
  for _, own in ipairs { world, copy } do
    own:run { steps = 100 }
  end
  looked:run { steps = 177 }
  t.equal(in_cells(copy, "store"), in_cells(world, "store"))
  t.equal(copy:field("held"):at(1, 1), world:field("held"):at(1, 1))
end)

t.test("a clock in a cell keeps time though it feeds a field", function()
  local world, read = system("cell", { 1, 0 }, function(u, v) return 10 * v, -10 * u end)
  local field = world:add_field { name = "signal", diffusion = 1, spacing = 1,
    source = function(c) return c.y1 ^ 2 end }
  world:run { duration = 2 * math.pi }
  t.near(t.distance(read(), { 1, 0 }), 0, 1e-3)
  t.close(field:total(), math.pi, 1e-3)
end)

t.test("a cell in a well-mixed bath takes up as the closed form says, however fast", function()
  for _, k in ipairs { 1, 1e7 } do
    local world, cell = single()
    world:add_field { name = "drug", diffusion = 1e12, spacing = 0.5, value = 1 }
    world:add_property { name = "dose", rate = function(c) return k * (9 * c.drug - c.dose) end }
    world:field("drug"):set_source(function(c) return k * (c.dose - 9 * c.drug) end)
    world:run { duration = 1 }
    t.close(cell:get "dose", 7.2 * (1 - math.exp(-1.25 * k)), 5e-4)
  end
end)

t.test("a source that is on for a few steps is not missed, whatever turns it on", function()
  local function released(source, prepare)
    local world, cell = single()
    local field = world:add_field { name = "signal", diffusion = 1, spacing = 1 }
    local _ = prepare and prepare(world, cell)
    field:set_source(source)
    world:run { duration = 4 }
    return field:total()
  end
  local function between(x, low, high) return m.where(x - low, m.where(high - x, 1, 0), 0) end
  t.close(released(function(c) return between(c.time, 2, 2.02) end), 0.02, 2e-3)
  t.close(released(function(c) return 1 + 100 * m.exp(-((c.time - 2) / 0.01) ^ 2) end), 4 + math.sqrt(math.pi), 1e-3)
  t.close(released(function(c) return between(c.x, 3.1, 3.12) end, function(world, cell)
    world.drag = 0
    cell:set_velocity(0.1, 0)
  end), 0.2, 0.05)
  t.close(released(function(c) return between(c.age, 2, 2.2) end, function(world)
    world:add_property { name = "age", rate = function() return 1 end }
  end), 0.2, 0.02)
end)

t.test("a pulse in a reaction is seen in a long run without cells", function()
  local world = sq.world { box = { 2, 2 } }
  local field = world:add_field { name = "a", diffusion = 1, spacing = 1,
    reaction = function(q) return m.where(q.time - 500.3, m.where(500.5 - q.time, 1, 0), 0) end }
  world:run { duration = 1000 }
  t.close(field:at(1, 1), 0.2, 1e-3)
end)

t.test("a source follows a cell that grows", function()
  local world, cell = single()
  local field = world:add_field { name = "signal", diffusion = 1, spacing = 1,
    source = function(c) return c.rest_area end }
  local area = cell.rest_area
  cell.growth = 0.1
  world:run { duration = 5 }
  t.close(field:total(), 10 * area * (math.exp(0.5) - 1), 5e-4)
end)

t.test("a field that runs out stays at 0, and a root of it has a value", function()
  for _, reaction in ipairs {
    function() return -1 end,
    function(q) return -m.sqrt(q.a) end,
    function(q) return -1e9 * q.a end,
  } do
    local world = sq.world { box = { 4, 1 } }
    local a = world:add_field { name = "a", diffusion = 0.1, spacing = 0.5,
      value = function(x) return x / 4 end, reaction = reaction }
    world:run { duration = 3 }
    assert(a:total() >= 0 and a:total() < 1e-9)
  end
end)
