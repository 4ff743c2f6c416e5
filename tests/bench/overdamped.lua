-- Cells settle without inertia. The automatic step is timed against Euler steps, which start from the
-- same state at several times on the way, and the two are compared where they end.
local sq = require "squishy"
local measure = require "measure"

local p = sq.params { cells = 60, samples = 5, every = 3, compared = 0.2 }

local world = sq.world { box = { 20, p.cells / 2 }, gravity = { 0, -1 }, drag = 0.5 }
world:enclose()
world:fill { count = p.cells, shape = sq.shapes.circle { radius = 1 } }
world.integrator.method = "overdamped"

-- In thicknesses.
local function furthest_apart(a, b)
  local most, others = 0, b:cells()
  for i, cell in ipairs(a:cells()) do
    local points = others[i]:vertices()
    for k, point in ipairs(cell:vertices()) do
      local apart = math.sqrt((point[1] - points[k][1]) ^ 2 + (point[2] - points[k][2]) ^ 2)
      most = math.max(most, apart / cell.thickness)
    end
  end
  return most
end

local function seconds(of)
  local started = os.clock()
  of:run { duration = p.compared }
  return os.clock() - started
end

local gains, furthest = {}, 0
for i = 1, p.samples do
  local euler = world:clone()
  euler.integrator.dt = euler.integrator.safety * euler.integrator.stable_dt
  gains[i] = seconds(euler) / seconds(world)
  furthest = math.max(furthest, furthest_apart(world, euler))
  world:run { duration = p.every - p.compared }
end
measure.section "Overdamped cells"
measure.report("cells that settle, against Euler steps", "%.0f times as fast, and within %.1g thicknesses of them",
  measure.median(gains), furthest)
