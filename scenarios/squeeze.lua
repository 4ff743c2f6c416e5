-- One capsule is squeezed between two plates, in SI units. It is a cylinder that lies on its side, so its
-- curve of force against displacement fits quasi-2D experiments, and not spheres.
-- Try: squishy run scenarios/squeeze.lua young=1e5 bulk=2e3
local sq = require "squishy"

local p = sq.params {
  young = { 5e4, "Young's modulus of the shell, in Pa" },
  bulk = { 1e4, "the bulk modulus of what fills it, in Pa" },
  radius = { 1e-3, "to the middle of the shell, in m" },
  width = { 1e-4, "the thickness of the shell, in m" },
  depth = { 1e-3, "the length of the cylinder, in m" },
  strain = { 0.5, "how far the plates close, as a part of the diameter" },
  samples = { 20, "points on the curve" },
  n = { 96, "vertices" },
  pictures = { true, "whether to draw the movie and the plot" },
}

-- The plates start where they just touch the outside of the shell.
local outside, travel = p.radius + p.width / 2, 2 * p.radius * p.strain
local x, y = 2 * outside, 1.2 * outside
local world = sq.world { box = { 2 * x, 2 * y } }
world:add_wall { from = { 0, y - outside }, to = { 2 * x, y - outside } }
local plate = world:add_wall { from = { 0, y + outside }, to = { 2 * x, y + outside } }
local capsule = world:add_cell {
  shape = sq.shapes.circle { radius = p.radius, n = p.n },
  material = sq.shell { young = p.young, bulk = p.bulk, width = p.width, depth = p.depth, density = 1000 },
  at = { x, y },
}

local displacement, force = {}, {}
local movie = p.pictures
  and world:record(sq.out "squeeze.apng", {
    fps = 8,
    width = 400,
    caption = function()
      return ("%.3g mN"):format(1e3 * force[#force])
    end,
  })

world:press {
  body = plate,
  to = { 0, -travel },
  samples = p.samples,
  each = function(_, part)
    table.insert(displacement, part * travel)
    table.insert(force, (select(2, plate:force())))
    if movie then
      movie:capture()
    end
  end,
}

-- A cell's `pressure` is a force for each length of outline, so the depth makes it Pa.
sq.result { displacement = displacement, force = force, pressure = capsule.pressure / p.depth }
sq.write(sq.out "squeeze.csv", { displacement = displacement, force = force })
if p.pictures then
  sq.plot(sq.out "squeeze.svg", {
    { x = displacement, y = force, style = "both" },
    xlabel = "displacement (m)",
    ylabel = "force (N)",
  })
end
