-- sq.analysis: measurements of a packing. Each leaves the world as it was.
local check = require "squishy.base.check"
local codec = require "squishy.base.codec"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local modes = require "squishy.measure.modes"
local moduli = require "squishy.measure.moduli"
local oscillatory = require "squishy.measure.oscillatory"
local rearrangement = require "squishy.measure.rearrangement"
local session = require "squishy.base.session"
local structure = require "squishy.measure.structure"

local analysis = { moduli = moduli, oscillatory = oscillatory }

analysis.neighbours, analysis.psi6, analysis.rdf = structure.neighbours, structure.psi6, structure.rdf
analysis.msd, analysis.d2min = rearrangement.msd, rearrangement.d2min
analysis.t1_events, analysis.fields = rearrangement.t1_events, require "squishy.measure.fields"
analysis.hessian, analysis.modes = modes.hessian, modes.modes

---@param what string
---@param world World
---@return Cell[] cells those of the packing
local function cells_of(what, world)
  return structure.outermost(structure.cells_of(what, world))
end

---The mean number of cells that a cell touches, once rattlers (fewer than 2 contacts) have been
---removed again and again. It is 0 if every cell is a rattler.
---@param world World
---@return number z, Cell[] rattlers
function analysis.coordination(world)
  local cells, touching, count = cells_of("sq.analysis.coordination", world), {}, {}
  for _, cell in ipairs(cells) do
    touching[cell.id] = {}
  end
  for i = 1, core.find_contacts(world) do
    local a, b, is_wall = core.contact(world, i)
    if not is_wall and touching[a] and touching[b] then
      table.insert(touching[a], b)
      table.insert(touching[b], a)
    end
  end
  local loose = {}
  for id, others in pairs(touching) do
    count[id] = #others
    loose[#loose + 1] = #others < 2 and id or nil
  end
  for _, id in ipairs(loose) do -- the list grows as this goes on
    for _, other in ipairs(touching[id]) do
      count[other] = count[other] - 1
      loose[#loose + 1] = count[other] == 1 and other or nil
    end
  end
  local rattlers, sum = {}, 0
  for _, cell in ipairs(cells) do
    if count[cell.id] < 2 then
      rattlers[#rattlers + 1] = cell
    else
      sum = sum + count[cell.id]
    end
  end
  return sum / math.max(#cells - #rattlers, 1), rattlers
end

local FRICTION = { per = kinds.default(kinds.one_of("cell", "disk"), "cell") }

---The largest ratio of the tangential to the normal force between two cells, or between two of
---their disks. Either way, normal means along the line of the cells' centres.
---@param world World
---@param options? { per?: "cell"|"disk" }
---@return number
function analysis.friction(world, options)
  local what = "sq.analysis.friction"
  local places, most = structure.places(cells_of(what, world)), 0.0
  local per_disk = check.options(what, options, FRICTION).per == "disk"
  if per_disk and not select(3, core.nature(world)) then
    check.fail('%s: per = "disk" needs a world with contact = "rough", since smooth cells have no disks', what)
  end
  for i = 1, core.find_contacts(world) do
    local a, b, is_wall, _, _, _, _, normal, tangential, _, _, _, _, steepest = core.contact(world, i)
    if not is_wall and places[a] and places[b] then
      most = math.max(most, per_disk and steepest or normal ~= 0 and math.abs(tangential / normal) or 0)
    end
  end
  return most
end

---The mean, over the cells, of the perimeter less that of the convex hull.
---@param world World
---@return number
function analysis.excess_perimeter(world)
  local cells, sum = cells_of("sq.analysis.excess_perimeter", world), 0
  for _, cell in ipairs(cells) do
    sum = sum + core.cell_excess_perimeter(cell)
  end
  return sum / #cells
end

---@class Region the points nearer to one cell's outline than to any other
---@field cell Cell
---@field area number
---@field free_area number what the cell, with its skin, does not cover
---@field perimeter number
---@field outline number[][]

-- As tables, the outlines take eight times the memory, and most callers want only areas. So in a
-- large world each stays packed until it is first read or saved. Not so in a resumable script,
-- whose tables are looked into without their metatables.
local MOST_UNPACKED = 1000 -- cells
local packed_outlines = setmetatable({}, { __mode = "k" }) ---@type table<Region, string>

---Makes it a plain table, with its outline.
---@param region Region
---@return Region
local function unpacked(region)
  local points = core.unpack_points(packed_outlines[region])
  packed_outlines[region], codec.unfinished[region] = nil, nil
  setmetatable(region, nil).outline = rawget(region, "outline") or points
  return region
end

local PACKED = {
  __index = function(region, key)
    return key == "outline" and unpacked(region).outline or nil
  end,
  __pairs = function(region)
    return next, unpacked(region)
  end,
}

---@param world World
---@return Region[] regions in the order of world:cells(), without those inside others
function analysis.voronoi(world)
  local cells, by_id, regions = cells_of("sq.analysis.voronoi", world), {}, {}
  local tessellation <close>, count = core.voronoi(world)
  for i = 1, count do
    local id, area, perimeter, outline = core.voronoi_region(tessellation, i)
    local region = setmetatable({ area = area, perimeter = perimeter }, PACKED)
    packed_outlines[region], codec.unfinished[region] = outline, unpacked
    by_id[id] = count > MOST_UNPACKED and not session.resumable and region or unpacked(region)
  end
  for i, cell in ipairs(cells) do
    local region = by_id[cell.id]
    regions[i], region.cell, region.free_area =
      region, cell, region.area - core.cell_covered_area(cell)
  end
  return regions
end

local AREAS = kinds.list(kinds.number, 2, 1000000000, "areas")

---The shape k of the gamma distribution with the mean and variance of the areas above the least.
---@param areas number[]
---@param least? number by default, the smallest of them
---@return number
function analysis.k_gamma(areas, least)
  local what, sum, smallest, spread = "sq.analysis.k_gamma", 0, math.huge, 0
  areas = check.value(what, "areas", areas, AREAS)
  for _, area in ipairs(areas) do
    sum, smallest = sum + area, math.min(smallest, area)
  end
  local mean = sum / #areas
  least = check.value(what, "least", least, kinds.default(kinds.range(-1e60, smallest), smallest))
  for _, area in ipairs(areas) do
    spread = spread + (area - mean) ^ 2 / #areas
  end
  if spread <= (1e-12 * mean) ^ 2 + 1e-180 then
    check.fail("%s: the areas are all equal, so k is not defined", what)
  end
  return (mean - least) ^ 2 / spread
end

return check.strict(analysis, "sq.analysis")
