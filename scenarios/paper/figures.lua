-- Figs. 1 to 5 of Boromand et al., from the sweeps of paper.sh. Error bars are standard errors.
local sq = require "squishy"
local ensemble = require "ensemble"
local packings = require "packings"

local where, series, figure = ensemble.where, ensemble.series, ensemble.figure
local rough, smooth = packings.rough, packings.smooth
local asphericity, excess = packings.asphericity, packings.excess
local A_STAR = 1.16 -- the paper's confluence

local function quoted(label, x, y, error)
  return {
    label = "paper: " .. label,
    x = x,
    y = y,
    error = error,
    style = "points",
    color = "black",
  }
end

local function confluence(low, high)
  return {
    label = "paper: A* = 1.16",
    x = { A_STAR, A_STAR },
    y = { low, high },
    style = "dashed",
    color = "gray",
  }
end

local function first(runs, ratio)
  return where(runs, { ratio = ratio, status = "ok" })[1].load()
end

-- Fig. 1: the two surfaces.
for contact, runs in pairs { rough = rough, smooth = smooth } do
  local world = first(runs, 1.04)
  local x, y = world:cell(1):center()
  world:snapshot(
    sq.out("fig1_" .. contact .. ".png"),
    { view = { x - 6, y - 6, x + 6, y + 6 }, vertices = true, caption = contact, width = 400 }
  )
end

-- Fig. 2: packing fraction, coordination and friction.
local mixed = series(
  "rough, two sizes",
  ensemble.runs "mixed",
  excess,
  ensemble.over_plateau(ensemble.runs "mixed")
)
mixed.style = "points"
figure("fig2a", {
  series("rough", rough, excess, ensemble.over_plateau(rough)),
  series("smooth", smooth, excess, ensemble.over_plateau(smooth)),
  mixed,
  quoted("0.81 and 0.88", { 1e-5, 1e-5 }, { 0.81, 0.88 }),
  xlabel = "A/Aₙ − 1",
  ylabel = "φJ / φmax",
  log = "x",
})

local contacts = { xlabel = "A/Aₙ − 1", ylabel = "z", log = "x" }
for _, kind in ipairs { { "rough", "blue" }, { "smooth", "red" } } do
  local runs, color = packings[kind[1]], kind[2]
  local points, fit, count = series(kind[1], runs, excess, "coordination"), packings.rise_of_z(runs)
  local curve = { x = {}, y = {}, style = "dashed", color = color }
  for i = 0, 40 do
    local x = (packings.RIGID - 1) ^ (1 - i / 40) * (packings.STAR - 1) ^ (i / 40)
    curve.x[i + 1], curve.y[i + 1] = x, fit.offset + fit.factor * x ^ fit.power
  end
  curve.label = ("%.2f %+.2f x^%.2f"):format(fit.offset, fit.factor, fit.power)
  print(("z = %s, %s: χ² = %.0f for %d points"):format(curve.label, kind[1], fit.chi2, count))
  points.style, points.color = "points", color
  table.insert(contacts, points)
  table.insert(contacts, curve)
end
table.insert(contacts, quoted("4 (smooth), and 5.8 at A*", { 1e-5, 0.133 }, { 4, 5.8 }, { 0, 0.1 }))
figure("fig2c", contacts)

figure("fig2d", {
  series("between disks", rough, asphericity, "friction"),
  series("between cells", rough, asphericity, "net_friction"),
  quoted("0.7, and ten times that", { 1.0235, 1.25 }, { 0.7, 7 }),
  xlabel = "A",
  ylabel = "μ (rough)",
  log = "y",
})

-- Fig. 3: Voronoi regions, and the free area in them.
for _, ratio in ipairs { 1.0064, 1.07, packings.STAR } do
  local caption = ("A = %.2f"):format(asphericity { ratio = ratio, n = 12 })
  first(smooth, ratio):snapshot(
    sq.out(("fig3_%g.png"):format(ratio)),
    { voronoi = true, rattlers = true, caption = caption, width = 400 }
  )
end
figure("fig3", {
  series("rough", rough, asphericity, "free"),
  series("smooth", smooth, asphericity, "free"),
  confluence(0, 0.2),
  xlabel = "A",
  ylabel = "free area / region's area",
})

-- Fig. 4: the distribution of the regions' areas, and the moduli.
local scaled_areas = {}
for _, run in ipairs(where(smooth, { ratio = 1.07, status = "ok" })) do
  local mean, least = ensemble.mean(run.areas), math.min(table.unpack(run.areas))
  for _, area in ipairs(run.areas) do
    scaled_areas[#scaled_areas + 1] = (area - least) / (mean - least)
  end
end
local k, gamma, norm = sq.analysis.k_gamma(scaled_areas), { x = {}, y = {} }, 0
for i = 1, 500 do
  gamma.x[i], gamma.y[i] = i / 50, (i / 50) ^ (k - 1) * math.exp(-k * i / 50)
  norm = norm + gamma.y[i] / 50
end
for i = 1, 500 do
  gamma.y[i] = gamma.y[i] / norm
end
gamma.label = ("k-gamma, k = %.1f"):format(k)
figure("fig4a_distribution", {
  { x = scaled_areas, style = "histogram", density = true, label = "smooth, A = 1.10" },
  gamma,
  xrange = { 0, 4 },
  xlabel = "(a − a_min) / (⟨a⟩ − a_min)",
  ylabel = "probability density",
})
figure("fig4a", {
  series("rough", rough, asphericity, "k"),
  series("smooth", smooth, asphericity, "k"),
  quoted("from 2 to about 5", { 1.03, 1.25 }, { 2, 5 }),
  xlabel = "A",
  ylabel = "k",
})

local elastic = ensemble.runs "rough"
figure("fig4b", {
  series("B", elastic, asphericity, "bulk_modulus"),
  series("G", elastic, asphericity, "shear_modulus"),
  xlabel = "A",
  ylabel = "moduli (rough, N = 64)",
  log = "y",
})
local sizes = where(ensemble.runs("rough", "sizes"), { ratio = 1.07 })
local G = series("G", sizes, "cells", "shear_modulus")
figure("fig4c", {
  series("B", sizes, "cells", "bulk_modulus"),
  G,
  { x = { 16, 256 }, y = { G.y[3] * 4, G.y[3] / 4 }, label = "1/N", style = "dashed", color = "gray" },
  xlabel = "cells N",
  ylabel = "moduli (rough, A = 1.10)",
  log = "xy",
})

-- Fig. 5: buckling, and the tension in the perimeter. Its scale is the pressure times an edge.
figure("fig5", {
  series("rough", rough, asphericity, "excess_perimeter"),
  series("smooth", smooth, asphericity, "excess_perimeter"),
  confluence(0, 0.1),
  xlabel = "A",
  ylabel = "excess perimeter ξ",
})
for _, ratio in ipairs { 1.1, 1.3 } do
  local caption = ("A = %.2f"):format(asphericity { ratio = ratio, n = 12 })
  first(smooth, ratio):snapshot(
    sq.out(("fig5_%g.png"):format(ratio)),
    { caption = caption, width = 400 }
  )
end

figure("fig5_tension", {
  series("rough", ensemble.runs "rough", asphericity, "tension"),
  series("smooth", ensemble.runs "smooth", asphericity, "tension"),
  confluence(-0.5, 3),
  yrange = { -0.5, 3 },
  xlabel = "A",
  ylabel = "perimeter tension / (pressure × edge)",
})

require "verdicts"
require "checks"
