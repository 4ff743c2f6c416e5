-- Sorts the words of a command line into flags, operands and name=value settings.
local check = require "squishy.base.check"
local kinds = require "squishy.base.kinds"
local session = require "squishy.base.session"

local arguments = { program = "squishy" } -- the path of this program

---@type table<string, { takes?: string, kind?: Kind, repeats?: boolean }>
local FLAGS = {
  out = { takes = "a folder" },
  threads = { takes = "a number", kind = kinds.integer(1, 1024) },
  jobs = { takes = "a number", kind = kinds.integer(1, 100000) },
  width = { takes = "a number", kind = kinds.integer(16, 8192) },
  tolerance = { takes = "a number", kind = kinds.range(0, 1, "a fraction from 0 to 1, such as 0.02") },
  refine = { takes = "a refinement" },
  color = { takes = "a quantity" },
  from = { takes = "the name of a bundled scenario" },
  partition = { takes = "a name" },
  account = { takes = "a name" },
  time = { takes = "a time limit, such as 2:00:00" },
  sbatch = { takes = "one of sbatch's options, as in --sbatch=--mem=2G", repeats = true },
  quiet = {},
  resume = {},
  profile = {},
  keep = {},
  slurm = {},
  help = {},
}

---@class Arguments the operands, and each flag by its name
---@field [integer] string
---@field [string] any
---@field settings { name: string, text: string }[]

---Takes the command, which is the first word that is not a flag, out of the words.
---@param words string[]
---@param commands table<string, any>
---@return string name, string[] rest
function arguments.find_command(words, commands)
  local rest, at = table.move(words, 1, #words, 1, {}), 1
  while rest[at] and rest[at]:find "^%-." do
    at = at + ((FLAGS[rest[at]:sub(3)] or {}).takes and 2 or 1)
  end
  return commands[rest[at]] and table.remove(rest, at) or "run", rest
end

---Takes the flag at the front of `rest`, with its value.
---@param rest string[]
---@param allowed table<string, true>
---@param given Arguments
local function take_flag(rest, allowed, given)
  local word = table.remove(rest, 1)
  local name, text = word:match "^([^=]*)=(.*)$"
  name = word == "-h" and "--help" or name or word
  if not allowed[name] then
    session.usage_error("unknown option %s; %s", check.quote(name), check.hint(name, allowed))
  end
  local flag, value = FLAGS[name:sub(3)], true ---@type table, any
  if flag.takes then
    value = text or (flag.repeats or not allowed[rest[1]]) and table.remove(rest, 1) or ""
    if value == "" then
      session.usage_error("%s needs %s", name, flag.takes)
    elseif flag.kind then
      value = flag.kind.accept(tonumber(value))
        or session.usage_error("%s must be %s, got %s", name, flag.kind.expects, check.show(value))
    end
  elseif text then
    session.usage_error("%s takes no value", name)
  end
  if flag.repeats then
    local values = given[name:sub(3)] or {}
    values[#values + 1] = value
    value = values
  end
  given[name:sub(3)] = value
end

---@param name string
---@param rest string[]
---@param command Command
---@return Arguments
function arguments.parse(name, rest, command)
  local given, allowed, seen = { settings = {} }, { ["--help"] = true }, {}
  for flag in command.flags:gmatch "%S+" do
    allowed["--" .. flag] = true
  end
  while rest[1] do
    if rest[1]:find "^%-." then
      take_flag(rest, allowed, given)
    else
      local word = table.remove(rest, 1)
      local key, text = word:match "^([%a_][%w_]*)=(.*)$"
      if
        #given < #command.operands and not (command.settings and key and not word:find "%.lua$")
      then
        given[#given + 1] = word
      elseif not command.settings then
        session.usage_error(
          "%s is one word too many for squishy %s; see squishy --help",
          check.quote(word),
          name
        )
      elseif not key then
        session.usage_error(
          "%s is not of the form name=value; see squishy --help",
          check.quote(word)
        )
      elseif seen[key] then
        session.usage_error("parameter '%s' is given twice", key)
      else
        seen[key], given.settings[#given.settings + 1] = true, { name = key, text = text }
      end
    end
  end
  return given
end

---@param name string
---@param given Arguments
---@param command Command
function arguments.require_operands(name, given, command)
  local missing = command.operands[#given + 1]
  if missing and not missing:find "^%[" then
    session.usage_error(
      "usage: squishy %s %s; see squishy --help",
      name,
      table.concat(command.operands, " ")
    )
  end
end

return arguments
