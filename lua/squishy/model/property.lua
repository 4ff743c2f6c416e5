-- Users' own numbers on cells, vertices and edges: world:add_property, cell:get and cell:set.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local formula = require "squishy.model.formula"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local law = require "squishy.model.law"
local progress = require "squishy.base.progress"
local quantities = require "squishy.model.quantities"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")
---@class Cell
local CellReads = class.calls("cell", "reads")
---@class Cell
local CellChanges = class.calls("cell", "changes")

local property = {}

---@class PropertyColumn what cell:get can read
---@field name string
---@field on "cell"|"vertex"|"edge"
---@field key any how the core knows it: by a row, or by a name
---@field kind Kind
---@field id? integer of a user's property

-- The built-in numbers that may differ along an outline.
local LOCAL = {} ---@type table<string, PropertyColumn>
for name, own in pairs {
  rest_length = { "edge", kinds.positive },
  k_edge = { "edge", kinds.positive },
  tension = { "edge", kinds.non_negative },
  rest_angle = { "vertex", kinds.range(-math.pi, math.pi, "an angle from -pi to pi") },
  k_bend = { "vertex", kinds.non_negative },
  adhesion = { "vertex", kinds.non_negative },
} do
  LOCAL[name] = { name = name, on = own[1], key = name, kind = own[2] }
end

