-- The end of a replay: the script takes the world over again, if it stands as it did.
local Checkpointer = require "squishy.resume.checkpointer"
local Journal = require "squishy.resume.journal"
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local codec = require "squishy.base.codec"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local outside = require "squishy.base.outside"
local parameters = require "squishy.resume.parameters"
local progress = require "squishy.base.progress"
local result = require "squishy.resume.result"
local values = require "squishy.resume.values"
local variables = require "squishy.resume.variables"

---@class Replay
local Replay = require "squishy.resume.replay"

---@param w World
---@return integer
function Replay.digest_of_data(w)
  local sum = 0
  checkpoint.each_table(w, function(t)
    sum = sum + (next(t) ~= nil and variables.digest(t) or 0)
  end)
  return sum
end

---@param names table<string, any>
---@return string?
local function listed(names)
  local all = check.names(names)
  for i = 1, math.min(#all, 5) do
    all[i] = check.quote(all[i])
  end
  return all[1] and table.concat(all, ", ", 1, math.min(#all, 5)) .. (#all > 5 and " and more" or "")
end

---Refuses if the script does not stand as it did, unless it has been edited. Its variables may
---differ too if the clock or the environment has given it other answers.
---@param compare? boolean whether it stands at the very place of the checkpoint
function Replay:judge(compare)
  local differing, saved = self.restorer.differing, self.saved
  if parameters.settle(self.owner.path, saved, self.longer and not next(differing) and not next(self.unmatched)) then
    return
  end
  if compare and saved.digests then
    local now = variables.digests(self.owner.attachments:functions())
    for _, name in ipairs(core.differences(now, saved.digests) or {}) do
      differing[name] = differing[name] or not self.edited or now[name] and saved.digests[name] and true or nil
    end
  end
  for what, role in pairs(self.unmatched) do -- a new attachment does what was asked
    self.unmatched[what] = (not self.edited or role ~= "attaches") and role or nil
  end
  local names, calls, input, open = listed(differing), listed(self.unmatched), disk.changed_input(saved.inputs or {})
  local excused = outside.has_changed(saved.answers) and not input
  local difference = names and not excused and "has another value of " .. names
    or calls and "makes other calls of " .. calls
    or self.other_options and "gives other options to " .. self.other_options
    or self.restorer.lost and "lacks a variable or a file that was in use"
    or open and "has another text left to read"
  if difference and not self.edited then
    check.fail(
      "sq.resume: the script is the same as when the checkpoint was saved, but now it %s, so %s has changed. "
        .. "Undo that change, or start afresh. If you mean to go on with it, add a comment to the script that "
        .. "says so: a script that has been edited is allowed to differ",
      difference,
      input and ("'%s'"):format(input) or "something that it reads"
    )
  end
  if self.other_options then
    progress.warn(self.other_options .. " goes on from the checkpoint with other options")
  end
  if names then
    progress.warn(("the script goes on with another value of %s than was saved"):format(names))
  end
  if calls then
    progress.warn(
      ("a new or changed call of %s comes before the checkpoint, "):format(calls)
        .. "and so can neither change nor see the world of that time; to make a change at the "
        .. "checkpoint, put it in a new world:once"
    )
  end
end

---The world's tables and the script's become one again, where they were one.
function Replay:share_tables()
  values.each_table(self.owner.world, function(t, holder, key)
    local live = self.restorer.objects[self.saved.shared[t]]
    if type(live) == "table" and not values.lost[live] then
      holder[key] = live
      return true
    end
  end)
end

---An edited script goes on without the stages that are left.
---@param call? Call
---@param goes_on? boolean `call` is the last run, with another ending
function Replay:pass_the_rest(call, goes_on)
  local stages, passed = self.stages, false
  for number = self.number, #stages + 1 do
    local stage = stages[number] or self.saved.within
    if
      stage
      and stage.label
      and not (stage.replaced or goes_on)
      and not (self.edited and (stage.named or stage.label == "world:checkpoint"))
    then
      parameters.settle(self.owner.path, self.saved, false)
      check.fail(
        "sq.resume: before the checkpoint was saved the script called %s here, and now it calls %s; "
          .. "put it back as it was",
        stage.label,
        call and call.what or "nothing"
      )
    end
    if stages[number] then
      self:finish_page(call)
      stage.replaced, passed = true, true
      self.saved.stages[number] = assert(codec.encode(stage))
      self:turn_to(number + 1)
    end
  end
  if passed and not self.saved.within then -- what followed them will be done again
    if self.saved.late then
      check.fail(
        "sq.resume: the run cannot be made longer, since old items of %s were changed near its end",
        check.quote(self.saved.late)
      )
    elseif self.page.changes > 0 then
      progress.warn "the run goes on with the changes that the script made after its earlier end"
    end
    self.page = Journal.blank()
  end
end

---The script is over, and has done nothing new.
function Replay:end_of_script()
  parameters.settle(self.owner.path, self.saved, false)
  if self:is_through() then
    self:finish()
  elseif not self.edited then
    self:pass_the_rest()
  end
end

---Ends the replay.
---@param call? Call the stage that the script has come to
---@param compare? boolean
---@param same? boolean it is the run or protocol that the checkpoint was saved in
---@param goes_on? boolean it is that run or the last, perhaps with another ending
function Replay:finish(call, compare, same, goes_on)
  local owner, saved, restorer = self.owner, self.saved, self.restorer
  local journal, tracker = owner.journal, owner.tracker
  self:pass_the_rest(call, goes_on)
  self:finish_page(call)
  if self.data and self.data ~= Replay.digest_of_data(owner.world) then
    check.fail(
      "sq.resume: the top level of the script has changed a `data` table, which this checkpoint of "
        .. "version 1 holds from a later time; make that change in the builder or in a `once`"
    )
  end
  journal.page = self.page
  restorer:hand_over()
  journal:add_delta(tracker:enter())
  restorer:apply(Journal.decode(saved.delta))
  self:share_tables()
  do
    local _ <close> = Checkpointer.open { owner = owner }
    owner.attachments:settle(saved.calls, restorer, saved.version1 and saved.within ~= nil)
  end
  self:judge(compare)
  owner.replay, result.replays = nil, result.replays - 1
  if not same then
    owner:note_changes()
  end
  if saved.within and not same then
    saved.within.replaced = true
    journal:end_page(saved.within)
  end
  owner.attachments.stage = #journal.stages
end

return Replay
