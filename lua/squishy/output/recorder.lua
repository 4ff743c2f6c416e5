-- What movies and logs share: when they write, how they go on after a resume, and the handle that a
-- scenario gets.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local schedule = require "squishy.run.schedule"
local session = require "squishy.base.session"
local world = require "squishy.model.world"

---@class RecorderPlace: Place
local RecorderWrites = class.calls("recorder", "writes")
---@class RecorderPlace
local RecorderAttaches = class.calls("recorder", "attaches")

local recorder = {}

local in_use = setmetatable({}, { __mode = "v" }) ---@type table<string, Recording> by path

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
---@param text string
function recorder.write_text(path, text)
  local file <close> = recorder.open(path)
  core.output_text(file, text)
end

---@class Recorder
---@field capture fun() writes a frame or row now
---@field close fun()

---@class Sink one format's part in a recording
---@field unit string what one capture makes
---@field grows? string the path of the file that each capture adds to
---@field ending? string with which that file ends after every capture
---@field piece? fun(index: integer): string the path of the file that a capture makes, counting from 0
---@field part? fun(index: integer, part: integer): string those of any more that it makes, counting from 1
---@field write fun(recording: Recording)
---@field sync? fun() brings a file of the sink's own onto the disk, for a checkpoint
---@field rewound? fun(recording: Recording)
---@field finish? fun(recording: Recording)

---@class Recording one in progress
---@field path string
---@field sink Sink
---@field tally Written
---@field file? Output
---@field count integer of captures so far
---@field memo table plain values that the sink keeps from one capture to the next
---@field closed? boolean
---@field timer? Callback
---@field last_open? RecordingMark from just before the top level closed it, until the next stage
local Recording = {}
Recording.__index = Recording

---@param text string
function Recording:append(text)
  local ending = self.sink.ending or ""
  core.output_text(self.file, text .. ending, self.count > 0 and #ending or 0)
end

---@class RecordingMark what a checkpoint keeps of a recording
---@field count integer
---@field memo table
---@field closed? boolean
---@field starting? boolean it has yet to capture the start of a run
---@field file? integer[]

---@return RecordingMark
function Recording:mark()
  if self.sink.sync and not self.closed then
    self.sink.sync()
  end
  return {
    count = self.count,
    memo = self.memo,
    closed = self.closed,
    starting = self.timer and self.timer.at_start or nil,
    file = self.file and not self.closed and self.count > 0 and { core.output_mark(self.file) }
      or nil,
  }
end

---Removes the frames that an earlier run wrote past those of this one.
function Recording:drop_later_pieces()
  local index = self.count
  while self.sink.piece and os.remove(self.sink.piece(index)) do
    local part = 1
    while self.sink.part and os.remove(self.sink.part(index, part)) do
      part = part + 1
    end
    index = index + 1
  end
end

---@param mark RecordingMark
function Recording:rewind(mark)
  self.count, self.memo, self.closed = mark.count, mark.memo, mark.closed
  if mark.file then
    core.output_rewind(self.file, self.sink.ending or "", table.unpack(mark.file))
  end
  if not self.closed then
    self:drop_later_pieces()
  end
  if self.sink.rewound then
    self.sink.rewound(self)
  end
end

function Recording:capture()
  self.sink.write(self)
  self.count = self.count + 1
  self.tally.count = self.count
  if self.count == 1 then
    self:drop_later_pieces()
  end
end

function RecorderWrites:capture()
  local recording = self.target
  if not recording or recording.closed then
    check.fail(
      "the recorder of %s has been closed",
      recording and check.quote(recording.path) or "this handle"
    )
  end
  ---@cast recording Recording
  recording:capture()
end

function RecorderAttaches:close()
  local recording, attachments = self.target, world.state(self.world).attachments
  if recording and not recording.closed then
    local _ <close> = recording.file
    in_use[recording.path] = nil
    if attachments then
      attachments:closing(recording)
    end
    recording.closed = true
    if recording.timer then
      schedule.cancel(self.world, recording.timer)
    end
    if recording.sink.finish then
      recording.sink.finish(recording)
    end
  end
end

---Captures when the next run starts and at every later multiple of `every`, if that is given.
---@param w World
---@param path string
---@param every? number
---@param sink Sink
---@return Recorder
function recorder.start(w, path, every, sink)
  local attachments = world.state(w).attachments
  local recording = setmetatable({ path = path, sink = sink, count = 0, memo = {} }, Recording)
  for _, other in ipairs { path, sink.piece and sink.piece(0) } do
    core.output_close(recorder.open(other))
  end
  -- Locking the output folder removed a killed run's drafts from it, but not from the frames' folder.
  local frames = sink.piece and sink.piece(0):match "^.*/"
  if session.scenario and frames and frames:find(session.folder .. "/", 1, true) == 1 then
    core.remove_drafts(frames)
  end
  recording.file = sink.grows and recorder.open(sink.grows)
  local mark = attachments and attachments:add_recording(recording)
  if mark then
    recording:rewind(mark)
  end
  recording.tally = session.note_output(path, sink.unit)
  recording.tally.count = recording.count
  if every and not recording.closed then
    recording.timer = schedule.every(w, every, function()
      recording:capture()
    end, not mark or mark.starting == true)
    recording.timer.rank = attachments and attachments:rank()
  end
  in_use[path] = not recording.closed and recording or nil
  return (class.handle("recorder", w, recording))
end

return recorder
