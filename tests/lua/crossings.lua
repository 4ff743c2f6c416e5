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
  for i, a in ipairs(o.points) do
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
local function meets(cell, other, is_wall, box)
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
      local image = shifted(other, i * box[1] + slide, j * box[2])
      if
        edges_cross(cell, image)
        or image ~= cell and (encloses(cell, image.points[1]) or not is_wall and encloses(image, cell.points[1]))
      then
        return true
      end
    end
  end
  return false
end

-- `walls` are polylines { points =, closed = } where they stand now. Returns what crosses, or nil.
function crossings.find(world, periodic, walls)
  local box, cells = { periodic = periodic, world:box() }, world:cells()
  local outlines = {}
  for i, cell in ipairs(cells) do
    outlines[i] = outline(cell:vertices(), true)
    if cell.area <= 0 then
      return ("cell %d is inside out"):format(cell.id)
    end
    for j = 1, i do
      if meets(outlines[i], outlines[j], false, box) then
        return ("cells %d and %d"):format(cell.id, cells[j].id)
      end
    end
  end
  for k, wall in ipairs(walls) do
    local path = outline(wall.points, wall.closed)
    for i, cell in ipairs(cells) do
      if meets(outlines[i], path, true, box) then
        return ("cell %d and wall %d"):format(cell.id, k)
      end
    end
  end
end

return crossings
