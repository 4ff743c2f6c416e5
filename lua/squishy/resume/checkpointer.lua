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
local progress = require "squishy.base.progress"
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
---@field sources? table<string, integer> hashes of the script's files
---@field builder? integer a hash of its code
---@field uses? table<string, true>
---@field results? table<string, any>
---@field vector_path? string
---@field earlier_paths? string[]
---@field count? integer of the tracker's numbers
---@field size? integer of the journal
---@field mended? boolean the script has been edited since its first start
---@field late? string a variable that has changed at some time unknown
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
---@field sources table<string, integer>
---@field builder? integer
---@field saved_at number on the clock
---@field cost number seconds that the last save took
---@field longest number seconds that any work which cannot be saved midway has taken; 0 until some work is done
---@field postponed? Call[] new `once` calls, to be made at the checkpoint
---@field requested? boolean
---@field unsaved? boolean it has been used since the last save
---@field mended? boolean
---@field warned? boolean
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
    sources = sources.survey(),
    saved_at = core.clock(),
    cost = 0,
    longest = 0,
  }, Checkpointer)
  values.worlds[self.number], tracker.world, world.state(w).checkpointer = w, w, self
  self.attachments.folder, self.attachments.stage = path:match "^.*/" or "", 0
  return self
end

local FRAME = {}

function FRAME.__close(frame)
  Checkpointer.current = frame.outer
  if frame.owner then
    frame.owner.frame = nil
  end
end

---@param frame CallFrame
---@return CallFrame frame to be closed when the call is over
function Checkpointer.open(frame)
  frame.outer, Checkpointer.current = Checkpointer.current, frame
  if frame.owner then
    frame.owner.frame = frame
  end
  return setmetatable(frame, FRAME)
end

---@return boolean
function Checkpointer:at_top()
  return Checkpointer.current == nil or Checkpointer.current == self.level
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

---@param new table<any, Followed> what the checkpoint describes, though the tracker does not follow it yet
---@return table<table, integer>
function Checkpointer:shared_tables(new)
  local shared, seen, queue = {}, {}, {}
  local function visit(value)
    if type(value) == "table" and not seen[value] then
      local own = self.tracker.followed[value] or new[value]
      seen[value], shared[value], queue[#queue + 1] = true, own and own.id, not own and value or nil
    end
  end
  checkpoint.each_table(self.world, visit)
  for _, t in ipairs(queue) do -- the list grows as this goes on
    for _, item in next, t do
      visit(item)
    end
  end
  return shared
end

---@param complete boolean whether a resume can attach all that is attached
function Checkpointer:warn(complete)
  local coroutine = check.names(self.tracker.troubles)[1]
  if not self.warned and (coroutine or not complete) then
    self.warned = true
    local reason = coroutine
        and ("the coroutine %s was resumed by the builder, a callback or a `once`"):format(check.quote(coroutine))
      or "a motion or a recorder was attached where the checkpoint cannot follow; use the top level"
    progress.warn("--resume will be refused from here, since " .. reason)
  end
end

---@param finished? boolean
---@param at_stage? boolean the script stands where it will when it is back, and so can be compared
function Checkpointer:write(finished, at_stage)
  local started, tracker, within = core.clock(), self.tracker, self.frame and self.frame.stage
  local calls, delta, new, late
  if finished and not tracker.late then
    self.journal:add_delta(tracker:make_up())
    late = tracker.late
  end
  local function also(refer)
    calls = self.attachments:kept_calls(refer)
  end
  if within and within.begun then
    within.begun.idle_dt = world.state(self.world).run.idle_dt
  end
  if within then
    delta, new = tracker:leave(false, also)
  else
    delta, new = tracker:describe({}, false, false, also)
  end
  local marks, complete = self.attachments:marks()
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
    shared = self:shared_tables(new),
    digests = at_stage and variables.digests(self.attachments:functions()) or nil,
    sources = self.sources,
    builder = self.builder,
    parameters = session.parameters,
    uses = tracker.uses,
    results = result.row(),
    vector_path = select(2, core.machine()),
    earlier_paths = provenance.earlier_paths,
    late = late,
    mended = self.mended,
    finished = finished,
    watched = session.checkpoints == "replace" or nil,
  }
  core.save(self.world, self.path, checkpoint.script_state(self.world, "sq.resume", saved))
  self.saved_at, self.cost, self.requested, self.unsaved =
    core.clock(), core.clock() - started, false, false
  if not finished then
    self:warn(complete)
  end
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

