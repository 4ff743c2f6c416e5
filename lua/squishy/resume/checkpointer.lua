-- Keeps a resumable world saved, and writes the journal of its script.
--
-- A script's top level is a series of stages (its runs, minimisations, `once` calls and checkpoints)
-- with other calls between them. Until a resumed script is back at the checkpoint, replay.lua
-- answers them all from the journal.
local Attachments = require "squishy.resume.attachments"
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local codec = require "squishy.base.codec"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local outside = require "squishy.base.outside"
local provenance = require "squishy.resume.provenance"
local result = require "squishy.resume.result"
local session = require "squishy.base.session"
local sources = require "squishy.resume.sources"
local values = require "squishy.resume.values"
local variables = require "squishy.resume.variables"
local world = require "squishy.model.world"

local SECONDS_IN_RUNS, SECONDS_BETWEEN_STAGES = 60, 1
local WORK_PER_SAVE = 20 -- by default, saving takes at most this part of the time

---@class Progress what a checkpoint holds of its script
---@field stages string[] those that are over, encoded
---@field page string the journal's last
---@field within? Stage the run or protocol that it was saved in
---@field delta string what that had done to the variables so far
---@field calls KeptCall[] to be made again
---@field attachments AttachmentMarks
---@field shared table<table, integer> the world's tables that the script holds too, with their numbers
---@field parameters table<string, any>
---@field finished? boolean
---@field watched? boolean saved under `squishy watch`, which may replace it
---@field digests? table<string, integer> of the script's variables
---@field files? table<string, integer> hashes of the script's files
---@field sources? table<string, integer> the same in version 2, by the last part of each path
---@field builder_text? integer a hash
---@field inputs? table<string, integer> hashes of the files that the top level has read
---@field answers? table<string, integer> that it has had from the outside
---@field uses? table<string, true>
---@field results? table<string, any>
---@field vector_path? string
---@field earlier_paths? string[]
---@field count? integer of the tracker's numbers
---@field size? integer of the journal
---@field mended? boolean the script has been edited since its first start
---@field late? string in version 2, a variable that has changed at some time unknown
---@field version1? boolean

---@class CallFrame a top-level call that is being made
---@field owner? Checkpointer nil for a builder
---@field tracker? Tracker set if it is following the call
---@field stage? Stage
---@field claimed? boolean by the stage's own protocol, so that one within it is not saved
---@field stepped_at? number on the clock, when that protocol's last leg ended
---@field outer? CallFrame

---@class Checkpointer
---@field world World
---@field number integer among the script's resumable worlds
---@field path string
---@field seconds? number between saves, if the script chose
---@field level? CallFrame the one that called sq.resume, which is this world's top level
---@field frame? CallFrame its own call in progress
---@field journal Journal
---@field tracker Tracker
---@field attachments Attachments
---@field replay? Replay set on the way back to the checkpoint
---@field builder? integer
---@field saved_at number on the clock
---@field cost number seconds that the last save took
---@field longest number seconds that any work which cannot be saved midway has taken
---@field postponed? Call[] new `once` calls, to be made at the checkpoint
---@field requested? boolean
---@field unsaved? boolean it has been used since the last save
---@field mended? boolean
local Checkpointer = {
  current = nil, ---@type CallFrame? the innermost
}
Checkpointer.__index = Checkpointer

---@param w World
---@param path string
---@param seconds? number
---@param tracker Tracker
---@param journal Journal
---@return Checkpointer
function Checkpointer.new(w, path, seconds, tracker, journal)
  local self = setmetatable({
    world = w,
    number = #values.worlds + 1,
    path = path,
    seconds = seconds,
    level = Checkpointer.current,
    journal = journal,
    tracker = tracker,
    attachments = Attachments.of(w),
    saved_at = core.clock(),
    cost = 0,
    longest = 0,
  }, Checkpointer)
  values.worlds[self.number], tracker.world, world.state(w).checkpointer = w, w, self
  self.attachments.folder, self.attachments.stage = path:match "^.*/" or "", 0
  return self
end

---@param frame CallFrame
---@return table guard to be closed when the call is over
function Checkpointer.open(frame)
  local owner = frame.owner or {}
  frame.outer, Checkpointer.current, owner.frame, outside.in_call = Checkpointer.current, frame, frame, true
  return values.on_close(function()
    Checkpointer.current, owner.frame, outside.in_call = frame.outer, nil, frame.outer ~= nil
  end)
end

---@return boolean
function Checkpointer:at_top()
  return (Checkpointer.current == nil or Checkpointer.current == self.level) and not self.journal.full
end

