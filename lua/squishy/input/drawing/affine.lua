-- Maps of the plane, as SVG writes them: {a, b, c, d, e, f} takes x, y to a x + c y + e, b x + d y + f.
local affine = { IDENTITY = { 1, 0, 0, 1, 0, 0 } }

---@alias Affine number[]

---@param m Affine
---@return number x, number y
function affine.apply(m, x, y)
  return m[1] * x + m[3] * y + m[5], m[2] * x + m[4] * y + m[6]
end

---The last one acts first.
---@param m Affine
---@param n? Affine
---@return Affine
function affine.compose(m, n, ...)
  if not n then
    return m
  end
  local a, b, c, d = m[1], m[2], m[3], m[4]
  return affine.compose(
    { a * n[1] + c * n[2], b * n[1] + d * n[2], a * n[3] + c * n[4], b * n[3] + d * n[4], affine.apply(m, n[5], n[6]) },
    ...
  )
end

---@return Affine
function affine.shift(x, y)
  return { 1, 0, 0, 1, x, y }
end

---@return Affine
function affine.scale(x, y)
  return { x, 0, 0, y, 0, 0 }
end

---Right angles are exact.
---@param degrees number
---@return Affine
function affine.turn(degrees)
  local cos, sin = math.cos(math.rad(degrees % 360)), math.sin(math.rad(degrees % 360))
  if degrees % 90 == 0 then
    cos, sin = math.floor(cos + 0.5), math.floor(sin + 0.5)
  end
  return { cos, sin, -sin, cos, 0, 0 }
end

---@param m Affine
---@return Affine? nil if it flattens the plane
function affine.inverse(m)
  local det = m[1] * m[4] - m[2] * m[3]
  local back = { m[4] / det, -m[2] / det, -m[3] / det, m[1] / det, 0, 0 }
  return math.abs(det) > 1e-150 and affine.compose(back, affine.shift(-m[5], -m[6])) or nil
end

---@param m Affine
---@return number? radius of the unit circle's image, if that is a circle
function affine.radius(m)
  local first, second = math.sqrt(m[1] ^ 2 + m[2] ^ 2), math.sqrt(m[3] ^ 2 + m[4] ^ 2)
  local round = math.abs(first - second) + math.abs(m[1] * m[3] + m[2] * m[4]) / first <= 1e-9 * first
  return round and first or nil
end

return affine
