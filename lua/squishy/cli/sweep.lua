-- squishy sweep: a scenario for each combination of parameters.
local changes = require "squishy.cli.changes"
local core = require "squishy.core"
local grid = require "squishy.cli.grid"
local members = require "squishy.cli.members"
local progress = require "squishy.base.progress"
local run = require "squishy.cli.run"
local session = require "squishy.base.session"
local slurm = require "squishy.cli.slurm"

local sweep = {}

---@param plan Plan
---@param todo integer[]
---@param jobs integer
local function run_here(plan, todo, jobs)
  local line <close> = progress.line()
  local started, ended, failed = core.clock(), 0, 0
  if line.next < math.huge then
    line:show(("%d of %d runs"):format(plan.count - #todo, plan.count))
  end
  members.side_by_side(#todo, jobs, function(turn)
    return (members.start(plan, todo[turn]))
  end, function(turn, status)
    if status == 0 or core.signal() == 0 then
      members.note_end(grid.run(plan, todo[turn]), status)
    end
    ended, failed = ended + 1, failed + (status == 0 and 0 or 1)
    if line:due() then
      local left = progress.duration((core.clock() - started) / ended * (#todo - ended))
      line:show(
        ("%d of %d runs   %d failed   %s left"):format(
          plan.count - #todo + ended,
          plan.count,
          failed,
          left
        )
      )
    end
  end)
end

---@param given Arguments
---@return integer? status
local function main(given)
  if given.help then
    return run.print_help(given)
  end
  for _, name in ipairs { "partition", "time", "account", "sbatch" } do
    if given[name] and not given.slurm then
      session.usage_error("--%s goes with --slurm", name)
    end
  end
  local folder = run.folder(given):gsub("(.)/+$", "%1")
  local plan = grid.plan(given[1], folder, given.settings, run.declarations(given))
  session.out "."
  local todo, finished = members.unfinished(plan)
  changes.report(plan, finished, given.keep)
  if given.slurm then
    return slurm.submit(plan, todo, given)
  end
  local jobs, threads = members.share_cores(given, #todo)
  plan.threads = threads
  run_here(plan, todo, jobs)
  return members.report(plan, given.quiet)
end

---@type Command
sweep.command = {
  flags = "out jobs threads quiet keep slurm partition time account sbatch",
  operands = { "FILE" },
  settings = true,
  main = main,
}

return sweep
