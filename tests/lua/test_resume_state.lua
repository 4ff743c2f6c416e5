-- What a script keeps outside its world, in files, iterators and functions: a resume brings it back,
-- or else the first save refuses.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

-- Saves at each whole time, and is killed at $STOP, a while after a save. The text before a line of
-- dashes goes above sq.resume.
local function write(name, text, builder)
  local before, after = text:match "^(.*)\n%-%-%-+\n(.*)"
  return t.write(name .. "/script.lua", ([[
local sq = require "squishy"
local function put(name, mode, ...) local file <close> = assert(io.open(sq.out(name), mode)); file:write(...) end
local function get(name) local file <close> = io.open(sq.out(name)); return file and file:read "a" or "none" end
%s
local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 8, 3 } }
  %s
  return w
end)
world:every(1, function() world:checkpoint() end)
world:every(0.125, function() if world.time >= tonumber(os.getenv "STOP" or 99) then os.exit(9) end end)
%s]]):format(before or "", builder or "", after or text))
end

local function start(path, folder, status, ...)
  local words = { "env", ... }
  local command = { t.program, path, "--out", path:match "^.*/" .. folder, "--resume", "--quiet", "--threads", 1 }
  table.move(command, 1, #command, #words + 1, words)
  local actual, output, errors = shell.run(words)
  assert(actual == status, ("status %d: %s"):format(actual, errors))
  return output, errors
end

local count = 0

local function fresh()
  count = count + 1
  shell.must { "rm", "-rf", sq.out("case" .. count) }
  return "case" .. count
end

-- `expected` is what the script must print, as plain Lua would have it.
local function resumes(title, expected, text, builder, modules)
  t.test(title, function()
    local name = fresh()
    for path, module in pairs(modules or {}) do
      t.write(name .. "/" .. path, module)
    end
    local path = write(name, text, builder)
    local whole = start(path, "whole", 0)
    assert(not expected or whole == expected .. "\n", whole)
    for _, stop in ipairs { 0.8, 1.8, 1.9, 2.8 } do
      start(path, "broken", 9, "STOP=" .. stop)
    end
    for _ = 1, 2 do -- the second finds it finished
      local output, errors = start(path, "broken", 0)
      t.equal(output .. errors, whole)
      shell.must { "diff", "-r", "-x", "state.sq", sq.out(name .. "/whole"), sq.out(name .. "/broken") }
    end
  end)
end

local ROWS = [[
local n = 0
world:every(0.5, function() n = n + 1; put("log.txt", "a", n) end)
world:run { to = 1.25 }
put("log.txt", "a", "|")
local early = get "log.txt"
world:run { to = 3.25 }
put("log.txt", "a", ".")
print(early, get "log.txt")]]

resumes("rows appended to a header", "h12|\th12|3456.", 'put("log.txt", "w", "h")\n' .. ROWS)
resumes("a header from before sq.resume", "h12|\th12|3456.", 'put("log.txt", "w", "h")\n---\n' .. ROWS)
resumes("a header from the builder", "h12|\th12|3456.", ROWS, 'put("log.txt", "w", "h")')
resumes("rows with no header", "12|\t12|3456.", ROWS)
resumes("rows from before sq.resume", "h12|\th12|3456.", 'put("log.txt", "a", "h")\n---\n' .. ROWS)
resumes("a log that is removed first", "12|\t12|3456.", 'os.remove(sq.out "log.txt")\n' .. ROWS)
resumes(
  "a header only if there is no log yet",
  "h12|\th12|3456.",
  'if get "log.txt" == "none" then put("log.txt", "w", "h") end\n---\n' .. ROWS
)

resumes("a log in which a callback seeks", "rows 06:123456", [[
local file, n = io.open(sq.out "log.txt", "w"), 0
file:write "rows 00:"
world:every(0.5, function()
  n = n + 1
  file:write(n)
  file:seek("set", 5)
  file:write(("%02d"):format(n))
  file:seek "end"
end)
world:run { to = 1.25 }
world:run { to = 3.25 }
file:close()
print(get "log.txt")]])

resumes("files that callbacks open, leave open, and choose for io.write", "b123456\t3456", [[
local log
---
local n = 0
world:every(0.5, function()
  n = n + 1
  log:write(n)
  if n == 3 then io.output(sq.out "late.txt") end
  if n >= 3 then io.write(n) end
end)
world:run { to = 1.25 }
world:run { to = 3.25 }
log:close()
io.close()
print(get "log.txt", get "late.txt")]], 'log = io.open(sq.out "log.txt", "w"); log:write "b"')

resumes("a file that callbacks read and replace, and one that is renamed", "xxxxxx\t2\t6", [[
local n = 0
world:every(0.5, function()
  n = n + 1
  put("count.txt", "w", (get "count.txt":gsub("none", "")), "x")
  put("latest.txt", "w", n)
end)
world:run { to = 1.25 }
os.rename(sq.out "latest.txt", sq.out "early.txt")
world:run { to = 3.25 }
print(get "count.txt", get "early.txt", get "latest.txt")]])

resumes("a table that the top level writes, and a callback writes again", "2", [[
sq.write(sq.out "a.csv", { a = { 1 } })
world:at(0.5, function() sq.write(sq.out "a.csv", { a = { 2 } }) end)
world:run { to = 3.25 }
print(get "a.csv":match "%d")]])

resumes("io.lines and io.read go on where they were", "1a2b3c4d5e6f", [[
local next_line, used = io.lines(sq.here "digits.txt"), ""
io.input(sq.here "letters.txt")
world:every(0.5, function() used = used .. next_line() .. io.read(1) end)
world:run { to = 1.25 }
world:run { to = 3.25 }
print(used)]], nil, { ["digits.txt"] = "1\n2\n3\n4\n5\n6\n7\n", ["letters.txt"] = "abcdefg" })

resumes("pairs over keys that callbacks have added and removed", nil, [[
local waiting, served = {}, 0
world:every(0.02, function()
  waiting[math.random(1000)], waiting["k" .. math.random(1000)] = true, true
  for key in pairs(waiting) do
    waiting[key], served = nil, (31 * served + tonumber(tostring(key):match "%d+")) % 1000003
    break
  end
end)
world:run { to = 3.25 }
print(served)]])

resumes("a fluid's side that reads a callback's variable", nil, [[
local drive = 1
local fluid = world:set_fluid {
  viscosity = 1, spacing = 0.5, left = { pressure = function() return drive end },
  right = { pressure = function() drive = drive + 1e-3; return 0 end },
}
world:every(0.5, function() drive = drive + 1 end)
world:run { to = 3.25 }
print(("%a"):format(fluid:flux({ 4, 0 }, { 4, 3 })))]])

local COUNTER = "return function() local n = 0; return function() n = n + %d; return n end end"

resumes("modules of one name in two folders, and one whose name is computed", "7\t70\t700", [[
local make_a, a, b, c = require "a.util"
---
world:every(0.5, function() a(); b(); c() end)
world:run { to = 3.25 }
print(a(), b(), c())]], 'a, b, c = make_a(), require "b.util"(), require(("c"):rep(1) .. ".util")()', {
  ["a/util.lua"] = COUNTER:format(1),
  ["b/util.lua"] = COUNTER:format(10),
  ["c/util.lua"] = "\xEF\xBB\xBF-- saved on Windows\r\n" .. COUNTER:format(100):gsub(";", "\r\n"),
})

resumes("functions that share a line, or have constants, methods or odd strings", "3 4 -1 1 -0.001 x\ny 12 end]]", [==[
local made, a, b = {}, 1, 2
local K <const>, SMALL <const> = 3, -1e-3
local TEXT <const> = "x\ny" --[[ function
]] local FOUR <const> = 2 * (1 + 1)
do local FOUR <const> = 5 end
world:once("make", function()
  local object = { n = K }
  function object:times(k) if k then return self.n * k elseif a then repeat until true else end end
  made = { function() return a + 2 end, function() return a + 3 end }
  made[3], made[4] = function() return a - b end, function() return b - a end
  made[5], made[6] = function() return SMALL end, function() return TEXT end
  made[7], made[8] = function() return object:times(FOUR) end, function() return 'e\
nd' and [=[end]]]=] end
end)
world:run { to = 3.25 }
for i, fn in ipairs(made) do made[i] = fn() end
print(table.concat(made, " "))]==])

