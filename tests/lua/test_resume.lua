local sq = require "squishy"
local t = require "harness"
local kills = require "kills"
local scripts = require "scripts"
local shell = require "shell"

t.test("a run killed at random moments ends with the files of an unbroken one", function()
  local reference, seconds = kills.reference(t.program)
  local count = 0
  for seed = 1, 4 do
    count = count + kills.trial(t.program, reference, seconds, seed)
  end
  assert(count >= 4)
  shell.must { t.program, sq.here "resumable.lua", "--out", sq.out "broken", "--resume" }
  shell.must { "diff", "-r", "-x", "state.sq", reference, sq.out "broken" }
end)

-- A scenario with `middle` at its top level, which saves at time 1 and fails then if `crash` exists.
local function script(name, middle)
  shell.must { "touch", sq.out "crash" }
  return t.write(name .. ".lua", [[
local sq = require "squishy"
local p = sq.params { load = 1 }
local world = sq.resume(sq.out "state.sq", function()
  print "built"
  local w = sq.world { box = { 5, 5 }, drag = 1 }
  w:enclose()
  w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 2, 2 } }
  return w
end)
]] .. middle .. [[

world:at(1, function() world:checkpoint() end)
world:at(1.1, function() assert(not os.remove "crash", "crashed") end)
world:run { to = 2 }
print("done", world.time)
]]):match "[^/]*$"
end

t.test("an unfinished run is not overwritten, nor resumed with other parameters", function()
  local file = script("guard", "")
  t.command(1, { file, "--resume" }, "crashed")
  t.command(0, { "info", "out/guard/state.sq" }, "unfinished", "load=1")
  t.command(1, { file, "load=3" }, "--resume")
  t.command(1, { file, "--resume", "load=2" }, "load = 1", "now it is 2")
  t.command(1, { file, "--resume", "seed=2" }, "seed")
  assert(t.read(sq.out "out/guard/provenance.txt"):find "load=1\n  seed=1")
  t.equal(t.command(0, { file, "--resume" }), "done\t2.0\n")
  t.command(0, { file, "load=2" }, "built")
end)

t.test("what the top level read before the checkpoint, it reads again", function()
  local file = script(
    "reads",
    [[
world:set_gravity(0, -9)
world:run { to = 0.7 }
local cell = world:cell(1)
local points = cell:vertices()
points[1][2] = points[1][2] + 1
print(world.time, cell.area, points[1][2], sq.analysis.voronoi(world)[1].area, world:wall("bottom"):impulse())
cell:scale(0.9)
print(cell.area, world.integrator.last_dt, world:box())]]
  )
  local first = t.command(1, { file }, "crashed"):match "built\n(.*)"
  t.equal(t.command(0, { file, "--resume" }), first .. "done\t2.0\n")
end)

t.test("what the top level writes just after the run that a resume ends on is there at the next resume", function()
  assert(scripts.trial(t.program, 1020) > 0)
end)

t.test("random ordinary scripts, stopped at random, end as unbroken ones", function()
  local stops = 0
  for seed = 1, 8 do
    stops = stops + scripts.trial(t.program, seed)
  end
  assert(stops > 10)
end)

local function resumed(name, middle, mended, status, ...)
  t.command(1, { script(name, middle) }, "crashed")
  script(name, mended or middle)
  os.remove(sq.out "crash")
  return t.command(status, { name .. ".lua", "--resume" }, ...)
end

