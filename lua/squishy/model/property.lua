-- Finds, reads and sets users' own numbers on cells, vertices, edges, contacts and bonds.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local quantities = require "squishy.model.quantities"
local trace = require "squishy.model.trace"

local STATE_IDS = 1 << 20 -- those of the properties of contacts and bonds follow this; the rest are below it

---@class Cell
local CellReads = class.calls("cell", "reads")
---@class Cell
local CellChanges = class.calls("cell", "changes")

local property = {}

---@class PropertyColumn what cell:get can read
---@field name string
---@field on "cell"|"vertex"|"edge"|"contact"|"bond"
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

property.STATE_IDS, property.LOCAL = STATE_IDS, LOCAL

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

---Those of contacts and bonds, or of one of the two.
---@param w World
---@param only? "contact"|"bond"
---@return PropertyColumn[]
local function states(w, only)
  local list = {}
  for number = 1, math.maxinteger do
    local name, on = core.state_property(w, number)
    if not name then
      break
    end
    local column = { name = name, on = on, key = name, kind = kinds.number, id = STATE_IDS + number }
    list[#list + 1] = on == (only or on) and column or nil
  end
  return list
end

property.states = states

---Those that files and pictures show on cells. A contact's are shown at its vertex.
---@param w World
---@return PropertyColumn[]
function property.shown(w)
  local list, more = property.list(w), states(w, "contact")
  return table.move(more, 1, #more, #list + 1, list)
end

---Those of them that the world had at a file's first frame, as later rows must match its header.
---@param w World
---@param memo table the file's
---@param first? boolean whether this is that frame
---@return PropertyColumn[]
function property.list_for_file(w, memo, first)
  local list, more = property.list(w), states(w, "contact")
  memo.properties = first and #list or memo.properties or 0
  memo.contact_properties = first and #more or memo.contact_properties or 0
  return table.move(more, 1, memo.contact_properties, memo.properties + 1, { table.unpack(list, 1, memo.properties) })
end

---@param w World
---@param key string
---@param value any
---@return PropertyColumn?
local function find_state(w, key, value)
  for _, column in ipairs(states(w)) do
    if column[key] == value then
      return column
    end
  end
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

---A user's property of any place.
---@param w World
---@param key string
---@param value any
---@return PropertyColumn?
function property.find(w, key, value)
  return find(w, key, value) or find_state(w, key, value)
end

---@param w World
---@param name any
---@return PropertyColumn? column a user's property, or else a built-in number
function property.column(w, name)
  local q = quantities[name]
  local built_in = LOCAL[name] or q and { name = name, on = "cell", key = q.row, kind = q.kind }
  local own = property.find(w, "name", name)
  return own and own.on ~= "bond" and own or built_in
end

function class.all.cell.advise(c, key)
  if c.alive and property.column(core.owner(c), key) then
    return ("use cell:get(%q) or cell:set(%q, value)"):format(key, key)
  end
end

---A cell's values on its vertices or edges, as a list or by index.
---@param c Cell
---@param column PropertyColumn
---@param index? integer
---@return any
function property.along(c, column, index)
  if column.on ~= "contact" then
    return core.cell_values(c, column.key, index)
  end
  local values = {}
  for i = index or 1, index or core.cell_n(c) do
    values[#values + 1] = core.contact_state(c, column.name, i)
  end
  return index and values[1] or values
end

---A cell's value, or the mean over its vertices or edges.
---@param c Cell
---@param column PropertyColumn
---@return number
function property.mean(c, column)
  if column.on ~= "contact" then
    return (column.on == "cell" and core.cell_get or core.cell_mean)(c, column.key)
  end
  local values, sum = property.along(c, column), 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum / #values
end

---One value for each cell, or for each of their vertices or edges. A fibre gives its last edge twice.
---@param cells Cell[]
---@param column PropertyColumn
---@return number[]
function property.values(cells, column)
  local all = {}
  for _, c in ipairs(cells) do
    local own = column.on == "cell" and { core.cell_get(c, column.key) } or property.along(c, column)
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
  local column = property.column(w, name) or find_state(w, "name", name)
  if column and column.on == "bond" then
    check.fail("%s: '%s' is a property of bonds; use bond:get or bond:set", what, name)
  elseif not column then
    local known = {}
    for _, columns in ipairs { LOCAL, quantities, property.list(w), states(w) } do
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
  return column.on == "cell" and core.cell_get(self, column.key) or property.along(self, column, at)
end

---@param name string
---@param value number|number[] one number for all vertices or edges, or one for each
---@param index? integer
function CellChanges:set(name, value, index)
  local column, at = column_of(self, "cell:set", name, index)
  if column.on == "contact" then
    check.fail("cell:set: '%s' is a property of contacts, which only its rate can change", name)
  end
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

---@class Bond
local BondReads = class.calls("bond", "reads")
---@class Bond
local BondChanges = class.calls("bond", "changes")

---@param bond Bond
---@param what string
---@param name any
local function check_bond_property(bond, what, name)
  local known = {}
  for _, column in ipairs(states((handles.open(bond, "bond")))) do
    known[column.name] = column.on == "bond" or nil
  end
  if not known[name] then
    local hint = next(known) and check.hint(name, known) or "world:add_property gives them one"
    check.fail("%s: bonds have no property %s; %s", what, check.quote(name), hint)
  end
end

---@param name string
---@return number
function BondReads:get(name)
  check_bond_property(self, "bond:get", name)
  return core.bond_state(self, name)
end

---@param name string
---@param value number
function BondChanges:set(name, value)
  check_bond_property(self, "bond:set", name)
  core.bond_set_state(self, name, check.value("bond:set", name, value, kinds.number))
end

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
  local known = property.find(w, "name", name)
  return property.taken[name] or known ~= nil or core.is_field_reading(w, name)
end

return property
