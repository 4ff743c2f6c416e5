-- What becomes of each public call in a resumable script, by the role that it was declared with.
-- The rules are put in place by the first sq.resume, so other scripts never pay for them.
local Attachments = require "squishy.resume.attachments"
local Checkpointer = require "squishy.resume.checkpointer"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local values = require "squishy.resume.values"
local variables = require "squishy.resume.variables"

require "squishy.resume.kept_calls"

---@class Call
---@field what string as in "wall:move"
---@field role Role
---@field method function
---@field object any
---@field args table packed
---@field property? string set if the call sets one
---@field changes? boolean
---@field has_function? boolean
---@field text? integer a hash of the functions that it uses at once, such as a law's
---@field hands_over? boolean it gives the world a table of the script's
---@field gives? boolean the tracker follows its arguments
---@field key string the object, the member and the arguments
---@field old_key string as version 1 had it
---@field name string

---@alias Rule fun(checkpointer: Checkpointer, call: Call, name: string): ...

---@type Rule
local function journaled(checkpointer, call, name)
  call.changes = call.role == "changes" or call.role == "creates"
  local object, digest, has_function, text = call.object, variables.of_arguments(call.args, call.changes)
  call.has_function, call.text = has_function, text
  call.old_key = ("%s %s"):format(
    type(object) == "table" and object.name or values.name_of(object, checkpointer.world),
    name
  )
  call.key = ("%s%s %x"):format(call.old_key, call.property and "=" or "", digest)
  call.hands_over = call.property and type(call.args[1]) == "table"
  call.gives = has_function or call.hands_over or call.role == "writes"
  if checkpointer.replay then
    return checkpointer.replay:answer(call)
  end
  return checkpointer:record(call)
end

---@param call Call
---@param w World
---@return Stage stage, boolean done whether the world shows that it is over
local function stage_of(call, w)
  local stage, first = { label = call.what }, call.args[1]
  if call.role == "runs" then
    local time, steps = core.time(w)
    stage.begun = { time = time, steps = steps }
    for _, name in ipairs(type(first) == "table" and { "steps", "duration", "to" } or {}) do
      if type(rawget(first, name)) == "number" then
        stage.ending, stage.named = first[name], name == "to"
        stage.label = ("%s { %s = %.17g }"):format(call.what, name, first[name])
      end
    end
    return stage, stage.named and stage.ending <= time or false
  elseif call.role == "stages" and (type(first) == "string" or type(first) == "number") then
    stage.label, stage.named = ("%s(%q)"):format(call.what, first), true
    return stage, (core.state(w).done or {})[first] or false
  end
  return stage, call.role == "stages"
end

---@type Rule
local function staged(checkpointer, call)
  local stage, done = stage_of(call, checkpointer.world)
  local digest, has_function = variables.of_arguments(call.args)
  stage.options, call.has_function = call.role == "relaxes" and digest or nil, has_function
  if checkpointer.replay then
    return checkpointer.replay:answer_stage(call, stage, done)
  end
  return checkpointer:record_stage(call, stage)
end

---False is for a call that needs no world, and so is simply made again.
---@type table<Role, Rule|false>
local RULES = {
  reads = journaled,
  lends = journaled,
  changes = journaled,
  creates = journaled,
  writes = journaled,
  attaches = journaled,
  relaxes = staged,
  runs = staged,
  stages = staged,
  loads = journaled,
  computes = false,
  repeats = false,
}

---A call that a builder, a callback or a `once` makes, on any world.
---@param frame CallFrame
---@param w World
---@param role Role
local function note_inner(frame, w, role)
  local checkpointer = core.state(w).checkpointer
  if checkpointer and checkpointer.replay and not checkpointer.frame then
    if not checkpointer.replay:is_through() then
      check.fail(
        "sq.resume: the world of '%s' was saved at a later point of the script than the one that uses it "
          .. "here; remove that file too",
        checkpointer.path
      )
    end
    checkpointer.replay:finish()
  end
  if checkpointer then
    checkpointer.unsaved = true
  elseif frame.tracker and role ~= "reads" and role ~= "writes" then
    frame.tracker.touched[w] = true
  end
end

local function lend(checkpointer, what, t)
  values.lent[checkpointer.number .. " " .. what] = t
  return t
end