resumes("what the script has added to Lua's own tables", "7", [[
do local n = 0; function math.count() n = n + 1; return n end end
---
world:every(0.5, function() math.count() end)
world:run { to = 3.25 }
print(math.count())]])

resumes("Voronoi regions that a callback keeps", nil, [[
local regions
world:at(0.5, function() regions = sq.analysis.voronoi(world) end)
world:run { to = 3.25 }
print(#regions[1].outline)]], "w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 4, 1.5 } }")

t.test("what cannot be brought back stops the run at its first save, by name", function()
  for words, text in pairs {
    ["'word' holds something"] = "local word = ('a b c'):gmatch '%a'; world:every(0.5, function() word() end)",
    ["'pipe' holds something"] = "local pipe = io.popen 'echo'; world:every(0.5, function() pipe:read() end)",
    ["'scratch' holds something"] = "local scratch = io.tmpfile(); world:every(0.5, function() scratch:write 'a' end)",
    ["coroutine 'ticks'"] = "local ticks = coroutine.wrap(function() for _ = 1, 9 do coroutine.yield() end end)\n"
      .. "world:every(0.5, function() ticks() end)",
    ["'late' holds something"] = "local late; world:at(0.5, function() late = coroutine.create(print) end)",
    ["'f' holds something"] = "local f; world:at(0.5, function() f = load 'return 1' end)",
    ["'run' holds something"] = "local run; world:at(0.5, function() run = os.execute end)",
    ["'side' is not resumable"] = "local side = sq.world { box = { 1, 1 } }\n"
      .. "world:at(0.5, function() side.drag = 3 end)",
    ["'set' has a key"] = "local set = { [{}] = true }; world:at(0.5, function() next(set).n = 1 end)",
    ["table 'math'"] = "world:at(0.5, function() math.tau = 6 end)",
    ["away.csv' is recorded"] = "world:at(0.5, function() world:log(sq.here 'away.csv', { every = 1 }) end)",
    ["away.txt', which"] = "world:at(0.5, function() io.open(sq.here 'away.txt', 'a'):close() end)",
  } do
    local name = fresh()
    local path = write(name, text .. "\nworld:at(1.5, function() print 'too late' end)\nworld:run { to = 3 }")
    local output, errors = start(path, "out", 1)
    assert(output == "" and errors:find(words, 1, true) and errors:find "could not be resumed", errors)
    t.equal(sq.load(sq.out(name .. "/out/state.sq")).time, 0) -- the last good checkpoint stays
  end
end)

t.test("only a clock or an environment that has really been asked excuses another value", function()
  local function resumed(text, status, change)
    local name = fresh()
    t.write(name .. "/speed.txt", "1\n")
    local path = write(name, text .. "\nworld:run { to = 3 }")
    start(path, "out", 9, "STOP=1.5", "NOTE=a")
    t.write(name .. "/speed.txt", change or "1\n")
    local _, errors = start(path, "out", status == 0 and 9 or status, "STOP=2.5", "NOTE=b")
    start(path, "out", status, "NOTE=b") -- what has been excused once is excused again
    return errors
  end
  local speed = "\nlocal speed = io.open(sq.here 'speed.txt'):read 'n'"
  for _, text in ipairs { "-- os.clock() os.getenv", "local home = os.getenv 'PATH'", "local began = os.clock()" } do
    assert(resumed(text .. speed, 1, "2\n"):find "another value of [^\n]*'speed'[^\n]*speed.txt' has changed")
  end
  assert(resumed("local lines = io.lines(sq.here 'speed.txt')", 1, "2\n"):find "speed.txt' has changed")
  assert(resumed("local began = os.clock()" .. speed, 0):find "warning[^\n]*another value of 'began'")
  local note = "local note = os.getenv 'NOTE'; world:at(9, function() print(note) end)"
  assert(resumed(note, 0):find "warning[^\n]*another value of 'note'")
end)

t.test("a change to any item of a long list is seen in the stage that made it", function()
  local path = write(fresh(), [[
local rows, sum = {}, 0
for i = 1, 5000 do rows[i] = { 0 } end
for stage = 1, 40 do
  world:once(stage, function() rows[100 * stage][1] = stage % 10 == 0 and stage or 0 end)
  sum = sum + rows[100 * stage][1]
end
world:run { to = 2 }
print(sum)]])
  start(path, "out", 9, "STOP=1.5")
  t.equal(start(path, "out", 0), "100\n")
end)

t.test("a function that has moved is found again, and one that needs a new local is refused", function()
  local name = fresh()
  local text = "local n, f = 1\nworld:once('a', function() f = function() return n end end)\n"
    .. "world:run { to = 3 }\nprint(f())"
  start(write(name, text), "out", 9, "STOP=1.5")
  local needy = "local more = 2\n" .. text:gsub("return n", "return n + (more or 0)")
  assert(select(2, start(write(name, needy), "out", 1, "STOP=9")):find "value of 'f'")
  t.equal(start(write(name, "local function other() return 5 end\n\n" .. text), "out", 0), "1\n")
end)

t.test("the functions and the writes that a checkpoint of version 2 holds are brought back", function()
  local sample, name = sq.here "../samples/version2-functions", fresh()
  local path = t.write(name .. "/version2-functions.lua", t.read(sample .. ".lua"))
  t.write(name .. "/out/state.sq", t.read(sample .. ".sq"))
  start(path, "out", 9, "STOP=2.5", "SQUISHY_SIMD=portable")
  t.equal(start(path, "out", 0), "rows 1:10 2:20 3:30 4:40 5:50 6:60\n")
end)

t.test("Lua's own functions still name the script's line in their errors", function()
  t.fails(function() io.open(sq.out "a.txt", "z") end, "test_resume_state.lua", "bad argument #2 to 'open'")
  t.fails(function() io.lines(sq.out "missing.txt") end, "test_resume_state.lua", "missing.txt")
  t.equal(select("#", io.open(sq.out "missing.txt")), 3)
end)
