-- What an SVG shape's fill and stroke leave on white paper: ink, white, or nothing.
local text = require "squishy.input.text"

local svg_paint = {}

local WHITE = 250 / 255 -- the least of red, green and blue that is not told from paper
local NAMED = { white = 1, snow = WHITE, black = 0 }

---@param value? string a number or a percentage
---@param whole? number what 100% is, by default 1
---@return number part infinite if it is neither
function svg_paint.part(value, whole)
  local number, percent = (value or ""):match "^([^%%]*)(%%?)$"
  return (tonumber(number or "") or math.huge) / (percent == "%" and 100 or whole or 1)
end

---@param color string in lower case
---@return number least, number most of red, green and blue, from 0 to 1
---@return number alpha
local function levels(color)
  local digits, form, within = color:match "^#(%x+)", color:match "^(%a%a%a)a?%(([^)]*)%)"
  local values = {}
  if digits then
    for pair in (#digits <= 4 and digits:gsub(".", "%0%0") or digits):gmatch "%x%x" do
      values[#values + 1] = tonumber(pair, 16) / 255
    end
  elseif form == "rgb" or form == "hsl" then
    for word in within:gmatch "[^%s,/]+" do
      values[#values + 1] = svg_paint.part(word, values[3] and 1 or form == "rgb" and 255 or 100)
    end
    if form == "hsl" then
      values[1], values[2] = values[3], values[3]
    end
  end
  if not values[3] then
    return NAMED[color] or 0.5, NAMED[color] or 0.5, (color == "none" or color == "transparent") and 0 or 1
  end
  return math.min(values[1], values[2], values[3]), math.max(values[1], values[2], values[3]), values[4] or 1
end

---White that is partly clear hides nothing. In a mask it is black that takes away.
---@param style SvgStyle
---@param property "fill"|"stroke"
---@param purpose? SvgPurpose
---@return "ink"|"white"|nil
function svg_paint.of(style, property, purpose)
  if purpose == "clip" then
    return property == "fill" and "ink" or nil
  end
  local color = style[property] or property == "fill" and "black" or "none"
  local least, most, alpha = levels(text.trimmed(color == "currentcolor" and style.color or color))
  alpha = alpha * math.min(svg_paint.part(style[property .. "-opacity"]), 1) * (style.translucent and 0.5 or 1)
  if not purpose and least >= WHITE or purpose == "luminance" and most <= 1 - WHITE then
    return alpha >= WHITE and "white" or nil
  end
  return alpha > 0 and "ink" or nil
end

return svg_paint
