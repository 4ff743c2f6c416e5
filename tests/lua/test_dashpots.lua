-- contact_damping and contact_drag, and the noise that matches each loss.
local sq = require "squishy"
local t = require "harness"

-- A square of side 2, which is nearly rigid beside its contacts, and has the mass 4.
local square = sq.shapes.polygon({ { 1, -1 }, { 1, 1 }, { -1, 1 }, { -1, -1 } })
local hard = sq.material { k_edge = 2000, k_bend = 2000, k_contact = 1, thickness = 0.5, contact_damping = 0.4 }

local function restitution(coefficient, mass, stiffness)
  local ratio = coefficient / (2 * math.sqrt(stiffness * mass))
  return math.exp(-math.pi * ratio / math.sqrt(1 - ratio ^ 2))
end

local function thrown(world, x, angle, speed)
  return world:add_cell { shape = square, material = hard, at = { x, 10 }, angle = angle, velocity = { speed, 0 } }
end

for contact, length in pairs { smooth = 1, rough = 2 } do -- one dashpot from a corner to a side, or two between disks
  t.test("a head-on collision has the dashpot's restitution: " .. contact, function()
    local world = sq.world { box = { 20, 20 }, contact = contact }
    local a = thrown(world, 8, math.pi / 4, 0.05)
    local b = contact == "rough" and thrown(world, 11.4, math.pi / 4, -0.05) or thrown(world, 11, 0, -0.05)
    b.contact_damping = 0.7 -- the smaller counts
    world:run { duration = 8 }
    t.close((b:velocity() - a:velocity()) / 0.1, restitution(0.4 * length, 2, 1), 0.01)
  end)
end

t.test("so has a collision with a wall, whether that is a joint, an arc or the side of a moving box", function()
  local walls = {
    function(world)
      world:add_wall({ points = { { 10, 0 }, { 10, 20 } } }):move(function(s) return -0.05 * s, 0 end)
    end,
    function(world)
      world:add_wall({ points = { { 12, 5 }, { 10, 10 }, { 12, 15 } } }):move(function(s) return -0.05 * s, 0 end)
    end,
    function(world) world:add_wall({ center = { 19, 10 }, radius = 9 }):move(function(s) return -0.05 * s, 0 end) end,
    function(world)
      world:enclose()
      world:deform(function(s) return 10 - 0.1 * s end)
    end,
  }
  for i, build in ipairs(walls) do
    local world = sq.world { box = { 10, 20 } }
    build(world)
    local cell = thrown(world, 8.3, math.pi / 4, 0)
    world:run { duration = 10 }
    local stiffness = (i == 2 or i == 3) and 2 or 1 -- a corner presses too
    t.close(-cell:velocity() / 0.05 - 1, restitution(0.4 * 2, 4, stiffness), 0.01)
  end
end)

local function slab(world, length, n, y)
  local points = {}
  for i = 0, n do
    points[i + 1], points[n + i + 2] = { length * (i / n - 0.5), -0.5 }, { length * (0.5 - i / n), 0.5 }
  end
  local material = sq.material { k_edge = 1, thickness = 0.1, contact_drag = 3 }
  return world:add_cell { shape = sq.shapes.polygon(points), material = material, at = { 10, y } }
end

t.test("the drag between held slabs, and on a wall, tends to that of their length of contact", function()
  for _, n in ipairs { 20, 80, 320 } do
    local world = sq.world { box = { 20, 20 } }
    local below, above = world:group { slab(world, 12, 2 * n + 1, 5) }, world:group { slab(world, 8, n, 6.0999) }
    local lid = world:add_wall { points = { { 0, 6.6498 }, { 9, 6.6498 }, { 20, 6.6498 } }, thickness = 0 }
    above:move(function(s) return 0.01 * s, 0 end)
    world:run { steps = 3 }
    t.close(below:force(), 3 * 8 * 0.01, 0.01 + 2 / n)
    t.close(lid:force(), 3 * (8 + 1) * 0.01, 0.01 + 2 / n) -- a corner has half of an end
  end
end)

local function emulsion(options, material, fraction)
  options.box, options.periodic = { 5, 5 }, "xy"
  local world = sq.world(options)
  world:fill {
    count = 6,
    shape = function(i) return sq.shapes.circle { radius = i % 2 == 0 and 0.5 or 0.7, n = 10 + 2 * (i % 2) } end,
    material = material,
  }
  world:inflate { packing_fraction = fraction }
  return world
end

local function momenta(world)
  local px, py, turning = 0, 0, 0
  for _, cell in ipairs(world:cells()) do
    local points = cell:vertices()
    for i, v in ipairs(cell:velocities()) do
      px, py = px + cell.mass * v[1], py + cell.mass * v[2]
      turning = turning + cell.mass * (points[i][1] * v[2] - points[i][2] * v[1])
    end
  end
  return { px, py, turning }
