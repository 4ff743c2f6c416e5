-- The Hessian against central differences of the forces.
local sq = require "squishy"
local t = require "harness"

local function flat_forces(world)
  local flat = {}
  for _, cell in ipairs(t.outlines(world)) do
    for _, force in ipairs(cell:forces()) do
      table.move(force, 1, 2, #flat + 1, flat)
    end
  end
  return flat
end

-- Every entry must match. The energy `term` must be in play.
return function(world, term)
  assert(math.abs(world:energy()[term]) > 1e-6, term .. " is idle")
  local h, matrix, largest, step, column = sq.analysis.hessian(world), {}, 0, 1e-6, 0
  for k, value in ipairs(h.values) do
    local place = h.rows[k] * h.size + h.columns[k]
    assert(not matrix[place] and value ~= 0)
    matrix[place], largest = value, math.max(largest, math.abs(value))
  end
  for _, cell in ipairs(t.outlines(world)) do
    local points = cell:vertices()
    for _, point in ipairs(points) do
      for axis = 1, 2 do
        local was, forces = point[axis], {}
        for side, shift in ipairs { step, -step, 0 } do
          point[axis] = was + shift
          cell:set_vertices(points)
          forces[side] = shift ~= 0 and flat_forces(world)
        end
        column = column + 1
        for row = 1, h.size do
          local exact, rough = matrix[row * h.size + column] or 0, (forces[2][row] - forces[1][row]) / (2 * step)
          local close = math.abs(exact - rough) <= 1e-7 * largest
          if not close then
            error(("entry %d, %d is %.9g, but the forces give %.9g"):format(row, column, exact, rough), 2)
          end
        end
      end
    end
  end
  assert(column == h.size)
end
