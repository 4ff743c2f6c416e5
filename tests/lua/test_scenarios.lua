-- The bundled scenarios, made small. Each must write files that open, and show its lesson.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function results_in(folder)
  local header, row = t.read(folder .. "/result.csv"):match "(.-)\n(.-)\n"
  local results, values = {}, row:gmatch "[^,]+"
  for name in header:gmatch "[^,]+" do
    results[name] = tonumber((values()))
  end
  return results
end

local function whole_path(name)
  return shell.must({ "realpath", sq.here("../../scenarios/" .. name .. ".lua") }):sub(1, -2)
end

-- Returns the log's columns by name, and the results.
local function run_file(script, name, ...)
  local folder = sq.out(name)
  local status, _, errors = shell.run { t.program, script, "--out", folder, ... }
  assert(status == 0 and not errors:find "warning", errors)
  local path = folder .. "/" .. name
  local movie = reader.picture(path .. ".apng")
  assert(movie.frames > 8 and movie.distinct > 0.9 * movie.frames)
  assert(name == "gravity" or #reader.plot(path .. ".svg").text > 6)
  local columns, order = {}, nil
  for line in io.lines(path .. ".csv") do
    local fields = {}
    for field in line:gmatch "[^,]+" do
      fields[#fields + 1] = field
      columns[field] = not order and {} or nil
    end
    for i, column in ipairs(order or {}) do
      table.insert(columns[column], (assert(tonumber(fields[i]))))
    end
    order = order or fields
  end
  return columns, results_in(folder)
end

local function run(name, ...) return run_file(whole_path(name), name, ...) end

-- Runs a copy of a scenario that also reports `expected`: the value of an expression at its end. That may read
-- `audit`, a table from audit.lua which starts just before the first line that begins with `start`.
local function audited(name, start, expected, ...)
  local text = t.read(whole_path(name))
  local at = assert(text:find("\n" .. start, 1, true))
  local folder = whole_path(name):match ".*/"
  local script = ("%slocal audit = dofile(%q)(world)%s\nsq.result { expected = %s }\n"):format(
    text:sub(1, at),
    folder .. "../tests/lua/audit.lua",
    text:sub(at),
    expected
  )
  script = script:gsub('sq%.here "', function() return '"' .. folder end)
  return run_file(t.write(name .. ".lua", script), name, ...)
end

-- The integral of a log's column over another, by the trapezoid rule.
local function integral(ys, xs)
  local sum = ys[1] * xs[1]
  for i = 2, #xs do
    sum = sum + (ys[i] + ys[i - 1]) / 2 * (xs[i] - xs[i - 1])
  end
  return sum
end

-- Over the last third.
local function mean(values)
  local first, sum = 2 * #values // 3, 0
  for i = first, #values do
    sum = sum + values[i]
  end
  return sum / (#values - first + 1)
end

t.test(
  "gravity: the floor carries the weight",
  function()
    t.close(
      mean(run("gravity", "cells=30").floor),
      30 * 0.15 * sq.shapes.ellipse({ a = 1, b = 0.7 }).perimeter,
      0.1
    )
  end
)

t.test("hex_couette: the rotor's torque does the work that the cells store and lose", function()
  local work = "(audit.gain_of(turning[2]) - audit.gain()) / p.rate"
  local log, results = audited("hex_couette", "world:run", work, "cells=50", "turns=0.1")
  assert(results.torque < -1)
  t.close(integral(log.torque, log.time), results.expected, 0.02)
  t.close(results.torque * 2 * math.pi, results.expected, 0.01)
end)

for _, drive in ipairs { "rows", "box" } do
  t.test("simple_shear: so does the stress, driven by the " .. drive, function()
    local log, results =
      audited("simple_shear", "world:run", "audit.gain() / side ^ 2", "cells=25", "strain=0.2", "drive=" .. drive)
    assert(mean(log.shear_stress) > 0.01)
    -- The rows' own inertia takes a little.
    t.close(integral(log.shear_stress, log.strain), results.expected, drive == "box" and 0.02 or 0.05)
  end)
end

t.test("pure_shear: so does the difference of the stresses", function()
  local work = "(audit.gain() - p.rate * audit.spreading()) / side ^ 2"
  local log, results = audited("pure_shear", "world:run", work, "cells=25", "strain=0.15")
  assert(mean(log.yy) < mean(log.xx) and mean(log.xx) < 0)
  t.close(integral(log.xx, log.strain) - integral(log.yy, log.strain), results.expected, 0.02)
end)

t.test("compression: the pressure rises steeply, and is the slope of the energy against the area", function()
  local slope = [[(function()
    local energy, area = world:energy().potential, side ^ 2
    shrink(1e-4)
    return (world:energy().potential - energy) / (area - side ^ 2)
  end)()]]
  local log, results = audited("compression", "sq.plot", slope, "cells=9", "step=0.01")
  assert(log.pressure[#log.pressure] > 1 and log.pressure[1] < 0.1)
  t.close(log.pressure[#log.pressure], results.expected, 0.01)
end)

t.test("piston: both lids reach the load", function()
  local log = run("piston", "cells=12", "duration=60")
  t.close(mean(log.loaded_force), 15, 0.01)
  t.close(mean(log.steered_force), 15, 0.01)
end)

t.test("shapes: the drum's torque does the work that lifts and stirs the cells", function()
  local _, results = audited("shapes", "world:run", "-audit.gain() / (p.rate * p.duration)", "each=2", "duration=15")
  assert(results.torque < -1)
  t.close(results.torque, results.expected, 0.02)
end)

t.test("from_image: the lid meets the tissue, and its push moves the cells or reaches the floor", function()
  local push = '-select(2, world:wall("bottom"):impulse()) - audit.upward_impulse(0)'
  local log, results = audited("from_image", "world:run", push, "duration=4")
  assert(log.lid[1] == 0 and mean(log.lid) > 1)
  t.close(integral(log.lid, log.time), results.expected, 0.05)
end)

t.test("wall_from_file: what lifts the indenter presses on the floor too", function()
  local _, results = audited(
    "wall_from_file",
    "world:run",
    '-(select(2, world:wall("bottom"):impulse()) + audit.upward_impulse(1)) / p.duration',
    "cells=30",
    "duration=7"
  )
  assert(results.mean_lift > 0.01)
  t.close(results.mean_lift, results.expected, 0.01)
end)

t.test("jamming: it prints and draws an onset", function()
  local output = t.command(0, { whole_path "jamming", "cells=12", "pressure=1e-5" }, "shear_modulus")
  t.near(tonumber(output:match "packing_fraction +(%S+)"), 0.88, 0.04)
  assert(reader.picture(sq.out "out/jamming/jamming.png").colors > 100)
end)

t.test("hopper: a narrow opening clogs, and a wide one flows", function()
  local log = run("hopper", "cells=16", "duration=25", "narrowest=2", "material=soft")
  assert(log.passed_2[#log.time] < 4 and log.passed_7[#log.time] > 12)
end)

t.test("hopper: drops flow past its lips", function()
  local log = run("hopper", "cells=8", "duration=15", "material=drops")
  assert(log.passed_7[#log.time] > 4)
end)

t.test("constriction: the tensest drop sticks", function()
  local log = run("constriction", "duration=30", "tension=14")
  assert(mean(log.x_2) > 16 and mean(log.x_14) < 12)
end)

t.test("pile: friction keeps a heap higher", function()
  local log = run("pile", "cells=25", "material=soft")
  assert(mean(log.mean_height_left) > 1.3 * mean(log.mean_height_right))
end)

t.test("tissue: one cell becomes a colony", function()
  local cells = run("tissue", "cells=30", "cycle=20").cells
  assert(cells[1] == 1 and cells[#cells] == 30)
end)

t.test("sorting: unlike contacts grow fewer", function()
  local share = run("sorting", "cells=40", "duration=200").unlike_contacts
  assert(mean(share) < 0.27) -- a mixture has about half
end)

t.test("magnetic_drops: the drops chain", function()
  local log = run("magnetic_drops", "drops=12", "duration=15")
  assert(log.contacts_per_drop[1] == 0 and mean(log.contacts_per_drop) > 0.6 and mean(log.dipoles) < -5)
end)

t.test("purse_string: a cable closes the wound, as tension on its edges does, far sooner than it would heal", function()
  local function left(...)
    local wound = run("purse_string", "rings=2", "duration=12", ...).wound
    return wound[#wound]
  end
  assert(left "cable=true" < 0.5 and left "cable=false" < 3 and left "tension=0" > 10)
end)

t.test("fracture: the pull rises, and falls as bonds break", function()
  local log = run("fracture", "columns=6", "rows=8", "duration=40")
  assert(mean(log.broken) > 5 and mean(log.pull) < 0.5 * math.max(table.unpack(log.pull)))
end)

t.test("pore: a soft nucleus passes, and a stiff one sticks", function()
  local log = run("pore", "duration=18")
  assert(log.x_1[#log.time] > 8 and log.x_4[#log.time] < 7)
end)

t.test("starved_colony: the core starves", function()
  local log = run("starved_colony", "cells=16", "appetite=30", "cycle=8")
  assert(log.starved[1] == 0 and mean(log.starved) > 1)
end)

t.test("lateral_inhibition: about a quarter of the cells are picked, none of them neighbours, and constrict", function()
  local log, results = run("lateral_inhibition", "cells=36")
  assert(log.picked[5] == 0 and results.picked > 0.18 and results.picked < 0.34)
  t.equal(results.between, 0)
  t.near(results.area / results.picked, 0.6 / (1 - 0.4 * results.picked), 0.08) -- as their rest areas
  assert(t.command(0, { whole_path "lateral_inhibition", "cells=16", "hill=1" }):find "^0%% of the cells")
end)

t.test("ablation: the speed of the recoil is in proportion to the tension", function()
  local output, ratios = t.command(0, { whole_path "ablation", "cells=16", "duration=1", "frame=1" }), {}
  for tension, speed in output:gmatch "\n +([%d.]+) +([%d.]+)" do
    ratios[#ratios + 1] = speed / tension
  end
  t.equal(#ratios, 3)
  t.close(ratios[1], ratios[3], 0.05)
end)

t.test("unjamming: a sheet is solid at a low shape index, and fluid at a high one", function()
  local output = t.command(0, { whole_path "unjamming", "cells=16", "indices=2", "speeds=1", "hours=4", "slowest=12" })
  assert(output:find "melts at", output)
end)

t.test("foam: bubbles grow and shrink as von Neumann said", function()
  local output = t.command(0, { whole_path "foam", "bubbles=60", "duration=6" })
  t.near(tonumber(output:match "the slope is (%S+)"), 1, 0.3)
end)

t.test("epithelium: it prints the shares for each adhesion", function()
  local output = t.command(0, { whole_path "epithelium", "cells=50", "cycle=12" })
  local five, six, seven = output:match "1.0 +(%d+)%% +(%d+)%% +(%d+)%%"
  assert(five + six + seven > 80)
end)

t.test("parachute: the capsules drift to the middle", function()
  local log = run("parachute", "spacing=0.15", "duration=24")
  assert(log.offset_1[1] < -0.4 and math.abs(mean(log.offset_1)) < 0.1)
end)

t.test("pillars: only the large stiff cell is bumped aside", function()
  local log = run("pillars", "sizes=1", "spacing=0.25")
  assert(mean(log.large) > 4 and math.abs(mean(log.small)) < 2 and math.abs(mean(log.soft)) < 2)
end)

t.test("pipette: the drop holds below Laplace's threshold, and flows in above it", function()
  local reach = run("pipette", "spacing=0.2", "stage=10", "rise=0.3").reach
  assert(reach[4 * 30] < 0.78 and reach[4 * 50] > 1.2)
end)

t.test("t_junction: the short drop stays whole, and the long one breaks", function()
  local breaks = run("t_junction", "drops=2", "spacing=0.15").breaks
  assert(breaks[4 * 14] == 0 and breaks[#breaks] == 1)
end)

t.test("cytometry: the softer capsule deforms more, at about a square duct's pressure", function()
  local _, results = run("cytometry", "capsules=2", "spacing=1.5e-6")
  assert(results.softest_deformation > 1.3 * results.stiffest_deformation)
  -- 88 micrometres of duct, and 32 of an inlet that takes about 40% as much for each length.
  t.close(results.pressure_drop, 28.45 * 1.02e-3 * 0.004 / 20e-6 ^ 2 * (88e-6 + 0.4 * 32e-6), 0.1)
end)

t.test("biaxial: the lid starts at the side's pressure, and then bears more, as the stress within says", function()
  local within = "select(2, world:stress()) / world:stress()"
  local log, results = audited("biaxial", "world:press", within, "cells=12", "samples=12", "strain=0.06")
  t.near(log.ratio[1], 1, 0.3)
  assert(results.stress_ratio > 1)
  t.close(log.ratio[#log.ratio], results.expected, 0.02)
end)

t.test("drum: the work for each radian is what the cells store and lose, and the shaft bears more", function()
  local log, results = audited("drum", "local work", "audit.gain() / (angle() - turned)", "cells=8", "turns=0.5")
  assert(results.torque > 1 and mean(log.torque) > results.torque)
  t.close(results.torque, results.expected, 0.02)
end)

t.test("peristalsis: an empty channel pumps what lubrication theory says", function()
  local _, results = run("peristalsis", "capsules=0", "duration=4")
  t.close(results.flux, 3 * 3 * 0.4 ^ 2 / (2 + 0.4 ^ 2), 0.06)
end)
