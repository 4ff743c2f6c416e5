local sq = require "squishy"
local t = require "harness"
local kills = require "kills"
local shell = require "shell"

t.test("a run killed at random moments ends with the files of an unbroken one", function()
  local reference, seconds = kills.reference(t.program)
  local count = 0
  for seed = 1, 4 do
    count = count + kills.trial(t.program, reference, seconds, seed)
  end
  assert(count >= 4)
  shell.must { t.program, sq.here "resumable.lua", "--out", sq.out "broken", "--resume" }
  shell.must { "diff", "-r", reference, sq.out "broken" }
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

t.test("what would count afresh is refused at the top level", function()
  for call, name in pairs { ["run { duration = 1 }"] = "duration", ["minimize()"] = "minimize", ["jam()"] = "jam" } do
    t.command(1, { script("afresh" .. name, "world:" .. call) }, ".lua:10:", name, "once")
  end
end)

t.test("a script that would go on wrongly is stopped, and can be mended", function()
  for name, case in pairs {
    unmoved = { "world:wall 'top':move(function(t) return 0, t end)", "", "wall 'top' was following" },
    twice = { "world:add_wall { from = { 0, 9 }, to = { 1, 9 } }", nil, "world:add_wall" },
    reset = { "world.data.n = 0; world:on_step(function() world.data.n = 1 end)", nil, "`data`" },
    stray = { "world:once('a', function() world:every(1, print) end)", nil, "callback" },
    unlogged = {
      "world:log(sq.out 'a.csv', { every = 0.1 })",
      "os.remove(sq.out 'a.csv'); world:log(sq.out 'a.csv')",
      "a.csv",
    },
  } do
    t.command(1, { script(name, case[1]) }, "crashed")
    t.command(1, { script(name, case[2] or case[1]), "--resume" }, case[3])
  end
  script("stray", "world:every(1, print)")
  os.remove(sq.out "crash")
  t.command(0, { "stray.lua", "--resume" }, "done")
  assert(
    t.read(sq.out "out/stray/provenance.1.lua"):find "once"
      and t.read(sq.out "out/stray/provenance.lua"):find "world:every"
  )
end)

t.test("SIGTERM saves the step that it comes in", function()
  local file = script("term", "world:at(0.5, function() os.execute 'kill $PPID; sleep 0.1' end)")
  t.command(143, { file }, "interrupted")
  t.equal(sq.load(sq.out "out/term/state.sq").time, 0.5)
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
