-- Drops that adhere but do not slide, because their surfaces rub.
local sq = require "squishy"
local t = require "harness"
local test_walls = require "wetted"

local function circle(radius, n) return sq.shapes.circle { radius = radius, n = n } end

local function rubbing(options)
  options.contact_drag = 1e-12
  return sq.droplet(options)
end

-- A free surface is an arc of radius tension / pressure, which meets the plane x = 0 at this cosine.
local function cosine_at_plane(drop, clearance)
  local radius, far = drop.tension / drop.pressure, 0
  for _, point in ipairs(drop:vertices()) do
    far = math.max(far, math.abs(point[1]))
  end
  return (far - clearance - radius) / radius
end

for _, adhesion in ipairs { 0.3, 1 } do
  t.test("two drops meet at the contact angle of an adhesion of " .. adhesion, function()
    local misses = {}
    for i, n in ipairs { 48, 192 } do
      local world, drops = sq.world { box = { 9, 9 } }, {}
      local material = rubbing { tension = 1, adhesion = adhesion }
      for k, side in ipairs { -1, 1 } do
        drops[k] = world:add_cell { shape = circle(1, n), material = material, at = { side * (1 + 3 / n), 0 } }
      end
      world:minimize { force_tol = 1e-5 }
      misses[i] = math.abs(cosine_at_plane(drops[2], drops[2].thickness / 2) - (1 - adhesion / 2))
    end
    assert(misses[2] < 0.02 * adhesion and misses[2] < misses[1] / 2, table.concat(misses, " "))
  end)
end

t.test("a drop wets a wall at Young's angle", function()
  local world = sq.world { box = { 9, 9 } }
  world:add_wall { from = { 0, -9 }, to = { 0, 9 }, adhesion = 0.6 }
  local drop = world:add_cell { shape = circle(1, 160), material = rubbing { tension = 1 }, at = { 1.02, 0 } }
  world:minimize { force_tol = 1e-5 }
  t.near(cosine_at_plane(drop, drop.thickness / 2), 1 - 0.6, 0.02)
end)

t.test("a drop's rounding sets in with its own adhesion, up to a stiffness of twice tension times edge", function()
  local function bending(adhesion)
    local world, n = sq.world { box = { 9, 9 } }, 12
    local drop = world:add_cell { shape = circle(1, n), material = rubbing { tension = 3, adhesion = adhesion } }
    local edge, points, sum = drop.perimeter / n, drop:vertices(), 0
    points[1] = { 1.1 * points[1][1], 1.1 * points[1][2] }
    drop:set_vertices(points)
    for i, b in ipairs(points) do
      local a, c = points[(i - 2) % n + 1], points[i % n + 1]
      local turn = (math.atan(c[2] - b[2], c[1] - b[1]) - math.atan(b[2] - a[2], b[1] - a[1]) + 3) % (2 * math.pi) - 3
      sum = sum + (turn - 2 * math.pi / n) ^ 2
    end
    return world:energy().bend / (3 * edge * sum)
  end
  for adhesion, part in pairs { [0] = 0, [3e-12] = 1e-11, [0.15] = 0.5, [0.3] = 1, [2] = 1 } do
    t.near(bending(adhesion), part, 1e-9)
  end
end)

-- The walls' adhesions put the rounding early in its onset, late in it, and past it.
for _, adhesion in ipairs { 0.1, 0.4, 1.5 } do
  t.test("the rounding of a drop that a wall wets is a gradient, at an adhesion of " .. adhesion, function()
    math.randomseed(5)
    for _, own in ipairs { 0, 0.04 } do
      local world = sq.world { box = { 9, 9 } }
      local material = rubbing { tension = 1, bulk = 5, k_contact = 20, thickness = 0.4, adhesion = own }
      t.rumple(world:add_cell { shape = circle(1, 18), material = material, at = { 0, 0 } }, 0.04)
      world:add_wall { points = { { -2, -1.25 }, { 0.1, -1.15 }, { 2, -1.4 } }, adhesion = adhesion }
      world:add_wall { center = { 2.2, 0.3 }, radius = 1, adhesion = adhesion }
      t.gradient(world, "bend")
    end
  end)
end

test_walls("a film whose far side is in range", rubbing { tension = 1, bulk = 5, k_contact = 20, thickness = 0.3 }, 40)

t.test("a film thinner than the range of adhesion gains it on one side only", function()
  local world, shape = sq.world { box = { 9, 9 } }, sq.shapes.rectangle { width = 4, height = 0.1, n = 82 }
  world:add_wall { from = { -9, 0 }, to = { 9, 0 }, adhesion = 1 }
  world:add_cell { shape = shape, material = rubbing { tension = 1, thickness = 0.2 }, at = { 0, 0.15 } }
  t.near(world:energy().adhesion, -4.2, 0.1) -- the underside and both ends, to within an edge
end)

t.test("a drop that a wall wets more than its tension stops spreading, at Young's angle", function()
  local world = sq.world { box = { 9, 9 } }
  world:add_wall { from = { 0, -20 }, to = { 0, 20 }, adhesion = 1.5 }
  local drop = world:add_cell { shape = circle(1, 128), material = rubbing { tension = 1 }, at = { 1.02, 0 } }
  world:minimize { force_tol = 1e-5 }
  t.near(cosine_at_plane(drop, drop.thickness / 2), 1 - 1.5, 0.06)
end)

t.test("the contact angle does not depend on a thin skin", function()
  local function cosine(thickness)
    local world, drops = sq.world { box = { 9, 9 } }, {}
    for k, side in ipairs { -1, 1 } do
      local material = rubbing { tension = 1, adhesion = 0.8, thickness = thickness }
      drops[k] = world:add_cell { shape = circle(1, 64), material = material, at = { side * (1 + thickness / 2), 0 } }
    end
    world:minimize { force_tol = 1e-5 }
    return cosine_at_plane(drops[2], thickness / 2)
  end
  t.near(cosine(0.005), 1 - 0.8 / 2, 0.04)
end)

-- A surface that rubs must be free to roll through a contact, which it can with equal edges.
t.test("a drop that adheres stops sliding once it is given a contact drag", function()
  local world = sq.world { box = { 9, 9 }, drag = 2 }
  local material = sq.droplet { tension = 1, adhesion = 0.5, thickness = 0.15 }
  local drop = world:add_cell { shape = circle(1, 32), material = material, at = { 0, 1.07 } }
  world:add_cell { shape = circle(1, 32), material = material, at = { 0, -1.07 } }
  world:run { duration = 20 }
  t.equal(world:energy().bend, 0)
  drop.contact_drag = 2
  world:run { duration = 20 }
  assert(world:energy().bend > 0 and #world:junctions() == 1)
  local points = drop:vertices()
  for i, point in ipairs(points) do
    t.close(t.distance(point, points[i % #points + 1]), drop.perimeter / drop.n, 0.05)
  end
end)
