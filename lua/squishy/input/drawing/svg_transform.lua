-- SVG's transforms, as attributes and as CSS writes them.
local affine = require "squishy.input.drawing.affine"
local check = require "squishy.base.check"
local svg_path = require "squishy.input.drawing.svg_path"

local DEGREES = { [""] = 1, deg = 1, rad = 180 / math.pi, grad = 0.9, turn = 360 }
local SIDES = { left = "0", top = "0", center = "50%", right = "100%", bottom = "100%" }

---@param x number
---@param y? number
---@return Affine
local function skew(x, y)
  return { 1, math.tan(math.rad(y or 0)), math.tan(math.rad(x)), 1, 0, 0 }
end

---@param map Affine
---@param x? number
---@param y? number
---@return Affine
local function about(map, x, y)
  return x and affine.compose(affine.shift(x, y), map, affine.shift(-x, -y)) or map
end

---By name: the lists of arguments that it takes, as lengths along x and y, angles and numbers.
---@type table<string, { [1]: string, [2]: fun(...: number): Affine }>
local FUNCTIONS = {
  matrix = { "nnnnnn", function(...) return { ... } end },
  translate = { "x xy", function(x, y) return affine.shift(x, y or 0) end },
  translatex = { "x", function(x) return affine.shift(x, 0) end },
  translatey = { "y", function(y) return affine.shift(0, y) end },
  translate3d = { "xyx", affine.shift },
  scale = { "n nn", function(x, y) return affine.scale(x, y or x) end },
  scalex = { "n", function(x) return affine.scale(x, 1) end },
  scaley = { "n", function(y) return affine.scale(1, y) end },
  rotate = { "a axy", function(degrees, x, y) return about(affine.turn(degrees), x, y) end },
  skew = { "a aa", skew },
  skewx = { "a", skew },
  skewy = { "a", function(y) return skew(0, y) end },
}

---@param node SvgNode
---@param kind string one of the letters in FUNCTIONS
---@param value number
---@param unit string
---@return number?
local function converted(node, kind, value, unit)
  if kind == "x" or kind == "y" then
    return node:pixels(value, unit, kind)
  end
  local factor = kind == "a" and DEGREES[unit] or kind == "n" and (unit == "" and 1 or unit == "%" and 0.01)
  return factor and value * factor or nil
end

---@param node SvgNode
---@param forms string
---@param written string
---@return number[]?
local function arguments(node, forms, written)
  local values, units, value, at = {}, {}, svg_path.number(written, 1)
  while value do
    values[#values + 1], units[#units + 1] = value, written:match("^[%a%%]*", at)
    value, at = svg_path.number(written, at + #units[#units])
  end
  for form in (at > #written and forms or ""):gmatch "%a+" do
    local list = {}
    for i = 1, #form == #values and #form or 0 do
      list[#list + 1] = converted(node, form:sub(i, i), values[i], units[i])
    end
    if #list == #form then
      return list
    end
  end
end

---@param node SvgNode
---@param written string
---@return number x, number y
local function origin_of(node, written)
  local x, y = written:match "^(%S+)%s*(%S*)"
  y = y == "" and "center" or y
  if x == "top" or x == "bottom" or y == "left" or y == "right" then
    x, y = y, x
  end
  local point = x and arguments(node, "xy", (SIDES[x] or x) .. " " .. (SIDES[y] or y))
    or node.pen:fail("its 'transform-origin' must be such as 5px 50%%, not %s", check.show(written))
  return point[1], point[2]
end

---@param node SvgNode
---@param style SvgStyle
---@return Affine
return function(node, style)
  local given, map, at = style.transform ~= "none" and style.transform or "", affine.IDENTITY, 1
  for _, name in ipairs { "scale", "rotate", "translate" } do
    given = (style[name] or "none") ~= "none" and ("%s(%s) %s"):format(name, style[name], given) or given
  end
  while given:find("[^%s,]", at) do
    local name, within, after = given:match("^[%s,]*(%w+)%s*%(([^)]*)%)()", at)
    local numbers = FUNCTIONS[name] and arguments(node, FUNCTIONS[name][1], within)
      or node.pen:fail("its 'transform' must be such as rotate(30) scale(2, 1), not %s", check.show(given))
    map, at = affine.compose(map, FUNCTIONS[name][2](table.unpack(numbers))), after
  end
  if map == affine.IDENTITY then
    return map
  elseif (style["transform-box"] or "view-box") ~= "view-box" then
    node.pen:fail "its 'transform-box' is not read; save it as plain SVG, with the transform as a matrix"
  end
  return style["transform-origin"] and about(map, origin_of(node, style["transform-origin"])) or map
end
