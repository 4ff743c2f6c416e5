-- The geometry of SVG's elements: lengths, viewports and the basic shapes.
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
function Node:refuse(name, expected, given)
  given = given or self.element.attributes[name]
  return self.pen:fail("its '%s' must be %s, not %s", name, expected, check.show(given))
end

---@param value number
---@param unit string
---@param name string of the length, for its axis
---@return number? nil if the unit is unknown, or it is a part of an unknown whole
function Node:pixels(value, unit, name)
  local size = self.size
  if unit == "%" then
    return size and value / 100 * (size[AXES[name]] or math.sqrt((size[1] ^ 2 + size[2] ^ 2) / 2))
  end
  return PIXELS[unit] and value * PIXELS[unit]
end

---@param name string
---@param given? string by default the attribute
---@return number? pixels nil if it is not given, or is a part of an unknown whole
function Node:length(name, given)
  given = given or self.element.attributes[name]
  if not given or given == "auto" then
    return nil
  end
  local value, after = svg_path.number(given, 1)
  local unit = text.trimmed(given:sub(after)):lower()
  if not (value and (PIXELS[unit] or unit == "%")) then
    self:refuse(name, "a length, such as 2.5 or 3mm", given)
  end
  return self:pixels(value --[[@as number]], unit, name)
end

---@return number ... 0 for each that is not given
function Node:lengths(name, ...)
  if name then
    return self:length(name) or 0, self:lengths(...)
  end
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
