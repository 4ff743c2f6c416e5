-- Equal squares over a rectangle, with a number at the middle of each.
local mesh = {}

---The places of the columns and of the rows.
---@param columns integer
---@param rows integer
---@param bounds number[] {x0, y0, x1, y1}
---@return number[] x, number[] y
function mesh.axes(columns, rows, bounds)
  local axes = { {}, {} }
  for axis, count in ipairs { columns, rows } do
    for i = 1, count do
      axes[axis][i] = bounds[axis] + (i - 0.5) * (bounds[axis + 2] - bounds[axis]) / count
    end
  end
  return axes[1], axes[2]
end

---@param bytes string doubles, row by row
---@param columns integer
---@return number[][]
function mesh.rows(bytes, columns)
  local rows, at = {}, 1
  for j = 1, #bytes // (8 * columns) do
    rows[j] = {}
    for i = 1, columns do
      rows[j][i], at = ("d"):unpack(bytes, at)
    end
  end
  return rows
end

return mesh
