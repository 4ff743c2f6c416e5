-- sq.tissue, world:tile and the tensions of junctions, against the vertex model.
local sq = require "squishy"
local t = require "harness"
local hash = require "hash"
local sheets = require "sheets"

local function rumpled_sheet(seed)
  math.randomseed(seed)
  local world = sheets.new(
    { count = 4, n = 16, disorder = 0.3, seed = seed },
    { k_perimeter = 0.7, shape_index = 3.3, thickness = 0.08, k_contact = 30 }
  )
  for _, cell in ipairs(world:cells()) do
    cell:scale(0.985)
    t.rumple(cell, 0.015)
  end
  return world
end

t.test("a sheet's forces and stress are the slopes of its energy", function()
  for seed = 1, 3 do
    local world = rumpled_sheet(seed)
    if seed > 1 then
      world:junctions()[1].tension, world:junctions()[4].tension = 0, 2.5
      for i = 1, 8 do
        world:cell(2):set("tension", 0.3 * i, i)
        world:cell(3):set("adhesion", 0.5 * i, 2 * i)
      end
    end
    t.gradient(world, "adhesion")
    local xx, yy = world:stress()
    local function energy(factor)
      local copy, width, height = world:clone(), world:box()
      copy:set_box(width * factor, height * factor)
      for i, cell in ipairs(copy:cells()) do
        local points = world:cell(i):vertices()
        for _, p in ipairs(points) do
          p[1], p[2] = p[1] * factor, p[2] * factor
        end
        cell:set_vertices(points)
      end
      return copy:energy().potential
    end
    t.close(xx + yy, (energy(1 + 1e-6) - energy(1 - 1e-6)) / 2e-6 / world.area, 1e-5)
  end
end)

t.test("a sheet has the vertex model's energy", function()
  local world = sheets.new({ count = 9, disorder = 0.5 }, { k_area = 2, k_perimeter = 0.5, shape_index = 3.2 })
  world:minimize()
  local expected = 0
  for _, cell in ipairs(world:cells()) do
    expected = expected + (cell.area - cell.rest_area) ^ 2
    expected = expected + 0.25 * (cell.perimeter - 3.2 * math.sqrt(cell.rest_area)) ^ 2
  end
  for _, junction in ipairs(world:junctions()) do
    expected = expected + junction.length
  end
  t.close(world:energy().potential, expected, 0.005)
end)

t.test("a honeycomb has the vertex model's shear modulus, at any n", function()
  for _, n in ipairs { 32, 64 } do
    t.near(sheets.modulus(n, { tension = 1 }), 1, 0.01)
    t.near(sheets.modulus(n, { tension = 0, k_perimeter = 1, shape_index = 3.6 }), 1, 0.04)
    t.near(sheets.modulus(n, { tension = 0.2, k_perimeter = 0.3, shape_index = 3.2 }), 1, 0.04)
  end
end)

t.test("a sheet that is stretched at once stays whole", function()
  local world = sheets.new({ count = 4 }, { k_area = 2 })
  local width, height = world:box()
  world:set_box(1.1 * width, 1.1 * height)
  world:minimize()
  t.close(-world:pressure(), 2 * (1.21 - 1) + 1 / (math.sqrt(3) * 1.1 * sheets.SIDE), 0.02)
end)

t.test("friction between tissue cells only ever takes energy", function()
  local constants = { motility = 0.1, contact_drag = 0.2, tension = 0.1 }
  local world = sheets.new({ count = 4, n = 16, method = "verlet", drag = 5 }, constants)
  local budget = world:budget()
  world:run { duration = 1 }
  local totals = budget:totals()
  assert(totals.heat.contacts > 0)
  t.near(totals.error, 0, 0.01 * totals.work.motility)
end)

t.test("a honeycomb whose perimeters are slack has no stress", function()
  local world = sheets.new({ count = 4 }, { tension = 0, k_perimeter = 1, shape_index = 3.8 })
  world:run { duration = 0.5 }
  t.near(world:junctions()[1].tension, 0, 1e-12)
  t.near(world:pressure(), 0, 1e-3)
end)

