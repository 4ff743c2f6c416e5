-- The kinds of value that a script can hold, and the names of those that are never copied.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local class = require "squishy.base.class"
local core = require "squishy.core"

local function weak(mode)
  return setmetatable({}, { __mode = mode })
end

local values = {
  globals = package.loaded._G, -- the script's; the library has its own
  worlds = {}, ---@type World[] those of sq.resume, in order
  lent = {}, ---@type table<string, any> their `data`, and io.output(): any callback reaches these
  recipes = weak "k", ---@type table<any, { name: string, args: table }> of shapes, materials and motions
  lost = weak "k", ---@type table<table, true> stand-ins for what could not be made again
  META = {}, -- the key that stands for a table's metatable
}

local SCALARS = { ["nil"] = true, boolean = true, number = true, string = true }

---@param value any
---@return boolean
function values.is_scalar(value)
  return SCALARS[type(value)] or false
end

-- What Lua and Squishy provide. A checkpoint can name only what neither runs programs nor opens files.
local provided, by_name = {}, {} ---@type table<any, string|false>, table<string, any>
local SAFE = "math string table utf8 coroutine os.clock os.time os.date os.getenv io.stdout io.stderr "
  .. "io.write print pairs ipairs next type tostring tonumber select assert error pcall setmetatable "
  .. "getmetatable rawequal rawlen sq.shapes sq.motion sq.analysis sq.material sq.materials sq.shell "
  .. "sq.droplet sq.math sq.world sq.result sq.out sq "
local WHOLE = { "math", "string", "table", "utf8", "coroutine", "os", "io", "debug", "package" }

local function provide(name, value, safe)
  if not values.is_scalar(value) and not provided[value] and value ~= package.loaded then
    safe = safe or (" " .. SAFE):find(" " .. name .. " ", 1, true) ~= nil
    provided[value], by_name[name] = safe and name, safe and value or nil
    for _, key in ipairs(type(value) == "table" and name ~= "package" and check.names(value) or {}) do
      provide(name .. "." .. key, value[key], safe and name ~= "sq")
    end
  end
end
for _, name in ipairs(WHOLE) do
  provide(name, _ENV[name])
end
for _, name in ipairs(check.names(_ENV)) do
  local value = _ENV[name]
  provide(
    name,
    type(value) == "function" and debug.getinfo(value, "S").what == "C" and value or nil
  )
end
provide("sq", require "squishy")
values.provide = provide
provided[values.globals.print or print], by_name.print = "print", values.globals.print
provide("pairs", require "squishy.base.order")
provided[values.globals.require or require] = false
provided[values.META], by_name.metatable = "metatable", values.META

---@param value any
---@return boolean
function values.is_provided(value)
  return provided[value] ~= nil
end

---@param value any
---@return World? world the one that it is, or belongs to
function values.world_of(value)
  local noun = type(value) == "userdata" and getmetatable(value)
  if type(noun) == "string" and noun:find "^squishy%." then
    return noun == "squishy.world" and value or core.owner(value)
  end
end

---@param value any
---@param home World
---@return string?
function values.name_of(value, home)
  local handle = class.handles[value]
  local w = handle and handle.place.world or values.world_of(value)
  local checkpointer = w and core.state(w).checkpointer
  if not checkpointer then
    return provided[value] and "=" .. provided[value] or nil
  end
  local name = checkpoint.name_of(w, value) or core.is(value, "squishy.integrator") and "integrator"
  if handle and handle.place.name then
    name = ("@%s.%s %s"):format(handle.place.noun, handle.method or "", handle.place.name)
  end
  return name and (w == home and name or checkpointer.number .. ":" .. name) or nil
end

---Raises if it is no name.
---@param name string
---@param home World
---@return any
function values.named(name, home)
  local number, rest = name:match "^(%d+):(.*)"
  if number then
    local other = values.worlds[tonumber(number)]
    return other and values.named(rest, other) or values.stand_in "a part of another world"
  end
  local noun, method, place = name:match "^@(%a+)%.([%w_]*) (.*)"
  if noun then
    local handle = core.state(home).attachments:place(noun, place).handle
    return method == "" and handle or handle[method]
  end
  return name == "integrator" and core.state(home).integrator
    or name:find "^=" and assert(by_name[name:sub(2)])
    or checkpoint.named(home, name)
