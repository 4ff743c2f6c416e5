local sq = require "squishy"
local t = require "harness"

local CIRCLE = sq.shapes.circle { radius = 1, n = 14 }
local SKIN = sq.material { k_edge = 10, thickness = 0.4 }

for term, constant in pairs { edge = "k_edge", bend = "k_bend", area = "k_area", tension = "tension" } do
  t.test("the " .. term .. " force is the gradient of its energy", function()
    math.randomseed(1)
    local world = sq.world { box = { 9, 9 } }
    local constants = { k_edge = 1e-9, thickness = 0.01 }
    constants[constant] = 7
    for i, shape in ipairs {
      CIRCLE,
      sq.shapes.star { points = 4, outer = 1.2, inner = 0.3, n = 16 },
      sq.shapes.regular { n = 3 },
    } do
      t.rumple(world:add_cell { shape = shape, material = sq.material(constants), at = { 3 * i, 0 } }, 0.06)
    end
    t.gradient(world, term)
  end)
end

t.test("a star tip that is turned inside out keeps its unwrapped bend", function()
  local world = sq.world { box = { 9, 9 } }
  local rest = { { 0, 0 }, { 4, 0 }, { 4, 4 }, { 2.2, 4 }, { 2, 7 }, { 1.8, 4 }, { 0, 4 } }
  local cell = world:add_cell {
    shape = sq.shapes.polygon(rest),
    material = sq.material { k_edge = 1, k_bend = 1, thickness = 0.01 },
  }
  rest[5] = { 2, 1 }
  cell:set_vertices(rest)
  local half = math.atan(3, 0.2)
  t.close(world:energy().bend, ((4 * half) ^ 2 + 2 * (2 * half) ^ 2) / 2, 1e-12)
end)

for _, contact in ipairs { "smooth", "rough" } do
  for name, gap in pairs { spring = 0.28, barrier = 0.1 } do
    t.test(contact .. " contact is a gradient, in the " .. name, function()
      math.randomseed(2)
      local world = sq.world { box = { 4 + 2 * gap, 9 }, periodic = "x", contact = contact }
      t.rumple(world:add_cell { shape = CIRCLE, material = SKIN, at = { 0, 0 } }, 0.02)
      t.rumple(
        world:add_cell {
          shape = CIRCLE,
          material = sq.material { k_edge = 30, thickness = 0.5 },
          at = { 2 + gap, 0.1 },
        },
        0.02
      )
      t.gradient(world, "contact")
    end)
  end

  t.test(contact .. " self-contact is a gradient, and can be turned off", function()
    for _, on in ipairs { true, false } do
      local world = sq.world { box = { 9, 9 }, contact = contact, self_contact = on }
      local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 24 }, material = SKIN }
      local points = cell:vertices()
      for _, point in ipairs(points) do
        point[1], point[2] = 1.4 * point[1] + 0.03 * point[2], point[2] * (0.12 + 0.7 * point[1] ^ 2)
      end
      cell:set_vertices(points)
      if on then
        t.gradient(world, "contact")
      else
        t.equal(world:energy().contact, 0)
      end
    end
  end)
end

for name, wall in pairs {
  line = { from = { -3, -1.1 }, to = { 3, -1.05 } },
  ["free end"] = { from = { 1.05, 0.2 }, to = { 4, 0.3 } },
  ["concave corner"] = { points = { { -1.1, 3 }, { -1.08, -1.1 }, { 3, -1.08 } } },
  ["convex corner"] = { points = { { 3, 2 }, { 1.06, 0.21 }, { 3, -1 } }, closed = true },
  drum = { center = { 0.1, 0.02 }, radius = 1.2 },
  post = { center = { 1.1, 0.25 }, radius = 0.05, thickness = 0.1 },
  ["convex arc"] = { center = { 1.2, 0.27 }, radius = 0.12, angles = { 2.4, 4 } },
  cup = { center = { 1.1, 0.25 }, radius = 0.1, angles = { -1.7, 1.9 } },
} do
  t.test("the force of a " .. name .. " is a gradient, and the wall feels its opposite", function()
    math.randomseed(3)
    local world = sq.world { box = { 9, 9 } }
    local cell = world:add_cell { shape = CIRCLE, material = SKIN }
    t.rumple(cell, 0.01)
    wall.pivot = { 0.3, -2 }
    local added = world:add_wall(wall)
    t.gradient(world, "wall")
    local fx, fy = added:force()
    local torque, points = added:torque(), cell:vertices()
    for i, f in ipairs(cell:forces()) do
      fx, fy, torque = fx + f[1], fy + f[2], torque + (points[i][1] - 0.3) * f[2] - (points[i][2] + 2) * f[1]
    end
    t.near(math.abs(fx) + math.abs(fy) + math.abs(torque), 0, 1e-11)
  end)
