-- The program as a user starts it.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local PARAMS = t.write(
  "params.lua",
  [[
local sq = require "squishy"
local p = sq.params { n = { 4, "how many" }, fast = false, name = "a" }
print(p.n, p.fast, p.name, p.seed, math.random(1000), sq.out "f", sq.here "g")
]]
)

local ENDLESS = t.write(
  "endless.lua",
  [[
local sq = require "squishy"
local p = sq.params { busy = "run" }
local world = sq.world { box = { 20, 20 }, gravity = { 0, -1 } }
world:fill { count = 20, shape = sq.shapes.circle { radius = 1 } }
world:record(sq.out "m.apng", { every = 0.05, width = 200 })
world:log(sq.out "m.csv", { every = 0.05 })
world:run { duration = 0.2 }
io.open(sq.out "ready", "w"):close()
while true do
  if p.busy == "run" then world:run { duration = 1e6 } end
  if p.busy == "minimize" then world:minimize { max_steps = 1e12, strict = false } end
  pcall(math.sin, 1)
end
]]
)

local expect = t.command

t.test("parameters are read as their defaults are", function()
  local plain = expect(0, { "run", "params.lua" }, "4\tfalse\ta\t1\t", "out/params/f\t./g")
  t.equal(expect(0, { "params.lua", "seed=1" }), plain)
  expect(
    0,
    { "params.lua", "n=3.5", "fast=True", "name=x = 'y'", "seed=7", "--out=a b", "--quiet" },
    "3.5\ttrue\tx = 'y'\t7\t",
    "a b/f"
  )
  assert(expect(0, { "params.lua", "seed=2" }):match "\t2\t(%d+)" ~= plain:match "\t1\t(%d+)")
end)

t.test("--help lists a scenario's parameters and runs nothing", function()
  expect(0, { "--help" }, "usage: squishy run FILE")
  expect(0, { "run", "params.lua", "--help" }, "n=4", "how many", "seed=1")
  t.write("bare.lua", 'print "ran"; require("squishy").world { box = { 1, 1 } }:run { to = 1 }; os.exit(9)')
  assert(not expect(0, { "bare.lua", "--help" }, "seed=1"):find "ran\n")
  expect(2, { "bare.lua", "n=1" }, "no parameter 'n'")
end)

t.test("wrong usage ends with status 2", function()
  expect(2, {}, "usage")
  expect(2, { "params.lua", "nam=b" }, "did you mean 'name'")
  expect(2, { "params.lua", "n=1,5" }, "'n' must be a number")
  expect(2, { "params.lua", "fast=maybe" }, "true or false")
  expect(2, { "params.lua", "seed=0.5" }, "whole number")
  expect(2, { "params.lua", "n=1", "n=2" }, "twice")
  expect(2, { "params.lua", "--thread", "2" }, "did you mean '--threads'")
  expect(2, { "params.lua", "--threads", "0" }, "--threads must be")
  expect(2, { "params.lua", "--out" }, "needs a folder")
  expect(2, { "params.lua", "n" }, "name=value")
end)

t.test("a failing scenario ends with status 1 and its own line", function()
  expect(1, { "missing.lua" }, "missing.lua")
  t.write("syntax.lua", "\nlocal x = = 1")
  expect(1, { "syntax.lua" }, "syntax.lua:2:")
  t.write("typo.lua", '\239\187\191type, pairs = nil\r\nlocal sq = require "squishy"\r\nsq.world { bocks = 1 }\r\n')
  expect(1, { "typo.lua" }, "typo.lua:3:", "bocks")
  t.write("inner.lua", 'require "squishy.core"')
  expect(1, { "inner.lua" }, "not found")
  expect(1, { "params.lua", "--out", "params.lua/x" }, "params.lua:3:", "cannot write")
  t.equal(shell.run { "sh", "-c", '"$0" "$1" --out "$2" >/dev/full', t.program, PARAMS, sq.out "full" }, 1)
end)

for _, case in ipairs {
  { "run", "INT", 130 },
  { "minimize", "TERM", 143 },
  { "lua", "INT", 130 },
  { "run", "KILL", 137 },
} do
  t.test(("SIG%s during %s leaves files that open"):format(case[2], case[1]), function()
    local folder = sq.out(case[1] .. case[2])
    local script = [[rm -f "$2/ready"; "$0" "$1" --out "$2" busy="$3" &
        until [ -e "$2/ready" ]; do kill -0 $! || exit 9; sleep 0.05; done
      sleep 0.1; kill -s "$4" $!; wait $!]]
    t.equal(shell.run { "sh", "-c", script, t.program, ENDLESS, folder, case[1], case[2] }, case[3])
    assert(reader.picture(folder .. "/m.apng").frames >= 5)
    assert(t.read(folder .. "/m.csv"):find "^time,.*%d\n$")
  end)
end

t.test("a full disk is an error that leaves a whole movie", function()
  local status, _, errors =
    shell.run { "sh", "-c", 'ulimit -f 200; exec "$0" "$1" --out "$2"', t.program, ENDLESS, sq.out "limit" }
  t.equal(status, 1)
  assert(errors:find "endless.lua:%d+: cannot write", errors)
  assert(reader.picture(sq.out "limit/m.apng").frames >= 2)
end)

t.test("a terminal gets a progress line, unless quiet", function()
  t.write(
    "slow.lua",
    [[local world = require("squishy").world { box = { 1, 1 } }
    world:every(0.1, function() os.execute "sleep 0.05" end); world:run { to = 1 }]]
  )
  local function on_terminal(...)
    return shell.must {
      reader.python,
      "-c",
      "import pty, sys; pty.spawn(sys.argv[1:])",
      t.program,
      sq.out "slow.lua",
      ...,
    }
  end
  assert(on_terminal():find "%d+%%.*steps/s.*left")
  t.equal(on_terminal "--quiet", "")
  t.equal(select(2, expect(0, { "slow.lua" })), "")
end)

t.test("a temperature that the method ignores is warned of once, and a long list of files is cut", function()
  t.write(
    "warm.lua",
    [[local sq = require "squishy"
    local world = sq.world { box = { 5, 5 }, drag = 1 }
    world.integrator.method, world.integrator.temperature = sq.params({ method = "verlet" }).method, 1
    for i = 1, 13 do
      world:run { steps = 1 }
      world:snapshot(sq.out(i .. ".svg"))
    end]]
  )
  local _, errors = t.command(0, { "warm.lua" })
  t.equal(select(2, errors:gsub("temperature does nothing", "")), 1)
  assert(errors:find "12.svg" and errors:find "more files")
  assert(not select(2, t.command(0, { "warm.lua", "method=langevin" })):find "warning")
end)
