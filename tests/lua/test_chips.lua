-- The fluid in real chips: it is incompressible, may creep, has a floor and a ceiling, and follows
-- walls that move.
local sq = require "squishy"
local t = require "harness"
local flows = require "flows"
local reader = require "reader"

local function flux(fluid, x) return fluid:flux({ x, 0 }, { x, 2 }) end

t.test("a pulse at the inlet of a long channel is at its outlet at once", function()
  for _, case in ipairs { { 40, 2 }, { 200, 0.5 }, { 20, 8 } } do
    local length, rate = table.unpack(case)
    local function inflow(time) return 0.1 * math.sin(rate * time) end
    local world = sq.world { box = { length, 2 } }
    local fluid =
      world:set_fluid { viscosity = 1, spacing = 0.25, left = { velocity = inflow }, right = { pressure = 0 } }
    world:run { duration = 0.5 }
    world:every(0.03 / rate, function() t.near(flux(fluid, length - 1), flux(fluid, 1), 0.004) end)
    world:run { duration = 7 / rate }
  end
end)

t.test("a sudden pressure starts the whole of a channel, as the series for an endless one says", function()
  local world = sq.world { box = { 60, 2 } }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.125, left = { pressure = 6 }, right = { pressure = 0 } }
  for _, time in ipairs { 0.2, 0.5 } do
    world:run { to = time }
    local expected = 0.2 / 3
    for n = 1, 9, 2 do
      expected = expected - 6.4 / (n * math.pi) ^ 4 * math.exp(-(n * math.pi / 2) ^ 2 * time)
    end
    for _, x in ipairs { 5, 30, 55 } do
      t.near(flux(fluid, x), expected, 0.001)
    end
  end
end)

t.test("a thin wall keeps the correction of one channel out of the next, at any angle", function()
  math.randomseed(3)
  for _ = 1, 6 do
    local world, low, high = sq.world { box = { 20, 6 } }, 2 + 2 * math.random(), 2 + 2 * math.random()
    world:add_wall { from = { 0, low }, to = { 20, high } }
    local piston = world:add_wall { from = { 2, -1 }, to = { 2, low + (high - low) / 10 + 0.01 } }
    local fluid = world:set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 0 }, right = { pressure = 0 } }
    piston:set_velocity(0.1, 0.1 * (high - low) / 20)
    world:run { duration = 0.4 }
    local function below(x) return fluid:flux({ x, 0 }, { x, low + (high - low) * x / 20 }) end
    t.close(below(19), below(4), 0.02)
    t.near(fluid:flux({ 10, (low + high) / 2 }, { 10, 6 }), 0, 0.002)
  end
end)

t.test("a trough that only just crosses a row of points does not upset the correction", function()
  local world = sq.world { box = { 32, 7 }, periodic = "x" }
  world:add_wall { from = { 0, 0.5 }, to = { 32, 0.5 } }
  world:add_wall { curve = function(s, time) return 32 * s, 3.5 + 1.2 * sq.math.sin(2 * math.pi * (s - time / 32)) end }
  local fluid = world:set_fluid { viscosity = 1, density = 0.1, spacing = 0.2 }
  world:run { duration = 0.5 }
  t.near(fluid:velocity(24.5, 2.1), 0, 0.7)
end)

t.test("a periodic channel stores nothing behind a plug", function()
  local world = sq.world { box = { 40, 2 }, periodic = "x" }
  world:enclose()
  for _, y in ipairs { -0.4, 2.4 } do
    world:add_wall { center = { 25, y }, radius = 1, solid = true }
  end
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.2, force = { 2, 0 } }
  fluid:settle()
  local free = flux(fluid, 1)
  local oil = sq.droplet { tension = 40, thickness = 0.08, remesh = { 0.12, 0.24 } }
  local drop = world:add_cell { shape = sq.shapes.circle { radius = 0.8, n = 28 }, at = { 23, 1 }, material = oil }
  local least = free
  world:run { duration = 0.3 } -- it was put there at rest
  world:every(0.01, function()
    t.near(flux(fluid, 1), flux(fluid, 21), 0.02 * free)
    least = math.min(least, flux(fluid, 1))
  end)
  world:run { duration = 8, stop = function() return drop:center() > 26 end }
  assert(drop:center() > 26 and least < 0.6 * free, least / free)
