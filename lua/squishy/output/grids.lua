-- The grids of fields and of the fluid: as tables, CSV, NumPy arrays and ParaView images.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"
local mesh = require "squishy.base.mesh"
local npy = require "squishy.output.npy"
local recorder = require "squishy.output.recorder"
local session = require "squishy.base.session"

---@class Field
local FieldReads = class.calls("field", "reads")
---@class Field
local FieldWrites = class.calls("field", "writes")
---@class Fluid
local FluidReads = class.calls("fluid", "reads")
---@class Fluid
local FluidWrites = class.calls("fluid", "writes")

local grids = {}

---@class Grid numbers at the middle of each square
---@field prefix string of its arrays among a world's
---@field bounds number[]
---@field x number[] of the columns
---@field y number[] of the rows
---@field names string[] of its layers
---@field layer fun(name: string): string doubles, row by row from the bottom
---@field velocity? fun(): string three doubles for each square

---@param handle Field
---@return Grid
local function of_field(handle)
  local bounds, columns, rows = { core.owner(handle):bounds() }, core.field_mesh(handle)
  local x, y = mesh.axes(columns, rows, bounds)
  local function layer()
    return core.field_values(handle)
  end
  return { prefix = "field." .. handle.name, bounds = bounds, x = x, y = y, names = { handle.name }, layer = layer }
end

---@param handle Fluid
---@return Grid
local function of_fluid(handle)
  local bounds, columns, rows = { select(3, core.fluid_mesh(handle)) }, core.fluid_mesh(handle)
  local x, y = mesh.axes(columns, rows, bounds)
  return {
    prefix = "fluid",
    bounds = bounds,
    x = x,
    y = y,
    names = { "ux", "uy", "pressure", "solid" },
    layer = function(name)
      return core.fluid_values(handle, name)
    end,
    velocity = function()
      return core.fluid_values(handle, "ux", "uy", "zero")
    end,
  }
end

---All that a world's files hold.
---@param w World
---@return Grid[]
function grids.of(w)
  local list, fluid = {}, w:fluid()
  list[1] = fluid and of_fluid(fluid)
  for _, handle in ipairs(w:fields()) do
    list[#list + 1] = of_field(handle)
  end
  return list
end

---@param grid Grid
---@return table<string, string> arrays by the names of its layers, with x and y
local function arrays_of(grid)
  local arrays = { x = npy.numbers("f8", grid.x), y = npy.numbers("f8", grid.y) }
  for _, name in ipairs(grid.names) do
    arrays[name] = npy.array("f8", { #grid.y, #grid.x }, grid.layer(name))
  end
  return arrays
end

---@param w World
---@param arrays table<string, string> of a frame
function grids.add_arrays(w, arrays)
  for _, grid in ipairs(grids.of(w)) do
    for name, array in pairs(arrays_of(grid)) do
      arrays[#grid.names == 1 and name == grid.names[1] and grid.prefix or grid.prefix .. "." .. name] = array
    end
  end
end

local IMAGE = [[
<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="{order}" header_type="UInt64">
<ImageData WholeExtent="{extent}" Origin="{origin} 0" Spacing="{spacing} 1">
<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{time}</DataArray>
</FieldData>
<Piece Extent="{extent}">
<CellData {active}>
{arrays}</CellData>
</Piece>
</ImageData>
</VTKFile>
]]

---@param name string
---@param components integer
---@param bytes string
---@return string
local function data_array(name, components, bytes)
  local start = '<DataArray type="Float64" Name="%s" NumberOfComponents="%d" format="binary">'
  return start:format(name, components) .. core.base64(("=s8"):pack(bytes)) .. "</DataArray>\n"
end

---VTK's XML ImageData.
---@param path string
---@param w World
---@param grid Grid
function grids.write_image(path, w, grid)
  local x0, y0, x1, y1 = table.unpack(grid.bounds)
  local first = grid.velocity and 3 or 1 -- of the layers that are no part of it
  local arrays = { grid.velocity and data_array("velocity", 3, grid.velocity()) or "" }
  for k = first, #grid.names do
    arrays[#arrays + 1] = data_array(grid.names[k], 1, grid.layer(grid.names[k]))
  end
  local text = IMAGE:gsub("{(%l+)}", {
    order = ("=i2"):pack(1) == "\1\0" and "LittleEndian" or "BigEndian",
    extent = ("0 %d 0 %d 0 0"):format(#grid.x, #grid.y),
    origin = csv.number(x0) .. " " .. csv.number(y0),
    spacing = csv.number((x1 - x0) / #grid.x) .. " " .. csv.number((y1 - y0) / #grid.y),
    time = csv.number(w.time),
    active = ('Scalars="%s"%s'):format(grid.names[first], grid.velocity and ' Vectors="velocity"' or ""),
    arrays = table.concat(arrays),
  })
  recorder.write_text(path, text)
end

---@param path string
---@param w World
---@param grid Grid
local function write_table(path, w, grid)
  local lines, layers, values = { csv.row { "time", "x", "y", table.unpack(grid.names) } }, {}, { w.time }
  for k, name in ipairs(grid.names) do
    layers[k] = grid.layer(name)
  end
  for j, y in ipairs(grid.y) do
    local row = {}
    for i, x in ipairs(grid.x) do
      values[2], values[3] = x, y
      for k, bytes in ipairs(layers) do
        values[3 + k] = ("d"):unpack(bytes, 8 * ((j - 1) * #grid.x + i) - 7)
      end
      row[i] = csv.row(values)
    end
    lines[j + 1] = table.concat(row)
  end
  recorder.write_text(path, table.concat(lines))
end

---@param path string
---@param w World
---@param grid Grid
local function write_arrays(path, w, grid)
  local arrays = arrays_of(grid)
  arrays.time = npy.numbers("f8", { w.time }, {})
  npy.write(path, arrays)
end

local WRITERS = { [".csv"] = write_table, [".npz"] = write_arrays, [".vti"] = grids.write_image }

---@param what string
---@param path any
---@param handle Field|Fluid
---@param grid Grid
local function snapshot(what, path, handle, grid)
  local write = WRITERS[files.extension(check.value(what, "path", path, kinds.path))]
    or check.fail("%s: 'path' must end in .csv, .npz or .vti, got %s", what, check.show(path))
  write(path, core.owner(handle), grid)
  session.note_output(path, "snapshot").count = 1
end

---@param path string
function FieldWrites:snapshot(path)
  core.field_mesh(self)
  snapshot("field:snapshot", path, self, of_field(self))
end

---@param path string
function FluidWrites:snapshot(path)
  snapshot("fluid:snapshot", path, self, of_fluid(self))
end

---@return { x: number[], y: number[], value: number[][] }
function FieldReads:grid()
  local bytes, grid = core.field_values(self), of_field(self)
  return { x = grid.x, y = grid.y, value = mesh.rows(bytes, #grid.x) }
end

---@return { x: number[], y: number[], ux: number[][], uy: number[][], pressure: number[][], solid: number[][] }
function FluidReads:grid()
  local grid = of_fluid(self)
  local all = { x = grid.x, y = grid.y } ---@type table<string, any>
  for _, name in ipairs(grid.names) do
    all[name] = mesh.rows(grid.layer(name), #grid.x)
  end
  return all
end

return grids
