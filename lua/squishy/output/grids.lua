-- Numbers on a grid over the box, as CSV, NumPy arrays and ParaView images; and field:snapshot.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local field = require "squishy.model.field"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"
local npy = require "squishy.output.npy"
local recorder = require "squishy.output.recorder"
local session = require "squishy.base.session"

---@class Field
local FieldWrites = class.calls("field", "writes")

local grids = {}

---@class Grid one number at the middle of each square
---@field name string
---@field x number[] of the columns
---@field y number[] of the rows
---@field bytes string doubles, row by row from the bottom

---@param handle Field
---@return Grid
local function of_field(handle)
  local bytes, x, y = core.field_values(handle), field.axes(handle)
  return { name = handle.name, x = x, y = y, bytes = bytes }
end

---All that a world's files hold.
---@param w World
---@return Grid[]
function grids.of(w)
  local list = {}
  for i, handle in ipairs(w:fields()) do
    list[i] = of_field(handle)
  end
  return list
end

---@param grid Grid
---@return string values, string x, string y
function grids.arrays(grid)
  return npy.array("f8", { #grid.y, #grid.x }, grid.bytes), npy.numbers("f8", grid.x), npy.numbers("f8", grid.y)
end

local IMAGE = [[
<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="{order}" header_type="UInt64">
<ImageData WholeExtent="{extent}" Origin="{origin} 0" Spacing="{spacing} 1">
<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{time}</DataArray>
</FieldData>
<Piece Extent="{extent}">
<CellData Scalars="{name}">
<DataArray type="Float64" Name="{name}" format="binary">{data}</DataArray>
</CellData>
</Piece>
</ImageData>
</VTKFile>
]]

---VTK's XML ImageData.
---@param path string
---@param w World
---@param grid Grid
function grids.write_image(path, w, grid)
  local x0, y0, x1, y1 = w:bounds()
  local text = IMAGE:gsub("{(%l+)}", {
    order = ("=i2"):pack(1) == "\1\0" and "LittleEndian" or "BigEndian",
    extent = ("0 %d 0 %d 0 0"):format(#grid.x, #grid.y),
    origin = csv.number(x0) .. " " .. csv.number(y0),
    spacing = csv.number((x1 - x0) / #grid.x) .. " " .. csv.number((y1 - y0) / #grid.y),
    time = csv.number(w.time),
    name = grid.name,
    data = core.base64(("=s8"):pack(grid.bytes)),
  })
  recorder.write_text(path, text)
end

---@param path string
---@param w World
---@param grid Grid
local function write_table(path, w, grid)
  local lines, at, time = { csv.row { "time", "x", "y", grid.name } }, 1, w.time
  for j, y in ipairs(grid.y) do
    local row = {}
    for i, x in ipairs(grid.x) do
      row[i], at = csv.row { time, x, y, (("d"):unpack(grid.bytes, at)) }, at + 8
    end
    lines[j + 1] = table.concat(row)
  end
  recorder.write_text(path, table.concat(lines))
end

---@param path string
---@param w World
---@param grid Grid
local function write_arrays(path, w, grid)
  local arrays = { time = npy.numbers("f8", { w.time }, {}) }
  arrays[grid.name], arrays.x, arrays.y = grids.arrays(grid)
  npy.write(path, arrays)
end

local WRITERS = { [".csv"] = write_table, [".npz"] = write_arrays, [".vti"] = grids.write_image }

---@param path string
function FieldWrites:snapshot(path)
  local grid = of_field(self)
  local write = WRITERS[files.extension(check.value("field:snapshot", "path", path, kinds.path))]
    or check.fail("field:snapshot: 'path' must end in .csv, .npz or .vti, got %s", check.show(path))
  write(path, core.owner(self), grid)
  session.note_output(path, "snapshot").count = 1
end

return grids
