-- The fluid by itself: among walls, through the box's sides, and with a field in it.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local flows = require "flows"

local function channel(options, length, height)
  local world = sq.world { box = { length or 6, height or 2 } }
  world:enclose()
  world:wall("left"):remove()
  world:wall("right"):remove()
  local all = { viscosity = 1, spacing = 0.125, left = { velocity = 0.5 }, right = { pressure = 0 } }
  for name, value in pairs(options or {}) do
    all[name] = value
  end
  return world, world:set_fluid(all)
end

for _, name in ipairs { "poiseuille", "couette" } do
  t.test(name .. ": the profile and the force on walls that lie off the grid", function()
    for _, ratio in ipairs { flows[name](0.1) } do
      t.near(ratio, 1, 0.01)
    end
  end)
end

t.test("a square array of cylinders has the drag of Sangani and Acrivos", function()
  t.near(flows.cylinders(1 / 48, 0.1), 1, 0.01)
  t.near(flows.cylinders(1 / 48, 0.3), 1, 0.01)
end)

t.test("a cylinder bears the force on the fluid around it, and a hollow one on that within too", function()
  for _, solid in ipairs { true, false } do
    local world = sq.world { box = { 1, 1 }, periodic = "xy" }
    local post = world:add_wall { center = { 0.93, 0.1 }, radius = 0.3, solid = solid }
    world:set_fluid { viscosity = 1, spacing = 1 / 32, force = { 0.03, 0.04 } }:settle()
    local fx, fy = post:force()
    t.close(fx, 0.03 * (solid and 1 - 0.09 * math.pi or 1), 0.005)
    t.close(fy, 0.04 * (solid and 1 - 0.09 * math.pi or 1), 0.005)
  end
end)

t.test("an inlet and an outlet give Poiseuille's flux, pressure and drag, in any units", function()
  for _, units in ipairs { { 1, 1, 1 }, { 1e-5, 1e-3, 1e3 } } do
    local l, mu, rho = table.unpack(units)
    local u = 0.5 * mu / (rho * l)
    local options = { viscosity = mu, density = rho, spacing = l / 12, left = { velocity = u } }
    options.right = { pressure = 7 * mu * u / l }
    local world, fluid = channel(options, 6 * l, 2 * l)
    fluid:settle()
    t.close(fluid:flux({ 3 * l, 0 }, { 3 * l, 2 * l }), 2 * l * u, 0.003)
    t.close(fluid:flux({ 3 * l, 2 * l }, { 3 * l, 0 }), -2 * l * u, 0.003)
    t.close(fluid:mean_velocity(), u, 0.001)
    t.close(fluid:velocity(0.2 * l, l), 1.5 * u, 0.01)
    t.close(fluid:pressure(6 * l, l), 7 * mu * u / l, 0.002)
    t.close(fluid:pressure(l, l) - fluid:pressure(5 * l, l), 12 * mu * u / l, 0.005)
    t.close(world:wall("top"):force(), 18 * mu * u, 0.01)
    t.close(select(2, world:wall("top"):force()), 6 * (7 + 9) * mu * u, 0.01)
    t.equal(world:flow(l, l), fluid:velocity(l, l))
  end
end)

t.test("two pressures drive the same flow along either axis, between still sides", function()
  for _, case in ipairs { { { 6, 2 }, "left", "right", 1 }, { { 2, 6 }, "top", "bottom", 2 } } do
    local box, from, to, axis = table.unpack(case)
    local options = { viscosity = 1, spacing = 0.1, [from] = { pressure = 1009 }, [to] = { pressure = 1000 } }
    local fluid = sq.world { box = box }:set_fluid(options)
    fluid:settle()
    t.close(select(axis, fluid:mean_velocity()), axis == 1 and 0.5 or -0.5, 0.005)
  end
end)

