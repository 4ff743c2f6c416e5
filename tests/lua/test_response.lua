local sq = require "squishy"
local t = require "harness"
local polygons = require "polygons"

local LINEAR = { method = "hessian" }

-- A strain of 1e-6 is well clear of round-off, and seldom opens a contact.
local function both_agree(world, part, strain)
  local B, G = sq.analysis.moduli(world, LINEAR)
  local strained_B, strained_G = sq.analysis.moduli(world, { strain = strain or 1e-6 })
  t.close(B, strained_B, part)
  t.near(G, strained_G, part * (math.abs(G) + 1e-3 * B))
  return B, G
end

local function crystal(spacing, shape, material, angle)
  local world = sq.world { box = { 4 * spacing, 2 * math.sqrt(3) * spacing }, periodic = "xy" }
  for i = 0, 15 do
    local at = { (i % 4 + i // 4 % 2 / 2) * spacing, i // 4 * spacing * math.sqrt(3) / 2 }
    world:add_cell { shape = shape, material = material, at = at, angle = angle }
  end
  return world
end

local HEXAGON = sq.shapes.regular { n = 6 }
local STIFF = sq.material { k_edge = 3e3, k_bend = 3e3, k_contact = 3 / 4, thickness = 0.5 }

-- Nearly rigid hexagons, face to face. They start a little turned, since exactly in line they are unstable.
t.test("a crystal has the same moduli by both methods, and the shear modulus of a net of springs", function()
  local _, G = both_agree(crystal(math.sqrt(3) + 0.5 - 1e-3, HEXAGON, STIFF, math.pi / 6 + 0.02), 0.01)
  t.close(G, math.sqrt(3) * 3 / 4, 0.01)
end)

t.test("a crystal that is balanced corner on corner is unstable, and has no linear response", function()
  local world = crystal(2.5 - 1e-3, HEXAGON, STIFF, 0)
  assert(sq.analysis.modes(world, { count = 1 }).values[1] < -1e-4)
  t.fails(function() sq.analysis.moduli(world, LINEAR) end, "balanced but unstable")
end)

t.test("seeded packings under a high pressure have the same moduli by both methods", function()
  for seed = 1, 6 do
    local world = polygons { cells = 12, seed = seed, ratio = 1.03, contact = seed % 2 == 0 and "smooth" or "rough" }
    world:set_box(world:box(), select(2, world:box()), 0.1 * seed)
    world:jam { pressure = 1e-2 }
    local before = t.hash(world)
    both_agree(world, 1e-4)
    t.equal(t.hash(world), before)
  end
end)

t.test("so have nearly round cells at a low pressure, whose soft modes feel forces near round-off", function()
  for seed = 1, 4 do
    local world = polygons { cells = 12, seed = seed, ratio = 1.01, contact = "rough" }
    world:jam { pressure = 1e-6 }
    t.close(select(2, sq.analysis.moduli(world)), select(2, sq.analysis.moduli(world, LINEAR)), 0.005)
  end
end)

t.test("linear response follows bonds and laws across the sides of the box", function()
  local world = polygons { cells = 6, ratio = 1.03 }
  world:jam { pressure = 1e-2 }
  for i = 1, 5 do
    world:add_bond { a = { world:cell(i), 1 }, b = { world:cell(i + 1), 1 }, k = 0.05 }
  end
  world:add_law { name = "far", on = "pair", range = 9, energy = function(q) return 1e-4 * (9 - q.distance) ^ 3 end }
  both_agree(world, 1e-4)
  world:add_bond { a = { world:cell(2), 1 }, b = world:cell(2):vertices()[1], k = 1 }
  t.fails(function() sq.analysis.moduli(world, LINEAR) end, "cell 2 is tied to a fixed place")
end)

t.test("linear response goes on to the onset, with rattlers, where a strain is refused", function()
  local world = polygons { cells = 16, seed = 2, ratio = 1.02 }
  world:jam { pressure = 1e-6 }
  local B, G = both_agree(world, 0.01, 1e-7)
  world:jam { pressure = 1e-7 } -- in steps, so that it stays the same packing
  world:jam { pressure = 1e-8 }
  t.fails(function() sq.analysis.moduli(world) end, "near onset")
  local low_B, low_G = sq.analysis.moduli(world, LINEAR)
  t.close(low_B, B, 0.01)
  t.near(low_G, G, 0.01 * G + 1e-5) -- G falls by a few times the pressure
  local loose
  for seed = 1, 20 do
    loose = polygons { cells = 24, seed = seed, ratio = 1.001 }
    loose:jam { pressure = 1e-5 }
    if select(2, sq.analysis.coordination(loose))[1] then
      break
    end
    assert(seed < 20, "no packing has a rattler")
  end
  both_agree(loose, 0.01)
  t.fails(function() sq.analysis.moduli(world, { method = "hessian", strain = 1e-6 }) end, "leave out 'strain'")
end)

t.test("buckled cells have a linear response", function()
  local world = polygons { cells = 8, seed = 2, ratio = 1.15 }
  for _, cell in ipairs(world:cells()) do
    cell.k_bend = 0.1
  end
  world:jam { pressure = 1e-4 }
  both_agree(world, 0.01, 1e-7)
end)

t.test("gravity and outside forces are left out by both methods", function()
  local world = polygons { cells = 8, ratio = 1.02 }
  world:jam { pressure = 1e-3 }
  world:set_gravity(0, -1e-3)
  world:cell(1):set_force(1e-3, 0)
  both_agree(world, 1e-4)
end)

t.test("a law that replaces contact has moduli", function()
  local world = polygons { cells = 8, ratio = 1.02, contact = "smooth" }
  local function hertz(q) return q.k * q.overlap ^ 2.5 end
  world:add_law { name = "hertz", on = "contact", replace = true, energy = hertz }
  world:jam { pressure = 1e-4 }
  both_agree(world, 1e-3)
end)
