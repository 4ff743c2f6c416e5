-- The cost of signalling on the packed workload, as ratios of CPU time taken in turns. Run it with --threads 1.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"
local measure = require "measure"

local p = sq.params { side = 16, turns = 15 }

local packed = dense.world(p.side, { contact = "smooth" })
local Lx, Ly = packed:box()
packed.integrator.dt, packed.drag = "auto", 0.1
packed:deform(function(t) return Lx * math.exp(-t / 1000), Ly * math.exp(-t / 1000) end)
repeat
  packed:run { steps = 20 }
until packed:packing_fraction() >= 0.97

local function sheared(change)
  local world = packed:clone()
  change(world)
  world:deform(function(t) return nil, nil, 1e-3 * t end)
  world:run { steps = 512 }
  return world
end

local function seconds(world)
  local started = os.clock()
  world:run { steps = 256 }
  return os.clock() - started
end

local function compare(name, change)
  local world, plain, ratios = sheared(change), sheared(function() end), {}
  for i = 1, p.turns do
    ratios[i] = seconds(world) / seconds(plain)
  end
  print(("%-66s %.2fx"):format(name, measure.median(ratios)))
end

local function delta_notch(world, more)
  local delta = world:add_property { name = "delta", noise = more.noise }
  world:add_property { name = "notch", default = 0.5, drives = more.drives, rate = function(c)
    return 0.01 * (c.neighbours.delta ^ 2 / (0.01 + c.neighbours.delta ^ 2) - c.notch)
  end }
  delta:set_rate(function(c) return 0.01 * (1 / (1 + 100 * c.notch ^ 2) - c.delta) end)
  for _, cell in ipairs(world:cells()) do
    cell:set("delta", world:random())
  end
end

compare("packed with Delta and Notch, over packed", function(world) delta_notch(world, {}) end)
compare("the same with noise", function(world) delta_notch(world, { noise = 1e-3 }) end)
compare("the same without noise, but with Notch driving the tension", function(world)
  delta_notch(world, { drives = "tension" })
end)
compare("packed with a protein that diffuses along outlines, over packed", function(world)
  world:add_property { name = "protein", on = "edge", diffusion = 0.1 }
  for _, cell in ipairs(world:cells()) do
    cell:set("protein", 1, 1)
  end
end)
