-- The command line.
local check = require "squishy.check"
local core = require "squishy.core"
local kinds = require "squishy.kinds"
local params = require "squishy.params"
local progress = require "squishy.progress"
local session = require "squishy.session"

local cli = {}

local USAGE = [[
usage: squishy run FILE [name=value ...] [options]

Runs a Lua scenario of 2D deformable particles. The word `run` may be left out.

  name=value     sets one of the scenario's parameters; seed=N is always accepted
  --out DIR      the folder for output (default: out/NAME, for NAME.lua)
  --threads N    the most threads to use (default: one a core)
  --quiet        no progress line and no summary
  --help         this text or, after FILE, the scenario's parameters

Exit status: 0 done, 1 the scenario or the simulation failed, 2 wrong usage, 128+n after signal n.
]]

local THREADS = kinds.integer(1, 1024)

---@type table<string, { takes?: string, apply: fun(value: string) }>
local FLAGS = {
  ["--out"] = {
    takes = "a folder",
    apply = function(folder)
      session.folder = folder
    end,
  },
  ["--threads"] = {
    takes = "a number",
    apply = function(text)
      local threads = THREADS.accept(tonumber(text))
      if not threads then
        session.usage_error("--threads must be %s, got %s", THREADS.expects, check.show(text))
      end
      core.set_threads(threads)
    end,
  },
  ["--quiet"] = {
    apply = function()
      session.quiet = true
    end,
  },
  ["--help"] = {
    apply = function()
      params.wants_help = true
    end,
  },
}

---Applies the flag at the front of `rest`, and takes it and its value off.
---@param rest string[]
local function take_flag(rest)
  local word = table.remove(rest, 1)
  local name, value = word:match "^([^=]*)=(.*)$"
  name = word == "-h" and "--help" or name or word
  local flag = FLAGS[name]
  if not flag then
    session.usage_error("unknown option %s; %s", check.quote(name), check.hint(name, FLAGS))
  elseif flag.takes then
    value = value or not FLAGS[rest[1]] and table.remove(rest, 1) or ""
    if value == "" then
      session.usage_error("%s needs %s", name, flag.takes)
    end
  elseif value then
    session.usage_error("%s takes no value", name)
  end
  flag.apply(value)
end

---@param rest string[]
local function read_arguments(rest)
  local command = nil
  session.folder = ""
  while rest[1] do
    if rest[1]:find "^%-." then
      take_flag(rest)
    else
      local word = table.remove(rest, 1)
      local name, value = word:match "^([%a_][%w_]*)=(.*)$"
      if word == "run" and not command and not session.scenario then
        command = word
      elseif not session.scenario and not (name and not word:find "%.lua$") then
        session.scenario = word
      elseif not name then
        session.usage_error(
          "%s is not of the form name=value; see squishy --help",
          check.quote(word)
        )
      elseif params.given[name] then
        session.usage_error("parameter '%s' is given twice", name)
      else
        params.given[name] = value
      end
    end
  end
end

---Adds the scenario's own calls to a message, where they say more than the message's own line.
---@param failure any
---@return string
local function describe_failure(failure)
  local ok, text = pcall(tostring, failure)
  local lines = { ok and text or "the scenario raised " .. check.show(failure) }
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if not frame or #lines > 8 then
      break
    end
    local place = ("%s:%d"):format(frame.source:sub(2), frame.currentline)
    if frame.source:find "^@" and not lines[1]:find(place:sub(-40) .. ":", 1, true) then
      lines[#lines + 1] = "  from " .. place
    end
  end
  return table.concat(lines, "\n")
end

local function summarise()
  for _, written in ipairs(session.quiet and {} or session.outputs) do
    if written.count > 0 then
      io.stderr:write(
        ("wrote %s (%d %s%s)\n"):format(
          written.path,
          written.count,
          written.unit,
          written.count == 1 and "" or "s"
        )
      )
    else
      io.stderr:write(
        ("wrote no %ss to %s: it needs 'every' and a run, or capture()\n"):format(
          written.unit,
          written.path
        )
      )
    end
  end
end

---@param path string
---@return integer status
local function run_scenario(path)
  local chunk, failure = loadfile(path, "t")
  if not chunk then
    io.stderr:write("squishy: ", failure, "\n")
    return 1
  end
  if session.folder == "" then
    session.folder = "out/" .. path:match("[^/]*$"):gsub("(.)%.[^.]*$", "%1")
  end
  package.path = session.here "?.lua" .. ";" .. package.path
  function _G.print(...)
    progress.clear()
    if not params.wants_help then
      print(...)
    end
  end
  params.prepare()
  local ok, message = xpcall(chunk, describe_failure)
  debug.sethook()
  if ok then
    session.begin_work()
    summarise()
  else
    io.stdout:flush()
    io.stderr:write(
      "squishy: ",
      core.signal() ~= 0 and "interrupted; what was written so far is complete" or message,
      "\n"
    )
  end
  return ok and 0 or 1
end

---@param arguments string[]
---@return integer status
function cli.main(arguments)
  read_arguments(arguments)
  if session.scenario then
    return run_scenario(session.scenario)
  elseif params.wants_help then
    io.stdout:write(USAGE)
    return 0
  end
  io.stderr:write(USAGE)
  return 2
end

return cli
