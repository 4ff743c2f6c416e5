-- Seeded violent scenes: fast cells of unlike sizes among thin posts and blades, which
-- shake and spin in every other scene. Every third scene has all of the optional laws too, and every
-- fifth has nuclei, fibres, a field, and outlines that remesh, merge and split.
local sq = require "squishy"
local crossings = require "crossings"

local violent = {}

local SIZE = 14

local function between(low, high) return low * (high / low) ^ math.random() end

local function random_shape(i)
  local radius, kind = i == 1 and 2.5 or between(0.25, 1.2), math.random(4)
  if kind == 1 then
    return sq.shapes.star { points = 4, outer = radius, inner = radius / 2, n = 8 * math.random(1, 3) }
  elseif kind == 2 then
    return sq.shapes.rectangle { width = 1.6 * radius, height = radius, n = 2 * math.random(3, 12) }
  end
  return sq.shapes.ellipse { a = radius, b = radius * between(0.5, 1), n = math.random(5, 30) }
end

local function random_material()
  local k = between(300, 5000)
  return sq.material {
    k_edge = k,
    k_bend = k * between(0.003, 0.05),
    k_area = between(10, 1000),
    k_contact = between(30, 5000),
    mass = between(0.02, 0.2),
    thickness = between(0.02, 0.15),
  }
end

-- Gives a wall a fast motion, and keeps its `points` or its `arc` by a calculation of its own.
local function shake(wall)
  local x, y = wall.body:pivot()
  local built, reach, rate = wall.points, between(0.1, 1), (math.random() - 0.5) * between(5, 60)
  local sway = sq.motion.oscillate { amplitude = { reach, 0.3 }, period = between(0.15, 1) }
  wall.body:move(sq.motion.sum { sway, sq.motion.spin { rate = rate } })
  local from = wall.arc and wall.arc.from
  function wall.update(time)
    local dx, dy = sway(time)
    local cos, sin = math.cos(rate * time), math.sin(rate * time)
    if wall.arc then -- it turns about its centre
      wall.arc.x, wall.arc.y, wall.arc.from = x + dx, y + dy, from + rate * time
    end
    wall.points = {}
    for i, p in ipairs(built) do
      wall.points[i] =
        { x + dx + cos * (p[1] - x) - sin * (p[2] - y), y + dy + sin * (p[1] - x) + cos * (p[2] - y) }
    end
  end
end

