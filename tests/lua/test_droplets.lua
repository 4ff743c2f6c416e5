-- Droplets, adhesion and the background flow.
local sq = require "squishy"
local t = require "harness"

local function circle(radius, n) return sq.shapes.circle { radius = radius, n = n } end

local function edge_range(cell)
  local points, least, most = cell:vertices(), math.huge, 0
  for i, point in ipairs(points) do
    local length = t.distance(point, points[i % #points + 1])
    least, most = math.min(least, length), math.max(most, length)
  end
  return most / least
end

for _, radius in ipairs { 1e-5, 2 } do
  t.test("a drop of radius " .. radius .. " rounds up from a slab, to Laplace's pressure", function()
    local world = sq.world { box = { 9 * radius, 9 * radius } }
    local slab = sq.shapes.rectangle { width = 4 * radius, height = math.pi / 4 * radius, n = 64 }
    local drop = world:add_cell { shape = slab, material = sq.droplet { tension = 0.07 } }
    world:minimize()
    t.close(drop.pressure, 0.07 / math.sqrt(drop.area / math.pi), 1e-3)
    t.close(drop.area, slab.area, 0.006)
    t.near(drop.asphericity, 64 * math.tan(math.pi / 64) / math.pi, 1e-8)
    t.near(edge_range(drop), 1, 1e-5)
  end)
end

t.test("a drop squeezed flat has even edges, and the pressure of its round ends", function()
  local world = sq.world { box = { 20, 2.4 } }
  world:enclose()
  local drop = world:add_cell { shape = circle(1, 128), material = sq.droplet { tension = 1 }, at = { 10, 1.2 } }
  for height = 2.4, 0.69, -0.02 do
    world:set_box(20, height)
    world:minimize { force_tol = 1e-4 }
  end
  t.close(drop.pressure, 1 / ((select(2, world:box()) - drop.thickness) / 2), 0.02)
  assert(drop.perimeter > 10 and edge_range(drop) < 1.03, edge_range(drop))
end)

t.test("a drop's wobble and its settling converge as n grows", function()
  local function shape_at_one(n, method)
    local world = sq.world { box = { 9, 9 }, drag = method == "verlet" and 0 or 5 }
    world.integrator.method = method
    local drop = world:add_cell {
      shape = sq.shapes.ellipse { a = 1.3, b = 0.8, n = n },
      material = sq.droplet { tension = 1 },
    }
    t.close(drop.mass * n, drop.area, 1e-12)
    world:run { to = 0.3 }
    return drop.asphericity - n * math.tan(math.pi / n) / math.pi
  end
  for _, method in ipairs { "verlet", "overdamped" } do
    local a, b, c = shape_at_one(16, method), shape_at_one(32, method), shape_at_one(64, method)
    assert(math.abs(c - b) < 0.4 * math.abs(b - a) and math.abs(c - b) < 0.03 * c, ("%g %g %g"):format(a, b, c))
  end
end)

for _, contact in ipairs { "smooth", "rough" } do
  t.test("drops and adhesion are gradients, " .. contact, function()
    math.randomseed(3)
    local world = sq.world { box = { 4.7, 9 }, periodic = "x", contact = contact }
    local sticky = sq.droplet { tension = 1, bulk = 5, k_contact = 20, thickness = 0.4, adhesion = 0.7 }
    t.rumple(world:add_cell { shape = circle(1, 14), material = sticky, at = { 0, 0 } }, 0.04)
    t.rumple(world:add_cell { shape = circle(1, 19), material = sticky, at = { 2.4, 0.1 } }, 0.04)
    world:add_wall { points = { { -1, -1.25 }, { 0.1, -1.2 }, { 1, -1.4 } }, adhesion = 0.5 }
    world:add_wall { center = { 2.4, 2.3 }, radius = 1, adhesion = 0.3 }
    t.gradient(world, "adhesion")
  end)
end

t.test("stress is the strain derivative of the energy of adhering drops", function()
  math.randomseed(4)
  local function strained(e)
    math.randomseed(4)
    local world = sq.world { box = { 2.35 * (1 + e), 2.45 }, periodic = "xy" }
    local drop = world:add_cell {
      shape = circle(1, 17),
      material = sq.droplet { tension = 1, bulk = 5, k_contact = 20, thickness = 0.4, adhesion = 0.7 },
    }
    t.rumple(drop, 0.04)
    local points = drop:vertices()
    for _, point in ipairs(points) do
      point[1] = point[1] * (1 + e)
    end
    drop:set_vertices(points)
    return world
  end
  local world = strained(0)
  assert(world:energy().adhesion < -0.1)
  t.close(
    world:stress() * world.area,
    (strained(1e-6):energy().potential - strained(-1e-6):energy().potential) / 2e-6,
    1e-6
  )
end)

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
      local material = sq.droplet { tension = 1, adhesion = adhesion }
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
  local drop = world:add_cell { shape = circle(1, 160), material = sq.droplet { tension = 1 }, at = { 1.02, 0 } }
  world:minimize { force_tol = 1e-5 }
  t.near(cosine_at_plane(drop, drop.thickness / 2), 1 - 0.6, 0.02)
end)

t.test("adhesion is the smaller of two, unless it is set for their tags", function()
  local world, square = sq.world { box = { 9, 9 } }, sq.shapes.rectangle { width = 2, height = 2, n = 16 }
  local material = sq.material { k_edge = 1, thickness = 0.1, adhesion = 3 }
  local a = world:add_cell { shape = square, material = material, at = { 0, 0 }, tag = "a" }
  world:add_cell { shape = square, material = material:with { adhesion = 2 }, at = { 2.1, 0 }, tag = 5 }
  local length = 2.5 -- the side, and half an edge beyond each of its corners
  t.close(world:energy().adhesion, -2 * length, 1e-9)
  world:set_adhesion(5, "a", 7)
  t.close(world:clone():energy().adhesion, -7 * length, 1e-9)
  a.tag = "b"
  t.close(world:energy().adhesion, -2 * length, 1e-9)
  a.tag = "a"
  world:set_adhesion("a", 5, 0)
  t.equal(world:energy().adhesion, 0)
  world:set_adhesion("a", 5, nil)
  t.close(world:energy().adhesion, -2 * length, 1e-9)
end)

t.test("the parts of a flow add up as the manual says", function()
  local world = sq.world { box = { 10, 4 }, drag = 1 }
  world:set_flow { velocity = { 1, 2 }, shear = 3, extension = 0.5, center = { 1, 1 }, channel = 8 }
  local ux, uy = world:flow(3, 3)
  t.near(ux, 1 + 3 * 2 + 0.5 * 2 + 8 * 0.75, 1e-12)
  t.near(uy, 2 - 0.5 * 2, 1e-12)
  world:set_flow { fn = function(x, y) return x * y, math.sin(x) end }
  ux, uy = world:clone():flow(3.3, 1.7)
  t.near(ux, 3.3 * 1.7, 1e-12)
  t.near(uy, math.sin(3.3), 1e-3)
  world:set_flow(nil)
  t.equal(world:flow(3, 3), 0)
end)

for _, method in ipairs { "verlet", "overdamped" } do
  t.test("a free drop is carried at the speed of the flow, " .. method, function()
    local world = sq.world { box = { 6, 10 }, periodic = "x", drag = 4 }
    world.integrator.method = method
    local drop = world:add_cell { shape = circle(1, 16), material = sq.droplet { tension = 1 }, at = { 3, 7 } }
    world:set_flow { velocity = { 2, 0 }, shear = 0.1 }
    world:run { to = 6 }
    local vx, vy = drop:velocity()
    t.near(vx, 2 + 0.1 * 2, 1e-6)
    t.near(vy, 0, 1e-6)
    t.close(drop.spin, -0.1 / 2, 0.02)
  end)
end

t.test("bad coefficients and flows are refused by name, and change nothing", function()
  local world = sq.world { box = { 6, 10 }, periodic = "y" }
  local drop = world:add_cell { shape = circle(1, 16), material = sq.droplet { tension = 1 } }
  for name in ("friction adhesion motility persistence plasticity"):gmatch "%S+" do
    t.fails(function() sq.material { k_edge = 1, [name] = -1 } end, name, "-1")
    t.fails(function() drop[name] = -1 end, name)
  end
  t.fails(function() sq.droplet { tension = 0 } end, "tension")
  t.fails(function() world:enclose { friction = -1 } end, "friction")
  t.fails(function() world:set_adhesion("a", "b", -1) end, "adhesion")
  world:set_flow { velocity = { 1, 0 } }
  t.fails(function()
    world:set_flow { fn = function(x) return 0, math.sqrt(3 - x) end }
  end, "'fn'", "at 3.04", "NaN")
  t.fails(function() world:set_flow { shear = 1 } end, "periodic")
  t.fails(function() world:set_flow { between = { 0, 1 } } end, "channel")
  assert(world:flow(1, 1) == 1 and #world:walls() == 0)
  t.fails(function() world:run { steps = 1 } end, "set_flow cannot go with a drag of 0")
end)

t.test("nothing that a drop does not touch changes its forces", function()
  local function forces(furnish)
    local world = sq.world { box = { 100, 100 } }
    local shape = sq.shapes.ellipse { a = 1.3, b = 0.8, n = 32 }
    local drop = world:add_cell { shape = shape, material = sq.droplet { tension = 1 }, at = { 10, 10 } }
    furnish(world, function(options)
      return world:add_cell { shape = shape, material = sq.droplet(options), at = { 90, 90 }, tag = "far" }
    end)
    return drop:forces()
  end
  local alone = forces(function() end)
  for _, furnish in ipairs {
    function(_, add) add { tension = 1, adhesion = 1e-12 } end,
    function(_, add) add { tension = 1, adhesion = 1, friction = 1, damping = 1 } end,
    function(world) world:add_wall { from = { 50, 0 }, to = { 50, 99 }, adhesion = 1, friction = 1 } end,
    function(world, add) world:set_adhesion(add({ tension = 1 }).tag, "far", 1) end,
  } do
    for i, force in ipairs(forces(furnish)) do
      t.near(t.distance(force, alone[i]), 0, 1e-12)
    end
  end
end)

t.test("a drop's rounding sets in with its own adhesion, up to a stiffness of twice tension times edge", function()
  local function bending(adhesion)
    local world, n = sq.world { box = { 9, 9 } }, 12
    local drop = world:add_cell { shape = circle(1, n), material = sq.droplet { tension = 3, adhesion = adhesion } }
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
      local material = sq.droplet { tension = 1, bulk = 5, k_contact = 20, thickness = 0.4, adhesion = own }
      t.rumple(world:add_cell { shape = circle(1, 18), material = material, at = { 0, 0 } }, 0.04)
      world:add_wall { points = { { -2, -1.25 }, { 0.1, -1.15 }, { 2, -1.4 } }, adhesion = adhesion }
      world:add_wall { center = { 2.2, 0.3 }, radius = 1, adhesion = adhesion }
      t.gradient(world, "bend")
    end
  end)
end

for name, wall in pairs {
  line = { from = { -3, -0.37 }, to = { 3, -0.33 } },
  corner = { points = { { -2, -1.5 }, { -0.5, -0.31 }, { 2, -1 } } },
  ["free end"] = { from = { 0.6, -0.3 }, to = { 1, -3 } },
  post = { center = { 0.3, -1.32 }, radius = 1 },
  bowl = { center = { 0, 8.6 }, radius = 9, angles = { 4, 4.75 } },
} do
  t.test("the adhesion of a film whose far side is in range is a gradient, on a " .. name, function()
    math.randomseed(6)
    local world = sq.world { box = { 9, 9 } }
    local material = sq.droplet { tension = 1, bulk = 5, k_contact = 20, thickness = 0.3 }
    local shape = sq.shapes.ellipse { a = 1.5, b = 0.14, n = 40 }
    local film = world:add_cell { shape = shape, material = material, at = { 0, 0 } }
    t.rumple(film, 0.025)
    wall.adhesion, wall.pivot = 0.7, { 0, 0 }
    local body = world:add_wall(wall)
    t.gradient(world, "adhesion")
    local felt, h = { body:force() }, 1e-6
    felt[3] = body:torque()
    for axis = 1, 3 do
      local function energy(by)
        body:set_pose(axis == 1 and by or 0, axis == 2 and by or 0, axis == 3 and by or 0)
        return world:energy().potential
      end
      t.near(felt[axis], (energy(-h) - energy(h)) / (2 * h), 1e-6)
    end
  end)
end

t.test("a film thinner than the range of adhesion gains it on one side only", function()
  local world, shape = sq.world { box = { 9, 9 } }, sq.shapes.rectangle { width = 4, height = 0.1, n = 82 }
  world:add_wall { from = { -9, 0 }, to = { 9, 0 }, adhesion = 1 }
  world:add_cell { shape = shape, material = sq.droplet { tension = 1, thickness = 0.2 }, at = { 0, 0.15 } }
  t.near(world:energy().adhesion, -4.2, 0.1) -- the underside and both ends, to within an edge
end)

t.test("a drop that a wall wets more than its tension stops spreading, at Young's angle", function()
  local world = sq.world { box = { 9, 9 } }
  world:add_wall { from = { 0, -20 }, to = { 0, 20 }, adhesion = 1.5 }
  local drop = world:add_cell { shape = circle(1, 128), material = sq.droplet { tension = 1 }, at = { 1.02, 0 } }
  world:minimize { force_tol = 1e-5 }
  t.near(cosine_at_plane(drop, drop.thickness / 2), 1 - 1.5, 0.06)
end)

t.test("a drop wets a wall with friction a little less than one without, however it is turned", function()
  local function spread(friction, angle)
    local world = sq.world { box = { 9, 9 }, drag = 2 }
    world:add_wall { from = { 0, -9 }, to = { 0, 9 }, adhesion = 0.6, friction = friction }
    local material = sq.droplet { tension = 1, damping = 2 }
    local drop = world:add_cell { shape = circle(1, 48), material = material, at = { 1.07, 0 }, angle = angle }
    world:run { to = 30 }
    assert(world:energy().kinetic < 1e-6, world:energy().kinetic)
    return cosine_at_plane(drop, drop.thickness / 2)
  end
  local free, rubbed = spread(0, 0), spread(0.5, 0)
  assert(free < rubbed and rubbed < free + 0.1)
  for _, angle in ipairs { 0.03, 0.065 } do
    t.near(spread(0.5, angle), rubbed, 0.01)
  end
end)
