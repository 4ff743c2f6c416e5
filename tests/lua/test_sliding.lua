-- Drops whose tension varies: nothing numerical holds their surface, and their body is as it was.
local sq = require "squishy"
local t = require "harness"

local function drop_in(world, n, options)
  local material = sq.droplet { tension = 1, thickness = 0.05 }:with(options or {})
  return world:add_cell { shape = sq.shapes.circle { radius = 1, n = n }, at = { 5, 5 }, material = material }
end

-- Its tension is all but even.
local function sliding(drop)
  drop:set("tension", 1 + 1e-9, 1)
  return drop
end

local function along(cell, name, base)
  local points, values, sum = cell:vertices(), cell:get(name), 0
  for i, p in ipairs(points) do
    sum = sum + (values[i] - base) * t.distance(p, points[i % #points + 1])
  end
  return sum
end

-- A surface with the friction z flows at a speed of g'/z, so its tension obeys dg/dt = -g'^2/z. The Hopf-Lax
-- formula then leaves a patch of length L, which was a unit higher, with an excess of z L^3/(48 t).
t.test("a patch of higher tension shrinks away at the rate of the closed form, however it is given", function()
  local function left(n, by_law)
    local world = sq.world { box = { 10, 10 }, drag = 5 }
    world.integrator.method = "overdamped"
    local drop = drop_in(world, n)
    if by_law then
      world:add_property { name = "extra", on = "edge" }
      world:add_law { name = "patch", on = "edge", energy = function(e) return 0.1 * e.extra * e.length end }
    end
    for i = 1, n // 4 do
      drop:set(by_law and "extra" or "tension", by_law and 1 or 1.1, i)
    end
    world:run { duration = 6 }
    return by_law and along(drop, "extra", 0) or along(drop, "tension", 1) / 0.1
  end
  local coarse, fine = left(48), left(96)
  t.close(2 * fine - coarse, 2.5 * (math.pi / 2) ^ 3 / (48 * 0.6), 0.06)
  t.close(left(48, true), coarse, 0.01)
end)

t.test("minimize takes such a patch away, and amounts on the surface are kept", function()
  local world = sq.world { box = { 10, 10 } }
  local drop = drop_in(world, 32)
  world:add_property { name = "stuff", on = "edge", default = 1, divide = "share" }
  for i = 1, 8 do
    drop:set("tension", 2, i)
  end
  assert(world:minimize().converged)
  t.near(along(drop, "tension", 1), 0, 0.01)
  t.close(t.sum(drop:get "stuff"), 32, 1e-12)
end)

t.test("a drop whose vertices slide has the drag, the weight and the inertia of any other", function()
  local function measure(prepare)
    local world = sq.world { box = { 40, 10 }, drag = 1 }
    local drop = prepare(drop_in(world, 32, { damping = 2 }))
    local plate = world:add_wall { points = { { 3.97, 0 }, { 3.97, 10 } } }
    plate:move(function(time) return 0.1 * time, 0 end)
    world:run { duration = 12 }
    local pushing = plate:force()
    plate:remove()
    world:set_gravity(0, -0.3)
    local floor = world:add_wall { points = { { 0, 3.9 }, { 40, 3.9 } } }
    world:run { duration = 15 }
    local x, y = drop:center()
    return { pushing, select(2, floor:force()), x, y, world:energy().kinetic + 1 }
  end
  local slid, plain = measure(sliding), measure(function(drop) return drop end)
  t.close(slid[1], -0.1 * 3.12, 0.01)
  t.close(slid[2], -0.3 * 3.12, 0.01)
  for i = 3, 5 do
    t.near(slid[i], plain[i], i == 5 and 1e-4 or 0.02)
  end
end)

t.test("it diffuses as any other does", function()
  local world = sq.world { box = { 60, 60 }, periodic = "xy", drag = 4 }
  world.integrator.method, world.integrator.temperature = "langevin", 0.01
  local shape, material = sq.shapes.circle { radius = 1, n = 16 }, sq.droplet { tension = 1, bulk = 10, k_contact = 10 }
  for i = 0, 224 do
    sliding(world:add_cell { shape = shape, material = material, at = { i % 15 * 4, i // 15 * 4 } })
  end
  local start, mass = world:clone(), 16 * world:cell(1).mass
  world:run { duration = 5 }
  t.close(sq.analysis.msd(world, start), 4 * 0.01 / (mass * 4) * (5 - 1.5 / 4), 0.2)
end)

t.test("its forces are the slopes of its energy, on a sticky wall and under laws on its centre", function()
  math.randomseed(1)
  local world = sq.world { box = { 10, 10 } }
  local drop = sliding(drop_in(world, 16, { thickness = 0.3, bulk = 5, k_contact = 20 }))
  world:add_wall { points = { { 0, 3.87 }, { 10, 3.87 } }, adhesion = 0.6 }
  world:add_wall { points = { { 6.2, 3 }, { 6.2, 5.1 } }, adhesion = 0.3 }
  world:add_law { name = "trap", on = "cell", energy = function(c) return c.x * c.y / 5 end }
  t.rumple(drop, 0.05)
  t.gradient(world, "adhesion")
end)

t.test("a sharp tip is held open, by forces that have an energy", function()
  local world = sq.world { box = { 10, 10 } }
  local points = { { 6, 5 }, { 5.7, 5.02 }, { 5.3, 5.06 }, { 4, 5.6 }, { 4, 4.4 }, { 5.4, 4.97 }, { 5.8, 4.99 } }
  local material = sq.droplet { tension = 1, thickness = 0.2, bulk = 1, k_contact = 50 }
  sliding(world:add_cell { shape = sq.shapes.polygon(points), material = material })
  t.gradient(world, "contact")
end)

t.test("it wets a wall at Young's angle, with few vertices", function()
  local world = sq.world { box = { 10, 10 } }
  local drop = sliding(drop_in(world, 32, { bulk = 1000 }))
  world:add_wall { points = { { 0, 3.97 }, { 10, 3.97 } }, adhesion = 0.7 }
  world:minimize()
  local angle, low, high = math.acos(0.3), math.huge, 0
  for _, p in ipairs(drop:vertices()) do
    low, high = math.min(low, p[2]), math.max(high, p[2])
  end
  local radius = math.sqrt(drop.area / (math.pi - angle + math.sin(angle) * math.cos(angle)))
  t.close(high - low, radius * (1 + math.cos(angle)), 0.01)
end)

t.test("one drop's tension does not change another's law", function()
  local function other(prepare)
    local world = sq.world { box = { 20, 10 }, drag = 1 }
    prepare(drop_in(world, 32))
    local shape = sq.shapes.ellipse { a = 1.3, b = 0.8 }
    local drop = world:add_cell { shape = shape, at = { 15, 5 }, material = sq.droplet { tension = 1 } }
    world.integrator.dt = 1e-3
    world:run { duration = 0.5 }
    return drop:vertices()[5][1]
  end
  t.near(other(sliding), other(function() end), 1e-12)
end)
