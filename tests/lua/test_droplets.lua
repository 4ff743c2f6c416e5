-- Droplets, adhesion and the background flow.
local sq = require "squishy"
local t = require "harness"
local test_walls = require "wetted"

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

-- The chord of a circular cap of this area, whose arc meets the chord's line at this cosine.
local function chord_of_cap(area, cosine)
  local sine = math.sqrt(1 - cosine ^ 2)
  return 2 * sine * math.sqrt(area / (math.pi - math.acos(cosine) + sine * cosine))
end

for _, adhesion in ipairs { 0.5, 1, 1.8 } do
  t.test("two drops meet at the angle and over the length of an adhesion of " .. adhesion, function()
    for _, thickness in ipairs { false, 0.05 } do
      for n, tolerance in pairs { [32] = 0.025, [96] = 0.006 } do
        local world, drops = sq.world { box = { 9, 9 } }, {}
        local material = sq.droplet { tension = 1, adhesion = adhesion, thickness = thickness or nil }
        for k, side in ipairs { -1, 1 } do
          local at = { side * (1 + (thickness or 6 / n) / 2), 0 }
          drops[k] = world:add_cell { shape = circle(1, n), material = material, at = at, angle = k }
        end
        world:minimize()
        t.close(world:junctions()[1].length, chord_of_cap(drops[1].area, 1 - adhesion / 2), tolerance)
        t.close(2 * drops[1].tension / drops[1].pressure * math.sqrt(1 - (1 - adhesion / 2) ^ 2),
          world:junctions()[1].length, tolerance)
      end
    end
  end)
end

for _, method in ipairs { "minimize", "verlet", "overdamped", "implicit" } do
  t.test("a drop that falls on a wall wets it at Young's angle, and comes to rest, " .. method, function()
    local world = sq.world { box = { 9, 9 }, gravity = { -0.2, 0 }, drag = 1 }
    world:add_wall { from = { 0, -9 }, to = { 0, 9 }, adhesion = 0.6 }
    local material = sq.droplet { tension = 1, thickness = 0.05, damping = 1 }
    local drop = world:add_cell { shape = circle(1, 32), material = material, at = { 1.6, 0 } }
    local function settle()
      if method == "minimize" then return world:minimize() end
      world.integrator.method = method
      world:run { duration = 20 }
    end
    settle()
    world:set_gravity(0, 0)
    settle()
    t.close(-world:energy().adhesion / 0.6, chord_of_cap(drop.area, 1 - 0.6), 0.02)
    assert(world:energy().kinetic < 1e-8 and world:max_force() < 1e-4, world:max_force())
  end)
end

