-- The numbers that every cell has, by name, for colours and for columns.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local property = require "squishy.model.property"
local structure = require "squishy.measure.structure"

local numbers = {}

---@type table<string, fun(cell: Cell): number>
local OF_CELL = {}

for _, name in ipairs { "id", "n", "angle", "spin", "area", "perimeter", "asphericity", "pressure" } do
  OF_CELL[name] = function(cell)
    return cell[name]
  end
end

for measure, names in pairs {
  [core.cell_center] = { "x", "y" },
  [core.cell_motion] = { "vx", "vy" },
  [core.cell_stress] = { "stress_xx", "stress_yy", "stress_xy" },
  [core.cell_shape_tensor] = { "shape_xx", "shape_yy", "shape_xy" },
} do
  for position, name in ipairs(names) do
    OF_CELL[name] = function(cell)
      return (select(position, measure(cell)))
    end
  end
end

---The mean of a tensor's two eigenvalues, and half their difference.
---@return number mean, number deviation
local function invariants(xx, yy, xy)
  return (xx + yy) / 2, math.sqrt((xx - yy) ^ 2 / 4 + xy ^ 2)
end

function OF_CELL.speed(cell)
  local vx, vy = core.cell_motion(cell)
  return math.sqrt(vx * vx + vy * vy)
end

function OF_CELL.mean_stress(cell)
  return (invariants(core.cell_stress(cell)))
end

function OF_CELL.deviatoric_stress(cell)
  return (select(2, invariants(core.cell_stress(cell))))
end

function OF_CELL.aspect_ratio(cell)
  local mean, deviation = invariants(core.cell_shape_tensor(cell))
  return math.sqrt((mean + deviation) / math.max(mean - deviation, 1e-16 * mean))
end

---A cell that is round to within round-off has 0.
function OF_CELL.orientation(cell)
  local xx, yy, xy = core.cell_shape_tensor(cell)
  local mean, deviation = invariants(xx, yy, xy)
  return deviation > 1e-11 * mean and math.atan(2 * xy, xx - yy) / 2 or 0.0
end

---Those that are found for all the cells at once.
---@type table<string, fun(w: World): number[]>
local OF_WORLD = {}

function OF_WORLD.neighbours(w)
  local counts = {}
  for i, list in ipairs(structure.neighbours(w)) do
    counts[i] = #list
  end
  return counts
end

function OF_WORLD.psi6(w)
  return (select(2, structure.psi6(w)))
end

numbers.names = check.names(OF_CELL)
table.move(check.names(OF_WORLD), 1, #check.names(OF_WORLD), #numbers.names + 1, numbers.names)
table.sort(numbers.names)
for _, name in ipairs(numbers.names) do
  property.taken[name] = true
end

---Raises unless cells have a number of that name, or it is one of the others.
---@param what string
---@param option string
---@param w World
---@param name any
---@param ... string others
function numbers.check_name(what, option, w, name, ...)
  if not property.column(w, name) then
    local names = table.move(numbers.names, 1, #numbers.names, select("#", ...) + 1, { ... })
    for _, column in ipairs(property.shown(w)) do
      names[#names + 1] = column.name
    end
    check.value(what, option, name, kinds.one_of(table.unpack(names)))
  end
end

numbers.list = kinds.list(kinds.number, 0, 1000000000, "numbers, one for each cell")

---A value for each cell. What a user's function returns is not checked.
---@param what string
---@param w World
---@param cells Cell[] all of them, in order, with the fibres anywhere among them
---@param source string|any[]|fun(cell: Cell): any a name, a function, or a list, which leaves fibres 0
---@return any[]
function numbers.of(what, w, cells, source)
  if OF_WORLD[source] then
    source = w.cell_count > 0 and OF_WORLD[source](w) or {}
  end
  if type(source) == "table" then
    if #source ~= w.cell_count then
      check.fail("%s has %d values, but the world has %d cells", what, #source, w.cell_count)
    end
    local spread, taken = {}, 0
    for i, cell in ipairs(#cells > #source and cells or {}) do
      local is_fiber = core.cell_nature(cell)
      taken = is_fiber and taken or taken + 1
      spread[i] = is_fiber and 0 or source[taken]
    end
    return spread[1] and spread or source
  end
  local measure, values = OF_CELL[source] or source, {}
  local column = type(measure) == "string" and property.column(w, source)
  for i, cell in ipairs(cells) do
    values[i] = column and property.mean(cell, column) or measure(cell)
  end
  return values
end

return numbers
