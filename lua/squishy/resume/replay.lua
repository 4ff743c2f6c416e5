-- Leads a script that starts again back to its checkpoint.
--
-- The world is the checkpoint's from the start. So the script's calls are not made: each gives what
-- the journal says that it gave, and does to the script's variables what it did. Only functions and
-- files are attached afresh.
local Checkpointer = require "squishy.resume.checkpointer"
local Journal = require "squishy.resume.journal"
local Restorer = require "squishy.resume.restore"
local check = require "squishy.base.check"
local result = require "squishy.resume.result"
local schedule = require "squishy.run.schedule"
local sources = require "squishy.resume.sources"
local values = require "squishy.resume.values"

---@class Replay
---@field owner Checkpointer
---@field saved Progress
---@field stages Stage[]
---@field restorer Restorer
---@field number integer of the page at hand
---@field page Page
---@field applied integer of its deltas
---@field turns table<string, integer> of its calls, by key
---@field changes integer of its changes that have been met
---@field edited boolean
---@field unmatched table<string, Role> calls that the journal does not have
---@field longer? boolean the last run is asked to go further
---@field other_options? string the unfinished protocol, if its options have changed
---@field data? integer a digest of the tables of a checkpoint of version 1
local Replay = {}
Replay.__index = Replay

---@param owner Checkpointer
---@param saved Progress
function Replay.start(owner, saved)
  local self = setmetatable({
    owner = owner,
    saved = saved,
    restorer = Restorer.new(owner.tracker),
    stages = {},
    unmatched = {},
    edited = sources.are_edited(saved),
    data = saved.version1 and Replay.digest_of_data(owner.world) or nil,
  }, Replay)
  owner.replay, owner.attachments.saved, owner.tracker.uses = self, saved.attachments, saved.uses or {}
  owner.attachments.edited, result.replays = self.edited, result.replays + 1
  for number, bytes in ipairs(saved.stages) do
    self.stages[number] = Journal.decode(bytes)
  end
  owner.mended = self.edited
  self:turn_to(1)
  self:apply_through(self.page.built or self.page.partial and 1 or 0)
  self:arrive()
end

---@param number integer
function Replay:turn_to(number)
  local stage = self.stages[number]
  self.number, self.page = number, Journal.decode(stage and stage.page or self.saved.page)
  self.applied, self.changes, self.turns = 0, 0, {}
  self.owner.attachments.stage = number - 1
end

