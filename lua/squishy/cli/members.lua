-- The runs of a sweep or a check as processes: starting them, noting how each ended, and gathering the results.
local arguments = require "squishy.cli.arguments"
local changes = require "squishy.cli.changes"
local check = require "squishy.base.check"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local grid = require "squishy.cli.grid"
local result = require "squishy.resume.result"
local summary = require "squishy.cli.summary"

local members = {}

local OUTCOME, MAX_MESSAGE = "/.outcome", 1000

-- Under these, OpenMP would pin every run to the same first core.
local PINNING = { "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY" }

---@param folder string
---@return { status: "ok"|"failed"|"unfinished", message: string, job: string? }
function members.outcome(folder)
  local outcome = files.fetch(folder .. OUTCOME)
  return outcome and outcome.status and outcome.message and outcome
    or { status = "unfinished", message = "" }
end

---@param plan Plan
---@return integer[] runs those that have not ended well
---@return integer[] finished the others
function members.unfinished(plan)
  local todo, finished = {}, {}
  for index = 1, plan.count do
    table.insert(members.outcome((grid.run(plan, index))).status == "ok" and finished or todo, index)
  end
  return todo, finished
end

---The last error that a run printed.
---@param folder string
---@param status integer
---@return string
function members.last_words(folder, status)
  local file <close> = io.open(folder .. "/stderr.txt", "rb")
  local text = file
      and file:seek("set", math.max(0, file:seek "end" - 8 * MAX_MESSAGE))
      and file:read "a"
    or ""
  local message = status <= 2 and ("\n" .. text):match ".*\nsquishy: ([^\n]*)"
  if message then
    local _, bad = utf8.len(message:sub(1, MAX_MESSAGE))
    return message:sub(1, bad and bad - 1 or MAX_MESSAGE)
  end
  return status > 128 and ("killed by signal %d"):format(status - 128)
    or ("exit status %d"):format(status)
end

---Starts this program, with what it prints going to files in the folder.
---@param words string[]
---@param folder string
---@return integer pid
function members.spawn(words, folder)
  core.make_folders(folder .. "/")
  os.remove(folder .. "/stderr.txt")
  for _, name in ipairs(PINNING) do
    core.unset_variables(name)
  end
  local pid, reason =
    core.spawn({ arguments.program, table.unpack(words) }, folder .. "/stdout.txt", folder .. "/stderr.txt")
  return pid or check.fail("cannot start the run in '%s': %s", folder, reason)
end

---@param plan Plan
---@param index integer
---@param seconds? number that it may take, if it can resume
---@return integer pid, string folder
function members.start(plan, index, seconds)
  local folder, settings = grid.run(plan, index)
  local words = { "_member", plan.scenario, "--out=" .. folder, "--threads=" .. plan.threads, table.unpack(settings) }
  words[#words + 1] = seconds and "--time=" .. seconds
  os.remove(folder .. OUTCOME)
  changes.forget(folder)
  return members.spawn(words, folder), folder
end

---@param folder string
---@param status integer
---@param job? string the Slurm task that ran it
---@param reason? string for a failure, in place of the run's own
function members.note_end(folder, status, job, reason)
  files.store(folder .. OUTCOME, {
    status = status == 0 and "ok" or "failed",
    message = status == 0 and "" or reason or members.last_words(folder, status),
    job = job,
  })
end

---@param given Arguments
---@param runs integer
---@return integer jobs at a time
---@return integer threads of each
function members.share_cores(given, runs)
  local cores = core.machine()
  local jobs = given.jobs or math.max(1, cores // (given.threads or 1))
  return jobs, given.threads or math.max(1, cores // math.max(1, math.min(jobs, runs)))
end

---Runs processes, `jobs` at a time. After a signal it starts no more, and has those that are running stop.
---@param count integer
---@param jobs integer
---@param start fun(turn: integer): integer? the pid; nil passes that turn over
---@param ended fun(turn: integer, status: integer): boolean? true has the effect of a signal
function members.side_by_side(count, jobs, start, ended)
  local running, busy, started, stopping = {}, 0, 0, false
  while true do
    stopping = stopping or core.signal() ~= 0
    if busy < jobs and started < count and not stopping then
      started = started + 1
      local pid = start(started)
      if pid then
        running[pid], busy = started, busy + 1
      end
    elseif busy == 0 then
      return
    else
      for pid in pairs(stopping and running or {}) do
        core.kill(pid)
      end
      local pid, status = core.wait(-1, true)
      local turn = running[pid]
      if pid and turn then
        running[pid], busy = nil, busy - 1
        stopping = ended(turn, status) or stopping
      end
    end
  end
end

---Writes results.csv and the summary.
---@param plan Plan
---@return table<string, integer> counts by status
---@return string? first_failure
function members.gather(plan)
  local rows, results, seen, counts, first_failure =
    {}, {}, {}, { ok = 0, failed = 0, unfinished = 0 }, nil
  local endings, means = {}, summary.new(plan)
  for index = 1, plan.count do
    local folder, settings, values = grid.run(plan, index)
    local outcome = members.outcome(folder)
    rows[index], results[index] =
      values, outcome.status == "ok" and files.fetch(folder .. "/" .. result.FILE) or {}
    means:add(settings, values, results[index])
    values[#values + 1], endings[index] = outcome.status, { outcome.message, folder:match "[^/]*$" }
    counts[outcome.status] = counts[outcome.status] + 1
    first_failure = first_failure
      or outcome.status == "failed" and folder .. ": " .. outcome.message
      or nil
    for name, value in pairs(results[index]) do
      if type(value) == "table" then
        results[index][name] = nil
      else
        seen[name] = true
      end
    end
  end
  local header, taken, names =
    {}, { status = true, message = true, folder = true }, check.names(seen)
  for i, axis in ipairs(plan.axes) do
    header[i], taken[axis.name] = axis.name, true
  end
  header[#header + 1] = "status"
  for _, name in ipairs(names) do
    header[#header + 1] = taken[name] and "result." .. name or name
  end
  table.move({ "message", "folder" }, 1, 2, #header + 1, header)
  local lines = { csv.row(header) }
  for index, row in ipairs(rows) do
    for _, name in ipairs(names) do
      row[#row + 1] = result.field(results[index][name])
    end
    table.move(endings[index], 1, 2, #row + 1, row)
    lines[index + 1] = csv.row(row)
  end
  files.write(plan.folder .. "/results.csv", table.concat(lines))
  means:write()
  return counts, first_failure
end

---Gathers, and says how it stands.
---@param plan Plan
---@param quiet? boolean
---@return integer status
function members.report(plan, quiet)
  local counts, first_failure = members.gather(plan)
  if not quiet or first_failure then
    io.stderr:write(
      ("wrote %s/results.csv: %d ok, %d failed, %d unfinished\n"):format(
        plan.folder,
        counts.ok,
        counts.failed,
        counts.unfinished
      )
    )
  end
  if first_failure then
    io.stderr:write("the first failure, in ", first_failure, "\n")
  end
  return counts.ok == plan.count and 0 or 1
end

return members
