-- Flows whose answers are known. Each takes the fluid's spacing, and returns what it measures over the
-- reference. The tests run them on coarse grids, and `make convergence` on several.
local sq = require "squishy"

local flows = {}

-- The walls lie between the rows of the grid, wherever those are.
local function gap(spacing, force)
  local world = sq.world { box = { 2, 3 }, periodic = "x" }
  local low =
    world:add_wall { points = { { 0, -1 }, { 2, -1 }, { 2, 0.43 }, { 0, 0.43 } }, closed = true, solid = true }
  local high = world:add_wall { points = { { 0, 4 }, { 2, 4 }, { 2, 2.61 }, { 0, 2.61 } }, closed = true, solid = true }
  return world:set_fluid { viscosity = 2, spacing = spacing, force = { force, 0 } }, low, high, 0.43, 2.18
end

-- The largest miss of a profile, over its peak; and 1 more.
local function worst(fluid, bottom, height, profile, peak)
  local most = 0
  for k = 1, 9 do
    local miss = (fluid:velocity(0.7, bottom + height * k / 10) - profile(k / 10)) / peak
    most = math.abs(miss) > math.abs(most) and miss or most
  end
  return 1 + most
end

function flows.poiseuille(spacing)
  local fluid, low, high, bottom, height = gap(spacing, 0.1)
  local peak = 0.1 * height ^ 2 / 16
  fluid:settle()
  return worst(fluid, bottom, height, function(s) return 4 * peak * s * (1 - s) end, peak),
    low:force() / (0.1 * height), high:force() / (0.1 * height)
end

function flows.couette(spacing)
  local world = sq.world { box = { 2, 3 }, periodic = "x" }
  local low = world:add_wall { from = { 0, 0.43 }, to = { 2, 0.43 } }
  world:add_wall { from = { 0, 2.61 }, to = { 2, 2.61 } }:set_velocity(0.3, 0)
  local fluid = world:set_fluid { viscosity = 2, spacing = spacing }
  fluid:settle()
  return worst(fluid, 0.43, 2.18, function(s) return 0.3 * s end, 0.3), low:force() / (2 * 2 * 0.3 / 2.18)
end

local SANGANI_ACRIVOS = { [0.1] = 24.83, [0.3] = 102.9 }

-- Their F is that of a mean pressure gradient on a whole square of the array.
function flows.cylinders(spacing, phi)
  local world = sq.world { box = { 1, 1 }, periodic = "xy" }
  world:add_wall { center = { 0.5, 0.5 }, radius = math.sqrt(phi / math.pi), solid = true }
  local fluid = world:set_fluid { viscosity = 1, spacing = spacing, force = { 0.01, 0 } }
  fluid:settle()
  return 0.01 / fluid:mean_velocity() / SANGANI_ACRIVOS[phi]
end

-- A steady shear of rate 1 in a fluid of viscosity 1, whose density is thus the Reynolds number.
function flows.sheared(width, height, spacing, density)
  local world = sq.world { box = { width, height }, periodic = "x" }
  world:enclose()
  world:wall("top"):set_velocity(height / 2, 0)
  world:wall("bottom"):set_velocity(-height / 2, 0)
  local fluid = world:set_fluid { viscosity = 1, density = density, spacing = spacing }
  fluid:settle()
  return world, fluid
end

local function vertices_for(perimeter, spacing) return 4 * math.ceil(perimeter / spacing / 4) end