end

t.test("the contact law has the stated spring and barrier", function()
  for _, d in ipairs { 0.19, 0.1, 0.05, 0.001 } do
    local world = sq.world { box = { 9, 9 } }
    world:add_wall { from = { -5, 0 }, to = { 5, 0 } }
    world:add_cell { shape = sq.shapes.polygon { { 0, d }, { 1, 2 }, { -1, 2 } }, material = SKIN }
    t.close(world:energy().wall, d >= 0.1 and 5 * (0.2 - d) ^ 2 or 0.05 - d / 2 + 0.005 / d, 1e-10)
  end
end)

t.test("the energy is continuous while a cell circles an arc's ends", function()
  for _, angles in ipairs { { 0.5, 2 }, { 0, 5 } } do
    local world = sq.world { box = { 9, 9 } }
    world:add_wall { center = { 0, 0 }, radius = 0.1, angles = angles }
    local cell = world:add_cell { shape = CIRCLE, material = SKIN, at = { 1.22, 0 } }
    local energy, steps = world:energy().wall, 3000
    for i = 1, steps do
      local x, y = cell:center()
      cell:translate(1.22 * math.cos(2 * math.pi * i / steps) - x, 1.22 * math.sin(2 * math.pi * i / steps) - y)
      t.near(world:energy().wall, energy, 2e-3)
      energy = world:energy().wall
    end
  end
end)

t.test("a cell slides unchanged along a flat side, a collinear joint and a periodic seam", function()
  local floors = {
    function(world) world:add_wall { points = { { 0, 0 }, { 1, 0 }, { 3.5, 0 }, { 6, 0 } } } end,
    function(world) world:add_wall { from = { -4, 0 }, to = { 13, 0 } } end,
    function(world) world:enclose() end,
  }
  for _, floor in ipairs(floors) do
    local world = sq.world { box = { 6, 9 }, periodic = "x" }
    floor(world)
    local cell = world:add_cell { shape = CIRCLE, material = SKIN, at = { 0, 1.1 } }
    local height = 1.1 - math.cos(math.pi / 14)
    for _ = 1, 140 do
      t.close(
        world:energy().wall,
        2 * 5 * (0.2 - height) ^ 2 + 2 * 5 * math.max(0.2 - 1.1 + math.cos(3 * math.pi / 14), 0) ^ 2,
        1e-11
      )
      t.near(world:walls()[1]:force(), 0, 1e-12)
      cell:translate(0.1, 0)
    end
  end
  local world = sq.world { box = { 9, 9 } }
  world:add_cell { shape = sq.shapes.rectangle { width = 8, height = 2, n = 20 }, material = SKIN, at = { 0, -1 } }
  local tip = world:add_cell {
    shape = sq.shapes.polygon { { -2, 0.39 }, { -1.99, 3 }, { -2.01, 3 } },
    material = sq.material { k_edge = 10, thickness = 0.4 },
  }
  for i = 0, 15 do
    t.near(tip:forces()[1][2], i % 4 == 0 and 0.2 or 0.1, 1e-12) -- a vertex right below presses back too
    tip:translate(0.25, 0)
  end
end)

