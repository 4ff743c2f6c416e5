-- Does to a resumed script's variables, in place, what a skipped call did. tracker.lua describes that.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local class = require "squishy.base.class"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local session = require "squishy.base.session"
local sources = require "squishy.resume.sources"
local values = require "squishy.resume.values"

local Tracker = require "squishy.resume.tracker"

local random = math.random

---@class Restorer
---@field tracker Tracker
---@field objects table<integer, any> by the tracker's numbers
---@field about table<integer, { id: integer, kind: ValueKind, name: string }>
---@field missing any[] the ways that have led nowhere yet, as in a delta's `found`
---@field differing table<string, true> variables that began with another value
---@field lost? boolean something that a call changed or used has not been found
---@field made table<integer, table> recipes in the delta at hand
local Restorer = {}
Restorer.__index = Restorer

---@param tracker Tracker
---@return Restorer
function Restorer.new(tracker)
  local self = setmetatable(
    { tracker = tracker, objects = {}, about = {}, missing = {}, differing = {}, made = {} },
    Restorer
  )
  for id, root in ipairs(tracker.roots) do
    self:know(id, root, "an argument")
  end
  return self
end

function Restorer:know(id, value, name)
  self.objects[id], self.about[id] = value, { id = id, kind = values.kind_of(value), name = name }
end

---@type table<string, fun(self: Restorer, made: table): any>
local MAKERS = {
  table = function()
    return {}
  end,
  variable = function(_, made)
    return values.variable(made.name)
  end,
  ["function"] = function(self, made)
    local fn = made.where and sources.remake(made.where, made.variables)
    if not fn then
      return nil
    end
    for i = 1, debug.getinfo(fn, "u").nups do
      local name = debug.getupvalue(fn, i)
      local variable = made.variables[name] and self:value(made.variables[name])
      if variable and values.kind_of(variable) == "variable" then
        debug.upvaluejoin(fn, i, variable, 1)
      elseif name == "_ENV" then
        debug.setupvalue(fn, i, values.globals)
      else
        return nil
      end
    end
    return fn
  end,
  call = function(self, made)
    local args, noun, method = self:value(made.args), made.call:match "^(%a+):(.*)"
    local declared = class.functions[made.call]
    local fn = noun
        and class.all[noun].roles[method] == "computes"
        and class.all[noun].methods[method]
      or declared.role == "computes" and declared.call
    local ok, value = pcall(fn --[[@as function]], table.unpack(args, 1, args.n))
    if ok then -- a later checkpoint may have to describe it again
      values.recipes[value] = { name = made.call, args = values.copy(args) }
      return value
    end
  end,
  world = function(self, made)
    local w = made.bytes and checkpoint.unpack(made.bytes)
    if w and made.area then
      core.state(w).area = self:value(made.area)
    end
    return w
  end,
  member = function(self, made)
    local w = self:value(made.world)
    return core.is(w, "squishy.world") and (made.member and checkpoint.named(w, made.member) or w.integrator)
  end,
  file = function(_, made)
    return made.path and disk.reopen(made.path, made.mode)
  end,
  closed = function()
    local file = assert(io.open "/dev/null")
    file:close()
    return file
  end,
}

---@param reference any as the tracker wrote it
---@return any value nil if an edited script no longer has it
function Restorer:value(reference)
  if type(reference) ~= "table" then
    return reference
  elseif reference.items then
    local copy, items = {}, reference.items
    for i = 1, #items, 2 do
      copy[self:value(items[i])] = self:value(items[i + 1])
    end
    return copy
  end
  local id = reference[1]
  local made = self.made[id]
  if made then
    self.made[id] = nil
    local value = MAKERS[made.kind] and MAKERS[made.kind](self, made)
    self:know(id, value or values.stand_in("the value of " .. check.quote(made.name)), made.name)
  end
  if type(id) == "string" then
    return values.named(id, self.tracker.world)
  end
  self.lost = self.lost or id ~= nil and self.objects[id] == nil
  return self.objects[id]
end

---An edit may have moved a variable's function to another call, so any function may lead to it.
---@param name any
---@return function?
function Restorer:variable_named(name)
  local found
  local function search(value, depth)
    if type(value) == "function" and values.kind_of(value) == "function" then
      local variable = values.contents["function"](value)[name]
      found = variable and (found == nil or found == variable) and variable or not variable and found
    elseif type(value) == "table" and depth < 5 then
      for _, item in next, value do
        search(item, depth + 1)
      end
    end
  end
  search(self.tracker.given, 0)
  return found or nil