end

t.test("glancing collisions lose energy and keep both momenta, with noise too", function()
  for case = 0, 7 do
    local world, energies = sq.world { box = { 20, 20 }, contact = case & 1 == 1 and "rough" or "smooth" }, {}
    local material = sq.materials.soft:with { contact_drag = 5, damping = case // 4, friction = case // 4 * 0.2 }
    for i = 1, 3 do
      local x, y, shape = math.cos(2.1 * i), math.sin(2.1 * i), sq.shapes.circle { radius = 1, n = 16 + 9 * i }
      local velocity = { -x - y / 4, x / 4 - y }
      world:add_cell { shape = shape, material = material, at = { 1.4 * x, 1.4 * y }, velocity = velocity, spin = i }
    end
    if case & 2 == 2 then
      world.integrator.method, world.integrator.temperature = "langevin", 1e-5
    end
    local before = momenta(world)
    energies[1] = world:energy().total
    world:run { duration = 1.5 }
    assert(world:energy().total < 0.9 * energies[1])
    for k, value in ipairs(momenta(world)) do
      t.near(value, before[k], 1e-10)
    end
  end
end)

-- Every vertex against every edge in every image, with the flow put back into the velocities.
local function power_lost(world, rate, damping, drag)
  local Lx, Ly, shear = world:box()
  local rings, power = {}, 0
  for k, cell in ipairs(world:cells()) do
    local ring, velocities = cell:vertices(), cell:velocities()
    for i, p in ipairs(ring) do
      p.u, p.v, p.before, p.after = velocities[i][1], velocities[i][2], ring[(i - 2) % #ring + 1], ring[i % #ring + 1]
    end
    rings[k], ring.thickness = ring, cell.thickness
  end
  local function meet(p, a, range)
    local b, dx, dy = a.after, p[1] - a[1], p[2] - a[2]
    local row = math.floor(dy / Ly + 0.5)
    dx, dy = dx - row * shear * Ly, dy - row * Ly
    dx = dx - Lx * math.floor(dx / Lx + 0.5)
    local ex, ey = b[1] - a[1], b[2] - a[2]
    local e2 = ex * ex + ey * ey
    local along = math.max((dx * ex + dy * ey) / e2, 0)
    local gx, gy = dx - along * ex, dy - along * ey
    local d = math.sqrt(gx * gx + gy * gy)
    if d >= range or along >= 1 or along == 0 and dx * (a[1] - a.before[1]) + dy * (a[2] - a.before[2]) < 0 then
      return 0
    end
    local u, v = p.u - a.u - along * (b.u - a.u) + rate * gy, p.v - a.v - along * (b.v - a.v)
    local back, met = a, math.sqrt(e2)
    if along == 0 then -- a corner turns with the chord between its neighbours
      back, met = a.before, (met + t.distance(a, a.before)) / 2
    end
    local cx, cy = b[1] - back[1], b[2] - back[2]
    local spin = (cx * (b.v - back.v) - cy * (b.u - back.u + rate * cy)) / (cx * cx + cy * cy)
    local weight = 1 / (2 / (t.distance(p, p.before) + t.distance(p, p.after)) + 1 / met)
    return weight * (damping * ((u * gx + v * gy) / d) ^ 2 + drag * ((gx * v - gy * u) / d - spin * d) ^ 2)
  end
  for _, own in ipairs(rings) do
    for _, other in ipairs(rings) do
      for _, p in ipairs(own ~= other and own or {}) do
        for _, a in ipairs(other) do
          power = power + meet(p, a, (own.thickness + other.thickness) / 2)
        end
      end
    end
  end
  return power
end

t.test("in steady shear, stress times rate is the power lost", function()
  local material = sq.droplet { tension = 1, k_contact = 20, contact_damping = 1, contact_drag = 2 }
  local world, rate, work, lost = emulsion({}, material, 0.92), 0.2, 0, 0
  world:deform(function(s) return nil, nil, rate * s end)
  world:run { duration = 5 }
  local energy = world:energy().total
  for _ = 1, 300 do
    world:run { duration = 0.05 }
    work = work + select(3, world:stress { kinetic = true }) * world.area * rate * 0.05
    lost = lost + power_lost(world, rate, 1, 2) * 0.05
  end
  assert(lost > 10 * math.abs(world:energy().total - energy))
  t.close(work, lost + world:energy().total - energy, 0.02)
end)

t.test("a box that shrinks presses on the dashpots, wherever its seam is", function()
  local excess = {}
  for _, x in ipairs { 0, 1.3 } do
    local world, material = sq.world { box = { 2.4, 9 }, periodic = "xy" }, hard:with { mass = 1e6 }
    world:add_cell { shape = square, material = material, at = { x, 5 } }
    world:deform(function(s) return 2.4 - 0.01 * s, 9 * (1 - 0.01 * s / 2.4) end)
    world:run { duration = 1e-3 }
    local still = world:clone()
    still:cell(1).contact_damping = 0
    table.insert(excess, (still:stress() - world:stress()) * world.area)
  end
  for _, virial in ipairs(excess) do -- four dashpots of length 1, across a gap of 0.4
    t.close(virial, 4 * 0.4 * 0.01 * 0.4, 1e-3)
  end
end)

t.test("the automatic step allows for strong dashpots, on cells and on a light piston", function()
  local world = sq.world { box = { 4, 6 }, gravity = { 0, -1 } }
  world:enclose()
  local material = sq.materials.soft:with { contact_damping = 300, contact_drag = 100 }
  world:fill { count = 3, shape = sq.shapes.circle { radius = 0.8, n = 16 }, material = material }
  world:wall("top"):set_load { force = { 0, -1 }, axis = { 0, 1 }, mass = 0.01 }
  local energy, top = world:energy().total, select(2, world:wall("top"):pose())
  world:run { duration = 3 }
  assert(world:energy().total < energy + top - select(2, world:wall("top"):pose()))
  assert(world:energy().kinetic < 3 and select(2, world:wall("top"):force()) > 0)
end)

-- The kinetic energy over that of equipartition, without the momenta that the losses conserve.
local function warmth(world, conserved, duration)
  world.integrator.method, world.integrator.temperature = "langevin", 1e-4
  world:run { duration = duration / 5 }
  local sum = 0
  for _ = 1, 400 do
    world:run { duration = duration / 400 }
    sum = sum + world:energy().kinetic / 400
  end
  return sum / ((2 * world.vertex_count - conserved) * 1e-4 / 2)
end

t.test("each loss has its noise, and alone gives equipartition", function()
  local drop = sq.droplet { tension = 1, k_contact = 20 }
  for _, contact in ipairs { "smooth", "rough" } do
    local world = emulsion({ contact = contact }, drop:with { contact_damping = 1, contact_drag = 1 }, 0.95)
    world:minimize()
    t.close(warmth(world, 2, 400), 1, 0.04)
  end
  local free = sq.world { box = { 60, 60 } }
  free:fill { count = 12, shape = sq.shapes.circle { radius = 1, n = 8 }, material = drop:with { damping = 3 } }
  t.close(warmth(free, 3 * 12, 100), 1, 0.03)
  free.drag = 1
  t.close(warmth(free, 0, 100), 1, 0.03)

  local pressed = sq.world { box = { 2, 2 } }
  pressed:enclose()
  local material = drop:with { contact_damping = 1, contact_drag = 1 }
  pressed:add_cell { shape = sq.shapes.circle { radius = 0.9, n = 16 }, material = material, at = { 1, 1 } }
  pressed:minimize()
  t.close(warmth(pressed, 0, 400), 1, 0.05)
end)

t.test("the noise is normal, out to its tails", function()
  local world = sq.world { box = { 900, 900 }, drag = 1e6 }
  local material = sq.material { k_edge = 1e-9, thickness = 0.1 }
  world:fill { count = 20, shape = sq.shapes.circle { radius = 30, n = 500 }, material = material }
  world.integrator.method, world.integrator.temperature, world.integrator.dt = "langevin", 1, 1e-3
  local beyond, count = { 0, 0, 0, 0 }, 0
  for _ = 1, 30 do -- each step forgets the last
    world:run { steps = 1 }
    for _, cell in ipairs(world:cells()) do
      for _, v in ipairs(cell:velocities()) do
        for k = 1, 4 do
          beyond[k] = beyond[k] + (math.abs(v[1]) > k and 1 or 0) + (math.abs(v[2]) > k and 1 or 0)
        end
        count = count + 2
      end
    end
  end
  for k, share in ipairs { 0.3173105, 0.0455003, 0.0026998, 6.334e-5 } do
    t.near(beyond[k], share * count, 3.5 * math.sqrt(share * count))
  end
end)

t.test("minimisers ignore dashpots, and what cannot work with them says so", function()
  local world = emulsion({ drag = 1 }, sq.droplet { tension = 1, contact_drag = 1 }, 0.9)
  world:cell(1):set_velocity(1, 0)
  local plain = world:clone()
  for _, cell in ipairs(plain:cells()) do
    cell.contact_drag = 0
  end
  t.equal(world:minimize().energy, plain:minimize().energy)
  world.integrator.method, world.integrator.dt = "overdamped", 1e-5
  t.fails(function() world:run { steps = 1 } end, "contact_drag", "a fixed dt")
end)
