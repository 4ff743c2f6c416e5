-- Adds a shape to a drawing's marks, which are painted once all are known.
local core = require "squishy.core"
local joins = require "squishy.input.drawing.joins"
local polygon = require "squishy.base.polygon"

---A clip that is an upright rectangle round a shape cuts nothing off.
---@param clip? Clip
---@param b number[] the shape's bounds
---@return Clip?
local function cutting(clip, b)
  while clip and #clip.marks == 1 do
    local mark = clip.marks[1]
    local points = mark.outlines[1].points
    local plain = mark.rule and not (mark.white or mark.clip or mark.outlines[2] or points[5])
    local x0, y0, x1, y1 = core.polygon_bounds(points)
    local upright = plain and math.abs(polygon.size(points)) >= (1 - 1e-12) * (x1 - x0) * (y1 - y0)
    if not (upright and x0 <= b[1] and y0 <= b[2] and x1 >= b[3] and y1 >= b[4]) then
      break
    end
    clip = clip.outer
  end
  return clip
end

---@param bounds number[]
---@param points number[][]
local function widen(bounds, points)
  local x0, y0, x1, y1 = core.polygon_bounds(points)
  bounds[1], bounds[2] = math.min(bounds[1], x0), math.min(bounds[2], y0)
  bounds[3], bounds[4] = math.max(bounds[3], x1), math.max(bounds[4], y1)
end

---@param outline Outline
---@return boolean
local function is_flat(outline)
  local copy = { points = outline.points, closed = true }
  joins.tidy(copy)
  return not copy.closed
end

---Paints what a pen has drawn. Under a rule, an outline that encloses nothing is a line.
---@param drawing Drawing
---@param pen Pen
---@param paint Paint
---@param marks? Mark[] of a clip; by default the drawing's own
---@return boolean whether it has any length
return function(drawing, pen, paint, marks)
  local rings, lines, bounds = {}, {}, { math.huge, math.huge, -math.huge, -math.huge }
  for _, drawn in ipairs(pen.outlines) do
    joins.close(drawn)
    local outline = { points = drawn.points, closed = drawn.closed, arc = drawn.arc, name = drawn.name }
    if outline.points[2] and joins.measure(outline) > 1e-60 then
      local filled = paint.rule and not is_flat(outline)
      outline.closed = filled or outline.closed
      outline.arc = not (outline.closed and outline.arc and outline.arc.angles) and outline.arc or nil
      table.insert(filled and rings or lines, outline)
      widen(bounds, outline.points)
      local area, perimeter = polygon.size(outline.points)
      local width = 2 * math.abs(area) / perimeter
      if outline.closed and width > 1e-9 * perimeter then
        drawing.finest = math.min(drawing.finest, width)
      end
    end
  end
  local list, clip = marks or drawing.marks, paint.band and paint.clip or cutting(paint.clip, bounds)
  if rings[1] then
    list[#list + 1] = { outlines = rings, map = pen.map, rule = paint.rule, white = paint.white, clip = clip }
  end
  if lines[1] and (paint.band or not (paint.white or paint.unlined or marks)) then
    list[#list + 1] = { outlines = lines, map = pen.map, band = paint.band, white = paint.white, clip = clip }
  end
  if (rings[1] or lines[1]) and not (paint.white or marks) then
    local m = pen.map
    local half = paint.band and paint.band.width / 2 * math.sqrt(math.abs(m[1] * m[4] - m[2] * m[3])) or 0
    widen(drawing.bounds, { { bounds[1] - half, bounds[2] - half }, { bounds[3] + half, bounds[4] + half } })
    drawing.finest = half > 0 and math.min(drawing.finest, 2 * half) or drawing.finest
  end
  return rings[1] ~= nil or lines[1] ~= nil
end
