-- Makes solid walls of the rings of one filled shape. A wall has one outline, so each hole is joined to
-- what is around it by a cut of no width, which lies within the solid.
local polygon = require "squishy.base.polygon"

---@class Ring
---@field outline Outline
---@field sense integer 1 if it runs counter-clockwise, and else -1
---@field tip integer its rightmost point
---@field role? "outer"|"hole" neither, if there is solid on both sides of it
---@field cuts table<integer, { ring: Ring, point: number[] }[]> by the edge that they reach

---The edges of all rings, by the bands of y that they reach into.
---@param rings Ring[]
---@return fun(y: number): any[] pairs of a ring and an edge
local function index_edges(rings)
  local low, high, count, bands = math.huge, -math.huge, 0, {}
  for _, ring in ipairs(rings) do
    for _, p in ipairs(ring.outline.points) do
      low, high, count = math.min(low, p[2]), math.max(high, p[2]), count + 1
    end
  end
  local height = (high - low) / math.sqrt(count)
  for _, ring in ipairs(rings) do
    local points = ring.outline.points
    for i, p in ipairs(points) do
      local first, last = (p[2] - low) // height, (points[i % #points + 1][2] - low) // height
      for k = math.min(first, last), math.max(first, last) do
        local band = bands[k] or {}
        bands[k], band[#band + 1], band[#band + 2] = band, ring, i
      end
    end
  end
  return function(y)
    return bands[(y - low) // height]
  end
end

---Where a ray from a ring's tip, along x, meets the others.
---@param ring Ring
---@param edges_near fun(y: number): any[]
---@param meet fun(other: Ring, edge: integer, x: number, upward: boolean)
local function cast(ring, edges_near, meet)
  local x, y = table.unpack(ring.outline.points[ring.tip])
  local band = edges_near(y)
  for k = 1, #band, 2 do
    local other, edge = band[k], band[k + 1]
    local points = other.outline.points
    local p, q = points[edge], points[edge % #points + 1]
    local at = other ~= ring and (p[2] > y) ~= (q[2] > y) and p[1] + (y - p[2]) * (q[1] - p[1]) / (q[2] - p[2])
    if at and at > x then
      meet(other, edge, at, q[2] > y)
    end
  end
end

---@param rings Ring[]
---@param rule "nonzero"|"evenodd"
local function find_holes(rings, rule)
  local edges_near = index_edges(rings)
  local function is_filled(winding)
    return (rule == "evenodd" and winding % 2 or winding) ~= 0
  end
  for _, ring in ipairs(rings) do
    local winding = 0
    cast(ring, edges_near, function(_, _, _, upward)
      winding = winding + (upward and 1 or -1)
    end)
    ring.role = not is_filled(winding) and "outer" or not is_filled(winding + ring.sense) and "hole" or nil
  end
  for _, ring in ipairs(rings) do
    local nearest, edge, least = nil, 0, math.huge
    cast(ring, edges_near, function(other, own, x)
      if ring.role == "hole" and other.role and x < least then
        nearest, edge, least = other, own, x
      end
    end)
    if nearest then
      nearest.cuts[edge] = nearest.cuts[edge] or {}
      table.insert(nearest.cuts[edge], { ring = ring, point = { least, ring.outline.points[ring.tip][2] } })
    end
  end
end

---A ring's points from its tip round to it again, with the holes that are cut to it among them.
---@param ring Ring
---@return (number[]|Ring)[]
local function round(ring)
  local points, items = ring.outline.points, {}
  for k = 0, #points do
    local i = (ring.tip + k - 1) % #points + 1
    local cuts, y = k < #points and ring.cuts[i] or {}, points[i][2]
    table.sort(cuts, function(a, b)
      return math.abs(a.point[2] - y) < math.abs(b.point[2] - y)
    end)
    items[#items + 1] = points[i]
    for _, cut in ipairs(cuts) do
      table.move({ cut.point, cut.ring, cut.point }, 1, 3, #items + 1, items)
    end
  end
  return items
end

---@param outer Ring
---@return number[][]
local function with_holes(outer)
  local points, pending = {}, { outer }
  while pending[1] do
    local item, last = table.remove(pending), points[#points]
    if item.outline then
      local items = round(item)
      -- The stack turns them about, which makes an outer ring clockwise and a hole the reverse.
      local forward = (item.sense > 0) == (item == outer)
      for k = 1, #items do
        pending[#pending + 1] = items[forward and k or #items + 1 - k]
      end
    elseif not last or last[1] ~= item[1] or last[2] ~= item[2] then
      points[#points + 1] = { item[1], item[2] }
    end
  end
  points[#points] = nil
  return points
end

---@param outlines Outline[] each closed, and with an area
---@param rule "nonzero"|"evenodd"
---@return Outline[]
return function(outlines, rule)
  local rings, solids = {}, {} ---@type Ring[], Outline[]
  for i, outline in ipairs(outlines) do
    local tip, points = 1, outline.points
    for k, p in ipairs(points) do
      tip = p[1] > points[tip][1] and k or tip
    end
    rings[i] = { outline = outline, sense = polygon.size(points) > 0 and 1 or -1, tip = tip, cuts = {} }
  end
  if rings[2] then
    find_holes(rings, rule)
  end
  for _, ring in ipairs(rings) do
    if ring.role ~= "hole" then
      local own = next(ring.cuts) and { points = with_holes(ring), closed = true } or ring.outline
      solids[#solids + 1], own.solid = own, true
    end
  end
  return solids
end