---Where the run that is being started began, if that was before the checkpoint.
---@return { time: number?, steps: integer?, idle_dt: number? }?
function Checkpointer:run_begun()
  return self.frame and self.frame.stage and self.frame.stage.begun
end

---The state of a protocol that the top level has called: the checkpoint's, or else a new one.
---@param begin fun(earlier?: table): table
---@return table? state nil for a protocol within other work, which is not saved midway
function Checkpointer:protocol_state(begin)
  local frame = self.frame
  local stage = frame and frame == Checkpointer.current and not frame.claimed and frame.stage
  if frame and stage and stage.options then
    frame.claimed, frame.stepped_at = true, core.clock()
    stage.state = stage.state or begin(stage.earlier)
    stage.earlier = nil
    return stage.state
  end
end

---@param finished? boolean
---@param at_stage? boolean the script stands where it will when it is back, and so can be compared
function Checkpointer:write(finished, at_stage)
  if self.journal.full then
    return
  end
  local started, tracker, within = core.clock(), self.tracker, self.frame and self.frame.stage
  local calls, delta, new
  local function also(refer)
    calls = self.attachments:kept_calls(refer)
  end
  if within and within.begun then
    within.begun.idle_dt = world.state(self.world).run.idle_dt
  end
  if within then
    delta, new = tracker:leave(false, also)
  else
    delta, new = tracker:describe({}, false, also)
  end
  local marks, trouble = self.attachments:marks()
  trouble = tracker.trouble or trouble or not finished and disk.trouble or nil
  if trouble then
    check.fail("sq.resume: the run is stopped now, since it could not be resumed later: %s", trouble)
  end
  local shared = {}
  values.each_table(self.world, function(t)
    shared[t] = (tracker.followed[t] or new[t] or {}).id
    return shared[t]
  end)
  ---@type Progress
  local saved = {
    stages = self.journal.stages,
    page = assert(codec.encode(self.journal.page)),
    size = self.journal.size,
    within = within,
    delta = assert(codec.encode(delta)),
    count = tracker.count,
    calls = calls,
    attachments = marks,
    shared = shared,
    digests = at_stage and variables.digests(self.attachments:functions()) or nil,
    files = sources.hashes(),
    builder_text = self.builder,
    inputs = disk.inputs(),
    answers = outside.answers,
    parameters = session.parameters,
    uses = tracker.uses,
    results = result.row(),
    vector_path = select(2, core.machine()),
    earlier_paths = provenance.earlier_paths,
    mended = self.mended,
    finished = finished,
    watched = session.checkpoints == "replace" or nil,
  }
  if self.journal:has_room(#saved.delta) then
    core.save(self.world, self.path, checkpoint.script_state(self.world, "sq.resume", saved))
  end
  self.saved_at, self.cost, self.requested, self.unsaved = core.clock(), core.clock() - started, false, false
end

---Saves the script's other worlds too, since one world's callbacks may use another.
function Checkpointer:save()
  for _, w in ipairs(values.worlds) do
    local other = world.state(w).checkpointer --[[@as Checkpointer]]
    if other ~= self and other.unsaved and not (other.frame or other.replay) then
      other:write()
    end
  end
  self:write(nil, true)
end

---Saves if that is due, and ends the program if a signal or the deadline asks for that.
---@param usual_seconds number
---@param unbroken number seconds that the work since the last chance to save has taken
function Checkpointer:offer_save(usual_seconds, unbroken)
  self.longest = math.max(self.longest, unbroken)
  local now, held = core.clock(), select(2, core.signal()) ~= 0
  local late = now + 2 * self.cost + (self:run_begun() and 0 or self.longest) > session.deadline
  local due = now - self.saved_at >= (self.seconds or math.max(usual_seconds, WORK_PER_SAVE * self.cost))
  if due or late or held or self.requested or self.tracker.trouble or disk.trouble then
    self:save()
  end
  if held then
    session.saved_at_time = not self.journal.full and core.time(self.world) or nil
    core.hold_signals(false)
    core.poll()
  elseif late and not self.journal.full then
    os.exit(session.OUT_OF_TIME)
  end
end

function Checkpointer:between_steps()
  if self:run_begun() and Checkpointer.current == self.frame then
    self:offer_save(SECONDS_IN_RUNS, 0)
  end
end

function Checkpointer:between_legs()
  self:offer_save(SECONDS_IN_RUNS, core.clock() - self.frame.stepped_at)
  self.frame.stepped_at = core.clock()
end

function Checkpointer:request()
  self.requested = true
  world.rescheduled(self.world)
end

---@param entry Entry
---@param call Call
---@return string
function Checkpointer:encode(entry, call)
  local tracker, lends = self.tracker, call.role == "lends" -- such a table is followed, not copied
  local function name_of(value)
    local name = values.name_of(value, self.world)
    if not name and not tracker.followed[value] then
      self.journal:add_delta(tracker:describe({}, true, function(refer)
        refer(value, call.what)
      end))
    end
    return name or ("#" .. tracker.followed[value].id)
  end
  if lends and type(entry[1]) == "table" then
    entry = { n = 1, lent = name_of(entry[1]) }
  end
  local bytes = assert(codec.encode(entry, name_of))
  if #self.journal.page.deltas > 0 then
    return bytes .. ("<I4c1"):pack(#self.journal.page.deltas, "+")
  end
  return bytes .. "."
end

---After a call that the tracker followed.
function Checkpointer:note_changes()
  self.journal:add_delta(self.tracker:leave(true, function(refer)
    self.attachments:kept_calls(refer, true)
  end))
end

---Makes a call, and hands what came of it to `finish`, though that be an error.
---@param frame CallFrame
---@param call Call
---@param finish fun(entry: Entry)
---@return any ...
function Checkpointer:perform(frame, call, finish)
  local results
  do
    local _ <close> = values.on_close(function(_, failure)
      if frame.tracker then
        self:note_changes()
      end
      finish(results or { n = 0, failure = failure or "failed" })
    end)
    local _ <close> = Checkpointer.open(frame)
    self.unsaved = true
    results = table.pack(call.method(call.object, table.unpack(call.args, 1, call.args.n)))
  end
  return table.unpack(results, 1, results.n)
end

local EVENTFUL = { ["cell:divide"] = true, ["cell:merge"] = true }

-- These only put a function by, so the next look is soon enough for it.
local DEFERRING = { ["world:at"] = true, ["world:every"] = true, ["world:on"] = true, ["world:on_step"] = true }

---Whether a call may run the script's listeners.
---@param call Call
---@return boolean
function Checkpointer:is_heard(call)
  local schedule = world.state(self.world).schedule
  return EVENTFUL[call.what] and schedule ~= nil and schedule.listeners[1] ~= nil
end

---A top-level call that is no stage.
---@param call Call
---@return any ...
function Checkpointer:record(call)
  local journal, tracker = self.journal, self.tracker
  local page = journal.page
  call.name = ("%d %s %d"):format(#journal.stages + 1, call.key, #(page.calls[call.key] or {}) + 1)
  local follows = not DEFERRING[call.what] and (call.has_function or call.role == "writes" or self:is_heard(call))
  tracker.given[call.name] = call.gives and call.args or nil
  journal:add_delta(follows and tracker:enter() or call.hands_over and tracker:take_in {} or nil)
  self.attachments.at_top = call.role == "attaches"
  return self:perform({ owner = self, tracker = follows and tracker or nil }, call, function(entry)
    self.attachments.at_top, entry.text = false, call.text
    if not entry.failure then
      self.attachments:made_at_top(call, entry[1])
    end
    page.changes = page.changes + (call.changes and 1 or 0)
    journal:add_call(call.key, self:encode(entry, call))
  end)
end

---A stage. In a run or a protocol, signals wait until the step and its callbacks are over, and it is saved.
---@param call Call
---@param stage Stage
---@param entered? boolean the tracker has entered it already
---@return any ...
function Checkpointer:record_stage(call, stage, entered)
  local journal, started = self.journal, core.clock()
  if not entered then
    self.tracker.given[#journal.stages + 1 .. " stage"] = call.has_function and call.args or nil
    journal:add_delta(self.tracker:enter())
  end
  self.attachments:begin_stage(#journal.stages + 1)
  for _, once in ipairs(self.postponed or {}) do
    local _ <close> = Checkpointer.open { owner = self, tracker = self.tracker }
    once.method(once.object, table.unpack(once.args, 1, once.args.n))
  end
  self.postponed = nil
  local holds = (stage.begun or stage.options) and not Checkpointer.current
  local _ <close> = holds and values.on_close(function()
    core.hold_signals(false)
  end)
  if holds then
    core.hold_signals(true)
  end
  local frame = { owner = self, tracker = self.tracker, stage = stage }
  local results = table.pack(self:perform(frame, call, function(entry)
    stage.state, stage.earlier = nil, nil
    stage.stopped = stage.begun and entry[1] and entry[1].reason == "stop" and core.time(self.world) or nil
    stage.entry = journal:count(self:encode(entry, call))
    journal:end_page(stage)
    self.attachments:end_stage()
  end))
  self:offer_save(SECONDS_BETWEEN_STAGES, stage.begun and 0 or core.clock() - (frame.stepped_at or started))
  return table.unpack(results, 1, results.n)
end

return Checkpointer
