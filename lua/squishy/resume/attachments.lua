-- What is attached to a resumable world: motions, callbacks and recorders. Functions cannot be saved,
-- so a checkpoint lists these, and a script that starts again is matched against the list.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local heap = require "squishy.base.heap"
local progress = require "squishy.base.progress"
local schedule = require "squishy.run.schedule"

---@class DriveMark a drive that was running or waiting; an empty one stands for a drive that is over
---@field start? number
---@field finish? number
---@field pivot? number[]
---@field running? boolean
---@field number? integer
---@field serial? integer
---@field rank? integer
---@field label? string

---@class AttachmentMarks
---@field drives table<string, DriveMark[]> by subject and kind
---@field drive_counts table<string, integer> of those attached at the top level
---@field over table<string, true> by key, the top level's callbacks that time alone does not show to be over
---@field by_number? table<integer, true> the same, as version 1 had it
---@field callbacks integer how many were waiting
---@field strays integer how many of those were not attached at the top level
---@field recordings table<string, RecordingMark>
---@field serial integer

---@class Attachments
---@field world World
---@field folder string of the checkpoint
---@field saved? AttachmentMarks what has yet to be matched
---@field stage number stages that are over, and a half while one is under way
---@field at_top? boolean the top level is attaching something
---@field inner? KeptCall the call that is being made elsewhere
---@field calls table<any, KeptCall> by serial or, for one that sets a property, by what it sets
---@field fresh table<any, KeptCall> those of them whose functions the tracker does not follow yet
---@field places table<string, Place> of handles, by name
---@field drive_counts table<string, integer>
---@field callbacks table<string, Callback> from the top level, by key
---@field recordings table<string, Recording>
---@field [any] any
local Attachments = {}
Attachments.__index = Attachments

local INNER = "\1" -- ends the key of a recording that the top level did not open
local REMEDY = "attach it at the top level of the script, after sq.resume and before the run"

---A checkpoint is data, and so cannot have a file written outside its own folder.
---@param key string
---@return boolean
local function is_within(key)
  return not (key:find "^/" or ("/" .. key):find "/%.%./")
end

---@param w World
---@return Attachments
function Attachments.of(w)
  local state = core.state(w)
  state.attachments = state.attachments
    or setmetatable({
      world = w,
      stage = -0.5,
      serial = 0,
      calls = {},
      fresh = {},
      places = setmetatable({}, { __mode = "v" }),
      drive_counts = {},
      callbacks = {},
      callback_counts = {},
      callback_count = 0,
      recordings = {},
      unkeyed = {},
      closed = {},
    }, Attachments)
  return state.attachments
end

---@param number integer
function Attachments:begin_stage(number)
  self.stage = number - 0.5
  for _, recording in ipairs(self.closed) do
    recording.last_open = nil
  end
  self.closed = {}
end

function Attachments:end_stage()
  self.stage = self.stage + 0.5
end

---Callbacks are called in the order of this, and then in the order in which they were attached.
---@return number
function Attachments:rank()
  return self.inner and self.inner.rank or self.stage
end

---@param d Drive
---@return string
function Attachments:key_of(d)
  return checkpoint.name_of(self.world, d.subject) .. " " .. d.driver.name
end

---@param marks DriveMark[]
---@param matches fun(mark: DriveMark): any
---@return DriveMark?
local function take(marks, matches)
  for i, mark in ipairs(marks) do
    if matches(mark) then
      return table.remove(marks, i)
    end
  end
end

---@param d Drive
---@param start? number as the script gave it
---@return DriveMark? mark nil if the drive is new
function Attachments:add_drive(d, start)
  local key = self:key_of(d)
  if self.inner then
    self.inner.thing, d.serial = d, self.inner.serial
    return self.saved
      and (
        take(self.saved.drives[key] or {}, function(mark)
          return mark.serial == d.serial
        end) or {}
      )
  elseif not self.at_top then
    return nil
  end
  d.number = (self.drive_counts[key] or 0) + 1
  self.drive_counts[key] = d.number
  if not self.saved then
    return nil
  end
  local marks, known = self.saved.drives[key] or {}, d.number <= (self.saved.drive_counts[key] or 0)
  local function by_number(mark)
    return mark.number == d.number or not known and not mark.number
  end
  local function by_times(mark) -- in a script that leaves out what is over
    return mark.start == start and mark.finish == d.finish and d.finish < math.huge
  end
  local over = known or d.finish <= self.world.time
  return take(marks, by_number) or take(marks, by_times) or over and {} or nil
