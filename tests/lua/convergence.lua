-- make convergence: how far the fluid is from known flows, as its grid gets finer.
local flows = require "flows"

local function row(name, spacings, measure)
  local misses = {}
  for i, spacing in ipairs(spacings) do
    misses[i] = ("%.4g: %+.2f%%"):format(spacing, 100 * (measure(spacing) - 1))
  end
  print(("%-28s %s"):format(name, table.concat(misses, "   ")))
end

local function second(flow)
  return function(spacing) return (select(2, flow(spacing))) end
end

local GAPS, ARRAYS, CELLS = { 1 / 4, 1 / 8, 1 / 16 }, { 1 / 16, 1 / 32, 1 / 64 }, { 1 / 4, 1 / 8, 1 / 16 }
row("Poiseuille's profile", GAPS, flows.poiseuille)
row("  and the force on a wall", GAPS, second(flows.poiseuille))
row("Couette's profile", GAPS, flows.couette)
row("  and the force on a wall", GAPS, second(flows.couette))
for _, phi in ipairs { 0.1, 0.3 } do
  row("cylinders at " .. phi, ARRAYS, function(spacing) return flows.cylinders(spacing, phi) end)
end
row("Jeffery's period", CELLS, flows.jeffery)
row("a drop in weak shear", CELLS, flows.drop)
row("Einstein's excess", CELLS, flows.einstein)
row("Faxen's speed", CELLS, flows.faxen)
for _, case in ipairs { { "Faxen's speed", flows.faxen }, { "Couette's two layers", flows.layers },
  { "a drop's rounding", flows.rounding } } do
  for _, contrast in ipairs { 0.1, 5, 20 } do
    row(case[1] .. " at " .. contrast, { 1 / 4, 1 / 8 }, function(spacing) return case[2](spacing, contrast) end)
  end
end
row("a drop's ringing", { 1 / 8, 1 / 16, 1 / 32 }, flows.ringing)
row("a fibre pulled along itself", GAPS, flows.kink)
for _, aspect in ipairs { 0.25, 1, 2, 8 } do
  row("a duct's flux at " .. aspect .. " to 1", GAPS, function(spacing)
    return flows.duct(spacing * math.min(2 / aspect, 1), 2 / aspect)
  end)
end
row("a peristaltic pump", GAPS, function(spacing) return flows.peristalsis(spacing, 0.5, 48) end)

for _, spacing in ipairs { 1 / 4, 1 / 8 } do
  for _, contrast in ipairs { 1, 20 } do
    local least, angle = flows.vesicle(spacing, contrast, 16)
    print(("a vesicle %2d times as viscous within, at %g: %s"):format(contrast, spacing,
      least < -math.pi / 2 and "tumbles" or ("tank-treads at %.1f degrees"):format(math.deg(angle))))
  end
end