end)

t.test("a light loaded piston and the fluid that it drives move as one", function()
  local world = sq.world { box = { 40, 2 } }
  local piston = world:add_wall { from = { 5, -1 }, to = { 5, 3 } }
  piston:set_load { force = { 2, 0 }, axis = { 1, 0 }, mass = 1e-3 }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 0 }, right = { pressure = 0 } }
  world:run { duration = 1.5 }
  local start = piston:pose()
  world:run { duration = 1 }
  t.close(2 * (piston:pose() - start), flux(fluid, 39), 0.02)
end)

t.test("a piston cannot squeeze trapped fluid by over 2%", function()
  local world = sq.world { box = { 10, 2 } }
  local piston = world:add_wall { from = { 5, -1 }, to = { 5, 3 } }
  world:set_fluid { viscosity = 1, spacing = 0.2 }
  piston:set_velocity(0.05, 0)
  t.fails(function() world:run { duration = 20 } end, "trapped", "a way out")
  t.near(piston:pose(), 0.1, 0.005)
  piston:remove()
  world:run { duration = 1 }
end)

t.test("a flow is the same with walls on the points of the grid, or just to either side", function()
  for _, y in ipairs { 2.49, 2.5, 2.51 } do
    local world = sq.world { box = { 15, 15 } }
    for _, ys in ipairs { { -1, y }, { 15 - y, 16 } } do
      local points = { { -2, ys[1] }, { 17, ys[1] }, { 17, ys[2] }, { -2, ys[2] } }
      world:add_wall { points = points, closed = true, solid = true }
    end
    local fluid = world:set_fluid { viscosity = 1, spacing = 1, left = { pressure = 1e-3 }, right = { pressure = 0 } }
    fluid:settle()
    t.close(fluid:velocity(7.5, 7.5), (7.5 - y) ^ 2 / 2 * 1e-3 / 15, 0.008)
    t.close(fluid:velocity(7.5, 3.5), fluid:velocity(7.5, 11.5), 0.008)
  end
end)

t.test("a fast flow is stable between walls that lie on the points of the grid", function()
  local world = sq.world { box = { 4, 4 } }
  for _, y in ipairs { 1.0499, 2.9499 } do
    world:add_wall { from = { 0, y }, to = { 4, y } }
  end
  local fluid = world:set_fluid { viscosity = 0.06, spacing = 0.1, left = { velocity = 1 }, right = { pressure = 0 } }
  world:run { steps = 2000 }
  t.close(fluid:velocity(2, 2), 1.5, 0.02)
end)

t.test("a gap or a line in other units than the box's is refused", function()
  local world = sq.world { box = { 2e-4, 4e-5 } }
  t.fails(function() world:set_fluid { viscosity = 1e-3, spacing = 4e-6, gap = 20 } end, "'gap'", "units")
  local fluid = world:set_fluid { viscosity = 1e-3, spacing = 4e-6 }
  t.fails(function() fluid:flux({ 50, 0 }, { 50, 40 }) end, "far outside", "units")
  fluid = sq.world({ box = { 2e-4, 4e-5 }, periodic = "xy" }):set_fluid { viscosity = 1e-3, spacing = 4e-6 }
  t.fails(function() fluid:flux({ 50, 0 }, { 50, 40 }) end, "as long as the box", "units")
end)

t.test("a light drop rises at Faxen's speed", function() t.near(flows.faxen(0.25), 1, 0.02) end)

t.test("a drop as dense as the fluid stays where it is, coupled or not", function()
  for _, coupled in ipairs { true, false } do
    local world = sq.world { box = { 4, 4 }, gravity = { 0.3, -1 }, drag = 1 }
    world:set_fluid { viscosity = 1, density = 7, spacing = 0.25, coupled = coupled }
    local material = sq.droplet { tension = 5, density = 7 }
    local drop = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 24 }, at = { 2, 2 }, material = material }
    drop.mass = 7 * drop.area / drop.n
    world:run { duration = 3 }
    t.near(select(2, drop:center()), 2, coupled and 1e-6 or 0.02)
  end
end)

t.test("the slip of an outline makes up for the kink that the grid smooths away", function()
  t.near(flows.kink(0.25), 1, 0.01) -- 0.85 without it
end)

