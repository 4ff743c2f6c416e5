-- Arrays and missing values among the results, a sweep's summary and ranges, and standard input.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function scenario(name, text) t.write(name .. ".lua", 'local sq = require "squishy"\n' .. text) end
local function exists(name) return shell.run { "test", "-e", sq.out(name) } == 0 end
local function numpy(name, expression)
  local code = "import numpy, sys; a = numpy.load(sys.argv[1]); print(" .. expression .. ", end='')"
  return shell.must { reader.python, "-c", code, sq.out(name) }
end

t.test("arrays go to result.npz as they were when given, and a missing value is an empty field", function()
  scenario("a", [[
    local curve = { 1, 0 / 0, 2.5 }
    sq.result { curve = curve, rate = 0 / 0, ok = false }
    curve[1] = 9
    sq.result { grid = { { 1, 2, 3 }, { 4, 5, 6 } }, none = {} }
    sq.result { last = 1 }]])
  t.command(0, { "a.lua" })
  t.equal(t.read(sq.out "out/a/result.csv"), "last,ok,rate\n1,false,\n")
  t.equal(
    numpy("out/a/result.npz", "{k: a[k].tolist() for k in a}"),
    "{'curve': [1.0, nan, 2.5], 'grid': [[1, 2, 3], [4, 5, 6]], 'none': []}"
  )
end)

t.test("an earlier run's arrays go, and a scenario's own result.npz stays", function()
  scenario("b", [[
    local kind = sq.params { kind = "array" }.kind
    if kind == "own" then sq.write(sq.out "result.npz", { mine = 1 }) end
    if kind == "array" or kind == "replaced" then sq.result { x = { 1 } } end
    if kind ~= "array" and kind ~= "none" then sq.result { x = 2 } end]])
  for _, kind in ipairs { "number", "replaced", "none", "own" } do
    t.command(0, { "b.lua" })
    assert(exists "out/b/result.npz")
    t.command(0, { "b.lua", "kind=" .. kind, "--out=out/b" })
    t.equal(exists "out/b/result.npz", kind == "own")
  end
end)

t.test("what is no result is refused by its place", function()
  local loop = {}
  loop[1] = loop
  t.fails(function() sq.result { x = 1 / 0 } end, "'x'", "0/0 for a missing one")
  t.fails(function() sq.result { x = { 1, "2" } } end, "'x'[2]")
  t.fails(function() sq.result { x = { { 1, 2 }, { 3 } } } end, "'x'[2] must be a list of 2")
  t.fails(function() sq.result { x = { a = 1 } } end, "must be a list")
  t.fails(function() sq.result { x = loop } end, "8 dimensions")
end)

t.test("a resumed run keeps its arrays and missing values", function()
  scenario("r", [[
    local world = sq.resume(sq.out "s.sq", function() return sq.world { box = { 4, 4 } } end)
    world:run { to = 1 }
    sq.result { early = { 1, 0 / 0 }, gone = 0 / 0 }
    world:run { to = 2 }
    assert(io.open "go", "not yet")
    world:run { to = 3 }
    sq.result { late = { 3 } }]])
  t.command(1, { "r.lua" }, "not yet")
  t.write("go", "")
  t.command(0, { "r.lua", "--resume" })
  t.equal(numpy("out/r/result.npz", "{k: a[k].tolist() for k in a}"), "{'early': [1.0, nan], 'late': [3]}")
end)

