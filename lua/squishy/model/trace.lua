-- Calls a user's function once, with symbolic values, and gives what it computes to the core.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local quantities = require "squishy.model.quantities"
local symbolic = require "squishy.base.symbolic"

local trace = {}

local MAX_PARAMETERS, LONGEST_INPUT = 64, 47

local NO_FORCES = "an energy cannot read '%s', as its forces would miss how junctions change; give the law a 'force' "
  .. "instead, or read a property whose rate follows it. For an energy per length of junction, use a law on \"contact\""

trace.name = kinds.new("a name of 1 to 39 letters, digits and '_' that starts with a letter", function(value)
  return type(value) == "string" and #value < 40 and value:find "^[A-Za-z][A-Za-z0-9_]*$" and value or nil
end)

trace.params = kinds.new(("a table of at most %d named numbers"):format(MAX_PARAMETERS), function(value)
  if type(value) ~= "table" then
    return nil
  end
  local plain, count = {}, 0
  for name, number in next, value do
    if not trace.name.accept(name) or not kinds.number.accept(number) then
      return nil, ("%s = %s"):format(check.quote(name), check.show(number))
    end
    plain[name], count = number, count + 1
  end
  return count <= MAX_PARAMETERS and plain or nil
end)

---@class Definition
---@field name string
---@field on string
---@field kind "energy"|"force"|"rate"|"source"|"reaction"
---@field params? table<string, number>
---@field replaces? 0|1
---@field on_walls? 0|1
---@field range? number
---@field tag? integer
---@field nodes? Term[]
---@field symbols? { name: string, value?: number }[]
---@field first? integer the nodes of its results
---@field last? integer

---@param w World
---@param law Definition
---@param prefix string
---@return table<string, boolean?>
local function readable(w, law, prefix)
  local names = core.variable_names()
  for name in pairs(quantities) do
    names[name] = true
  end
  for index = 1, math.maxinteger do
    local _, name = core.property(w, index)
    if not name then
      break
    end
    names[name] = true
  end
  for index = 1, math.maxinteger do
    local name = core.state_property(w, index)
    if not name then
      break
    end
    names[name] = true
  end
  for index = 1, math.maxinteger do
    local _, name = core.field(w, index)
    if not name then
      break
    end
    names[name], names[name .. "_dx"], names[name .. "_dy"] = true, true, true
  end
  for name in pairs(names) do
    names[name] = core.can_read(w, law.on, law.kind, prefix .. name) or nil
  end
  return names
end

---@param get fun(key: any): any
---@return table
local function read_only(get)
  return setmetatable({}, {
    __index = function(_, key)
      return get(key)
    end,
    __newindex = function(_, key)
      check.fail("a law's function cannot set %s; use a local variable", check.quote(key))
    end,
  })
end

---What `neighbours` or `facing` is, whose members are the world's properties.
---@param w World
---@param law Definition
---@param input fun(name: string): any
---@param prefix string with that word
---@return table
local function across_junctions(w, law, input, prefix)
  return read_only(function(key)
    local name = prefix .. (trace.name.accept(key) or "")
    if core.can_read(w, law.on, law.kind, name) then
      return #name <= LONGEST_INPUT and input(name)
        or check.fail("'%s' is longer than %d characters; give the property a shorter name", name, LONGEST_INPUT)
    elseif law.kind == "energy" and core.can_read(w, law.on, "force", name) then
      check.fail(NO_FORCES, name)
    end
    local known = readable(w, law, prefix)
    check.fail(
      "'%s' holds only the properties of cells, vertices and edges, and %s is none; %s",
      prefix:sub(1, -2),
      check.quote(key),
      next(known) and check.hint(key, known) or "world:add_property makes one"
    )
  end)
end