t.test("an outline between two viscosities acts where it is", function()
  t.near(flows.faxen(0.25, 5), 1, 0.015)
  t.near(flows.faxen(0.25, 20), 1, 0.025)
  t.near(flows.faxen(0.25, 0.3), 1, 0.04)
  t.near(flows.layers(0.25, 0.1), 1, 0.005)
  t.near(flows.layers(0.25, 10), 1, 0.02)
  t.near(flows.rounding(0.25, 20), 1, 0.05)
end)

t.test("heavy vertices about a viscous inside come to rest", function()
  for _, n in ipairs { 10, 76 } do
    local world = sq.world { box = { 16, 12 } }
    world:set_fluid { viscosity = 1, spacing = 1 }
    local material = sq.material { k_edge = n / 300, mass = 270 / n, thickness = 0.2, inner_viscosity = 100 }
    local shape = sq.shapes.ellipse { a = 4.2, b = 2.1, n = n }
    local cell = world:add_cell { shape = shape, material = material, at = { 8.03, 6.1 }, velocity = { 0.02, 0 } }
    world:run { duration = 1500 }
    for _, v in ipairs(cell:velocities()) do
      t.near(v[1], 0, 2e-5)
    end
  end
end)

t.test("a gap gives the flux of a rectangular duct, however deep", function()
  for _, height in ipairs { 100, 8, 4, 2, 1, 0.25 } do
    t.near(flows.duct(math.min(0.125, height / 8), height), 1, 0.007)
  end
end)

t.test("a narrow channel and a wide one under one ceiling each have their duct's flux, at a slant too", function()
  local world = sq.world { box = { 6, 6 }, periodic = "xy" }
  for _, x in ipairs { 0, 1 } do
    world:add_wall { from = { x, 0 }, to = { x + 6, 6 } }
  end
  local fluid = world:set_fluid { viscosity = 1, spacing = 1 / 16, gap = 3, force = { 0.01, 0.01 } }
  fluid:settle()
  for _, span in ipairs { { 0, 1 }, { 1, 6 } } do
    local width = (span[2] - span[1]) / math.sqrt(2)
    local carried = fluid:flux({ span[2], 0 }, { span[1], 0 })
    t.close(math.abs(carried), 0.01 * math.sqrt(2) * width * flows.permeability(width, 3), 0.02)
  end
end)

t.test("an inlet under a ceiling gives the developed flow and its pressure", function()
  local world = sq.world { box = { 4, 2 } }
  local options = { viscosity = 1, spacing = 0.1, gap = 0.7, left = { velocity = 0.1 }, right = { pressure = 0 } }
  local fluid = world:set_fluid(options)
  fluid:settle()
  t.close(fluid:velocity(0.1, 1), fluid:velocity(3, 1), 0.01)
  t.close(fluid:pressure(1, 1), 3 * 0.1 / flows.permeability(2, 0.7), 0.01)
  t.equal(fluid.gap, 0.7)
  options.gap = 0.1
  t.fails(function() world:set_fluid(options) end, "'gap'", "'spacing' at most 0.05")
end)

t.test("a gap slows a free flow at the rate 12 viscosity / (density gap^2)", function()
  local world = sq.world { box = { 1, 1 }, periodic = "xy" }
  local fluid = world:set_fluid { viscosity = 1, density = 3, spacing = 0.125, gap = 2, force = { 1, 0 } }
  world:run { duration = 1 }
  t.close(fluid:mean_velocity(), (1 - math.exp(-1)) / 3, 0.005)
end)

local function water(options)
  local world = sq.world { box = { 25e-6, 10e-6 }, gravity = options.gravity }
  local fluid = world:set_fluid { viscosity = 1e-3, density = 1000, spacing = 6.25e-7, inertia = options.inertia,
    left = { velocity = options.speed }, right = { pressure = 0 } }
  return world, fluid
end

