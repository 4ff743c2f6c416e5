-- The Python package, whose tests are in tests/python.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local ROOT = shell.must({ "realpath", sq.here "../.." }):sub(1, -2)

local status, output, errors = shell.run {
  "env", "-C", sq.out ".",
  "SQUISHY_PROGRAM=" .. t.program, "PYTHONPATH=" .. ROOT .. "/src/python", "PYTHONDONTWRITEBYTECODE=1",
  "OPENBLAS_NUM_THREADS=1",
  reader.python, ROOT .. "/tests/python/main.py", t.only,
}
io.write(output)
assert(status == 0, errors)
