-- Cells and fibres in the fluid.
local sq = require "squishy"
local t = require "harness"
local flows = require "flows"
local soaked = require "soaked"

local DISK = sq.shapes.circle { radius = 1, n = 28 }

t.test("a stiff ellipse turns with Jeffery's period", function() t.near(flows.jeffery(0.2, 14, 0.08), 1, 0.03) end)

t.test("a drop in a weak shear deforms as its capillary number", function() t.near(flows.drop(0.125), 1, 0.05) end)

t.test("a disk adds Einstein's viscosity", function() t.near(flows.einstein(0.25), 1, 0.05) end)

t.test("a vesicle tank-treads, and tumbles if it is viscous within", function()
  local least, angle, round = flows.vesicle(0.25, 1, 10)
  assert(least > 0.2 and angle < math.pi / 4 and round < -3, angle)
  assert(flows.vesicle(0.25, 20, 12) < -math.pi / 2)
end)

local function momentum(world, fluid)
  local sum, Lx, Ly = t.totals(t.outlines(world)), world:box()
  local ux, uy = fluid:mean_velocity()
  return { px = sum.px + fluid.density * Lx * Ly * ux, py = sum.py + fluid.density * Lx * Ly * uy }
end

t.test("a periodic box keeps its momentum to round-off, through contacts, division and remeshing", function()
  local world = sq.world { box = { 9, 7 }, periodic = "xy", drag = 3 }
  local thick = sq.materials.soft:with { inner_viscosity = 4, friction = 0.3 }
  local host = world:add_cell { shape = DISK, at = { 0.3, 0.2 }, velocity = { 3, 1 }, spin = 2, material = thick }
  world:add_cell { shape = sq.shapes.circle { radius = 0.4, n = 9 }, inside = host, material = sq.materials.soft }
  local drop = sq.materials.soft:with { remesh = { 0.1, 0.3 } }
  local other = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 3.2, 0.6 }, material = drop }
  world:add_fiber { points = { { 5, 2 }, { 7, 6 } }, n = 9, material = sq.materials.soft }:set_velocity(-2, 0)
  local fluid = world:set_fluid { viscosity = 0.5, density = 2, spacing = 0.25 }
  local before = momentum(world, fluid)
  for k = 1, 6 do
    world:run { duration = 0.1234 }
    t.conserved(momentum(world, fluid), before)
    if k == 3 then
      other:divide()
    end
  end
  assert(host:velocity() < 0.7 and fluid:mean_velocity() ~= 0)
end)

t.test("a drop has Laplace's pressure within, keeps its area, and stirs nothing", function()
  local world = sq.world { box = { 4, 4 }, periodic = "xy" }
  local cell = world:add_cell { shape = DISK, at = { 2.1, 1.93 }, material = sq.droplet { tension = 3 } }
  local fluid, area = world:set_fluid { viscosity = 1, spacing = 0.2 }, cell.rest_area
  world:run { duration = 5 }
  t.close(cell.area, area, 1e-6)
  t.close(cell.pressure, 3, 0.01)
  t.close(fluid:pressure(2, 2) - fluid:pressure(0, 0), 3, 0.01)
  t.near(fluid:velocity(3.1, 2.2), 0, 1e-6)
end)

t.test("a cell that is pulled through a periodic box has the drag of an array of cylinders", function()
  local side = math.sqrt(math.pi / 0.1)
  local world = sq.world { box = { side, side }, periodic = "xy" }
  local material = sq.materials.stiff:with { young = 3000, width = 0.3, k_contact = 10 }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 44 }, at = { 1, 1 }, material = material }
  local fluid = world:set_fluid { viscosity = 1, spacing = side / 40, force = { -1 / side ^ 2, 0 } }
  cell:set_force(1, 0)
  world:run { duration = 10 }
  t.close(1 / (cell:velocity() - fluid:mean_velocity()), 24.83, 0.03)
end)

t.test("a held cell is an obstacle, and its group bears the fluid's force", function()
  local side = math.sqrt(math.pi / 0.1)
  local world = sq.world { box = { side, side }, periodic = "xy" }
  local group = world:group { world:add_cell { shape = sq.shapes.circle { radius = 1, n = 44 }, at = { 1, 1 } } }
  local fluid = world:set_fluid { viscosity = 1, spacing = side / 40, force = { 1 / side ^ 2, 0 } }
  world:run { duration = 14 }
  t.close(group:force(), 1, 0.002)
  t.close(1 / fluid:mean_velocity(), 24.83, 0.01)
end)