end

---@param found any[]
---@param by_name? boolean
function Restorer:find(found, by_name)
  local lost = self.lost -- what is not found counts only when it is needed
  for i = 1, #found, 4 do
    local id, parent, key, held = found[i], found[i + 1], self:value(found[i + 2]), found[i + 3]
    local above, about, value = self.objects[parent], self.about[parent], nil
    if above ~= nil and rawequal(key, values.META) then
      value = about.kind == "table" and values.metatable_of(above) or nil
    elseif above ~= nil and key ~= nil then
      value = rawget(values.contents[about.kind](above), key)
    end
    if value == nil and by_name and (type(held) ~= "table" or held[1]) then
      value, about = self:variable_named(key), { kind = "function" }
    end
    if values.is_scalar(value) or values.is_provided(value) then
      table.move(found, i, i + 3, #self.missing + 1, self.missing)
    else
      self:know(id, value, Tracker.name_under(about, key))
      if self.about[id].kind == "function" then
        sources.add_file_of(value)
      end
      if type(held) ~= "table" and self.about[id].kind == "variable" and not core.same(held, value()) then
        self.differing[self.about[id].name] = true
      end
    end
  end
  self.lost = lost
end

---Tries once more, now that the script has handed over all that a stage can call.
function Restorer:find_missing()
  local missing = self.missing
  self.missing = {}
  self:find(missing, true)
  self.missing = {}
end

---Brings an open file to its place, or closes it. Version 2 kept the writes here too.
local function restore_file(file, name, place, old, written)
  local size = io.type(file) == "file" and file:seek "end"
  if written and size == old then
    for _, args in ipairs(written) do
      assert(file:write(table.unpack(args)))
    end
  elseif size and not written and math.type(place) then
    if place > size then
      check.fail(
        "sq.resume: the file %s is shorter than it was; write to it with its own `write` method",
        check.quote(name)
      )
    end
    file:seek("set", place)
  end
  if size and place == false then
    file:close()
  end
end

function Restorer:change(id, key, new, old, delta)
  local object, about = self:value { id }, self.about[id]
  local kind = about and about.kind
  if kind == "coroutine" then -- version 2 saved such a checkpoint
    check.fail(
      "sq.resume: the coroutine %s was resumed before the checkpoint, by the builder, a callback or a "
        .. "`once`, and cannot be brought back; keep its state in variables instead",
      check.quote(about.name)
    )
  elseif kind == "file" then
    return restore_file(object, about.name, new, old, delta.written and delta.written[id])
  elseif key == nil or kind ~= "table" and kind ~= "variable" then
    return
  elseif rawequal(key, values.META) then
    return debug.setmetatable(object, new)
  end
  local now = rawget(values.contents[kind](object), key)
  if
    type(old) ~= "table"
    and now ~= nil
    and values.is_scalar(now)
    and not (core.same(now, old) or core.same(now, new))
  then
    self.differing[Tracker.name_under(about, key)] = true -- the script has its own reason, and keeps it
  elseif kind == "variable" then
    debug.setupvalue(object, 1, new)
  else
    rawset(object, key, new)
  end
end

---@param delta Delta
function Restorer:apply(delta)
  values.refresh()
  self.lost = not disk.apply(delta.files or {}) or self.lost
  self:find(delta.found or {})
  self.made = delta.made or {}
  for _, id in ipairs(core.ordered_keys(self.made)) do
    self:value { id }
  end
  local changes = delta.changes or {}
  for i = 1, #changes, 4 do
    self:change(changes[i], self:value(changes[i + 1]), self:value(changes[i + 2]), changes[i + 3], delta)
  end
  for _, name in ipairs { "input", "output" } do
    if io.type(values.lent["io." .. name]) == "file" then
      io[name](values.lent["io." .. name])
    end
  end
  for _, id in ipairs(delta.stale or {}) do
    if core.is(self.objects[id], "squishy.world") then
      core.state(self.objects[id]).stale = self.about[id].name
    end
  end
  core.generator(random, delta.random)
  session.worlds_seeded = delta.seeded or session.worlds_seeded
end

---Has the tracker go on following, by the same numbers, all that has been brought back.
function Restorer:hand_over()
  local tracker = self.tracker
  for id = #tracker.roots + 1, tracker.count do
    local object = self.objects[id]
    if object ~= nil and not tracker.followed[object] then
      tracker:follow(object, id, self.about[id].name)
    end
  end
end

return Restorer
