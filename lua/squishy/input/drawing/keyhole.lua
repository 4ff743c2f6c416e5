-- A wall has one outline, so each hole of a polygon is joined to what is around it by a cut of no
-- width. The engine knows a cut, and lets nothing feel it.
local core = require "squishy.core"
local joins = require "squishy.input.drawing.joins"
local polygon = require "squishy.base.polygon"
local rays = require "squishy.input.drawing.rays"

---@class Ring
---@field points number[][]
---@field tip integer its rightmost point
---@field cuts table<integer, { ring: Ring, point: number[] }[]> by the edge that they reach

---@param ring Ring
---@return number
local function reach_of(ring)
  return ring.points[ring.tip][1]
end

---Cuts from each hole's tip to the first edge that a ray meets. That is an edge of the outer ring, or
---of a hole that reaches further, so the cuts form a tree.
---@param rings Ring[]
---@param cast fun(from: number[], meet: Meeting)
local function cut(rings, cast)
  for k = 2, #rings do
    local hole, nearest, edge, point = rings[k], nil, 0, { math.huge, 0 }
    cast(hole.points[hole.tip], function(r, own, rise, x, y)
      if rise <= 0 and x < point[1] and (r == 1 or reach_of(rings[r]) > reach_of(hole)) then
        nearest, edge, point = rings[r], own, { x, y }
      end
    end)
    local cuts = assert(nearest, "a hole lies outside its polygon").cuts
    cuts[edge] = cuts[edge] or {}
    table.insert(cuts[edge], { ring = hole, point = point })
    core.poll()
  end
end

---A ring's points from its tip round to it again, with the holes that are cut to it among them.
---@param ring Ring
---@return (number[]|Ring)[]
local function round(ring)
  local points, items = ring.points, {}
  for k = 0, #points do
    local i = (ring.tip + k - 1) % #points + 1
    local cuts, x, y = k < #points and ring.cuts[i] or {}, points[i][1], points[i][2]
    table.sort(cuts, function(a, b)
      return math.abs(a.point[1] - x) + math.abs(a.point[2] - y) < math.abs(b.point[1] - x) + math.abs(b.point[2] - y)
    end)
    items[#items + 1] = points[i]
    for _, own in ipairs(cuts) do
      table.move({ own.point, own.ring, own.point }, 1, 3, #items + 1, items)
    end
  end
  return items
end

---@param lists number[][][] a polygon's rings: the outer one, and then the holes
---@return Outline
return function(lists)
  if not lists[2] then
    return { points = lists[1], closed = true }
  end
  local rings = {} ---@type Ring[]
  for i, points in ipairs(lists) do
    local tip = 1
    if (polygon.size(points) > 0) == (i == 1) then -- the solid is to be on the right of every ring
      joins.reverse(points)
    end
    for k, p in ipairs(points) do
      tip = p[1] > points[tip][1] and k or tip
    end
    rings[i] = { points = points, tip = tip, cuts = {} }
  end
  cut(rings, rays(lists))
  local points, pending = {}, { rings[1] } ---@type number[][], table[]
  while pending[1] do
    local item, last = table.remove(pending), points[#points]
    if item.cuts then
      local items = round(item)
      table.move(items, 1, #items, #pending + 1, pending)
    elseif not last or last[1] ~= item[1] or last[2] ~= item[2] then
      points[#points + 1] = item
    end
  end
  points[#points] = nil
  return { points = points, closed = true }
end
