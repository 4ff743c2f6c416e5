-- The lines that a picture or a movie draws over its cells: outlines in the colours of a property
-- of vertices or edges, and then the links of links.lua.
local color = require "squishy.base.color"

local strokes = {}

---@class Stroke
---@field points number[] x1, y1, x2, y2
---@field thickness number in the world's units; it is drawn no thinner than a line
---@field rgb integer
---@field value? number that chose its colour; a link has none

---@param list Stroke[]
---@param cell Cell
---@param column PropertyColumn
---@param key Key
local function along_outline(list, cell, column, key)
  local points, values, thickness = cell:vertices(), cell:get(column.name), cell.thickness
  for i = 1, cell.is_fiber and #points - 1 or #points do
    local after = i % #points + 1
    local from, to = points[i], points[after]
    local x, y = (from[1] + to[1]) / 2, (from[2] + to[2]) / 2
    for half, ends in ipairs { { from[1], from[2], x, y }, { x, y, to[1], to[2] } } do
      local value = values[half == 2 and column.on ~= "edge" and after or i]
      local rgb = color.on_scale((value - key.low) / (key.high - key.low))
      list[#list + 1] = { points = ends, thickness = thickness, rgb = rgb, value = value }
    end
  end
end

---@param cells Cell[]
---@param column? PropertyColumn that colours the picture
---@param key? Key
---@return Stroke[]
function strokes.of(cells, column, key)
  local list = {}
  if column and key and column.on ~= "cell" then
    for _, cell in ipairs(cells) do
      along_outline(list, cell, column, key)
    end
  end
  return list
end

---@param surface Surface
---@param layout PictureLayout
---@param list Stroke[]
function strokes.draw(surface, layout, list)
  for _, stroke in ipairs(list) do
    local p, width = stroke.points, math.max(stroke.thickness * layout.scale, 3 * layout.line)
    surface:path({ { p[1], p[2] }, { p[3], p[4] } }, width, stroke.rgb)
  end
end

return strokes