---Version 2 saved checkpoints after such a change.
---@param w World
local function refuse_if_stale(w)
  local name = core.state(w).stale
  if name then
    check.fail(
      "sq.resume: the world of %s is not resumable, and before the checkpoint it was changed by the builder, a "
        .. "callback or a `once`; make it there too, or with a sq.resume of its own",
      check.quote(name)
    )
  end
end

---A call that compares two worlds belongs to the one that is resumable.
---@param w World
---@param second any
---@return World
local function chief(w, second)
  if not core.is(second, "squishy.world") then
    return w
  end
  refuse_if_stale(w)
  refuse_if_stale(second)
  return not core.state(w).checkpointer and core.state(second).checkpointer and second or w
end

---@param what string
---@param name string
---@param declared Role
---@param method function
---@param property? string
---@return function
local function under_rule(what, name, declared, method, property)
  assert(RULES[declared] ~= nil, what .. " has no rule for the way back to a checkpoint")
  local may_compare = declared == "reads" and what:find "^sq%."
  return function(object, ...)
    local w = values.world_of(object) or what:find "^[%a]+:" and type(object) == "table" and rawget(object, "world")
    if not w then
      return method(object, ...)
    end
    w = may_compare and chief(w, ...) or w
    local state, frame = core.state(w), Checkpointer.current
    local checkpointer, role =
      state.checkpointer, property and type((...)) == "function" and "attaches" or declared
    if state.stale then
      refuse_if_stale(w)
    elseif checkpointer and checkpointer:at_top() then
      local call = {
        what = what,
        role = role,
        method = method,
        object = object,
        args = table.pack(...),
        property = property,
      }
      if role == "lends" and object == w then
        return lend(checkpointer, what, journaled(checkpointer, call, name))
      end
      return RULES[role](checkpointer, call, name)
    elseif frame then
      note_inner(frame, w, role)
      if (role == "attaches" or property and state.attachments) and (checkpointer or not frame.owner) then
        return Attachments.of(w):make_inner(what, property, method, object, ...)
      end
    end
    return method(object, ...)
  end
end

local function remember(what, args, value, ...)
  if type(value) == "function" or type(value) == "userdata" and not values.world_of(value) then
    values.recipes[value] = { name = what, args = values.copy(args) }
  end
  return value, ...
end

---A shape, material or motion that skipped work made is made again by the same call.
---@param what string
---@param fn function
---@return function
local function with_recipe(what, fn)
  return function(...)
    if Checkpointer.current then
      return remember(what, table.pack(...), fn(...))
    end
    return fn(...)
  end
end

---@param path any
---@return boolean
local function is_output(path)
  return type(path) == "string" and variables.portable(path) ~= path
end

---A file in the output folder may have been written again since it was read. Others are read afresh.
---@param what string
---@param fn function
---@return function
local function from_own_file(what, fn)
  local function method(_, ...)
    return fn(...)
  end
  return function(...)
    local w = values.worlds[1]
    local checkpointer = w and core.state(w).checkpointer
    if not (checkpointer and checkpointer:at_top() and is_output(...)) then
      return fn(...)
    end
    local call = { what = what, role = "reads", method = method, object = w, args = table.pack(...) }
    return RULES.loads(checkpointer, call, what)
  end
end

---The top level writes its files again, and so may undo what skipped work wrote to them later.
---@param fn function
---@return function
local function to_own_file(fn)
  return function(...)
    disk.use((...), "w")
    return fn(...)
  end
end

---@return function
local function ruled(what, name, role, fn)
  return role == "computes" and with_recipe(what, fn)
    or (what == "sq.write" or what == "sq.plot") and to_own_file(fn)
    or role == "loads" and from_own_file(what, fn)
    or role == "repeats" and fn
    or under_rule(what, name, role, fn)
end

for noun, members in pairs(class.all) do
  for name, role in pairs(members.roles) do
    members.methods[name] = ruled(noun .. ":" .. name, name, role, members.methods[name])
  end
  for name, property in pairs(members.properties) do
    local what = noun .. "." .. name
    property.set = property.set and under_rule(what, name, "changes", property.set, name)
    property.get = under_rule(what, name, property.role or "reads", property.get)
  end
  local metatable = core.metatables["squishy." .. noun]
  if metatable then
    metatable.__tostring = under_rule("tostring", "tostring", "reads", metatable.__tostring)
  end
end
for what, declared in pairs(class.functions) do
  declared.call = ruled(what, what:match "[^.]*$", declared.role, declared.call)
end

return true
