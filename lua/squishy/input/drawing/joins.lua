-- Joins the outlines of a drawing that touch at their ends, and drops those that are drawn twice.
local core = require "squishy.core"

local joins = {}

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

---Whether two outlines have the same points, from any start and in either direction.
---@param a Outline
---@param b Outline
---@param slack number
---@return boolean
local function coincide(a, b, slack)
  local p, q, count = a.points, b.points, #a.points
  if a.closed ~= b.closed or count ~= #q then
    return false
  elseif a.closed and a.arc and b.arc then
    return distance(a.arc.center, b.arc.center) + math.abs(a.arc.radius - b.arc.radius) <= slack
  end
  for start = 1, count do
    for step = -1, (a.closed or start == 1 or start == count) and 1 or -2, 2 do
      local k = 0
      while k < count and distance(p[k + 1], q[(start - 1 + step * k) % count + 1]) <= slack do
        k = k + 1
      end
      if k == count then
        return true
      end
    end
  end
  return false
end

---A set of outlines, in which one is found by its likeness.
---@param reach number
---@return fun(outline: Outline): Outline add, fun(outline: Outline): Outline? find
function joins.twins(reach)
  local add, find = new_grid(reach)
  return function(outline)
    add(select(2, joins.measure(outline)), outline)
    return outline
  end, function(outline)
    local length, middle = joins.measure(outline)
    core.poll()
    return find(middle, function(other)
      return coincide(outline, other, math.min(reach / 10, 1e-4 * length))
    end)
  end
end

---A line that is drawn twice would push twice as hard.
---@param outlines Outline[]
---@param reach number
---@return Outline[] those that repeat none before them
function joins.distinct(outlines, reach)
  local kept, add, find = {}, joins.twins(reach)
  for _, outline in ipairs(outlines) do
    local twin = find(outline)
    if twin then
      twin.arc = twin.arc or outline.arc
    else
      kept[#kept + 1] = add(outline)
    end
  end
  return kept
end

---@param outline Outline
---@return boolean
function joins.repeats_a_point(outline)
  local seen = {}
  for _, p in ipairs(not outline.arc and outline.points or {}) do
    local key = ("dd"):pack(p[1] + 0.0, p[2] + 0.0)
    if seen[key] then
      return true
    end
    seen[key] = true
  end
  return false
end

---@param outlines Outline[]
---@param by number
---@return Outline[] copies in which each open one is longer at both ends
function joins.extended(outlines, by)
  local function beyond(p, q)
    local part = by / distance(p, q)
    return { p[1] + part * (p[1] - q[1]), p[2] + part * (p[2] - q[2]) }
  end
  local longer = {}
  for i, outline in ipairs(outlines) do
    local p = outline.points
    local points = table.move(p, 1, #p, 2, { beyond(p[1], p[2]) })
    points[#p + 2] = beyond(p[#p], p[#p - 1])
    longer[i] = outline.closed and outline or { points = points }
  end
  return longer
end

---@param list any[]
local function reverse(list)
  for i = 1, #list // 2 do
    list[i], list[#list + 1 - i] = list[#list + 1 - i], list[i]
  end
end
joins.reverse = reverse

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
            return free[other.outline] and distance(other.point, last) <= math.min(own, free[other.outline])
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