local function add_walls(world, periodic, moving)
  local walls = {}
  if not periodic then
    world:enclose()
    walls[1] = { points = { { 0, 0 }, { SIZE, 0 }, { SIZE, SIZE }, { 0, SIZE } }, closed = true }
  end
  for _ = 1, moving and 2 or 5 do
    local x, y, kind, points = between(2, SIZE - 2), between(2, SIZE - 2), math.random(3), {}
    local body, arc
    if moving then
      x, y = between(5, 9), between(5, 9)
    end
    if kind == 1 then
      points = { { x, y }, { x + between(0.01, 1.5), y + math.random() }, { x, y + between(0.01, 1.5) } }
      body = world:add_wall { points = points }
    else
      local radius, from = between(0.005, 0.3), 6 * math.random()
      local sweep = kind == 2 and 2 * math.pi or between(0.5, 5)
      body = world:add_wall { center = { x, y }, radius = radius, angles = { from, from + sweep } }
      arc = { x = x, y = y, radius = radius, from = from, sweep = sweep }
    end
    walls[#walls + 1] = { points = points, arc = arc, body = body }
    if moving then
      shake(walls[#walls])
    end
  end
  return walls
end

local function add_features(world)
  world.drag = 0.3
  world.integrator.method, world.integrator.temperature = "langevin", between(0.01, 1)
  world:set_flow { velocity = { 10, 3 } }
  for _, wall in ipairs(world:walls()) do
    wall.friction, wall.adhesion = math.random(), between(0.01, 1)
  end
  world:fill {
    count = 3,
    shape = sq.shapes.circle { radius = 0.6, n = 20 },
    material = sq.droplet { tension = between(3, 100), thickness = 0.1 },
    partial = true,
  }
  for _, cell in ipairs(world:cells()) do
    cell.friction, cell.adhesion, cell.motility = math.random(), between(0.01, 1), between(1, 30)
    cell.persistence, cell.plasticity = 0.1, between(0.01, 3)
    cell.growth = cell.k_area > 300 and 0.05 or 0 -- a softer one would be squashed, and so out of room
  end
  local steps = 0
  world:on_step(function()
    steps = steps + 1
    local cell = steps % 500 == 0 and world:cells()[math.random(world.cell_count)]
    if cell then
      local ok, message = pcall(cell.divide, cell)
      assert(ok or message:find "cannot be divided", message)
    end
  end)
end

local function throw(cell)
  local speed, angle = between(3, 60), 7 * math.random()
  cell:set_velocity(speed * math.cos(angle), speed * math.sin(angle))
end

local function keep_if_free(cell)
  if #cell:overlaps() > 0 then
    return cell:remove()
  end
  throw(cell)
  return cell
end

-- Returns a check of what must be conserved.
local function add_tissue(world)
  local drop =
    sq.droplet { tension = between(10, 100), thickness = 0.1, pinch_off = true, coalesce_after = between(1e-3, 0.05) }
  for _, cell in
    ipairs(world:fill { count = 8, shape = sq.shapes.circle { radius = 0.6, n = 24 }, material = drop, partial = true })
  do
    throw(cell)
    cell.adhesion = math.random(0, 1) * cell.tension / 2
  end
  for _, cell in ipairs(world:cells()) do
    local edge = cell.perimeter / cell.n * between(0.5, 1.5)
    cell.remesh = math.random(3) > 1 and { 0.75 * edge, 1.3 * edge } or nil
    for _ = 1, cell.area > 0.8 and math.random(0, 2) or 0 do
      local shape = sq.shapes.circle { radius = math.sqrt(cell.area) / 5, n = 10 }
      local fits, inner = pcall(world.add_cell, world, { shape = shape, material = random_material(), inside = cell })
      cell = fits and keep_if_free(inner) or cell
    end
  end
  for _ = 1, 6 do
    local x, y, angle = between(2, SIZE - 2), between(2, SIZE - 2), 7 * math.random()
    local points = { { x, y }, { x + 1.8 * math.cos(angle), y + 1.8 * math.sin(angle) } }
    local fiber =
      keep_if_free(world:add_fiber { points = points, n = math.random(3, 16), material = random_material() })
    if fiber then
      fiber.remesh, fiber.friction = { 0.15, 0.3 }, math.random(0, 1)
    end
  end
  world:add_property { name = "stock", on = "vertex", divide = "share", default = 1 }
  local stock = world.vertex_count
  local field =
    world:add_field { name = "dye", diffusion = between(0.01, 1e4), spacing = 0.7, value = function(x) return x end }
  local dye = field:total()
  world:every(0.02, function()
    local cells = world:cells()
    local cell, choice = cells[math.random(#cells)], math.random(3)
    local other = cell:overlaps()[1]
    local ok, message = pcall(
      choice == 1 and cell.resample or choice == 2 and other and cell.merge or cell.divide,
      cell,
      choice == 1 and math.random(8, 40) or choice == 2 and other or nil
    )
    assert(
      ok or message:find "cannot" or message:find "no room" or message:find "at least" or message:find "a cell,",
      message
    )
  end)
  return function()
    local sum = 0
    for _, list in ipairs { world:cells(), world:fibers() } do
      for _, cell in ipairs(list) do
        for _, amount in ipairs(cell:get "stock") do
          sum = sum + amount
        end
      end
    end
    return math.abs(sum / stock - 1) < 1e-9 and math.abs(field:total() / dye - 1) < 1e-9
  end
end

-- Tissue cells, and drops that adhere, of which two have a patch of far higher tension.
local function add_sliding(world)
  local tension, thickness = between(10, 300), between(0.03, 0.15)
  local tissue = sq.tissue {
    k_area = between(100, 3000),
    k_perimeter = between(1, 100),
    shape_index = between(3, 4.5),
    tension = tension,
    thickness = thickness,
  }
  local drop = sq.droplet { tension = tension, adhesion = tension * between(0.2, 1.8), thickness = thickness }
  for _, material in ipairs { tissue, drop } do
    local shape = sq.shapes.circle { radius = between(0.4, 0.8), n = math.random(12, 30) }
    for k, cell in ipairs(world:fill { count = 5, shape = shape, material = material, partial = true }) do
      cell:set_velocity(between(1, 30), -between(1, 30))
      for i = 1, material == drop and k <= 2 and 4 or 0 do
        cell:set("tension", tension * between(1, 5), i)
      end
    end
  end
end

-- Raises if anything crosses or escapes. Returns false if the engine stopped the run, as it may.
function violent.run(seed, method)
  math.randomseed(seed)
  local periodic = math.random(3) == 1
  local world = sq.world {
    box = { SIZE, SIZE },
    periodic = periodic and "xy" or nil,
    seed = seed,
    contact = math.random(2) == 1 and "rough" or "smooth",
    drag = math.random(0, 1) * 0.3,
  }
  local moving = seed % 2 == 1 or seed % 8 == 0
  local walls = add_walls(world, periodic, moving)
  if periodic and moving then
    local rate = between(0.1, 3)
    world:deform(function(time) return nil, nil, rate * time end)
  end
  for i = 1, 14 do
    local cell = world:fill({ count = 1, shape = random_shape(i), material = random_material(), partial = true })[1]
    local speed, angle = between(3, 60), 7 * math.random()
    if cell then
      cell:set_velocity(speed * math.cos(angle), speed * math.sin(angle))
    end
  end
  if seed % 3 == 0 then
    add_features(world)
  end
  if seed % 11 == 5 then
    add_sliding(world)
  end
  local conserves = seed % 5 == 2 and method ~= "implicit" and add_tissue(world)
  if method == "implicit" then
    world.integrator.method, world.integrator.temperature = method, 0
  elseif method == "overdamped" then -- each cell is pushed to the speed that it was thrown at
    world.integrator.method, world.integrator.temperature, world.drag = "overdamped", 0, 10
    for _, cell in ipairs(world:cells()) do
      local vx, vy = cell:velocity()
      cell:set_force(vx * world.drag * cell.mass * cell.n, vy * world.drag * cell.mass * cell.n)
    end
  end
  local fixed = seed % 4 == 0 and method ~= "implicit"
  world.integrator.dt = fixed and world.integrator.stable_dt * between(0.05, 2) or "auto"
  local ok, message
  for _ = 1, 12 do
    ok, message = pcall(world.run, world, { steps = method == "implicit" and 15 or 250 })
    for _, wall in ipairs(walls) do
      if wall.update then
        wall.update(world.time)
      end
    end
    local found = crossings.find(world, periodic, walls)
    assert(not found, ("seed %d, time %g: %s"):format(seed, world.time, found))
    assert(not conserves or conserves(), ("seed %d: an amount has changed"):format(seed))
    for _, cell in ipairs(world:cells()) do
      local x, y = cell:center()
      assert(periodic or x > 0 and x < SIZE and y > 0 and y < SIZE, ("seed %d: a cell escaped"):format(seed))
    end
    if not ok then
      assert(
        message:find((fixed or moving) and "at time" or "through itself") or message:find "no room to grow",
        ("seed %d: %s"):format(seed, message)
      )
      break
    end
  end
  return ok or fixed
end

return violent
