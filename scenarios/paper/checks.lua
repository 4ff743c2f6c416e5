-- Where our results differ from the paper's: do the protocol or the definitions account for it?
local sq = require "squishy"
local ensemble = require "ensemble"
local packings = require "packings"

local where, runs_of = ensemble.where, ensemble.runs
local plateau = where(packings.rough, { ratio = ensemble.PLATEAU })
local rigid = where(packings.rough, { ratio = packings.RIGID })

local function mean_of(runs, column)
  return ensemble.with_error(ensemble.estimate(function(mean)
    return mean(runs, column)
  end))
end

local rows = {}
local function check(text, runs, fraction, z)
  rows[#rows + 1] = {
    text,
    #where(runs, { status = "ok" }),
    mean_of(runs, fraction or "packing_fraction"),
    mean_of(runs, z or "coordination"),
  }
end

-- The plateau's packings, with another measure in a column of this name.
local function remeasured(name, measure)
  for _, run in ipairs(where(plateau, { status = "ok" })) do
    run[name] = measure(run.load(), run)
  end
  return name
end

local function within(gap)
  return remeasured("within " .. gap, function(world)
    for _, cell in ipairs(world:cells()) do
      cell.thickness = cell.thickness * (1 + gap)
    end
    return (sq.analysis.coordination(world))
  end)
end

local function with_disks(disks)
  return remeasured("disks " .. disks, function(world, run)
    return world:packing_fraction { skin = false } + run.cells * disks * math.pi / 4 / world.area
  end)
end

check("A/Aₙ = 1.3, as in the study", plateau)
check("steps of 1e-4", where(runs_of "step", { ratio = ensemble.PLATEAU }))
check("FIRE, with bisection", runs_of "fire")
check("gaps of 0.01 count as contacts", plateau, nil, within(0.01))
check("gaps of 0.3 count as contacts", plateau, nil, within(0.3))
check("half of each disk counts as area", plateau, with_disks(12 / 2))
check("a smooth skin counts as area", plateau, with_disks(2 * 12 / math.pi + 1))
check("n = 24", where(runs_of "vertices", { contact = "rough" }))
check("two sizes, n = 12 and 17", where(runs_of "mixed", { ratio = ensemble.PLATEAU }))
check("A/Aₙ = 1.00001, as in the study", rigid)
check("steps of 1e-4", where(runs_of "step", { ratio = packings.RIGID }))
ensemble.table("checks", { "rough cells", "packings", "φJ", "z" }, rows)

-- Do cells of one size crystallise?
for _, contact in ipairs { "rough", "smooth" } do
  local runs = where(packings[contact], { ratio = 1.02, status = "ok" })
  for _, run in ipairs(runs) do
    run.order = sq.analysis.psi6(run.load())
  end
  print(("At A/Aₙ = 1.02, %s cells have |ψ6| = %s."):format(contact, mean_of(runs, "order")))
end

-- The same packings at ten times the pressure.
local pressed, usual = runs_of "pressure", {}
for _, run in ipairs(where(runs_of "sizes", { cells = 32 })) do
  usual[#usual + 1] = run.seed <= #pressed and run or nil
end
for _, column in ipairs { "bulk_modulus", "shear_modulus" } do
  local change = ensemble.with_error(ensemble.estimate(function(mean)
    return mean(pressed, column) / mean(usual, column)
  end))
  print(("At ten times the pressure, %s is %s times as large."):format(column, change))
end

local all = runs_of("rigid", "rough", "smooth", "sizes", "mixed", "vertices", "bumps")
print(
  ("%d packings, of which %d failed; the sweeps' results.csv files say why."):format(
    #all,
    #all - #where(all, { status = "ok" })
  )
)
