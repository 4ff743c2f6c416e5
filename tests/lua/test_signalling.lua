-- What cells read of their neighbours; and properties that diffuse, have noise or drive a constant.
local sq = require "squishy"
local t = require "harness"
local honeycomb = require "honeycomb"
local reader = require "reader"

local function one() return 1 end

-- Collier's model, from Deltas that differ by `spread`. `speed` multiplies both rates.
local function delta_notch(world, spread, speed)
  local delta, starts = world:add_property { name = "delta" }, {}
  world:add_property { name = "notch", default = 1, rate = function(c)
    return speed * (c.neighbours.delta ^ 2 / (0.01 + c.neighbours.delta ^ 2) - c.notch)
  end }
  delta:set_rate(function(c) return speed * (1 / (1 + 100 * c.notch ^ 2) - c.delta) end)
  for i, cell in ipairs(world:cells()) do
    starts[i] = ("%.17g"):format(1 - spread * world:random())
    cell:set("delta", tonumber(starts[i]))
  end
  return starts
end

t.test("Delta and Notch on a hexagonal sheet agree with scipy, however fast, and from the least differences", function()
  for _, case in ipairs { { 1, 1, 25 }, { 1, 1e4, 60 }, { 1e-7, 1e4, 220 } } do
    local spread, speed, time = table.unpack(case)
    local world = honeycomb { columns = 6, rows = 6 }
    local starts, expected, worst, most = delta_notch(world, spread, speed), {}, 0, 0
    world:run { duration = time / speed }
    for word in reader.script("delta_notch", "6", "6", tostring(time), table.unpack(starts)):gmatch "%S+" do
      expected[#expected + 1] = tonumber(word)
    end
    for i, cell in ipairs(world:cells()) do
      worst = math.max(worst, math.abs(cell:get "delta" / expected[i] - 1))
      worst, most = math.max(worst, math.abs(cell:get "notch" / expected[36 + i] - 1)), math.max(most, expected[i])
    end
    assert(most > 0.2 and worst < 0.01, worst)
  end
end)

local function pressed(seed)
  local world = sq.world { box = { 9, 9 }, periodic = "xy", seed = seed, drag = 1 }
  local material = sq.material { k_edge = 30, k_bend = 0.05, k_area = 5, thickness = 0.2 }
  world:fill { count = 9, shape = sq.shapes.circle { radius = 1, n = 20 }, material = material }
  world:deform(function(time) return 9 - 0.16 * time, 9 - 0.16 * time, 0.02 * time end)
  return world
end

t.test("forces read the lengths and the neighbours as they are, in a dented, sheared sheet", function()
  local world = pressed(1)
  world:run { duration = 20 }
  world:add_property { name = "size", on = "edge" }
  local lengths, sums = {}, {}
  for i, cell in ipairs(world:cells()) do
    cell:set("size", i * i)
    lengths[i], sums[i] = 0, 0
  end
  for _, j in ipairs(world:junctions()) do
    for a, b in pairs { [j.a.id] = j.b.id, [j.b.id] = j.a.id } do
      lengths[a], sums[a] = lengths[a] + j.length, sums[a] + j.length * b * b
    end
  end
  world:deform(nil)
  world.integrator.method, world.integrator.dt = "overdamped", 1e-3
  local free = world:clone()
  world:add_law { name = "a", on = "cell", force = function(c) return c.contact_length, c.neighbours.size end }
  world:run { steps = 1 }
  free:run { steps = 1 }
  for i, cell in ipairs(world:cells()) do
    local with, without = { cell:center() }, { free:cell(i):center() }
    t.close(20 * (with[1] - without[1]) / 1e-3, lengths[i], 1e-9)
    t.close(20 * (with[2] - without[2]) / 1e-3, sums[i] / lengths[i], 1e-9)
  end
end)

t.test("a rate follows the shared length as cells move, and a fast exchange keeps its sum", function()
  local world = pressed(2)
  world:add_property { name = "exposure", rate = function(c) return c.contact_length end }
  local function exchange(c) return 1e5 * c.contact_length * (c.neighbours.ions - c.ions) end
  world:add_property { name = "ions", rate = exchange }
  world:cell(1):set("ions", 9)
  local integral, last, sum = 0, 0, 0
  world:on_step(function()
    local length = 0
    for _, j in ipairs(world:junctions()) do
      length = length + 2 * j.length
    end
    integral, last = integral + (length + last) / 2 * world.integrator.last_dt, length
  end)
  world:run { duration = 20 }
  local ions = {}
  for i, cell in ipairs(world:cells()) do
    sum, ions[i] = sum + cell:get "exposure", cell:get "ions"
    t.near(ions[i], 1, 1e-6)
  end
  t.close(sum, integral, 0.01)
  t.close(t.sum(ions), 9, 1e-10)
end)

t.test("an edge faces the value opposite, and 0 where it is free", function()
  for _, on in ipairs { "edge", "vertex", "cell" } do
    local world = sq.world { box = { 9, 9 } }
    local material = sq.material { k_edge = 1, k_bend = 1, k_area = 1, thickness = 0.1 }
    local function block(height, n, at)
      local shape = sq.shapes.rectangle { width = 2, height = height, n = n }
      return world:add_cell { shape = shape, material = material, at = at }
    end
    local a, b = block(2, 40, { 3, 4 }), block(4, 36, { 5.1, 4.2 })
    world:add_property { name = "height", on = on, rate = function(q) return q.y end }
    world:add_property { name = "seen", on = "edge", rate = function(e) return e.facing.height end }
    world:run { duration = 2 }
    local points, faced = a:vertices(), 0
    for i, seen in ipairs(a:get "seen") do
      local from, to = points[i], points[i % 40 + 1]
      if math.min(from[1], to[1]) > 3.99 then
        t.close(seen, 2 * (on == "cell" and select(2, b:center()) or (from[2] + to[2]) / 2), 1e-6)
        faced = faced + 1
      elseif math.max(from[1], to[1]) < 3.9 then
        t.equal(seen, 0)
      end
    end
    t.equal(faced, 10)
  end
end)

t.test("an energy that reads junctions is refused, and so is a name that is no property", function()
  local world = honeycomb { columns = 2, rows = 2 }
  world:add_property { name = "delta", on = "edge" }
  local function law(on, kind, fn) return function() world:add_law { name = "a", on = on, [kind] = fn } end end
  t.fails(law("cell", "energy", function(c) return c.contact_length end), "'contact_length'", "'force'")
  t.fails(law("edge", "energy", function(e) return e.cell.neighbours.delta end), "'cell.neighbours.delta'", "rate")
  t.fails(law("edge", "energy", function(e) return e.facing.delta end), "'facing.delta'", "'force'")
  t.fails(law("edge", "force", function(e) return e.neighbours.delta end), "'cell.neighbours'")
  t.fails(law("edge", "force", function(e) return e.facing.detla end), "'delta'")
  t.fails(law("cell", "force", function(c) return c.neighbours.area, 0 end), "only the properties")
  t.fails(law("cell", "force", function(c) return c.facing.delta, 0 end), "cannot read")
  law("contact", "force", function(c) return c.a.neighbours.delta * c.b.contact_length end)()
  world:run { steps = 2 }
end)

-- A ring at rest whose edges differ threefold in length, and the way along it to each vertex.
local function ring(n)
  local world, points, places = sq.world { box = { 9, 9 } }, {}, { 0 }
  for i = 1, n do
    local angle = 2 * math.pi * i / n + 0.5 * math.sin(2 * math.pi * i / n + 1)
    points[i] = { 4 + 2 * math.cos(angle), 4 + 2 * math.sin(angle) }
  end
  for i = 1, n do
    places[i + 1] = places[i] + t.distance(points[i], points[i % n + 1])
  end
  local material = sq.material { k_edge = 1, k_bend = 1e-4, k_area = 0.1, thickness = 0.05 }
  return world, world:add_cell { shape = sq.shapes.polygon(points), material = material }, places
end

t.test("a spot spreads along an outline as 2Dt, and keeps its amount", function()
  for _, case in ipairs { { "edge", "copy" }, { "edge", "share" }, { "vertex", "copy" }, { "vertex", "share" } } do
    for _, diffusion in ipairs { 0.05, 1e6 } do
      local world, cell, places = ring(128)
      world:add_property { name = "spot", on = case[1], divide = case[2], diffusion = diffusion }
      cell:set("spot", 1, 64)
      local function moments()
        local amount, first, second = 0, 0, 0
        for i, value in ipairs(cell:get "spot") do
          local edge = case[1] == "edge"
          local before = places[i - 1] or places[128] - places[129]
          local length = edge and places[i + 1] - places[i] or (places[i + 1] - before) / 2
          local mass, at = value * (case[2] == "copy" and length or 1), edge and places[i] + length / 2 or places[i]
          amount, first, second = amount + mass, first + mass * at, second + mass * at * at
        end
        return amount, second / amount - (first / amount) ^ 2
      end
      local amount = moments()
      world:run { duration = 0.25 / diffusion }
      t.close(select(2, moments()), 0.5, 0.002)
      local steps = world:run({ duration = 5 }).steps
      t.close(moments(), amount, 1e-13)
      t.near(steps, ring(128):run({ duration = 5 }).steps, 1)
    end
  end
end)

t.test("diffusion, fast binding and decay make the exact gradient along a fibre", function()
  local world = sq.world { box = { 9, 9 } }
  local fiber = world:add_fiber { points = { { 1, 1 }, { 5, 1 } }, n = 81 }
  world:add_property { name = "source", on = "vertex" }
  fiber:set("source", 1e7 / 0.025, 1)
  local free = world:add_property { name = "free", on = "vertex", diffusion = 1e7 }
  local function binding(v) return 1e9 * (v.free - v.bound) end
  world:add_property { name = "bound", on = "vertex", rate = function(v) return binding(v) - 1e7 * v.bound end }
  free:set_rate(function(v) return v.source - binding(v) end)
  world:run { steps = 3 }
  local k = math.sqrt(100 / 101)
  for i, value in ipairs(fiber:get "free") do
    local x = k * (81 - i) / 20
    t.close(value, (math.exp(x) + math.exp(-x)) / (math.exp(4 * k) - math.exp(-4 * k)) / k, 0.002)
  end
end)

local function scattered(count, seed)
  local world = sq.world { box = { 3 * count, 3 }, seed = seed or 1 }
  for i = 1, count do
    world:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 3 * i - 1.5, 1.5 } }
  end
  return world