local function neck(pressure)
  local world = sq.world { box = { 9, 4 } }
  for _, ys in ipairs { { -1, 1.6 }, { 5, 2.4 } } do
    local points = { { 4, ys[1] }, { 4, ys[2] }, { 6, ys[2] }, { 6, ys[1] } }
    world:add_wall { points = points, closed = true, solid = true, fillet = 0.3 }
  end
  local sides = { viscosity = 1, spacing = 0.125, left = { pressure = pressure }, right = { pressure = 0 } }
  return world, world:set_fluid(sides)
end

t.test("a cell plugs a neck: the flow nearly stops, and the cell bears the pressure", function()
  local world, fluid = neck(10)
  fluid:settle()
  local free = fluid:flux({ 7, 0 }, { 7, 4 })
  local material = sq.shell { young = 20000, width = 0.15, thickness = 0.05, k_contact = 3000, density = 3 }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 48 }, at = { 2.9, 2 }, material = material }
  world:run { duration = 6 }
  assert(math.abs(fluid:flux({ 7, 0 }, { 7, 4 })) < 0.1 * free, fluid:flux({ 7, 0 }, { 7, 4 }) / free)
  t.near(fluid:pressure(5, 2), 0, 0.5)
  t.close(cell.area, cell.rest_area, 1e-4)
  t.close(world:walls()[1]:force() + world:walls()[2]:force(), 40, 0.02)
end)

t.test("a drop that presses on a wall through points of the grid stirs up no false flow", function()
  local world = sq.world { box = { 6, 4.4 } }
  for _, ys in ipairs { { 1.45, -1 }, { 2.95, 6 } } do
    world:add_wall { points = { { 4.25, ys[1] }, { 6, ys[1] }, { 6, ys[2] } }, thickness = 0.5 }
  end
  local oil = sq.droplet { tension = 10, density = 5, thickness = 0.04 }
  world:add_cell { shape = sq.shapes.circle { radius = 1.5, n = 47 }, material = oil, at = { 2.65, 2.2 } }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 0 }, right = { pressure = -16 } }
  world:run { duration = 4 }
  world:every(0.1, function() t.near(select(2, fluid:velocity(4.5, 1.701)), 0, 0.3) end)
  world:run { duration = 20 }
end)

t.test("a cell is carried out through an outlet, and goes on until it is removed", function()
  local world = sq.world { box = { 6, 4 } }
  local cell = world:add_cell { shape = DISK, at = { 4, 2 }, material = sq.materials.soft }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.25, left = { velocity = 1 }, right = { pressure = 0 } }
  world:run { duration = 6 }
  assert(cell:center() > 9, cell:center())
  t.close(fluid:velocity(5, 2), 1.5, 0.02)
  cell:remove()
  world:run { duration = 0.1 }
end)

t.test("while a drop is forced through a neck, what comes in goes out at every moment", function()
  local world = sq.world { box = { 20, 4 } }
  for _, y in ipairs { 0.4, 3.6 } do
    world:add_wall { center = { 16, y }, radius = 1, solid = true }
  end
  local oil = sq.droplet { tension = 60, density = 10, thickness = 0.15, remesh = { 0.15, 0.3 } }
  local drop = world:add_cell { shape = DISK, at = { 14.2, 2 }, material = oil }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.2, left = { velocity = 0.1 }, right = { pressure = 0 } }
  world:run { duration = 0.3 }
  world:every(0.004, function() t.close(fluid:flux({ 19.5, 0 }, { 19.5, 4 }), 0.4, 0.03) end)
  world:run { duration = 10 }
  assert(drop:center() > 15.5, drop:center())
end)

t.test("a drop's mass counts once, whether it is thrown or swept along", function()
  for _, density in ipairs { 1, 3 } do
    for _, late in ipairs { false, true } do
      local world = sq.world { box = { 6, 6 }, periodic = "xy" }
      local options = { viscosity = 1, spacing = 0.125, force = { 0, 0.1 } }
      local _ = late or world:set_fluid(options)
      local material = sq.droplet { tension = 2, density = density, thickness = 0.1 }
      local drop = world:add_cell { shape = DISK, at = { 0.3, 3 }, velocity = { 1, 0 }, material = material }
      local _ = late and world:set_fluid(options)
      world:run { duration = 6 }
      local mass, vx, vy = 36 + (density - 1) * drop.area, drop:velocity()
      t.close(vx, density * drop.area / mass, 0.08)
      t.close(vy, 0.1 * 36 * 6 / mass, density == 1 and 0.01 or 0.06) -- a heavy drop lags
    end
  end
end)

