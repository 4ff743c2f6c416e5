-- The vibrations of packings of floppy cells. They have too few contacts to be rigid, and for each one that
-- is missing they have a quartic mode, which only the pressure holds. docs/modes.md has the results.
-- Try: squishy run scenarios/modes.lua ratio=1.1 cells=32
local sq = require "squishy"

local p = sq.params {
  packings = { 4, "how many to average over" },
  cells = { 16, "in each packing" },
  ratio = { 1.02, "the asphericity over that of the regular polygon" },
  pressure = { 1e-7, "the lowest, at which the modes are found" },
  decades = { 5, "over which the pressure then rises" },
}

local BINS = 5 -- in a decade of frequency

local function polygon(n)
  return sq.shapes.regular { n = n, asphericity = p.ratio * n * math.tan(math.pi / n) / math.pi }
end

local function packing()
  local side = 10 * math.sqrt(p.cells)
  local world = sq.world { box = { side, side }, periodic = "xy", contact = "rough" }
  world:fill { -- two sizes, so that they do not crystallise
    count = p.cells,
    shape = function(i)
      return polygon(i % 2 == 0 and 17 or 12)
    end,
    material = sq.material { k_edge = 10, k_area = 1, thickness = 1 },
  }
  world:jam { pressure = p.pressure }
  return world
end

-- Rattlers would only add zero modes.
local function without_rattlers(world)
  local solid = world:clone()
  for _, cell in ipairs(select(2, sq.analysis.coordination(solid))) do
    cell:remove()
  end
  return solid
end

-- Each edge, area and contact is one constraint. To be rigid and bear a pressure, a packing needs as
-- many as it has coordinates, less its two translations, plus one.
local function missing_contacts(solid)
  local owner, contacts, hessian = {}, 0, sq.analysis.hessian(solid)
  for _, cell in ipairs(solid:cells()) do
    for _ = 1, 2 * cell.n do
      table.insert(owner, cell.id)
    end
  end
  for k, row in ipairs(hessian.rows) do -- two vertices of different cells touch if the Hessian joins them
    local column = hessian.columns[k]
    if owner[row] < owner[column] and row % 2 == 1 and column % 2 == 1 then
      contacts = contacts + 1
    end
  end
  return hessian.size - 1 - (solid.vertex_count + solid.cell_count + contacts)
end

-- At twice the pressure, a quartic mode has twice the ω², and any other has the same.
local function quartic_modes(solid, values)
  local pressed, count = solid:clone(), 0
  pressed:jam { pressure = 2 * solid:pressure() }
  local higher = sq.analysis.modes(pressed, { vectors = false }).values
  for k = 3, #values do -- the first two are the translations
    count = count + (higher[k] > 1.5 * values[k] and 1 or 0)
  end
  return count
end

local counts = { missing = {}, quartic = {} }
local states, shear = {}, { x = {}, y = {}, style = "both" }
for number = 1, p.packings do
  local world = packing()
  local solid = without_rattlers(world)
  local modes = sq.analysis.modes(solid)
  if number == 1 then
    solid:snapshot(sq.out "modes.png", { arrows = modes.vectors[3], caption = "the softest mode" })
  end
  counts.missing[number], counts.quartic[number] = missing_contacts(solid), quartic_modes(solid, modes.values)
  print(("%d contacts are missing, and %d modes are quartic"):format(counts.missing[number], counts.quartic[number]))
  for k = 3, #modes.values do
    local bin = math.floor(BINS * math.log(math.abs(modes.values[k]), 100))
    states[bin] = (states[bin] or 0) + 1 / (#modes.values - 2) / p.packings
  end
  for i = 1, p.decades + 1 do
    shear.x[i] = p.pressure * 10 ^ (i - 1)
    world:jam { pressure = shear.x[i] }
    local _, G = sq.analysis.moduli(world, { method = "hessian" })
    shear.y[i] = (shear.y[i] or 0) + G / p.packings
  end
end

local density = { x = {}, y = {}, style = "points" }
for bin = -20 * BINS, 20 * BINS do
  if states[bin] then
    table.insert(density.x, 10 ^ ((bin + 0.5) / BINS))
    table.insert(density.y, states[bin] / (10 ^ ((bin + 1) / BINS) - 10 ^ (bin / BINS)))
  end
end
sq.plot(sq.out "modes.svg", { density, log = "xy", xlabel = "frequency ω", ylabel = "density of states" })
sq.plot(sq.out "moduli.svg", { shear, log = "xy", xlabel = "pressure P", ylabel = "shear modulus G" })
sq.write(sq.out "modes.csv", counts)
sq.write(sq.out "moduli.csv", { pressure = shear.x, shear_modulus = shear.y })
local missing, quartic = 0, 0
for number = 1, p.packings do
  missing, quartic = missing + counts.missing[number], quartic + counts.quartic[number]
end
sq.result { missing_contacts = missing, quartic_modes = quartic, shear_modulus = shear.y[#shear.y] }
for i = 2, #shear.x do
  local exponent = math.log(math.abs(shear.y[i] / shear.y[i - 1]), 10)
  print(("from P = %.0e to %.0e, G goes as P^%.2f"):format(shear.x[i - 1], shear.x[i], exponent))
end