-- The direction in which a junction leaves its end that is nearer to a point. By Laplace's law it is an arc.
local function leaving(junction, x, y)
  local x1, y1, x2, y2 = junction:ends()
  local from, to = { x1, y1 }, { x2, y2 }
  local bend = math.asin((junction.a.pressure - junction.b.pressure) / junction.tension * t.distance(from, to) / 2)
  local direction = math.atan(y2 - y1, x2 - x1)
  return t.distance(from, { x, y }) < t.distance(to, { x, y }) and direction - bend or direction + math.pi + bend
end

t.test("three junctions meet at the angles that balance their tensions", function()
  for _, n in ipairs { 32, 64 } do
    local world = sheets.new({ count = 16, n = n }, { k_area = 30, k_perimeter = 0.2, shape_index = 3 })
    local a, b, c = world:cell(6), world:cell(7), world:cell(11)
    local three, tensions = { world:junction(a, b), world:junction(b, c), world:junction(c, a) }, { 1, 1.3, 1.6 }
    local x, y = 0, 0
    for i, junction in ipairs(three) do
      junction.tension = tensions[i]
      local cx, cy = ({ a, b, c })[i]:center()
      x, y = x + cx / 3, y + cy / 3
    end
    world:minimize()
    for i = 1, 3 do
      local j, k = i % 3 + 1, (i + 1) % 3 + 1
      local first, second = tensions[i], tensions[j]
      local expected = math.acos((tensions[k] ^ 2 - first ^ 2 - second ^ 2) / (2 * first * second))
      local angle = math.acos(math.cos(leaving(three[i], x, y) - leaving(three[j], x, y)))
      t.near(math.deg(angle), math.deg(expected), 0.5)
    end
  end
end)

t.test("a cut junction recoils alike at n = 32 and 64", function()
  local coarse, fine = sheets.recoil(32, { 0.05, 0.3 }), sheets.recoil(64, { 0.05, 0.3 })
  assert(fine[1] > 0.05 and fine[2] > 1.5 * fine[1])
  t.close(coarse[1], fine[1], 0.1)
  t.close(coarse[2], fine[2], 0.1)
end)

t.test("a junction reads the tension that it has, and keeps one that is set until it is gone", function()
  local world = sheets.new({ count = 16, method = "verlet", drag = 10 }, { k_perimeter = 0.5, shape_index = 3.2 })
  local junction, other = world:junctions()[1], world:junctions()[20]
  local cell = other.a
  t.close(junction.tension, 1 + cell.perimeter - 3.2 * math.sqrt(cell.rest_area), 1e-9)
  local before = other.tension
  for i = 1, cell.n do
    cell:set("tension", 2, i)
  end
  t.close(other.tension, before + 0.5, 1e-9)
  cell.tension = 1
  t.fails(function() junction.tension = 100 end, "would peel", "adhesion")
  t.fails(function() junction.tension = -1 end, "tension")
  junction.tension = 3.4
  world:run { duration = 0.05 }
  t.equal(junction.tension, 3.4)
  world:save(sq.out "held.sq")
  local copy = sq.load(sq.out "held.sq")
  local partings = 0
  world:on_step(function()
    if junction.length > 0 then return end
    partings = partings + 1
    t.fails(function() return junction.tension end, "have parted")
  end)
  for _, w in ipairs { world, copy } do
    w:run { duration = 0.5 }
  end
  t.equal(hash(copy), hash(world))
  assert(partings > 0 and junction.length > 0.2 and junction.tension < 1.5) -- it shrank away, and came back
end)

t.test("a junction's tension is refused where it would leave something out", function()
  local world = sheets.new { count = 4 }
  world:add_property { name = "myosin", on = "edge", default = 1 }
  local law = world:add_law { name = "pull", on = "edge", energy = function(e) return e.myosin * e.length end }
  t.fails(function() return world:junctions()[1].tension end, "the law 'pull'", "drive")
  law:remove()
  law = world:add_law { name = "glue", on = "contact", range = 0.01, energy = function(c) return -c.length end }
  t.fails(function() world:junctions()[1].tension = 0 end, "the law 'glue'")
  law:remove()
  t.close(world:junctions()[1].tension, 1, 1e-9)
  local shells = sq.world { box = { 9, 9 } }
  for _, x in ipairs { 3, 5.1 } do
    shells:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { x, 4 } }
  end
  t.fails(function() shells:junctions()[1].tension = 0 end, "is elastic", "sq.tissue")
