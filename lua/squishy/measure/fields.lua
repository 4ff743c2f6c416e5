-- sq.analysis.fields: packing fraction, velocity and stress, coarse-grained on a grid.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local outlines = require("squishy.model.world").outlines
local structure = require "squishy.measure.structure"

local WHAT, MAX_POINTS = "sq.analysis.fields", 1000000
local LAYERS = { "packing_fraction", "density", "vx", "vy", "xx", "yy", "xy" }

local SIDE = kinds.integer(1, MAX_POINTS)
local OPTIONS = {
  grid = kinds.default(
    kinds.tuple(2, SIDE, "{columns, rows}, with at most a million points in all", function(grid)
      return grid[1] * grid[2] <= MAX_POINTS
    end),
    { 32, 32 }
  ),
  width = kinds.positive,
  average = kinds.table,
}

---@class Fields each grid has a row for each y
---@field x number[]
---@field y number[]
---@field samples integer
---@field packing_fraction number[][]
---@field density number[][] of mass
---@field vx number[][]
---@field vy number[][]
---@field xx number[][]
---@field yy number[][]
---@field xy number[][]

---@param cells Cell[]
---@return number[] points each cell's centre, and its amount for each layer
local function amounts(cells)
  local points, row = {}, 2 + #LAYERS
  for i, cell in ipairs(cells) do
    local mass, area, x, y = cell.mass * cell.n, core.cell_size(cell), core.cell_center(cell)
    area = core.cell_nature(cell) and cell.length * cell.thickness or area
    local vx, vy = core.cell_motion(cell)
    local xx, yy, xy = core.cell_stress(cell)
    local values =
      { x, y, core.cell_covered_area(cell), mass, mass * vx, mass * vy, area * xx, area * yy, area * xy }
    table.move(values, 1, row, (i - 1) * row + 1, points)
  end
  return points
end

---@param low number
---@param high number
---@param count integer
---@return number[]
local function bin_centers(low, high, count)
  local centers = {}
  for i = 1, count do
    centers[i] = low + (high - low) * (i - 0.5) / count
  end
  return centers
end

---@param given table
---@param columns integer
---@param rows integer
---@return Fields
local function checked_average(given, columns, rows)
  local row = kinds.tuple(columns, kinds.range(-1e300, 1e300), "")
  local grid = kinds.tuple(rows, row, "")
  local earlier = { samples = kinds.integer(1, 1 << 53).accept(rawget(given, "samples")) }
  for _, name in ipairs(LAYERS) do
    earlier[name] = earlier.samples and grid.accept(rawget(given, name))
      or check.fail("%s: 'average' must be an earlier result, for the same grid", WHAT)
  end
  return earlier
end

---It is momentum that is averaged, so a moment when no cell is near does not count as one of rest.
---@param f Fields with momentum in place of velocity
---@param earlier Fields
local function average_in(f, earlier)
  f.samples = earlier.samples + 1
  for _, name in ipairs(LAYERS) do
    local is_velocity = name == "vx" or name == "vy"
    for j, row in ipairs(f[name]) do
      for i, value in ipairs(row) do
        local old = earlier[name][j][i] * (is_velocity and earlier.density[j][i] or 1)
        row[i] = (old * earlier.samples + value) / f.samples
      end
    end
  end
end

---@param world World
---@param options? { grid?: integer[], width?: number, average?: Fields }
---@return Fields
return function(world, options)
  local cells, o = structure.cells_of(WHAT, world), check.options(WHAT, options, OPTIONS)
  local columns, rows, x0, y0, x1, y1 = o.grid[1], o.grid[2], world:bounds()
  local periodic_x, periodic_y = core.nature(world)
  local most = math.min(periodic_x and x1 - x0 or math.huge, periodic_y and y1 - y0 or math.huge)
  local width = o.width or math.min(math.sqrt(core.covered_area(world, true) / #cells), most)
  if width > most then
    check.fail("%s: 'width' must be at most the box's period, %g, got %g", WHAT, most, width)
  end
  local f = { x = bin_centers(x0, x1, columns), y = bin_centers(y0, y1, rows), samples = 1 }
  for k, grid in ipairs { core.coarse_grain(world, columns, rows, #LAYERS, width, amounts(outlines(world))) } do
    f[LAYERS[k]] = grid
  end
  if o.average then
    average_in(f, checked_average(o.average, columns, rows))
  end
  for j, row in ipairs(f.density) do
    for i, density in ipairs(row) do
      f.vx[j][i] = density > 0 and f.vx[j][i] / density or 0.0
      f.vy[j][i] = density > 0 and f.vy[j][i] / density or 0.0
    end
  end
  return f
end
