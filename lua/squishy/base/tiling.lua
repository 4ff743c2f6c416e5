-- Voronoi tilings of a box, whose sides may be periodic.
local tiling = {}

---@class TiledBox
---@field width number
---@field height number
---@field shear number the image above is shifted by this times the height
---@field periodic_x boolean
---@field periodic_y boolean

---The part of a convex polygon in which nx x + ny y is at most `limit`.
---@param points number[][]
---@param nx number
---@param ny number
---@param limit number
---@return number[][]
local function clipped(points, nx, ny, limit)
  local kept, a = {}, points[#points]
  for _, b in ipairs(points) do
    local over_a, over_b = nx * a[1] + ny * a[2] - limit, nx * b[1] + ny * b[2] - limit
    if (over_a > 0) ~= (over_b > 0) then
      local t = over_a / (over_a - over_b)
      kept[#kept + 1] = { a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2]) }
    end
    kept[#kept + 1] = over_b <= 0 and b or nil
    a = b
  end
  return kept
end

---A convex polygon with each of its sides moved in. Sides that get too short for that vanish.
---@param points number[][] counter-clockwise
---@param distance number
---@return number[][]
function tiling.shrunk(points, distance)
  local inner, a = points, points[#points]
  for _, b in ipairs(points) do
    local nx, ny = b[2] - a[2], a[1] - b[1]
    local length = math.sqrt(nx * nx + ny * ny)
    if length > 1e-6 * distance then
      inner = clipped(inner, nx, ny, nx * a[1] + ny * a[2] - distance * length)
    end
    a = b
  end
  return inner
end

---@param points number[][]
---@return number area, number x, number y the last two are of its centroid
function tiling.centroid(points)
  local twice, x, y, a = 0, 0, 0, points[#points]
  for _, b in ipairs(points) do
    local cross = a[1] * b[2] - a[2] * b[1]
    twice, x, y, a = twice + cross, x + cross * (a[1] + b[1]), y + cross * (a[2] + b[2]), b
  end
  return twice / 2, x / (3 * twice), y / (3 * twice)
end

---Rows of sites, every other one shifted by half a place. They are a regular honeycomb's if the
---count and the box allow one.
---@param box TiledBox
---@param count integer
---@return number[][]
function tiling.lattice(box, count)
  local step = box.periodic_y and count > 1 and 2 or 1
  local ideal = math.sqrt(count * box.height / box.width * 2 / math.sqrt(3))
  local rows, least = 1, math.huge
  for try = step, math.min(count, 2 * math.ceil(ideal) + step), step do
    local misfit = math.abs(math.log(try / ideal)) + (count % try == 0 and 0 or 0.15)
    if misfit < least then
      rows, least = try, misfit
    end
  end
  local sites = {}
  for row = 0, rows - 1 do
    local columns = count * (row + 1) // rows - count * row // rows
    local y = (row + 0.5) / rows * box.height
    for column = 0, columns - 1 do
      sites[#sites + 1] = { (column + 0.25 + row % 2 / 2) / columns * box.width + box.shear * y, y }
    end
  end
  return sites
end

---Brings a site into the box: across a periodic side, or by reflection at another.
---@param box TiledBox
---@param site number[]
local function bring_home(box, site)
  local function fold(value, size)
    return size - math.abs(value % (2 * size) - size)
  end
  if box.periodic_y then
    local periods = site[2] // box.height
    site[1], site[2] = site[1] - periods * box.shear * box.height, site[2] - periods * box.height
  else
    site[2] = fold(site[2], box.height)
  end
  site[1] = box.periodic_x and site[1] % box.width or fold(site[1], box.width)
end

---@class SiteGrid
---@field box TiledBox
---@field columns integer
---@field rows integer
---@field [integer] number[][] the sites in each square

---@param box TiledBox
---@param sites number[][]
---@return SiteGrid
local function grid_of(box, sites)
  local side = math.sqrt(box.width * box.height / #sites)
  local function squares(length)
    return math.min(math.ceil(length / side), #sites)
  end
  local grid = { box = box, columns = squares(box.width), rows = squares(box.height) }
  for _, site in ipairs(sites) do
    local column = math.min(math.floor(site[1] / box.width * grid.columns), grid.columns - 1)
    local row = math.min(math.floor(site[2] / box.height * grid.rows), grid.rows - 1)
    local key = row * grid.columns + column
    grid[key] = grid[key] or {}
    table.insert(grid[key], site)
  end
  return grid
end

---The squares of one axis that are within reach of a place.
---@param place number
---@param reach number
---@param size number
---@param count integer
---@param periodic boolean
---@return integer first, integer last
local function span(place, reach, size, count, periodic)
  local first, last = math.floor((place - reach) / size * count), math.floor((place + reach) / size * count)
  return periodic and first or math.max(first, 0), periodic and last or math.min(last, count - 1)
end

---Cuts from a region, which is about its site, what is nearer to the sites within reach.
---@param grid SiteGrid
---@param site number[]
---@param region number[][]
---@param reach number
---@return number[][]
local function cut_by_others(grid, site, region, reach)
  local box = grid.box
  local low, high = span(site[2], reach, box.height, grid.rows, box.periodic_y)
  for row = low, high do
    local up = row // grid.rows * box.height
    local left, right = span(site[1] - box.shear * up, reach, box.width, grid.columns, box.periodic_x)
    for column = left, right do
      for _, other in ipairs(grid[row % grid.rows * grid.columns + column % grid.columns] or {}) do
        local dx = other[1] + column // grid.columns * box.width + box.shear * up - site[1]
        local dy = other[2] + up - site[2]
        region = (dx ~= 0 or dy ~= 0) and clipped(region, dx, dy, (dx * dx + dy * dy) / 2) or region
      end
    end
  end
  return region
end

---Each site's region, about that site. The sites are first brought into the box.
---@param box TiledBox
---@param sites number[][]
---@return number[][][]
function tiling.regions(box, sites)
  for _, site in ipairs(sites) do
    bring_home(box, site)
  end
  local grid, regions, far = grid_of(box, sites), {}, box.width + box.height
  for i, site in ipairs(sites) do
    local x0, x1 = box.periodic_x and -far or -site[1], box.periodic_x and far or box.width - site[1]
    local y0, y1 = box.periodic_y and -far or -site[2], box.periodic_y and far or box.height - site[2]
    local region = { { x0, y0 }, { x1, y0 }, { x1, y1 }, { x0, y1 } }
    local reach, radius = math.sqrt(box.width * box.height / #sites), math.huge
    while reach < 2 * radius do -- a site that is further away cannot cut it
      reach, radius = math.min(2 * reach, 2 * radius), 0
      region = cut_by_others(grid, site, region, reach)
      for _, p in ipairs(region) do
        radius = math.max(radius, math.sqrt(p[1] ^ 2 + p[2] ^ 2))
      end
    end
    regions[i] = region
  end
  return regions
end

return tiling
