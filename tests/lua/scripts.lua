-- Writes random resumable scripts out of ordinary statements, stops them at random, and compares
-- all that they write with an unbroken run's.
local sq = require "squishy"
local shell = require "shell"

local scripts = {}

local MODULE = [[
local count, tally = 0, { seen = {} }
function tally.add(x) count = count + 1; tally.seen[count % 3 + 1] = x; return count end
return tally
]]

local HEAD = [[
local sq = require "squishy"
local tally = require "tally"
local p = sq.params { rate = 0.2 }
local a, b, curve, state, handles = 0, 1.5, {}, { n = 0 }, {}
local lid, made, stuff, law, early
local Meter = {}
Meter.__index = Meter
function Meter:add(x) self.sum = self.sum + x; return self end
local meter = setmetatable({ sum = 0 }, Meter)
local disk = sq.shapes.circle { radius = 0.4, n = 8 }
local notes = assert(io.open(sq.out "notes.txt", "w"))
local function note(...) notes:write(table.concat({ ... }, " "), "\n") end
local function counter() local k = 0; return function() k = k + 1; return k end end
local function spot(w) return w:fill { count = 1, shape = disk, material = stuff, partial = true }[1] end
local function some(w) local cells = w:cells(); return cells[math.random(#cells)] end
local function trap(w, x)
  local function energy(q, c) return c.k * (q.x - x) ^ 2 * sq.math.exp(-q.cell.dose ^ 2) end
  return w:add_law { name = "trap", on = "vertex", params = { k = 0.01 }, energy = energy }
end
local function build(extra)
  local w = sq.world { box = { 8, 8 }, gravity = { 0, -0.3 }, drag = 1 }
  w:enclose()
  lid, made, stuff = w:wall "top", counter(), sq.materials.soft:with { damping = math.random() }
  w:fill { count = 4, shape = disk, material = stuff }
  w.data.hits, w.data.curve = 0, curve
  w:add_property { name = "dose", rate = function(q) return 1 - q.dose end }
  w:add_field { name = "dye", diffusion = 1, spacing = 1, source = function(c) return c.dose end }
  law = trap(w, 4)
  extra(w)
  return w
end
local world = sq.resume(sq.out "state.sq", function()
  return build(function(w)
BUILDER
  end)
end, { seconds = SECONDS })
world:every(0.02, function(w)
  if w.steps % 3 == 0 then collectgarbage() end
  local at = tonumber(os.getenv "STOP_AT" or "")
  if at and w.time >= at then os.execute("kill -" .. os.getenv "STOP_BY" .. " $PPID") end
end)
local w = world
local columns = { "time", "total", { "made", function() return made() end } }
w:record(sq.out "cells.npz", { every = 0.3, columns = { { "a", function() return a + 0.5 end } } })
local log = w:log(sq.out "log.csv", { every = 0.1, columns = columns })
]]

local TAIL = [[
w:run { duration = 0.1 }
note(a, b, #curve, state.n, meter.sum, made(), tally.add(0), total or 0, w.data.hits, math.random(1000), w:random())
assert(w.data.curve == curve)
for _, row in ipairs(curve) do note(row.t, row.y) end
for _, cell in ipairs(w:cells()) do note(cell.id, cell.data.age or 0, ("%a %a"):format(cell:center())) end
notes:close()
w:snapshot(sq.out "end.dump")
sq.result { a = a, pressure = w:pressure() }
]]

-- In a statement, @ is a number of its own, ? a random fraction, and $ or %place a few more statements.
local ANYWHERE = {
  "a = a + 1",
  "collectgarbage()",
  "b = b * 0.9 + w:pressure() + math.random()",
  "total = (total or 0) + w.time",
  "curve[#curve + 1] = { t = w.time, y = w:energy().total }",
  "if #curve > 3 then table.remove(curve, 1) end",
  "state.n = state.n + made()",
  "state = { n = state.n + 1, before = state.n % 2 == 0 and state or nil }",
  "meter:add(tally.add(a))",
  "meter = setmetatable({ sum = meter.sum / 2 }, Meter)",
  "made = counter()",
  "do local old, k = made, a; made = function() k = k + 1; return k + old() % 2 end end",
  "w.data.hits = w.data.hits + 1",
  "do local cell = some(w); cell.data.age = (cell.data.age or 0) + a end",
  "some(w).data = { age = b }",
  "state.own = { age = a }; some(w).data = state.own",
  "if state.own then state.own.age = state.own.age + 1 end",
  "some(w):set_force(? * w:random(), 0.01 * (a % 5))",
  "w.drag = 1 + (a + state.n + w.data.hits) % 3 / 4",
  "if w.cell_count < 9 then state.cell = spot(w) end",
  "if state.cell and state.cell.alive then note(tostring(state.cell)) end",
  "if w.cell_count > 3 then some(w):remove() end",
  "note(pcall(w.set_gravity, w, 'down') and 1 or 0)",
  "note(#w:cells(), #w:contacts(), a, lid:pose())",
  "stuff = sq.materials.soft:with { damping = ? + a % 2 }",
  "w.area = 60 + a",
  "do local k = a; w.area = function(v) return 64 + k + select(2, lid:pose()) + v.time end end",
  "lid:move(nil); lid:move(sq.motion.linear { velocity = { 0, -0.05 * math.random() } })",
  "do local v = 0.02 * (a % 3); lid:move(nil); lid:move(function(t) return 0, -v * t end) end",
  "sq.result { r@ = a }",
  "law.params.k = 0.01 * (a % 4) + law.params.k / 2",
  "law:remove(); law = trap(w, ? + a % 2)",
  "do local cell = some(w); cell:set('dose', cell:get 'dose' + a); b = b + cell:get('k_edge', 2) % 1 end",
  "some(w):set('k_bend', 0.01 * ?, 3)",
  "if a % 2 == 0 then some(w):pin(1) else some(w):unpin(1) end",
  "state.bond = w:add_bond { a = { some(w), 1 }, b = { 4, 4 }, k = ?, breaks_at = 0.02 * ? }",
  "if state.bond and state.bond.alive then state.bond.k = state.bond.k / 2; note(state.bond:force()) end",
  "note(#w:bonds(), tostring(state.bond), tostring(law))",
  "if early then b = b + sq.analysis.msd(early, w) end; early = w:clone()",
  "state.mean = sq.analysis.fields(w, { grid = { 2, 2 }, average = state.mean }); note(state.mean.vy[1][1])",
  "b = b + sq.analysis.hessian(w).values[1] % 1",
  "for _, cell in ipairs(w:cells()) do cell.contact_damping, cell.contact_drag = ?, a % 2 end",
  "if w.cell_count < 9 then note(pcall(w:cells()[1].divide, some(w)) and 1 or 0) end",
  "some(w).remesh = { 0.2 + 0.1 * ?, 0.45 }",
  "b = b + w:field('dye'):at(?, 4); w:field('dye').diffusion = 1 + a % 3",
  "do local f <close> = assert(io.open(sq.out 'rows.txt', 'a')); f:write(a, ' ') end",
  "do local f <close> = assert(io.open(sq.out 'rows.txt', 'w')); f:write(b, ' ') end",
  "do local f <close> = io.open(sq.out 'rows.txt'); note(f and f:read 'a' or 'none') end",
  "do local at = notes:seek(); notes:seek('set', at // 2); notes:write '#'; notes:seek 'end' end",
  "state[some(w)], state['k@'] = 1, 2; for key in pairs(state) do note(tostring(key)) end",
  "if handles[1] then table.remove(handles).cancel() end",
}
local ATTACHING = {
  "handles[#handles + 1] = w:every(0.05 + ? / 3, function() $ end)",
  "w:at(w.time + ?, function() $ end)",
  "handles[#handles + 1] = w:on('divide', function(_, new) a = a + 1; note(new.parent.id) end)",
  "w:on('break', function(bond) b = b + bond.id end)",
  "do local k = 0; w:on_step(function() k = k + 1; if k % 16 == 0 then a = a + 1 end end) end",
  "do local function again() b = b + 1; w:at(w.time + 0.1 + ?, again) end; again() end",
  "if l@ then l@.close() else l@ = w:log(sq.out 'l@.csv', { every = 0.15 }) end",
}
local WORK = {
  "w:run { duration = 0.3 * ? }",
  "w:run { to = w.time + 0.3 * ? }",
  "note(w:run { steps = 7 }.steps)",
  "do local k = 0; note(w:run { duration = 0.3, stop = function() k = k + 1; return k > 5 + a % 9 end }.reason) end",
  "note(w:minimize { max_steps = 5, strict = false }.evaluations)",
  "w:checkpoint()",
  "log.capture()",
  "do local copy = w:clone(); copy:run { steps = 2 }; b = b + copy:energy().kinetic end",
  "if w.cell_count < 9 then note(pcall(some(w).divide, some(w)) and 1 or 0) end",
}

local function generator()
  local count = 0
  local function pick(list) return list[math.random(#list)] end
  local function statements(place, most, depth)
    local lines = {}
    for i = 1, math.random(most) do
      local draw, text = math.random(), pick(ANYWHERE)
      if depth < 3 and draw < (place == "callback" and 0.1 or 0.2) then
        text = place == "callback" and ATTACHING[2] or pick(ATTACHING)
      elseif (place == "top" or place == "once") and draw < 0.55 then
        text = pick(WORK)
      elseif place == "top" and depth < 2 and draw < 0.7 then
        text = pick {
          "w:once('o@ ' .. w.steps .. ' ' .. a, function() %once end)",
          "for _ = 1, 2 do %top end",
          "if a % 2 == 0 then %top else %top end",
          "coroutine.wrap(function() %top end)()",
          "do local function part(k) %top a = a + k end; part(b // 1) end",
        }
      end
      count = count + 1
      lines[i] = text
        :gsub("@", count)
        :gsub("?", function() return ("%.3f"):format(math.random()) end)
        :gsub("%$", "%%callback")
        :gsub("%%(%l+)", function(inner) return statements(inner, 3, depth + 1) .. "\n" end)
    end
    return table.concat(lines, ";\n")
  end
  return statements
end

local function write(path, text)
  local file <close> = assert(io.open(path, "w"))
  assert(file:write(text))
end

-- Returns how many times the script was stopped.
function scripts.trial(program, seed)
  math.randomseed(seed)
  local statements, path = generator(), sq.out "random/script.lua"
  local head = HEAD:gsub("BUILDER", function() return statements("builder", 4, 1) end)
    :gsub("SECONDS", math.random(3) == 1 and "0.002" or "60")
  write(sq.out "random/tally.lua", MODULE)
  write(
    path,
    head .. statements("top", 12, 0) .. ";\nw:run { duration = 0.3 };\n" .. statements("top", 12, 0) .. ";\n" .. TAIL
  )
  local whole, broken, stops = sq.out "random/whole", sq.out "random/broken", 0
  local function start(folder, at, signal)
    local status, _, errors = shell.run {
      "env",
      "STOP_AT=" .. at,
      "STOP_BY=" .. signal,
      program,
      path,
      "--out",
      folder,
      "--resume",
      "--quiet",
      "--threads",
      1,
    }
    assert(status == 0 or status == 137 or status == 143, ("seed %d: %s"):format(seed, errors))
    assert(not errors:find "warning: [^\n]*\n", ("seed %d: %s"):format(seed, errors))
    stops = stops + (status == 0 and 0 or 1)
  end
  shell.must { "rm", "-rf", whole, broken }
  start(whole, "", "")
  local at, duration = 0, sq.load(whole .. "/state.sq").time
  for _ = 1, 3 do
    at = at + (duration - at) * math.random() * 0.8
    start(broken, at, math.random(3) == 1 and "KILL" or "TERM")
  end
  -- The hidden record of files to put back need not hold one that an earlier start wrote and this one only reads.
  for _ = 1, 2 do -- the second finds it finished
    start(broken, "", "")
    local status, differences = shell.run { "diff", "-r", "-q", "-x", "state.sq", "-x", ".originals", whole, broken }
    assert(status == 0, ("seed %d: %s"):format(seed, differences))
  end
  return stops
end

return scripts
