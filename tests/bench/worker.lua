-- Runs one workload for measure.worker: a turn of so many steps for each line that it reads.
local sq = require "squishy"
local workloads = require "workloads"

local p = sq.params { workload = "dense", side = 32, folder = "." }

workloads.folder = p.folder
local world, turn = workloads[p.workload](p.side)
io.stdout:setvbuf "line"
io.read "l"
print "ready"
for steps in io.lines() do
  if steps == "quit" then break end
  local time, started = world.time, os.clock()
  local run = world:run(turn or { steps = tonumber(steps) })
  local seconds, work = os.clock() - started, run.steps * world.vertex_count
  print(seconds / (world.time - time), seconds / work, run.seconds / work)
end
