-- Chooses each cell's colour in a picture, and the key that explains the colours.
local check = require "squishy.base.check"
local color = require "squishy.base.color"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local numbers = require "squishy.measure.numbers"
local property = require "squishy.model.property"
local ticks = require "squishy.base.ticks"

local coloring = { NO_VALUE = "gray" }

---Round-off in a cell at rest is not worth a colour.
---@param value number
---@param round_off number
---@return number
local function above(value, round_off)
  return math.abs(value) > round_off and value or 0
end

---The speed at which a step would move a cell by little more than the round-off of its place.
---@param w World
---@return number
function coloring.least_speed(w)
  local dt, x0, y0, x1, y1 = w.integrator.last_dt, w:bounds()
  return dt > 0 and 1e-14 * math.max(-x0, -y0, x1, y1) / dt or 0
end

---@type table<string, fun(cell: Cell, least_speed: number): number>
local QUANTITIES = {
  speed = function(cell, least_speed)
    local vx, vy = core.cell_motion(cell)
    return above(math.sqrt(vx * vx + vy * vy), least_speed)
  end,
  spin = function(cell, least_speed)
    local vx, vy, spin = core.cell_motion(cell)
    local radius = cell.perimeter / (2 * math.pi)
    return above(spin, (least_speed + 1e-11 * math.sqrt(vx * vx + vy * vy)) / radius)
  end,
  pressure = function(cell)
    return above(cell.pressure, 1e-11 * cell.k_area * cell.rest_area)
  end,
  angle = function(cell)
    return above(cell.angle, 1e-11)
  end,
}
for _, name in ipairs { "area", "perimeter", "asphericity", "id" } do
  QUANTITIES[name] = function(cell)
    return cell[name]
  end
end

local OF_AN_INSIDE = { area = true, asphericity = true, pressure = true }

---@param name string of a quantity that is built in
---@param cell Cell
---@param least_speed number
---@return number? value nil for what a fibre lacks
function coloring.quantity(name, cell, least_speed)
  return not (OF_AN_INSIDE[name] and cell.is_fiber) and QUANTITIES[name](cell, least_speed) or nil
end

-- Which names there are depends on the world, so coloring.check looks at a string.
coloring.kind = kinds.either(kinds.string, kinds.func, numbers.list)

---@param w World
---@param style Style
---@return PropertyColumn? column the property that colours the picture, if one does
function coloring.column(w, style)
  return type(style.color) == "string" and property.column(w, style.color) or nil
end

local RESULT = kinds.either(kinds.number, color.kind)

---@class Key a colour bar, if it has `low` and `high`, or else a legend
---@field title? string
---@field low? number
---@field high? number
---@field below? true some value has been under `low`
---@field above? true
---@field entries? { label: string, rgb: integer }[]

---A tag keeps its colour from frame to frame.
---@param tag? string|number
---@param memo table
---@return integer
function coloring.of_tag(tag, memo)
  local known = memo.tag_colors or {}
  local name = tag or false ---@type any
  memo.tag_colors = known
  if not known[name] then
    memo.tags = (memo.tags or 0) + 1
    known[name] = color.nth(memo.tags)
  end
  return known[name]
end

---@param cells Cell[]
---@param own_colors boolean whether a cell's own `color` comes first
---@param memo table
---@return integer[], Key?
local function by_tag(cells, own_colors, memo)
  local colors, entries, listed, untagged = {}, {}, {}, nil
  for i, cell in ipairs(cells) do
    local tag, own = cell.tag, own_colors and cell.color
    colors[i] = own and color.parse(own) or coloring.of_tag(tag, memo)
    if not own and not tag then
      untagged = colors[i]
    elseif tag and not own and not listed[tag] then
      listed[tag], entries[#entries + 1] = true, { label = tostring(tag), rgb = colors[i] }
    end
  end
  entries[#entries + 1] = entries[1] and untagged and { label = "no tag", rgb = untagged } or nil
  return colors, entries[1] and { entries = entries }
end

---Without a given range, the scale only ever widens, so that a movie does not flicker.
---@param cells Cell[]
---@param style Style
---@param memo table
---@return integer[], Key?, any[]
local function by_value(cells, style, memo)
  local source, w = style.color, cells[1] and core.owner(cells[1])
  local named = QUANTITIES[source]
  local listed = w and not named and numbers.of("a picture's 'color'", w, cells, source --[[@as any]]) or {}
  local least_speed = w and coloring.least_speed(w)
  local values, colors, least, most = {}, {}, math.huge, -math.huge
  for i, cell in ipairs(cells) do
    local value = named and (coloring.quantity(source --[[@as string]], cell, least_speed) or coloring.NO_VALUE)
      or listed[i]
    values[i] = RESULT.accept(value)
      or check.value("a picture", ("color(cell %d)"):format(cell.id), value, RESULT)
    if type(value) == "number" then
      least, most = value < least and value or least, value > most and value or most
    end
  end
  local column = w and coloring.column(w, style)
  for _, cell in ipairs(column and column.on ~= "cell" and cells or {}) do
    local own = cell:get(source --[[@as string]]) --[=[@as number[]]=]
    least, most = math.min(least, table.unpack(own)), math.max(most, table.unpack(own))
  end
  local key ---@type Key?
  if least <= most then
    least, most = math.min(memo.least or least, least), math.max(memo.most or most, most)
    memo.least, memo.most = least, most
    key = { title = style.label or type(source) == "string" and source or nil }
    if style.range then
      key.low, key.high = style.range[1], style.range[2]
      key.below, key.above = least < key.low or nil, most > key.high or nil
    else
      key.low, key.high = ticks.widen(least + 0.0, most + 0.0, 8)
    end
  end
  for i, value in ipairs(values) do
    colors[i] = key
        and type(value) == "number"
        and color.on_scale((value - key.low) / (key.high - key.low))
      or color.parse(value)
  end
  return colors, key, values
end

---@param w World
---@param style Style
function coloring.check(w, style)
  if type(style.color) == "string" then
    numbers.check_name("a picture", "color", w, style.color, "tag")
  end
  if (style.color == nil or style.color == "tag") and (style.range or style.label) then
    check.fail(
      "a picture's '%s' needs a 'color' that is a quantity, a list or a function",
      style.range and "range" or "label"
    )
  end
end

---@param cells Cell[]
---@param style Style
---@param memo table
---@return integer[] colors, Key? key, any[]? values
function coloring.choose(cells, style, memo)
  if style.color == nil or style.color == "tag" then
    return by_tag(cells, style.color == nil, memo)
  end
  return by_value(cells, style, memo)
end

return coloring
