-- An independent search for crossings, from nothing but the public vertices and wall definitions.
local crossings = {}

local function side(a, b, c) return (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]) end

local function outline(points, closed)
  local o = {
    points = points,
    edges = #points - (closed and 0 or 1),
    x0 = math.huge,
    y0 = math.huge,
    x1 = -math.huge,
    y1 = -math.huge,
  }
  for _, p in ipairs(points) do
    o.x0, o.y0, o.x1, o.y1 = math.min(o.x0, p[1]), math.min(o.y0, p[2]), math.max(o.x1, p[1]), math.max(o.y1, p[2])
  end
  o.closed = closed
  return o
end

local function encloses(o, p)
  local inside = false
  for i, a in ipairs(o.closed and o.points or {}) do
    local b = o.points[i % #o.points + 1]
    if (a[2] > p[2]) ~= (b[2] > p[2]) and p[1] < a[1] + (p[2] - a[2]) * (b[1] - a[1]) / (b[2] - a[2]) then
      inside = not inside
    end
  end
  return inside
end

local function edges_cross(p, q)
  for i = 1, p.edges do
    local a, b = p.points[i], p.points[i % #p.points + 1]
    if
      math.max(a[1], b[1]) >= q.x0
      and math.min(a[1], b[1]) <= q.x1
      and math.max(a[2], b[2]) >= q.y0
      and math.min(a[2], b[2]) <= q.y1
    then
      for j = p == q and i + 2 or 1, q.edges do
        local c, d = q.points[j], q.points[j % #q.points + 1]
        if side(a, b, c) * side(a, b, d) < -1e-24 and side(c, d, a) * side(c, d, b) < -1e-24 then
          return true
        end
      end
    end
  end
  return false
end

-- Chords will not do for an arc: a fast vertex comes nearer to its hollow side than they are.
local function crosses_arc(cell, arc, dx, dy)
  for i = 1, cell.edges do
    local a, b = cell.points[i], cell.points[i % #cell.points + 1]
    local x, y, ex, ey = a[1] - arc.x - dx, a[2] - arc.y - dy, b[1] - a[1], b[2] - a[2]
    local length2 = ex * ex + ey * ey
    local nearest = -(x * ex + y * ey) / length2
    local half2 = (arc.radius ^ 2 - (x + nearest * ex) ^ 2 - (y + nearest * ey) ^ 2) / length2
    for sign = -1, half2 > 0 and 1 or -2, 2 do
      local along = nearest + sign * math.sqrt(half2)
      local angle = (math.atan(y + along * ey, x + along * ex) - arc.from) % (2 * math.pi)
      if along >= 0 and along <= 1 and angle <= arc.sweep then
        return true
      end
    end
  end
  return false
end

-- Its start, and then the corners of its circle's bounds.
local function arc_outline(arc)
  local x, y, r = arc.x, arc.y, arc.radius
  local start = { x + r * math.cos(arc.from), y + r * math.sin(arc.from) }
  local o = outline { start, { x - r, y - r }, { x + r, y + r } }
  o.arc = arc
  return o
end

local function shifted(o, dx, dy)
  if dx == 0 and dy == 0 then
    return o
  end
  local points = {}
  for i, p in ipairs(o.points) do
    points[i] = { p[1] + dx, p[2] + dy }
  end
  return outline(points, o.closed)
end

-- `cell` against every image of `other` that its bounds reach.
local function meets(cell, other, is_wall, box, may_nest)
  local function range(periodic, period, low, high)
    if periodic then
      return math.ceil(low / period), math.floor(high / period)
    end
    return 0, low <= 0 and high >= 0 and 0 or -1
  end
  local j0, j1 = range(box.periodic, box[2], cell.y0 - other.y1, cell.y1 - other.y0)
  for j = j0, j1 do
    local slide = j * box[3] * box[2]
    local i0, i1 = range(box.periodic, box[1], cell.x0 - other.x1 - slide, cell.x1 - other.x0 - slide)
    for i = i0, i1 do
      local dx, dy = i * box[1] + slide, j * box[2]
      local image = shifted(other, dx, dy)
      if
        other.arc and crosses_arc(cell, other.arc, dx, dy)
        or not other.arc and edges_cross(cell, image)
        or image ~= cell and not may_nest
          and (encloses(cell, image.points[1]) or not is_wall and encloses(image, cell.points[1]))
      then
        return true
      end
    end
  end
  return false
end

local function holds(outer, inner) return inner.host ~= nil and (inner.host == outer or holds(outer, inner.host)) end

-- `walls` are polylines { points =, closed = } or { arc = { x =, y =, radius =, from =, sweep = } }, where
-- they stand now. Returns what crosses, or nil.
function crossings.find(world, periodic, walls)
  local box, cells = { periodic = periodic, world:box() }, world:cells()
  local outlines, fibers = {}, world:fibers()
  table.move(fibers, 1, #fibers, #cells + 1, cells)
  for i, cell in ipairs(cells) do
    outlines[i] = outline(cell:vertices(), not cell.is_fiber)
    if cell.area <= 0 and not cell.is_fiber then
      return ("cell %d is inside out"):format(cell.id)
    elseif cell.host and not encloses(outline(cell.host:vertices(), true), outlines[i].points[1]) then
      return ("cell %d has left its host"):format(cell.id)
    end
    for j = 1, i do
      if meets(outlines[i], outlines[j], false, box, holds(cell, cells[j]) or holds(cells[j], cell)) then
        return ("cells %d and %d"):format(cell.id, cells[j].id)
      end
    end
  end
  for k, wall in ipairs(walls) do
    local path = wall.arc and arc_outline(wall.arc) or outline(wall.points, wall.closed)
    for i, cell in ipairs(cells) do
      if meets(outlines[i], path, true, box) then
        return ("cell %d and wall %d"):format(cell.id, k)
      end
    end
  end
end

return crossings
