-- squishy run: one scenario, in this process.
local check = require "squishy.base.check"
local core = require "squishy.core"
local files = require "squishy.base.files"
local params = require "squishy.base.params"
local progress = require "squishy.base.progress"
local provenance = require "squishy.resume.provenance"
local required = require "squishy.base.required"
local session = require "squishy.base.session"

local run = {}

local STDIN = "stdin" -- the name of a scenario that is read from there

---Adds the scenario's own calls to a message, where they say more than the message's own line.
---@param failure any
---@return string
function run.describe_failure(failure)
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
    local count, unit = written.count, written.unit
    io.stderr:write(
      count > 0
          and ("wrote %s (%d %s%s)\n"):format(written.path, count, unit, count == 1 and "" or "s")
        or ("wrote no %ss to %s: it needs 'every' and a run, or capture()\n"):format(
          unit,
          written.path
        )
    )
  end
  if session.more_outputs and not session.quiet then
    io.stderr:write "wrote more files, which are not listed\n"
  end
end

---@param given Arguments
---@return string
function run.folder(given)
  return given.out or ("out/" .. (given[1] == "-" and STDIN or files.stem(given[1])))
end

---@param path string "-" for standard input
---@return string text, function? chunk, string? failure
local function compile(path)
  if path ~= "-" then
    local chunk, failure = loadfile(path, "t")
    return files.read(path) or "", chunk, failure
  end
  local text, reason = io.stdin:read "a"
  if not text or not text:find "%S" then
    error("there is no scenario on standard input" .. (reason and ": " .. reason or ""), 0)
  end
  local code = text:gsub("^\xEF\xBB\xBF", ""):gsub("^#[^\n]*", "") -- as loadfile does
  return text, load(code, "@" .. STDIN, "t")
end

---Readies the session for a scenario, and compiles it.
---@param given Arguments
---@return function
local function load_scenario(given)
  session.scenario = given[1] == "-" and STDIN or given[1]
  session.folder, session.quiet = run.folder(given), given.quiet == true
  local text, chunk, failure = compile(given[1])
  session.text, session.describe = text, provenance.write
  package.path = session.here "?.lua" .. ";" .. package.path
  required.install()
  params.prepare()
  if
    not chunk
    and not core.real_path(given[1])
    and core.bundled(("scenarios/%s.lua"):format(files.stem(given[1])))
  then
    failure = ("%s; for the bundled scenario, first: squishy new FILE --from %s"):format(
      failure,
      files.stem(given[1])
    )
  end
  return chunk or error(failure, 0)
end

---Runs the scenario as far as its sq.params, with its printing turned off.
---@param given Arguments
---@return table<string, Declaration>
function run.declarations(given)
  local found
  function params.inspect(declarations)
    found = declarations
    error("the parameters are known", 0)
  end
  function _G.print() end
  local chunk = load_scenario(given)
  local ok, message = xpcall(function()
    chunk()
    session.settle_parameters()
  end, run.describe_failure)
  return found or error(not ok and message or "the scenario hides its parameters", 0)
end

---@param given Arguments
function run.print_help(given)
  local declarations = run.declarations(given)
  local names, settings, width = check.names(declarations), {}, 0
  for i, name in ipairs(names) do
    settings[i] = ("%s=%s"):format(name, declarations[name].default)
    width = math.max(width, #settings[i])
  end
  io.stdout:write(
    ("usage: squishy run %s [name=value ...] [options]\n\nparameters, with their defaults:\n"):format(
      given[1]
    )
  )
  for i, name in ipairs(names) do
    local line = "  "
      .. settings[i]
      .. (" "):rep(width - #settings[i] + 2)
      .. declarations[name].help
    io.stdout:write(line:gsub(" +$", ""), "\n")
  end
end

---@return string
local function interruption()
  return session.saved_at_time
      and ("interrupted; saved at time %.9g, so go on with --resume"):format(session.saved_at_time)
    or "interrupted; what was written so far is complete"
end

---Raises if the scenario fails.
---@param given Arguments
function run.scenario(given)
  for _, setting in ipairs(given.settings) do
    params.given[setting.name] = setting.text
  end
  if given.threads then
    core.set_threads(given.threads)
  end
  function _G.print(...)
    progress.clear()
    print(...)
  end
  local chunk = load_scenario(given)
  local ok, message = xpcall(function()
    chunk()
    session.settle_parameters()
    if given.out then -- a folder that was asked for says what ran, even if nothing else is written
      session.out "."
    end
  end, run.describe_failure)
  debug.sethook()
  io.stdout:flush()
  local failure = session.finish(ok)
  if not ok or failure then
    failure = core.signal() ~= 0 and interruption() or message or failure
    if session.has_folder() then
      pcall(provenance.note_state, session, false, failure) -- the disk may be why it failed
    end
    error(failure, 0)
  elseif session.has_folder() then
    provenance.note_state(session, true)
  end
  summarise()
end

---@type Command
run.command = {
  flags = "out threads quiet resume profile",
  operands = { "FILE" },
  settings = true,
  main = function(given)
    if given.help then
      return run.print_help(given)
    end
    session.checkpoints = given.resume and "resume" or "protect"
    local _ <close> = given.profile and require("squishy.cli.profile").start() or nil
    run.scenario(given)
    if given.resume and not session.resumable then
      progress.warn "the scenario does not call sq.resume, so it ran from its start in spite of --resume"
    end
  end,
}

---One run of a sweep, with the seconds that it may take.
---@type Command
run.member = {
  flags = "out threads time",
  operands = { "FILE" },
  settings = true,
  main = function(given)
    core.follow_parent()
    require("squishy.cli.changes").record(given.out)
    session.deadline, given.quiet = core.clock() + (tonumber(given.time) or math.huge), true
    run.scenario(given)
  end,
}

return run
