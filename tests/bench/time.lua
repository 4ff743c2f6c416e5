-- Times one workload, and prints nanoseconds per vertex-step. bench.lua starts it.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"

local p = sq.params { workload = "dense", side = 32, steps = 2000 }

local function per_vertex_step(world, steps)
  return 1e9 * world:run({ steps = steps }).seconds / (steps * world.vertex_count)
end

-- The cost of something, as the median ratio over many short turns of two like worlds.
local function overhead(plain, loaded)
  local ratios = {}
  for i = 1, 41 do
    ratios[i] = per_vertex_step(loaded, 100) / per_vertex_step(plain, 100)
  end
  table.sort(ratios)
  return ratios[21]
end

local workloads = {}

function workloads.dense() return per_vertex_step(dense.world(p.side), p.steps) end

function workloads.callback()
  local watched = dense.world(p.side)
  watched:on_step(function() end)
  return overhead(dense.world(p.side), watched)
end

-- Smooth contact, the automatic step and drag, squeezed to a packing fraction of 0.97 and sheared.
function workloads.packed()
  local world = dense.world(p.side, { contact = "smooth" })
  world.integrator.dt, world.drag = "auto", 0.1
  local Lx, Ly = world:box()
  world:deform(function(t) return Lx * math.exp(-t / 1000), Ly * math.exp(-t / 1000) end)
  repeat
    world:run { steps = 20 }
  until world:packing_fraction() >= 0.97
  world:deform(nil)
  world:deform(function(t) return nil, nil, 1e-3 * t end)
  world:run { steps = 500 }
  return per_vertex_step(world, p.steps)
end

-- The dense cells in an open box, with the walls that `add` puts around them.
local function walled(add)
  local world = dense.world(p.side, { periodic = false })
  local Lx, Ly = dense.box(p.side)
  add(world, { -5.8, -5.8 }, { Lx + 0.2, Ly - 3.9 })
  return world
end

local function sides(world, low, high)
  local corners = { low, { high[1], low[2] }, high, { low[1], high[2] } }
  for i, corner in ipairs(corners) do
    world:add_wall { from = corner, to = corners[i % 4 + 1] }
  end
end

function workloads.moved()
  local moved = walled(sides)
  for i, wall in ipairs(moved:walls()) do
    wall:move(function(t) return 0.2 * math.sin(t / i), 0.2 * math.sin(t / 2) end)
  end
  return overhead(walled(sides), moved)
end

-- A zigzag floor of 1000 segments, against the same floor cut down to the 40 that are under the cells.
function workloads.segments()
  local function floor(count)
    return walled(function(world, low, high)
      local points = {}
      for i = 0, count do
        points[i + 1] = { low[1] + (high[1] - low[1]) * (i - count // 2 + 20) / 40, low[2] - 0.3 * (i % 2) }
      end
      world:add_wall { points = points }
      world:set_gravity(0, -0.01)
    end)
  end
  return overhead(floor(40), floor(1000))
end

print(workloads[p.workload]())
