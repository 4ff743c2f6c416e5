-- world:tile: a confluent sheet, from a Voronoi tiling.
local cell = require "squishy.model.cell"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local tiling = require "squishy.base.tiling"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")

local OPTIONS = {
  count = kinds.required(kinds.integer(1, 1000000)),
  material = kinds.required(kinds.material),
  disorder = kinds.default(kinds.between(0, 1), 0.5),
  n = kinds.default(kinds.integer(16, 4096), 32),
  tag = kinds.tag,
}

local SMOOTHINGS = 2 -- rounds of Lloyd's method, which leave no region tiny
local CLEARANCE = 1.001 -- of a skin
local MOST_ASPECT = 30 -- of a region

---@param w World
---@param box TiledBox
---@param o table<string, any>
---@return number[][] sites, number[][][] regions about them
local function tile(w, box, o)
  local sites, spacing = tiling.lattice(box, o.count), math.sqrt(box.width * box.height / o.count)
  for _, site in ipairs(o.disorder > 0 and sites or {}) do
    local radius = o.disorder * spacing * math.sqrt(-2 * math.log(1 - core.random(w)))
    local angle = 2 * math.pi * core.random(w)
    site[1], site[2] = site[1] + radius * math.cos(angle), site[2] + radius * math.sin(angle)
  end
  for _ = 1, o.disorder > 0 and SMOOTHINGS or 0 do
    for i, region in ipairs(tiling.regions(box, sites)) do
      local _, x, y = tiling.centroid(region)
      sites[i] = { sites[i][1] + x, sites[i][2] + y }
    end
    core.poll()
  end
  return sites, tiling.regions(box, sites)
end

---The corners, but for those very near the last, and vertices between them.
---@param corners number[][]
---@param n integer
---@param shortest number
---@return number[] coordinates
local function outline(corners, n, shortest)
  local sides, last = {}, corners[#corners]
  for _, p in ipairs(corners) do
    local length = math.sqrt((p[1] - last[1]) ^ 2 + (p[2] - last[2]) ^ 2)
    if length > shortest then
      sides[#sides + 1], last = { from = last, length = length, parts = 1 }, p
    end
  end
  for _ = #sides + 1, #sides > 0 and n or 0 do
    local best = sides[1]
    for _, side in ipairs(sides) do
      best = side.length / (side.parts + 0.5) > (1 + 1e-9) * best.length / (best.parts + 0.5) and side or best
    end
    best.parts = best.parts + 1
  end
  local flat = {}
  for i, side in ipairs(sides) do
    local a, b = side.from, sides[i % #sides + 1].from
    for k = 0, side.parts - 1 do
      flat[#flat + 1] = a[1] + (b[1] - a[1]) * k / side.parts
      flat[#flat + 1] = a[2] + (b[2] - a[2]) * k / side.parts
    end
  end
  return flat
end

---A default thickness depends on the shape, so a few rounds find the two together.
---@param region number[][]
---@param o table<string, any>
---@param rest_area? number
---@return Shape
local function shape_within(region, o, rest_area)
  local size = math.sqrt((tiling.centroid(region)))
  local shape, thickness = nil, 0
  for _ = 1, o.material.thickness and 2 or 5 do
    local corners = tiling.shrunk(region, CLEARANCE * thickness / 2)
    local flat = #corners >= 3 and outline(corners, o.n, math.min(size / o.n, 0.2 * thickness + 1e-3 * size)) or {}
    if #flat ~= 2 * o.n then
      check.fail("world:tile: a cell %.3g wide has no room within a skin of %.3g; lower 'count'", size, thickness)
    end
    shape = core.shape(flat, rest_area, false, rest_area ~= nil)
    thickness = core.spacing(o.material, shape)
  end
  return shape --[[@as Shape]]
end

---The cells of a tissue all want the mean of the areas within their skins.
---@param regions number[][][]
---@param o table<string, any>
---@param area number that of a region
---@return number
local function mean_area(regions, o, area)
  for _ = 1, 3 do
    local thickness, sum = core.spacing(o.material, shape_within(regions[1], o, area)), 0
    for _, region in ipairs(regions) do
      sum = sum + tiling.centroid(tiling.shrunk(region, thickness / 2))
    end
    area = sum / #regions
  end
  return area
end

---@class TileOptions
---@field count integer
---@field material Material
---@field disorder? number from 0, for a honeycomb, to 1
---@field n? integer
---@field tag? string|number

---Covers the box with cells that leave no gaps. If it fails, it adds none.
---@param options TileOptions
---@return Cell[]
function WorldCreates:tile(options)
  world.state(self)
  local o = check.options("world:tile", options, OPTIONS)
  local box = {}
  box.width, box.height, box.shear = core.box(self)
  box.periodic_x, box.periodic_y = core.nature(self)
  if math.max(box.width / box.height, box.height / box.width) > MOST_ASPECT * o.count then
    check.fail("world:tile: the box is too narrow for %d cells; raise 'count'", o.count)
  end
  local sites, regions = tile(self, box, o)
  local rest_area = o.material.k_perimeter and mean_area(regions, o, box.width * box.height / o.count)
  local x0, y0 = core.bounds(self)
  local added <close> = cell.batch(self)
  for i, region in ipairs(regions) do
    local shape = shape_within(region, o, rest_area)
    local x, y = core.shape_center(shape)
    local at = { x0 + sites[i][1] + x, y0 + sites[i][2] + y }
    if not core.is_free(self, shape, o.material, at[1], at[2]) then
      check.fail("world:tile: a cell or a wall is in the way at (%.4g, %.4g); the box must be empty", at[1], at[2])
    end
    added[i] = cell.add(self, { shape = shape, material = o.material, tag = o.tag, at = at })
    core.poll()
  end
  return table.move(added, 1, #added, 1, {})
end

return true
