-- An array of pillars sorts cells. Each column is shifted a little from the last. A small cell weaves
-- between the pillars and goes straight on, while a large one is bumped aside at every column. A
-- soft cell is squeezed against the pillars, and passes for a smaller one.
-- The usual grid finds a critical diameter to about 0.1; spacing=0.1 does better, and takes minutes.
-- Try: squishy run scenarios/pillars.lua columns=8
local sq = require "squishy"

local p = sq.params {
  columns = { 5, "after which the array repeats; the shift is 1/columns of the pitch" },
  soft = { 30, "Young's modulus of the soft cells; that of the stiff ones is 4000" },
  inner_viscosity = { 10, "within the cells; that outside is 1" },
  sizes = { 5, "how many diameters to try, for the plot" },
  skin = { 0.3, "the thickness of a cell's skin, which pillars feel but the fluid does not" },
  spacing = { 1 / 6, "of the fluid's grid" },
}

local GAP, PITCH, STIFF = 2, 4, 4000
local PERIOD, SHIFT = p.columns * PITCH, 1 / p.columns
local davis = 1.4 * GAP * SHIFT ^ 0.48 -- the critical diameter of hard beads (Davis, 2008)

-- A chip's side walls keep the mean flow along x. In a periodic box a small force along y does that,
-- and since the flow is linear in the force, two trials find it.
local function chip(periods, rows)
  local world = sq.world { box = { periods * PERIOD, rows * PITCH }, periodic = "xy" }
  for column = 0, periods * p.columns - 1 do
    for row = 0, rows - 1 do
      local center = { (column + 0.5) * PITCH, (row + column % p.columns * SHIFT) * PITCH }
      world:add_wall { center = center, radius = (PITCH - GAP) / 2, solid = true }
    end
  end
  local fluid = world:set_fluid { viscosity = 1, density = 0.5, spacing = p.spacing, force = { 0, 1 } }
  fluid:settle()
  local xy, yy = fluid:mean_velocity()
  fluid.force = { 1, 0 }
  fluid:settle()
  local xx, yx = fluid:mean_velocity()
  local along = 0.5 / (xx - xy * yx / yy) -- for a mean speed of 1 in the gaps
  fluid.force = { along, -along * yx / yy }
  fluid:settle()
  return world
end

local MATERIAL = sq.shell {
  young = STIFF,
  width = 0.3,
  density = 3,
  thickness = p.skin,
  k_contact = 500,
  inner_viscosity = p.inner_viscosity,
}

local function add_cell(world, diameter, young, row)
  local radius = (diameter - p.skin) / 2
  return world:add_cell {
    shape = sq.shapes.circle { radius = radius, n = math.max(12, math.floor(2 * math.pi * radius / p.spacing)) },
    material = MATERIAL:with { young = young },
    at = { PITCH / 2, (row + 0.5) * PITCH },
    tag = ("%s, %.1f across"):format(young == STIFF and "stiff" or "soft", diameter),
  }
end

local function run_until(world, cell, x)
  local watch = world:every(0.05, function()
    if cell:center() > x then
      world:stop()
    end
  end)
  world:run { duration = 10 * PERIOD }
  watch:cancel()
  return select(2, cell:center())
end

-- The movie has three cells in one chip. Each is well away from its critical diameter, near which
-- its fate would hang on the grid.
local world = chip(2, 4)
local columns = { "time" } ---@type (string|table)[]
for i, kind in ipairs { { "small", 0.6, STIFF }, { "soft", 1.3, p.soft / 3 }, { "large", 1.3, STIFF } } do
  local cell = add_cell(world, kind[2] * davis, kind[3], i - 1)
  columns[i + 1] = {
    kind[1],
    function()
      return select(2, cell:center()) - (i - 0.5) * PITCH
    end,
  }
end
world:record(sq.out "pillars.apng", { every = PERIOD / 80, streamlines = true })
world:log(sq.out "pillars.csv", { every = 0.25, columns = columns })
run_until(world, world:cells()[3], 1.9 * PERIOD)

-- The plot has one cell at a time. Its drift over a period is 0 if it weaves, and 1 if it is bumped.
local empty = chip(1, 1)
local plot = { xlabel = "diameter", ylabel = "drift, in pitches a period" }
for i, young in ipairs { STIFF, p.soft } do
  plot[i] = { x = {}, y = {}, style = "both", label = young == STIFF and "stiff" or "soft" }
  local fates, bumped = {}, 0
  for k = 1, p.sizes do
    local trial, diameter = empty:clone(), GAP * (0.42 + 0.5 * k / p.sizes)
    local cell = add_cell(trial, diameter, young, 0)
    local start = run_until(trial, cell, PITCH / 2 + PERIOD)
    local since = trial.time
    local drift = (run_until(trial, cell, PITCH / 2 + 2 * PERIOD) - start) / PITCH
    plot[i].x[k], plot[i].y[k] = diameter, drift
    fates[k] = ("%.2f %s"):format(diameter, drift < 0.5 and "weaves" or "is bumped")
    sq.result { [("period_%s_%.2f"):format(plot[i].label, diameter)] = trial.time - since }
    bumped = bumped + (drift < 0.5 and 0 or 1)
  end
  sq.result { ["bumped_" .. plot[i].label] = bumped }
  print(("%s: %s"):format(plot[i].label, table.concat(fates, ", ")))
end
print(("Davis's critical diameter is %.2f"):format(davis))
plot[3] = { x = { davis, davis }, y = { 0, 1 }, style = "dashed", label = "Davis" }
sq.plot(sq.out "pillars.svg", plot)
