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

print(workloads[p.workload]())
