-- Chemical fields: world:add_field, and reading and setting one.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local formula = require "squishy.model.formula"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local law = require "squishy.model.law"
local mesh = require "squishy.base.mesh"
local property = require "squishy.model.property"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")

---@class Field
---@field name string
---@field alive boolean
---@field diffusion number
---@field decay number
---@field edges Edges
---@field params table<string, number>
local FieldReads = class.calls("field", "reads")
---@class Field
local FieldChanges = class.calls("field", "changes")

---@class FieldRecord
---@field id integer
---@field name string
---@field diffusion number
---@field decay number

---@param w World
---@param key "id"|"name"
---@param value any
---@return FieldRecord?
local function find(w, key, value)
  for index = 1, math.maxinteger do
    local id, name, diffusion, decay = core.field(w, index)
    local record = id and { id = id, name = name, diffusion = diffusion, decay = decay }
    if not record or record[key] == value then
      return record
    end
  end
end

---@param handle any
---@return FieldRecord? record nil once it has been removed
---@return World
local function look_up(handle)
  local w, id = handles.open(handle, "field")
  return find(w, "id", id), w
end

---@param handle any
---@return FieldRecord, World
local function living(handle)
  local record, w = look_up(handle)
  return record or check.fail "the field has been removed", w
end

---@param handle Field
---@param kind "source"|"reaction"
---@return LawRecord?, World
local function law_of(handle, kind)
  local record, w = living(handle)
  return law.find(w, function(own)
    return own.kind == kind and own.name == record.name
  end), w
end

---@alias Edges { left: number?, right: number?, bottom: number?, top: number? }

local SIDES = { "left", "right", "bottom", "top" }
local SIDE = kinds.one_of(table.unpack(SIDES))

local EDGES = kinds.either(
  kinds.non_negative,
  kinds.new("a table of such numbers for left, right, bottom or top", function(value)
    if type(value) ~= "table" then
      return nil
    end
    local plain = {}
    for side, held in next, value do
      if not (SIDE.accept(side) and kinds.non_negative.accept(held)) then
        return nil, ("%s = %s"):format(check.quote(side), check.show(held))
      end
      plain[side] = held
    end
    return plain
  end)
)

