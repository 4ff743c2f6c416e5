-- The command line: finds the command, and hands it its arguments.
local arguments = require "squishy.cli.arguments"
local check = require "squishy.base.check"
local core = require "squishy.core"
local session = require "squishy.base.session"
local version = require "squishy.base.version"

local cli = {}

local USAGE = [=[
usage: squishy run FILE [name=value ...] [--out DIR] [--threads N] [--quiet] [--resume] [--profile]
       squishy sweep FILE name=1,2,3 seed=1:20 x=0:1:0.25 r=1e-4:0.1:log7
                     [--out DIR] [--jobs N] [--threads N] [--quiet]
                     [--slurm [--partition P] [--time T] [--account A] [--sbatch=OPTION ...]]
       squishy check FILE [name=value ...] [--out DIR] [--jobs N] [--threads N] [--quiet] [--tolerance X]
       squishy watch FILE [name=value ...] [--out DIR] [--threads N]
       squishy repl [CHECKPOINT]
       squishy list
       squishy new FILE [--from NAME]
       squishy info CHECKPOINT
       squishy render CHECKPOINT OUT [--color QUANTITY] [--width PIXELS]
       squishy --version

Squishy simulates 2D deformable particles, from scenarios in Lua.

  run      runs a scenario; the word may be left out. After FILE, --help lists its parameters.
           With - for FILE, it reads standard input
  sweep    runs it for each combination of values, and gathers the results in results.csv and summary.csv
  check    runs it with a finer step, grid and outlines, and says whether its results have converged
  watch    runs it again at every save, and shows it in a local page
  repl     a prompt, with `sq` loaded
  list     the bundled scenarios;  new  copies one to start from
  info     describes a checkpoint;  render  draws it

  --out DIR      the folder for output (default: out/NAME, for NAME.lua)
  --threads N    the most threads that a run uses (default: one a core)
  --quiet        no progress line and no summary
  --resume       goes on from the scenario's checkpoint, if there is one
  --keep         a sweep keeps its finished runs, though the scenario or an input has changed
  --profile      says at the end where the time went

Exit status: 0 done, 1 the scenario or the simulation failed, 2 wrong usage, 128+n after signal n.
]=]

---By name, the module and the function that serve a command. Those that start with an underscore
---are how the program calls itself, and are not for users.
local COMMANDS = {
  run = { "run", "command" },
  sweep = { "sweep", "command" },
  check = { "convergence", "command" },
  watch = { "watch", "command" },
  repl = { "repl", "command" },
  list = { "examples", "list" },
  new = { "examples", "new" },
  info = { "inspect", "info" },
  render = { "inspect", "render" },
  _member = { "run", "member" },
  _checked = { "convergence", "checked" },
  _task = { "task", "command" },
  _gather = { "task", "gather" },
  _watched = { "watch", "watched" },
  _repl = { "repl", "prompt" },
}

---@class Command
---@field flags string the names of those that it takes
---@field operands string[] what its other words are; those in brackets may be left out
---@field settings? boolean whether it takes name=value
---@field main fun(given: Arguments): integer? the exit status

---@param words string[] with the program's own name at 0
---@return integer status
function cli.main(words)
  arguments.program = core.program_path() or words[0]
  if words[1] == "--version" then
    io.stdout:write("squishy ", version, "\n")
    return 0
  end
  local name, rest = arguments.find_command(words, COMMANDS)
  local command = require("squishy.cli." .. COMMANDS[name][1])[COMMANDS[name][2]] ---@type Command
  local given = arguments.parse(name, rest, command)
  if given.help and not (command.settings and given[1]) or words[1] == "help" then
    io.stdout:write(USAGE)
    return 0
  elseif not words[1] then
    io.stderr:write(USAGE)
    return 2
  end
  arguments.require_operands(name, given, command)
  if given[1] == "-" then
    if name ~= "run" then
      session.usage_error("squishy %s needs a file; only squishy run reads standard input", name)
    end
  elseif given[1] == words[1] and not given[1]:find "[./]" and not core.real_path(given[1]) then
    local public = {}
    for known in pairs(COMMANDS) do
      public[known] = not known:find "^_" or nil
    end
    session.usage_error(
      "%s is neither a command nor a file; %s",
      check.quote(given[1]),
      check.hint(given[1], public)
    )
  end
  local ok, status = pcall(command.main, given)
  if not ok then
    io.stderr:write("squishy: ", tostring(status), "\n")
  end
  return ok and (status or 0) or 1
end

return cli