t.test("real water without inertia ends where it does with it, in far fewer steps", function()
  local ends = {}
  for i, inertia in ipairs { true, false } do
    local world, fluid = water { inertia = inertia, speed = 1e-3 }
    local cell = world:add_cell { shape = sq.shapes.ellipse { a = 1.5e-6, b = 3e-6, n = 24 }, at = { 6e-6, 5.5e-6 },
      material = sq.shell { young = 2000, width = 2e-7, density = 1100, thickness = 3e-7, damping = 1e6 } }
    local said = reader.warnings(world.run, world, { duration = 1e-3 })
    t.equal(select(2, said:gsub("inertia = false", "")), inertia and 1 or 0)
    t.equal(reader.warnings(world.run, world, { duration = 1e-4 }), "")
    assert(fluid.inertia == inertia and fluid.density == 1000)
    ends[i] = { cell:center() - 6e-6, cell.asphericity, world.steps }
  end
  t.close(ends[2][1], ends[1][1], 0.01)
  t.close(ends[2][2], ends[1][2], 0.01)
  assert(ends[2][3] < ends[1][3] / 10, ends[2][3] / ends[1][3])
end)

t.test("without inertia, gravity acts on the true masses", function()
  local speeds = {}
  for i, inertia in ipairs { true, false } do
    local world = water { inertia = inertia, speed = 0, gravity = { 9.8, 0 } }
    local oil = sq.droplet { tension = 1e-8, density = 800, thickness = 3e-7 }
    local drop = world:add_cell { shape = sq.shapes.circle { radius = 3e-6, n = 28 }, at = { 12e-6, 5e-6 },
      material = oil }
    reader.warnings(world.run, world, { duration = 1e-3 })
    speeds[i] = drop:velocity()
  end
  assert(speeds[1] < 0)
  t.close(speeds[2], speeds[1], 0.01)
end)

t.test("without inertia a flow keeps up with its sides, however heavy the fluid", function()
  local world = sq.world { box = { 2, 2 } }
  local function pressure(time) return 1 + 0.8 * math.sin(5 * time) end
  local fluid = world:set_fluid { viscosity = 1, density = 50, spacing = 0.25, inertia = false,
    left = { pressure = 1 }, right = { pressure = 0 } }
  fluid:settle()
  local conductance = fluid:mean_velocity()
  fluid.left = pressure
  world:every(0.02, function() t.near(fluid:mean_velocity() / conductance, pressure(world.time), 0.018) end)
  world:run { duration = 1.3 }
end)

t.test("a creeping fluid with a very long step answers a sudden change at once", function()
  local world, fluid = water { inertia = false, speed = 1e-8 }
  world:run { duration = 1.01 }
  assert(fluid.dt > 0.01)
  fluid.left = 1e-3
  world:run { duration = 1e-3 }
  t.close(fluid:mean_velocity(), 1e-3, 0.01)
end)

t.test("without inertia a drop relaxes as in a very light fluid", function()
  local shapes = {}
  for i, density in ipairs { 0.002, 1 } do
    local world = sq.world { box = { 5, 5 } }
    world:set_fluid { viscosity = 1, density = density, spacing = 0.25, inertia = density < 1 }
    local oil = sq.droplet { tension = 5, density = density }
    local drop = world:add_cell { shape = sq.shapes.ellipse { a = 1.1, b = 0.9, n = 24 }, at = { 2.5, 2.5 },
      material = oil }
    reader.warnings(world.run, world, { duration = 0.5 })
    shapes[i] = flows.deformation(drop)
  end
  t.close(shapes[2], shapes[1], 0.01)
end)

t.test("a flow that nothing holds back cannot creep", function()
  local world = sq.world { box = { 2, 2 }, periodic = "xy" }
  world:set_fluid { viscosity = 1, spacing = 0.25, force = { 1, 0 }, inertia = false }
  t.fails(function() world:run { duration = 100 } end, "faster without end", "'gap'")
end)

t.test("a shell with a depth is refused", function()
  local world = water { speed = 1e-3 }
  world:add_cell { shape = sq.shapes.circle { radius = 3e-6, n = 24 }, at = { 8e-6, 5e-6 },
    material = sq.shell { young = 1e4, width = 5e-7, depth = 2e-5 } }
  t.fails(function() world:run { steps = 1 } end, "depth", "'gap'")
end)

t.test("a flow that is not coupled follows a post that moves", function()
  local speeds = {}
  for i, start in ipairs { 2, 1.5 } do
    local world = sq.world { box = { 6, 4 } }
    local post = world:add_wall { center = { 3, start }, radius = 0.7, solid = true }
    local fluid = world:set_fluid { viscosity = 1, density = 0.1, spacing = 0.2, coupled = false,
      left = { velocity = 1 }, right = { pressure = 0 } }
    post:move(function(time) return 0, (1.5 - start) * time end, { finish = 1 })
    world:run { duration = 1.1 }
    speeds[i] = fluid:velocity(3, 2.6)
  end
  t.close(speeds[1], speeds[2], 1e-3)
end)