t.test("only the difference of two pressures matters", function()
  local fluxes = {}
  for i, outlet in ipairs { 0, 1e9 } do
    local world = sq.world { box = { 4, 2 } }
    local fluid = world:set_fluid {
      viscosity = 1, spacing = 0.25, left = { pressure = outlet + 1 }, right = { pressure = outlet },
    }
    world:run { duration = 1 }
    fluxes[i] = fluid:flux({ 2, 0 }, { 2, 2 })
    t.near(fluid:pressure(2, 1), outlet + 0.5, 0.01)
  end
  t.close(fluxes[2], fluxes[1], 1e-6)
end)

t.test("walls that miss the box, or that cover a side with a pressure, bring a warning", function()
  local function said(build)
    local world = sq.world { box = { 4, 2 } }
    build(world)
    world:set_fluid { viscosity = 1, spacing = 0.25, left = { pressure = 1 }, right = { pressure = 0 } }
    return (reader.warnings(world.run, world, { steps = 1 }))
  end
  assert(said(function(world) world:add_wall { from = { 100, 50 }, to = { 104, 50 } } end):find "x from 100 to 104")
  assert(said(function(world) world:add_wall { from = { 0, 0 }, to = { 4000, 0 } } end):find "check its 'scale'")
  assert(said(function(world) world:enclose() end):find "the left side has a pressure, but walls cover")
  t.equal(said(function(world) world:add_wall { from = { 0, 0 }, to = { 4, 0 } } end), "")
end)

t.test("a flow starts as the series for a channel says, whatever the density", function()
  local world = sq.world { box = { 1, 2 }, periodic = "x" }
  local fluid = world:set_fluid { viscosity = 1, density = 3, spacing = 1 / 16, force = { 1, 0 } }
  world:run { duration = 0.6 }
  local middle = 0.5
  for n = 1, 19, 2 do
    middle = middle - 16 / (n * math.pi) ^ 3 * math.sin(n * math.pi / 2) * math.exp(-(n * math.pi / 2) ^ 2 * 0.2)
  end
  t.close(fluid:velocity(0.5, 1), middle, 0.005)
end)

t.test("the torque between two cylinders is Couette's, and a loaded one finds that spin", function()
  local world = sq.world { box = { 4.4, 4.4 } }
  local inner = world:add_wall { center = { 2.2, 2.2 }, radius = 1, solid = true }
  local outer = world:add_wall { center = { 2.2, 2.2 }, radius = 2 }
  local fluid, torque = world:set_fluid { viscosity = 2, spacing = 0.1 }, 4 * math.pi * 2 * 0.3 * 4 / 3
  inner:set_velocity(0, 0, 0.3)
  fluid:settle()
  t.close(inner:torque(), -torque, 0.01)
  t.close(outer:torque(), torque, 0.01)
  t.close(select(2, fluid:velocity(3.7, 2.2)), 0.1 * (4 / 1.5 - 1.5), 0.01)
  inner:set_load { torque = -torque / 2, mass = 1e-6 }
  world:run { duration = 2 }
  t.close(select(3, inner:velocity()), -0.15, 0.01)
end)

t.test("a post that moves through the grid has the drag of one that stands in a moving channel", function()
  local forces = {}
  for i, speed in ipairs { 0, 0.4 } do
    local world = sq.world { box = { 4, 3 }, periodic = "x" }
    local post = world:add_wall { center = { 3.5, 1.5 }, radius = 0.6, solid = true }
    world:enclose()
    post:set_velocity(speed, 0)
    world:wall("top"):set_velocity(speed - 0.4, 0)
    world:wall("bottom"):set_velocity(speed - 0.4, 0)
    world:set_fluid { viscosity = 1, spacing = 0.1 }:settle()
    world:run { duration = 0.5 }
    local before = post:impulse()
    world:run { duration = 1 }
    forces[i] = post:impulse() - before
  end
  t.close(forces[2], forces[1], 0.02)
end)

