-- A periodic box shrinks in small steps, with the cells at rest after each. Round cells become polygons.
-- Try: squishy run scenarios/compression.lua material=medium
local sq = require "squishy"

local p = sq.params {
  cells = { 64, "how many cells" },
  material = { "soft", "soft, medium or stiff" },
  to = { 0.99, "the packing fraction to reach" },
  pressure = { 8, "stops it sooner" },
  step = { 0.004, "the part of its area that the box loses at a time" },
}

local side = 3 * math.sqrt(p.cells)
local world = sq.world { box = { side, side }, periodic = "xy" }
world:fill {
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle { radius = i % 2 == 0 and 0.85 or 1.15, n = 32 }
  end,
  material = sq.materials[p.material],
}

-- `set_box` carries the centres of the cells along, and `minimize` lets the cells make room.
local function shrink(part)
  side = side * math.sqrt(1 - part)
  world:set_box(side, side)
  world:minimize { max_steps = 1500, force_tol = 1e-4, strict = false }
end
while world:packing_fraction() < 0.8 do
  shrink(0.02)
end

-- No time passes here, so these recorders have no `every`: they write when they are told to.
local movie = world:record(sq.out "compression.apng", {
  color = "pressure",
  fps = 15,
  width = 600,
  caption = function()
    return ("packing fraction %.3f"):format(world:packing_fraction())
  end,
})
local log = world:log(sq.out "compression.csv", { columns = { "packing_fraction", "pressure" } })

local fractions, pressures = {}, {}
while world:packing_fraction() < p.to and world:pressure() < p.pressure do
  shrink(p.step)
  movie:capture()
  log:capture()
  table.insert(fractions, world:packing_fraction())
  table.insert(pressures, world:pressure())
end

sq.plot(sq.out "compression.svg", {
  { x = fractions, y = pressures, style = "both" },
  xlabel = "packing fraction",
  ylabel = "pressure",
})

-- The pressure at a packing fraction of 0.95. Nearer to 1 it depends on how finely the vertices resolve the corners.
for i = 2, #fractions do
  local part = (0.95 - fractions[i - 1]) / (fractions[i] - fractions[i - 1])
  if part > 0 and part <= 1 then
    sq.result { ["pressure_at_0.95"] = pressures[i - 1] + part * (pressures[i] - pressures[i - 1]) }
  end
end
sq.result { packing_fraction = world:packing_fraction() }
