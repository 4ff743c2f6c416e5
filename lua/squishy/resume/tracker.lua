-- Follows what the script's functions can reach, to learn what a call has done to it.
--
-- Each table, function and shared variable gets a number and a copy of its contents, and all are
-- looked at before and after each call. What the top level made is described by the way that leads
-- to it, since a resumed script makes it again. What a call made or changed is described in full,
-- since a resumed script skips the call. restore.lua reads these descriptions. Whatever fits none of
-- them is a `trouble`, which stops the run at its next save.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local codec = require "squishy.base.codec"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local session = require "squishy.base.session"
local sources = require "squishy.resume.sources"
local values = require "squishy.resume.values"

local is_scalar, contents, META, random = values.is_scalar, values.contents, values.META, math.random

local NIL, UNTOLD = {}, { true } -- the second is the value of a variable that holds no scalar

local LOOKS_PER_KILOBYTE = 10 -- that take as long as collecting that much of the heap

local BY_CALL = "the builder, a callback or a `once`"
local TROUBLES = {
  foreign = "%s holds something whose state cannot be saved, such as an iterator of gmatch, a pipe or an object "
    .. "of a C module; keep what you need of it in a table, or keep it in a local that no function uses",
  coroutine = "the coroutine %s is resumed by " .. BY_CALL .. "; keep its state in variables instead",
  made = "%s holds something that " .. BY_CALL .. " has made, and that cannot be made again; make it, open it "
    .. "or require it at the top level of the script",
  key = "%s has a key that is used or changed by " .. BY_CALL .. ", and can be found in no other way; keep "
    .. "that key in a list too",
  world = "the world of %s is not resumable, and is changed by " .. BY_CALL .. "; make it there too, or with a "
    .. "sq.resume of its own",
  library = "the table %s of Lua or Squishy is changed by " .. BY_CALL .. "; change it at the top level of the script",
}

---@class Followed
---@field id integer
---@field kind ValueKind
---@field name string of the variable that leads to it
---@field copy table
---@field metatable? table
---@field wayless? boolean it is only a key, or under one, so that a resumed script cannot tell which it is

---@class Delta
---@field found? any[] in fours: a number, its parent's, the key there, and a variable's value
---@field made? table<integer, table> by number
---@field changes? any[] in fours: a number, a key, the new value and the old one
---@field files? FileChanges
---@field random? string
---@field seeded? integer
---@field written? table<integer, table[]> in version 2, the arguments of a file's writes
---@field stale? integer[] in version 2, the worlds that are not resumable, and were changed

---@class Tracker
---@field world World
---@field given table<string, table> the arguments of top-level calls that have yet to be looked at
---@field followed table<any, Followed>
---@field prints table<any, integer> the fingerprints of its tables and variables
---@field probed table<any, true> what else may change: coroutines, files, and all that has no copy yet
---@field pinned table[] the variables of functions, which must outlive one that ends within a call
---@field touched table<World, true> by this call, of the worlds that are not resumable
---@field count integer of numbers given
---@field looks integer at what has been numbered since the collector was last round
---@field count_when_collected integer
---@field uses table<string, true> the parameters that functions name
---@field trouble? string
---@field [any] any
local Tracker = {}
Tracker.__index = Tracker

---@param w? World nil until the builder has returned
---@param count? integer
---@return Tracker
function Tracker.new(w, count)
  local self = setmetatable({ world = w, given = {}, pinned = {}, touched = {}, uses = {} }, Tracker)
  self.followed, self.prints, self.probed = values.weak "k", values.weak "k", values.weak "k"
  self.garbage = values.weak "v"
  self.roots = { self.given, values.globals, package.loaded, values.lent }
  self.count = count or #self.roots
  self.looks, self.count_when_collected = 0, self.count
  for id = 2, #self.roots do
    self:follow(self.roots[id], id, "")
  end
  return self
end

---@param kind string among the TROUBLES
---@param name string
function Tracker:refuse(kind, name)
  self.trouble = self.trouble or TROUBLES[kind]:format(check.quote(name))
end

