-- A resumed script skips its builder, callbacks and `once`, and so what they attached. Each such call
-- is kept for as long as it has an effect, and is made again at the checkpoint.
local checkpoint = require "squishy.model.checkpoint"
local class = require "squishy.base.class"
local sources = require "squishy.resume.sources"
local values = require "squishy.resume.values"
local variables = require "squishy.resume.variables"

---@class Attachments
local Attachments = require "squishy.resume.attachments"

---@class KeptCall one that attached something where a resumed script will not pass, and so is made again
---@field what string
---@field serial integer
---@field rank number
---@field args table the object first
---@field property? string
---@field thing? Callback|Drive|Recording what it attached

---The place of a handle, which is empty until the call that made it is made again.
---@param noun string
---@param name string
---@return Place
function Attachments:place(noun, name)
  local place = self.places[name] or select(2, class.handle(noun, self.world))
  place.name, self.places[name] = name, place
  return place
end

---@param handle any
---@param name string
function Attachments:name_handle(handle, name)
  local place = class.handles[handle] and class.handles[handle].place
  if place and self.places[name] then
    self.places[name].target = place.target
  elseif place then
    place.name, self.places[name] = name, place
  end
end

---@param what string
---@param object any
---@return string
function Attachments:property_key(what, object)
  return what .. " " .. (checkpoint.name_of(self.world, object) or "")
end

---@param key any
---@param call? KeptCall
function Attachments:keep(key, call)
  self.calls[key], self.fresh[key] = call, call
end

---The function that a property was set to is not to be given to it again.
---@param what string
---@param object any
function Attachments:forget_property(what, object)
  if next(self.calls) then
    self:keep(self:property_key(what, object), nil)
  end
end

---@param call KeptCall
---@return boolean
local function is_over(call)
  local thing = call.thing
  return thing ~= nil and (thing.closed or not thing.sink and not thing.fn)
end

---@param call Call
---@param handle any
function Attachments:made_at_top(call, handle)
  self:name_handle(handle, call.name)
  if call.property then
    local kept = call.role == "attaches" and self:new_call(call.what, call.property, call.object, call.args[1])
    self:keep(self:property_key(call.what, call.object), kept or nil)
  end
end

---@return KeptCall
function Attachments:new_call(what, property, ...)
  self.serial = self.serial + 1
  return { what = what, property = property, serial = self.serial, rank = self.stage, args = table.pack(...) }
end

---Makes a call for a builder, a callback or a `once`, and keeps it for as long as it has an effect.
---@return any handle
function Attachments:make_inner(what, property, method, object, ...)
  if property and type((...)) ~= "function" then
    method(object, ...)
    return self:forget_property(what, object)
  end
  local call, outer, was_at_top = self.again or self:new_call(what, property, object, ...), self.inner, self.at_top
  self.inner, self.at_top, self.again = call, false, nil
  local _ <close> = values.on_close(function()
    self.inner, self.at_top = outer, was_at_top
  end)
  local handle = method(object, ...)
  self:name_handle(handle, "call " .. call.serial)
  if call.thing or (handle ~= nil or select(2, variables.of_arguments(call.args))) or property then
    call.args = values.copy(call.args)
    self:keep(property and self:property_key(what, object) or call.serial, call)
  end
  if call.serial % 1024 == 0 then -- a callback may attach itself again without end
    self:live_calls(self.calls)
  end
  return handle
end

---@param calls table<any, KeptCall>
---@return KeptCall[]
function Attachments:live_calls(calls)
  local live = {}
  for key, call in pairs(calls) do
    if is_over(call) then
      self:keep(key, nil)
    else
      live[#live + 1] = call
    end
  end
  return live
end

---@param refer fun(value: any, name: string): any
---@param only_new? boolean leave out those whose functions the tracker follows
---@return KeptCall[]
function Attachments:kept_calls(refer, only_new)
  local kept = {}
  for i, call in ipairs(self:live_calls(only_new and self.fresh or self.calls)) do
    call.args = values.copy(call.args)
    kept[i] = {
      what = call.what,
      property = call.property,
      serial = call.serial,
      rank = call.rank,
      args = refer(call.args, "the function given to " .. call.what),
      recording = call.thing and call.thing.sink and self:key_of_path(call.thing.path),
    }
  end
  self.fresh = only_new and {} or self.fresh
  table.sort(kept, function(a, b)
    return a.serial < b.serial
  end)
  return kept
end

---@param fn any
---@return boolean moved whether a mended script attaches that very function at its top level
function Attachments:has_moved(fn)
  local where = type(fn) == "function" and sources.locate(fn)
  for _, callback in pairs(where and self.edited and self.callbacks or {}) do
    local other = callback.fn and sources.locate(callback.fn)
    if where and other and other.hash == where.hash and other.line == where.line then
      return true
    end
  end
  return false
end

---@param kept table as `kept_calls` wrote it
---@param restorer Restorer
function Attachments:make_again(kept, restorer)
  local args, noun, name = restorer:value(kept.args), kept.what:match "^(%a+)[:.](.*)"
  local members, key = class.all[noun], kept.recording
  for i = 2, args.n do
    if values.lost[args[i]] or self:has_moved(args[i]) or args[i] == nil and i == 2 then
      return kept.property and values.lost[args[i]] and args[i]() -- else it is missed by name below
    end
  end
  if key then
    args[2] = self:path_to_reopen(key)
    if not args[2] then
      return
    end
  end
  assert(kept.property and type(args[2]) == "function" or members.roles[name] == "attaches")
  self.again = { what = kept.what, property = kept.property, serial = kept.serial, rank = kept.rank, args = args }
  local method = kept.property and members.properties[name].set or members.methods[name]
  method(table.unpack(args, 1, args.n))
end

return true
