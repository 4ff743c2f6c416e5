-- The fluid's kernel beside the memory's bandwidth and Palabos, and the cost of cells in it.
local sq = require "squishy"
local measure = require "measure"
local shell = require "shell"

local p = sq.params { bandwidth = "build/bandwidth", palabos = "build/palabos", threads = 1, side = 2048, turns = 5 }

local BYTES = 144 -- of a node in a step: nine numbers, each read and written

local function square(side)
  local world = sq.world { box = { side, side }, periodic = "xy" }
  world:set_fluid { viscosity = 1, spacing = 1, force = { 1e-6, 0 } }
  world:run { steps = 40 }
  return world
end

local function nanoseconds(world, side, steps)
  return 1e9 * world:run({ steps = steps }).seconds / (steps * side ^ 2)
end

local large, shares, times = square(p.side), {}, {}
for i = 1, p.turns do
  local rate = tonumber(shell.must { p.bandwidth, math.floor(BYTES / 2 * p.side ^ 2 / 1e6), p.threads })
  times[i] = nanoseconds(large, p.side, 20)
  shares[i] = 1e9 * BYTES / times[i] / rate
end
if p.threads == 1 then
  measure.section "The fluid"
end
measure.report(p.threads == 1 and ("a point in a step, on a grid of %d²"):format(p.side) or "the same on two threads",
  "%.1f ns, at %.0f%% of the memory's bandwidth", measure.median(times), 100 * measure.median(shares))
if p.threads > 1 then
  return
end

for _, side in ipairs { p.side, 128 } do
  local world, steps, ratios = side == p.side and large or square(side), 20000000 // side ^ 2 // 1 | 0, {}
  for i = 1, 3 do
    ratios[i] = tonumber(shell.must { p.palabos, side, steps }) / nanoseconds(world, side, 4 * steps)
  end
  measure.report(("against Palabos, on a grid of %d²"):format(side), "%.1f times as fast", measure.median(ratios))
end

-- Capsules of radius 1 with a vertex to each spacing, which are slow enough to take the fluid's step.
local function channel(length, width, spacing, fraction, inner_viscosity)
  local world = sq.world { box = { length, width }, periodic = "x" }
  world:enclose()
  if fraction > 0 then
    world:fill {
      count = math.floor(fraction * length * width / math.pi),
      shape = sq.shapes.circle { radius = 1, n = math.floor(2 * math.pi / spacing) },
      material = sq.shell { young = 100, width = 0.1, density = 5, inner_viscosity = inner_viscosity },
    }
  end
  world:set_fluid { viscosity = 10, spacing = spacing, force = { 80 / width ^ 2, 0 } }
  world:run { steps = 800 } -- the sudden start needs the correction for compressibility
  return world
end

for _, case in ipairs { { 40, 10, 0.1 }, { 200 * p.side // 2048, 50, 0.1 }, { 40, 10, 0.2 }, { 40, 10, 0.1, 50 } } do
  local length, width, spacing, inner = table.unpack(case)
  local bare, full, ratios = channel(length, width, spacing, 0), channel(length, width, spacing, 0.3, inner), {}
  local duration = bare:fluid().dt * math.max(32, 2e7 * spacing ^ 2 // (length * width))
  for i = 1, 2 * p.turns + 1 do
    ratios[i] = full:run({ duration = duration }).seconds / bare:run({ duration = duration }).seconds
  end
  local label = ("capsules over 30%% of a channel of %.0f points, %.0f to a radius%s"):format(
    length * width / spacing ^ 2, 1 / spacing, inner and ", with an `inner_viscosity`" or "")
  measure.report(label, "%.1f times as long as the fluid alone", measure.median(ratios))
end

-- Posts that each move in a square of their own, at different speeds.
local function stirred(count)
  local world = sq.world { box = { 90, 30 }, periodic = "xy" }
  for k = 0, count - 1 do
    local post = world:add_wall { center = { 3 * (k // 10) + 1.5, 3 * (k % 10) + 1.5 }, radius = 0.6, solid = true }
    post:set_velocity(0.05 + 0.005 * (7 * k % 20), 0)
  end
  world:set_fluid { viscosity = 1, spacing = 0.2 }
  world:run { steps = 20 }
  return world
end

local few, many = stirred(30), stirred(300)
measure.report("ten times as many moving walls in the same box", "%.1f times as long",
  measure.typical(function() return measure.step(many, 64) / measure.step(few, 64) end, p.turns))
