-- Ordinary scenes that are slow without a method of their own. scenarios.lua runs each in two
-- programs, so they use only calls that every release has. Each prints its cost first.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"
local measure = require "measure"
local polygons = require "polygons"

local p = sq.params { scene = "overdamped" }

local CIRCLE = sq.shapes.circle { radius = 1 }

local function cpu_seconds(fn, ...)
  local started = os.clock()
  local result = fn(...)
  return os.clock() - started, result
end

local function outcome(seconds, result) return seconds, result.converged and "converged" or "unconverged" end

local scenes = {}

-- Inertia brings the cells down to where half of them have landed.
function scenes.overdamped()
  local world = sq.world { box = { 20, 30 }, gravity = { 0, -1 }, drag = 0.5, seed = 1 }
  world:enclose()
  world:fill { count = 60, shape = CIRCLE }
  world:run { duration = 6 }
  world.integrator.method = "overdamped"
  world:run { duration = 0.02 }
  return (cpu_seconds(world.run, world, { duration = 0.2 }))
end

local function falling(walls)
  local world = sq.world { box = { 400, 400 }, gravity = { 0, -1 }, drag = 0.5, seed = 1 }
  local shape = sq.shapes.circle { radius = 0.8, n = 16 }
  world:fill { count = 200, shape = shape, material = sq.materials.soft, region = { 0, 300, 60, 360 } }
  for i = 1, walls do
    world:add_wall { center = { 4 * (i % 100), 2 * (i // 100) }, radius = 0.3 }
  end
  return world
end

-- The time of the first world over that of the second.
local function slowdown(world, plain, run)
  local ratios = {}
  for i = 1, 9 do
    ratios[i] = cpu_seconds(world.run, world, run) / cpu_seconds(plain.run, plain, run)
  end
  return measure.median(ratios)
end

function scenes.many_walls() return slowdown(falling(10000), falling(0), { steps = 200 }) end

function scenes.fast_wall()
  local world = falling(1)
  world:walls()[1]:set_velocity(100, 0)
  return slowdown(world, falling(1), { duration = 0.5 })
end

function scenes.voronoi()
  local world = sq.world { box = { 200, 200 }, periodic = "xy", seed = 1 }
  world:fill { count = 4000, shape = sq.shapes.circle { radius = 1, n = 16 } }
  return cpu_seconds(sq.analysis.voronoi, world), ("%.0f MB"):format(measure.peak_bytes() / 1e6)
end

function scenes.jam()
  local sum = 0
  for seed = 1, 3 do
    local world = polygons { cells = 64, ratio = 1.14, seed = seed }
    sum = sum + cpu_seconds(world.jam, world)
  end
  return sum
end

function scenes.jam_buckled()
  local world = sq.world { box = { 26, 26 }, periodic = "xy", seed = 1 }
  world:fill {
    count = 8,
    shape = function(i) return sq.shapes.regular { n = i % 2 == 0 and 12 or 17, asphericity = 1.06 } end,
    material = sq.material { k_edge = 1, k_area = 0.05, k_bend = 0.01, thickness = 1 },
  }
  return outcome(cpu_seconds(world.jam, world, { pressure = 1e-6, max_steps = 2e6, strict = false }))
end

function scenes.inflate()
  local world = sq.world { box = { 20, 20 }, periodic = "xy", drag = 0.5, seed = 1 }
  world:fill { count = 40, shape = CIRCLE }
  return (cpu_seconds(world.inflate, world, { packing_fraction = 0.99 }))
end

-- In steps of the dense world.
function scenes.csv_frame()
  local world, ratios = dense.world(16), {}
  local recorder = world:record(sq.out "vertices.csv", { vertices = true })
  for i = 1, 9 do
    local step = cpu_seconds(world.run, world, { steps = 200 }) / 200
    ratios[i] = cpu_seconds(recorder.capture, recorder) / step
  end
  return measure.median(ratios)
end

-- The time of 2000 calls on a resumable world over that of 200.
local function tenfold(call)
  local function seconds(count)
    os.remove(sq.out(count .. ".sq"))
    local world = sq.resume(sq.out(count .. ".sq"), function() return sq.world { box = { 6, 6 } } end)
    return (cpu_seconds(function()
      for i = 1, count do
        world[call](world, i, function() world:set_gravity(0, -1 / i) end)
      end
      world:checkpoint()
    end))
  end
  local few = seconds(200)
  return seconds(2000) / few
end

function scenes.many_at() return tenfold "at" end

function scenes.many_once() return tenfold "once" end

print(scenes[p.scene]())
