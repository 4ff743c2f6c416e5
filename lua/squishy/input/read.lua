-- sq.read: users' own files. The readers are loaded when they are first used.
local check = require "squishy.base.check"

local read = {}

---@class TableOptions
---@field decimal? "."|","
---@field header? boolean whether a first row of numbers is a header

---@param path string
---@param options? TableOptions
---@return Table
function read.table(path, options)
  return require "squishy.input.table"(path, options)
end

---@class OutlineOptions: TableOptions
---@field background? integer|Color|false the label or the colour that is no cell
---@field page? integer of a TIFF stack, from 1
---@field x? string|integer a column, by name or position
---@field y? string|integer
---@field id? string|integer|false the column that tells outlines apart

---@param path string
---@param options? OutlineOptions
---@return number[][][] outlines in pixels
---@return (number|string)[] labels
function read.outlines(path, options)
  return require "squishy.input.outlines"(path, options)
end

---@class DrawingOptions
---@field scale? number the length in the world of one unit of the drawing
---@field origin? number[] the point of the drawing that becomes the world's (0, 0)
---@field layer? string|string[]
---@field mask? boolean its closed shapes together are the channel, and all else is solid
---@field posts? boolean whether a shape of a mask that lies wholly inside others is solid
---@field region? number[] {x0, y0, x1, y1} in the world, to which a mask is cut

---@param path string of a DXF or an SVG file
---@param options? DrawingOptions
---@return WallOptions[]
function read.drawing(path, options)
  return require "squishy.input.drawing"(path, options)
end

return check.strict(read, "sq.read")
