-- The benchmark's worlds, of side x side cells. The baseline builds them too, so they use only the
-- calls that it has.
local sq = require "squishy"
package.path = package.path .. ";" .. sq.here "../lua/?.lua"
local dense = require "dense"

local workloads = { folder = sq.out "." } -- which keeps packings from one study to the next

function workloads.with(constants, world)
  for _, cell in ipairs(world:cells()) do
    for name, value in pairs(constants) do
      cell[name] = value
    end
  end
  return world
end

function workloads.with_laws(laws, world)
  for _, law in ipairs(laws) do
    law.name = "on_" .. law.on
    world:add_law(law)
  end
  return world
end

function workloads.dense(side) return dense.world(side) end

function workloads.granular(side) return workloads.with({ friction = dense.friction }, dense.world(side)) end

function workloads.replaced(side)
  return workloads.with_laws({
    { on = "edge", replace = true, energy = function(e) return 50 * (e.length - e.rest_length) ^ 2 end },
    { on = "angle", replace = true, energy = function(v) return 50 * (v.angle - v.rest_angle) ^ 2 end },
    { on = "cell", replace = true, energy = function(c) return 0.05 * (c.area - c.rest_area) ^ 2 end },
  }, dense.world(side))
end

-- Gives a world the automatic step and drag, and squeezes it to a packing fraction of 0.97.
function workloads.squeeze(world)
  world.integrator.dt, world.drag = "auto", 0.1
  local Lx, Ly = world:box()
  world:deform(function(t) return Lx * math.exp(-t / 1000), Ly * math.exp(-t / 1000) end)
  repeat
    world:run { steps = 20 }
  until world:packing_fraction() >= 0.97
  world:deform(nil)
  return world
end

function workloads.squeezed(side)
  local path = ("%s/packed-%d.sq"):format(workloads.folder, side)
  local saved <close> = io.open(path)
  if not saved then workloads.squeeze(dense.world(side, { contact = "smooth" })):save(path) end
  return sq.load(path)
end

function workloads.shear(world)
  world:deform(function(t) return nil, nil, 1e-3 * t end)
  world:run { steps = 512 }
  return world
end

function workloads.packed(side) return workloads.shear(workloads.squeezed(side)) end

function workloads.sticky(side) return workloads.with({ friction = 0.5, adhesion = 0.1 }, workloads.packed(side)) end

-- Drops that grow from one, and divide. Inertia takes them to their number, and they then go on
-- without it. A turn lasts from one round of divisions to the next.
function workloads.colony(side)
  local cycle, size = 40, 2.8 * side + 6
  local world = sq.world { box = { size, size }, drag = math.min(0.3, 150 / side ^ 2), seed = 1 }
  local shape = sq.shapes.circle { radius = 1, n = 20 }
  local function start(cell) cell.growth = math.log(2) / cycle * (0.7 + 0.6 * world:random()) end
  local material = sq.droplet {
    tension = 1, bulk = 100, thickness = 0.15, k_contact = 200, adhesion = 0.5, damping = 2,
  }
  start(world:add_cell { shape = shape, material = material, at = { size / 2, size / 2 } })
  world:every(cycle / 100, function()
    for _, cell in ipairs(world:cells()) do
      for _, daughter in ipairs(cell.rest_area > 1.5 * shape.area and { cell:divide() } or {}) do
        start(daughter)
      end
    end
  end)
  while world.cell_count < side ^ 2 do
    world:run { duration = cycle / 100 }
  end
  workloads.with({ damping = 0 }, world).integrator.method = "overdamped"
  return world, { duration = cycle / 100 }
end

return workloads