---@param last integer
function Replay:apply_through(last)
  while self.applied < math.min(last, #self.page.deltas) do
    self.applied = self.applied + 1
    local delta = Journal.decode(self.page.deltas[self.applied])
    if self.at_stage and not delta.found then
      self.restorer:find_missing()
    end
    self.restorer:apply(delta)
  end
end

---Does all that is left of the page.
---@param call? Call the stage that ends it
function Replay:finish_page(call)
  self.owner.tracker.given[self.number .. " stage"], self.at_stage = call and call.args, true
  self:apply_through(math.maxinteger)
  self.restorer:find_missing()
  self.at_stage = false
end

---@param bytes string
---@return Entry
function Replay:entry(bytes)
  local through = bytes:sub(-1) == "+" and ("<I4"):unpack(bytes, #bytes - 4)
  self:apply_through(through or 0)
  local function named(name)
    local id = math.tointeger(tonumber(name:match "^#(%d+)" or ""))
    return id and (self.restorer.objects[id] or values.stand_in "a result") or values.named(name, self.owner.world)
  end
  local entry = Journal.decode(bytes:sub(1, through and -6 or -2), named)
  entry[1] = entry.lent and named(entry.lent) or entry[1]
  return entry
end

---@param entry Entry
---@return any ...
local function give(entry)
  if entry.failure then
    error(entry.failure, 0)
  end
  return table.unpack(entry, 1, entry.n)
end

---Whether nothing that the checkpoint holds is still to come.
---@return boolean
function Replay:is_through()
  return self.number > #self.stages and not self.saved.within and self.changes >= self.page.changes
end

---Ends the replay if the checkpoint was saved right here.
function Replay:arrive()
  if self:is_through() and (self.saved.version1 or not next(self.page.calls)) then
    self:finish(nil, true)
  end
end

---@param call Call
---@return any ...
function Replay:make(call)
  local _ <close> = Checkpointer.open { owner = self.owner }
  return call.method(call.object, table.unpack(call.args, 1, call.args.n))
end

---What is attached to a member may be over and the member gone; settle() misses it if it is not.
---@param call Call
---@param known boolean
---@return any ...
function Replay:attach(call, known)
  local attachments = self.owner.attachments
  if known and call.property then
    return nil -- the checkpoint knows whether it still stands
  end
  attachments.at_top = true
  local ok, handle = pcall(self.make, self, call)
  attachments.at_top = false
  if ok then
    attachments:made_at_top(call, handle)
    return handle
  elseif not known or call.object == self.owner.world then
    error(handle, 0)
  end
end

---@param call Call
---@param entry Entry
---@return Entry
function Replay:unless_rewritten(call, entry)
  local rewritten = entry.text and entry.text ~= call.text
  if rewritten and call.role == "creates" then
    check.fail(
      "%s: its function has been edited since the checkpoint was saved; put it back as it was, and make "
        .. "the change in a new world:once",
      call.what
    )
  elseif rewritten then
    self.unmatched[call.what] = call.role
  end
  return entry
end

---A top-level call that is no stage.
---@param call Call
---@return any ...
function Replay:answer(call)
  local page, key = self.page, call.key
  key = not page.calls[key] and page.partial and call.role == "reads" and call.old_key or key
  local turn = (self.turns[key] or 0) + 1
  local bytes = page.calls[key] and page.calls[key][turn]
  if not bytes and self:is_through() and (call.changes or call.role == "attaches" or call.role == "writes") then
    self:finish()
    return self.owner:record(call)
  end
  self.turns[key], call.name = turn, ("%d %s %d"):format(self.number, key, turn)
  self.owner.tracker.given[call.name] = call.gives and call.args or nil
  self.changes = self.changes + (bytes and call.changes and 1 or 0)
  if not (bytes or page.partial or self:is_through()) and call.role ~= "writes" then
    self.unmatched[call.what] = self.unmatched[call.what] or call.role
  end
  if call.role == "attaches" then
    local results = table.pack(pcall(self.attach, self, call, bytes ~= nil))
    local entry = bytes and self:entry(bytes) or {}
    return give {
      results[2],
      n = results[2] and 1 or 0,
      failure = entry.failure or not results[1] and results[2] or nil,
    }
  elseif bytes then
    return give(self:unless_rewritten(call, self:entry(bytes)))
  elseif call.role == "creates" then
    check.fail(
      "%s: the script did not make this call before the checkpoint was saved, or gave it other arguments; "
        .. "put it back as it was, or call it in a new world:once",
      call.what
    )
  elseif call.role == "lends" then
    local t = self:make(call)
    return self.restorer.objects[self.saved.shared[t]] or t
  elseif call.role == "reads" then
    return self:make(call)
  end
end

---The number of the saved stage that this one is, if any.
---@param stage Stage
---@param done boolean whether the world shows that it is over
---@return integer?
function Replay:match(stage, done)
  local stages, next_one = self.stages, true
  for number = self.number, #stages do
    local saved = stages[number]
    if not saved.label and not saved.replaced then
      return (done or stage.begun and saved.stopped) and number or nil
    elseif not saved.replaced and saved.label == stage.label and (next_one or stage.named) then
      return number
    elseif not saved.replaced and next_one and stage.begun and saved.stopped then
      return number
    end
    next_one = next_one and saved.replaced or false
  end
end

---The last run or the unfinished protocol, if this stage takes its place.
---@param stage Stage
---@return Stage?
function Replay:replaced_run(stage)
  local found
  for number = self.number, #self.stages + 1 do
    local saved = self.stages[number] or self.saved.within
    if saved and not saved.replaced and saved.label ~= "world:checkpoint" then
      if found or not (saved.begun and stage.begun or saved.state and saved.label == stage.label) then
        return nil
      end
      found = saved
    end
  end
  return found
end

---@param call Call
---@param stage Stage
---@param saved Stage the same call, as it stood at the checkpoint
---@return any ...
function Replay:go_on_with_protocol(call, stage, saved)
  if saved.options == stage.options then
    stage.state = saved.state
  else
    stage.earlier, self.other_options = saved.state, call.what
  end
  self:finish(call, true, true, true)
  return self.owner:record_stage(call, stage, true)
end

---A new `once` waits for the run or protocol that was stopped, if that cannot simply start again.
---@param stage Stage
---@return boolean
function Replay:must_postpone(stage)
  local within = self.saved.within
  return self.edited and stage.named and not stage.begun and within and within.label and not within.named or false
end

---A `once` that is or was postponed has no page, so the way to its function starts at its name.
---@param call Call
---@param stage Stage
function Replay:offer(call, stage)
  local given = self.owner.tracker.given
  if call.role == "stages" and stage.named then
    given[stage.label] = given[stage.label] or call.args
  end
end

---A stage at the top level.
---@param call Call
---@param stage Stage
---@param done boolean whether the world shows that it is over
---@return any ...
function Replay:answer_stage(call, stage, done)
  local saved, owner, number = self.saved, self.owner, self:match(stage, done)
  if number then
    while self.number < number do
      self:finish_page(call)
      self:turn_to(self.number + 1)
    end
    self:finish_page(call)
    local old = self.stages[number]
    if old.options and old.options ~= stage.options then
      self.unmatched[call.what] = call.role
    end
    local entry = old.entry and self:entry(old.entry)
    self:turn_to(number + 1)
    if not entry and stage.begun then
      schedule.of(owner.world):skip_to(old.stopped or call.args[1].to or -math.huge)
      entry = { { steps = 0, seconds = 0.0, reason = old.stopped and "stop" or "time" }, n = 1 }
    end
    self:arrive()
    return give(entry or { n = 0 })
  elseif done and not self:is_through() and not (saved.within and saved.within.label == stage.label) then
    self:offer(call, stage)
    return stage.begun and { steps = 0, seconds = 0.0, reason = "time" } or nil
  elseif self:must_postpone(stage) then
    self:offer(call, stage)
    owner.postponed = owner.postponed or {}
    return table.insert(owner.postponed, call)
  end
  local run = self:replaced_run(stage)
  if run and run.state then
    return self:go_on_with_protocol(call, stage, run)
  end
  local same = run and run == saved.within and self.number > #self.stages and (run.label or stage.label) == stage.label
  stage.begun = run and run.begun or stage.begun
  self.longer = run and run.ending and stage.ending and stage.ending > run.ending
  if run and not same then
    stage.begun = { time = run.begun.time, steps = run.begun.steps }
  end
  self:finish(call, same or run ~= nil and self.number > #self.stages, same, run ~= nil)
  return owner:record_stage(call, stage, same)
end

return Replay