---@param usual_seconds number
---@param in_run? boolean
---@return boolean due, boolean late whether the deadline is near
function Checkpointer:is_due(usual_seconds, in_run)
  local now = core.clock()
  local late = self.longest > 0
    and now + 2 * self.cost + (in_run and 0 or self.longest) > session.deadline
  return self.requested
    or late
    or select(2, core.signal()) ~= 0
    or now - self.saved_at >= (self.seconds or math.max(usual_seconds, WORK_PER_SAVE * self.cost)),
    late
end

---Saves, and ends the program if a signal or the deadline asks for that.
---@param late boolean
function Checkpointer:save_and_yield(late)
  local held = select(2, core.signal()) ~= 0
  self:save()
  if held then
    session.saved_at_time = core.time(self.world)
    core.hold_signals(false)
    core.poll()
  elseif late then
    os.exit(session.OUT_OF_TIME)
  end
end

function Checkpointer:between_steps()
  if self:run_begun() and Checkpointer.current == self.frame then
    self.longest = math.max(self.longest, 1e-9)
    local due, late = self:is_due(SECONDS_IN_RUNS, true)
    if due then
      self:save_and_yield(late)
    end
  end
end

function Checkpointer:between_legs()
  local frame = self.frame --[[@as CallFrame]]
  self.longest = math.max(self.longest, core.clock() - frame.stepped_at, 1e-9)
  local due, late = self:is_due(SECONDS_IN_RUNS)
  if due then
    self:save_and_yield(late)
  end
  frame.stepped_at = core.clock()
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
      self.journal:add_delta(tracker:describe({}, false, true, function(refer)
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
    local _ <close> = setmetatable({}, {
      __close = function(_, failure)
        if frame.tracker then
          self:note_changes()
        end
        finish(results or { n = 0, failure = failure or "failed" })
      end,
    })
    local _ <close> = Checkpointer.open(frame)
    self.unsaved = true
    results = table.pack(call.method(call.object, table.unpack(call.args, 1, call.args.n)))
  end
  return table.unpack(results, 1, results.n)
end

local EVENTFUL = { ["cell:divide"] = true, ["cell:merge"] = true }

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
  local page, full = journal.page, journal:is_full()
  call.turn = #(page.calls[call.key] or {}) + 1
  call.name = ("%d %s %d"):format(#journal.stages + 1, call.key, call.turn)
  local follows = not full and (call.has_function or call.role == "writes" or self:is_heard(call))
  if follows or not full and call.hands_over then
    tracker.given[call.name] = call.args
    journal:add_delta(follows and tracker:enter() or not follows and tracker:take_in {} or nil)
  end
  self.attachments.at_top = call.role == "attaches"
  return self:perform({ owner = self, tracker = follows and tracker or nil }, call, function(entry)
    self.attachments.at_top, entry.code = false, call.code
    if not entry.failure then
      self.attachments:made_at_top(call, entry[1])
    end
    if not full or call.role == "creates" or call.role == "changes" then
      page.changes = page.changes + (call.changes and 1 or 0)
      journal:add_call(call.key, self:encode(entry, call))
    end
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
  local _ <close> = holds
      and setmetatable({}, {
        __close = function()
          core.hold_signals(false)
        end,
      })
    or nil
  if holds then
    core.hold_signals(true)
  end
  local frame, due, late = { owner = self, tracker = self.tracker, stage = stage }, false, false
  local results = table.pack(
    self:perform(frame, call, function(entry)
      local unbroken = stage.begun and 0 or core.clock() - (frame.stepped_at or started)
      self.longest, stage.state, stage.earlier = math.max(self.longest, unbroken, 1e-9), nil, nil
      due, late = self:is_due(SECONDS_BETWEEN_STAGES)
      journal:add_delta(due and self.tracker:make_up() or nil)
      stage.stopped = stage.begun
          and entry[1]
          and entry[1].reason == "stop"
          and core.time(self.world)
        or nil
      stage.entry = journal:count(self:encode(entry, call))
      journal:end_page(stage)
      self.attachments:end_stage()
    end)
  )
  if due then
    self:save_and_yield(late)
  end
  return table.unpack(results, 1, results.n)
end

return Checkpointer