-- (L - B) / (L + B) and the angle of L, from the second moments of the cell's area.
function flows.deformation(cell)
  local points, xx, yy, xy, cx, cy = cell:vertices(), 0, 0, 0, cell:center()
  for i, p in ipairs(points) do
    local q = points[i % #points + 1]
    local x0, y0, x1, y1 = p[1] - cx, p[2] - cy, q[1] - cx, q[2] - cy
    local cross = x0 * y1 - x1 * y0
    xx, yy = xx + cross * (x0 * x0 + x0 * x1 + x1 * x1), yy + cross * (y0 * y0 + y0 * y1 + y1 * y1)
    xy = xy + cross * (x0 * y0 + x1 * y1 + (x0 * y1 + x1 * y0) / 2)
  end
  local mean, half = (xx + yy) / 2, math.sqrt(((xx - yy) / 2) ^ 2 + xy ^ 2)
  local long, short = math.sqrt(mean + half), math.sqrt(mean - half)
  return (long - short) / (long + short), math.atan(2 * xy, xx - yy) / 2
end

-- Stiff against a stress of 1, and about as light as the fluid.
local function stiff(density)
  return sq.shell { young = 3000, width = 0.3, density = 2 * density, thickness = 0.02, k_contact = 100 }
end

-- The time from one upright pose to the next is half a period.
function flows.jeffery(spacing, size, density)
  size, density = size or 16, density or 0.05
  local world = flows.sheared(size, size, spacing, density)
  local shape = sq.shapes.ellipse { a = 1, b = 0.5, n = vertices_for(4.84, spacing) }
  local cell = world:add_cell { shape = shape, material = stiff(density), at = { size / 2, size / 2 }, angle = 2 }
  local times, last = {}, { 0, 2 }
  world:every(0.02, function()
    local now = { world.time, cell.angle }
    if math.cos(now[2]) * math.cos(last[2]) < 0 then
      times[#times + 1] = last[1] + (now[1] - last[1]) * math.cos(last[2]) / (math.cos(last[2]) - math.cos(now[2]))
    end
    last = now
    if times[2] then
      world:stop()
    end
  end)
  world:run { duration = 20 }
  return 2 * (times[2] - times[1]) / (2 * math.pi * 2.5)
end

function flows.drop(spacing, size, inner_viscosity)
  size = size or 16
  local world, tension = flows.sheared(size, size, spacing, 0.05), 20
  local cell = world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = vertices_for(2 * math.pi, spacing) },
    material = sq.droplet { tension = tension, density = 0.05, thickness = 0.02, inner_viscosity = inner_viscosity },
    at = { size / 2, size / 2 },
  }
  world:run { duration = 0.8 * (1 + (inner_viscosity or 1)) }
  return flows.deformation(cell) / (math.sqrt(cell.area / math.pi) / tension)
end

-- The excess of the walls' stress over the bare fluid's, which one disk in the middle of the gap makes.
function flows.einstein(spacing, size)
  size = size or 12
  local world = flows.sheared(size, size, spacing, 0.05)
  local shape = sq.shapes.circle { radius = 1, n = vertices_for(2 * math.pi, spacing) }
  local cell = world:add_cell { shape = shape, material = stiff(0.05), at = { size / 2, size / 2 }, spin = -0.5 }
  world:run { duration = 0.02 * size ^ 2 / 4 }
  local before, since = world:wall("bottom"):impulse(), world.time
  world:run { duration = 0.2 }
  local stress = (world:wall("bottom"):impulse() - before) / (world.time - since) / size
  return (stress - 1) / (2 * cell.area / size ^ 2)
end

-- A drop that is tense enough to be a rigid cylinder rises midway between two walls.
function flows.faxen(spacing, inner_viscosity)
  local width = 6
  local world, k = sq.world { box = { width, 3 * width }, gravity = { 0, -1 } }, 2 / width
  world:set_fluid { viscosity = 1, density = 0.5, spacing = spacing }
  local drop = world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = vertices_for(2 * math.pi, spacing) },
    material = sq.droplet { tension = 20, density = 0.4, thickness = 0.1, inner_viscosity = inner_viscosity },
    at = { width / 2, 1.5 * width },
  }
  world:run { duration = 0.06 * width ^ 2 }
  k = k * math.sqrt(drop.area / math.pi)
  local mobility = -math.log(k) - 0.9157 + 1.7244 * k ^ 2 - 1.7302 * k ^ 4 + 2.4056 * k ^ 6 - 4.5913 * k ^ 8
  return select(2, drop:velocity()) / (0.1 * drop.area * mobility / (4 * math.pi))
end

