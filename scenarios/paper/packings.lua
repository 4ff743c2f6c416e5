-- The study's main series, with what is measured from each saved packing.
local sq = require "squishy"
local ensemble = require "ensemble"

local where = ensemble.where
local all = ensemble.runs("rigid", "rough", "smooth")

local packings = {
  rough = where(all, { contact = "rough" }),
  smooth = where(all, { contact = "smooth" }),
  RIGID = 1.00001, -- the least ratio A/A_n
  STAR = 1.133, -- the ratio at the paper's confluence, A* = 1.16
}

function packings.asphericity(run)
  return run.ratio * run.n * math.tan(math.pi / run.n) / math.pi
end

function packings.excess(run)
  return run.ratio - 1
end

for _, run in ipairs(where(all, { status = "ok" })) do
  local world = run.load()
  run.areas, run.free, run.tension = {}, 0, 0
  for i, region in ipairs(sq.analysis.voronoi(world)) do
    local cell = region.cell
    run.areas[i], run.free = region.area, run.free + region.free_area / world.area
    run.tension = run.tension + cell.k_edge * (cell.perimeter / cell.n - 1) / run.cells
  end
  run.tension = run.tension / world:pressure() -- edges are of length 1
  run.k = sq.analysis.k_gamma(run.areas)
end

-- The fit of z = offset + factor (A/A_n - 1)^power, from the rigid limit to A*. `mean` is that of
-- ensemble.estimate, if any.
function packings.rise_of_z(runs, mean)
  local z, xs, ys, errors = ensemble.series("", runs, "ratio", "coordination"), {}, {}, {}
  for i, ratio in ipairs(z.x) do
    if ratio <= packings.STAR then
      xs[i], errors[i] = ratio - 1, z.error[i]
      ys[i] = mean and mean(runs, "coordination", { ratio = ratio }) or z.y[i]
    end
  end
  return ensemble.power_law(xs, ys, errors), #xs
end

return packings
