-- Seeded violent scenes for walls: shells and drops among fast curves, reshaped fillets, belts, and
-- compound bodies on springs. Every fourth scene is slower, and has a fluid.
local sq = require "squishy"
local crossings = require "crossings"

local m, wrung = sq.math, {}

local SIZE, MIDDLE = 12, 6

local function between(low, high) return low * (high / low) ^ math.random() end

local function surface(options, pace)
  options.friction, options.adhesion = math.random(0, 1) * 0.5, math.random(0, 1) * 0.2
  options.surface_speed = math.random(-1, 1) * pace
  return options
end

local STIRRERS = {
  function(world, pace) -- a flower whose petals travel round
    local petals, depth, radius = math.random(2, 7), between(0.05, 0.6), between(0.2, 1.2)
    world:add_wall(surface({
      solid = true,
      curve = function(s, time)
        local r = radius * (1 + depth * m.sin(2 * math.pi * petals * s - 3 * pace * time))
        return MIDDLE + r * m.cos(2 * math.pi * s), MIDDLE + r * m.sin(2 * math.pi * s)
      end,
    }, pace))
  end,
  function(world, pace) -- a whip with a kink
    local kink = math.random()
    world:add_wall(surface({
      curve = function(s, time) return MIDDLE - 1.5 + 3 * s, MIDDLE + m.abs(s - kink) * m.sin(4 * s + pace * time) end,
    }, pace))
  end,
  function(world, pace) -- jaws
    local function jaws(time)
      local x, y = 1.5 * math.cos(0.9 * math.sin(pace * time)), 1.5 * math.sin(0.9 * math.sin(pace * time))
      return { points = { { MIDDLE - x, MIDDLE + y }, { MIDDLE, MIDDLE }, { MIDDLE + x, MIDDLE + y } } }
    end
    world:add_wall(surface({ points = jaws(0).points, fillet = math.random(0, 1) * 0.4 }, pace)):reshape(jaws)
  end,
  function(world, pace) -- a wheel on a soft shaft
    local parts = { world:add_wall(surface({ center = { MIDDLE, MIDDLE }, radius = between(0.1, 0.8) }, pace)) }
    for i = 1, math.random(4) do
      local x, y = 1.5 * math.cos(i), 1.5 * math.sin(i)
      parts[i + 1] = world:add_wall(surface({ from = { MIDDLE - x, MIDDLE - y }, to = { MIDDLE + x, MIDDLE + y } }, 0))
    end
    local wheel = world:group(parts)
    wheel:set_load { torsion = between(30, 3000), spring = between(30, 3000) }
    wheel:set_velocity(0, 0, pace)
  end,
}

-- Returns false if a guard stopped the scene.
function wrung.run(seed)
  math.randomseed(seed)
  local wet = seed % 4 == 0
  local world, pace = sq.world { box = { SIZE, SIZE }, seed = seed, drag = 0.2 }, wet and 1 or between(1, 10)
  local ripple = between(0.02, 0.4)
  local tank = world:add_wall(surface({
    curve = function(s, time)
      local r = 5 + ripple * m.sin(12 * math.pi * s + pace * time)
      return MIDDLE + r * m.cos(2 * math.pi * s), MIDDLE + r * m.sin(2 * math.pi * s)
    end,
  }, pace))
  STIRRERS[math.random(#STIRRERS)](world, pace)
  for _ = 1, 8 do
    local options = { thickness = between(0.05, 0.2), contact_drag = math.random(0, 1) * 0.5 }
    if math.random(2) == 1 then
      options.young, options.width = between(1e3, 1e4), 0.15
    else
      options.tension, options.remesh = between(10, 100), { 0.1, 0.4 }
    end
    local cell = world:fill({
      count = 1,
      partial = true,
      shape = sq.shapes.circle { radius = between(0.5, 1), n = math.random(12, 24) },
      material = (options.young and sq.shell or sq.droplet)(options),
      region = function(x, y) return (x - MIDDLE) ^ 2 + (y - MIDDLE) ^ 2 < 20 end,
    })[1]
    if cell then cell:set_velocity(2 * pace * (math.random() - 0.5), 2 * pace * (math.random() - 0.5)) end
  end
  if wet then world:set_fluid { viscosity = 1, density = 1, spacing = 0.25 } end
  for _ = 1, 8 do
    local ok, message = pcall(world.run, world, { steps = 250 })
    local walls = {}
    for i, wall in ipairs(world:walls()) do
      walls[i] = { points = wall:points() }
    end
    local found = crossings.find(world, false, walls)
    assert(not found, ("seed %d, time %g: %s"):format(seed, world.time, found))
    assert(math.abs(tank:work()) < math.huge)
    if not ok then
      assert(message:find "at time", ("seed %d: %s"):format(seed, message))
      return false, message
    end
  end
  return true
end

return wrung