end

---Something that refuses, by name, as soon as it is used.
---@param what string
---@return table
function values.stand_in(what)
  local function refuse()
    check.fail(
      "sq.resume: %s was made before the checkpoint, by the builder, a callback or a `once`, and "
        .. "cannot be made again; make it at the top level of the script",
      what
    )
  end
  local stand_in = setmetatable({}, {
    __index = refuse,
    __newindex = refuse,
    __call = refuse,
    __len = refuse,
    __pairs = refuse,
    __tostring = refuse,
  })
  values.lost[stand_in] = true
  return stand_in
end

-- A local variable that functions share is stood for by a function that returns it.
local variables, variable_names = weak "v", weak "k"

---@param name string
---@param fn? function
---@param index? integer of one of its upvalues; without these, the variable is new
---@return function variable
function values.variable(name, fn, index)
  local variable = fn and index and variables[debug.upvalueid(fn, index)]
  if not variable then
    local value = nil
    function variable()
      return value
    end
    if fn and index then
      debug.upvaluejoin(variable, 1, fn, index)
    end
    variables[debug.upvalueid(variable, 1)], variable_names[variable] = variable, name
  end
  return variable
end

---@alias ValueKind "table"|"variable"|"function"|"wrapper"|"coroutine"|"file"|"other"

---@param value any no scalar
---@return ValueKind
function values.kind_of(value)
  local kind = type(value)
  if class.handles[value] or values.lost[value] then
    return "other"
  elseif kind == "function" then
    local source = debug.getinfo(value, "S").source
    return variable_names[value] and "variable"
      or (source == "=[C]" or source:find "^=squishy:") and "wrapper"
      or "function"
  end
  return kind == "table" and "table"
    or kind == "thread" and "coroutine"
    or io.type(value) and "file"
    or "other"
end

---By kind, what a value holds, as a table.
---@type table<ValueKind, fun(value: any): table>
values.contents = {
  table = function(t)
    return t
  end,
  variable = function(variable)
    return { (variable()) }
  end,
  ["function"] = function(fn)
    local found = {}
    for i = 1, debug.getinfo(fn, "u").nups do
      local name = debug.getupvalue(fn, i)
      found[name] = values.variable(name, fn, i)
    end
    return found
  end,
  -- Such as sq.motion.sum and coroutine.wrap make: it may call on something of the script's.
  wrapper = function(fn)
    local found = {}
    for i = 1, debug.getinfo(fn, "u").nups do
      local _, held = debug.getupvalue(fn, i)
      for k, item in
        ipairs(type(held) == "table" and type(rawget(held, 1)) == "function" and held or { held })
      do
        found[i .. " " .. k] = (type(item) == "function" or type(item) == "thread") and item or nil
      end
    end
    return found
  end,
  coroutine = function(thread)
    local status = coroutine.status(thread)
    local found = { status == "dead" }
    for level = 0, status == "suspended" and math.huge or -1 do
      local frame = debug.getinfo(thread, level, "fl")
      if not frame then
        break
      end
      found[level .. " function"], found[level .. " line"] = frame.func, frame.currentline
      for i = 1, math.huge do
        local name, value = debug.getlocal(thread, level, i)
        if not name then
          break
        end
        found[level .. " " .. i] = name ~= "(temporary)" and name ~= "(C temporary)" and value
          or nil
      end
    end
    return found
  end,
  file = function(file)
    return { io.type(file) == "file" and (file:seek() or true) }
  end,
  other = function(value)
    local w = values.world_of(value)
    return { w ~= value and w or nil }
  end,
}

---A table's metatable, unless it is the library's.
---@param t table
---@return table?
function values.metatable_of(t)
  local metatable = debug.getmetatable(t)
  return metatable and not check.is_strict(t) and metatable or nil
end

local MAX_NESTING = 16

---A copy of a call's arguments, which the script may go on to change.
---@param value any
---@param depth? integer
---@return any
function values.copy(value, depth)
  if
    type(value) ~= "table"
    or getmetatable(value)
    or depth == MAX_NESTING
    or provided[value] ~= nil
  then
    return value
  end
  local copy = {}
  for key, item in next, value do
    copy[key] = values.copy(item, (depth or 0) + 1)
  end
  return setmetatable(copy, values.copy_mark)
end
values.copy_mark = {}

return values
