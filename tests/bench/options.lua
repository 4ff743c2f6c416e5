-- What each feature adds to the cost of a step.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local workloads = require "workloads"

local p = sq.params { side = 16, turns = 41 }
measure.turns = p.turns

local with, with_laws, squeeze, shear = workloads.with, workloads.with_laws, workloads.squeeze, workloads.shear
local radius = dense.radius

local function report(label, world, other) measure.report(label, "%.2f times as long", measure.ratio(world, other)) end

local function changed(change)
  local world = workloads.squeezed(p.side)
  change(world)
  return shear(world)
end

local function compare(label, change, other) report(label, changed(change), changed(other or function() end)) end

local function constants(values) return function(world) with(values, world) end end

measure.section(("Features, on %d packed cells"):format(p.side ^ 2))
compare("friction and adhesion", constants { friction = 0.5, adhesion = 0.1 })
compare("`contact_damping` and `contact_drag`", constants { contact_damping = 0.1, contact_drag = 0.1 })
compare("`remesh`, while no edge needs it", constants { remesh = { 0.1, 10 } })
compare("an [energy budget](#the-energy-budget)", function(world) world:budget() end)
compare("a held pressure", function(world) world:set_pressure { pressure = world:pressure() } end)

local counts = {}
for n = 12, 64 do
  counts[#counts + 1] = n
end
report("n from 12 to 64, in place of 32",
  shear(squeeze(dense.world(p.side, { contact = "smooth", counts = counts }))), workloads.packed(p.side))

local function with_small_cells(inside)
  local world = dense.world(p.side // 4 * 2 + 2, { contact = "smooth" })
  local shape = sq.shapes.circle { radius = radius / 2, n = dense.n }
  local material = sq.material { k_edge = 100, k_bend = 25, k_area = 0.1 }
  for _, cell in ipairs(inside and world:cells() or {}) do
    world:add_cell { shape = shape, material = material, at = { cell:center() }, inside = cell }
  end
  if not inside then
    local Lx, Ly = world:box()
    world:set_box(1.7 * Lx, 1.7 * Ly)
    world:fill { count = world.cell_count, shape = shape, material = material }
  end
  return shear(squeeze(world))
end
report("a nucleus in each cell, against as many small cells beside them",
  with_small_cells(true), with_small_cells(false))

compare("Hertz's law in place of the contact law", function(world)
  with_laws({ { on = "contact", replace = true, energy = function(c) return 2 * c.k * c.overlap ^ 2.5 end } }, world)
end)
compare("Walton and Braun's law, which has a state, against friction", function(world)
  world:add_property { name = "peak", on = "contact",
    rate = function(c) return 1e9 * sq.math.max(c.overlap - c.peak, 0) end }
  with_laws({
    { on = "contact", replace = true, force = function(c) return c.k * sq.math.max(2 * c.overlap - c.peak, 0) end },
  }, world)
end, constants { friction = 0.3 })

local function add_food(world, source)
  world:add_field { name = "food", diffusion = 100, spacing = radius / 2, value = 1, source = source }
end
compare("a field that cells feed on, of two points to a radius", function(world)
  add_food(world, function(c) return -0.01 * c.food end)
end)
compare("the same, with a property that counts the uptake", function(world)
  local function uptake(c) return 0.003 * c.area / radius ^ 2 * c.food end
  add_food(world, function(c) return -uptake(c) end)
  world:add_property { name = "eaten", rate = uptake }
end)

local function delta_notch(more)
  return function(world)
    local delta = world:add_property { name = "delta", noise = more.noise }
    world:add_property { name = "notch", default = 0.5, drives = more.drives, rate = function(c)
      return 0.01 * (c.neighbours.delta ^ 2 / (0.01 + c.neighbours.delta ^ 2) - c.notch)
    end }
    delta:set_rate(function(c) return 0.01 * (1 / (1 + 100 * c.notch ^ 2) - c.delta) end)
    for _, cell in ipairs(world:cells()) do
      cell:set("delta", world:random())
    end
  end
end
compare("Delta and Notch, which signal across junctions", delta_notch {})
compare("the same, with noise", delta_notch { noise = 1e-3 })
compare("the same, with Notch driving the tension", delta_notch { drives = "tension" })
compare("a protein that diffuses along outlines", function(world)
  world:add_property { name = "protein", on = "edge", diffusion = 0.1 }
  for _, cell in ipairs(world:cells()) do
    cell:set("protein", 1, 1)
  end
end)

local side = 2 * p.side
measure.section(("Laws, on %d dense cells"):format(side ^ 2))
report("in place of edges, bending and area", workloads.replaced(side), dense.world(side))
local function stiffening(e, c) return c.k * c.e0 ^ 2 * (sq.math.cosh((e.length / e.rest_length - 1) / c.e0) - 1) end
report("the stiffening law of [Your own physics](physics.md)",
  with_laws({ { on = "edge", params = { k = 40, e0 = 0.3 }, energy = stiffening } }, dense.world(side)),
  dense.world(side))
