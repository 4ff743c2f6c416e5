-- Cells are pulled through pores that are narrower than their nuclei. Each channel has a stiffer
-- nucleus than the last. The nucleus is what holds a cell back, and the stiffest ones stick.
-- Try: squishy run scenarios/pore.lua pore=1.3
local sq = require "squishy"

local p = sq.params {
  pore = { 1.1, "its width; a cell is 2.6 across, and its nucleus 1.3" },
  stiffest = { 32000, "Young's modulus of the last nucleus; each other is a quarter of the next" },
  pull = { 5.5, "the force on each cell" },
  duration = { 25, "the time to simulate" },
}

local CHANNELS, LENGTH, WIDTH = 4, 14, 4
local world = sq.world { box = { LENGTH, CHANNELS * WIDTH }, periodic = "y", drag = 1.5 }
world:add_wall { from = { LENGTH, 0 }, to = { LENGTH, CHANNELS * WIDTH } }

local CELL = sq.droplet { tension = 2.5, thickness = 0.08, damping = 1, remesh = { 0.07, 0.15 } }
local nuclei, moduli = {}, {}
local columns = { "time" } ---@type (string|table)[]
for i = 1, CHANNELS do
  local middle, radius = (i - 0.5) * WIDTH, 0.9
  for _, side in ipairs { -1, 1 } do
    local x, y = LENGTH / 2, middle + side * (p.pore / 2 + radius)
    world:add_wall { from = { x, y }, to = { x, middle + side * WIDTH / 2 }, thickness = 2 * radius }
  end
  local cell = world:add_cell {
    shape = sq.shapes.circle { radius = 1.3, n = 80 },
    material = CELL,
    at = { LENGTH / 2 - 3, middle },
    tag = "cell",
  }
  cell:set_force(p.pull, 0)
  moduli[i] = p.stiffest / 4 ^ (CHANNELS - i)
  nuclei[i] = world:add_cell {
    shape = sq.shapes.circle { radius = 0.65, n = 32 },
    material = sq.shell { young = moduli[i], width = 0.08, density = 5, bulk = 200, k_contact = 1000 },
    inside = cell,
    tag = "nucleus",
  }
  columns[i + 1] = {
    "x_" .. i,
    function()
      return (nuclei[i]:center())
    end,
  }
end

local tracks = { xlabel = "time", ylabel = "place of the nucleus" }
world:every(p.duration / 100, function()
  for i, nucleus in ipairs(nuclei) do
    tracks[i] = tracks[i] or { x = {}, y = {}, label = ("E = %.0f"):format(moduli[i]) }
    table.insert(tracks[i].x, world.time)
    table.insert(tracks[i].y, (nucleus:center()))
  end
end)

world:record(sq.out "pore.apng", { every = p.duration / 200, width = 600 })
world:log(sq.out "pore.csv", { every = 0.25, columns = columns })
world:run { duration = p.duration }

sq.plot(sq.out "pore.svg", tracks)
local count = 0
for i, nucleus in ipairs(nuclei) do
  local through = nucleus:center() > LENGTH / 2
  count = count + (through and 1 or 0)
  print(("E = %5.0f: %s"):format(moduli[i], through and "through" or "stuck"))
end
sq.result { through = count, stiffest_reaches = (nuclei[CHANNELS]:center()) }
