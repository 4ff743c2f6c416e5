-- What the benchmark's workloads measure with.
local measure = {}

function measure.median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

-- In nanoseconds.
function measure.per_vertex_step(world, steps)
  return 1e9 * world:run({ steps = steps }).seconds / (steps * world.vertex_count)
end

-- The time of a vertex-step in one world over that in another, as the median of many short turns.
function measure.ratio(world, other)
  local ratios = {}
  for i = 1, 41 do
    ratios[i] = measure.per_vertex_step(world, 100) / measure.per_vertex_step(other, 100)
  end
  return measure.median(ratios)
end

local function number_in(path, pattern)
  local file <close> = assert(io.open(path))
  return tonumber(file:read("a"):match(pattern))
end

-- By the wall clock, to a hundredth of a second.
function measure.seconds(fn)
  local started = number_in("/proc/uptime", "%S+")
  fn()
  return number_in("/proc/uptime", "%S+") - started
end

-- The most memory that this process has held.
function measure.peak_bytes() return 1024 * number_in("/proc/self/status", "VmHWM:%s*(%d+)") end

return measure
