-- Defines users' own numbers: world:add_property, and the handle that it returns.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local formula = require "squishy.model.formula"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local law = require "squishy.model.law"
local progress = require "squishy.base.progress"
local property = require "squishy.model.property"
local quantities = require "squishy.model.quantities"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

local STATE_IDS, LOCAL = property.STATE_IDS, property.LOCAL

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")

---@class CellProperty
---@field name string
---@field on "cell"|"vertex"|"edge"|"contact"|"bond"
---@field params table<string, number> of its rate
---@field diffusion number
---@field noise number
---@field drives? string
local PropertyChanges = class.calls("property", "changes")

---@param handle CellProperty
---@return PropertyColumn, LawRecord? rate, World
local function open(handle)
  local w, id = handles.open(handle, "property")
  local column = property.find(w, "id", id) or check.fail "the world has no such property"
  return column, law.find(w, function(record)
    return record.kind == "rate" and record.name == column.name
  end), w
end

local DYNAMICS = { diffusion = 1, noise = 2, drives = 3 } -- their places in core.property_dynamics

---@param what string
---@param on string
---@param name string one of DYNAMICS
local function check_has(what, on, name)
  if on == "contact" or on == "bond" or on == "cell" and name == "diffusion" then
    local places = name == "diffusion" and '"vertex" or "edge"' or '"cell", "vertex" or "edge"'
    check.fail("%s: '%s' is for a property on %s, and this one is on \"%s\"", what, name, places, on)
  end
end

---@param name string one of DYNAMICS
---@param kind? Kind if it can be set
---@return Property
local function dynamic(name, kind)
  return {
    kind = kind,
    get = function(handle)
      local column, _, w = open(handle)
      local all = column.id > STATE_IDS and { 0.0, 0.0 } or { core.property_dynamics(w, column.key) }
      return all[DYNAMICS[name]]
    end,
    set = kind and function(handle, value)
      local column, _, w = open(handle)
      check_has("property", column.on, name)
      local all = { core.property_dynamics(w, column.key) }
      all[DYNAMICS[name]] = value
      core.set_property_dynamics(w, column.key, all[1], all[2], all[3])
    end,
  }
end

class.define("property", {
  diffusion = dynamic("diffusion", kinds.non_negative),
  noise = dynamic("noise", kinds.non_negative),
  drives = dynamic "drives",
  name = {
    get = function(handle)
      return open(handle).name
    end,
  },
  on = {
    get = function(handle)
      return open(handle).on
    end,
  },
  params = {
    get = function(handle)
      local column, rate, w = open(handle)
      return rate and handles.of(w, "params", rate.id)
        or check.fail("the property '%s' has no rate, and so no parameters", column.name)
    end,
  },
}, function(handle)
  local column, rate, w = open(handle)
  return ("property '%s' on %s%s"):format(column.name, column.on, rate and ": " .. formula(w, rate) or "")
end)

---@param w World
---@param what string
---@param definition Definition
---@param rate function
---@param old? LawRecord the rate that it takes the place of
local function add_rate(w, what, definition, rate, old)
  trace.record(w, what, definition, rate)
  local id, refusal = core.add_law(w, definition, old and old.id)
  if not id then
    check.fail("%s: %s", what, refusal)
  end
end

---Gives it another rate, or none.
---@param rate? fun(q: table, p: table): Scalar
---@param params? table<string, number>
function PropertyChanges:set_rate(rate, params)
  local what, column, old, w = "property:set_rate", open(self)
  params = params ~= nil and check.value(what, "params", params, trace.params) or nil
  if rate ~= nil or params then
    local definition = { name = column.name, on = column.on, kind = "rate", params = params }
    add_rate(w, what, definition, check.value(what, "rate", rate, kinds.func), old)
  elseif old then
    core.remove_law(w, old.id)
  end
end

local OPTIONS = {
  name = kinds.required(trace.name),
  on = kinds.default(kinds.one_of("cell", "vertex", "edge", "contact", "bond"), "cell"),
  default = kinds.default(kinds.number, 0),
  rate = kinds.func,
  params = trace.params,
  divide = kinds.default(kinds.one_of("copy", "share"), "copy"),
  diffusion = kinds.non_negative,
  noise = kinds.non_negative,
  drives = kinds.string,
}