---What the function's first argument is, or one of its `cell`, `a` and `b`.
---@param w World
---@param law Definition
---@param input fun(name: string): any
---@param prefix string
---@return table
local function element(w, law, input, prefix)
  return read_only(function(key)
    local name = trace.name.accept(key) or ""
    local function has(part)
      return prefix == "" and core.can_read(w, law.on, law.kind, part .. ".area")
    end
    if core.can_read(w, law.on, law.kind, prefix .. name) then
      return input(prefix .. name)
    elseif has(name) then
      return element(w, law, input, name .. ".")
    elseif name == "neighbours" and core.can_read(w, law.on, law.kind, prefix .. "perimeter") then
      return across_junctions(w, law, input, prefix .. "neighbours.")
    elseif name == "facing" and prefix == "" and has "cell" and not has "a" and law.on ~= "cell" then
      return across_junctions(w, law, input, "facing.")
    elseif name == "neighbours" and has "cell" then
      local advice = ("its cell has, as '%s.neighbours'"):format(has "a" and "a" or "cell")
      check.fail("the %s on \"%s\" has no 'neighbours'; %s", law.kind, law.on, advice)
    elseif name == "contact_length" and law.kind == "energy" then
      check.fail(NO_FORCES, name)
    elseif law.kind == "energy" and core.can_read(w, law.on, "force", prefix .. name) then
      local noun = name:find "_d[xy]$" and "gradient" or "velocity"
      local place = law.on == "angle" and ' on "vertex"' or ""
      check.fail("an energy cannot depend on the %s '%s'; give the law a 'force'%s instead", noun, name, place)
    elseif prefix == "" and name:find "^v[xy]$" and core.can_read(w, law.on, law.kind, "rate") then
      local advice = "'rate' is the speed at which it lengthens"
      check.fail("the %s on \"%s\" cannot read '%s'; %s", law.kind, law.on, name, advice)
    end
    local known = readable(w, law, prefix)
    if law.kind == "reaction" then
      check.fail(
        "the reaction of '%s' cannot read %s (for a field that is added later, use field:set_reaction); %s",
        law.name,
        check.quote(key),
        check.hint(key, known)
      )
    end
    known.neighbours = law.kind ~= "energy" and known.perimeter or nil
    known.cell, known.a, known.b = has "cell" or nil, has "a" or nil, has "b" or nil
    check.fail(
      'the %s on "%s" cannot read %s; %s',
      law.kind,
      law.on,
      check.quote(type(key) == "string" and prefix .. key or key),
      has "cell" and core.can_read(w, law.on, law.kind, "cell." .. name)
          and ("its cell has one, as '%s.%s'"):format(known.a and "a" or "cell", name)
        or check.hint(key, known)
    )
  end)
end

---Gives a definition its expression. Raises if the function does.
---@param what string
---@param option string that held the function
---@param definition Definition|table
---@param fn function
---@param results { [integer]: string, optional?: boolean } their names; whether the last may be left out
---@param arguments fun(input: fun(name: string): any): ... those that come before the parameters
function trace.formula(what, option, definition, fn, results, arguments)
  local recording <close> = symbolic.recording()
  local params, symbols, numbers = definition.params or {}, {}, {}
  local function input(name, value)
    if not numbers[name] then
      symbols[#symbols + 1], numbers[name] = { name = name, value = value }, #symbols + 1
    end
    return symbolic.input(recording, numbers[name])
  end
  local given = { arguments(input) }
  for _, name in ipairs(check.names(params)) do
    input("p." .. name, params[name])
  end
  given[#given + 1] = read_only(function(key)
    return params[key] and input("p." .. key)
      or check.fail("%s: 'params' has no %s; %s", what, check.quote(key), check.hint(key, params))
  end)
  local returned, count = table.pack(symbolic.call(fn, table.unpack(given))), math.max(#results, 1)
  if results.optional and returned.n == 1 then
    returned[2] = 0
  end
  local nodes, found = symbolic.finish(recording, returned, count)
  if not nodes or returned.n > count then
    local two = (results.optional and "one or " or "") .. "two finite numbers or expressions"
    local names = results[1] and ", " .. table.concat(results, " and ") or ""
    check.fail(
      "%s: the function '%s' must return %s, got %s",
      what,
      option,
      (count == 2 and two or "one finite number or expression") .. names,
      nodes and returned.n .. " values" or check.show(found)
    )
  end
  definition.nodes, definition.symbols, definition.first, definition.last = nodes, symbols, found[1], found[count]
end

local FORCES = {
  edge = { "the pull along the edge" },
  bond = { "the pull along the bond" },
  contact = { "the push", "the force along the surface", optional = true },
}

---The same for a law.
---@param w World
---@param what string
---@param law Definition
---@param fn function
function trace.record(w, what, law, fn)
  local results = law.kind == "force" and (FORCES[law.on] or { "fx", "fy" }) or {}
  trace.formula(what, law.kind, law, fn, results, function(input)
    return element(w, law, input, "")
  end)
end

return trace