for _, contact in ipairs { "smooth", "rough" } do
  t.test("stress is the derivative of the energy under strain, " .. contact, function()
    local material = sq.material { k_edge = 20, k_bend = 0.5, k_area = 30, tension = 0.2, thickness = 0.3 }
    local function fresh(box) return sq.world { box = box, periodic = "xy", contact = contact, seed = 4 } end
    local world = fresh { 7, 7 }
    world:fill { count = 6, shape = CIRCLE, material = material }
    world:inflate { packing_fraction = 0.98 }
    assert(world:energy().contact > 1e-4)
    local function strained(ex, ey)
      local copy = fresh { 7 * (1 + ex), 7 * (1 + ey) }
      for _, cell in ipairs(world:cells()) do
        local twin, points = copy:add_cell { shape = CIRCLE, material = material }, cell:vertices()
        twin:scale(cell.thickness / 0.3)
        for _, point in ipairs(points) do
          point[1], point[2] = point[1] * (1 + ex), point[2] * (1 + ey)
        end
        twin:set_vertices(points)
      end
      return copy:energy().potential
    end
    local xx, yy = world:stress()
    t.close(xx, (strained(1e-6, 0) - strained(-1e-6, 0)) / 2e-6 / 49, 1e-6)
    t.close(yy, (strained(0, 1e-6) - strained(0, -1e-6)) / 2e-6 / 49, 1e-6)
    t.equal(world:pressure(), -(xx + yy) / 2)
  end)
end

t.test("contacts add up to each cell's net force, and stress to the walls' forces", function()
  local world = sq.world { box = { 8, 8 }, seed = 2 }
  world:enclose()
  world:fill { count = 9, shape = sq.shapes.ellipse { a = 0.9, b = 0.6, n = 20 } }
  world:inflate { packing_fraction = 0.9 }
  t.near(world:packing_fraction(), 0.9, 1e-12)
  t.equal(world.time, 0)
  t.rumple(world:cell(1), 0.002)
  local net, pairs_seen = {}, {}
  local function add(body, fx, fy) net[body] = { (net[body] or { 0, 0 })[1] + fx, (net[body] or { 0, 0 })[2] + fy } end
  for _, c in ipairs(world:contacts()) do
    add(c.a, c.fx, c.fy)
    add(c.b, -c.fx, -c.fy)
    assert(c.normal > 0 and not pairs_seen[tostring(c.a) .. tostring(c.b)])
    pairs_seen[tostring(c.a) .. tostring(c.b)] = true
    t.close(c.normal ^ 2 + c.tangential ^ 2, c.fx ^ 2 + c.fy ^ 2, 1e-12)
    assert(t.distance({ c.x, c.y }, { c.a:center() }) < 2.5)
  end
  for _, cell in ipairs(world:cells()) do
    for _, f in ipairs(cell:forces()) do
      add(cell, -f[1], -f[2])
    end
    t.near(t.distance(net[cell], { 0, 0 }), 0, 1e-9)
    for _, body in ipairs(cell:overlaps()) do
      assert(pairs_seen[tostring(cell) .. tostring(body)] or pairs_seen[tostring(body) .. tostring(cell)])
    end
  end
  world:minimize()
  t.close(world:stress(), -world:wall("right"):force() / 8, 1e-5)
end)

t.test("packing fraction equals a count of grid points under the skin", function()
  for _, contact in ipairs { "smooth", "rough" } do
    local world = sq.world { box = { 4, 4 }, contact = contact }
    local cell =
      world:add_cell { shape = CIRCLE, material = sq.material { k_edge = 1, thickness = 0.6 }, angle = 0.1 }
    local points, covered = cell:vertices(), 0
    for i = 0, 300 * 300 - 1 do
      local x, y, inside, near = (i % 300 + 0.5) / 100 - 1.5, (i // 300 + 0.5) / 100 - 1.5, true, false
      for k, a in ipairs(points) do
        local ex, ey = points[k % 14 + 1][1] - a[1], points[k % 14 + 1][2] - a[2]
        local along = contact == "rough" and 0
          or math.max(0, math.min(1, ((x - a[1]) * ex + (y - a[2]) * ey) / (ex * ex + ey * ey)))
        inside = inside and ex * (y - a[2]) - ey * (x - a[1]) > 0
        near = near or (x - a[1] - along * ex) ^ 2 + (y - a[2] - along * ey) ^ 2 < 0.09
      end
      covered = covered + ((inside or near) and 1e-4 or 0)
    end
    t.close(world:packing_fraction(), covered / 16, 1e-3)
    t.close(world:packing_fraction { skin = false }, 7 * math.sin(math.pi / 7) / 16, 1e-14)
  end
end)