end

local function values(world, name)
  local all = {}
  for i, cell in ipairs(world:cells()) do
    all[i] = cell:get(name)
  end
  return all
end

t.test("noise gives the variance and the memory of an Ornstein-Uhlenbeck process, at any rate", function()
  for _, steps_to_relax in ipairs { 20, 0.1 } do
    local world = scattered(500)
    local dt = world.integrator.stable_dt / 2
    local k = 1 / (steps_to_relax * dt)
    world:add_property { name = "u", noise = math.sqrt(2 * k), rate = function(c) return -k * c.u end }
    world:run { duration = 4 / k }
    local last, squares, products = values(world, "u"), 0, 0
    for _ = 1, 60 do
      world:run { steps = math.ceil(steps_to_relax / 2) }
      local now = values(world, "u")
      for i, x in ipairs(now) do
        squares, products = squares + x * x, products + x * last[i]
      end
      last = now
    end
    t.close(squares / 30000, 1, 0.035)
    t.near(products / squares, math.exp(-k * world.integrator.last_dt * math.ceil(steps_to_relax / 2)), 0.02)
  end
end)

t.test("a walk has its variance at every step, and looking at it changes nothing", function()
  local watched, alone = scattered(200), scattered(200)
  for _, world in ipairs { watched, alone } do
    world:add_property { name = "u", noise = 3 }
  end
  local last, squares = values(watched, "u"), 0
  watched:on_step(function()
    local now = values(watched, "u")
    for i, x in ipairs(now) do
      squares = squares + (x - last[i]) ^ 2
    end
    last = now
  end)
  watched:run { steps = 100 }
  alone:run { steps = 40 }
  alone = alone:clone()
  alone:run { steps = 60 }
  t.close(squares / 200, 9 * watched.time, 0.04)
  t.equal(values(alone, "u")[7], last[7])
  local other = scattered(200, 2)
  other:add_property { name = "u", noise = 3 }
  other:run { steps = 100 }
  assert(values(other, "u")[7] ~= last[7])
end)