t.test("a small hollow ring carries the fluid within it, and does not squeeze it", function()
  math.randomseed(1)
  for _ = 1, 20 do
    local world = sq.world { box = { 4, 4 }, periodic = "xy" }
    local ring = world:add_wall { center = { 2 + math.random(), 2 }, radius = 0.15 + 0.15 * math.random() }
    ring:set_velocity(0.3, 0.5)
    local fluid = world:set_fluid { viscosity = 1, spacing = 0.2 }
    world:run { duration = 2 }
    t.near(fluid:pressure(ring:pivot()), 0, 100)
  end
end)

t.test("a loaded piston drives out the flux that it sweeps, at Poiseuille's speed", function()
  local world, fluid = channel { left = { pressure = 0 } }
  local piston = world:add_wall { from = { 2, -0.5 }, to = { 2, 2.5 } }
  piston:set_load { force = { 5, 0 }, axis = { 1, 0 } }
  world:run { duration = 2 }
  local start = piston:pose()
  world:run { duration = 2 }
  local speed = (piston:pose() - start) / 2
  t.close(fluid:flux({ 5, 0 }, { 5, 2 }), 2 * speed, 0.03)
  assert(speed < 5 / 36 and speed > 5 / 72, speed) -- its corners add to the channel's resistance
end)

t.test("a thin slanted wall lets nothing through, and holds the pressure", function()
  local world, fluid = channel { left = { pressure = 3 } }
  local dam = world:add_wall { from = { 2, 0 }, to = { 3.3, 2 } }
  fluid:settle()
  t.near(fluid:flux({ 1, 0 }, { 1, 2 }), 0, 1e-6)
  t.close(fluid:pressure(2.5, 1), 3, 1e-6)
  t.near(fluid:pressure(2.8, 1), 0, 1e-6)
  t.close(dam:force(), 6, 0.04)
end)

t.test("a fluid that is fed through a side starts with its flow, and does not ring", function()
  local world, fluid = channel({ spacing = 0.25 }, 30, 8)
  for _ = 1, 5 do
    world:run { duration = 0.7 }
    t.close(fluid:flux({ 29, 0 }, { 29, 8 }), 4, 0.005)
  end
end)

t.test("a side follows a function of time, or a number that is set", function()
  local world, fluid = channel { left = { velocity = function(time) return math.min(time, 0.5) end } }
  world:run { duration = 0.25 }
  t.near(fluid.left, 0.25, 1e-12)
  world:run { to = 3 }
  t.close(fluid:mean_velocity(), 0.5, 0.01)
  fluid.left = -0.2
  world:run { duration = 6 }
  for k = 0, 3 do
    t.close(fluid:flux({ 3.0625 + k / 8, 0 }, { 3.0625 + k / 8, 2 }), -0.4, 0.005) -- nothing alternates
  end
  t.equal(fluid.top, nil)
  t.fails(function() fluid.top = 1 end, "closed")
end)

t.test("a fast start shortens the step, and it grows back", function()
  local world, fluid = channel { left = { velocity = 0 } }
  local usual = fluid.dt
  fluid.left = 12
  world:run { duration = 1 }
  assert(fluid.dt < usual / 4)
  t.close(fluid:flux({ 3, 0 }, { 3, 2 }), 24, 0.02)
  fluid.left = 0.1
  world:run { duration = 12 }
  t.equal(fluid.dt, usual)
  t.close(fluid:mean_velocity(), 0.1, 0.01)
end)

t.test("with coupled = false, the steady flow is the drag's background", function()
  local world, fluid = channel({ coupled = false }, 12)
  t.close(fluid:velocity(2.7, 1), 0.75, 0.01)
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 0.1, n = 8 }, at = { 2, 1 },
    material = sq.shell { young = 10, width = 0.02 } }
  t.fails(function() world:run { steps = 1 } end, "coupled = false cannot go with a drag of 0")
  world.drag = 20
  world:run { duration = 1 }
  t.close(cell:velocity(), 0.75, 0.01)
  local before = fluid:velocity(2.7, 1)
  world.integrator.method = "overdamped"
  world:run { duration = 0.1 }
  t.equal(fluid:velocity(2.7, 1), before)
  fluid.left = 1
  t.close(fluid:velocity(2.7, 1), 1.5, 0.01)
  t.fails(function() fluid.left = math.sin end, "the flow is steady")
