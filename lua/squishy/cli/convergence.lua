-- squishy check: a scenario as it is, with each refinement, and with two other seeds.
local check = require "squishy.base.check"
local core = require "squishy.core"
local files = require "squishy.base.files"
local members = require "squishy.cli.members"
local params = require "squishy.base.params"
local progress = require "squishy.base.progress"
local refinements = require "squishy.cli.refinements"
local result = require "squishy.resume.result"
local run = require "squishy.cli.run"
local session = require "squishy.base.session"
local verdicts = require "squishy.cli.verdicts"

local convergence = {}

local TOLERANCE = 0.01

local NOTHING_TO_REFINE = {
  step = "the scenario never runs in time",
  grid = "the scenario has none",
  vertices = "the scenario has no cells",
}

---@param given Arguments
---@return integer seed of the scenario as it is
local function read_settings(given)
  local declarations = run.declarations(given)
  local seed = declarations.seed.default
  for _, setting in ipairs(given.settings) do
    params.require_declared(setting.name, declarations)
    local value = params.read(setting.name, setting.text, declarations[setting.name].default)
    seed = setting.name == "seed" and value or seed
  end
  return seed --[[@as integer]]
end

---@param given Arguments
---@param trial Trial
---@param threads integer
---@return integer pid
local function start(given, trial, threads)
  local words = { "_checked", given[1], "--out=" .. trial.folder, "--threads=" .. threads }
  words[#words + 1] = trial.refinement and "--refine=" .. trial.refinement
  words[#words + 1] = trial.seed and "seed=" .. trial.seed
  for _, setting in ipairs(given.settings) do
    words[#words + 1] = not (trial.seed and setting.name == "seed") and setting.name .. "=" .. setting.text or nil
  end
  return members.spawn(words, trial.folder)
end

---@param trial Trial
---@param status integer
local function note_end(trial, status)
  trial.pid, trial.skipped = nil, trial.skipped or refinements.notes(trial.folder).obstacles[trial.refinement]
  if trial.skipped then
    return
  elseif status == 0 then
    trial.results = files.fetch(trial.folder .. "/" .. result.FILE) or {}
  else
    trial.failed = members.last_words(trial.folder, status)
  end
end

---Once the scenario has run as it is, it is known which refinements apply.
---@param original Trial
---@param refined Trial[]
local function skip_needless(original, refined)
  local notes = refinements.notes(original.folder)
  for _, trial in ipairs(refined) do
    local name = trial.refinement
    trial.skipped = notes.obstacles[name] or trial.skipped or not notes.used[name] and NOTHING_TO_REFINE[name] or nil
    if trial.skipped then
      trial.results, trial.failed = nil, nil
      if trial.pid then
        core.kill(trial.pid)
      end
    end
  end
end

---@param given Arguments
---@param samples Trial[]
---@param refined Trial[]
local function run_all(given, samples, refined)
  -- The first shows what is needless. The long ones come next, so that no core waits at the end.
  local original = samples[1]
  local order = { original, samples[2], refined[2], refined[3], refined[1], samples[3] }
  local jobs, threads = members.share_cores(given, #order)
  local line <close> = progress.line()
  local ended = 0
  local function show()
    if line.next < math.huge then
      line:show(("%d runs have ended, of at most %d"):format(ended, #order))
    end
  end
  show()
  members.side_by_side(#order, jobs, function(i)
    order[i].pid = not order[i].skipped and start(given, order[i], threads) or nil
    return order[i].pid
  end, function(i, status)
    note_end(order[i], status)
    if order[i] == original then
      skip_needless(original, refined)
    end
    ended = ended + 1
    show()
    return order[i] == original and not next(original.results or {})
  end)
end

---@param given Arguments
---@return integer? status
local function main(given)
  if given.help then
    return run.print_help(given)
  end
  local seed, samples, refined = read_settings(given), {}, {}
  local path, folder = session.out "check.csv", session.out "check/"
  os.remove(path)
  for i = 1, 3 do
    local other = i > 1 and (seed + i - 1) & math.maxinteger or nil
    local name, refinement = other and "seed=" .. other or "original", ({ "step", "grid", "vertices" })[i]
    samples[i] = { name = name, seed = other, folder = folder .. name }
    refined[i] = { name = refinement, refinement = refinement, folder = folder .. refinement }
    for _, trial in ipairs { samples[i], refined[i] } do
      for _, file in ipairs { refinements.FILE, "/" .. result.FILE, "/result.csv", "/result.npz", "/stdout.txt" } do
        os.remove(trial.folder .. file)
      end
    end
  end
  run_all(given, samples, refined)
  if core.signal() ~= 0 then
    error("interrupted, so nothing has been checked", 0)
  elseif samples[1].failed then
    error(samples[1].failed, 0)
  elseif not next(samples[1].results) then
    check.fail("%s has no results to check; give its numbers to sq.result { name = value }", given[1])
  end

  local tolerance, status = given.tolerance or TOLERANCE, 0
  local assessments = verdicts.of(samples, refined, tolerance)
  files.write(path, verdicts.csv(assessments, samples))
  io.stdout:write(verdicts.report(assessments, refined, tolerance, refinements.notes(samples[1].folder).own_seed))
  io.stdout:flush()
  for _, trial in ipairs { samples[2], samples[3], table.unpack(refined) } do
    if trial.failed then
      io.stderr:write(("squishy: the run in %s failed: %s\n"):format(trial.folder, trial.failed))
      status = 1
    end
  end
  if not given.quiet then
    io.stderr:write("wrote ", path, "\n")
  end
  return status
end

---@type Command
convergence.command = {
  flags = "out jobs threads quiet tolerance",
  operands = { "FILE" },
  settings = true,
  main = main,
}

---One run of a check. It never goes on from an earlier one's checkpoint.
---@type Command
convergence.checked = {
  flags = "out threads refine",
  operands = { "FILE" },
  settings = true,
  main = function(given)
    core.follow_parent()
    refinements.install(given.out, given.refine)
    session.checkpoints, given.quiet = "replace", true
    run.scenario(given)
  end,
}

return convergence
