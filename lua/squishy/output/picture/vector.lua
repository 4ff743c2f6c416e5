-- Draws a picture as SVG, with the methods of a raster.
local background = require "squishy.output.picture.background"
local color = require "squishy.base.color"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local svg = require "squishy.base.svg"

local CAPITAL = 0.85 -- of the font size; more than is true, so that a wide font fits the layout too

---@class Vector
---@field page Svg
---@field world World
---@field layout PictureLayout
local Vector = {}
Vector.__index = Vector

---@param w World
---@param layout PictureLayout
---@param draw fun(surface: Surface)
---@return string
function Vector.document(w, layout, draw)
  return svg.document(layout.width, layout.height, function(page)
    page:within("g", { stroke_linejoin = "round", stroke_linecap = "round" }, function()
      draw(setmetatable({ page = page, world = w, layout = layout }, Vector) --[[@as Surface]])
    end)
  end)
end

function Vector:fill(x0, y0, x1, y1, rgb)
  self.page:add(
    "rect",
    { x = x0, y = y0, width = x1 - x0, height = y1 - y0, fill = svg.color(rgb) }
  )
end

function Vector:line(x0, y0, x1, y1, width, rgb)
  self.page:add(
    "line",
    { x1 = x0, y1 = y0, x2 = x1, y2 = y1, stroke = svg.color(rgb), stroke_width = width }
  )
end

function Vector:text(text, x, y, size, rgb, anchor)
  if size > 0 then
    self.page:add(
      "text",
      { x = x, y = y, font_size = size / CAPITAL, fill = svg.color(rgb), text_anchor = anchor },
      text
    )
  end
end

---@param draw fun()
function Vector:scene(draw)
  local l, page = self.layout, self.page
  page:within("clipPath", { id = "view" }, function()
    page:add(
      "rect",
      { x = l.left, y = l.margin, width = l.width - 2 * l.left, height = l.footer - l.margin }
    )
  end)
  page:within("g", { clip_path = "url(#view)" }, draw)
end

---The pixels of each visible image of some points, as "x y".
---@param flat number[]
---@param margin number in pixels
---@return string[][]
function Vector:images(flat, margin)
  local l, images = self.layout, {}
  local x0, y0, x1, y1, m = math.huge, math.huge, -math.huge, -math.huge, margin / l.scale
  for i = 1, #flat, 2 do
    x0, y0, x1, y1 =
      math.min(x0, flat[i]),
      math.min(y0, flat[i + 1]),
      math.max(x1, flat[i]),
      math.max(y1, flat[i + 1])
  end
  for k, shift in
    ipairs(core.images(self.world, x0 - m, y0 - m, x1 + m, y1 + m, table.unpack(l.view)))
  do
    images[k] = {}
    for i = 1, #flat // 2 do
      images[k][i] = svg.number(l.left + l.scale * (flat[2 * i - 1] + shift[1] - l.view[1]))
        .. " "
        .. svg.number(l.margin + l.scale * (l.view[4] - flat[2 * i] - shift[2]))
    end
  end
  return images
end

---@param path string
---@param width number
---@param rgb integer
---@param fill? integer
function Vector:stroke(path, width, rgb, fill)
  self.page:add("path", {
    d = path,
    fill = fill and svg.color(fill) or "none",
    stroke = svg.color(rgb),
    stroke_width = width,
  })
end

local MOST_SQUARES = 240 * 240 -- of a background

---One path for each shade, of the runs of squares that have it.
---@param shown Background
function Vector:background(shown)
  local l, runs = self.layout, {}
  local shades, columns, rows = background.sample(shown, l, MOST_SQUARES)
  for row = 0, rows - 1 do
    local start = 0
    for column = 1, columns do
      local shade = shades:byte(row * columns + column)
      if column == columns or shades:byte(row * columns + column + 1) ~= shade then
        runs[shade] = runs[shade] or {}
        table.insert(runs[shade], ("M%d %dH%dv1H%dz"):format(start, row, column, start))
        start = column
      end
    end
  end
  local transform = ("translate(%s %s)scale(%se-4 %se-4)"):format(
    svg.number(l.left),
    svg.number(l.margin),
    svg.number(1e4 * (l.width - 2 * l.left) / columns),
    svg.number(1e4 * (l.footer - l.margin) / rows)
  )
  self.page:within("g", { transform = transform, shape_rendering = "crispEdges" }, function()
    for shade, rgb in ipairs(background.colors) do
      if runs[shade] then
        self.page:add("path", { d = table.concat(runs[shade]), fill = svg.color(rgb) })
      end
    end
  end)
end

---@param cell Cell
---@param rgb integer
---@param vertices? boolean
function Vector:cell(cell, rgb, vertices)
  local l, rough = self.layout, select(3, core.nature(self.world))
  local skin, rim = cell.thickness * l.scale, math.min(l.line, cell.perimeter * l.scale / 75)
  local open = cell.is_fiber
  skin = open and math.max(skin, 4 * rim) or skin
  local dark, shade = color.mix(rgb, 0x101418, 0.62), color.mix(rgb, 0, 0.16)
  for _, points in ipairs(self:images(kinds.flatten(cell:vertices()), skin / 2)) do
    local outline, dots =
      "M" .. table.concat(points, "L") .. (open and "" or "Z"), "M" .. table.concat(points, "h0M") .. "h0"
    self:stroke(outline, rough and rim or math.max(skin, rim), dark, not open and rgb or nil)
    if rough then
      self:stroke(dots, skin, dark)
    end
    if skin > 2 * rim then
      self:stroke(rough and dots or outline, skin - 2 * rim, shade)
    end
    if vertices then
      self:stroke(dots, 3 * l.line, dark)
    end
  end
end

---@param flat number[]
---@param fill? integer
function Vector:polyline(flat, width, rgb, fill)
  for _, points in ipairs(self:images(flat, width / 2)) do
    self:stroke("M" .. table.concat(points, "L"), width, rgb, fill)
  end
end

---@param wall Wall
---@param rgb integer
function Vector:wall(wall, rgb)
  self:polyline(
    core.wall_outline(wall),
    math.max(wall.thickness * self.layout.scale, 3 * self.layout.line),
    rgb,
    wall.solid and rgb or nil
  )
end

---@param points number[][]
function Vector:path(points, width, rgb)
  self:polyline(kinds.flatten(points), width, rgb)
end

---@param ends number[]
function Vector:segments(ends, width, rgb)
  for _, points in ipairs(self:images(ends, width / 2)) do
    for i, point in ipairs(points) do
      points[i] = (i % 2 == 1 and "M" or "L") .. point
    end
    self:stroke(table.concat(points), width, rgb)
  end
end

return Vector
