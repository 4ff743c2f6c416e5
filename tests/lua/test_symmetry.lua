-- Every feature under every symmetry of space and of bookkeeping. A seeded scene is run as it is, and
-- again transformed; the two must end alike.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local SIDE, SPACING, DT, STEPS = 3, 2.1, 2e-3, 250
local PERIOD = SIDE * SPACING
local SHELL = sq.shell { young = 300, width = 0.2, bulk = 30, thickness = 0.36, density = 3 }
local DROP = sq.droplet { tension = 1, bulk = 20, k_contact = 100, thickness = 0.36 }

-- `constants` are scaled at random for each cell. `act` gets the cells and walls in the scene's order.
local FEATURES = {
  { "contact alone" },
  { "friction", constants = { friction = 0.6, damping = 1 }, surface = { friction = 0.5 } },
  { "adhesion", constants = { adhesion = 0.5 }, surface = { adhesion = 0.3 } },
  { "drops that wet walls", material = DROP, surface = { adhesion = 0.6, friction = 0.3 } },
  { "drops that adhere", material = DROP, constants = { adhesion = 0.15, friction = 0.3 } },
  { "living cells", constants = { motility = 1, plasticity = 2, growth = 0.1 } },
  {
    "adhesion by tags",
    material = DROP,
    act = function(world) world:set_adhesion(0, 1, 0.5) end,
  },
  {
    "overdamped flow",
    constants = { damping = 5 },
    act = function(world, _, _, turn)
      world.drag, world.integrator.method = 60, "overdamped"
      world:set_flow { velocity = turn { 0.4, 0.1 } }
    end,
  },
  {
    "moving and loaded bodies",
    constants = { friction = 0.5 },
    surface = { friction = 0.5 },
    act = function(world, cells, walls, turn)
      world:group({ cells[5] }):set_velocity(table.unpack(turn { 0.2, -0.1 }))
      walls[1]:set_load { force = turn { 1, 2 }, torque = 0, mass = 2 }
    end,
  },
  {
    "division and removal",
    constants = { friction = 0.5, damping = 3 },
    act = function(world, cells)
      world:at(20 * DT, function()
        cells[2]:remove()
        cells[6]:divide()
      end)
    end,
    unread = { [2] = true, [6] = true }, -- which daughter keeps the name is arbitrary
  },
  { "a sheared box", constants = { damping = 2, adhesion = 0.2 }, shear = 0.2 },
  { "a sheared box with friction", constants = { friction = 0.5 }, shear = 0.2 },
}

local function between(low, high) return low + (high - low) * math.random() end

