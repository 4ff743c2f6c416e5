local sq = require "squishy"
local t = require "harness"
local polygons = require "polygons"

-- The mean and the scatter over seeds that an independent prototype found, at A/A_n = 1.14.
for contact, known in pairs { rough = { 0.926, 0.006, 5.2 }, smooth = { 0.981, 0.001, 5.8 } } do
  t.test("onset agrees with an independent prototype, " .. contact, function()
    local fraction, z = 0, 0
    for seed = 1, 2 do
      local world = polygons { contact = contact, seed = seed }
      local onset = world:jam()
      assert(onset.converged and onset.energy > 0 and onset.energy / 64 < 1e-16 and onset.evaluations < 150000)
      assert(world:pressure() > 0 and world:max_force() < 1e-2 * world:pressure())
      fraction, z = fraction + onset.packing_fraction / 2, z + onset.coordination / 2
    end
    t.near(fraction, known[1], 2 * known[2] + 0.001)
    t.near(z, known[3], 0.25)
  end)
end

t.test("an onset is one: a little more room frees the cells, and a little less presses them", function()
  local world = polygons { cells = 16 }
  world:jam()
  local Lx = world:box()
  for squeeze, jammed in pairs { [1 + 1e-6] = false, [1 - 1e-6] = true } do
    local copy = world:clone()
    copy:set_box(Lx * squeeze, Lx * squeeze)
    t.equal(copy:minimize({ force_tol = 1e-11, strict = false }).energy > 1e-13, jammed)
  end
end)

t.test("bisection finds the onset that the fast protocol does, from just below it", function()
  local world = polygons { cells = 6, contact = "smooth" }
  local onset, Lx = world:jam(), world:box()
  for _, method in ipairs { "fire", "overdamped" } do
    local copy = world:clone()
    copy:set_box(1.0002 * Lx, 1.0002 * Lx)
    t.near(copy:jam({ method = method, step = 9e-5 }).packing_fraction, onset.packing_fraction, 1e-5)
  end
end)

t.test("jamming to a pressure works from below and from above, with any cells", function()
  local world = sq.world { box = { 12, 12 }, periodic = "xy", seed = 2 }
  world:fill {
    count = 12,
    shape = function(i) return sq.shapes.circle { radius = 0.8 + 0.1 * (i % 3), n = 12 + i } end,
  }
  for _, pressure in ipairs { 0.5, 0.01 } do
    assert(world:jam({ pressure = pressure }).coordination > 3)
    t.close(world:pressure(), pressure, 1e-3)
  end
end)

t.test("regular polygons never give a false onset", function()
  t.fails(function() polygons({ cells = 8, ratio = 1 }):jam() end, "quartic", "1e-08")
  local onset = polygons({ cells = 8, ratio = 1, contact = "smooth" }):jam { strict = false }
  assert(not onset.converged and onset.packing_fraction > 0.75 and onset.coordination > 3)
end)

t.test("what cannot jam says why", function()
  t.fails(function() sq.world({ box = { 9, 9 }, periodic = "x" }):jam() end, "periodic")
  t.fails(function() sq.world({ box = { 9, 9 }, periodic = "xy" }):jam() end, "no cells")
  t.fails(function() polygons({ cells = 8 }):jam { max_steps = 100 } end, "did not converge", "max_steps")
  t.equal(polygons({ cells = 8 }):jam({ max_steps = 100, strict = false }).converged, false)
  t.fails(function() polygons({ cells = 8 }):jam { energy_tol = 1e-28 } end, "did not converge")
  local world = polygons { cells = 8 }
  t.fails(function() sq.analysis.moduli(world) end, "not jammed")
  world:jam()
  t.fails(function() sq.analysis.moduli(world) end, "near onset")
  world:cell(3).k_bend = 1
  t.fails(function() world:jam() end, "cell 3", "pressure")
end)
