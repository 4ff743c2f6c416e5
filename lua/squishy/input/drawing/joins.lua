-- Joins the outlines of a drawing that touch at their ends, and drops those that are drawn twice.
local core = require "squishy.core"

local joins = {}

local NEAR = 1e-5 -- of the drawing's size: programs round what they write
local NEAR_OWN = 0.02 -- of an outline's own length, so that a tiny one keeps both of its ends

---@param p number[]
---@param q number[]
---@return number
local function distance(p, q)
  return math.sqrt((p[1] - q[1]) ^ 2 + (p[2] - q[2]) ^ 2)
end

---@param outline Outline
---@return number length, number[] middle its centroid as a wire
function joins.measure(outline)
  local points, length, x, y = outline.points, 0, 0, 0
  for i = 1, outline.closed and #points or #points - 1 do
    local p, q = points[i], points[i % #points + 1]
    local own = distance(p, q)
    length, x, y = length + own, x + own * (p[1] + q[1]) / 2, y + own * (p[2] + q[2]) / 2
  end
  return length, { x / length, y / length }
end

---Closes an outline whose ends meet, and drops its last point then.
---@param outline Outline
---@param reach? number by default, round-off
function joins.close(outline, reach)
  local points = outline.points
  if #points > 3 and distance(points[1], points[#points]) <= (reach or (1e-9 * joins.measure(outline))) then
    points[#points], outline.closed = nil, true
  end
  outline.closed = outline.closed and #points > 2 or nil
end

---Drops the points that round-off alone sets apart. An outline that only goes there and back is a line.
---@param outline Outline
function joins.tidy(outline)
  local x0, y0, x1, y1 = core.polygon_bounds(outline.points)
  local first, tiny, along = outline.points[1], 1e-9 * math.max(x1 - x0, y1 - y0), x1 - x0 > y1 - y0 and 1 or 2
  local kept, least, most = { first }, first, first
  for _, p in ipairs(outline.points) do
    kept[#kept + 1] = distance(p, kept[#kept]) > tiny and p or nil
    least, most = p[along] < least[along] and p or least, p[along] > most[along] and p or most
  end
  local length = distance(least, most)
  for _, p in ipairs(kept) do
    local cross = (p[1] - least[1]) * (most[2] - least[2]) - (p[2] - least[2]) * (most[1] - least[1])
    if math.abs(cross) > tiny * length then
      outline.points = kept
      return
    end
  end
  outline.points, outline.closed, outline.solid = kept[3] and { least, most } or kept, nil, nil
end

---Items by place. Each is found from any point within a square's side of it, and from some further off.
---@param side number
---@return fun(p: number[], item: any) add, fun(p: number[], test: fun(item: any): any): any find
local function new_grid(side)
  local columns = {}
  return function(p, item)
    local i, j = p[1] // side, p[2] // side
    columns[i] = columns[i] or {}
    columns[i][j] = columns[i][j] or {}
    table.insert(columns[i][j], item)
  end, function(p, test)
    for k = 0, 8 do
      local column = columns[p[1] // side + k % 3 - 1]
      local items = column and column[p[2] // side + k // 3 - 1] or {}
      for m = 1, math.min(#items, 1000) do
        if test(items[m]) then
          return items[m]
        end
      end
    end
  end
end

---@param outlines Outline[]
---@return number reach within which two ends touch
function joins.reach(outlines)
  local x0, y0, x1, y1 = math.huge, math.huge, -math.huge, -math.huge
  for _, outline in ipairs(outlines) do
    for _, p in ipairs(outline.points) do
      x0, y0, x1, y1 = math.min(x0, p[1]), math.min(y0, p[2]), math.max(x1, p[1]), math.max(y1, p[2])
    end
  end
  return math.max(NEAR * math.max(x1 - x0, y1 - y0), 1e-100)
end

---How far apart two outlines are that have about the same middle and length, by their bounds or their ends.
---@param a Outline
---@param b Outline
---@return number
local function mismatch(a, b)
  local p, q = a.points, b.points
  if not a.closed then
    return math.min(distance(p[1], q[1]) + distance(p[#p], q[#q]), distance(p[1], q[#q]) + distance(p[#p], q[1]))
  end
  local first, second = { core.polygon_bounds(p) }, { core.polygon_bounds(q) }
  return distance(first, second) + distance({ first[3], first[4] }, { second[3], second[4] })
end

---A line that is drawn twice would push twice as hard, and a hatch usually comes with its own outline.
---@param outlines Outline[]
---@param rings Outline[] of the filled shapes
---@param reach number
---@return Outline[] those that repeat none of either
function joins.distinct(outlines, rings, reach)
  local kept, add, find = {}, new_grid(10 * reach)
  for _, list in ipairs { rings, outlines } do
    for _, outline in ipairs(list) do
      local length, middle = joins.measure(outline)
      local slack = outline.closed and 1e-3 * length or math.min(2 * reach, 1e-3 * length)
      local twin = list == outlines
        and find(middle, function(other)
          local same = other.outline.closed == outline.closed and other.outline.thickness == outline.thickness
          return same and math.abs(other.length - length) <= slack and distance(other.middle, middle) <= slack
            and mismatch(other.outline, outline) <= slack
        end)
      if twin then
        twin.outline.arc = twin.outline.arc or outline.arc
      else
        add(middle, { outline = outline, length = length, middle = middle })
        kept[#kept + 1] = list == outlines and outline or nil
      end
      core.poll()
    end
  end
  return kept
end

---@param list any[]
local function reverse(list)
  for i = 1, #list // 2 do
    list[i], list[#list + 1 - i] = list[#list + 1 - i], list[i]
  end
end

---@param outlines Outline[]
---@param reach number
---@return Outline[]
function joins.chains(outlines, reach)
  local joined, free, add, find = {}, {}, new_grid(reach)
  for _, outline in ipairs(outlines) do
    free[outline] = math.min(reach, NEAR_OWN * joins.measure(outline))
    for _, at in ipairs(outline.closed and {} or { 1, #outline.points }) do
      add(outline.points[at], { outline = outline, point = outline.points[at], at = at })
    end
  end
  for _, outline in ipairs(outlines) do
    local points, own = outline.points, free[outline]
    joined[#joined + 1], free[outline] = own and outline, nil
    for _ = 1, own and not outline.closed and 2 or 0 do
      repeat
        joins.close(outline, own)
        local last = points[#points]
        local found = not outline.closed
          and find(last, function(other)
            local near = free[other.outline] and other.outline.thickness == outline.thickness
            return near and distance(other.point, last) <= math.min(own, free[other.outline])
          end)
        if found then
          local more = found.outline.points
          if found.at > 1 then
            reverse(more)
          end
          table.move(more, 2, #more, #points + 1, points)
          free[found.outline], outline.arc = nil, nil
        end
        core.poll()
      until not found
      reverse(points)
    end
  end
  return joined
end

return joins
