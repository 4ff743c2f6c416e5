-- The long studies of size: a million cells, a colony of ten thousand, and a sweep of as many runs.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local polygons = require "polygons"
local shell = require "shell"

local p = sq.params { program = "build/squishy", baseline = "build/squishy", side = 1000, colony = 100, runs = 10000 }

local function vertex_step(world)
  world:run { steps = 1 }
  return measure.step(world, 100) / world.vertex_count
end

measure.section "Very large jobs"
local world = dense.world(p.side)
local ratio = vertex_step(world) / vertex_step(dense.world(32))
measure.report(("a vertex-step of %d dense cells, against 1024"):format(p.side ^ 2), "%.2f times as long", ratio)
measure.report("their memory", "%.0f bytes a vertex", measure.peak_bytes() / world.vertex_count)

world = sq.world { box = { 15 * p.side, 15 * p.side }, periodic = "xy", drag = 0.1 }
collectgarbage()
collectgarbage()
local seconds = measure.cpu_seconds(function()
  local material = sq.material { k_edge = 100, k_bend = 100, k_area = 0.1 }
  world:fill { count = p.side ^ 2, shape = sq.shapes.regular { n = dense.n }, material = material }
  world:run { steps = 1 }
end)
measure.report("filling a box with as many", "%.0f steps", seconds / measure.step(world, 20))

do
  local theirs <close> = measure.worker(p.baseline, "colony", { side = p.colony })
  local ours <close> = measure.worker(p.program, "colony", { side = p.colony })
  measure.report(("an overdamped colony that has grown to %d cells"):format(p.colony ^ 2),
    "%.2f times as fast as the baseline",
    measure.typical(function() return theirs.turn() / ours.turn() end, 5))
end

local function jam(method)
  local packing = polygons { cells = 64, ratio = 1.14, seed = 1 }
  return measure.cpu_seconds(packing.jam, packing, { method = method })
end
measure.report("`jam` of 64 cells", "%.0f times as fast as FIRE with bisection", jam "fire" / jam "lbfgs")

local script, folder = sq.out "empty.lua", sq.out "sweep"
assert(io.open(script, "w")):write('require "squishy"\n'):close()
shell.must { "rm", "-rf", folder }
seconds = measure.seconds(function()
  shell.must { p.program, "sweep", script, "seed=1:" .. p.runs, "--jobs", 1, "--out", folder }
end)
measure.report(("a sweep of %d empty runs"):format(p.runs), "%.0f ms a run", 1e3 * seconds / p.runs)
shell.must { "rm", "-rf", folder }