t.test("noise along an outline has the variance of the continuum", function()
  local world, k, squares = sq.world { box = { 60, 60 } }, 20, 0
  local cell = world:add_cell { shape = sq.shapes.regular { n = 256, edge = 0.4 } }
  world:add_property { name = "u", on = "edge", noise = 1, diffusion = k, rate = function(e) return -k * e.u end }
  world:run { duration = 0.1 }
  for _ = 1, 100 do
    world:run { duration = 0.03 }
    for _, u in ipairs(cell:get "u") do
      squares = squares + u * u
    end
  end
  t.close(squares / 25600, 1 / (4 * k), 0.07)
end)

t.test("a constant follows the property that drives it", function()
  local world = scattered(1)
  world.drag = 1
  local cell = world:cell(1)
  local area = cell.rest_area
  world:add_property { name = "vigour", default = 0.1, drives = "growth", rate = function(c) return -c.vigour / 5 end }
  t.equal(cell.growth, 0.1)
  world:run { duration = 10 }
  t.equal(cell.growth, cell:get "vigour")
  t.close(math.log(cell.rest_area / area), 0.5 * (1 - math.exp(-2)), 0.002)
  t.fails(function() cell.growth = 0 end, "follows the property 'vigour'")

  world = honeycomb { columns = 2, rows = 2 }
  world:add_property { name = "cadherin", drives = "adhesion", rate = function(c) return 0.01 - c.cadherin end }
  world:add_property { name = "myosin", on = "edge", drives = "tension" }
  world:cell(1):set("myosin", 0.01, 3)
  world:cell(1):set("myosin", -1, 4)
  t.equal(world:cell(1):get("tension", 3), 0.01)
  t.equal(world:cell(1):get("tension", 4), 0)
  world:run { duration = 10 }
  t.close(world:energy().adhesion, -0.01 * 12 * world:junctions()[1].length / 2, 0.05)

  world = scattered(1)
  world:add_property { name = "urge", drives = "motility", rate = one }
  world.drag, world:cell(1).heading = 50, 0
  world:run { duration = 2 }
  t.close(world:cell(1):center() - 1.5, 2, 0.04)
  local material = sq.materials.soft:with { motility = 3 }
  t.equal(world:add_cell({ shape = sq.shapes.circle { radius = 1 }, material = material, at = { 0, 9 } }).motility, 0)
end)

