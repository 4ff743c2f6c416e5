-- How cells are arranged: their neighbours, the order of those, and the pair correlation.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

local structure = {}

core.metatables["squishy.search"].__close = core.search_free
core.metatables["squishy.voronoi"].__close = core.voronoi_free

---@class Neighbour one image of a cell, as another sees it
---@field cell Cell
---@field dx number from centre to centre
---@field dy number

---@class NeighbourOptions
---@field method? "voronoi"|"contact"
---@field cutoff? number between centres, in place of a method

---@alias Visit fun(a: integer, b: integer, dx: number, dy: number) takes two places in the list of cells

---@param what string
---@param w any
---@return Cell[]
function structure.cells_of(what, w)
  local cells = check.value(what, "world", w, kinds.world):cells()
  if #cells == 0 then
    check.fail("%s: the world has no cells", what)
  end
  return cells
end

---Those that are inside no other. A packing is made of these alone.
---@param cells Cell[]
---@return Cell[]
function structure.outermost(cells)
  local outer = {}
  for _, cell in ipairs(cells) do
    outer[#outer + 1] = select(2, core.cell_nature(cell)) == 0 and cell or nil
  end
  return outer
end

---@param cells Cell[]
---@return table<integer, integer> places by id
function structure.places(cells)
  local places = {}
  for i, cell in ipairs(cells) do
    places[core.cell_id(cell)] = i
  end
  return places
end

---Within this distance, a cell sees one image of another at most.
---@param w World
---@return number
local function half_box(w)
  local Lx, Ly = w:box()
  local periodic_x, periodic_y = core.nature(w)
  return math.min(periodic_x and Lx or math.huge, periodic_y and Ly or math.huge) / 2
end

---@param what string
---@param cutoff number
---@param most number
local function check_cutoff(what, cutoff, most)
  if cutoff > most then
    check.fail("%s: 'cutoff' must be at most half the box, %g, got %g", what, most, cutoff)
  end
end

---@param w World
---@param cells Cell[]
---@param cutoff number
---@param visit Visit
local function each_close_pair(w, cells, cutoff, visit)
  local centers, near = {}, {}
  for i, cell in ipairs(cells) do
    centers[2 * i - 1], centers[2 * i] = core.cell_center(cell)
  end
  local search <close> = core.search(w, centers, cutoff)
  for a = 1, #cells do
    for k = 1, core.search_near(search, a, near), 3 do
      visit(a, near[k], near[k + 1], near[k + 2])
    end
  end
end

---Each visits every pair of neighbours once.
---@type table<string, fun(w: World, cells: Cell[], visit: Visit)>
local METHODS = {}

function METHODS.contact(w, cells, visit)
  local places = structure.places(cells)
  for i = 1, core.find_contacts(w) do
    local a, b, is_wall, _, _, _, _, _, _, x0, y0, x1, y1 = core.contact(w, i)
    if not is_wall and places[a] and places[b] then
      visit(places[a], places[b], x1 - x0, y1 - y0)
    end
  end
end

-- Regions that meet in a point, as across the diagonal of a square lattice, share only round-off.
local LEAST_BORDER = 1e-6 -- of the perimeter

function METHODS.voronoi(w, cells, visit)
  local places = structure.places(cells)
  local tessellation <close>, count = core.voronoi(w)
  for i = 1, count do
    local id, _, perimeter = core.voronoi_region(tessellation, i)
    local a, borders = places[id], core.voronoi_borders(tessellation)
    local x0, y0 = core.cell_center(cells[a])
    for k = 1, #borders, 4 do
      local b, sx, sy, length = places[borders[k]], table.unpack(borders, k + 1, k + 3)
      local is_first = a < b or a == b and (sy > 0 or sy == 0 and sx > 0)
      if is_first and length > LEAST_BORDER * perimeter then
        local x1, y1 = core.cell_center(cells[b])
        visit(a, b, x1 - x0 + sx, y1 - y0 + sy)
      end
    end
  end
end

local NEIGHBOURS = { method = kinds.one_of("voronoi", "contact"), cutoff = kinds.positive }

---@param what string
---@param w World
---@param options? NeighbourOptions
---@return Neighbour[][] neighbours, Cell[] cells in the same order
function structure.find(what, w, options)
  local cells, lists, hosts = structure.cells_of(what, w), {}, {}
  local o = check.options(what, options, NEIGHBOURS)
  for i = 1, #cells do
    lists[i], hosts[i] = {}, select(2, core.cell_nature(cells[i]))
  end
  local function add(a, b, dx, dy)
    if hosts[a] == hosts[b] then
      table.insert(lists[a], { cell = cells[b], dx = dx, dy = dy })
      table.insert(lists[b], { cell = cells[a], dx = -dx, dy = -dy })
    end
  end
  if o.cutoff and o.method then
    check.fail("%s: give 'method' or 'cutoff', not both", what)
  elseif o.cutoff then
    check_cutoff(what, o.cutoff, half_box(w))
    each_close_pair(w, cells, o.cutoff, add)
  else
    METHODS[o.method or "voronoi"](w, cells, add)
  end
  return lists, cells
end

---@param world World
---@param options? NeighbourOptions
---@return Cell[][] neighbours of each cell of world:cells(), in order of creation
function structure.neighbours(world, options)
  local all = {}
  for i, list in ipairs((structure.find("sq.analysis.neighbours", world, options))) do
    all[i] = {}
    for k, neighbour in ipairs(list) do
      all[i][k] = neighbour.cell
    end
    table.sort(all[i], function(a, b)
      return core.cell_id(a) < core.cell_id(b)
    end)
  end
  return all
end

---@param world World
---@param options? NeighbourOptions
---@return number whole the size of the mean
---@return number[] sizes
---@return number[] phases
function structure.psi6(world, options)
  local sizes, phases, all_real, all_imaginary = {}, {}, 0, 0
  local lists, cells = structure.find("sq.analysis.psi6", world, options)
  for i, list in ipairs(lists) do
    local real, imaginary = 0, 0
    for _, neighbour in ipairs(list) do
      local angle = 6 * math.atan(neighbour.dy, neighbour.dx)
      real, imaginary = real + math.cos(angle) / #list, imaginary + math.sin(angle) / #list
    end
    sizes[i], phases[i] = math.sqrt(real ^ 2 + imaginary ^ 2), math.atan(imaginary, real)
    if not cells[i].host then
      all_real, all_imaginary = all_real + real, all_imaginary + imaginary
    end
  end
  return math.sqrt(all_real ^ 2 + all_imaginary ^ 2) / #structure.outermost(cells), sizes, phases
end

local RDF = { cutoff = kinds.positive, bins = kinds.default(kinds.integer(1, 1000000), 100) }

---Across an open axis, a pair is weighted by how few places there are for it within the box.
---@param world World
---@param options? { cutoff?: number, bins?: integer }
---@return { r: number[], g: number[] }
function structure.rdf(world, options)
  local what = "sq.analysis.rdf"
  local cells, o = structure.outermost(structure.cells_of(what, world)), check.options(what, options, RDF)
  local Lx, Ly = world:box()
  local periodic_x, periodic_y = core.nature(world)
  local most = math.min(Lx, Ly) / 2
  local cutoff, r, g = o.cutoff or math.min(most, 5 * math.sqrt(Lx * Ly / #cells)), {}, {}
  check_cutoff(what, cutoff, most)
  if #cells < 2 then
    check.fail("%s: the world has only one cell", what)
  end
  local step, open_x, open_y = cutoff / o.bins, periodic_x and 0 or 1 / Lx, periodic_y and 0 or 1 / Ly
  each_close_pair(world, cells, cutoff, function(_, _, dx, dy)
    local bin = math.min(math.sqrt(dx * dx + dy * dy) // step + 1, o.bins)
    g[bin] = (g[bin] or 0) + 1 / ((1 - open_x * math.abs(dx)) * (1 - open_y * math.abs(dy)))
  end)
  local pairs_per_area = #cells * (#cells - 1) / 2 / (Lx * Ly)
  for bin = 1, o.bins do
    r[bin] = (bin - 0.5) * step
    g[bin] = (g[bin] or 0) / (pairs_per_area * 2 * math.pi * r[bin] * step)
  end
  return { r = r, g = g }
end

return structure