---The properties that a world has been given, in order.
---@param w World
---@return PropertyColumn[]
function property.list(w)
  local list = {}
  for id = 1, math.maxinteger do
    local row, name, on = core.property(w, id)
    if not row then
      break
    elseif trace.name.accept(name) then -- the others are the engine's
      list[#list + 1] = { name = name, on = on, key = row, kind = kinds.number, id = id }
    end
  end
  return list
end

---The properties that the world had at a file's first frame, as later rows must match its header.
---@param w World
---@param memo table the file's
---@param first? boolean whether this is that frame
---@return PropertyColumn[]
function property.list_for_file(w, memo, first)
  local list = property.list(w)
  memo.properties = first and #list or memo.properties or 0
  return { table.unpack(list, 1, memo.properties) }
end

---@param w World
---@param key string
---@param value any
---@return PropertyColumn?
local function find(w, key, value)
  for _, column in ipairs(property.list(w)) do
    if column[key] == value then
      return column
    end
  end
end

---@param w World
---@param name any
---@return PropertyColumn? column a user's property, or else a built-in number
function property.column(w, name)
  local q = quantities[name]
  local built_in = LOCAL[name] or q and { name = name, on = "cell", key = q.row, kind = q.kind }
  return find(w, "name", name) or built_in
end

function class.all.cell.advise(c, key)
  if c.alive and property.column(core.owner(c), key) then
    return ("use cell:get(%q) or cell:set(%q, value)"):format(key, key)
  end
end

---A cell's value, or the mean over its vertices or edges.
---@param c Cell
---@param column PropertyColumn
---@return number
function property.mean(c, column)
  return (column.on == "cell" and core.cell_get or core.cell_mean)(c, column.key)
end

---One value for each cell, or for each of their vertices or edges. A fibre gives its last edge twice.
---@param cells Cell[]
---@param column PropertyColumn
---@return number[]
function property.values(cells, column)
  local all = {}
  for _, c in ipairs(cells) do
    local own = column.on == "cell" and { core.cell_get(c, column.key) } or core.cell_values(c, column.key)
    own[#own + 1] = column.on == "edge" and core.cell_nature(c) and own[#own] or nil
    table.move(own, 1, #own, #all + 1, all)
  end
  return all
end

---How many values a cell has of a property of vertices or edges. A fibre has one edge fewer.
---@param c Cell
---@param column PropertyColumn
---@return integer
local function count_of(c, column)
  return core.cell_n(c) - (column.on == "edge" and core.cell_nature(c) and 1 or 0)
end

---@param c Cell
---@param what string
---@param name any
---@param index any
---@return PropertyColumn, integer? index
local function column_of(c, what, name, index)
  core.cell_n(c)
  local w = core.owner(c)
  local column = property.column(w, name)
  if not column then
    local known = {}
    for _, columns in ipairs { LOCAL, quantities, property.list(w) } do
      for key, own in pairs(columns) do
        known[own.name or key] = true
      end
    end
    return check.fail("%s: cells have no property %s; %s", what, check.quote(name), check.hint(name, known))
  elseif index ~= nil and column.on == "cell" then
    check.fail("%s: '%s' is one number for the whole cell, so it takes no index", what, name)
  end
  return column, index ~= nil and check.value(what, "index", index, kinds.integer(1, count_of(c, column))) or nil
end

---A number of the cell; or those of its vertices or edges, as a list or by index.
---@param name string
---@param index? integer
---@return number|number[]
function CellReads:get(name, index)
  local column, at = column_of(self, "cell:get", name, index)
  return column.on == "cell" and core.cell_get(self, column.key) or core.cell_values(self, column.key, at)
end

---@param name string
---@param value number|number[] one number for all vertices or edges, or one for each
---@param index? integer
function CellChanges:set(name, value, index)
  local column, at = column_of(self, "cell:set", name, index)
  local n, kind = count_of(self, column), column.kind
  if column.on ~= "cell" and not at then
    kind = kinds.either(kind, kinds.list(kind, n, n, "such numbers"))
  end
  local values = check.value("cell:set", name, value, kind)
  if type(values) == "number" then
    local constant = not column.id and quantities[name]
    if column.on == "cell" or constant and not at then
      return core.cell_set(self, constant and constant.row or column.key, values)
    end
    values = {}
    for i = 1, at and 1 or n do
      values[i] = value
    end
  end
  core.cell_set_values(self, column.key, values, at or 1)
end

---@class CellProperty
---@field name string
---@field on "cell"|"vertex"|"edge"
---@field params table<string, number> of its rate
local PropertyChanges = class.calls("property", "changes")

---@param handle CellProperty
---@return PropertyColumn, LawRecord? rate, World
local function open(handle)
  local w, id = handles.open(handle, "property")
  local column = find(w, "id", id) or check.fail "the world has no such property"
  return column, law.find(w, function(record)
    return record.kind == "rate" and record.name == column.name
  end), w
end

class.define("property", {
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
  on = kinds.default(kinds.one_of("cell", "vertex", "edge"), "cell"),
  default = kinds.default(kinds.number, 0),
  rate = kinds.func,
  params = trace.params,
  divide = kinds.default(kinds.one_of("copy", "share"), "copy"),
}

---Names that files and laws always have, to which pictures add theirs. A property hides any other.
property.taken = {}
for name in ("cell time vertex vertices offsets velocity velocities forces fx fy box bounds periodic"):gmatch "%S+" do
  property.taken[name] = true
end

---Whether a name is not to be had for a new property or field.
---@param w World
---@param name string
---@return boolean
function property.is_taken(w, name)
  return property.taken[name] or find(w, "name", name) ~= nil or core.is_field_reading(w, name)
end

---@class PropertyOptions
---@field name string
---@field on? "cell"|"vertex"|"edge"
---@field default? number
---@field rate? fun(q: table, p: table): Scalar
---@field params? table<string, number>
---@field divide? "copy"|"share"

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
  local row, reason = core.add_property(self, o.name, o.on, o.default, o.divide)
  row = row or check.fail("%s: %s", what, reason)
  local _ <close> = setmetatable({}, {
    __close = function(_, failure)
      if failure ~= nil then
        core.drop_property(self, row)
      end
    end,
  })
  if quantities[o.name] or LOCAL[o.name] or core.variable_names()[o.name] then
    progress.warn(("the property '%s' hides the built-in one in laws, files and cell:get, and does not change it"):format(o.name))
  end
  if o.rate then
    add_rate(self, what, { name = o.name, on = o.on, kind = "rate", params = o.params }, o.rate)
  end
  return handles.of(self, "property", find(self, "key", row).id)
end

---@param name string
---@return CellProperty? property nil if there is none
function WorldReads:property(name)
  world.state(self)
  local column = find(self, "name", check.value("world:property", "name", name, kinds.string))
  return column and handles.of(self, "property", column.id)
end

return property
