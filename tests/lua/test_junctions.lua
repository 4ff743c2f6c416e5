-- The length that two cells share, against geometry, brute force and the energy of adhesion.
local sq = require "squishy"
local t = require "harness"
local honeycomb = require "honeycomb"

local function total(world)
  local sum = 0
  for _, junction in ipairs(world:junctions()) do
    sum = sum + junction.length
  end
  return sum
end

t.test("a junction of a hexagonal sheet converges to the side of the tiling, and ends at its corners", function()
  for _, per_side in ipairs { 5, 20, 160 } do
    local world = honeycomb { columns = 3, rows = 4, per_side = per_side }
    local junctions = world:junctions()
    t.equal(#junctions, 36)
    for _, junction in ipairs(junctions) do
      t.near(junction.length, 1, 0.005 + 2 / per_side ^ 2)
      assert(junction.a.id < junction.b.id and world:junction(junction.b, junction.a) == junction)
      local x1, y1, x2, y2 = junction:ends()
      local x, y = junction.a:center()
      t.near(t.distance({ x1, y1 }, { x, y }), 1, 0.03)
      t.near(t.distance({ x2, y2 }, { x, y }), 1, 0.03)
      t.near((x1 - x) * (y2 - y) - (y1 - y) * (x2 - x), math.sqrt(3) / 2, 0.06)
    end
  end
end)

t.test("every periodic image counts, and a cell's own", function()
  local side = honeycomb({ columns = 3, rows = 4 }):junctions()[1].length
  local world = honeycomb { columns = 1, rows = 2 }
  t.equal(#world:junctions(), 3)
  t.close(world:junction(world:cell(1), world:cell(1)).length, side, 1e-12)
  t.close(world:junction(world:cell(1), world:cell(2)).length, 4 * side, 1e-12)
  world:cell(2):translate(7 * math.sqrt(3), -30)
  t.close(total(world), 6 * side, 1e-9)
end)

local function pressed(seed, material)
  local world = sq.world { box = { 7, 7 }, periodic = "xy", seed = seed, drag = 1 }
  world:fill { count = 4, shape = sq.shapes.circle { radius = 1, n = 20 }, material = material }
  world:fill { count = 3, shape = sq.shapes.star { points = 4, inner = 0.6, outer = 1.1, n = 56 }, material = material }
  return world
end

t.test("adhesion gains W for each length of junction, among dented cells in a sheared box", function()
  for seed = 1, 3 do
    local world = pressed(seed, sq.material { k_edge = 30, k_bend = 0.05, k_area = 5, thickness = 0.2 })
    world:deform(function(time) return 7 - 0.09 * time, 7 - 0.09 * time, 0.02 * time end)
    world:run { duration = 20 }
    for _, cell in ipairs(world:cells()) do
      cell.adhesion = 0.3
    end
    assert(#world:junctions() > 8)
    t.close(world:energy().adhesion, -0.3 * total(world), 1e-10)
  end
end)

t.test("the length is smooth as two cells part, and a junction outlives that", function()
  local world, shape = sq.world { box = { 9, 9 } }, sq.shapes.circle { radius = 1, n = 64 }
  local material = sq.material { k_edge = 1, k_bend = 1, k_area = 1, thickness = 0.2 }
  local a = world:add_cell { shape = shape, material = material, at = { 3, 3 } }
  local b = world:add_cell { shape = shape, material = material, at = { 5.15, 3 }, angle = 0.03 }
  local junction, lengths = world:junction(a, b), {}
  for i = 1, 200 do
    lengths[i] = junction.length
    b:translate(0.001, 0)
    assert(i < 3 or math.abs(lengths[i] - 2 * lengths[i - 1] + lengths[i - 2]) < 3e-4)
  end
  t.equal(junction.length, 0)
  t.equal(world:junction(a, b), nil)
  t.fails(function() junction:ends() end, "parted")
  b:remove()
  t.fails(function() return junction.b end, "cell 2 has been removed")
  t.fails(function() world:junction(a, b) end, "removed")
  t.fails(function() world:junction(a, 2) end, "a cell")
end)

t.test("a nucleus and a fibre have no junctions", function()
  local world = sq.world { box = { 9, 9 } }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { 3, 3 } }
  world:add_cell { shape = sq.shapes.circle { radius = 0.8 }, inside = cell }
  world:add_fiber { points = { { 4.1, 1 }, { 4.1, 5 } } }
  t.equal(#world:junctions(), 0)
end)

t.test("a junction in a world's data is saved with it", function()
  local world = honeycomb { columns = 3, rows = 4 }
  world.data.cut = world:junctions()[20]
  world:save(sq.out "sheet.sq")
  local loaded = sq.load(sq.out "sheet.sq")
  t.equal(loaded.data.cut, loaded:junctions()[20])
end)

t.test("pictures colour junctions and bonds", function()
  local world = honeycomb { columns = 3, rows = 4 }
  local function drawn(style)
    world:snapshot(sq.out "sheet.svg", style)
    return t.read(sq.out "sheet.svg")
  end
  local ids = {}
  for i, junction in ipairs(world:junctions()) do
    ids[i] = junction.b.id
  end
  t.equal(drawn { junctions = ids }, drawn { junctions = function(j) return j.b.id end })
  assert(drawn { junctions = function() return "#123456" end }:find "#123456")
  assert(drawn { junctions = "length", junction_range = { 0, 2 } }:find "junction length")
  world:add_property { name = "wear", on = "bond" }
  world:add_bond { a = { world:cell(1), 1 }, b = { world:cell(5), 1 }, k = 1 }:set("wear", 0.5)
  t.equal(drawn { bonds = "wear" }:gsub("bond wear", "bonds"), (drawn { bonds = { 0.5 } }))
  world:snapshot(sq.out "sheet.png", { junctions = ids, bonds = "force", color = "id" })
  t.fails(function() drawn { junctions = "lenght" } end, "'length'")
  t.fails(function() drawn { junctions = { 1 } } end, "has 36 junctions")
  t.fails(function() drawn { bond_range = { 0, 1 } } end, "needs 'bonds'")
end)
