-- The geometry of SVG's elements: lengths, transforms, viewports and the basic shapes.
local affine = require "squishy.input.drawing.affine"
local check = require "squishy.base.check"
local svg_path = require "squishy.input.drawing.svg_path"
local text = require "squishy.input.text"

local PIXELS = { [""] = 1, px = 1, pt = 96 / 72, pc = 16, ["in"] = 96, cm = 96 / 2.54, mm = 96 / 25.4 }
local AXES = { x = 1, cx = 1, x1 = 1, x2 = 1, rx = 1, width = 1, y = 2, cy = 2, y1 = 2, y2 = 2, ry = 2, height = 2 }

---@class SvgNode an element, where it is used
---@field pen Pen
---@field element Element
---@field size? number[] of the viewport, for percentages
local Node = {}
Node.__index = Node

---@return any ... never
function Node:refuse(name, expected)
  return self.pen:fail("its '%s' must be %s, not %s", name, expected, check.show(self.element.attributes[name]))
end

---@param name string
---@return number? pixels nil if it is not given, or is a part of an unknown whole
function Node:length(name)
  local given, size = self.element.attributes[name], self.size
  if not given or given == "auto" then
    return nil
  end
  local value, after = svg_path.number(given, 1)
  local unit = text.trimmed(given:sub(after)):lower()
  if value and unit == "%" then
    return size and value / 100 * (size[AXES[name]] or math.sqrt((size[1] ^ 2 + size[2] ^ 2) / 2))
  end
  return value and PIXELS[unit] and value * PIXELS[unit] or self:refuse(name, "a length, such as 2.5 or 3mm")
end

---@return number ... 0 for each that is not given
function Node:lengths(name, ...)
  if name then
    return self:length(name) or 0, self:lengths(...)
  end
end

---@type table<string, fun(...: number): Affine> by name and count of numbers
local TRANSFORMS = {
  matrix6 = function(...)
    return { ... }
  end,
  translate1 = function(x)
    return affine.shift(x, 0)
  end,
  translate2 = affine.shift,
  scale1 = function(by)
    return affine.scale(by, by)
  end,
  scale2 = affine.scale,
  rotate1 = affine.turn,
  rotate3 = function(degrees, x, y)
    return affine.compose(affine.shift(x, y), affine.turn(degrees), affine.shift(-x, -y))
  end,
  skewX1 = function(degrees)
    return { 1, 0, math.tan(math.rad(degrees)), 1, 0, 0 }
  end,
  skewY1 = function(degrees)
    return { 1, math.tan(math.rad(degrees)), 0, 1, 0, 0 }
  end,
}

---@return Affine
function Node:transform()
  local given, map, at = self.element.attributes.transform or "", affine.IDENTITY, 1
  while given ~= "none" and given:find("[^%s,]", at) do
    local name, within, after = given:match("^[%s,]*(%a+)%s*%(([^)]*)%)()", at)
    local numbers = svg_path.numbers(within or "?")
    local make = numbers and TRANSFORMS[name .. #numbers] or self:refuse("transform", "such as rotate(30) scale(2, 1)")
    map, at = affine.compose(map, make(table.unpack(numbers or {}))), after
  end
  return map
end

---@return number[]? box x, y, width and height
function Node:view_box()
  local given = self.element.attributes.viewBox
  local box = given and svg_path.numbers(given)
  return given
    and (box and #box == 4 and box[3] > 0 and box[4] > 0 and box or self:refuse("viewBox", "x y width height"))
end

---What fits the viewBox of a symbol, or of an svg within another, into its place.
---@param size? number[] of that place
---@return Affine, number[]? size within
function Node:viewport(size)
  local box, how = self:view_box(), self.element.attributes.preserveAspectRatio or ""
  if not (box and size) then
    return box and affine.shift(-box[1], -box[2]) or affine.IDENTITY, box and { box[3], box[4] } or size
  end
  local sx, sy = size[1] / box[3], size[2] / box[4]
  if not how:find "none" then
    sx = (how:find "slice" and math.max or math.min)(sx, sy)
    sy = sx
  end
  local parts = { Min = 0, Max = 1 }
  local x = (parts[how:match "x(M%l%l)"] or 0.5) * (size[1] - sx * box[3]) - sx * box[1]
  local y = (parts[how:match "Y(M%l%l)"] or 0.5) * (size[2] - sy * box[4]) - sy * box[2]
  return { sx, 0, 0, sy, x, y }, { box[3], box[4] }
end

---@type table<string, fun(node: SvgNode, pen: Pen)>
Node.shapes = {}

function Node.shapes.path(node, pen)
  svg_path.draw(pen, node.element.attributes.d or "")
end

function Node.shapes.line(node, pen)
  pen:move(node:lengths("x1", "y1"))
  pen:line(node:lengths("x2", "y2"))
end

function Node.shapes.polyline(node, pen)
  local numbers = svg_path.numbers(node.element.attributes.points or "")
  numbers = numbers and #numbers % 2 == 0 and numbers or node:refuse("points", "pairs of numbers")
  for i = 1, #numbers, 2 do
    pen:line(numbers[i], numbers[i + 1])
  end
end

function Node.shapes.polygon(node, pen)
  Node.shapes.polyline(node, pen)
  pen:close()
end

function Node.shapes.ellipse(node, pen)
  local x, y, radius = node:lengths("cx", "cy", "r")
  local a, b = node:length "rx", node:length "ry"
  if (a or b or radius) > 0 and (b or a or radius) > 0 then
    pen:ellipse(x, y, a or b or radius, b or a or radius)
  end
end
Node.shapes.circle = Node.shapes.ellipse

function Node.shapes.rect(node, pen)
  local x, y, width, height = node:lengths("x", "y", "width", "height")
  local rx, ry = node:length "rx", node:length "ry"
  local a, b = math.min(rx or ry or 0, width / 2), math.min(ry or rx or 0, height / 2)
  for corner = 0, width > 0 and height > 0 and 3 or -1 do
    local right, low = (corner == 1 or corner == 2) and 1 or 0, corner // 2
    if a > 0 and b > 0 then
      pen:arc(
        { a, 0, 0, b, x + a + right * (width - 2 * a), y + b + low * (height - 2 * b) },
        (corner + 2) * math.pi / 2,
        math.pi / 2
      )
    else
      pen:line(x + right * width, y + low * height)
    end
  end
  pen:close()
end

return Node
