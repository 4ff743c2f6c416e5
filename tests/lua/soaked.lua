-- Seeded scenes in a fluid: cells of every kind, pushed hard past posts and blades that may move.
local sq = require "squishy"
local crossings = require "crossings"

local soaked = {}

local WIDTH, HEIGHT = 14, 8

local function between(low, high) return low * (high / low) ^ math.random() end

local function random_material(stress, viscosity)
  local inner = math.random(3) == 1 and viscosity * between(0.05, 30) or nil
  if math.random(2) == 1 then
    local habits = math.random(2) == 1 or nil
    return sq.droplet { tension = stress * between(0.5, 30), thickness = 0.1, inner_viscosity = inner,
      remesh = { 0.15, 0.4 }, pinch_off = habits, coalesce_after = habits and 0.05 }
  end
  return sq.shell { young = stress * between(100, 1e4), width = 0.15, density = between(0.1, 5),
    inner_viscosity = inner, friction = math.random(0, 1) * 0.3 }
end

local function add_posts(world, speed)
  local walls = {}
  for k = 1, 2 do
    local x, y = WIDTH * (k + 0.3 * math.random()) / 3.2, between(3, 5)
    local radius, points = between(0.05, 1), { { x - 0.5, y - 1 }, { x + between(0.01, 1), y + 1 } }
    local wall = math.random(2) == 1 and { arc = { x = x, y = y, radius = radius, from = 0, sweep = 2 * math.pi } }
    local body = world:add_wall(wall and { center = { x, y }, radius = radius, solid = k == 1 } or { points = points })
    local choice = math.random(4)
    if choice == 1 then
      body:move(sq.motion.sum { sq.motion.oscillate { amplitude = { 0.3, 0.5 }, period = 3 / speed },
        sq.motion.spin { rate = speed } })
    elseif choice == 2 then
      body:set_load { torque = speed, mass = between(1e-3, 10) }
    else
      walls[#walls + 1] = wall or { points = points }
      walls[#walls].points = walls[#walls].points or {}
    end
  end
  return walls
end

-- Raises if anything crosses, or if a cell loses its area. Returns false if a guard stopped the run.
function soaked.run(seed)
  math.randomseed(seed)
  local drive, viscosity, spacing = math.random(3), between(0.3, 30), between(0.15, 0.4)
  local world = sq.world { box = { WIDTH, HEIGHT }, periodic = drive == 1 and "x" or nil, seed = seed }
  local speed = between(0.01, 1) * viscosity / spacing
  local walls, stress = add_posts(world, speed), viscosity * speed
  for _, y in ipairs { 0, HEIGHT } do
    world:add_wall { from = { 0, y }, to = { WIDTH, y } }
  end
  for _ = 1, 8 do
    local radius = between(0.4, 1.3)
    local shape = sq.shapes.ellipse { a = radius, b = radius * between(0.6, 1), n = math.random(10, 40) }
    world:fill { count = 1, shape = shape, material = random_material(stress, viscosity), partial = true }
  end
  local options = { viscosity = viscosity, spacing = spacing, right = drive > 1 and { pressure = 0 } or nil }
  options.force = drive == 1 and { stress / 3, 0 } or nil
  options.left = drive == 2 and { velocity = speed / 2 } or drive == 3 and { pressure = 5 * stress } or nil
  local fluid = world:set_fluid(options)
  for _ = 1, 8 do
    local ok, message = pcall(world.run, world, { steps = 500 })
    local found = crossings.find(world, false, walls)
    assert(not found, ("seed %d, time %g: %s"):format(seed, world.time, found))
    if not ok then
      assert(message:find "at time", message)
      return false, message
    end
    for _, cell in ipairs(world:cells()) do
      assert(math.abs(cell.area / cell.rest_area - 1) < 0.02, ("seed %d: cell %d lost its area"):format(seed, cell.id))
    end
    assert(math.abs(fluid:mean_velocity()) < 3 * speed, ("seed %d: the fluid runs away"):format(seed))
  end
  return true
end

return soaked