end

---@param callback Callback
---@return boolean wanted false if it was over by the time of the checkpoint
function Attachments:add_callback(callback)
  callback.rank = self:rank()
  if self.inner then
    self.inner.thing = callback
  elseif self.at_top then
    local kind = ("%s %a"):format(callback.event or callback.list, callback.interval or callback.time or 0)
    local turn, saved = (self.callback_counts[kind] or 0) + 1, self.saved
    local key = kind .. " " .. turn
    self.callback_counts[kind], self.callback_count = turn, self.callback_count + 1
    self.callbacks[key], callback.known = callback, true
    callback.cancelled = saved and (saved.over[key] or saved.by_number and saved.by_number[self.callback_count])
  end
  return not callback.cancelled
end

---Recorders are known by their paths from the checkpoint's folder, so that the folder may be moved.
---@param path string
---@return string
function Attachments:key_of_path(path)
  return path:sub(1, #self.folder) == self.folder and path:sub(#self.folder + 1) or path
end

---@param recording Recording
---@return RecordingMark? mark to rewind to
function Attachments:add_recording(recording)
  if self.inner then
    assert(not self.saved or is_within(self:key_of_path(recording.path)), "the checkpoint is damaged")
    self.inner.thing = recording
  end
  if not self.at_top then
    self.unkeyed[recording.path] = recording
  end
  if not self.folder then
    return nil
  end
  local key = self:key_of_path(recording.path)
  local inner = key .. INNER
  while self.at_top and self.recordings[key] do
    self.recordings[key].last_open, key = nil, key .. "\0" -- the same path again
  end
  self.recordings[key] = self.at_top and recording or self.recordings[key]
  local marks = self.saved and self.saved.recordings or {}
  key = self.at_top and marks[key] and key or inner
  local mark = marks[key]
  marks[key] = nil
  return mark
end

---A recorder that the top level closes after its last run goes on if that run is made longer.
---@param recording Recording
function Attachments:closing(recording)
  if self.stage % 1 == 0 and self.unkeyed[recording.path] ~= recording then
    recording.last_open, self.closed[#self.closed + 1] = recording:mark(), recording
  end
end

---@param w World
---@return (Callback|Drive)[][] lists all that the world's callbacks and drives are in; the first two are heaps
local function lists_of(w)
  local s, drives = schedule.of(w), drive.of(w)
  return { s.timed, drives.waiting, s.each_step, s.periodic, s.listeners, drives.running }
end

---@return function[] functions that are attached
---@return integer waiting how many are callbacks of the script's
---@return integer strays how many of those a resumed script does not attach itself
function Attachments:functions()
  local functions, waiting, strays = {}, 0, 0
  for _, list in ipairs(lists_of(self.world)) do
    for _, item in ipairs(list) do
      functions[#functions + 1] = item.fn
      if item.fn and item.scripted then
        waiting, strays = waiting + 1, strays + (item.known and 0 or 1)
      end
    end
  end
  return functions, waiting, strays
end

---@param list Due[]
---@param is_heap boolean
---@return any[]
local function in_order_of_arrival(list, is_heap)
  local copy = table.move(list, 1, #list, 1, {})
  if is_heap then
    table.sort(copy, function(a, b)
      return a.order < b.order
    end)
  end
  return copy
end

---Puts a list back in the order that it had at the checkpoint. What is new goes last.
---@param list (Callback|Drive)[]
---@param is_heap boolean
local function put_in_order(list, is_heap)
  local items, place = in_order_of_arrival(list, is_heap), {}
  for i, item in ipairs(items) do
    place[item], list[i] = i, nil
  end
  table.sort(items, function(a, b)
    local first, second = a.rank or math.huge, b.rank or math.huge
    return first < second or first == second and place[a] < place[b]
  end)
  for _, item in ipairs(items) do
    (is_heap and heap.push or table.insert)(list, item)
  end
end

---@return AttachmentMarks marks, string? trouble what a resume could not attach
function Attachments:marks()
  local marks = { drives = {}, drive_counts = self.drive_counts, over = {}, recordings = {}, serial = self.serial }
  local drives = drive.of(self.world)
  marks.callbacks, marks.strays = select(2, self:functions())
  local seen, rank, trouble = {}, 0, nil
  for _, list in ipairs { drives.running, drives.waiting } do
    for _, d in ipairs(in_order_of_arrival(list, list == drives.waiting)) do
      if d.fn and not seen[d] then
        rank = rank + 1
        local key = self:key_of(d)
        seen[d], marks.drives[key] = true, marks.drives[key] or {}
        trouble = trouble or not (d.number or d.serial) and d.label .. " has a motion that the checkpoint cannot follow"
        table.insert(marks.drives[key], {
          start = d.start,
          finish = d.finish,
          pivot = d.pivot,
          running = d.running,
          number = d.number,
          serial = d.serial,
          rank = rank,
          label = d.label,
        })
      end
    end
  end
  for _, list in pairs(marks.drives) do
    table.sort(list, function(a, b)
      return a.start < b.start
    end)
  end
  local now = core.time(self.world)
  for key, callback in pairs(self.callbacks) do
    marks.over[key] = not callback.fn and not (callback.list == "timed" and callback.time < now) or nil
  end
  for key, recording in pairs(self.recordings) do
    marks.recordings[key] = not self.unkeyed[recording.path] and recording.last_open or recording:mark()
  end
  for path, recording in pairs(self.unkeyed) do
    local key = self:key_of_path(path)
    if recording.closed then
      self.unkeyed[path] = nil
    else
      marks.recordings[key .. INNER] = recording:mark()
      local outside = not is_within(key) or self.folder .. key ~= path
      trouble = trouble or outside and ("'%s' is recorded outside the checkpoint's folder"):format(key)
    end
  end
  return marks, trouble and trouble .. "; " .. REMEDY or nil
end

---@param key string of a recording that skipped work opened
---@return string? path nil if the top level has taken it over
function Attachments:path_to_reopen(key)
  if not self.saved.recordings[key .. INNER] then
    return nil
  elseif not is_within(key) then
    check.fail("sq.resume: %s is recorded outside the checkpoint's folder; %s", check.quote(key), REMEDY)
  end
  return self.folder .. key
end

---Attaches what skipped work had attached. Raises if the world still lacks something that it needs.
---@param calls table[]
---@param restorer Restorer
---@param fired? boolean the callbacks that were due at the checkpoint's time are not marked as over
function Attachments:settle(calls, restorer, fired)
  local saved = self.saved --[[@as AttachmentMarks]]
  self.serial = math.max(self.serial, saved.serial)
  if fired then
    schedule.of(self.world):skip_to(core.time(self.world))
  end
  for _, kept in ipairs(calls) do
    self:make_again(kept, restorer)
  end
  for i, list in ipairs(lists_of(self.world)) do
    put_in_order(list, i <= 2)
  end
  for _, key in ipairs(check.names(saved.drives)) do
    local mark = saved.drives[key][1]
    if mark then
      check.fail(
        "sq.resume: at time %.9g %s %s a function given to %s, starting at %.9g, and gets none again; %s",
        core.time(self.world),
        mark.label,
        mark.running and "was following" or "was waiting for",
        key:match "%a+$",
        mark.start,
        REMEDY
      )
    end
  end
  if saved.strays > 0 and select(2, self:functions()) < saved.callbacks then
    check.fail(
      "sq.resume: a callback that was attached in the builder, a callback or a `once` cannot be made again; %s",
      REMEDY
    )
  end
  for _, key in ipairs(check.names(saved.recordings)) do
    if not saved.recordings[key].closed then
      progress.warn(("%s is not recorded again, so it ends early"):format(check.quote((key:gsub("%c+$", "")))))
    end
  end
  for key, count in pairs(saved.drive_counts) do
    self.drive_counts[key] = math.max(self.drive_counts[key] or 0, count)
  end
  self.saved = nil
end

return Attachments