t.test("a driven growth is followed where the cells alone would take one long step", function()
  for expected, rate in pairs { [9e-3] = function(c) return 1e-3 - c.u end, [0.05] = function() return 1e-3 end } do
    local world = honeycomb { columns = 2, rows = 2, k = 1e-3 }
    world.drag, world.integrator.method = 1e4, "overdamped"
    local area = world:cell(1).rest_area
    world:add_property { name = "u", drives = "growth", rate = rate }
    world:run { duration = 10 }
    world.drag = 1 -- any change brings them level
    t.close(math.log(world:cell(1).rest_area / area), expected, 0.005)
  end
end)

t.test("a fast exchange evens out a large sheet", function()
  local world = honeycomb { columns = 24, rows = 24, per_side = 1 }
  world:add_property { name = "u", rate = function(c) return 1e6 * (c.neighbours.u - c.u) end }
  world:cell(1):set("u", 24 * 24)
  world:run { steps = 300 }
  t.near(world:cell(300):get "u", 1, 1e-8)
end)

t.test("what cannot diffuse or be driven is refused", function()
  local world = scattered(1)
  local function add(options) return function() options.name = "a" world:add_property(options) end end
  t.fails(add { diffusion = 1 }, "'diffusion'", '"vertex" or "edge"')
  t.fails(add { on = "bond", noise = 1 }, "'noise'")
  t.fails(add { drives = "thickness" }, "cannot drive", "growth")
  t.fails(add { on = "edge", drives = "growth" }, "k_edge, rest_length, tension")
  t.fails(add { drives = "k_edge" }, "'default'")
  world:add_property { name = "b", default = 10, drives = "k_edge", rate = function() return -100 end }
  t.fails(add { default = 1, drives = "k_edge" }, "already")
  t.fails(function() world:run { duration = 9 } end, "the property 'b' of cell 1", "k_edge")
end)

t.test("a cell shrinks to its rest area, and the run stops when it has shrunk away", function()
  local drop = sq.droplet { tension = 1, damping = 1, thickness = 0.1 }
  for _, material in ipairs { sq.materials.soft, drop, drop:with { remesh = { 0.08, 0.2 } } } do
    local world = sq.world { box = { 9, 9 }, drag = 1 }
    local cell = world:add_cell { shape = sq.shapes.circle { radius = 1 }, material = material }
    local area = cell.rest_area
    cell.growth = -0.05
    world:run { duration = 60 }
    t.close(cell.rest_area, area * math.exp(-3), 1e-9)
    t.close(cell.area, cell.rest_area, 0.03)
    t.equal(world:energy().contact, 0)
    t.fails(function() world:run { duration = 200 } end, "cell 1 has shrunk away")
    cell:remove()
    world:run { duration = 1 }
  end
  local world = sq.world { box = { 9, 9 }, drag = 1 }
  world:add_fiber({ points = { { 1, 1 }, { 2, 1 } }, n = 8 }).growth = -0.1
  t.fails(function() world:run { duration = 200 } end, "shrunk away")
end)