t.test("a belt drags Couette's profile, and does the work that that takes", function()
  for _, coupled in ipairs { true, false } do
    local world = sq.world { box = { 2, 3 }, periodic = "x" }
    local floor = world:add_wall { from = { 0, 0.43 }, to = { 2, 0.43 } }
    local belt = world:add_wall { points = { { 0, 2.61 }, { 2, 2.61 }, { 2, 4 }, { 0, 4 } },
      closed = true, solid = true }
    local fluid = world:set_fluid { viscosity = 2, spacing = 0.2, coupled = coupled }
    world:run { duration = 0.1 }
    belt.surface_speed = 0.3
    world:run { duration = 3 }
    for _, y in ipairs { 0.6, 1.5, 2.55 } do
      t.near(fluid:velocity(0.7, y), 0.3 * (y - 0.43) / 2.18, 1e-3)
    end
    t.close(floor:force(), 4 * 0.3 / 2.18, 0.005)
    local before = belt:work()
    world:run { duration = 1 }
    t.close(belt:work() - before, 4 * 0.09 / 2.18, 0.005)
  end
end)

t.test("a curve or a belt that moves as a rigid body stirs the fluid as that does", function()
  local function stirred(make)
    local world = sq.world { box = { 4, 3 } }
    local wall = make(world)
    local fluid = world:set_fluid { viscosity = 1, spacing = 0.125 }
    world:run { duration = 1.5 }
    return fluid:velocity(2, 2.4), wall:impulse()
  end
  local function post(world) return world:add_wall { center = { 1.6, 1.5 }, radius = 0.6, solid = true } end
  local function rigid(...)
    local velocity = { ... }
    return stirred(function(world)
      local wall = post(world)
      wall:set_velocity(table.unpack(velocity))
      return wall
    end)
  end
  local speed, impulse = rigid(0.3, 0, 0)
  for _, make in ipairs {
    function(world)
      return world:add_wall { closed = true, solid = true, curve = function(s, time)
        return 1.6 + 0.3 * time + 0.6 * sq.math.cos(2 * math.pi * s), 1.5 + 0.6 * sq.math.sin(2 * math.pi * s)
      end }
    end,
    function(world)
      local wall = post(world)
      wall:reshape(function(time) return { center = { 1.6 + 0.3 * time, 1.5 } } end)
      return wall
    end,
  } do
    local own, given = stirred(make)
    t.close(own, speed, 0.01)
    t.close(given, impulse, 0.01)
  end
  t.close(stirred(function(world)
    local wall = post(world)
    wall.surface_speed = 0.3
    return wall
  end), rigid(0, 0, 0.5), 1e-4)
end)

t.test("a long peristaltic wave pumps 3 c h phi^2 / (2 + phi^2)", function()
  t.near(flows.peristalsis(0.125, 0.5, 48), 1, 0.03)
end)

t.test("a saved world has the same future, with a wall that changes its shape in a creeping fluid", function()
  local world = sq.world { box = { 8, 3 } }
  world:add_wall { curve = function(s, time) return 8 * s, 0.7 + 0.3 * sq.math.sin(6 * s - time) end }
  world:add_wall({ from = { 0, 2.8 }, to = { 8, 2.8 } }).surface_speed = 0.2
  world:set_fluid { viscosity = 30, spacing = 0.25, gap = 2, inertia = false,
    left = { pressure = 9 }, right = { pressure = 0 } }
  world:add_cell { shape = sq.shapes.circle { radius = 0.6, n = 16 }, at = { 3, 1.9 },
    material = sq.materials.stiff:with { inner_viscosity = 90 } }
  for _ = 1, 3 do
    world:run { steps = 777 }
    world:save(sq.out "wave.sq")
    local futures = {}
    for i, copy in ipairs { sq.load(sq.out "wave.sq"), world } do
      copy:run { steps = 500 }
      futures[i] = ("%a %a %a"):format(copy.time, copy:cell(1):center(), copy:fluid():pressure(5, 2))
    end
    t.equal(futures[1], futures[2])
  end
end)
