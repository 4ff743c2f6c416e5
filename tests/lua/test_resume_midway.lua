-- minimize, jam, shear and press are saved between their legs, and end with the bits of an unbroken run.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

-- Prints a dot for each leg, which is one call of the core's minimiser, and sends itself a signal in
-- the leg that $LEGS names.
local HEAD = [[
local sq = require "squishy"
local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 5.2, 5.2 }, periodic = "xy" }
  w:fill { count = 3, shape = sq.shapes.circle { radius = 0.8, n = 8 }, material = sq.materials.soft }
  w:fill { count = 3, shape = sq.shapes.circle { radius = 0.6, n = 7 }, material = sq.materials.soft }
  BUILDER
  return w
end, { seconds = os.getenv "BY" == "KILL" and 0 or nil })
do
  local legs = 0
  debug.sethook(function()
    local called = debug.getinfo(2, "nS")
    if called.what == "C" and called.name == "minimize" then
      legs = legs + 1
      io.stdout:write(".")
      if legs == tonumber(os.getenv "LEGS") then os.execute("kill -" .. os.getenv "BY" .. " $PPID") end
    end
  end, "c")
end
]]

local TAIL = [[

found.seconds = nil
sq.result(found)
world:snapshot(sq.out "end.npz")
]]

local function write(name, builder, work) t.write(name .. ".lua", HEAD:gsub("BUILDER", builder) .. work .. TAIL) end

-- Returns how many legs it went, and what it said.
local function start(name, folder, status, legs, signal)
  local actual, output, errors = shell.run {
    "env",
    "LEGS=" .. (legs or ""),
    "BY=" .. (signal or "TERM"),
    t.program,
    sq.out(name .. ".lua"),
    "--out",
    sq.out(name .. "/" .. folder),
    "--resume",
    "--quiet",
    "--threads",
    1,
  }
  assert(actual == status, ("status %d: %s"):format(actual, errors))
  return #output:match "^%.*", errors
end

local function same_ends(name)
  shell.must { "diff", "-r", "-x", "state.sq", sq.out(name .. "/whole"), sq.out(name .. "/broken") }
end

local function ends_alike(name, builder, work)
  shell.must { "rm", "-rf", sq.out(name) }
  write(name, builder, work)
  local legs = start(name, "whole", 0)
  assert(legs >= 8, legs)
  start(name, "broken", 143, legs // 4)
  start(name, "broken", 137, legs // 4, "KILL")
  start(name, "broken", 143, 2)
  local left, errors = start(name, "broken", 0)
  assert(left > 0 and left < 0.75 * legs and errors == "", ("%d of %d legs %s"):format(left, legs, errors))
  same_ends(name)
  t.equal(start(name, "broken", 0), 0)
  same_ends(name)
end

local JAMMED = "w:jam { pressure = 0.01, step = 0.01 }"

t.test("jam to onset", function() ends_alike("onset", "", "local found = world:jam { step = 0.01 }") end)

t.test("jam to a pressure", function()
  ends_alike("pressure", "", "local found = world:jam { pressure = 0.01, step = 0.01 }")
end)

t.test("minimize", function()
  -- With nothing to rest on, the cells fall for as many legs as they are allowed.
  ends_alike(
    "minimize",
    "for id = 2, 6 do w:cell(id):remove() end; w:set_gravity(0, -1)",
    "local found = world:minimize { strict = false, max_steps = 55000 }"
  )
end)

local SHEAR = [[
local curve, before, log = {}, world:clone(), world:log(sq.out "log.csv", { columns = { "pressure" } })
local found = world:shear {
  strain = 0.04,
  step = 0.002,
  each = function(w, strain)
    w:minimize { max_steps = 3, strict = false }
    curve[#curve + 1], before = strain + math.random() + sq.analysis.msd(w, before), w:clone()
    log.capture()
  end,
}
found.shear = select(3, world:box())
sq.write(sq.out "curve.csv", { curve = curve })]]

t.test("shear, with what its function keeps and writes", function() ends_alike("shear", JAMMED, SHEAR) end)

t.test("shear at a held pressure", function()
  ends_alike("held", JAMMED, "world:set_pressure { pressure = 0.02 }\n" .. SHEAR)
end)

t.test("press, with the work of its wall", function()
  ends_alike("press", "for id = 2, 6 do w:cell(id):remove() end; w:cell(1):pin(1); w:cell(1):pin(4)", [[
local x, y = world:cell(1):center()
local pin, forces = world:add_wall { center = { x + 1.4, y }, radius = 0.3 }, {}
local found = world:press {
  body = pin,
  to = { -0.3, 0.02 },
  samples = 12,
  each = function() forces[#forces + 1] = pin:force() end,
}
found.work = pin:work()
sq.write(sq.out "forces.csv", { x = forces })]])
end)

t.test("a new `once` is run at the checkpoint, and the work that was stopped goes on", function()
  local once = "local calls = 0\nworld:once('new', function() calls = calls + 1; world.data.at = world:box() end)\n"
  local results = "\nfound.calls, found.at = calls, world.data.at"
  for name, work in pairs {
    shear = SHEAR,
    run = "world:every(0.1, function() world:minimize { strict = false, max_steps = 1 } end)\n"
      .. "local found = world:run { duration = 4 }\nfound.time = world.time",
  } do
    name = "once-" .. name
    write(name, JAMMED, work)
    start(name, "broken", 143, start(name, "whole", 0) - 25)
    write(name, JAMMED, once .. work .. results)
    start(name, "broken", 143, 5)
    local whole = sq.read.table(sq.out(name .. "/whole/result.csv")).columns
    for _ = 1, 2 do
      assert(start(name, "broken", 0) <= 20)
      local broken = sq.read.table(sq.out(name .. "/broken/result.csv")).columns
      assert(broken.calls[1] == 1 and broken.at[1] > 0 and broken.steps[1] == whole.steps[1])
      assert(t.read(sq.out(name .. "/whole/end.npz")) == t.read(sq.out(name .. "/broken/end.npz")))
    end
  end
  t.equal(t.read(sq.out "once-shear/broken/curve.csv"), t.read(sq.out "once-shear/whole/curve.csv"))
end)

t.test("a shear goes on with edited options, unless it has gone too far for them", function()
  shell.must { "rm", "-rf", sq.out "edited" }
  write("edited", JAMMED, SHEAR)
  start("edited", "broken", 143, 20)
  write("edited", JAMMED, (SHEAR:gsub("0.04", "-0.04")))
  assert(select(2, start("edited", "broken", 1)):find "not on the way")
  write("edited", JAMMED, (SHEAR:gsub("0.04", "0.06")))
  assert(select(2, start("edited", "broken", 0)):find "warning: world:shear goes on")
  t.equal(#sq.read.table(sq.out "edited/broken/curve.csv").columns.curve, 30)
  t.near(select(3, sq.load(sq.out "edited/broken/state.sq"):box()), 0.06, 1e-15)
  write("edited", JAMMED, (SHEAR:gsub("0.04", "0.08")))
  assert(select(2, start("edited", "broken", 0)):find "warning: a new or changed call of 'world:shear'")
  write("edited", JAMMED, "local found = world:minimize()")
  assert(select(2, start("edited", "broken", 1)):find "called world:shear here")
end)