---@param value any
---@param id integer
---@param name string
---@return Followed
function Tracker:follow(value, id, name)
  local own = { id = id, kind = values.kind_of(value), name = name, copy = {} }
  self.pinned[#self.pinned + 1] = own.kind == "function" and own.copy or nil
  self.followed[value], self.probed[value] = own, true
  return own
end

---@param fn function
---@return Whereabouts?
function Tracker:note_function(fn)
  local where, keys = sources.locate(fn)
  for name in pairs(session.parameters) do
    self.uses[name] = self.uses[name] or not keys or keys[name]
  end
  return where
end

---Calls `visit` with each difference between a value and its copy.
---@param keep boolean whether to bring the copy up to date
function Tracker:compare(value, own, keep, visit)
  local now, copy, kind = contents[own.kind](value), own.copy, own.kind
  local metatable = kind == "table" and values.metatable_of(value) or nil
  for _, key in ipairs(core.differences(now, copy) or NIL) do
    visit(own, key, rawget(now, key), copy[key])
    if keep then
      copy[key] = rawget(now, key)
    end
  end
  if not rawequal(metatable, own.metatable) then
    visit(own, META, metatable, own.metatable)
  end
  if keep then
    own.metatable = metatable
    self.prints[value] = (kind == "table" or kind == "variable") and core.fingerprint(value) or nil
    self.probed[value] = kind == "coroutine" and not now[1] or kind == "file" and now[1] and true or nil
  end
end

---@return any[] due all that may differ from its copy
function Tracker:due()
  local due = core.changed(self.prints)
  for value in next, self.probed do
    due[#due + 1] = value
  end
  return due
end

---@param parent Followed
---@param key any
---@return string
function Tracker.name_under(parent, key)
  local named = parent.kind == "function" or parent.id == 2 or parent.id == 4
  return named and type(key) == "string" and key or parent.id == 3 and "module " .. tostring(key) or parent.name
end

---Takes in what the top level has made or changed among `due`, and in all that is new under it.
---@param due any[]
---@return Delta?
function Tracker:take_in(due)
  local found, followed, keyed = {}, self.followed, {}
  local function is_new(value, way)
    local own = followed[value]
    return not (is_scalar(value) or own and not (own.wayless and way ~= nil))
      and not (values.is_provided(value) or values.name_of(value, self.world))
  end
  local function find(parent, key, value, way)
    if parent.wayless then
      way = nil
    end
    if not is_new(value, way) or parent.id == 3 and values.is_c_module(key) then
      return
    end
    self.count, due[#due + 1] = self.count + 1, value
    local own, held = self:follow(value, self.count, self.name_under(parent, key)), NIL ---@type Followed, any
    if own.kind == "function" then
      sources.add_file_of(value)
      self:note_function(value)
    elseif own.kind == "variable" then
      held = value()
      if held == nil or not is_scalar(held) then
        held = UNTOLD
      end
    elseif parent.kind ~= "wrapper" and values.is_foreign(value) then
      self:refuse("foreign", own.name)
    end
    own.wayless = way == nil
    table.move({ own.id, parent.id, way, held }, 1, own.wayless and 0 or 4, #found + 1, found)
  end
  local function visit(parent, key, new)
    if is_scalar(key) then
      find(parent, key, new, key)
    else -- it waits until all ways to the key have been tried
      keyed[#keyed + 1] = { parent, key, new }
    end
  end
  for key, args in pairs(self.given) do
    find({ id = 1, name = "an argument" }, key, args, key)
    self.given[key] = nil
  end
  local taken, keys = 0, 0
  while due[taken + 1] ~= nil or keyed[keys + 1] do
    if due[taken + 1] ~= nil then
      taken = taken + 1
      self:compare(due[taken], followed[due[taken]], true, visit)
    else
      keys = keys + 1
      local parent, key, new = table.unpack(keyed[keys], 1, 3)
      find(parent, key, key, nil)
      local name = values.name_of(key, self.world) or followed[key] and not followed[key].wayless and followed[key].id
      find(parent, key, new, name and { name } or nil)
    end
  end
  return found[1] and { found = found }
end

---Before a call that may run the script's functions.
---@return Delta?
function Tracker:enter()
  -- What has died is looked at until it is collected, and beside a large world that is seldom.
  self.looks = self.looks + self.count - self.count_when_collected
  if self.looks > LOOKS_PER_KILOBYTE * collectgarbage "count" and collectgarbage "isrunning" then
    collectgarbage()
  end
  if not self.garbage[1] then -- the collector has been round, and may have taken some functions
    self.garbage[1], self.pinned, self.looks, self.count_when_collected = {}, {}, 0, self.count
    for _, own in next, self.followed do
      self.pinned[#self.pinned + 1] = own.kind == "function" and own.copy or nil
    end
  end
  values.refresh()
  disk.watch(self)
  self.touched, self.generator, self.seeded = {}, assert(core.generator(random)), session.worlds_seeded
  return self:take_in(self:due())
end

---What a resumed script needs to make a value again, but for its contents.
---@param value any
---@param own Followed
---@param refer fun(value: any, name: string): any
---@return table? made nil unless that is known
function Tracker:recipe(value, own, refer)
  local recipe, w, made = values.recipes[value], values.world_of(value), { kind = own.kind, name = own.name }
  if recipe then
    made.kind, made.call, made.args = "call", recipe.name, refer(recipe.args, own.name)
  elseif own.kind == "function" then
    made.where, made.variables = self:note_function(value), {}
    for name, variable in pairs(contents["function"](value)) do
      made.variables[name] = refer(variable, name)
    end
    return made.where and sources.can_find(made.where) and made or nil
  elseif io.type(value) == "closed file" then
    made.kind = "closed"
  elseif own.kind == "file" then
    made.path, made.mode = disk.describe(value)
    return made.path and made
  elseif w == value then
    local state, ok, bytes = core.state(value), pcall(checkpoint.pack, value)
    local events, drives = state.schedule, state.drives
    local busy = events and (events.each_step[1] or events.periodic[1] or events.timed[1] or events.listeners[1])
      or drives and (drives.running[1] or drives.waiting[1])
      or state.timed_sides
    made.kind, made.bytes = "world", bytes
    made.area = type(state.area) == "function" and refer(state.area, own.name) or nil
    return ok and not busy and made or nil
  elseif w then
    made.kind, made.world, made.member = "member", refer(w, own.name), checkpoint.name_of(w, value)
  elseif own.kind ~= "table" and own.kind ~= "variable" then
    return nil
  end
  return made
end

---Describes the changes among `due`, and all that is new under them or under what `also` refers to.
---@param due any[]
---@param keep boolean false for a checkpoint, which leaves the tracker as it is
---@param also? fun(refer: fun(value: any, name: string): any)
---@return Delta delta, table<any, Followed> new
function Tracker:describe(due, keep, also)
  local made, changes, followed, new, count = {}, {}, self.followed, {}, self.count
  local function refer(value, name)
    if is_scalar(value) then
      return value == nil and NIL or value
    elseif debug.getmetatable(value) == values.copy_mark then
      local items = {}
      for key, item in next, value do
        table.move({ refer(key, name), refer(item, name) }, 1, 2, #items + 1, items)
      end
      return { items = items }
    end
    local own, known = followed[value] or new[value], values.name_of(value, self.world)
    if own and own.wayless and not known then
      self:refuse("key", own.name)
    elseif not (own or known) then
      count = count + 1
      codec.finish(value)
      own = keep and self:follow(value, count, name)
        or { id = count, kind = values.kind_of(value), name = name, copy = {} }
      own.kind = values.is_provided(value) and "other" or own.kind
      new[value], due[#due + 1] = own, value
      made[own.id] = self:recipe(value, own, refer) or self:refuse("made", name)
    end
    return { known or own.id }
  end
  local function visit(own, key, value, old)
    local name = self.name_under(own, key)
    if own.wayless or own.kind == "coroutine" then
      self:refuse(own.wayless and "key" or "coroutine", own.name)
    elseif own.kind == "table" or own.kind == "variable" or own.kind == "file" then
      old = is_scalar(old) and old or NIL
      table.move({ own.id, refer(key, name), refer(value, name), old }, 1, 4, #changes + 1, changes)
    end
  end
  if also then
    also(refer)
  end
  for _, value in ipairs(due) do -- the list grows as this goes on
    self:compare(value, followed[value] or new[value], keep, visit)
  end
  self.count = keep and count or self.count
  return { changes = changes[1] and changes, made = next(made) and made }, new
end

---After such a call or, without `keep`, at a checkpoint within it.
---@param keep boolean
---@param also? fun(refer: fun(value: any, name: string): any)
---@return Delta delta, table<any, Followed> new
function Tracker:leave(keep, also)
  local library = values.refresh()
  if library then
    self:refuse("library", library)
  end
  local delta, new = self:describe(self:due(), keep, also)
  local generator = core.generator(random)
  delta.files = disk.changes(self)
  delta.random = generator ~= self.generator and generator or nil
  delta.seeded = session.worlds_seeded ~= self.seeded and session.worlds_seeded or nil
  for w in pairs(self.touched) do
    if self.followed[w] and not new[w] then
      self:refuse("world", self.followed[w].name)
    end
  end
  return delta, new
end

return Tracker
