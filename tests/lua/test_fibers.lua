-- Fibres, against beam theory and finite differences.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"
local second_derivatives = require "second_derivatives"

local YOUNG, WIDTH = 1e5, 0.02
local BEAM, RIGIDITY = sq.shell { young = YOUNG, width = WIDTH }, YOUNG * WIDTH ^ 3 / 12

local function beam(n)
  local world = sq.world { box = { 4, 4 } }
  return world, world:add_fiber { points = { { 1, 2 }, { 2, 2 } }, n = n, material = BEAM }
end

t.test("a fibre is listed apart from the cells, and has a length but no area", function()
  local world, fiber = beam(11)
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 0.5 }, at = { 3, 3 } }
  local bent = world:add_fiber { points = { { 0, 0 }, { 1, 0 }, { 1, 1 } }, tag = "bent" }
  assert(fiber.is_fiber and not cell.is_fiber and bent.n == 3 and world:cell(1) == fiber)
  assert(#world:cells() == 1 and world.cell_count == 1 and #world:fibers() == 2 and world:fibers("bent")[1] == bent)
  t.near(fiber.length, 1, 1e-14)
  assert(fiber.area == 0 and fiber.pressure == 0 and fiber.asphericity == 0 and #fiber:get "rest_length" == 10)
  t.near(world:max_force(), 0, 1e-9)
  t.close(fiber:shape_tensor(), 1 / 12, 1e-12)
  t.fails(function() fiber:divide() end, "is a fibre")
  t.fails(function() cell:merge(fiber) end, "is a fibre")
  t.fails(function() fiber.k_area = 1 end, "encloses nothing")
  t.fails(function() fiber:get("k_edge", 11) end, "from 1 to 10")
  t.fails(function() world:add_cell { shape = sq.shapes.circle { radius = 1 }, inside = fiber } end, "no inside")
  t.fails(function() world:add_fiber { points = { { 0, 0 }, { 0, 0 } } } end, "two different points")
  t.fails(function() world:add_fiber { points = { { 0, 0 }, { 2, 0 }, { 1, 1 }, { 1, -1 } } } end, "crosses itself")
  t.fails(
    function() world:add_fiber { points = { { 0, 3 }, { 1, 3 } }, material = sq.droplet { tension = 1 } } end,
    "drop"
  )
end)

t.test("a cantilever bends by F L^3 / (3 E I)", function()
  local world, fiber = beam(101)
  local force, free = 1e-3, 1 - 0.005 -- two pins clamp it at the middle of its first edge
  fiber:pin(1)
  fiber:pin(2)
  fiber:set_force(0, -force, 101)
  assert(world:minimize { force_tol = 1e-9 }.converged)
  t.close(2 - fiber:vertices()[101][2], force * free ^ 3 / (3 * RIGIDITY), 1e-3)
end)

t.test("a column with hinged ends buckles at Euler's load", function()
  local world, fiber = beam(41)
  local points = fiber:vertices()
  for i, p in ipairs(points) do -- its ends are 0.2% nearer than its length
    p[1], p[2] = 1 + 0.998 * (p[1] - 1), 2 + 0.02 * math.sin(math.pi * (i - 1) / 40)
  end
  fiber:set_vertices(points)
  fiber:pin(1)
  fiber:pin(41)
  assert(world:minimize { force_tol = 1e-8 }.converged)
  assert(fiber:vertices()[21][2] > 2.01)
  t.close(fiber:forces()[41][1], math.pi ^ 2 * RIGIDITY, 3e-3)
end)

local function tangle(options)
  math.randomseed(5)
  local world = sq.world { box = { 6, 6 }, periodic = "x", contact = options.contact }
  local material = sq.shell { young = 200, width = 0.2, bulk = 20, tension = 0.3, adhesion = options.adhesion }
  world:add_wall { from = { 0, 0.92 }, to = { 6, 0.92 }, adhesion = options.adhesion }
  world:add_fiber { points = { { 1, 1 }, { 3, 1 } }, n = 9, material = material, tag = "a" }
  world:add_fiber { points = { { 2.1, 1.17 }, { 2.6, 2.4 } }, n = 4, material = material }
  world:add_fiber {
    points = { { 3.15, 1.05 }, { 4, 1.05 }, { 4, 2 }, { 3.5, 2 }, { 3.5, 1.45 } },
    n = 17,
    material = material,
  }
  world:add_cell { shape = sq.shapes.circle { radius = 0.5, n = 9 }, material = material, at = { 1.3, 1.66 } }
  local hook = world:cell(3):vertices()
  hook[17][2] = 1.22
  world:cell(3):set_vertices(hook)
  for _, cell in ipairs(t.outlines(world)) do
    t.rumple(cell, 0.01)
  end
  return world
end

for _, contact in ipairs { "smooth", "rough" } do
  for _, adhesion in ipairs { 0, 0.4 } do
    local name, term = ("%s contact and an adhesion of %g"):format(contact, adhesion), adhesion > 0 and "adhesion"
    t.test("forces and the Hessian follow from the energy, with " .. name, function()
      t.gradient(tangle { contact = contact, adhesion = adhesion }, term or "contact")
      second_derivatives(tangle { contact = contact, adhesion = adhesion }, term or "contact")
    end)
  end
end

local LAWS = {
  vertex = function(q) return q.length * q.y + q.nx * q.ny * q.mark + q.angle ^ 2 + q.wear * q.x end,
  edge = function(q) return q.length ^ 3 + q.dx * q.dy * q.mark + q.nx * q.y + q.wear * q.cell.perimeter end,
  angle = function(q) return (q.angle - 0.3) ^ 2 * q.length end,
  cell = function(q) return q.perimeter ^ 2 * q.wear + q.area * q.y end,
  contact = function(q) return q.overlap ^ 2 * (q.a.wear + q.b.mark + q.b.wear) end,
}
for _, on in ipairs { "vertex", "edge", "angle", "cell", "contact" } do
  t.test("a law on " .. on .. " acts on fibres as its energy says", function()
    local world = tangle {}
    world:add_property { name = "mark", on = "vertex" }
    world:add_property { name = "wear", on = "edge" }
    for _, cell in ipairs(t.outlines(world)) do
      for _, name in ipairs { "mark", "wear" } do
        for i = 1, #cell:get(name) do
          cell:set(name, math.random(), i)
        end
      end
    end
    world:add_law { name = "own", on = on, energy = LAWS[on] }
    t.gradient(world, "own")
    second_derivatives(world, "own")
  end)
end

t.test("laws count a fibre's edges and joints, and its own constants act", function()
  local world, fiber = beam(11)
  for _, on in ipairs { "vertex", "edge", "angle" } do
    world:add_law { name = "each_" .. on, on = on, energy = function() return 1 end }
  end
  fiber:set("tension", 3, 10)
  local energy = world:energy()
  assert(energy.each_vertex == 11 and energy.each_edge == 10 and energy.each_angle == 9)
  t.close(energy.tension, 0.3, 1e-12)
end)

t.test("a fibre holds on a slope by friction, or slides as Coulomb says", function()
  for _, friction in ipairs { 0.5, 0.2 } do
    local slope = 0.3
    local world = sq.world { box = { 40, 4 }, gravity = { math.sin(slope), -math.cos(slope) } }
    world:add_wall { from = { 0, 1 }, to = { 40, 1 }, friction = friction }
    local material = sq.shell { young = 300, width = 0.2, damping = 5 }
    local fiber = world:add_fiber { points = { { 1, 1.1 }, { 3, 1.1 } }, n = 9, material = material }
    world:run { to = 2 }
    local before = fiber:center()
    world:run { to = 4 }
    local gain = math.max(math.sin(slope) - friction * math.cos(slope), 0)
    t.near(fiber:center() - before, 6 * gain, 0.02)
  end
end)

t.test("a hammock carries a cell, and nothing passes through it", function()
  local world = sq.world { box = { 8, 8 }, gravity = { 0, -1 }, drag = 1 }
  local material = sq.shell { young = 1000, width = 0.1, friction = 0.3, contact_damping = 0.1 }
  local hammock = world:add_fiber { points = { { 1, 4 }, { 7, 4 } }, n = 40, material = material }
  local bond = world:add_bond { a = { hammock, 40 }, b = { 7, 4 }, k = 300, length = 0 }
  hammock:pin(1)
  local cell = world:add_cell {
    shape = sq.shapes.circle { radius = 0.7 },
    material = material,
    at = { 4, 6 },
    velocity = { 0, -15 },
  }
  world:run { duration = 25 }
  assert(not crossings.find(world, false, {}) and select(2, cell:center()) > 3)
  local _, y1, _, y2 = bond:ends()
  local carried = -hammock:forces()[1][2] + 300 * (y2 - y1)
  t.close(carried, cell.mass * cell.n + hammock.mass * 39, 0.01)
end)

t.test("a fibre grows in length, and is saved", function()
  local world, fiber = beam(9)
  fiber.growth, fiber.damping = 0.1, 50
  world:run { to = 0.5 }
  t.close(fiber.length, math.exp(0.05), 1e-3)
  local copy = world:clone()
  world:run { steps = 9 }
  copy:run { steps = 9 }
  assert(copy:fibers()[1].is_fiber and t.hash(copy) == t.hash(world))
end)
