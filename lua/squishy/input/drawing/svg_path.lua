-- SVG's lists of numbers, and the data of its paths.
local affine = require "squishy.input.drawing.affine"
local check = require "squishy.base.check"

local svg_path = {}

---The number at a place, after any commas and spaces. "1.5.5-2" is three of them.
---@param text string
---@param at integer
---@return number?, integer after
function svg_path.number(text, at)
  at = text:find("[^%s,]", at) or #text + 1
  local after = text:match("^[+-]?%d*%.?%d*()", at)
  after = text:match("^[eE][+-]?%d+()", after) or after
  local value = tonumber(text:sub(at, after - 1))
  if value and math.abs(value) <= 1e60 then
    return value + 0.0, after
  end
  return nil, at
end

---@param text string
---@return number[]? list nil if it holds anything else
function svg_path.numbers(text)
  local list, value, at = {}, svg_path.number(text, 1)
  while value do
    list[#list + 1] = value
    value, at = svg_path.number(text, at)
  end
  return at > #text and list or nil
end

---An arc by its end, as in the SVG standard: radii that are too small grow until they reach.
---@param pen Pen
local function arc_to(pen, a, b, degrees, large, positive, x, y)
  a, b = math.abs(a), math.abs(b)
  if a == 0 or b == 0 or x == pen.x and y == pen.y then
    return pen:line(x, y)
  end
  local u, v = affine.apply(affine.turn(-degrees), (pen.x - x) / 2, (pen.y - y) / 2)
  local half = math.sqrt((u / a) ^ 2 + (v / b) ^ 2) -- of the chord, on the unit circle
  if half < 1e-9 or half == math.huge then
    return pen:line(x, y)
  end
  a, b, half = a * math.max(half, 1), b * math.max(half, 1), math.min(half, 1)
  local aside = math.sqrt(1 - half * half) / half * (large == positive and -1 or 1)
  local cu, cv, sweep = aside * v / b, -aside * u / a, 2 * math.asin(half)
  local shape = affine.compose(
    affine.shift((pen.x + x) / 2, (pen.y + y) / 2),
    affine.turn(degrees),
    affine.scale(a, b),
    affine.shift(cu, cv)
  )
  sweep = large == 1 and 2 * math.pi - sweep or sweep
  pen:arc(shape, math.atan(v / b - cv, u / a - cu), positive == 1 and sweep or -sweep)
  pen:land(x, y)
end

-- What each command takes: coordinates, other numbers, and flags.
local TAKES =
  { M = "xy", L = "xy", H = "x", V = "y", C = "xyxyxy", S = "xyxy", Q = "xyxy", T = "xy", A = "nnnffxy", Z = "" }

---@param pen Pen
---@param data string
---@param at integer
---@param command string
---@return number[] absolute, integer after
local function arguments(pen, data, at, command)
  local takes, list, relative = TAKES[command:upper()], {}, command:lower() == command
  for i = 1, #takes do
    local kind, value, after = takes:sub(i, i), svg_path.number(data, at)
    if kind == "f" then
      local flag, past = data:match("^[%s,]*([01])()", at)
      value, after = tonumber(flag), past
    end
    if not value then
      pen:fail("its '%s' needs %d numbers, at %s", command, #takes, check.show(data:sub(at, at + 20)))
    end
    list[i], at = value + (relative and (kind == "x" and pen.x or kind == "y" and pen.y) or 0), after
  end
  return list, at
end

---@param pen Pen
---@param data string
function svg_path.draw(pen, data)
  local at, command, start = data:find "[^%s,]", "", { 0, 0 }
  local family, handle_x, handle_y -- of the last curve, which a smooth one mirrors
  while at do
    local letter = data:match("^%a", at)
    command, at = letter or ({ M = "L", m = "l", Z = "", z = "" })[command] or command, at + #(letter or "")
    local kind = command:upper()
    if not TAKES[kind] or not pen.outlines[1] and kind ~= "M" then
      pen:fail("its path cannot go on with %s", check.show(data:sub(at - #(letter or ""), at + 20)))
    end
    local n, after = arguments(pen, data, at, command)
    local x, y, own = pen.x, pen.y, ({ C = "C", S = "C", Q = "Q", T = "Q" })[kind]
    if kind == "M" then
      start = n
    end
    if kind == "M" or kind ~= "Z" and pen.outlines[#pen.outlines].closed then
      pen:move(start[1], start[2])
    end
    if kind == "S" or kind == "T" then
      n = { family == own and 2 * x - handle_x or x, family == own and 2 * y - handle_y or y, table.unpack(n) }
    end
    if kind == "Z" then
      pen:close()
      pen.x, pen.y = start[1], start[2]
    elseif kind == "A" then
      arc_to(pen, table.unpack(n))
    elseif own == "C" then
      pen:cubic(table.unpack(n))
    elseif own == "Q" then
      pen:cubic((x + 2 * n[1]) / 3, (y + 2 * n[2]) / 3, (2 * n[1] + n[3]) / 3, (2 * n[2] + n[4]) / 3, n[3], n[4])
    elseif kind ~= "M" then
      pen:line(kind == "V" and x or n[1], kind == "H" and y or n[#n])
    end
    family, handle_x, handle_y, at = own, n[#n - 3], n[#n - 2], data:find("[^%s,]", after)
  end
end

return svg_path
