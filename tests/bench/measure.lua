-- What the benchmark measures with. A machine's speed drifts, so each figure is the median of many
-- short turns, in which the two sides of a ratio alternate. The studies print Markdown.
local sq = require "squishy"
package.path = package.path .. ";" .. sq.here "../lua/?.lua"
local shell = require "shell"

local measure = { turns = 41 }

function measure.section(title) print(("\n### %s\n\n| measure | figure |\n| --- | --- |"):format(title)) end

function measure.report(label, format, ...)
  print(("| %s | %s |"):format(label, format:format(...)))
  io.stdout:flush()
end

function measure.median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

-- The median of each number that `turn` returns.
function measure.typical(turn, turns)
  local columns = {}
  for i = 1, math.min(turns or measure.turns, measure.turns) do
    for k, value in ipairs { turn(i) } do
      columns[k] = columns[k] or {}
      columns[k][i] = value
    end
  end
  for k, column in ipairs(columns) do
    columns[k] = measure.median(column)
  end
  return table.unpack(columns)
end

function measure.cpu_seconds(fn, ...)
  local started = os.clock()
  fn(...)
  return os.clock() - started
end

-- The processor's time for one step.
function measure.step(world, steps) return measure.cpu_seconds(world.run, world, { steps = steps }) / steps end

-- The time of a vertex-step in one world over that in another.
function measure.ratio(world, other, steps)
  local function cost(of) return measure.step(of, steps or 128) / of.vertex_count end
  return measure.typical(function() return cost(world) / cost(other) end)
end

-- The time of a call, in steps of a world. Each turn follows a step, so nothing is measured yet.
function measure.in_steps(world, fn, turns)
  return measure.typical(function()
    local step = measure.step(world, 50)
    return measure.cpu_seconds(fn) / step
  end, turns)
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

local started = 0

-- Starts a program that waits between its turns. `ask` sends it a line, and returns the captures of
-- the first line of its answer that matches a pattern. It is sent "quit" when the result is closed.
function measure.partner(words)
  started = started + 1
  local path, quoted = sq.out("turns-" .. started), {}
  os.remove(path)
  shell.must { "mkfifo", path }
  for i, word in ipairs(words) do
    quoted[i] = shell.quote(word)
  end
  local output = assert(io.popen(("%s <%s"):format(table.concat(quoted, " "), shell.quote(path))))
  local input = assert(io.open(path, "w"))
  os.remove(path)
  local function ask(line, pattern)
    assert(input:write(line, "\n"):flush())
    for answer in output:lines() do
      if answer:find(pattern) then return answer:match(pattern) end
    end
    error(table.concat(words, " ") .. " has ended")
  end
  local function quit() -- later partners inherit the pipe, so closing it would not be heard
    input:write("quit\n"):close()
    output:close()
  end
  return setmetatable({ ask = ask }, { __close = quit })
end

-- A workload in a program of its own: see worker.lua. `turn` returns the processor's time for a unit
-- of simulated time and for a vertex-step, and then the clock's for a vertex-step.
function measure.worker(program, workload, o)
  local words = {
    "env", program, "run", sq.here "worker.lua", "workload=" .. workload, "side=" .. o.side, "folder=" .. sq.out ".",
    "--threads", o.threads or 1, "--quiet", "--out", sq.out("worker-" .. started),
  }
  if o.simd then table.insert(words, 2, "SQUISHY_SIMD=" .. o.simd) end
  local worker = measure.partner(words)
  worker.ask(0, "ready")
  function worker.turn(steps)
    local pace, cpu, clock = worker.ask(steps or 50, "(%S+)\t(%S+)\t(%S+)")
    return tonumber(pace), tonumber(cpu), tonumber(clock)
  end
  return worker
end

return measure
