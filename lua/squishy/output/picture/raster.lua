-- Draws a picture in pixels.
local background = require "squishy.output.picture.background"
local core = require "squishy.core"

---@class Surface what a picture is drawn on; `fill`, `line` and `text` take pixels
---@field canvas Canvas
---@field world World
---@field layout PictureLayout
local Raster = {}
Raster.__index = Raster

-- Fresh memory costs more than drawing on it, so the canvas of a usual picture is kept for the next.
local MOST_KEPT_PIXELS = 4e6
local spare ---@type Canvas?

function Raster:__close()
  if self.layout.width * self.layout.height > MOST_KEPT_PIXELS then
    core.canvas_free(self.canvas)
  end
  spare = self.canvas
end

---@param w World
---@param layout PictureLayout
---@return Surface
function Raster.new(w, layout)
  local self = setmetatable({ world = w, layout = layout }, Raster)
  self.canvas, spare = spare or core.canvas(), nil
  core.canvas_reset(self.canvas, layout.width, layout.height)
  self:fill(0, 0, layout.width, layout.height, 0xFFFFFF)
  return self
end

---@param rgb integer
function Raster:fill(x0, y0, x1, y1, rgb)
  core.canvas_fill(self.canvas, x0, y0, x1, y1, rgb)
end

---@param rgb integer
function Raster:line(x0, y0, x1, y1, width, rgb)
  core.canvas_line(self.canvas, x0, y0, x1, y1, width, rgb)
end

local SHARE_BEFORE = { start = 0, middle = 0.5, ["end"] = 1 }

---@param text string
---@param size number the height of a capital
---@param anchor "start"|"middle"|"end"
function Raster:text(text, x, y, size, rgb, anchor)
  core.canvas_text(
    self.canvas,
    text,
    x - SHARE_BEFORE[anchor] * core.text_width(text, size),
    y,
    size,
    rgb
  )
end

---Within `draw`, the methods below show the world, with its periodic images.
---@param draw fun()
function Raster:scene(draw)
  local l, canvas = self.layout, self.canvas
  core.canvas_view(
    canvas,
    l.view[1],
    l.view[2],
    l.view[3],
    l.view[4],
    l.left,
    l.margin,
    l.scale,
    l.line
  )
  core.canvas_clip(canvas, l.left, l.margin, l.width - l.left, l.footer)
  draw()
  core.canvas_clip(canvas, 0, 0, l.width, l.height)
end

---@param shown Background
function Raster:background(shown)
  local shades, columns = background.sample(shown, self.layout)
  core.draw_shades(self.canvas, shades, columns, background.colors)
end

---@param cell Cell
---@param rgb integer
---@param vertices? boolean
function Raster:cell(cell, rgb, vertices)
  core.draw_cell(self.canvas, cell, rgb, vertices)
end

---@param wall Wall
---@param rgb integer
function Raster:wall(wall, rgb)
  core.draw_wall(self.canvas, wall, rgb)
end

---@param points number[][]
---@param width number in pixels
---@param rgb integer
function Raster:path(points, width, rgb)
  for i = 2, #points do
    local a, b = points[i - 1], points[i]
    core.draw_segment(self.canvas, self.world, a[1], a[2], b[1], b[2], width, rgb)
  end
end

---@param ends number[] x0, y0, x1, y1, and so on
---@param width number in pixels
---@param rgb integer
function Raster:segments(ends, width, rgb)
  for i = 1, #ends, 4 do
    core.draw_segment(self.canvas, self.world, ends[i], ends[i + 1], ends[i + 2], ends[i + 3], width, rgb)
  end
end

return Raster
