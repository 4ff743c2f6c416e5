-- A packing is sheared between two driven rows of cells, or in a periodic box that leans over.
-- Try: squishy run scenarios/simple_shear.lua drive=box material=medium
local sq = require "squishy"

local p = sq.params {
  drive = { "rows", "rows (two rough walls made of cells) or box (Lees-Edwards)" },
  cells = { 100, "how many cells" },
  material = { "soft", "soft, medium or stiff" },
  packing_fraction = { 0, "0 picks one that suits the material" },
  rate = { 0.02, "the shear rate" },
  strain = { 1.5, "how far to shear" },
}
assert(p.drive == "rows" or p.drive == "box", "drive must be rows or box")

local side = 1.9 * math.sqrt(p.cells)
local world =
  sq.world { box = { side, side }, periodic = p.drive == "box" and "xy" or "x", drag = 0.1 }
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

-- Paint a stripe, to see the flow by.
for _, cell in ipairs(world:cells()) do
  cell.color = math.abs(cell:center() % side - side / 2) < 2 and "orange" or "cyan"
end

local shear_stress
if p.drive == "box" then
  world:deform(function(t)
    return side, side, p.rate * t
  end)
  function shear_stress()
    return (select(3, world:stress()))
  end
else
  -- A smooth wall drags nothing along. So the cells that touch one become a rigid, bumpy body.
  local function row_along(wall)
    local row = {}
    for _, contact in ipairs(world:contacts()) do
      if contact.b == wall then
        row[#row + 1], contact.a.color = contact.a, "gray"
      end
    end
    assert(#row > 0, "no cell touches the wall; raise packing_fraction")
    return world:group(row)
  end
  local bottom, top = row_along(world:wall "bottom"), row_along(world:wall "top")
  top:move(sq.motion.linear { velocity = { p.rate * side / 2, 0 } })
  bottom:move(sq.motion.linear { velocity = { -p.rate * side / 2, 0 } })

  -- The force on a row rattles. Its impulse gives the mean since the last call.
  local before, since = 0, 0
  function shear_stress()
    local impulse = (bottom:impulse() - top:impulse()) / 2
    local mean = (impulse - before) / (world.time - since)
    before, since = impulse, world.time
    return mean / side
  end
end

local duration = p.strain / p.rate
world:record(sq.out "simple_shear.apng", { every = duration / 150, forces = true, width = 600 })

local strains, stresses = {}, {}
local log = world:log(sq.out "simple_shear.csv", {
  columns = {
    "time",
    {
      "strain",
      function()
        return strains[#strains]
      end,
    },
    {
      "shear_stress",
      function()
        return stresses[#stresses]
      end,
    },
    "pressure",
  },
})
world:every(duration / 200, function()
  table.insert(strains, p.rate * world.time)
  table.insert(stresses, shear_stress())
  log:capture()
end)
world:run { duration = duration }

sq.plot(sq.out "simple_shear.svg", {
  { x = strains, y = stresses },
  xlabel = "strain",
  ylabel = "shear stress",
})

-- Over the second half, once the packing flows.
local sum, first = 0, #stresses // 2 + 1
for i = first, #stresses do
  sum = sum + stresses[i]
end
sq.result { shear_stress = sum / (#stresses - first + 1), pressure = world:pressure() }