t.test("a clump of strongly adhering drops comes to rest without films, whatever n", function()
  local function energy(n)
    local world = sq.world { box = { 9, 9 }, drag = 1 }
    world.integrator.method = "overdamped"
    for k, at in ipairs { { 0, 0 }, { 2.1, 0 }, { 1.05, 1.82 }, { 1.05, -1.82 } } do
      local material = sq.droplet { tension = 1, adhesion = 1.4, thickness = 0.1 }
      world:add_cell { shape = circle(1, n), material = material, at = at, angle = k }
    end
    world:run { duration = 100 }
    assert(world:energy().kinetic < 1e-8 and #world:junctions() == 5)
    for _, cell in ipairs(world:cells()) do
      assert(cell.asphericity < 1.25, cell.asphericity)
    end
    return world:energy().potential
  end
  t.close(energy(24), energy(48), 0.005)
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

test_walls("a flat drop", sq.droplet { tension = 1, bulk = 5, k_contact = 20, thickness = 0.42 }, 24)

t.test("a drop goes as it would without an adhesive wall that it does not come near", function()
  local function run(adhesion)
    local world = sq.world { box = { 20, 20 }, gravity = { 0, -1 }, drag = 1 }
    world:add_wall { from = { 0, 0 }, to = { 9, 0 }, friction = 0.5 }
    world:add_wall { center = { 5, 1 }, radius = 8, adhesion = adhesion }
    local drop = world:add_cell { shape = circle(1, 24), material = sq.droplet { tension = 1 }, at = { 5, 1.5 } }
    world.integrator.dt = 0.002
    world:run { duration = 3 }
    return drop:vertices()
  end
  local plain = run(0)
  for i, point in ipairs(run(1)) do
    t.near(t.distance(point, plain[i]), 0, 1e-12)
  end
end)

local function sessile(thickness)
  local world = sq.world { box = { 9, 9 }, drag = 5 }
  world.integrator.method = "overdamped"
  local floor = world:add_wall { from = { -9, 0 }, to = { 9, 0 }, adhesion = 0.8 }
  local material = sq.droplet { tension = 1, thickness = thickness }
  local drop = world:add_cell { shape = circle(1, 48), material = material, at = { 0, 1 + thickness / 2 } }
  world:minimize()
  return world, drop, floor
end

t.test("a thin-skinned drop that just touches a wall wets it, though it shrinks at first", function()
  local world, drop = sessile(0.002)
  t.close(-world:energy().adhesion / 0.8, chord_of_cap(drop.area, 1 - 0.8), 0.005)
end)

t.test("a force on one vertex of a sessile drop has the same state of rest in a run as in a minimiser", function()
  local function pulled(settle)
    local world, drop = sessile(0.05)
    local points, top = drop:vertices(), 1
    for i, point in ipairs(points) do
      top = point[2] > points[top][2] and i or top
    end
    drop:set_force(0, 0.4, top)
    settle(world)
    return drop.pressure, -world:energy().adhesion / 0.8
  end
  local pressure, wetted = pulled(function(world) world:run { duration = 200 } end)
  t.close(pressure, pulled(function(world) world:minimize() end), 0.002)
  t.close(2 * math.sqrt(1 - 0.2 ^ 2) - pressure * wetted, 0.4, 0.03) -- the balance of the wetted part
end)

-- A bridge's two sides can pull with no more than their tensions, since its pressure pushes. The pull on
-- the end of a contact follows the edge beside it, which resampling may lengthen by half.
t.test("resampling a drop that is slowly drawn out between walls does not push it into them", function()
  local world = sq.world { box = { 9, 9 }, drag = 5 }
  world.integrator.method = "overdamped"
  world:add_wall { from = { -9, 0 }, to = { 9, 0 }, adhesion = 0.8 }
  local lid = world:add_wall { from = { -9, 2.01 }, to = { 9, 2.01 }, adhesion = 0.8 }
  local material = sq.droplet { tension = 1, thickness = 0.01 }
  local drop = world:add_cell { shape = circle(1, 48), material = material, at = { 0, 1.005 } }
  world:minimize()
  local most, first = 0, drop.perimeter
  lid:move(sq.motion.linear { velocity = { 0, 0.02 } })
  world:on_step(function() most = math.max(most, math.abs(select(2, lid:force()))) end)
  world:run { duration = 60 }
  assert(drop.perimeter > 1.1 * first and most < 1.5 * 2, most)
end)

t.test("a slight adhesion changes a drop's collision only slightly", function()
  local function run(adhesion)
    local world = sq.world { box = { 9, 9 } }
    local material = sq.droplet { tension = 1, adhesion = adhesion }
    local drop = world:add_cell { shape = circle(1, 24), material = material, at = { 0, 0 }, velocity = { 1, 0 } }
    world:add_cell { shape = circle(1, 24), material = material, at = { 2.5, 0.6 } }
    world.integrator.dt = 0.002
    world:run { duration = 4 }
    return { drop:velocity() }
  end
  t.near(t.distance(run(1e-9), run(0)), 0, 1e-5)
end)

t.test("a drop that a wall wets more than its tension stops spreading, at Young's angle", function()
  local world = sq.world { box = { 9, 9 } }
  world:add_wall { from = { 0, -20 }, to = { 0, 20 }, adhesion = 1.5 }
  local drop = world:add_cell { shape = circle(1, 48), material = sq.droplet { tension = 1 }, at = { 1.06, 0 } }
  world:minimize { force_tol = 1e-5 }
  t.close(-world:energy().adhesion / 1.5, chord_of_cap(drop.area, 1 - 1.5), 0.01)
end)

-- The wall carries the tension's pull across it, on which Coulomb's law bounds the friction.
t.test("friction holds a spreading drop back, by less than Coulomb's limit", function()
  local world = sq.world { box = { 9, 9 }, drag = 2 }
  world:add_wall { from = { 0, -9 }, to = { 0, 9 }, adhesion = 0.6, friction = 0.3 }
  local material = sq.droplet { tension = 1, damping = 2 }
  local drop = world:add_cell { shape = circle(1, 48), material = material, at = { 1.07, 0 } }
  world:run { to = 30 }
  local wetted = -world:energy().adhesion / 0.6
  assert(world:energy().kinetic < 1e-6, world:energy().kinetic)
  assert(chord_of_cap(drop.area, 0.4 + 0.3) < wetted and wetted < chord_of_cap(drop.area, 0.4), wetted)
end)
