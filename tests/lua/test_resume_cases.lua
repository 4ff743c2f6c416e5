-- Ordinary scripts that are stopped midway, and must write all that unbroken ones do.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

t.write(
  "common.lua",
  [[
local sq = require "squishy"
return function(extra)
  local world = sq.resume(sq.out "state.sq", function()
    local w = sq.world { box = { 12, 12 }, gravity = { 0, -1 }, drag = 0.5 }
    w:enclose()
    w:fill { count = 8, shape = sq.shapes.circle { radius = 1, n = 10 }, material = sq.materials.soft }
    extra(w)
    return w
  end)
  world:every(0.05, function()
    if os.getenv "STOP" and world.time >= 3.1 then os.execute "kill -TERM $PPID" end
  end)
  world:log(sq.out "log.csv", { every = 0.25, columns = { "time", "total", "pressure" } })
  return world
end
]]
)

local function case(name, builder, text)
  t.test(name, function()
    local head = 'local sq = require "squishy"\nlocal world = require "common"(function(w) %s end)\n'
    local path, whole, broken = t.write("case.lua", head:format(builder) .. text), sq.out "whole", sq.out "broken"
    shell.must { "rm", "-rf", whole, broken }
    shell.must { t.program, path, "--out", whole }
    t.equal(shell.run { "env", "STOP=1", t.program, path, "--out", broken }, 143)
    local status, _, errors = shell.run { t.program, path, "--out", broken, "--resume", "--quiet" }
    assert(status == 0 and errors == "", errors)
    shell.must { "diff", "-r", "-x", "state.sq", whole, broken }
  end)
end

case(
  "an area function from the builder",
  'w.area = function(v) return 12 * (12 + select(2, v:wall("top"):pose())) end',
  [[
world:wall("top"):move(function(t) return 0, -0.7 * t end, { start = 0 })
world:run { to = 6 }
sq.result { phi = world:packing_fraction() }]]
)

case(
  "an area that a callback sets",
  "",
  [[
world.area = 100
world:every(1, function() world.area = 100 + world.time end)
world:run { to = 6 }
sq.result { area = world.area }]]
)

case(
  "the cells counted between two runs",
  "",
  [[
world:at(1.5, function() world:cells()[1]:remove() end)
world:run { to = 1 }
local count = #world:cells()
world:run { to = count - 3 }
sq.result { time = world.time }]]
)

case(
  "a local that a callback counts in",
  "",
  [[
local n = 0
world:every(0.5, function() n = n + 1; if n % 4 == 0 then world:cells()[1]:remove() end end)
world:run { to = 6 }
sq.result { n = n, cells = world.cell_count }]]
)

