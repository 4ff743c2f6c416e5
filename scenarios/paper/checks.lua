-- Where our results differ from the paper's: do the protocol or the definitions account for it?
local sq = require "squishy"
local ensemble = require "ensemble"

local where, series, figure = ensemble.where, ensemble.series, ensemble.figure
local shapes = ensemble.runs "shapes"
local rough = where(shapes, { contact = "rough" })

-- The protocol: the minimiser, and the size of the steps.
local protocols = ensemble.runs "protocol"
for name, column in pairs { packing = "packing_fraction", coordination = "coordination" } do
  figure("check_protocol_" .. name, {
    series("L-BFGS", where(protocols, { method = "lbfgs" }), "step", column),
    series("FIRE with bisection", where(protocols, { method = "fire" }), "step", column),
    xlabel = "step",
    ylabel = column .. " (rough, A/Aₙ = 1.3)",
    log = "x",
  })
end
local slow = ensemble.runs "slow"
figure("check_overdamped", {
  series("L-BFGS", where(slow, { method = "lbfgs" }), "cells", "packing_fraction"),
  series(
    "overdamped with bisection",
    where(slow, { method = "overdamped" }),
    "cells",
    "packing_fraction"
  ),
  xlabel = "cells",
  ylabel = "packing fraction (rough, A/Aₙ = 1.14)",
})

-- The definition of a contact: count also the cells that a small gap keeps apart.
local function within(gap)
  return function(run)
    local world = run.load()
    for _, cell in ipairs(world:cells()) do
      cell.thickness = cell.thickness * (1 + gap)
    end
    return (sq.analysis.coordination(world))
  end
end
local gaps =
  { series("touching", rough, "ratio", "coordination"), xlabel = "A/Aₙ", ylabel = "z (rough)" }
for _, gap in ipairs { 0.01, 0.1, 0.3 } do
  table.insert(gaps, series(("within %g δ"):format(gap), rough, "ratio", within(gap)))
end
figure("check_contact", gaps)

-- The definition of the packing fraction: how much of the disks is counted besides the polygon.
local function counting(disks)
  return function(run)
    local world = run.load()
    return world:packing_fraction { skin = false }
      + run.cells * disks(run.n) * math.pi / 4 / world.area
  end
end
figure("check_area", {
  series("n/2 + 1 disks, their true cover", rough, "ratio", "packing_fraction"),
  series(
    "n/2 disks",
    rough,
    "ratio",
    counting(function(n)
      return n / 2
    end)
  ),
  series(
    "no disks",
    rough,
    "ratio",
    counting(function()
      return 0
    end)
  ),
  series(
    "a smooth skin",
    rough,
    "ratio",
    counting(function(n)
      return 2 * n / math.pi + 1
    end)
  ),
  xlabel = "A/Aₙ",
  ylabel = "φJ (rough)",
})

-- More vertices: do the two surfaces come closer, and does buckling set in more sharply?
local by_n = ensemble.runs("shapes", "friction", "fine", "vertices")
local models = { xlabel = "A/Aₙ", ylabel = "φJ / φmax" }
local buckling = { xlabel = "A/Aₙ", ylabel = "ξ / p", log = "y" }
for _, n in ipairs { 12, 24 } do
  for _, contact in ipairs { "rough", "smooth" } do
    local label, runs = contact .. ", n = " .. n, where(by_n, { n = n, contact = contact })
    table.insert(models, series(label, runs, "ratio", ensemble.over_plateau(runs)))
    table.insert(
      buckling,
      series(label, runs, "ratio", function(run)
        return run.excess_perimeter / n
      end)
    )
  end
end
figure("check_models", models)
figure("check_buckling", buckling)

-- The pressure at which the moduli are measured.
local pressures = where(ensemble.runs("moduli", "pressure"), { cells = 32 })
local moduli = { xlabel = "pressure", ylabel = "B and G (N = 32)", log = "xy" }
for _, ratio in ipairs { 1.04, 1.22 } do
  table.insert(
    moduli,
    series("B, A/Aₙ = " .. ratio, where(pressures, { ratio = ratio }), "pressure", "bulk_modulus")
  )
  table.insert(
    moduli,
    series(
      "G, A/Aₙ = " .. ratio,
      where(pressures, { ratio = ratio }),
      "pressure",
      "shear_modulus"
    )
  )
end
figure("check_pressure", moduli)

local all = ensemble.runs(
  "round",
  "shapes",
  "bidisperse",
  "vertices",
  "friction",
  "fine",
  "moduli",
  "large",
  "pressure",
  "protocol",
  "slow"
)
print(
  ("%d packings, of which %d failed; the sweeps' results.csv files say why."):format(
    #all,
    #all - #where(all, { status = "ok" })
  )
)