---@param w World
---@param what string
---@param edges? number|Edges
---@return number? ... what each of SIDES is held at
local function held_values(w, what, edges)
  local periodic, held = { core.nature(w) }, {}
  if type(edges) == "number" and periodic[1] and periodic[2] then
    check.fail("%s: 'edges' has nothing to hold, as the box is periodic along both axes", what)
  end
  for i, side in ipairs(SIDES) do
    local open = not periodic[(i + 1) // 2]
    if type(edges) ~= "table" then
      held[i] = open and edges or nil
    elseif edges[side] and not open then
      check.fail("%s: 'edges' cannot hold the %s edge, as the box is periodic there", what, side)
    else
      held[i] = edges[side]
    end
  end
  return table.unpack(held, 1, #SIDES)
end

---@param name "name"|"diffusion"|"decay"
---@return Property
local function constant(name)
  return {
    get = function(handle)
      return living(handle)[name]
    end,
    kind = kinds.non_negative,
    set = name ~= "name" and function(handle, value)
      local record = living(handle)
      record[name] = value
      core.field_set_constants(handle, record.diffusion, record.decay)
    end or nil,
  }
end

class.define("field", {
  name = constant "name",
  diffusion = constant "diffusion",
  decay = constant "decay",
  alive = {
    get = function(handle)
      return look_up(handle) ~= nil
    end,
  },
  edges = {
    get = function(handle)
      local held, edges = { select(3, core.field_mesh(handle)) }, {}
      for i, side in ipairs(SIDES) do
        edges[side] = held[i] >= 0 and held[i] or nil
      end
      return edges
    end,
    kind = EDGES,
    clearable = true,
    set = function(handle, edges)
      core.field_set_edges(handle, held_values(select(2, living(handle)), "field", edges))
    end,
  },
  params = {
    get = function(handle)
      local source, w = law_of(handle, "source")
      return handles.of(w, "params", assert(source).id)
    end,
  },
}, function(handle)
  local record, w = look_up(handle)
  if not record then
    return "field (removed)"
  end
  local columns, rows = core.field_mesh(handle)
  local text = ("field '%s' on %d by %d points"):format(record.name, columns, rows)
  for _, kind in ipairs { "source", "reaction" } do
    local found = law_of(handle, kind)
    local own = found and formula(w, found)
    text = own and not (own .. ";"):find "^%l+ = 0;" and text .. "\n  " .. own or text
  end
  return text
end)

local function nothing()
  return 0
end

---@param handle Field
---@param what string
---@param kind "source"|"reaction"
---@param fn? function
---@param params? table<string, number>
local function set_law(handle, what, kind, fn, params)
  local record, w = living(handle)
  ---@type Definition
  local definition = { name = record.name, on = kind == "source" and "cell" or "vertex", kind = kind, params = params }
  trace.record(w, what, definition, fn == nil and nothing or check.value(what, kind, fn, kinds.func))
  local old = law_of(handle, kind)
  local id, refusal = core.add_law(w, definition, old and old.id)
  if not id then
    check.fail("%s: %s", what, refusal)
  end
end

---@param handle Field
---@param kind "source"|"reaction"
---@param fn? function
local function replace_law(handle, kind, fn)
  local params = {}
  living(handle)
  for name, value in pairs(handle.params) do
    params[name] = value
  end
  set_law(handle, "field:set_" .. kind, kind, fn, params)
end

---@param source? fun(c: table, p: table): Scalar
function FieldChanges:set_source(source)
  replace_law(self, "source", source)
end

---@param reaction? fun(q: table, p: table): Scalar
function FieldChanges:set_reaction(reaction)
  replace_law(self, "reaction", reaction)
end

---@param handle Field
---@return number[] x, number[] y
local function axes_of(handle)
  local columns, rows = core.field_mesh(handle)
  return mesh.axes(columns, rows, { core.owner(handle):bounds() })
end

local VALUE = kinds.either(kinds.non_negative, kinds.func)

---@param handle Field
---@param what string
---@param value number|fun(x: number, y: number): number
local function set_values(handle, what, value)
  if type(value) == "number" then
    return core.field_set_values(handle, value)
  end
  local values, xs, ys = {}, axes_of(handle)
  for _, y in ipairs(ys) do
    for _, x in ipairs(xs) do
      local given = value(x, y)
      values[#values + 1] = kinds.non_negative.accept(given)
        or check.value(what, ("value(%g, %g)"):format(x, y), given, kinds.non_negative)
    end
  end
  core.field_set_values(handle, values)
end

---@param value number|fun(x: number, y: number): number
function FieldChanges:set(value)
  living(self)
  set_values(self, "field:set", check.value("field:set", "value", value, VALUE))
end

function FieldChanges:remove()
  local removed, reason = core.remove_field(self)
  if not removed then
    check.fail("field:remove: %s", reason)
  end
end

---@param x number
---@param y number
---@return number
function FieldReads:at(x, y)
  return core.field_at(self, kinds.pair("field:at", "x", x, "y", y))
end

---@param x number
---@param y number
---@return number, number
function FieldReads:gradient(x, y)
  return core.field_gradient(self, kinds.pair("field:gradient", "x", x, "y", y))
end

---@return number
function FieldReads:total()
  return core.field_total(self)
end

local OPTIONS = {
  name = kinds.required(kinds.new("a name of 1 to 32 letters, digits and '_' that starts with a letter", function(value)
    return trace.name.accept(value) and #value <= 32 and value or nil
  end)),
  diffusion = kinds.required(kinds.non_negative),
  decay = kinds.default(kinds.non_negative, 0),
  spacing = kinds.required(kinds.positive),
  value = kinds.default(VALUE, 0),
  edges = EDGES,
  source = kinds.func,
  reaction = kinds.func,
  params = trace.params,
}

---@class FieldOptions
---@field name string
---@field diffusion number
---@field decay? number
---@field spacing number
---@field value? number|fun(x: number, y: number): number
---@field edges? number|Edges
---@field source? fun(c: table, p: table): Scalar
---@field reaction? fun(q: table, p: table): Scalar
---@field params? table<string, number>

---@param options FieldOptions
---@return Field
function WorldCreates:add_field(options)
  world.state(self)
  local what = "world:add_field"
  local o = check.options(what, options, OPTIONS)
  if property.is_taken(self, o.name) then
    check.fail("%s: the name '%s' has a meaning already; choose another", what, o.name)
  end
  local Lx, Ly = self:box()
  local id, reason =
    core.add_field(self, o.name, Lx / o.spacing + 0.5, Ly / o.spacing + 0.5, held_values(self, what, o.edges))
  local handle = handles.of(self, "field", id or check.fail("%s: %s", what, reason))
  local _ <close> = setmetatable({}, {
    __close = function(_, failure)
      if failure ~= nil and handle.alive then
        core.remove_field(handle)
      end
    end,
  })
  core.field_set_constants(handle, o.diffusion, o.decay)
  -- It is whole before any function of the user's is called.
  set_law(handle, what, "source", nil, o.params)
  set_law(handle, what, "reaction", nil, o.params)
  for _, kind in ipairs { "source", "reaction" } do
    if o[kind] then
      set_law(handle, what, kind, o[kind], o.params)
    end
  end
  set_values(handle, what, o.value)
  return handle
end

---@param name string
---@return Field? field nil if there is none
function WorldReads:field(name)
  world.state(self)
  local record = find(self, "name", check.value("world:field", "name", name, kinds.string))
  return record and handles.of(self, "field", record.id)
end

---@return Field[]
function WorldReads:fields()
  world.state(self)
  local list = {}
  for index = 1, math.maxinteger do
    local id = core.field(self, index)
    if not id then
      break
    end
    list[index] = handles.of(self, "field", id)
  end
  return list
end

return true
