-- DXF's splines: by control points, or through fit points.
local splines = {}

local MAX_DEGREE = 25

---De Boor's rule, within the span that starts at knot `span`.
---@param knots number[]
---@param controls number[][] each x and y times its weight, and the weight
---@return number x, number y
local function point_at(degree, knots, controls, span, u)
  local xs, ys, ws = {}, {}, {}
  for j = 0, degree do
    xs[j], ys[j], ws[j] = table.unpack(controls[span - degree + j])
  end
  for level = 1, degree do
    for j = degree, level, -1 do
      local low = knots[span - degree + j]
      local part = (u - low) / (knots[span + 1 + j - level] - low)
      xs[j], ys[j] = xs[j - 1] + part * (xs[j] - xs[j - 1]), ys[j - 1] + part * (ys[j] - ys[j - 1])
      ws[j] = ws[j - 1] + part * (ws[j] - ws[j - 1])
    end
  end
  return xs[degree] / ws[degree], ys[degree] / ws[degree]
end

---Without knots it is uniform, and either closed or clamped at its ends.
---@param pen Pen
---@param s { degree: number, knots: number[], controls: number[][], weights: number[], closed?: boolean }
function splines.by_controls(pen, s)
  local degree, knots, controls = math.tointeger(s.degree) or 0, s.knots, {}
  if degree < 1 or degree > MAX_DEGREE or #s.controls <= degree then
    pen:fail("a spline of degree %g cannot have %d control points", s.degree, #s.controls)
  end
  for i = 1, #s.controls + (s.closed and not knots[1] and degree or 0) do
    local p, weight = s.controls[(i - 1) % #s.controls + 1], s.weights[(i - 1) % #s.controls + 1] or 1
    controls[i] = weight > 0 and { p[1] * weight, p[2] * weight, weight } or pen:fail "its weights must be positive"
  end
  if not knots[1] then
    knots = {}
    for i = 1, #controls + degree + 1 do
      knots[i] = s.closed and i or math.min(math.max(i, degree + 1), #controls + 1)
    end
  elseif #knots ~= #controls + degree + 1 then
    pen:fail("it has %d knots, and needs %d", #knots, #controls + degree + 1)
  end
  for i = 2, #knots do
    if knots[i] < knots[i - 1] then
      pen:fail "its knots must not fall"
    end
  end
  for span = degree + 1, #controls do
    local low, high = knots[span], knots[span + 1]
    if high > low then
      pen:curve(function(t)
        return point_at(degree, knots, controls, span, low + t * (high - low))
      end, degree == 1 and 1 or degree + 1)
    end
  end
end

local SWEEPS = 50 -- each at least halves the error of the slopes

---The cubic with the length of the chords as its parameter. An end without a tangent is not bent.
---@param pen Pen
---@param s { fits: number[][], first?: number[], last?: number[], closed?: boolean }
function splines.through(pen, s)
  local points, gaps, slopes = {}, {}, { {}, {} }
  for i = 1, #s.fits + (s.closed and 1 or 0) do
    local p, last = s.fits[i] or s.fits[1], points[#points]
    local gap = last and math.sqrt((p[1] - last[1]) ^ 2 + (p[2] - last[2]) ^ 2)
    if gap ~= 0 then
      points[#points + 1], gaps[#points] = p, gap
    end
  end
  local n, ends = #points, not s.closed and { s.first, [math.max(#points, 2)] = s.last } or {}
  for axis, slope in ipairs(slopes) do
    for _ = 1, n > 1 and SWEEPS or 0 do
      for i = 1, n do
        local sum, weight, given = 0, 0, ends[i]
        for k = i - 1, i do
          local piece = s.closed and (k - 1) % (n - 1) + 1 or k
          if gaps[piece] then
            local chord = (points[piece + 1][axis] - points[piece][axis]) / gaps[piece]
            sum = sum + (3 * chord - (slope[k < i and piece or piece + 1] or chord)) / gaps[piece]
            weight = weight + 2 / gaps[piece]
          end
        end
        local size = given and math.sqrt(given[1] ^ 2 + given[2] ^ 2) or 0
        slope[i] = given and size > 0 and given[axis] / size or sum / weight
      end
    end
  end
  pen:line(points[1][1], points[1][2])
  for i = 1, n - 1 do
    local p, q, third, x, y = points[i], points[i + 1], gaps[i] / 3, slopes[1], slopes[2]
    pen:cubic(p[1] + third * x[i], p[2] + third * y[i], q[1] - third * x[i + 1], q[2] - third * y[i + 1], q[1], q[2])
  end
end

return splines
