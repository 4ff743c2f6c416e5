-- What the command line has settled for this run, and the scenario's view of it.
local check = require "squishy.check"
local core = require "squishy.core"
local kinds = require "squishy.kinds"

---@class Session
---@field scenario? string the file being run
---@field folder string for output
---@field quiet boolean
---@field seed integer
---@field outputs Written[] the first few files
---@field before_work? fun() called once, before the first step or output
local session = { folder = "out", quiet = false, seed = 1, outputs = {} }

local LISTED_OUTPUTS = 12

local worlds_seeded = 0

---The seed and stream number for a world that names no seed.
---@return integer, integer
function session.next_stream()
  worlds_seeded = worlds_seeded + 1
  return session.seed, worlds_seeded
end

---Marks the point past which a scenario does real work.
function session.begin_work()
  local hook = session.before_work
  if hook then
    session.before_work = nil
    hook()
  end
end

---@alias Written { path: string, count: integer, unit: string }

---Lists a file for the summary at the end. The caller keeps the count up to date.
---@param path string
---@param unit string
---@return Written
function session.note_output(path, unit)
  local written = { path = path, count = 0, unit = unit }
  session.outputs[#session.outputs + 1] = #session.outputs < LISTED_OUTPUTS and written or nil
  return written
end

---@param folder string
---@param name string
---@return string
local function join(folder, name)
  return name:find "^/" and name or folder:gsub("/+$", "") .. "/" .. name
end

---A path in this run's output folder. The folders on the way to it are made.
---@param name string
---@return string
function session.out(name)
  local path = join(session.folder, check.value("sq.out", "name", name, kinds.path))
  core.make_folders(path)
  return path
end

---A path beside the scenario's file.
---@param name string
---@return string
function session.here(name)
  return join(
    (session.scenario or ""):match "^.*/" or ".",
    check.value("sq.here", "name", name, kinds.path)
  )
end

---Ends the program because its command line is wrong.
---@param message string
function session.usage_error(message, ...)
  io.stderr:write("squishy: ", message:format(...), "\n")
  os.exit(2)
end

return session
