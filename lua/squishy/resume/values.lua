-- The kinds of value that a script can hold, and the names of those that are never copied.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local class = require "squishy.base.class"
local core = require "squishy.core"
local disk = require "squishy.base.disk"

local function weak(mode)
  return setmetatable({}, { __mode = mode })
end

local values = {
  weak = weak,
  globals = package.loaded._G, -- the script's; the library has its own
  worlds = {}, ---@type World[] those of sq.resume, in order
  lent = {}, ---@type table<string, any> what any callback reaches, such as their `data`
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
local libraries, library_names = {}, {} ---@type table<table, integer>, table<table, string> with their fingerprints
local SAFE = " math string table utf8 coroutine os.clock os.time os.date os.getenv io.stdout io.stderr io.stdin "
  .. "io.write print pairs ipairs next type tostring tonumber select assert error pcall xpcall setmetatable "
  .. "getmetatable rawequal rawlen rawget rawset sq.shapes sq.motion sq.analysis sq.material sq.materials sq.shell "
  .. "sq.droplet sq.math sq.world sq.result sq.out sq "

local function provide(name, value, safe)
  if not values.is_scalar(value) and provided[value] == nil then
    safe = safe or SAFE:find(" " .. name .. " ", 1, true) ~= nil
    by_name[name] = safe and value or nil
    if type(value) == "table" then
      libraries[value], library_names[value] = 0, name
    elseif type(value) == "function" and debug.getinfo(value, "S").source:find "^@" then
      return -- the script has added it
    end
    provided[value] = safe and name
    for _, key in ipairs(type(value) == "table" and name ~= "package" and check.names(value) or {}) do
      provide(name .. "." .. key, value[key], safe and name ~= "sq")
    end
  end
end
for _, name in ipairs { "math", "string", "table", "utf8", "coroutine", "os", "io", "debug", "package" } do
  provide(name, package.loaded[name])
end
libraries[package] = nil -- all that it holds is Lua's own
provide("sq", require "squishy")
provide("pairs", require "squishy.base.order")
provide("print", values.globals.print)
provide("require", values.globals.require)
provide("file", getmetatable(io.stdout).__index)
provide("iterators", { ipairs = ipairs {}, codes = utf8.codes "" })
for _, name in ipairs(check.names(_ENV)) do
  if type(_ENV[name]) == "function" then -- the library's own `pairs` and `print` get other names
    provide(by_name[name] and "_G." .. name or name, _ENV[name])
  end
end
provided[values.META], by_name.metatable = "metatable", values.META

---Brings `lent` up to date with the default files, and with what the script has put in Lua's own tables.
---@return string? changed the name of one of those, if it has changed since the last time
function values.refresh()
  local changed = core.changed(libraries)
  values.lent["io.output"], values.lent["io.input"] = io.output(), io.input()
  for _, t in ipairs(changed) do
    libraries[t] = core.fingerprint(t)
    for _, key in ipairs(check.names(t)) do
      local added = provided[t[key]] == nil and not values.is_scalar(t[key])
      values.lent[library_names[t] .. "." .. key] = added and t[key] or nil
    end
  end
  return library_names[changed[1]]
end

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
  return kind == "table" and "table" or kind == "thread" and "coroutine" or io.type(value) and "file" or "other"
end

---Whether a value may have state that cannot be seen. What coroutine.wrap and io.lines make has none but
---the coroutine or the file.
---@param value any that neither Lua nor Squishy provides
---@return boolean
function values.is_foreign(value)
  if type(value) == "function" and debug.getinfo(value, "S").what == "C" then
    local _, held = debug.getupvalue(value, 1)
    return type(held) ~= "thread" and (not io.type(held) or values.is_foreign(held))
  elseif io.type(value) then
    return io.type(value) == "file" and disk.opened[value] == nil and provided[value] == nil
  end
  return type(value) == "userdata" and not tostring(getmetatable(value)):find "^squishy%."
end

---Such a module counts only where a function holds it.
---@param name any
---@return boolean
function values.is_c_module(name)
  return type(name) == "string" and package.searchpath(name, package.cpath) ~= nil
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
  -- Such as sq.motion.sum, coroutine.wrap and io.lines make: it may call on something of the script's.
  wrapper = function(fn)
    local found = {}
    for i = 1, debug.getinfo(fn, "u").nups do
      local _, held = debug.getupvalue(fn, i)
      for k, item in
        ipairs(type(held) == "table" and type(rawget(held, 1)) == "function" and held or { held })
      do
        found[i .. " " .. k] = (type(item) == "function" or type(item) == "thread" or io.type(item)) and item or nil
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
        found[level .. " " .. i] = name ~= "(temporary)" and name ~= "(C temporary)" and value or nil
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

---Shows `visit` each table that a world saves, wherever it is held, and then those within it unless
---`visit` returns something.
---@param w World
---@param visit fun(t: table, holder: table, key: any): any
function values.each_table(w, visit)
  local seen, queue = {}, {}
  local function meet(t, holder, key)
    if type(t) == "table" and not visit(t, holder, key) and not seen[t] then
      seen[t], queue[#queue + 1] = true, t
    end
  end
  checkpoint.each_table(w, meet)
  for _, t in ipairs(queue) do -- the list grows as this goes on
    for key, item in next, t do
      meet(item, t, key)
    end
  end
end

---@param fn fun(guard: table, failure: any)
---@return table guard for a <close> variable
function values.on_close(fn)
  return setmetatable({}, { __close = fn })
end

local MAX_NESTING = 16

---A copy of a call's arguments, which the script may go on to change.
---@param value any
---@param depth? integer
---@return any
function values.copy(value, depth)
  if type(value) ~= "table" or getmetatable(value) or depth == MAX_NESTING or provided[value] ~= nil then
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
