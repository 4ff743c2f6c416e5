-- A sheet of crawling cells is a solid or a fluid, by its shape index and its motility. It counts as a
-- fluid here if a tenth of its junctions are lost while it is watched. The vertex model, without
-- motility, melts at a shape index of 3.81 (Bi and others, 2015).
-- Units: micrometres, seconds and nanonewtons.
-- Try: squishy sweep scenarios/unjamming.lua seed=1:8, for the scatter of the boundary.
local sq = require "squishy"

local p = sq.params {
  cells = { 25, "in the sheet" },
  indices = { 6, "how many shape indices to try, from 3.5 to 4" },
  slowest = { 4, "the first motility, in µm/h" },
  speeds = { 3, "how many motilities to try, each twice the last" },
  hours = { 8, "for which each sheet is watched" },
}

local AREA, FRICTION, PERSISTENCE, HOUR = 300, 180, 1800, 3600 -- the friction is a cell's, in nN s/µm
local FLUID, side = 0.1, math.sqrt(p.cells * AREA)

-- The part of the junctions that are lost.
local function exchange(shape_index, motility)
  -- Inertia allows longer steps. It lasts for a twentieth of the persistence, and hardly matters.
  local world = sq.world { box = { side, side }, periodic = "xy", drag = 20 / PERSISTENCE }
  world:tile {
    count = p.cells,
    n = 24,
    material = sq.tissue {
      k_area = 1e-3,
      k_perimeter = 0.1,
      shape_index = shape_index,
      thickness = 0.6,
      density = FRICTION / AREA / world.drag,
      motility = motility / HOUR,
      persistence = PERSISTENCE,
    },
  }
  world:run { duration = 2 * HOUR }
  local junctions, lost = world:junctions(), 0
  world:run { duration = p.hours * HOUR }
  for _, junction in ipairs(junctions) do
    lost = lost + (junction.length == 0 and 1 or 0)
  end
  world:snapshot(sq.out(("sheet_%.2f_%g.png"):format(shape_index, motility)), { width = 400 })
  return lost / #junctions
end

local plot = { xlabel = "shape index", ylabel = "part of the junctions lost" }
for k = 1, p.speeds do
  local motility, boundary = p.slowest * 2 ^ (k - 1), nil
  local curve = { x = {}, y = {}, style = "both", label = ("%g µm/h"):format(motility) }
  local x, y = curve.x, curve.y
  for i = 1, p.indices do
    x[i] = 3.5 + 0.5 * (i - 1) / math.max(p.indices - 1, 1)
    y[i] = exchange(x[i], motility)
    if i > 1 and y[i - 1] < FLUID and y[i] >= FLUID then
      boundary = x[i] - (y[i] - FLUID) / (y[i] - y[i - 1]) * (x[i] - x[i - 1])
    end
  end
  plot[k] = curve
  sq.result { [("lost_%g"):format(motility)] = y[#y] }
  local verdict = boundary and ("melts at a shape index of %.2f"):format(boundary)
    or y[1] >= FLUID and "is a fluid throughout"
    or "is a solid throughout"
  print(("At %g µm/h the sheet %s."):format(motility, verdict))
end
plot[#plot + 1] = { x = { 3.81, 3.81 }, y = { 0, 0.5 }, style = "dashed", label = "the vertex model, at rest" }
plot[#plot + 1] = { x = { 3.5, 4 }, y = { FLUID, FLUID }, style = "dashed", label = "counted as a fluid" }
sq.plot(sq.out "unjamming.svg", plot)