t.test(
  "the cells and walls that the top level asked for are those of that time",
  function()
    resumed(
      "cells",
      [[
world:at(0.6, function() world:cell(1):remove(); world:wall("top"):remove() end)
world:wall("top"):move(function(t) return 0, t end)
world:run { to = 0.5 }
print(#world:cells(), #world:walls(), world:cell(1).alive, world:wall("top").name)]],
      nil,
      0,
      "1\t4\ttrue\ttop\n"
    )
  end
)

t.test(
  "jam, and two worlds of which one uses the other, stand at the top level",
  function()
    resumed(
      "two",
      [[
local other = sq.resume(sq.out "other.sq", function()
  local w = sq.world { box = { 4, 4 }, periodic = "xy" }
  w:fill { count = 3, shape = sq.shapes.circle { radius = 0.5, n = 6 } }
  return w
end)
print(other:jam { strict = false, max_steps = 200 }.evaluations > 0)
other.data.n = 0
world:every(0.25, function() other.data.n = other.data.n + 1; other:run { steps = 1 } end)
world:at(2, function() print(other.data.n, other.steps) end)]],
      nil,
      0,
      "true\n7\t7\n"
    )
  end
)

t.test("a change outlives the callback that made it", function()
  local middle = [[
local n = 0
world:at(0.1, function() n = 7 end)
world:at(0.2, function() collectgarbage() end)
world:run { to = 0.5 }
print(n)]]
  resumed("collected", middle, nil, 0, "7\n")
end)

t.test("what callbacks gave to io.write is in the file again", function()
  resumed("output", "io.output(sq.out 'a.txt'); world:every(0.5, function(w) io.write(w.time // 0.5, ' ') end)", nil, 0)
  t.equal(t.read(sq.out "out/output/a.txt"):gsub("%.0", ""), "1 2 3 4 ")
end)

t.test("an edit that the checkpoint cannot follow is refused by name", function()
  for name, case in pairs {
    unmoved = { "world:wall 'top':move(function(t) return 0, t end)", "", "wall 'top' was following" },
    wider = {
      "world:add_wall { from = { 0, 9 }, to = { 1, 9 } }",
      "world:add_wall { from = { 0, 9 }, to = { 2, 9 } }",
      "add_wall",
    },
    lawless = {
      "world:add_law { name = 'a', on = 'vertex', energy = function(q) return q.x ^ 2 end }",
      "world:add_law { name = 'a', on = 'vertex', energy = function(q) return q.x ^ 4 end }",
      "add_law: its function has been edited",
    },
    shorter = { "world:run { steps = 2 }; world:minimize()", "world:run { steps = 1 }; world:minimize()", "steps = 2" },
    unlogged = {
      "world:log(sq.out 'a.csv', { every = 0.1 })",
      "os.remove(sq.out 'a.csv'); world:log(sq.out 'a.csv')",
      "a.csv",
    },
  } do
    resumed(name, case[1], case[2], 1, case[3])
  end
end)

t.test("an unedited script that comes back with another value is refused by name", function()
  t.write("speed.csv", "v\n1\n")
  local file = script("changed", "local speed = sq.read.table('speed.csv').columns.v[1]")
  t.command(1, { file }, "crashed")
  t.write("speed.csv", "v\n2\n")
  t.command(1, { file, "--resume" }, "another value of 'speed'")
  t.write("speed.csv", "v\n1\n")
  t.command(0, { file, "--resume" }, "done")
end)

t.test("a mended script goes on, with its variables, and can be resumed again", function()
  local before = [[
local n, m = 0, 0
world:once("a", function() world:every(0.25, function() m = m + 1 end) end)
world:every(0.25, function() n = n + 1 end)
world:run { to = 0.5 }
world:at(2, function() print(n, m) end)]]
  local after = "world:every(0.25, function() end)\nworld:log(sq.out 'new.csv')\nprint(world.drag)\n"
    .. before:gsub("n %+ 1", "n + 10"):gsub("world:run { to = 0.5 }", "")
  resumed("mended", before, after, 0, "34\t7\n")
  t.command(0, { "mended.lua", "--resume" }, "done")
  assert(t.read(sq.out "out/mended/provenance.1.lua"):find("n + 1 ", 1, true))
  local added = "local k = 0; world:once('new', function() k = 5 end); print('k', k)"
  resumed("added", "", added, 0, "k\t5")
  t.command(0, { "added.lua", "--resume" }, "k\t5")
  resumed("inner", before, (before:gsub("m %+ 1", "m + 10")), 0, "7\t34\n")
  local tick = "world:every(0.25, function() print(world.time // 0.25) end)"
  local inner = "world:once('a', function() " .. tick .. " end)"
  t.equal(resumed("moved", inner, tick, 0), "5.0\n6.0\n7.0\n8.0\ndone\t2.0\n")
  local _, errors = resumed("skipped", "world.drag = 2", "world.drag = 3", 0, "done")
  assert(errors:find "warning[^\n]*world.drag", errors)
end)

t.test("an edited builder is not run, and a warning says so", function()
  local file = script("rebuilt", "")
  t.command(1, { file }, "crashed")
  t.write(file, (t.read(sq.out(file)):gsub("drag = 1", "drag = 2")))
  assert(select(2, t.command(0, { file, "--resume" }, "done")):find "warning: the builder has been edited")
end)

t.test("a finished run can be made longer, by an edit or by a parameter", function()
  local text = [[
local sq = require "squishy"
local p = sq.params { last = 1, pull = 1 }
local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 5, 5 }, gravity = { 0, -p.pull } }
  w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 2, 2 } }
  w.integrator.dt = 1 / 512
  return w
end)
local n, log = 0, world:log(sq.out "log.csv", { every = 0.25, columns = { "time", "steps" } })
world:every(0.25, function() n = n + 1 end)
world:run { duration = p.last }
log.close()
sq.result { n = n, time = world.time }
]]
  t.write("long.lua", text)
  t.command(0, { "long.lua", "last=3", "--out", "long-whole" })
  t.command(0, { "long.lua" })
  t.command(1, { "long.lua", "--resume", "pull=2" }, "pull = 1")
  t.command(1, { "long.lua", "--resume", "last=0.5" }, "last = 1")
  t.command(0, { "long.lua", "--resume", "last=2" })
  assert(t.read(sq.out "out/long/provenance.txt"):find "last=2")
  t.write("long.lua", (text:gsub("= p.last", "= p.last + 1")))
  for _ = 1, 2 do
    t.command(0, { "long.lua", "--resume", "last=2" })
    for _, name in ipairs { "log.csv", "result.csv" } do
      t.equal(t.read(sq.out("out/long/" .. name)), t.read(sq.out("long-whole/" .. name)))
    end
  end
