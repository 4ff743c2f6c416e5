-- The cost of nuclei, remeshing, fields and a budget on the packed workload, as ratios of CPU time taken in
-- turns. Run it with --threads 1.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"
local measure = require "measure"

local p = sq.params { side = 32, turns = 21 }

local function sheared(change)
  local world = dense.world(p.side, { contact = "smooth" })
  change(world)
  local Lx, Ly = world:box()
  world.integrator.dt, world.drag = "auto", 0.1
  world:deform(function(t) return Lx * math.exp(-t / 1000), Ly * math.exp(-t / 1000) end)
  repeat
    world:run { steps = 20 }
  until world:packing_fraction() >= 0.97
  world:deform(nil)
  world:deform(function(t) return nil, nil, 1e-3 * t end)
  world:run { steps = 500 }
  return world
end

local plain, radius = sheared(function() end), dense.radius

local function seconds(world)
  local started = os.clock()
  world:run { steps = 256 }
  return os.clock() - started
end

local function compare(name, change, other)
  local world, ratios = sheared(change), {}
  for i = 1, p.turns do
    ratios[i] = seconds(world) / seconds(other or plain)
  end
  print(("%-66s %.2fx"):format(name, measure.median(ratios)))
end

local SMALL = {
  shape = sq.shapes.circle { radius = radius / 2, n = dense.n },
  material = sq.material { k_edge = 100, k_bend = 25, k_area = 0.1 },
}

local function add_nuclei(world)
  for _, cell in ipairs(world:cells()) do
    world:add_cell { shape = SMALL.shape, material = SMALL.material, at = { cell:center() }, inside = cell }
  end
end

local function add_small_cells(world)
  local Lx, Ly = world:box()
  world:set_box(1.7 * Lx, 1.7 * Ly)
  world:fill { count = world.cell_count, shape = SMALL.shape, material = SMALL.material }
end

compare("packed with a nucleus in each cell, over as many such cells beside", add_nuclei, sheared(add_small_cells))
compare("packed with idle remeshing, over packed", function(world)
  for _, cell in ipairs(world:cells()) do
    cell.remesh = { 0.1, 10 }
  end
end)
compare("packed with a field that cells feed on, over packed", function(world)
  world:add_field {
    name = "food", diffusion = 100, spacing = radius / 2, value = 1,
    source = function(c) return -0.01 * c.food end,
  }
end)
compare("the same by their areas, with a property that counts the uptake", function(world)
  local function uptake(c) return 0.003 * c.area / radius ^ 2 * c.food end
  world:add_field {
    name = "food", diffusion = 100, spacing = radius / 2, value = 1,
    source = function(c) return -uptake(c) end,
  }
  world:add_property { name = "eaten", rate = uptake }
end)
compare("packed with an energy budget, over packed", function(world) world:budget() end)
