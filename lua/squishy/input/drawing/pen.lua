-- Draws one shape of a drawing, in the world's coordinates. Curves become short straight pieces.
local affine = require "squishy.input.drawing.affine"
local core = require "squishy.core"

local MAX_POINTS = 2000000 -- in a drawing
local TURN = 2 * math.pi / 96 -- the most that a curve turns within a piece
local MOST_HALVINGS = 7

---@class Outline
---@field points number[][]
---@field closed? boolean
---@field solid? boolean
---@field name? string of its shape
---@field arc? { center: number[], radius: number, angles?: number[] } if it is that and no more

---@class Pen
---@field drawing Drawing
---@field name string of the shape
---@field row integer of the file
---@field map Affine
---@field outlines Outline[]
---@field x number where it is, before the map
---@field y number
local Pen = {}
Pen.__index = Pen

---@param drawing Drawing
---@param name string
---@param row integer
---@param map Affine
---@return Pen
function Pen.new(drawing, name, row, map)
  core.poll()
  return setmetatable({ drawing = drawing, name = name, row = row, map = map, outlines = {}, x = 0, y = 0 }, Pen)
end

---@param trouble string a format for the values that follow
---@return any ... never
function Pen:fail(trouble, ...)
  return self.drawing.source:fail(self.row, nil, "%s: %s", self.name, trouble:format(...))
end

---Adds a point that has been through the map. One that differs from the last by round-off is dropped.
function Pen:put(x, y)
  local outline = self.outlines[#self.outlines]
  local size, last = math.abs(x) + math.abs(y), outline.points[#outline.points]
  if size ~= size or size > 1e60 then
    self:fail "it reaches beyond 1e60"
  elseif last and math.abs(x - last[1]) + math.abs(y - last[2]) <= 1e-12 * size then
    return
  end
  self.drawing.point_count = self.drawing.point_count + 1
  if self.drawing.point_count > MAX_POINTS then
    self:fail("the drawing has over %d points, the most that can be read", MAX_POINTS)
  end
  outline.points[#outline.points + 1], outline.arc = { x + 0.0, y + 0.0 }, nil
end

function Pen:move(x, y)
  self.outlines[#self.outlines + 1], self.x, self.y = { points = {}, name = self.name }, x, y
  self:put(affine.apply(self.map, x, y))
end

function Pen:line(x, y)
  if not self.outlines[1] or self.outlines[#self.outlines].closed then
    return self:move(x, y)
  end
  self.x, self.y = x, y
  self:put(affine.apply(self.map, x, y))
end

function Pen:close()
  local outline = self.outlines[#self.outlines]
  if outline then
    outline.closed = true
  end
end

function Pen:rectangle(x0, y0, x1, y1)
  self:move(x0, y0)
  self:line(x1, y0)
  self:line(x1, y1)
  self:line(x0, y1)
  self:close()
end

---Part of the unit circle under `shape`, from an angle and through a signed sweep.
---@param shape Affine
---@param from number
---@param sweep number
function Pen:arc(shape, from, sweep)
  self:line(affine.apply(shape, math.cos(from), math.sin(from)))
  local outline, map = self.outlines[#self.outlines], affine.compose(self.map, shape)
  local alone, radius, count = #outline.points == 1, affine.radius(map), math.ceil(math.abs(sweep) / TURN * (1 - 1e-9))
  if not radius then
    return self:curve(function(t)
      return affine.apply(shape, math.cos(from + t * sweep), math.sin(from + t * sweep))
    end, math.ceil(count / 4))
  end
  for k = 1, count do
    self:line(affine.apply(shape, math.cos(from + sweep * k / count), math.sin(from + sweep * k / count)))
  end
  if alone and math.abs(sweep) > 1e-6 and radius > 1e-60 then
    local start = outline.points[sweep * (map[1] * map[4] - map[2] * map[3]) > 0 and 1 or #outline.points]
    local angle, whole = math.atan(start[2] - map[6], start[1] - map[5]), math.abs(sweep) > 2 * math.pi - 1e-9
    outline.arc =
      { center = { map[5], map[6] }, radius = radius, angles = not whole and { angle, angle + math.abs(sweep) } or nil }
  end
end

---@param center_x number
---@param center_y number
---@param a number the semi-axis along x
---@param b number
function Pen:ellipse(center_x, center_y, a, b)
  self:arc({ a, 0, 0, b, center_x, center_y }, 0, 2 * math.pi)
  self:close()
end

---An arc of a circle to a point. The bulge is the tangent of a quarter of its sweep.
function Pen:bulge(x, y, bulge)
  if math.abs(bulge) < 1e-8 or x == self.x and y == self.y then
    return self:line(x, y)
  end
  local dx, dy, aside = x - self.x, y - self.y, (1 / bulge - bulge) / 4
  local cx, cy = self.x + dx / 2 - aside * dy, self.y + dy / 2 + aside * dx
  self:arc({ self.x - cx, self.y - cy, cy - self.y, self.x - cx, cx, cy }, 0, 4 * math.atan(bulge))
  self:land(x, y)
end

---Puts the end of a curve exactly where it was meant to be.
function Pen:land(x, y)
  local points = self.outlines[#self.outlines].points
  self.x, self.y = x, y
  if #points > 1 then
    points[#points] = { affine.apply(self.map, x + 0.0, y + 0.0) }
  end
end

---A smooth curve, for t from 0 to 1. Each of its spans is halved until it is nearly straight.
---@param at fun(t: number): number, number
---@param spans integer
function Pen:curve(at, spans)
  local function halve(t0, x0, y0, t1, x1, y1, depth)
    local t = (t0 + t1) / 2
    local x, y = affine.apply(self.map, at(t))
    local dx, dy = x1 - x0, y1 - y0
    if depth < MOST_HALVINGS and math.abs((x - x0) * dy - (y - y0) * dx) >= TURN / 8 * (dx * dx + dy * dy) + 1e-300 then
      halve(t0, x0, y0, t, x, y, depth + 1)
      halve(t, x, y, t1, x1, y1, depth + 1)
    else
      self:put(x1, y1)
    end
  end
  self:line(at(0))
  for k = 1, spans do
    local x0, y0 = affine.apply(self.map, at((k - 1) / spans))
    local x1, y1 = affine.apply(self.map, at(k / spans))
    halve((k - 1) / spans, x0, y0, k / spans, x1, y1, 0)
  end
  self.x, self.y = at(1)
end

---A cubic Bézier curve from where the pen is.
function Pen:cubic(x1, y1, x2, y2, x3, y3)
  local x0, y0 = self.x, self.y
  self:curve(function(t)
    local s = 1 - t
    local a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
    return a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3
  end, 4)
end

return Pen