case(
  "a curve that a callback gathers",
  "",
  [[
local curve = { x = {}, y = {} }
world:every(0.2, function() table.insert(curve.x, world.time); table.insert(curve.y, world:pressure()) end)
world:run { to = 6 }
sq.plot(sq.out "p.svg", { curve })
sq.result { points = #curve.x }]]
)

case(
  "data read between two runs",
  "w.data.hits = 0",
  [[
world:every(0.5, function() world.data.hits = world.data.hits + 1 end)
world:run { to = 2 }
local v = 0.1 * world.data.hits
world:wall("top"):move(function(t) return 0, -v * t end)
world:run { to = 6 }
sq.result { lid = select(2, world:wall("top"):pose()) }]]
)

case(
  "math.random in the builder and after it",
  "w:cell(1).k_area = 50 + math.random()",
  [[
local speed = 0.1 + 0.2 * math.random()
world:wall("top"):move(function(t) return 0, -speed * t end, { start = 0 })
world:run { to = 6 }
sq.result { speed = speed }]]
)

case(
  "a reading after one that a skipped capture took",
  "",
  [[
local log = world:log(sq.out "p.csv", { columns = { { "P", function(w) return 1000 * w:pressure() end } } })
world:run { to = 2 }
log.capture()
world:scale_cells(1.05)
local p0 = world:pressure()
world:run { to = 6 }
sq.result { p0 = p0 }]]
)

case(
  "laws, properties and bonds",
  'w:add_property { name = "age", rate = function(_, p) return p.speed end, params = { speed = 1 } }',
  [[
local trap = world:add_law {
  name = "trap",
  on = "vertex",
  params = { k = 0.01 },
  energy = function(q, p) return p.k * sq.math.sqrt(1 + (q.x - 6) ^ 2) end,
}
local params, age, tie = trap.params, world:property "age", nil
local weak = world:add_bond { a = { world:cell(1), 1 }, b = { 6, 30 }, k = 0.1, length = 1 }
world:at(1, function(w) tie = w:add_bond { a = { w:cell(2), 1 }, b = { w:cell(3), 1 }, k = 1 } end)
world:at(2.5, function() weak:remove(); age.params.speed = 2 end)
world:every(0.5, function() params.k = params.k * 1.2 end)
world:run { to = 2 }
trap.params.k, tie.k = 2 * params.k, weak:force()
world:cell(4):set("k_edge", 3 * world:cell(4):get "age" + 50, 2)
sq.result { alive = weak.alive, bonds = #world:bonds(), law = tostring(trap), k = params.k }
world:run { to = 6 }
sq.result { force = tie:force(), age = world:cell(1):get "age", same = world:bonds()[1] == tie }]]
)

case(
  "a file of the script's own that is read, and later written again",
  "",
  [[
for stage = 1, 6 do
  world:run { to = stage }
  world:save(sq.out "latest.sq")
  sq.write(sq.out(stage .. ".csv"), {
    time = { sq.load(sq.out "latest.sq").time },
    rows = { #sq.read.table(sq.out "log.csv").columns.time },
  })
end]]
)

case(
  "a table that a callback made, held by a variable and by a cell",
  "",
  [[
local record
world:at(1, function() record = { n = 0 }; world:cell(1).data.record = record end)
world:every(1.5, function() record.n = record.n + 1 end)
world:run { to = 6 }
sq.result { n = world:cell(1).data.record.n }]]
)

case(
  "two states compared, in either order",
  "",
  [[
local first, mean = world:clone(), nil
world:every(1, function(w) mean = sq.analysis.fields(w, { grid = { 3, 3 }, average = mean }) end)
world:record(sq.out "cells.npz", { every = 1, columns = { { "draw", function() return math.random() end } } })
world:run { to = 1 }
sq.result { there = sq.analysis.msd(world, first) }
sq.write(sq.out "back.csv", { squares = select(2, sq.analysis.msd(first, world)) })
world:run { to = 6 }
sq.write(sq.out "mean.npz", { vy = mean.vy })]]
)

case(
  "budgets, curves, belts and groups of walls",
  "w.data.budget = w:budget()",
  [[
local budget, late, pair = world:budget(), nil, nil
local wave = world:add_wall {
  curve = function(s, time, p) return 12 * s, -0.3 + p.a * sq.math.sin(6 * s - time) end,
  params = { a = 0.05 },
}
local params, floor = wave.params, world:wall "bottom"
floor.friction, floor.surface_speed = 0.5, 0.2
world:log(sq.out "budget.csv", { every = 0.5, columns = { "time", budget } })
world:at(1, function()
  late, pair = world:budget(), world:group { world:wall "left", world:wall "top" }
  pair:move(function(time) return 0.05 * time, -0.1 * time end)
end)
world:every(0.5, function() params.a, floor.surface_speed = params.a * 1.1, -floor.surface_speed end)
world:run { to = 2 }
wave.params.a = wave.params.a / 2
sq.result { early = budget:totals().stored, work = floor:work(), walls = #pair:walls() }
world:run { to = 6 }
sq.result { all = world.data.budget:totals().error, late = late:totals().work.walls, pair = pair:work(), a = params.a }
sq.result { same = world:budgets()[2] == budget, belt = floor:work(), y = wave:points()[2][2] }]]
)

t.test("every public call gives again what it gave, and its world runs on alike", function()
  local function start(more, folder)
    local words = { t.program, sq.here "every_call.lua", "--out", sq.out(folder), "--resume", "--threads", 1 }
    local status, output, errors = shell.run { "env", more and "MORE=1" or "LESS=1", table.unpack(words) }
    assert(status == 0 and not errors:find "checkpoint", errors)
    return output
  end
  local expected = start(true, "calls-whole")
  assert(expected:find "\nworld:clone 1\t")
  start(false, "calls-broken")
  local lines = start(true, "calls-broken"):gmatch "[^\n]+"
  for line in expected:gmatch "[^\n]+" do
    t.equal(lines(), line)
  end
end)
