-- Deformable polygons are squeezed until they just jam, and measured. The set-up is that of Boromand
-- et al., Phys. Rev. Lett. 121, 248003 (2018); docs/jamming.md compares the results.
-- Try: squishy run scenarios/jamming.lua ratio=1.14 contact=smooth
local sq = require "squishy"

local p = sq.params {
  cells = { 64, "how many" },
  n = { 12, "the vertices of each" },
  ratio = { 1.05, "the asphericity over that of the regular polygon, A/A_n" },
  contact = { "rough", "rough or smooth" },
  bidisperse = { false, "whether half of the cells have 1.4 times the perimeter" },
  method = { "lbfgs", "lbfgs (the fast protocol), or fire or overdamped (with bisection)" },
  step = { 1e-3, "in packing fraction" },
  pressure = { 0, "if above 0, the moduli are measured at this pressure" },
  draw = { true, "whether to draw the packing" },
}

-- Edges and skins are of length 1. A floppy polygon with less area than it could have is aspherical.
local function polygon(n)
  return sq.shapes.regular { n = n, asphericity = p.ratio * n * math.tan(math.pi / n) / math.pi }
end
local small = polygon(p.n)
local large = p.bidisperse and polygon(math.floor(1.4 * p.n + 0.5)) or small

-- Start at a packing fraction of about 0.2.
local side = math.sqrt(p.cells * (small.area + large.area + (small.n + large.n) / 2) / 2 / 0.2)
local world = sq.world { box = { side, side }, periodic = "xy", contact = p.contact }
world:fill {
  count = p.cells,
  shape = function(i)
    return i % 2 == 0 and large or small
  end,
  material = sq.material { k_edge = 10, k_area = 1, thickness = 1 },
}

-- Regular polygons have a quartic energy, which cannot be followed down as far.
local energy_tol = p.ratio == 1 and 1e-8 or 1e-16
local onset = world:jam { method = p.method, step = p.step, energy_tol = energy_tol }
world:save(sq.out "packing.sq")
if p.draw then
  local caption = ("packing fraction %.4f, z = %.2f"):format(
    onset.packing_fraction,
    onset.coordination
  )
  world:snapshot(sq.out "jamming.png", { voronoi = true, rattlers = true, caption = caption })
end

local _, rattlers = sq.analysis.coordination(world)
local results = {
  asphericity = small.asphericity,
  packing_fraction = onset.packing_fraction,
  coordination = onset.coordination,
  rattlers = #rattlers,
  friction = p.contact == "rough" and sq.analysis.friction(world, { per = "disk" }) or nil,
  net_friction = sq.analysis.friction(world),
  excess_perimeter = sq.analysis.excess_perimeter(world),
  evaluations = onset.evaluations,
}

-- At onset the response to a strain is lost in round-off, so the moduli need a little pressure.
if p.pressure > 0 then
  world:jam { pressure = p.pressure }
  results.bulk_modulus, results.shear_modulus = sq.analysis.moduli(world, { method = "hessian" })
end

sq.result(results) -- this run's row, under squishy sweep
for name in
  (
    "asphericity packing_fraction coordination rattlers friction net_friction excess_perimeter "
    .. "bulk_modulus shear_modulus evaluations"
  ):gmatch "%S+"
do
  if results[name] then
    print(("%-17s %.6g"):format(name, results[name]))
  end
end