end)

local function pair_of(material)
  local world = sq.world { box = { 9, 9 } }
  for i = 1, 2 do
    world:add_cell { shape = sq.shapes.circle { radius = 1 }, material = material, at = { 1 + 2.03 * i, 4 } }
  end
  world:minimize()
  return world
end

local function doublet(material, tension)
  local world = pair_of(material)
  local junction = world:junctions()[1]
  junction.tension = tension or junction.tension
  world:minimize()
  return junction
end

t.test("two cells meet at the angle that the tension of their junction gives", function()
  local junction = doublet(sq.tissue { k_area = 100, tension = 1.5, adhesion = 0.5 }, 1.2)
  local angle = math.acos(0.6)
  local radius = math.sqrt(junction.a.area / (math.pi - angle + math.sin(angle) * math.cos(angle)))
  t.close(junction.length, 2 * radius * math.sin(angle), 0.01)
end)

t.test("a tension that is set between two drops stands for their adhesion", function()
  local world = pair_of(sq.droplet { tension = 1, adhesion = 0.5, thickness = 0.2 })
  local junction, plain = world:junctions()[1], world:clone()
  junction.tension = 1.2
  local held = junction.a:forces()
  plain:cell(1).adhesion, plain:cell(2).adhesion = 0.8, 0.8
  t.close(plain:junctions()[1].tension, 1.2, 1e-12)
  for i, force in ipairs(plain:cell(1):forces()) do
    t.near(t.distance(force, held[i]), 0, 1e-12)
  end
end)

t.test("world:tile covers any box with cells that leave no gaps", function()
  math.randomseed(5)
  for seed = 1, 12 do
    local periodic = ({ "xy", "x", "y", false })[seed % 4 + 1] or nil
    local box = { 5 + 20 * math.random(), 5 + 20 * math.random() }
    local world = sq.world { box = box, periodic = periodic, seed = seed }
    if seed == 4 then world:set_box(20, 12, 0.3) end
    if not periodic then world:enclose() end
    local count, material = math.random(1, 40), sq.tissue { k_area = 1, tension = 1 }
    material = seed % 5 == 0 and sq.droplet { tension = 1, thickness = 0.05 } or material
    local cells = world:tile { count = count, material = material, disorder = seed % 3 / 2, n = 24, tag = "a" }
    local covered, rest, area = 0, 0, 0
    for _, cell in ipairs(cells) do
      local skin = cell.thickness * (material.k_area and 1.15 or 1)
      covered = covered + cell.area + cell.perimeter * skin / 2 + skin ^ 2
      rest, area = rest + cell.rest_area, area + cell.area
      t.equal(cell.n, 24)
    end
    t.equal(#cells, count)
    t.close(covered, world.area, 2e-3)
    t.close(rest, area, 2e-3)
    t.equal(world:energy().contact, 0)
  end
end)

t.test("world:tile makes a regular honeycomb where one fits, and names what is wrong", function()
  local world = sheets.new { count = 16 }
  t.equal(#world:junctions(), 48)
  for _, junction in ipairs(world:junctions()) do
    t.close(junction.length, world:cell(1).perimeter / 6, 1e-3)
  end
  local material = sq.tissue { k_area = 1, tension = 1 }
  t.fails(function() world:tile { count = 4, material = material } end, "in the way")
  t.equal(world.cell_count, 16)
  local empty = sq.world { box = { 4, 4 } }
  t.fails(function() empty:tile { count = 4, material = material:with { thickness = 3 } } end, "no room")
  t.fails(function() sq.tissue { k_area = 1 } end, "'k_perimeter' or a 'tension'")
  t.fails(function() sq.tissue { k_area = 1, k_perimeter = 1 } end, "'shape_index'")
end)

t.test("a sheet comes to rest, even with no drag, and stays confluent", function()
  local world = sq.world { box = { 3, 3 }, periodic = "xy" }
  world:tile { count = 9, material = sq.tissue { k_area = 5, tension = 1 } }
  local least = world:clone()
  least:minimize()
  world:run { duration = 12 }
  t.near(world:energy().kinetic, 0, 1e-3)
  t.close(world:energy().potential, least:energy().potential, 0.005)
end)
