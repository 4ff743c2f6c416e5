-- What daughters get from their mother.
local sq = require "squishy"
local t = require "harness"

local function circle(n) return sq.shapes.circle { radius = 1, n = n } end
local DROP = sq.droplet { tension = 1, thickness = 0.1 }

t.test("a membrane's amount stays on its side, and a value stays where it was", function()
  local world = sq.world { box = { 10, 10 } }
  local cell = world:add_cell { shape = circle(32), at = { 5, 5 }, material = DROP }
  for _, mode in ipairs { "share", "copy" } do
    world:add_property { name = mode, on = "edge", divide = mode }
    for i = 1, 16 do
      cell:set(mode, 1, i)
    end
  end
  cell:set_force(2, 0)
  local new = cell:divide { axis = { 1, 0 } }
  local top, bottom = cell, new
  if select(2, top:center()) < 5 then top, bottom = new, cell end
  t.close(t.sum(top:get "share"), 16, 1e-12)
  t.equal(t.sum(bottom:get "share"), 0)
  t.equal(t.sum(top:get "copy"), 32)
  t.equal(t.sum(bottom:get "copy"), 0)
  world.drag, top.damping, bottom.damping = 1, 3, 3
  world:run { duration = 8 }
  t.close(top:velocity(), 2 / math.pi, 0.02) -- the force is still spread evenly
  t.close(top.asphericity, 1, 0.01)
end)

t.test("bonds keep their force through a division and a merger", function()
  local world = sq.world { box = { 30, 30 } }
  local cell = world:add_cell { shape = circle(32), at = { 15, 15 }, material = DROP }
  local nucleus = world:add_cell { shape = sq.shapes.circle { radius = 0.3, n = 12 }, inside = cell, material = DROP }
  local bonds = {
    world:add_bond { a = { cell, 9 }, b = { 15, 17 }, k = 100 },
    world:add_bond { a = { cell, 1 }, b = { cell, 17 }, k = 3, length = 1.5 },
    world:add_bond { a = { nucleus, 4 }, b = { 15, 10 }, k = 2, length = 6 },
  }
  local forces = {}
  for i, bond in ipairs(bonds) do
    forces[i] = bond:force()
  end
  local new = cell:divide { axis = { 0, 1 } }
  for _, change in ipairs { function() end, function() cell:merge(new) end } do
    change()
    for i, bond in ipairs(bonds) do
      t.near(bond:force(), forces[i], 1e-9)
    end
  end
end)

t.test("a packed tissue that remeshes keeps its rest area and its mass", function()
  local world = sq.world { box = { 9, 9 }, periodic = "xy", drag = 1, seed = 1 }
  local material = DROP:with { thickness = 0.15, damping = 1, remesh = { 0.15, 0.3 } }
  world:fill { count = 9, shape = circle(32), material = material }
  world:inflate { packing_fraction = 0.9 }
  local before = t.totals(world:cells())
  for _, cell in ipairs(world:cells()) do
    cell:divide()
  end
  world:run { duration = 1 }
  t.conserved(t.totals(world:cells()), { mass = before.mass, rest_area = before.rest_area })
end)

t.test("a cell divides alike in any units, and keeps its momenta", function()
  local function daughter(seed, unit)
    math.randomseed(seed)
    local world = sq.world { box = { 8 * unit, 8 * unit } }
    local remesh = seed % 2 == 0 and { 0.17 * unit, 0.32 * unit } or nil
    local cell = world:add_cell {
      shape = sq.shapes.ellipse { a = unit, b = (seed % 3 == 0 and 1 or 0.8) * unit, n = 18 + math.random(8) },
      at = { 4 * unit, 4 * unit },
      angle = seed % 5 * math.pi / 2,
      velocity = { 0.1 * unit, 0 },
      spin = seed % 4,
      material = sq.shell { young = 400, width = 0.15 * unit, bulk = 20, density = unit ^ -2, remesh = remesh },
    }
    local before, new = t.totals { cell }, cell:divide()
    t.conserved(t.totals { cell, new }, { mass = before.mass, px = before.px, turning = before.turning })
    world:run { duration = 0.3 }
    local first = new:vertices()[1]
    return { first[1] / unit, first[2] / unit }
  end
  for seed = 1, 40 do
    t.near(t.distance(daughter(seed, 1), daughter(seed, 1.3e-6)), 0, 1e-6)
  end
end)
