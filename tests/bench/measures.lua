-- What it costs to measure a world, to record it, and to call back from it.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local workloads = require "workloads"

local p = sq.params { side = 32, turns = 41 }
measure.turns = p.turns

local world, before = workloads.packed(p.side), workloads.squeezed(p.side)
local cells = world:cells()

local function report(label, fn, of) measure.report(label, "%.2g steps", measure.in_steps(of or world, fn, 11)) end
local function report_long(label, fn, of) measure.report(label, "%.0f steps", measure.in_steps(of or world, fn, 5)) end

measure.section "Measurements and output, on packed cells"
report("`world:stress`", function() world:stress() end)
report("`cell:stress` of every cell", function()
  for _, cell in ipairs(cells) do
    cell:stress()
  end
end)
report_long("`world:contacts`", function() world:contacts() end)
report_long("`sq.analysis.fields`", function() sq.analysis.fields(world) end)
report_long("`sq.analysis.voronoi`", function() sq.analysis.voronoi(world) end)
report_long("`sq.analysis.d2min`", function() sq.analysis.d2min(world, before) end)
report_long("a snapshot as `.npz`", function() world:snapshot(sq.out "packed.npz") end)
report_long("saving", function() world:save(sq.out "saved.sq") end)
report_long("loading", function() sq.load(sq.out "saved.sq") end)
local vertices = world:record(sq.out "vertices.csv", { vertices = true, every = 1e9 })
report_long("a CSV frame with `vertices = true`", function() vertices:capture() end)

local small = workloads.packed(10)
local width = small:box()
local movie = small:record(sq.out "packed.apng", { color = "pressure", view = { 0, 0, width, width }, every = 1e9 })
report_long("an 800 × 800 movie frame of 100 cells", function() movie:capture() end, small)

local watched = dense.world(10)
watched:on_step(function() end)
measure.report("an empty `on_step` callback, on 100 dense cells", "%.2f times as long",
  measure.ratio(watched, dense.world(10)))