t.test("the summary has the mean, standard error and count of what is there", function()
  scenario("s", [[
    local p = sq.params { a = 1, on = true }
    assert(p.seed < 5)
    local clogged = p.seed > p.a
    sq.result { big = 1e9 + p.seed, rate = clogged and 0 / 0 or p.seed, clogged = clogged, word = "x" }
    sq.result { curve = { p.seed, p.a } }]])
  t.command(1, { "sweep", "s.lua", "seed=1:5", "on=false", "a=0,1,3" }, "12 ok, 3 failed")
  local runs, columns = reader.csv(sq.out "out/s/results.csv")
  t.equal(table.concat(columns, " "), "seed on a status big clogged rate word message folder")
  assert(runs[1].rate == "" and runs[1].big == 1e9 + 1 and runs[2].rate == 1)
  local rows, names = reader.csv(sq.out "out/s/summary.csv")
  assert(#rows == 3 and #names == 11 and rows[3].on == "false" and rows[3].a == 3)
  t.close(rows[1]["big.mean"], 1e9 + 2.5, 1e-15)
  t.close(rows[1]["big.error"], math.sqrt(5 / 12), 1e-9)
  assert(rows[1]["rate.mean"] == "" and rows[1]["rate.count"] == 0 and rows[1]["big.count"] == 4)
  assert(rows[2]["rate.mean"] == 1 and rows[2]["rate.error"] == "" and rows[2]["rate.count"] == 1)
  t.close(rows[3]["rate.error"], math.sqrt(1 / 3), 1e-14)
  t.close(rows[3]["clogged.mean"], 0.25, 1e-14)
  local elements = reader.csv(sq.out "out/s/summary_arrays.csv")
  assert(#elements == 6 and elements[5]["result.name"] == "curve[1]" and elements[5]["result.mean"] == 2.5)
  assert(elements[6]["result.mean"] == 3 and elements[6]["result.error"] == 0)
end)

t.test("a logarithmic range has equal ratios, and a finer one finds its runs", function()
  scenario("l", "sq.params { rate = 1 }")
  local function rates(range)
    t.command(0, { "sweep", "l.lua", "rate=" .. range })
    local values = {}
    for i, row in ipairs(reader.csv(sq.out "out/l/results.csv")) do
      values[i] = row.rate
    end
    return values
  end
  t.equal(table.concat(rates "1e-4:1e-1:log4", " "), "0.0001 0.001 0.01 0.1")
  for i, rate in ipairs(rates "1e-4:1e-1:log7") do
    t.close(rate, 10 ^ (-4.5 + i / 2), 1e-11)
  end
  t.equal(select(2, shell.must({ "ls", sq.out "out/l" }):gsub("rate=", "")), 7)
  t.equal(table.concat(rates "0,-64:-8:log4", " "), "0 -64 -32 -16 -8")
  for _, range in ipairs { "0:1:log3", "-1:1:log3", "1:2:log1", "1:2:log", "1:2:log2.5", "1:2:log99999999999" } do
    t.command(2, { "sweep", "l.lua", "rate=" .. range }, range)
  end
end)

t.test("a check judges an array by the element that moved most", function()
  scenario("c", [[
    local n = sq.world { box = { 4, 4 } }:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 2, 2 } }.n
    sq.result { moves = { 1, n, 0 / 0 }, stays = { 1e-9 * n, 1 }, missing = 0 / 0 }]])
  t.command(0, { "check", "c.lua" }, "Refine the vertices: that moved moves[2] by")
end)

local function piped(text, ...)
  t.write("input", text)
  return shell.run { "env", "-C", sq.out ".", "sh", "-c", '"$0" "$@" <input', t.program, ... }
end

t.test("run - reads standard input, as it would a file", function()
  local text = '\xEF\xBB\xBF#!/usr/bin/env squishy\nlocal sq = require "squishy"\n'
    .. "local p = sq.params { a = 1 }\nsq.result { a = p.a }\nassert(p.a < 5, 'too much')"
  t.equal(piped(text, "run", "-", "a=2"), 0)
  assert(t.read(sq.out "out/stdin/result.csv") == "a\n2\n" and t.read(sq.out "out/stdin/provenance.lua") == text)
  t.equal(select(3, piped(text, "-", "a=7")), "squishy: stdin:5: too much\n")
  assert(select(3, piped("", "run", "-")):find "no scenario on standard input")
  assert(select(3, piped(string.dump(function() end), "run", "-")):find "binary chunk")
  t.equal(piped(text, "sweep", "-", "a=1,2"), 2)
end)

t.test("a scenario from standard input resumes, with its callbacks", function()
  local text = [[
    local sq = require "squishy"
    local world, calls = sq.resume(sq.out "s.sq", function() return sq.world { box = { 4, 4 } } end), 0
    world:every(0.25, function() calls = calls + 1 assert(world.time < 1.6 or io.open "on") end)
    world:run { to = 3 }
    print(calls)]]
  t.equal(piped(text, "-", "--out=piped"), 1)
  t.write("on", "")
  local status, output, errors = piped(text, "-", "--out=piped", "--resume")
  assert(status == 0, errors)
  t.equal(output, select(2, piped(text, "-", "--out=whole")))
end)

local function squeezed(...)
  local path = shell.must({ "realpath", sq.here "../../scenarios/squeeze.lua" }):sub(1, -2)
  t.command(0, { path, ... })
  return reader.csv(sq.out "out/squeeze/squeeze.csv")
end

t.test("squeeze: an empty capsule starts as a thin ring between two point loads", function()
  local row = squeezed("bulk=0", "width=2e-5", "strain=0.002", "samples=1", "pictures=no")[1]
  local bending = 5e4 * 1e-3 * 2e-5 ^ 3 / 12
  t.close(row.force, row.displacement * bending / (math.pi / 4 - 2 / math.pi) / 1e-3 ^ 3, 0.01)
end)

t.test("squeeze: a thin, full capsule takes the shape of a stadium", function()
  local rows = squeezed("bulk=1e3", "young=1e7", "width=2e-6", "n=128", "samples=10")
  assert(reader.picture(sq.out "out/squeeze/squeeze.apng").frames == 10)
  local young_width, bulk, radius, gap = 20, 1e3, 1e-3, 1e-3
  local function imbalance(flat) -- Laplace's law at the round ends
    local pressure = bulk * (1 - (flat * gap + math.pi * gap ^ 2 / 4) / (math.pi * radius ^ 2))
    return pressure * gap / 2 - young_width * ((2 * flat + math.pi * gap) / (2 * math.pi * radius) - 1), pressure
  end
  local flat = imbalance(0) / (imbalance(0) - imbalance(1))
  t.close(rows[10].force, select(2, imbalance(flat)) * flat * 1e-3, 0.01)
end)
