-- Fibres: world:add_fiber. The core has them as cells whose outlines are open.
local cell = require "squishy.model.cell"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")

local WHAT, MAX_VERTICES, USUAL_VERTICES = "world:add_fiber", 4096, 32

local OPTIONS = {
  points = kinds.required(kinds.points(2, 1000000)),
  n = kinds.integer(3, MAX_VERTICES),
}
for _, name in ipairs { "material", "velocity", "tag", "color", "inside" } do
  OPTIONS[name] = cell.options[name]
end

---@param points number[][]
---@param n integer
---@return number[][] points at equal distances along the line, from its first point to its last
local function spread(points, n)
  local covered, even, piece = { 0 }, {}, 1
  for i = 2, #points do
    local a, b = points[i - 1], points[i]
    covered[i] = covered[i - 1] + math.sqrt((b[1] - a[1]) ^ 2 + (b[2] - a[2]) ^ 2)
  end
  if covered[#points] == 0 then
    check.fail("%s: 'points' must hold two different points", WHAT)
  end
  for i = 1, n - 1 do
    local wanted = covered[#points] * (i - 1) / (n - 1)
    while covered[piece + 1] <= wanted do
      piece = piece + 1
    end
    local a, b, t = points[piece], points[piece + 1], (wanted - covered[piece]) / (covered[piece + 1] - covered[piece])
    even[i] = { a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2]) }
  end
  even[n] = points[#points]
  return even
end

---@class FiberOptions
---@field points number[][]
---@field n? integer by default, the points are its vertices
---@field material? Material
---@field velocity? number[]
---@field tag? string|number
---@field color? Color
---@field inside? Cell

---@param options FiberOptions
---@return Cell
function WorldCreates:add_fiber(options)
  world.state(self)
  local o = check.options(WHAT, options, OPTIONS)
  local n = o.n or #o.points == 2 and USUAL_VERTICES
  if not n and #o.points > MAX_VERTICES then
    check.fail("%s: a fibre has at most %d vertices, so give 'n' for these %d points", WHAT, MAX_VERTICES, #o.points)
  end
  o.shape = core.shape(kinds.flatten(n and spread(o.points, n) or o.points), nil, true)
  return cell.add(self, o)
end

return true