-- Cells on a square lattice, all touching; a post and a fin between them; and a tub, if it is open.
local function scene_for(feature, periodic)
  local scene = { cells = {}, walls = {} }
  for i = 1, SIDE * SIDE do
    local x, y = ((i - 1) % SIDE + 0.5) * SPACING, ((i - 1) // SIDE + 0.5) * SPACING
    local n, phase, points, constants = math.random(16, 22), between(0, 7), {}, {}
    for k = 1, n do
      local angle, radius = phase + 2 * math.pi * k / n, between(0.89, 0.93)
      points[k] = { x + radius * math.cos(angle), y + radius * math.sin(angle) }
    end
    for _, name in ipairs { "friction", "damping", "adhesion", "motility", "plasticity", "growth" } do
      constants[name] = (feature.constants or {})[name] and feature.constants[name] * between(0.5, 1)
    end
    scene.cells[i] = {
      points = points,
      material = (feature.material or SHELL):with(constants),
      velocity = { between(-0.4, 0.4), between(-0.4, 0.4) },
      spin = between(-1, 1),
      heading = { between(-1, 1), between(-1, 1) },
    }
  end
  if not feature.shear then
    local low, high, far = 0.02, PERIOD - 0.02, 2 * SPACING
    scene.walls = {
      { center = { SPACING, SPACING }, radius = 0.43 },
      { points = { { far - 0.31, far - 0.3 }, { far + 0.3, far - 0.29 }, { far + 0.3, far + 0.3 } } },
      not periodic and { points = { { low, high }, { low, low }, { high, low }, { high, high } } } or nil,
    }
  end
  return scene
end

local function mapped(points, place)
  local result = {}
  for i, point in ipairs(points) do
    result[i] = place(point)
  end
  return result
end

local function order_of(count, shuffled)
  local order = {}
  for i = 1, count do
    table.insert(order, shuffled and math.random(i) or i, i)
  end
  return order
end

-- Adds one copy of the scene, and returns its cells and walls.
local function add_copy(world, scene, feature, how, turn, place)
  local cells, walls, surface = {}, {}, feature.surface or {}
  for _, i in ipairs(order_of(#scene.cells, how.shuffled)) do
    local c = scene.cells[i]
    local points, heading = mapped(c.points, place), turn(c.heading)
    for _ = 1, how.renumbered and math.random(#points - 1) or 0 do
      table.insert(points, table.remove(points, 1))
    end
    cells[i] = world:add_cell {
      shape = sq.shapes.polygon(points),
      material = c.material,
      velocity = turn(c.velocity),
      spin = how.mirrored and -c.spin or c.spin,
      tag = i % 2,
    }
    cells[i].heading = math.atan(heading[2], heading[1])
  end
  for _, i in ipairs(order_of(#scene.walls, how.shuffled)) do
    local w = scene.walls[i]
    walls[i] = world:add_wall {
      center = w.center and place(w.center),
      radius = w.radius,
      points = w.points and mapped(w.points, place),
      friction = surface.friction,
      adhesion = surface.adhesion,
    }
  end
  if feature.act then
    feature.act(world, cells, walls, turn)
  end
  return cells
end

-- Returns what no symmetry may change: totals for each copy, and each cell's shape, spin and distances.
local function outcome(scene, feature, contact, periodic, how)
  local angle, shift, copies = how.angle or 0, how.shift or { 0, 0 }, how.copies or 1
  local function turn(v)
    local x, y = v[1], how.mirrored and -v[2] or v[2]
    return { x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle) }
  end
  local size = copies * PERIOD
  local world = sq.world { box = { size, size }, periodic = periodic, contact = contact, drag = 0.5 }
  world.integrator.dt = DT
  world:set_gravity(table.unpack(turn { 0, feature.shear and 0 or -0.3 }))
  local cells
  for copy = 0, copies * copies - 1 do
    cells = add_copy(world, scene, feature, how, turn, function(point)
      local p = turn(point)
      return { p[1] + shift[1] + copy % copies * PERIOD, p[2] + shift[2] + copy // copies * PERIOD }
    end)
  end
  if feature.shear then
    world:deform(function(time) return size, size, (how.mirrored and -1 or 1) * feature.shear * time end)
  end
  assert(#world:contacts() > 9 * copies ^ 2)
  reader.warnings(world.run, world, { to = STEPS * DT }) -- the walls' corners are sharp on purpose
  local energy, xx, yy, xy = world:energy(), world:stress()
  local values = {
    pressure = xx + yy,
    deviator = math.sqrt((xx - yy) ^ 2 + 4 * xy ^ 2),
    kinetic = energy.kinetic / copies ^ 2,
    contact = energy.contact / copies ^ 2,
    adhesion = energy.adhesion / copies ^ 2,
  }
  for i, cell in ipairs(cells) do
    if not (feature.unread or {})[i] then
      values["perimeter " .. i], values["spin " .. i] = cell.perimeter, how.mirrored and -cell.spin or cell.spin
      values["distance " .. i] = t.distance({ cell:center() }, { cells[1]:center() })
    end
  end
  return values
end

local function symmetries(feature, periodic)
  local quarters = feature.shear and 2 or math.random(3)
  local list = {
    { "order of creation", shuffled = true },
    { "first vertex", renumbered = true },
    { "translation", shift = { between(-30, 30), between(-30, 30) } },
    { "rotation", angle = periodic and quarters * math.pi / 2 or between(0, 2 * math.pi) },
    { "reflection", mirrored = true },
  }
  list[#list + 1] = periodic and { "replication", copies = 2 } or nil
  return list
end

for seed, feature in ipairs(FEATURES) do
  for _, contact in ipairs { "smooth", "rough" } do
    t.test(("no symmetry changes the outcome: %s, %s"):format(feature[1], contact), function()
      math.randomseed(seed)
      local broken = {}
      for round = 1, feature.shear and 1 or 2 do
        local periodic = round == 1 and "xy" or nil
        local scene = scene_for(feature, periodic)
        local expected = outcome(scene, feature, contact, periodic, {})
        for _, how in ipairs(symmetries(feature, periodic)) do
          local worst, where = 0, nil
          for name, value in pairs(outcome(scene, feature, contact, periodic, how)) do
            local miss = math.abs(value - expected[name])
            worst, where = math.max(worst, miss), miss > worst and name or where
          end
          broken[#broken + 1] = worst > 1e-8 and ("%s, %s: %s by %.2g"):format(how[1], periodic, where, worst) or nil
        end
      end
      t.equal(table.concat(broken, "\n"), "")
    end)
  end
end