t.test("a drop in a thin fluid rings at Rayleigh's frequency, less the viscous shift", function()
  local frequency, decay = flows.ringing(1 / 12)
  t.near(frequency, 1, 0.06)
  t.near(decay, 1, 0.1)
end)

t.test("max_dt caps the fluid's step too", function()
  local world = sq.world { box = { 2, 2 } }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.25, force = { 1, 0 } }
  world.integrator.max_dt = 1e-3
  world:run { duration = 0.01 }
  t.close(fluid.dt, 1e-3, 1e-12)
end)

t.test("a viscous plug keeps its shape when its vertices are far finer than the grid", function()
  local function deformation(n)
    local world = sq.world { box = { 30, 9 } }
    for _, y in ipairs { 0.45, 8.55 } do
      world:add_wall { from = { -5, y }, to = { 35, y } }
    end
    world:set_fluid { viscosity = 1, density = 3, spacing = 1, gap = 9,
      left = { velocity = 0.03 }, right = { pressure = 0 } }
    local material = sq.droplet { tension = 1, density = 3, inner_viscosity = 5, thickness = 0.45 }
    local shape = sq.shapes.ellipse { a = 8, b = 3.8, n = n }
    local plug = world:add_cell { shape = shape, material = material, at = { 10, 4.5 } }
    world:run { duration = 8 / 0.03 }
    return plug.asphericity - n * math.tan(math.pi / n) / math.pi
  end
  t.close(deformation(110), deformation(44), 0.08)
end)

t.test("a cell that has left by an outlet yields to a push, so that it dams no others", function()
  local world = sq.world { box = { 5, 4 } }
  local gone = world:add_cell { shape = DISK, at = { 6.1, 2 }, material = sq.materials.stiff }
  world:set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 0 }, right = { pressure = 0 } }
  gone:set_force(0, 1)
  world:run { duration = 1 }
  local drag = 1 / select(2, gone:velocity())
  assert(drag > 3 and drag < 30, drag) -- about that of a free cell
  gone:set_force(0, 30)
  world:run { duration = 1 }
  assert(select(2, gone:center()) > 3.5) -- past the end of the still side
end)

t.test("a pinned fibre bends downstream, and the fluid moves with it", function()
  local world, fluid = flows.sheared(6, 4, 0.2, 0.5)
  local material = sq.shell { young = 5000, width = 0.15 }
  local flap = world:add_fiber { points = { { 3, 2 }, { 3, 3.5 } }, n = 8, material = material }
  flap:pin(1)
  flap:pin(2)
  world:run { duration = 6 }
  local tip = flap:vertices()[8]
  assert(tip[1] > 3.1 and tip[1] < 4.3, tip[1])
  t.near(fluid:velocity(table.unpack(flap:vertices()[5])), 0, 0.15) -- 0.8 without it
end)

t.test("a growing cell draws in its fluid, and one that is minimised ignores the flow", function()
  local world = flows.sheared(6, 6, 0.25, 1)
  local cell = world:add_cell { shape = DISK, at = { 3, 3 }, material = sq.droplet { tension = 5, growth = 0.1 } }
  world:run { duration = 3 }
  t.close(cell.area, cell.rest_area, 0.04)
  world:minimize()
  t.near(flows.deformation(cell), 0, 1e-3)
  world:run { duration = 1 }
  assert(flows.deformation(cell) > 0.1)
end)

t.test("what a fluid cannot do with cells is refused by name", function()
  local function fails(change, ...)
    local world = sq.world { box = { 6, 6 } }
    local cell = world:add_cell { shape = DISK, at = { 3, 3 } }
    world:set_fluid { viscosity = 1, spacing = 0.25 }
    change(world, cell)
    t.fails(function() world:run { duration = 20 } end, ...)
  end
  fails(function(world) world.integrator.method = "langevin" end, '"verlet"', "coupled = false")
  fails(function(_, cell) cell.motility = 1 end, "nothing to crawl on")
  fails(function(_, cell) cell.inner_viscosity = 1e3 end, "within a factor of 100")
  fails(function(_, cell) cell:translate(0, -2.5) end, "bottom side", "put a wall there")
  fails(function(world) world:set_fluid { viscosity = 1, spacing = 0.02 } end, "give it more vertices")
end)

t.test("in violent flows nothing crosses, and cells keep their area", function()
  for seed = 1, 5 do
    assert(soaked.run(seed))
  end
end)
