-- The fluid and the second promise: threads, observers, checkpoints and resume.
local sq = require "squishy"
local t = require "harness"
local chip = require "chip"
local reader = require "reader"
local shell = require "shell"

local HEAD = ('package.path = %q .. package.path\nlocal sq, chip = require "squishy", require "chip"\n')
  :format(sq.here "?.lua;")

t.test("one state for 1, 2 and 3 threads, with observers on and off", function()
  local script = t.write("threads.lua", HEAD .. [[
    local world, fluid = chip.build(0.05)
    fluid.left = 0 -- and so it need not settle first
    world:at(0.01, function() fluid.left = function(time) return time end end)
    if sq.params({ observers = false }).observers then
      world:record(sq.out "a.apng", { every = 0.04, background = "pressure", streamlines = true, width = 100 })
      world:every(0.007, function() return fluid:flux({ 1, 0 }, { 9, 6 }), world:pressure(), world:clone() end)
    end
    world:run { to = 0.1 }
    print(chip.state(world))]])
  local function run(...) return shell.must { t.program, script, "--out", sq.out "threads", ... } end
  local expected = run("--threads", 1)
  t.equal(run("--threads", 2, "observers=on"), expected)
  t.equal(run("--threads", 3), expected)
end)

for _, coupled in ipairs { true, false } do
  t.test(("a saved, a cloned and an untouched world have one future, with coupled = %s"):format(coupled), function()
    local futures = {}
    local world, fluid = chip.build(0.25)
    world:wall("wheel"):set_load(coupled and { torque = 1 } or nil)
    world.drag, fluid.coupled = 2, coupled
    world:run { steps = 77 } -- midway through a step of the fluid
    world.data.fluid = fluid
    world:save(sq.out "chip.sq")
    for i, copy in ipairs { sq.load(sq.out "chip.sq"), world:clone(), world } do
      assert(copy.data.fluid == copy:fluid() and copy:fluid().coupled == coupled)
      copy:run { to = 1 }
      copy:cell(3):divide()
      copy:cell(1):remove()
      copy:run { to = 1.5 }
      futures[i] = chip.state(copy)
    end
    t.equal(futures[1], futures[3])
    t.equal(futures[2], futures[3])
  end)
end

t.test("a damaged fluid in a checkpoint is refused", function()
  chip.build(0.5):save(sq.out "good.sq")
  for _, change in ipairs { "fluid.columns=7", "fluid.rows=99999", "fluid.east=nan", "fluid.dt=0", "fluid.id=99" } do
    reader.script("read_checkpoint", sq.out "good.sq", sq.out "bad.sq", change)
    t.fails(function() sq.load(sq.out "bad.sq") end, "bad.sq", "fluid")
  end
end)

t.test("a run that is stopped at any stage ends as an unbroken one", function()
  local script = t.write("stages.lua", HEAD .. [[
    local world = sq.resume(sq.out "state.sq", function() return (chip.build(0.3)) end)
    world:every(0.05, function()
      if world.time >= tonumber(os.getenv "STOP" or "9") then os.execute "kill -TERM $PPID" end
    end)
    world:log(sq.out "log.csv", { every = 0.1, columns = { { "state", chip.state } } })
    world:record(sq.out "all.npz", { every = 0.5 })
    local fluid, pulse = world:fluid(), 3
    fluid.left = function(time) return 0.5 + 0.1 * math.sin(pulse * time) end
    world:run { to = 0.5 }
    pulse, fluid.force = 4, { 0, 0.1 }
    sq.result { steps = fluid:settle().steps, flux = fluid:flux({ 3, 0 }, { 3, 6 }) }
    world:at(0.7, function() fluid.left = 0.4 end)
    world:run { to = 1 }
    fluid = world:set_fluid { viscosity = 2, spacing = 0.4, left = { pressure = math.exp }, right = { pressure = 0 } }
    world:run { to = 1.5 }
    fluid:snapshot(sq.out "fluid.csv")
    fluid.left, world.drag = 5, 1
    world:wall("wheel"):set_load(nil)
    fluid:settle { coupled = false }
    world:run { to = 2 }]])
  local whole, broken = sq.out "whole", sq.out "broken"
  shell.must { t.program, script, "--out", whole }
  for _, time in ipairs { 0.3, 0.6, 0.8, 1.2, 1.7, 9 } do
    local status, _, errors = shell.run { "env", "STOP=" .. time, t.program, script, "--out", broken, "--resume" }
    assert(status == (time < 9 and 143 or 0) and not errors:find "warning", errors)
  end
  shell.must { "diff", "-r", "-x", "state.sq", whole, broken }
end)

t.test("the sample with a fluid, a field, a nucleus and a fibre opens, whole", function()
  local world = sq.load(sq.here "../samples/version2-chip.sq")
  local fluid = world:fluid()
  assert(world.time == 1 and fluid.left == 0.5 and fluid.right == 2 and fluid.spacing == 0.5)
  assert(world:cell(1).inner_viscosity == 3 and world:cell(2).host == world:cell(1) and world:fibers()[1].tag == "flap")
  assert(world:cell(3).remesh[2] == 0.21 and world:field("dye").edges.left == 1)
  t.close(fluid:flux({ 0.25, 0 }, { 0.25, 6 }), 3, 0.05)
  t.close(world:field("dye"):total(), world.data.dye, 1e-7) -- it was saved a few steps behind
  t.close(fluid:pressure(3, 1), world.data.pressure, 1e-12)
  world:run { to = 1.2 }
end)