---@class PropertyOptions
---@field name string
---@field on? "cell"|"vertex"|"edge"|"contact"|"bond"
---@field default? number
---@field rate? fun(q: table, p: table): Scalar
---@field params? table<string, number>
---@field divide? "copy"|"share"
---@field diffusion? number along the outline
---@field noise? number
---@field drives? string the name of a constant

---@param w World
---@param what string
---@param o PropertyOptions
local function check_drives(w, what, o)
  local known = {}
  for _, constants in ipairs { quantities, LOCAL } do
    for name, constant in pairs(constants) do
      known[name] = core.can_drive(o.on, name) and constant.kind or nil
    end
  end
  local kind = known[o.drives]
  if not kind then
    local names = table.concat(check.names(known), ", ")
    check.fail('%s: a property on "%s" cannot drive %s; it can drive %s', what, o.on, check.quote(o.drives), names)
  elseif not kind.accept(o.default) then
    check.value(("%s, as it drives %s"):format(what, o.drives), "default", o.default, kind)
  end
  for _, column in ipairs(property.list(w)) do
    if select(3, core.property_dynamics(w, column.key)) == o.drives then
      check.fail("%s: the property '%s' drives %s already", what, column.name, o.drives)
    end
  end
end

---@param w World
---@param what string
---@param o PropertyOptions
---@return CellProperty
local function add_state(w, what, o)
  if o.divide == "share" then
    check.fail('%s: a property on "%s" is always copied, so it takes no \'divide\'', what, o.on)
  elseif core.can_read(w, o.on, "force", o.name) or o.name == "a" or o.name == "b" or property.column(w, o.name) then
    check.fail("%s: the name '%s' has a meaning already; choose another", what, o.name)
  end
  local number, reason = core.add_state(w, o.name, o.on, o.default)
  number = number or check.fail("%s: %s", what, reason)
  local _ <close> = setmetatable({}, {
    __close = function(_, failure)
      if failure ~= nil then
        core.drop_state(w, number)
      end
    end,
  })
  if o.rate then
    add_rate(w, what, { name = o.name, on = o.on, kind = "rate", params = o.params }, o.rate)
  end
  return handles.of(w, "property", STATE_IDS + number)
end

---@param options PropertyOptions
---@return CellProperty
function WorldCreates:add_property(options)
  world.state(self)
  local what = "world:add_property"
  local o = check.options(what, options, OPTIONS)
  if property.is_taken(self, o.name) then
    check.fail("%s: the name '%s' has a meaning already; choose another", what, o.name)
  elseif o.params and not o.rate then
    check.fail("%s: 'params' are for a 'rate', and there is none", what)
  end
  for _, name in ipairs(check.names(DYNAMICS)) do
    if o[name] then
      check_has(what, o.on, name)
    end
  end
  if o.on == "contact" or o.on == "bond" then
    return add_state(self, what, o)
  elseif o.drives then
    check_drives(self, what, o)
  end
  local row, reason = core.add_property(self, o.name, o.on, o.default, o.divide)
  row = row or check.fail("%s: %s", what, reason)
  local _ <close> = setmetatable({}, {
    __close = function(_, failure)
      if failure ~= nil then
        local rate = law.find(self, function(record)
          return record.kind == "rate" and record.name == o.name
        end)
        if rate then
          core.remove_law(self, rate.id)
        end
        core.drop_property(self, row)
      end
    end,
  })
  if quantities[o.name] or LOCAL[o.name] or core.variable_names()[o.name] then
    local text = "the property '%s' hides the built-in one in laws, files and cell:get, and does not change it"
    progress.warn(text:format(o.name))
  end
  if o.rate then
    add_rate(self, what, { name = o.name, on = o.on, kind = "rate", params = o.params }, o.rate)
  end
  if o.diffusion or o.noise or o.drives then
    core.set_property_dynamics(self, row, o.diffusion or 0, o.noise or 0, o.drives)
  end
  return handles.of(self, "property", property.find(self, "key", row).id)
end

---@param name string
---@return CellProperty? property nil if there is none
function WorldReads:property(name)
  world.state(self)
  check.value("world:property", "name", name, kinds.string)
  local column = property.find(self, "name", name)
  return column and handles.of(self, "property", column.id)
end

return true