end)

t.test("a field is carried at the fluid's speed, and none of it is lost round a post", function()
  local world = sq.world { box = { 8, 4 }, periodic = "xy" }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.25, force = { 1, 0 } }
  world:run { duration = 1 }
  fluid.force = { 0, 0 }
  local function blob(x, y) return math.exp(-2 * ((x - 2) ^ 2 + (y - 2) ^ 2)) end
  local dye = world:add_field { name = "dye", diffusion = 0.01, spacing = 0.1, value = blob }
  world:run { duration = 2 }
  t.close(dye:at(4, 2), 0.25 / 0.29, 0.06)
  t.near(dye:at(3.5, 2), dye:at(4.5, 2), 0.03)
  world:add_wall { center = { 6, 2.2 }, radius = 0.7, solid = true }
  local total = dye:total()
  fluid.force = { 1, 0 }
  world:run { duration = 4 }
  t.close(dye:total(), total, 1e-12)
  for _, row in ipairs(dye:grid().value) do
    assert(math.min(table.unpack(row)) >= 0 and math.max(table.unpack(row)) < 1)
  end
end)

t.test("a field that is held at an inlet fills the channel evenly", function()
  local world, fluid = channel { coupled = false }
  world:add_wall { center = { 3, 0.9 }, radius = 0.4, solid = true }
  local dye = world:add_field { name = "dye", diffusion = 0.05, spacing = 0.2, edges = { left = 2 } }
  fluid:settle()
  world:run { duration = 60 }
  t.close(dye:at(5.5, 1), 2, 0.001)
  t.close(dye:at(2.4, 0.9), 2, 0.001)
end)

t.test("a step that would carry a field absurdly far is refused", function()
  local world = channel({ coupled = false }, 12)
  world:add_field { name = "dye", diffusion = 1, spacing = 0.5 }
  t.fails(function() world:run { duration = 1e12 } end, "dye", "max_dt")
end)

t.test("what cannot work is refused, with the remedy", function()
  t.fails(function() channel { left = { velocity = 100 } } end, "too fast for its grid", "'spacing' at most")
  t.fails(function() channel { spacing = 1 } end, "make 'spacing' at most 0.5")
  t.fails(function() channel { spacing = 1e-5 } end, "at most", "nodes")
  t.fails(function() channel { left = { velocity = 1, pressure = 1 } } end, "'left'", "{ velocity = ... } or")
  t.fails(function() channel { left = { speed = 1 } } end, "'left'")
  t.fails(function() channel { left = { velocity = function() return 0 / 0 end } } end, "left(0)")
  t.fails(function() select(2, channel { right = { velocity = 0 } }):settle() end, "nowhere to go")
  local world, fluid = channel()
  t.fails(function() world:set_flow { shear = 1 } end, "cannot go with a fluid")
  t.fails(function() world:set_box(7, 2) end, "a change of the box cannot go with a fluid")
  t.fails(function() world:snapshot(sq.out "a.png", { background = "sped" }) end, "speed")
  world:add_wall { from = { 3, 0 }, to = { 3, 2 } }
  t.fails(function() world:run { steps = 2 } end, "walls close every way")
  world:set_fluid(nil)
  assert(not fluid.alive and not world:fluid())
  t.fails(function() fluid:velocity(1, 1) end, "removed")
  t.fails(function() world:snapshot(sq.out "a.png", { streamlines = true }) end, "no fluid")
  local open = sq.world { box = { 2, 2 }, periodic = "xy" }
  t.fails(function() open:set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 1 } } end, "periodic")
  t.fails(function() open:set_fluid { viscosity = 1, spacing = 0.2, force = { 1, 0 } }:settle() end, "no steady flow")
  t.fails(function() open:set_pressure { pressure = 1 } end, "set_pressure cannot go with a fluid")
end)
