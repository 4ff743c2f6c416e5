-- An emulsion is sheared at slower and slower rates. Its stress levels off at a yield stress.
-- Try: squishy run scenarios/flow_curve.lua packing_fraction=0.95 viscosity=3
local sq = require "squishy"

local p = sq.params {
  cells = { 32, "how many drops" },
  packing_fraction = { 0.92, "with their skins" },
  viscosity = { 1, "of the films between drops, as contact_drag" },
  fastest = { 0.05, "shear rate; far above this, inertia takes over" },
  slowest = { 5e-4, "shear rate" },
  rates = { 7, "how many, at least 4" },
  strain = { 2, "over which the stress is averaged at each rate" },
}
assert(p.rates >= 4, "a fit of three constants needs at least 4 rates")

-- There is no drag against a background: all the heat comes from the contacts.
local side = 3 * math.sqrt(p.cells)
local world = sq.world { box = { side, side }, periodic = "xy" }
world:fill { -- two sizes, so that they do not crystallise
  count = p.cells,
  shape = function(i)
    return sq.shapes.circle(i % 2 == 0 and { radius = 0.7, n = 14 } or { radius = 1, n = 20 })
  end,
  material = sq.droplet { tension = 1, contact_drag = p.viscosity, contact_damping = p.viscosity },
}
world:inflate { packing_fraction = p.packing_fraction }

local BLOCKS, SAMPLES = 6, 100 -- the scatter between blocks of samples gives the error

-- Returns the mean shear stress at one rate, and its standard error.
local function measure(rate)
  local from = select(3, world:box())
  world:deform(nil)
  world:deform(function(t)
    return nil, nil, from + rate * t
  end)
  world:run { duration = p.strain / 3 / rate } -- to forget the last rate
  local sum, squares = 0, 0
  for _ = 1, BLOCKS do
    local block = 0
    for _ = 1, SAMPLES do
      world:run { duration = p.strain / rate / (BLOCKS * SAMPLES) }
      block = block + select(3, world:stress { kinetic = true }) / SAMPLES
    end
    sum, squares = sum + block, squares + block ^ 2
  end
  local mean = sum / BLOCKS
  return mean, math.sqrt(math.max(squares / BLOCKS - mean ^ 2, 0) / (BLOCKS - 1))
end

local rates, stresses, errors = {}, {}, {}
for i = 1, p.rates do
  rates[i] = p.fastest * (p.slowest / p.fastest) ^ ((i - 1) / (p.rates - 1))
  stresses[i], errors[i] = measure(rates[i])
end
world:snapshot(sq.out "flow_curve.png", { color = "pressure", width = 400 })

-- The law of Herschel and Bulkley: stress = yield_stress + consistency * rate^exponent. For each
-- exponent, the other two follow from a straight line. Misfits count relative to the stress.
local function fit_with(exponent)
  local w, x, y, xx, xy, yy = 0, 0, 0, 0, 0, 0
  for i, stress in ipairs(stresses) do
    local weight, power = stress ^ -2, rates[i] ^ exponent
    w, x, y = w + weight, x + weight * power, y + weight * stress
    xx, xy, yy = xx + weight * power ^ 2, xy + weight * power * stress, yy + weight * stress ^ 2
  end
  local slope = (w * xy - x * y) / (w * xx - x ^ 2)
  local offset = (y - slope * x) / w
  return { yield_stress = offset, consistency = slope, exponent = exponent }, yy - offset * y - slope * xy
end

local fit, least = fit_with(1)
for hundredths = 5, 200 do
  local other, misfit = fit_with(hundredths / 100)
  if misfit < least then
    fit, least = other, misfit
  end
end

if fit.exponent == 0.05 or fit.exponent == 2 then
  print "The exponent is at the end of its range, so the law does not fit: use more strain or lower rates."
end

local function law(rate)
  return fit.yield_stress + fit.consistency * rate ^ fit.exponent
end
local formula = ("%.3g + %.3g rate^%.2f"):format(fit.yield_stress, fit.consistency, fit.exponent)
local curve = { x = {}, y = {}, label = formula }
for i = 1, 50 do
  curve.x[i] = p.fastest * (p.slowest / p.fastest) ^ ((i - 1) / 49)
  curve.y[i] = law(curve.x[i])
end

sq.write(sq.out "flow_curve.csv", { { "rate", rates }, { "stress", stresses }, { "error", errors } })
sq.plot(sq.out "flow_curve.svg", {
  { x = rates, y = stresses, error = errors, style = "points", label = "measured" },
  curve,
  xlabel = "shear rate",
  ylabel = "shear stress",
  log = "xy",
})
sq.result(fit)
sq.result { fastest_stress = stresses[1], slowest_stress = stresses[#stresses] }
print("stress = " .. formula)