-- Couette's flow in two layers. A cup of radius 3 turns about a drop of radius 2, whose pinned core has radius 1.
-- Returns the spin of the drop's outline.
function flows.layers(spacing, inner_viscosity)
  local world, center = sq.world { box = { 6.5, 6.5 } }, { 3.27, 3.21 }
  world:add_wall { center = center, radius = 3, surface_speed = 0.3 }
  world:set_fluid { viscosity = 1, density = math.min(inner_viscosity, 1), spacing = spacing }
  local drop = world:add_cell {
    shape = sq.shapes.circle { radius = 2, n = vertices_for(4 * math.pi, spacing) },
    material = sq.droplet { tension = 2, density = 0.02, thickness = 0.1, inner_viscosity = inner_viscosity },
    at = center,
  }
  local core = world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = vertices_for(2 * math.pi, spacing) },
    material = sq.material { k_edge = 1, thickness = 0.1 },
    inside = drop,
    at = center,
  }
  for i = 1, core.n do
    core:pin(i)
  end
  world:run { duration = 3 }
  local per_radius2 = math.pi / drop.area
  local inner, outer = (math.pi / core.area - per_radius2) / inner_viscosity, per_radius2 - 1 / 9
  return drop.spin / (0.1 * inner / (inner + outer))
end

-- A slightly oval drop rounds off at the rate tension / (radius * the sum of the two viscosities).
function flows.rounding(spacing, inner_viscosity)
  local world, time = sq.world { box = { 12, 12 }, periodic = "xy" }, 1 + inner_viscosity
  world:set_fluid { viscosity = 1, density = 0.1 * math.min(time / 2, 4), spacing = spacing }
  local drop = world:add_cell {
    shape = sq.shapes.ellipse { a = 1.05, b = 1 / 1.05, n = vertices_for(2 * math.pi, spacing) },
    material = sq.droplet { tension = 1, density = 0.02, thickness = 0.1, inner_viscosity = inner_viscosity,
      remesh = { 0.5 * spacing, 1.3 * spacing } },
    at = { 6.03, 6.01 },
    angle = 0.4,
  }
  world:run { duration = 0.4 * time }
  local before = flows.deformation(drop)
  world:run { duration = 0.4 * time }
  return math.log(before / flows.deformation(drop)) / 0.4 * math.sqrt(drop.area / math.pi)
end

