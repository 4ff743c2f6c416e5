-- The cost of walls that move, that change their shape, and that are many.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"

local p = sq.params { turns = 41 }
measure.turns = p.turns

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

local function report(label, ratio) measure.report(label, "%.2f times as long", ratio) end

local function compare(label, add_wall)
  local moved = channel(function(world, side)
    world:add_wall({ points = points(side) }):move(function(time) return 0.5 * time, 0 end)
  end)
  report(label, measure.ratio(channel(add_wall), moved, 500))
end

measure.section "Walls"
compare("20 drops between two curves in time, against two moved walls", function(world, side)
  world:add_wall { curve = function(s, time) return LENGTH * s, height(LENGTH * s - 0.5 * time, side) end }
end)

compare("the same with `reshape`", function(world, side)
  local shapes = { { points = points(side) }, { points = points(side) } }
  for _, point in ipairs(shapes[2].points) do
    point[2] = point[2] + 1e-6
  end
  world:add_wall(shapes[1]):reshape(function(time)
    return shapes[math.floor(time * 1e6) % 2 + 1]
  end)
end)

local function walled()
  local world, Lx, Ly = dense.world(10, { periodic = false }), dense.box(10)
  local corners = { { -5.8, -5.8 }, { Lx + 0.2, -5.8 }, { Lx + 0.2, Ly - 3.9 }, { -5.8, Ly - 3.9 } }
  for i, corner in ipairs(corners) do
    world:add_wall { from = corner, to = corners[i % 4 + 1] }
  end
  return world
end

local moved = walled()
for i, wall in ipairs(moved:walls()) do
  wall:move(function(t) return 0.2 * math.sin(t / i), 0.2 * math.sin(t / 2) end)
end
report("four walls moved by Lua, around 100 cells", measure.ratio(moved, walled(), 100))

local function falling(walls)
  local world = sq.world { box = { 400, 400 }, gravity = { 0, -1 }, drag = 0.5, seed = 1 }
  local shape = sq.shapes.circle { radius = 0.8, n = 16 }
  world:fill { count = 200, shape = shape, material = sq.materials.soft, region = { 0, 300, 60, 360 } }
  for i = 1, walls do
    world:add_wall { center = { 4 * (i % 100), 2 * (i // 100) }, radius = 0.3 }
  end
  return world
end
report("10 000 still walls, far from 200 cells", measure.ratio(falling(10000), falling(0)))

local fast, still = falling(1), falling(1)
fast:walls()[1]:set_velocity(100, 0)
report("a fast wall, far from those cells", measure.typical(function()
  local run = { duration = 0.1 }
  return measure.cpu_seconds(fast.run, fast, run) / measure.cpu_seconds(still.run, still, run)
end))
