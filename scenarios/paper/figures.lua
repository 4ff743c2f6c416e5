-- Figs. 1 to 5 of Boromand et al., from the sweeps of paper.sh. Error bars are standard errors.
local sq = require "squishy"
local ensemble = require "ensemble"

local where, series, figure = ensemble.where, ensemble.series, ensemble.figure
local shapes, mixed = ensemble.runs("round", "shapes"), ensemble.runs "bidisperse"
local rough, smooth = where(shapes, { contact = "rough" }), where(shapes, { contact = "smooth" })
local A_STAR = 1.16 -- the paper's confluence

local function asphericity(run)
  return run.ratio * run.n * math.tan(math.pi / run.n) / math.pi
end

local function excess(run)
  return run.ratio - 1
end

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

local function mean_over_cells(run, measure)
  local values = {}
  for i, cell in ipairs(run.load():cells()) do
    values[i] = measure(cell)
  end
  return (ensemble.mean(values))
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
local KINDS = {
  { "rough", rough },
  { "smooth", smooth },
  { "rough, bidisperse", where(mixed, { contact = "rough" }) },
  { "smooth, bidisperse", where(mixed, { contact = "smooth" }) },
}
local scaled = { xlabel = "A/Aₙ − 1", ylabel = "φJ / φmax", log = "x" }
local raw = { xlabel = "A/Aₙ − 1", ylabel = "φJ", log = "x" }
local contacts = { xlabel = "A/Aₙ − 1", ylabel = "z", log = "x" }
for i, kind in ipairs(KINDS) do
  scaled[i] = series(kind[1], kind[2], excess, ensemble.over_plateau(kind[2]))
  raw[i] = series(kind[1], kind[2], excess, "packing_fraction")
  contacts[i] = series(kind[1], kind[2], excess, "coordination")
end
table.insert(scaled, quoted("0.81 and 0.88 near Aₙ", { 1e-3, 1e-3 }, { 0.81, 0.88 }))
table.insert(raw, quoted("φmax", { 0.3, 0.3 }, { 0.95, 0.99 }))
table.insert(
  contacts,
  quoted("4 near Aₙ (smooth), 5.8 at A*", { 1e-3, 0.133 }, { 4, 5.8 }, { 0, 0.1 })
)
figure("fig2a", scaled)
figure("fig2a_unscaled", raw)
figure("fig2c", contacts)

local rise = { xlabel = "A/Aₙ − 1", ylabel = "z − z(A/Aₙ = 1.001)", log = "xy" }
for i = 1, 2 do
  local z0, runs = contacts[i].y[1], {}
  for _, run in ipairs(KINDS[i][2]) do
    runs[#runs + 1] = run.ratio > 1.001 and run.ratio < 1.15 and run or nil
  end
  local points = series(KINDS[i][1], runs, excess, function(run)
    return run.coordination - z0
  end)
  local power, factor = ensemble.power_law(points.x, points.y)
  points.style, points.color = "points", ({ "blue", "orange" })[i]
  table.insert(rise, points)
  table.insert(rise, {
    x = { 3e-3, 0.14 },
    y = { factor * 3e-3 ^ power, factor * 0.14 ^ power },
    label = ("power %.2f"):format(power),
    style = "dashed",
    color = points.color,
  })
end
figure("fig2c_power_law", rise)

local plateaus = where(ensemble.runs("shapes", "vertices"), { ratio = ensemble.PLATEAU })
figure("fig2b", {
  series("rough", where(plateaus, { contact = "rough" }), "n", "packing_fraction"),
  series("smooth", where(plateaus, { contact = "smooth" }), "n", "packing_fraction"),
  quoted("n = 12", { 12, 12 }, { 0.95, 0.99 }),
  xlabel = "vertices n",
  ylabel = "φmax",
})

local friction =
  { series("n = 12", rough, asphericity, "friction"), xlabel = "A", ylabel = "μ (rough)" }
for _, n in ipairs { 8, 16, 24 } do
  table.insert(
    friction,
    series("n = " .. n, where(ensemble.runs "friction", { n = n }), asphericity, "friction")
  )
end
table.insert(
  friction,
  quoted("0.7 at A₁₂, and about ten times that at 1.25", { 1.0235, 1.25 }, { 0.7, 7 })
)
friction.log = "y"
figure("fig2d", friction)

-- Fig. 3: Voronoi regions, and the free area in them.
for _, run in ipairs(where(shapes, { status = "ok" })) do
  run.areas, run.free = {}, 0
  local world = run.load()
  for i, region in ipairs(sq.analysis.voronoi(world)) do
    run.areas[i], run.free = region.area, run.free + region.free_area / world.area
  end
end
for _, ratio in ipairs { 1.01, 1.07, 1.14 } do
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
local function k_of(run)
  return sq.analysis.k_gamma(run.areas)
end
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
  series("rough", rough, asphericity, k_of),
  series("smooth", smooth, asphericity, k_of),
  quoted("from 2 to about 5", { 1.0235, 1.25 }, { 2, 5 }),
  xlabel = "A",
  ylabel = "k",
})

local elastic = ensemble.runs("moduli", "large")
local moduli = { xlabel = "A", ylabel = "B and G (rough, at pressure 1e-6)", log = "y" }
for _, modulus in ipairs { { "B", "bulk_modulus" }, { "G", "shear_modulus" } } do
  for _, cells in ipairs { 16, 32, 64, 128 } do
    table.insert(
      moduli,
      series(
        ("%s, N = %d"):format(modulus[1], cells),
        where(elastic, { cells = cells }),
        asphericity,
        modulus[2]
      )
    )
  end
end
figure("fig4b", moduli)
-- G scatters by more than its mean, so the asphericities are pooled.
local pooled = series("", ensemble.runs "moduli", "cells", "shear_modulus")
pooled.label = ("all four A, power %.2f"):format(ensemble.power_law(pooled.x, pooled.y))
figure("fig4c", {
  pooled,
  series("A = 1.06 and 1.25", ensemble.runs "large", "cells", "shear_modulus"),
  {
    x = { 16, 128 },
    y = { pooled.y[1], pooled.y[1] / 8 },
    label = "paper: 1/N",
    style = "dashed",
    color = "gray",
  },
  xlabel = "cells N",
  ylabel = "G",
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

local function tension(run)
  return mean_over_cells(run, function(cell)
    return cell.k_edge * (cell.perimeter / cell.n - 1)
  end) / run.load():pressure()
end

-- Shrinks the box in small steps until the skins cover it, as they do at confluence.
local function confluent_tension(run)
  local world = run.load()
  while world:packing_fraction() < 1 do
    local Lx, Ly = world:box()
    world:set_box(0.998 * Lx, 0.998 * Ly)
    world:minimize { force_tol = 1e-4, max_steps = 3000, strict = false }
  end
  return tension {
    load = function()
      return world
    end,
  }
end
local pressed = {}
for _, run in ipairs(smooth) do
  pressed[#pressed + 1] = run.seed <= 3 and run or nil
end
figure("fig5_tension", {
  series("rough, at onset", rough, asphericity, tension),
  series("smooth, at onset", smooth, asphericity, tension),
  series("smooth, pressed to φ = 1", pressed, asphericity, confluent_tension),
  confluence(-0.5, 3),
  yrange = { -0.5, 3 },
  xlabel = "A",
  ylabel = "perimeter tension / (pressure × edge)",
})

require "checks"
