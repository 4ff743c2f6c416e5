-- The types and ranges of the values that scenarios pass in.
local check = require "squishy.base.check"
local core = require "squishy.core"

local kinds = {}

-- Within these bounds the engine's products of lengths, masses and stiffnesses stay finite.
local HUGE, TINY = 1e60, 1e-60

---@param expects string
---@param accept fun(value: any): any, string?
---@return Kind
function kinds.new(expects, accept)
  return { expects = expects, accept = accept }
end

---@param kind Kind
---@return Kind
function kinds.required(kind)
  return { expects = kind.expects, accept = kind.accept, required = true }
end

---@param kind Kind
---@param value any
---@return Kind
function kinds.default(kind, value)
  return { expects = kind.expects, accept = kind.accept, default = value }
end

---@return Kind
function kinds.either(...)
  local choices, words = { ... }, {}
  for i, kind in ipairs(choices) do
    words[i] = kind.expects
  end
  return kinds.new(table.concat(words, ", or "), function(value)
    local instead
    for _, kind in ipairs(choices) do
      local plain, reason = kind.accept(value)
      if plain ~= nil then
        return plain
      end
      instead = instead or reason
    end
    return nil, instead
  end)
end

---@param least number
---@param most number
---@param expects? string
---@return Kind
function kinds.range(least, most, expects)
  return kinds.new(expects or ("a number from %g to %g"):format(least, most), function(value)
    return type(value) == "number" and value >= least and value <= most and value + 0.0 or nil
  end)
end

---@param least integer
---@param most integer
---@return Kind
function kinds.integer(least, most)
  return kinds.new(("a whole number from %d to %d"):format(least, most), function(value)
    return type(value) == "number" and value >= least and value <= most and math.tointeger(value)
      or nil
  end)
end

---@param ... string
---@return Kind
function kinds.one_of(...)
  local set = {}
  for _, word in ipairs { ... } do
    set[word] = true
  end
  local expects = (select("#", ...) > 1 and 'one of "' or '"')
    .. table.concat({ ... }, '", "')
    .. '"'
  return kinds.new(expects, function(value)
    if set[value] or type(value) ~= "string" then
      return set[value] and value
    end
    local hint = check.hint(value, set)
    return nil, hint:find "^did" and check.show(value) .. "; " .. hint or nil
  end)
end

---@param lua_type string
---@param expects string
---@return Kind
local function of_type(lua_type, expects)
  return kinds.new(expects, function(value)
    if type(value) == lua_type then
      return value
    end
  end)
end

---@param class string
---@param expects string
---@return Kind
function kinds.object(class, expects)
  return kinds.new(expects, function(value)
    return core.is(value, class) and value or nil
  end)
end

kinds.number = kinds.range(-HUGE, HUGE, "a finite number (within 1e60 of 0)")
kinds.positive = kinds.range(TINY, HUGE, "a positive number (1e-60 to 1e60)")
kinds.non_negative = kinds.range(0, HUGE, "a non-negative number (0 to 1e60)")

---The kind above that has these bounds, or else a new one.
---@param least number
---@param most number
---@return Kind
function kinds.between(least, most)
  local usual = { [-HUGE] = kinds.number, [TINY] = kinds.positive, [0] = kinds.non_negative }
  return most == HUGE and usual[least] or kinds.range(least, most)
end

kinds.boolean = of_type("boolean", "true or false")
kinds.string = of_type("string", "a string")
kinds.func = of_type("function", "a function")
kinds.table = of_type("table", "a table")
kinds.count = kinds.integer(0, 1 << 53)
kinds.world = kinds.object("squishy.world", "a world")
kinds.cell = kinds.object("squishy.cell", "a cell")
kinds.shape = kinds.object("squishy.shape", "a shape, from sq.shapes")
kinds.material = kinds.object(
  "squishy.material",
  "a material, from sq.material, sq.shell, sq.droplet or sq.materials"
)

---@param kind Kind
---@return Kind
function kinds.or_endless(kind)
  return kinds.either(kind, kinds.range(math.huge, math.huge, "math.huge"))
end

kinds.tag = kinds.new("a string or a finite number", function(value)
  return (type(value) == "string" or kinds.number.accept(value)) and value or nil
end)

kinds.entry = kinds.new("a finite number, a string or a boolean", function(value)
  local kind = type(value)
  if kind == "number" and math.abs(value) < math.huge or kind == "string" or kind == "boolean" then
    return value
  end
end)

kinds.text = kinds.new("a string in UTF-8, of at most 1000 bytes", function(value)
  return type(value) == "string" and #value <= 1000 and utf8.len(value) and value or nil
end)

kinds.path = kinds.new("a file name", function(value)
  return type(value) == "string" and value ~= "" and not value:find "\0" and value or nil
end)

---The length of a table that holds 1, 2, ... and nothing else.
---@param value any
---@return integer?
function kinds.length(value)
  if type(value) ~= "table" then
    return nil
  end
  local length, count = rawlen(value), 0
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      return nil
    end
    count = count + 1
  end
  return count == length and length or nil
end

---@param length integer
---@param item Kind
---@param expects string
---@param holds? fun(plain: any[]): boolean
---@return Kind
function kinds.tuple(length, item, expects, holds)
  return kinds.new(expects, function(value)
    if kinds.length(value) ~= length then
      return nil
    end
    local plain = {}
    for i = 1, length do
      plain[i] = item.accept(value[i])
      if plain[i] == nil then
        return nil
      end
    end
    return (not holds or holds(plain)) and plain or nil
  end)
end

---@param item Kind
---@param least integer
---@param most integer
---@param noun string what the items are, in the plural
---@return Kind
function kinds.list(item, least, most, noun)
  local size = least == most and least or least .. " to " .. most
  return kinds.new(("a list of %s %s"):format(size, noun), function(value)
    local length = kinds.length(value)
    if not length or length < least or length > most then
      return nil, length and "a list of " .. length
    end
    local plain = {}
    for i = 1, length do
      local accepted, instead = item.accept(value[i])
      if accepted == nil then
        return nil,
          ("%s as item %d, which must be %s"):format(
            instead or check.show(value[i]),
            i,
            item.expects
          )
      end
      plain[i] = accepted
    end
    return plain
  end)
end

kinds.point = kinds.tuple(2, kinds.number, "{x, y}, two finite numbers")
kinds.direction = kinds.tuple(2, kinds.number, "a direction {x, y}, not {0, 0}", function(axis)
  return math.abs(axis[1]) + math.abs(axis[2]) >= TINY
end)
kinds.interval = kinds.tuple(2, kinds.number, "{low, high} with low < high", function(pair)
  return pair[2] - pair[1] >= TINY
end)
kinds.rectangle = kinds.tuple(
  4,
  kinds.number,
  "{x0, y0, x1, y1} with x0 < x1 and y0 < y1",
  function(r)
    return r[3] - r[1] >= TINY and r[4] - r[2] >= TINY
  end
)

---@param least integer
---@param most integer
---@return Kind
function kinds.points(least, most)
  return kinds.list(kinds.point, least, most, "points {x, y}")
end

---Checks two arguments that are the parts of a vector.
---@param what string
---@param x_name string
---@param y_name string
---@return number, number
function kinds.pair(what, x_name, x, y_name, y)
  return check.value(what, x_name, x, kinds.number), check.value(what, y_name, y, kinds.number)
end

---Checked points in the form that the core takes.
---@param points number[][]
---@return number[]
function kinds.flatten(points)
  local flat = {}
  for i, point in ipairs(points) do
    flat[2 * i - 1], flat[2 * i] = point[1], point[2]
  end
  return flat
end

return kinds