-- A slightly oval drop rings in a fluid of its own density and viscosity. Returns the frequency and the rate of decay.
-- They solve s^2 + w^2 (1 - 4 I2(z) K2(z)) = 0, with Rayleigh's w^2 = 3 tension / (density R^3) and z^2 = s R^2 / nu.
-- Here w = 1 and nu = 0.005, and the root is -0.0550 + 0.9500 i.
function flows.ringing(spacing)
  local world = sq.world { box = { 10, 10 }, periodic = "xy" }
  world:set_fluid { viscosity = 0.005, spacing = spacing }
  local drop = world:add_cell {
    shape = sq.shapes.ellipse { a = 1.02, b = 1 / 1.02, n = vertices_for(2 * math.pi, spacing) },
    material = sq.droplet { tension = 1 / 3, thickness = 0.1, remesh = { 0.5 * spacing, 1.3 * spacing } },
    at = { 5.03, 5.01 },
  }
  local last, times, slopes = { 0, 1 }, {}, {}
  world:every(0.05, function()
    local xx, yy = drop:shape_tensor()
    local now = { world.time, xx - yy }
    if now[2] * last[2] < 0 then
      local slope = (now[2] - last[2]) / (now[1] - last[1])
      times[#times + 1], slopes[#times + 1] = now[1] - now[2] / slope, slope
    end
    last = now
  end)
  world:run { duration = 13 }
  local period = times[4] - times[2]
  return 2 * math.pi / period * (drop.area / math.pi) ^ 0.75 / 0.9500, math.log(slopes[2] / slopes[4]) / period / 0.0550
end

-- A straight fibre is pulled along itself midway between two walls. The velocity has a kink at it,
-- which the grid smooths away, and its slip is to make up for that. Returns the mean over its places.
function flows.kink(spacing)
  local sum = 0
  for k = 1, 4 do
    local world, y = sq.world { box = { 8, 2 }, periodic = "x" }, 1 + spacing * (k - 2.5) / 4
    world:set_fluid { viscosity = 1, spacing = spacing }
    local material = sq.material { k_edge = 10, mass = 0.01, thickness = 1e-3 }
    local n = math.floor(8 / spacing + 0.5)
    local fibre = world:add_fiber { points = { { 0, y }, { 7.99, y } }, n = n, material = material }
    fibre:set_force(0.08, 0)
    world:run { duration = 4 }
    sum = sum + fibre:velocity() / (0.01 * y * (2 - y) / 2) / 4
  end
  return sum
end

local function tanh(x) return 1 - 2 / (math.exp(2 * x) + 1) end

-- The exact series for a rectangular duct: its mean speed, times the viscosity, over the gradient of the pressure.
function flows.permeability(width, height)
  local series = 0
  for n = 1, 199, 2 do
    series = series + tanh(n * math.pi * width / (2 * height)) / n ^ 5
  end
  return height ^ 2 / 12 * (1 - 192 * height / (math.pi ^ 5 * width) * series)
end

-- A channel 2 wide, under a ceiling. Returns the flux against that of a rectangular duct.
function flows.duct(spacing, height)
  local world = sq.world { box = { 4, 2 }, periodic = "x" }
  local fluid = world:set_fluid { viscosity = 2, spacing = spacing, gap = height, force = { 0.1, 0 } }
  fluid:settle()
  return fluid:mean_velocity() / (0.1 / 2 * flows.permeability(2, height))
end

-- Long waves run along both walls of a periodic channel of half-width 1. Returns the mean flux through
-- half of it, against the theory of lubrication.
function flows.peristalsis(spacing, phi, length)
  local world, c = sq.world { box = { length, 4 }, periodic = "x" }, 0.2
  for _, side in ipairs { -1, 1 } do
    world:add_wall { curve = function(s, time)
      return length * s, 2 + side * (1 + phi * sq.math.sin(2 * math.pi * (s - c * time / length)))
    end }
  end
  local fluid = world:set_fluid { viscosity = 1, spacing = spacing }
  world:run { duration = 4 }
  local sum, count = 0, 0
  world:every(0.25, function()
    for k = 0, 7 do
      local x = length * k / 8
      local half = 1 + phi * math.sin(2 * math.pi * (x - c * world.time) / length)
      sum, count = sum + fluid:flux({ x, 2 - half }, { x, 2 + half }) / 2, count + 1
    end
  end)
  world:run { duration = 4 }
  return sum / count / (3 * c * phi ^ 2 / (2 + phi ^ 2))
end

-- A membrane that bends easily and hardly stretches, with no rest shape of its own. Returns the least
-- and the last angle of its long axis, and how far its first vertex has gone round.
function flows.vesicle(spacing, inner_viscosity, duration)
  local world, n = flows.sheared(8, 8, spacing, 0.1), vertices_for(6.9, spacing)
  local edge = 6.9 / n
  local material =
    sq.material { k_edge = 100 / edge, mass = 0.03 * edge, thickness = 0.05, inner_viscosity = inner_viscosity }
  local cell = world:add_cell {
    shape = sq.shapes.ellipse { a = 1.45, b = 0.69, n = n },
    material = material,
    at = { 4, 4 },
    angle = 0.3,
  }
  world:add_law { name = "bending", on = "vertex", energy = function(v) return 0.25 * v.angle ^ 2 / edge end }
  local axis, round, least = 0.3, 0.3, 0.3
  world:every(0.05, function()
    local first, x, y = cell:vertices()[1], cell:center()
    axis = axis + (select(2, flows.deformation(cell)) - axis + math.pi / 2) % math.pi - math.pi / 2
    round = round + (math.atan(first[2] - y, first[1] - x) - round + math.pi) % (2 * math.pi) - math.pi
    least = math.min(least, axis)
  end)
  world:run { duration = duration }
  return least, axis, round - axis
end

return flows