end)

t.test("a curve that grows over many stages makes a checkpoint grow no faster", function()
  t.write(
    "growing.lua",
    [[
local sq = require "squishy"
local p = sq.params { stages = 1 }
local world = sq.resume(sq.out "state.sq", function() return sq.world { box = { 5, 5 } } end)
local curve, sum = {}, 0
world:on_step(function() curve[#curve + 1] = { math.random() } end)
for _ = 1, p.stages do
  world:run { steps = 5 }
  sum = sum + curve[#curve][1]
end
print(#curve, sum)
]]
  )
  local sizes = {}
  for i, stages in ipairs { 500, 2000 } do
    local words = { "growing.lua", "stages=" .. stages, "--out", "growing" .. i, "--resume" }
    t.equal(t.command(0, words), t.command(0, words))
    sizes[i] = #t.read(sq.out("growing" .. i .. "/state.sq"))
  end
  assert(sizes[2] < 5 * sizes[1])
end)

-- What release 1.0.0 prints when it runs each sample's script without a stop. Its piston lagged, so the
-- box's width is given as a range: from its own to the limit of short steps.
local RELEASED = { "-0.050000 -0.200000 2.430000 2 30 3", "0.500000 3.500000 -0.466919 4.16:4.55 91 16 0.002 true" }

for version, stop in ipairs { 2.2, 1.7 } do
  t.test(("a run that version %d saved goes on, and again after another stop"):format(version), function()
    local sample = sq.here(("../samples/version%d-resume"):format(version))
    local function from_sample(folder)
      t.write(folder .. "/state.sq", t.read(sample .. ".sq"))
      t.write(folder .. "/log.csv", t.read(sample .. ".csv"))
      return { t.program, sample .. ".lua", "--out", sq.out(folder), "--resume" }
    end
    local old, new = "old" .. version, "new" .. version
    local words, resumed_once = from_sample(old), shell.must(from_sample("once" .. version))
    t.equal(shell.run { "env", "STOP_AT=" .. stop, table.unpack(words) }, 143)
    t.equal(shell.must(words), resumed_once)
    -- The rest was stepped by today's methods, so the numbers may be a little apart.
    local found = resumed_once:gmatch "%S+"
    for word in RELEASED[version]:gmatch "%S+" do
      local low, high = word:match "(.+):(.+)"
      if low then
        t.near(tonumber(found()), (low + high) / 2, (high - low) / 2)
      elseif word:find "%.%d%d%d%d" then
        t.close(tonumber(found()), tonumber(word), 0.005)
      else
        t.equal(found(), word)
      end
    end
    shell.must { t.program, sample .. ".lua", "--out", sq.out(new) }
    t.equal(t.read(sq.out(old .. "/log.csv")), t.read(sq.out(new .. "/log.csv")))
  end)
end

t.test("a resume keeps its vector path, or else warns and records both", function()
  local function start(path, name)
    local words = { "env", "-u", "SQUISHY_SIMD", "-C", sq.out ".", path and "SQUISHY_SIMD=" .. path or "A=1" }
    local _, _, errors = shell.run(table.move({ t.program, name, "--resume" }, 1, 3, #words + 1, words))
    return errors, t.read(sq.out("out/" .. name:sub(1, -5) .. "/provenance.txt")):match "vector path: ([^\n]*)"
  end
  start("portable", script("narrow", ""))
  t.equal(select(2, start(nil, "narrow.lua")), "portable")
  local _, best = start(nil, script("wide", ""))
  local errors, paths = start("portable", "wide.lua")
  t.equal(paths, best == "portable" and best or ("portable (earlier: %s)"):format(best))
  t.equal(errors:find "warning" ~= nil, best ~= "portable")
end)

t.test("a rerun leaves no frames or results of an earlier run", function()
  t.write(
    "rerun.lua",
    [[
local sq = require "squishy"
local p = sq.params { last = 3 }
local world = sq.world { box = { 1, 1 } }
world:record(sq.out "frames/%d.svg", { every = 1 })
world:run { to = p.last }
if p.last == 3 then sq.result { done = true } end
]]
  )
  for _, flag in ipairs { "--quiet", "--resume" } do
    t.command(0, { "rerun.lua" })
    t.command(0, { "rerun.lua", "last=1", flag })
    t.equal(shell.must { "ls", sq.out "out/rerun/frames" }, "0.svg\n1.svg\n")
    assert(not io.open(sq.out "out/rerun/result.csv"))
  end
end)

t.test("every public member has a rule for the way back to a checkpoint", function()
  local world = sq.resume(sq.out "rules.sq", function() return sq.world { box = { 9, 9 } } end)
  local function upvalue(fn, wanted)
    for i = 1, debug.getinfo(fn, "u").nups do
      local name, value = debug.getupvalue(fn, i)
      if name == wanted then return value end
    end
  end
  local count = 0
  local function ruled(name, fn)
    count = count + 1
    assert(debug.getinfo(fn, "S").source:find "resume/rules", name .. " has no rule")
  end
  local function functions(name, member)
    for key, inner in pairs(type(member) == "table" and member or {}) do
      functions(name .. "." .. key, inner)
    end
    if type(member) == "function" then
      local declared = assert(upvalue(member, "declared"), name .. " has no role")
      if declared.role ~= "repeats" then ruled(name, declared.call) end
    end
  end
  functions("sq", sq)
  for _, metatable in pairs(debug.getregistry()) do
    local noun = type(metatable) == "table" and tostring(rawget(metatable, "__name")):match "^squishy%.(.*)"
    local index = noun and rawget(metatable, "__index")
    for name, method in pairs(index and upvalue(index, "methods") or {}) do
      ruled(noun .. ":" .. name, method)
    end
    for name, property in pairs(index and upvalue(index, "properties") or {}) do
      ruled(noun .. "." .. name, property.get)
      ruled(noun .. "." .. name, property.set or property.get)
    end
  end
  for _, handle in ipairs { world:every(1, print), world:log(sq.out "rules.csv") } do
    for name, fn in pairs(handle) do
      ruled(name, upvalue(fn, "methods")[name])
    end
  end
  assert(count > 200)
end)

t.test("SIGTERM saves the step that it comes in", function()
  local file = script("term", "world:at(0.5, function() os.execute 'kill $PPID; sleep 0.1' end)")
  t.command(143, { file }, "interrupted; saved at time 0.5", "--resume")
  t.equal(sq.load(sq.out "out/term/state.sq").time, 0.5)
end)

t.test("--resume says so if the scenario cannot be resumed", function()
  t.write("plain.lua", "require 'squishy'")
  local _, errors = t.command(0, { "plain.lua", "--resume" })
  assert(errors:find "does not call sq.resume", errors)
end)

t.test("two runs cannot share a folder", function()
  t.write("second.lua", "require 'squishy'.out 'a'")
  t.command(1, { "second.lua", "--out", "." }, "another run is writing")
end)

t.test("once and checkpoint in a world that is not resumable", function()
  local world, calls = sq.world { box = { 1, 1 } }, 0
  for _, w in ipairs { world, world } do
    w:once("a", function() calls = calls + 1 end)
  end
  world:clone():once("a", error)
  t.equal(calls, 1)
  t.fails(function() world:checkpoint() end, "sq.resume")
end)

t.test("the drafts of a killed run are removed from the folders of its frames", function()
  local drafts = { "series_vtp/000003.vtp.1.squishy.part", "frames/001.svg.1.squishy.part" }
  for _, name in ipairs(drafts) do
    t.write("stale/" .. name, "")
  end
  shell.must { t.program, sq.here "resumable.lua", "--out", sq.out "stale", "--resume" }
  for _, name in ipairs(drafts) do
    assert(not io.open(sq.out("stale/" .. name)), name)
  end
end)
