-- Laser ablation in an epithelium. One junction is given three tensions in turn, and is cut once the
-- sheet has settled. Its ends recoil, and the plot shows how well their speed tells the tension.
-- Units: micrometres, seconds and nanonewtons.
-- Try: squishy run scenarios/ablation.lua n=64, which moves the recoils by a few percent.
local sq = require "squishy"

local p = sq.params {
  cells = { 49, "in the sheet" },
  n = { 32, "vertices to a cell" },
  friction = { 10, "of a cell on its substrate, in nN s/µm" },
  frame = { 4, "the time after the cut at which the speed is read, in seconds" },
  duration = { 20, "for which the recoil is followed, in seconds" },
}

local AREA, TENSIONS = 30, { 0.6, 1, 1.4 } -- the second are parts of what the junction has by itself
local side = math.sqrt(p.cells * AREA)

-- Without inertia, a cell's friction is its density times its area times the drag.
local sheet = sq.world { box = { side, side }, periodic = "xy", drag = 1 }
sheet.integrator.method = "overdamped"
sheet:tile {
  count = p.cells,
  n = p.n,
  disorder = 0.3,
  material = sq.tissue {
    k_area = 0.03,
    k_perimeter = 0.05,
    shape_index = 3.3,
    tension = 0.3,
    density = p.friction / AREA,
  },
}
sheet:minimize()

-- The junction whose middle is nearest to that of the box.
local target, least = nil, math.huge
for _, junction in ipairs(sheet:junctions()) do
  local x1, y1, x2, y2 = junction:ends()
  local distance = (x1 + x2 - side) ^ 2 + (y1 + y2 - side) ^ 2
  if distance < least then
    target, least = junction, distance
  end
end
assert(target)

local recoils = { xlabel = "time after the cut (s)", ylabel = "recoil (µm)" }
local speeds = { x = {}, y = {}, style = "both" }
print "tension (nN)  speed (µm/s)  recoil (µm)"
for i, part in ipairs(TENSIONS) do
  local world = sheet:clone()
  local a, b = assert(world:cell(target.a.id)), assert(world:cell(target.b.id))
  local junction = assert(world:junction(a, b))
  local tension = part * junction.tension
  junction.tension = tension
  world:minimize()

  local before, curve = junction.length, { x = {}, y = {}, label = ("%.2f nN"):format(tension) }
  junction.tension = 0
  world:every(p.duration / 100, function()
    table.insert(curve.x, world.time)
    table.insert(curve.y, junction.length - before)
  end)
  if part == 1 then
    world:record(sq.out "ablation.apng", { every = p.duration / 40, junctions = "tension", width = 560 })
  end
  world:run { duration = p.frame }
  speeds.x[i], speeds.y[i] = tension, (junction.length - before) / p.frame
  world:run { duration = math.max(p.duration - p.frame, 0) }
  recoils[i] = curve
  sq.result { [("tension_%d"):format(i)] = tension, [("speed_%d"):format(i)] = speeds.y[i] }
  print(("%12.2f %13.3f %12.2f"):format(tension, speeds.y[i], junction.length - before))
end
sq.plot(sq.out "ablation.svg", recoils)
sq.plot(sq.out "speeds.svg", { speeds, xlabel = "tension (nN)", ylabel = "speed of recoil (µm/s)" })
