-- Walls close in from above and below while they open at the sides, so the area stays the same.
-- Try: squishy run scenarios/pure_shear.lua material=stiff cells=50
local sq = require "squishy"

local p = sq.params {
  cells = { 100, "how many cells" },
  material = { "soft", "soft, medium or stiff" },
  packing_fraction = { 0, "0 picks one that suits the material" },
  rate = { 0.015, "the strain rate" },
  strain = { 0.7, "the logarithm of how much wider the box gets" },
}

-- The box starts tall and ends wide.
local side = 1.9 * math.sqrt(p.cells)
local width, height = side * math.exp(-p.strain / 2), side * math.exp(p.strain / 2)
local world = sq.world { box = { width, height }, drag = 0.3 }
world:enclose()
world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = i % 2 == 0 and 0.52 or 0.68, n = 24 }
  end,
  material = sq.materials[p.material],
}
local SNUG = { soft = 0.95, medium = 0.89, stiff = 0.85 }
world:inflate { packing_fraction = p.packing_fraction > 0 and p.packing_fraction or SNUG[p.material] }

-- The walls that `enclose` made follow the box, which changes about its centre.
world:deform(function(t)
  return width * math.exp(p.rate * t), height * math.exp(-p.rate * t)
end)

local function strain()
  return p.rate * world.time
end

local duration = p.strain / p.rate
local strains, differences, pressures = {}, {}, {}
world:every(duration / 400, function()
  local xx, yy = world:stress()
  table.insert(strains, strain())
  table.insert(differences, (xx - yy) / 2)
  table.insert(pressures, world:pressure())
end)

-- The view must hold the box at both ends of the run.
local reach = height / 2 + 0.3
world:record(sq.out "pure_shear.apng", {
  every = duration / 150,
  view = { width / 2 - reach, height / 2 - reach, width / 2 + reach, height / 2 + reach },
  color = "asphericity",
  width = 600,
})
world:log(sq.out "pure_shear.csv", {
  every = duration / 400,
  columns = { "time", { "strain", strain }, "xx", "yy" },
})
world:run { duration = duration }

sq.plot(sq.out "pure_shear.svg", {
  { x = strains, y = differences, label = "shear stress (xx - yy) / 2" },
  { x = strains, y = pressures, label = "pressure" },
  xlabel = "strain",
  ylabel = "stress",
})

-- Over the second half, once the packing flows.
local function late_mean(values)
  local sum, first = 0, #values // 2 + 1
  for i = first, #values do
    sum = sum + values[i]
  end
  return sum / (#values - first + 1)
end
sq.result { shear_stress = late_mean(differences), pressure = late_mean(pressures) }
