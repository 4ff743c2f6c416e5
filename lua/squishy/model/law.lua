-- Users' own laws: world:add_law, and a law's properties and parameters.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local formula = require "squishy.model.formula"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local parameters = require "squishy.model.parameters"
local tags = require "squishy.model.tags"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")

---@class Law
---@field name string
---@field on string
---@field alive boolean
---@field params table<string, number>
local LawChanges = class.calls("law", "changes")

local law = {}

---@class LawRecord
---@field id integer
---@field name string
---@field on string
---@field kind "energy"|"force"|"rate"|"source"|"reaction"
---@field first integer the nodes of its results
---@field last integer

---@param w World
---@param suits fun(record: LawRecord): boolean
---@return LawRecord?
function law.find(w, suits)
  for index = 1, math.maxinteger do
    local id, name, on, kind, first, last = core.law(w, index)
    local record = id and { id = id, name = name, on = on, kind = kind, first = first, last = last }
    if not record or suits(record) then
      return record
    end
  end
end

---@param handle any
---@param noun string
---@return LawRecord? record nil once it has been removed
---@return World
local function look_up(handle, noun)
  local w, id = handles.open(handle, noun)
  return law.find(w, function(record)
    return record.id == id
  end), w
end

---@param handle any
---@param noun? string
---@return LawRecord, World
local function living(handle, noun)
  local record, w = look_up(handle, noun or "law")
  return record or check.fail "the law has been removed", w
end

parameters.define("params", "law", function(params)
  local record, w = living(params, "params")
  return parameters.list(function(index)
    return core.law_symbol(w, record.id, index)
  end)
end, function(params, index, value)
  local record, w = living(params, "params")
  core.set_parameter(w, record.id, index, value)
end)

---@param name string
---@return Property
local function field(name)
  return {
    get = function(handle)
      return living(handle)[name]
    end,
  }
end

class.define("law", {
  name = field "name",
  on = field "on",
  alive = {
    get = function(handle)
      return look_up(handle, "law") ~= nil
    end,
  },
  params = {
    get = function(handle)
      local record, w = living(handle)
      return handles.of(w, "params", record.id)
    end,
  },
}, function(handle)
  local record, w = look_up(handle, "law")
  return record and ("law '%s' on %s: %s"):format(record.name, record.on, formula(w, record)) or "law (removed)"
end)

local OPTIONS = {
  name = kinds.required(trace.name),
  on = kinds.required(kinds.one_of("vertex", "edge", "angle", "cell", "contact", "pair", "bond")),
  energy = kinds.func,
  force = kinds.func,
  params = trace.params,
  replace = kinds.boolean,
  walls = kinds.boolean,
  range = kinds.non_negative,
  tag = kinds.tag,
}

-- A log would take these for its own, and not for the law's energy.
local LOGGED = { time = true, steps = true, pressure = true, packing_fraction = true, xx = true, yy = true, xy = true }

---@class LawOptions
---@field name string
---@field on "vertex"|"edge"|"angle"|"cell"|"contact"|"pair"|"bond"
---@field energy? fun(q: table, p: table): Scalar
---@field force? fun(q: table, p: table): Scalar, Scalar?
---@field params? table<string, number>
---@field replace? boolean
---@field walls? boolean
---@field range? number
---@field tag? string|number

---@param options LawOptions
---@return Law
function WorldCreates:add_law(options)
  world.state(self)
  local what = "world:add_law"
  local o = check.options(what, options, OPTIONS)
  if (o.energy == nil) == (o.force == nil) then
    check.fail("%s: give one of 'energy' and 'force'", what)
  elseif o.force and o.on == "angle" then
    check.fail('%s: a force cannot be on "angle"; give an \'energy\', or put it on "vertex"', what)
  end
  for _, name in ipairs { "gravity", "potential", "kinetic", "total", table.unpack(core.energy_names(self)) } do
    if name == o.name then
      check.fail("%s: world:energy() has a '%s' already; choose another name", what, name)
    end
  end
  if LOGGED[o.name] then
    check.fail("%s: logs have a column '%s' already; choose another name", what, o.name)
  end
  ---@type Definition
  local definition = {
    name = o.name,
    on = o.on,
    kind = o.energy and "energy" or "force",
    params = o.params,
    replaces = o.replace and 1 or 0,
    on_walls = o.walls and 1 or 0,
    range = o.range,
  }
  trace.record(self, what, definition, o.energy or o.force)
  definition.tag = o.tag and tags.numbers(self, what, o.tag)
  local id, reason = core.add_law(self, definition)
  return handles.of(self, "law", id or check.fail("%s: %s", what, reason))
end

---@param name string
---@return Law? law nil if there is none
function WorldReads:law(name)
  world.state(self)
  check.value("world:law", "name", name, kinds.string)
  local record = law.find(self, function(record)
    return record.name == name and (record.kind == "energy" or record.kind == "force")
  end)
  return record and handles.of(self, "law", record.id)
end

function LawChanges:remove()
  local record, w = living(self)
  core.remove_law(w, record.id)
end

return law
