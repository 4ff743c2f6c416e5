-- What movies and logs share: when they write, and the handle that a scenario gets.
local check = require "squishy.check"
local core = require "squishy.core"
local schedule = require "squishy.schedule"
local session = require "squishy.session"

local recorder = {}

local in_use = setmetatable({}, { __mode = "v" }) ---@type table<string, Recorder> by path

core.metatables["squishy.output"].__close = core.output_close

---Opens a file, which is not touched until something is written to it.
---@param path string
---@return Output
function recorder.open(path)
  session.begin_work()
  if in_use[path] then
    collectgarbage() -- the recorder may belong to a world that is gone
  end
  if in_use[path] then
    check.fail("%s is already being recorded; close() that recorder first", check.quote(path))
  end
  return core.output(path)
end

---Writes a whole file at once.
---@param path string
---@param write fun(file: Output)
function recorder.write_file(path, write)
  local file <close> = recorder.open(path)
  write(file)
end

---@class Recorder
---@field capture fun() writes a frame or row now
---@field close fun()

---@class Sink
---@field path string
---@field unit string what one capture makes
---@field write fun(index: integer) counting from 0
---@field finish fun(count: integer)

---Captures when the next run starts and at every later multiple of `every`, if that is given.
---@param w World
---@param every? number
---@param sink Sink
---@return Recorder
function recorder.start(w, every, sink)
  local tally, handle, open, timer = session.note_output(sink.path, sink.unit), {}, true, nil
  function handle.capture()
    if not open then
      check.fail("the recorder of %s has been closed", check.quote(sink.path))
    end
    sink.write(tally.count)
    tally.count = tally.count + 1
  end
  function handle.close()
    if open then
      open, in_use[sink.path] = false, nil
      if timer then
        timer.cancel()
      end
      sink.finish(tally.count)
    end
  end
  timer = every and schedule.every(w, every, function()
    handle.capture()
  end, true)
  in_use[sink.path] = handle
  return check.strict(handle, "a recorder")
end

return recorder
