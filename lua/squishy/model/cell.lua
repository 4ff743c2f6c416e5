-- Cells: world:add_cell, and a cell's properties and methods.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local color = require "squishy.base.color"
local core = require "squishy.core"
local habits = require "squishy.model.habits"
local kinds = require "squishy.base.kinds"
local materials = require "squishy.model.materials"
local quantities = require "squishy.model.quantities"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")

---@class Cell
---@field id integer
---@field n integer
---@field alive boolean
---@field area number
---@field perimeter number
---@field asphericity number
---@field length number of a fibre; the same as `perimeter`
---@field is_fiber boolean
---@field host? Cell that it is inside
---@field parent? Cell that it divided or split from
---@field remesh? number[]
---@field coalesce_after? number
---@field pinch_off boolean
---@field pressure number of the fluid inside
---@field angle number from the rest shape, in (-pi, pi]
---@field spin number
---@field tag? string|number
---@field color? Color
---@field data table
---@field rest_area number
---@field k_edge number
---@field k_bend number
---@field k_area number
---@field k_contact number
---@field mass number of each vertex
---@field thickness number
---@field tension number
---@field damping number
---@field contact_damping number
---@field contact_drag number
---@field friction number
---@field adhesion number
---@field motility number
---@field persistence number
---@field heading number
---@field plasticity number
---@field growth number
local CellReads = class.calls("cell", "reads")
---@class Cell
local CellChanges = class.calls("cell", "changes")

---Raises unless its argument is a living cell.
---@param c Cell
---@return table
local function state(c)
  core.cell_n(c)
  return core.state(c)
end

---The core knows a tag by a number, if an adhesion or a law names it.
---@param c Cell
---@param tag? string|number
local function set_tag(c, tag)
  local own, numbers = state(c), world.state(core.owner(c)).tag_numbers
  core.cell_set_kind(c, numbers and numbers[tag] or 0)
  own.tag = tag
end

---@type table<string, Property>
local properties = {
  id = class.result(core.cell_id, 1),
  alive = class.result(core.cell_id, 2),
  n = { get = core.cell_n },
  area = class.result(core.cell_size, 1),
  perimeter = class.result(core.cell_size, 2),
  asphericity = {
    get = function(c)
      local area, perimeter = core.cell_size(c)
      return core.cell_nature(c) and 0.0 or perimeter ^ 2 / (4 * math.pi * area)
    end,
  },
  length = class.result(core.cell_size, 2),
  is_fiber = class.result(core.cell_nature, 1),
  host = {
    get = function(c)
      return world.state(core.owner(c)).cells[select(2, core.cell_nature(c))]
    end,
  },
  parent = {
    get = function(c)
      core.cell_id(c)
      return core.state(c).parent
    end,
  },
  pressure = { get = core.cell_pressure },
  angle = { get = core.cell_angle },
  spin = class.result(core.cell_motion, 3),
  tag = class.stored(state, "tag", kinds.tag),
  color = class.stored(state, "color", color.kind),
  data = class.data(state),
}
properties.tag.set = set_tag
for name, property in pairs(habits.properties) do
  properties[name] = property
end
for name, q in pairs(quantities) do
  properties[name] = {
    kind = q.kind,
    get = function(c)
      return core.cell_get(c, q.row)
    end,
    set = function(c, value)
      core.cell_set(c, q.row, value)
    end,
  }
end

class.define("cell", properties, function(c)
  if not c.alive then
    return ("cell %d (removed)"):format(c.id)
  end
  return ("cell %d (%s%d vertices at %g, %g)"):format(c.id, c.is_fiber and "a fibre of " or "", c.n, c:center())
end)

local cell = {}

---Adds a cell from checked options.
---@param w World
---@param o table<string, any>
---@return Cell
function cell.add(w, o)
  local x, y
  if o.at then
    x, y = o.at[1], o.at[2]
  else
    x, y = core.shape_center(o.shape)
  end
  local velocity = o.velocity or { 0, 0 }
  if o.inside and core.owner(o.inside) ~= w then
    check.fail "'inside' must be a cell of this world"
  end
  local c = core.add_cell(w, o.shape, o.material, x, y, o.angle or 0, velocity[1], velocity[2], o.spin or 0, o.inside)
  world.state(w).cells[core.cell_id(c)] = c
  if o.tag or o.color then
    state(c).color = o.color
    set_tag(c, o.tag)
  end
  return c
end

---A list for new cells, which are all taken out again if an error closes it.
---@param w World
---@return Cell[]
function cell.batch(w)
  local stream, last_id = core.mark(w)
  return setmetatable({}, {
    __close = function(added, failure)
      if failure ~= nil then
        for _, c in ipairs(added) do
          if c.alive then
            c:remove()
          end
        end
        core.rewind(w, stream, last_id)
      end
    end,
  })
end

