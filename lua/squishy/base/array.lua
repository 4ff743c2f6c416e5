-- A user's lists and grids, as a shape and a flat list of values.
local check = require "squishy.base.check"
local kinds = require "squishy.base.kinds"

local array = {}

local MAX_DIMENSIONS = 8

---@class Array
---@field name string
---@field shape integer[]
---@field values any[] row by row

---The first item at each depth gives the shape, which all the others must have.
---@param what string the call
---@param name string
---@param value any
---@param kind Kind of each item
---@param most integer items
---@return Array
function array.of(what, name, value, kind, most)
  local shape, values, inner, size, indices = {}, {}, value, 1.0, {}
  while type(inner) == "table" do
    shape[#shape + 1], size, inner = rawlen(inner), size * math.max(rawlen(inner), 1), rawget(inner, 1)
    if #shape > MAX_DIMENSIONS or size > most then
      check.fail("%s: %s must have at most %d dimensions and %d values", what, check.quote(name), MAX_DIMENSIONS, most)
    end
  end
  local function refuse(depth, expected, item)
    local place = depth > 0 and ("[%s]"):format(table.concat(indices, "][", 1, depth)) or ""
    check.fail("%s: %s%s must be %s, got %s", what, check.quote(name), place, expected, item)
  end
  local function gather(item, depth)
    if depth == #shape then
      if kind.accept(item) == nil then
        refuse(depth, kind.expects, check.show(item))
      end
      values[#values + 1] = item
      return
    end
    local length = kinds.length(item)
    if length ~= shape[depth + 1] then
      local expected = (length and "a list of " .. shape[depth + 1] or "a list")
      refuse(depth, expected, length and "a list of " .. length or check.show(item))
    end
    for i = 1, shape[depth + 1] do
      indices[depth + 1] = i
      gather(item[i], depth + 1)
    end
  end
  gather(value, 0)
  return { name = name, shape = shape, values = values }
end

---How Lua would index the value at this place in the flat list, as in "force[2][7]".
---@param a Array
---@param place integer
---@return string
function array.label(a, place)
  local indices, rest = "", place - 1
  for depth = #a.shape, 1, -1 do
    indices, rest = ("[%d]"):format(rest % a.shape[depth] + 1) .. indices, rest // a.shape[depth]
  end
  return a.name .. indices
end

return array
