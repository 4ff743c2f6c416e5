-- The cost of walls that change their shape, as ratios of CPU time taken in turns. Run it with --threads 1.
local sq = require "squishy"
local measure = require "measure"

local p = sq.params { turns = 21, steps = 1000 }

local PIECES, LENGTH = 400, 96

local function height(x, side) return 3 + side * (2 + 0.5 * sq.math.sin(2 * math.pi * x / 12)) end

local function points(side)
  local list = {}
  for i = 0, PIECES do
    list[i + 1] = { LENGTH * i / PIECES, height(LENGTH * i / PIECES, side) }
  end
  return list
end

local function channel(add_wall)
  local world = sq.world { box = { LENGTH, 6 }, periodic = "x", drag = 0.5 }
  add_wall(world, 1)
  add_wall(world, -1)
  world:fill {
    count = 20,
    shape = sq.shapes.circle { radius = 1, n = 24 },
    region = { 0, 1.5, LENGTH, 4.5 },
    material = sq.droplet { tension = 2, thickness = 0.2 },
  }
  return world
end

local function seconds(world)
  local started = os.clock()
  world:run { steps = p.steps }
  return os.clock() - started
end

local function compare(name, target, add_wall)
  local moved = channel(function(world, side)
    world:add_wall({ points = points(side) }):move(function(time) return 0.5 * time, 0 end)
  end)
  local world, ratios = channel(add_wall), {}
  for i = 1, p.turns do
    ratios[i] = seconds(world) / seconds(moved)
  end
  local label = ("%s of %d pieces, over two moved walls"):format(name, #world:walls()[1]:points() - 1)
  print(("%-58s %.2fx (at most %d)"):format(label, measure.median(ratios), target))
end

compare("two curves", 3, function(world, side)
  world:add_wall { curve = function(s, time) return LENGTH * s, height(LENGTH * s - 0.5 * time, side) end }
end)

compare("two reshaped walls", 20, function(world, side)
  local shapes = { { points = points(side) }, { points = points(side) } }
  for _, point in ipairs(shapes[2].points) do
    point[2] = point[2] + 1e-6
  end
  world:add_wall(shapes[1]):reshape(function(time)
    return shapes[math.floor(time * 1e6) % 2 + 1]
  end)
end)