local OPTIONS = {
  shape = kinds.required(kinds.shape),
  material = kinds.default(kinds.material, materials.presets.medium),
  at = kinds.point,
  angle = kinds.number,
  velocity = kinds.point,
  spin = kinds.number,
  tag = kinds.tag,
  color = color.kind,
  inside = kinds.cell,
}
cell.options = OPTIONS

---@class CellOptions
---@field shape Shape
---@field material? Material
---@field at? number[] the centre of mass; without it, the shape's own coordinates stand
---@field angle? number
---@field velocity? number[]
---@field spin? number
---@field tag? string|number
---@field color? Color
---@field inside? Cell its host

---@param options CellOptions
---@return Cell
function WorldCreates:add_cell(options)
  world.state(self)
  local o = check.options("world:add_cell", options, OPTIONS)
  if o.inside and not o.at then
    local x, y = core.shape_center(o.shape)
    o.at = not core.polygon_contains(core.cell_vertices(o.inside), x, y) and { core.cell_center(o.inside) } or nil
  end
  return cell.add(self, o)
end

---@return number x, number y
function CellReads:center()
  return core.cell_center(self)
end

---@return number vx, number vy
function CellReads:velocity()
  local vx, vy = core.cell_motion(self)
  return vx, vy
end

---@return number[][]
function CellReads:vertices()
  return core.cell_vertices(self)
end

---@return number[][]
function CellReads:velocities()
  return core.cell_velocities(self)
end

---The elastic and contact force on each vertex, without gravity, drag or outside forces.
---@return number[][]
function CellReads:forces()
  return core.cell_forces(self)
end

---@param c Cell
---@param what string
---@param points any
---@return number[]
local function one_per_vertex(c, what, points)
  local n = core.cell_n(c)
  return kinds.flatten(check.value(what, "points", points, kinds.points(n, n)))
end

---@param points number[][]
function CellChanges:set_vertices(points)
  core.cell_set_vertices(self, one_per_vertex(self, "cell:set_vertices", points))
end

---@param points number[][]
function CellChanges:set_velocities(points)
  core.cell_set_velocities(self, one_per_vertex(self, "cell:set_velocities", points))
end

---Gives every vertex this velocity.
---@param vx number
---@param vy number
function CellChanges:set_velocity(vx, vy)
  core.cell_n(self)
  core.cell_set_velocity(self, kinds.pair("cell:set_velocity", "vx", vx, "vy", vy))
end

---Sets the outside force on one vertex or, shared equally, on all. It holds until changed.
---@param fx number
---@param fy number
---@param vertex? integer
function CellChanges:set_force(fx, fy, vertex)
  local n = core.cell_n(self)
  fx, fy = kinds.pair("cell:set_force", "fx", fx, "fy", fy)
  if vertex ~= nil then
    vertex = check.value("cell:set_force", "vertex", vertex, kinds.integer(1, n))
  end
  core.cell_set_force(self, fx, fy, vertex)
end

---Sets the outside force on each vertex.
---@param points number[][]
function CellChanges:set_forces(points)
  core.cell_set_forces(self, one_per_vertex(self, "cell:set_forces", points))
end

---@param c Cell
---@param what string
---@param vertex any
---@param flag number
local function set_pin(c, what, vertex, flag)
  vertex = check.value(what, "vertex", vertex, kinds.integer(1, core.cell_n(c)))
  core.cell_set_values(c, "pin", { flag }, vertex)
end

---Holds a vertex still.
---@param vertex integer
function CellChanges:pin(vertex)
  set_pin(self, "cell:pin", vertex, 1)
end

---@param vertex integer
function CellChanges:unpin(vertex)
  set_pin(self, "cell:unpin", vertex, 0)
end

---@param dx number
---@param dy number
function CellChanges:translate(dx, dy)
  core.cell_n(self)
  dx, dy = kinds.pair("cell:translate", "dx", dx, "dy", dy)
  core.cell_displace(self, dx, dy, 0)
end

---Turns the cell about its centre.
---@param angle number
function CellChanges:rotate(angle)
  core.cell_n(self)
  core.cell_displace(self, 0, 0, check.value("cell:rotate", "angle", angle, kinds.number))
end

---Scales the outline, the rest shape and the thickness about the cell's centre.
---@param factor number
function CellChanges:scale(factor)
  core.cell_n(self)
  core.cell_scale(self, check.value("cell:scale", "factor", factor, kinds.positive))
end

---The cells and then the walls that this cell touches, crosses or nests with.
---@return (Cell|Wall)[]
function CellReads:overlaps()
  local ids, seen, bodies = core.cell_overlaps(self), {}, {}
  local owner = world.state(core.owner(self))
  table.sort(ids, function(a, b) -- walls have negative ids
    return (a < 0) == (b < 0) and math.abs(a) < math.abs(b) or a > 0 and b < 0
  end)
  for _, id in ipairs(ids) do
    bodies[#bodies + 1] = not seen[id] and (owner.cells[id] or owner.walls[-id]) or nil
    seen[id] = true
  end
  return bodies
end

return cell
