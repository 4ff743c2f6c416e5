-- Chooses each cell's colour in a picture, and the key that explains the colours.
local check = require "squishy.check"
local color = require "squishy.color"
local kinds = require "squishy.kinds"
local ticks = require "squishy.ticks"

local coloring = {}

---@type table<string, fun(cell: Cell): number>
local QUANTITIES = {
  speed = function(cell)
    local vx, vy = cell:velocity()
    return math.sqrt(vx * vx + vy * vy)
  end,
  pressure = function(cell) -- round-off in a cell at rest is not worth a colour
    local pressure = cell.pressure
    return math.abs(pressure) > 1e-11 * cell.k_area * cell.rest_area and pressure or 0
  end,
}
for _, name in ipairs { "area", "perimeter", "asphericity", "angle", "spin", "id" } do
  QUANTITIES[name] = function(cell)
    return cell[name]
  end
end

coloring.kind = kinds.either(kinds.one_of("tag", table.unpack(check.names(QUANTITIES))), kinds.func)

local RESULT = kinds.either(kinds.number, color.kind)

---@class Key a colour bar, if it has `low` and `high`, or else a legend
---@field title? string
---@field low? number
---@field high? number
---@field entries? { label: string, rgb: integer }[]

---@alias Coloring fun(cells: Cell[]): integer[], Key?

---A tag keeps its colour from frame to frame.
---@param own_colors boolean whether a cell's own `color` comes first
---@return Coloring
local function by_tag(own_colors)
  local known, count = {}, 0
  return function(cells)
    local colors, entries, listed = {}, {}, {}
    for i, cell in ipairs(cells) do
      local tag, own = cell.tag, own_colors and color.parse(cell.color)
      local name = tag or false ---@type any
      if not own and not known[name] then
        known[name], count = color.palette[count % #color.palette + 1], count + 1
      end
      colors[i] = own or known[name]
      if tag and not own and not listed[tag] then
        listed[tag], entries[#entries + 1] = true, { label = tostring(tag), rgb = colors[i] }
      end
    end
    return colors, entries[1] and { entries = entries }
  end
end

---Without a given range, the scale only ever widens, so that a movie does not flicker.
---@param measure fun(cell: Cell): any
---@param title? string
---@param range? number[]
---@return Coloring
local function by_value(measure, title, range)
  local least, most = math.huge, -math.huge
  return function(cells)
    local values, colors, any_number = {}, {}, false
    for i, cell in ipairs(cells) do
      local value =
        check.value("a picture", ("color(cell %d)"):format(cell.id), measure(cell), RESULT)
      if type(value) == "number" then
        least, most, any_number = math.min(least, value), math.max(most, value), true
      end
      values[i] = value
    end
    local low, high = 0, 1
    if range then
      low, high = range[1], range[2]
    elseif any_number then
      low, high = ticks.widen(least, most, 8)
    end
    for i, value in ipairs(values) do
      colors[i] = type(value) == "number" and color.on_scale((value - low) / (high - low))
        or color.parse(value)
    end
    return colors, any_number and { title = title, low = low, high = high } or nil
  end
end

---@param style Style
---@return Coloring
function coloring.new(style)
  local by = style.color
  if by == nil or by == "tag" then
    if style.range or style.label then
      check.fail(
        "a picture's '%s' needs a 'color' that is a quantity or a function",
        style.range and "range" or "label"
      )
    end
    return by_tag(by == nil)
  elseif type(by) == "string" then
    return by_value(QUANTITIES[by], style.label or by, style.range)
  end
  return by_value(by, style.label, style.range)
end

return coloring
