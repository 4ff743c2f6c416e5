-- What the Hessian and the modes cost: squishy run tests/bench/modes.lua --threads 1
local sq = require "squishy"
local measure = require "measure"
local reader = require "reader"
local shell = require "shell"
local workloads = require "workloads"

local p = sq.params { side = 32, turns = 3 }

local function cpu_seconds(fn, ...)
  collectgarbage()
  return measure.cpu_seconds(fn, ...)
end

local large = workloads.squeezed(p.side)
local function report(label, fn, ...)
  local arguments = { ... }
  measure.report(label, "%.0f steps", measure.typical(function()
    return cpu_seconds(fn, table.unpack(arguments)) / measure.step(large, 200)
  end, p.turns))
end

measure.section "Modes"
report(("the Hessian of %d packed cells, as lists"):format(p.side ^ 2), sq.analysis.hessian, large)
report("the same, written to a file", sq.analysis.hessian, large, sq.out "large.mtx")
local function fill_lists(count)
  local rows, columns, values = {}, {}, {}
  for k = 1, count do
    rows[k], columns[k], values[k] = k, k, 0.5
  end
  return rows, columns, values
end
local entries = #sq.analysis.hessian(large).values
report("a Lua loop that only fills three lists of that length", fill_lists, entries)

-- scipy calls the same routine of the system's LAPACK, on the same matrix.
local LAPACK = [[
import sys, time, scipy.io, scipy.linalg
matrix = scipy.io.mmread(sys.argv[1]).toarray(order="F")
started = time.process_time()
scipy.linalg.lapack.dsyevd(matrix, overwrite_a=True)
print(time.process_time() - started)]]

local small = sq.world { box = { 24, 24 }, periodic = "xy" }
small:fill { count = 64, shape = sq.shapes.circle { radius = 1, n = 24 } }
small:jam { pressure = 1e-2 }
sq.analysis.hessian(small, sq.out "small.mtx")
measure.report("all modes of 64 cells of 24 vertices", "%.2f times as long as LAPACK alone", measure.typical(function()
  local theirs = shell.must { "env", "OPENBLAS_NUM_THREADS=1", reader.python, "-c", LAPACK, sq.out "small.mtx" }
  return cpu_seconds(sq.analysis.modes, small) / tonumber(theirs)
end, 1))
