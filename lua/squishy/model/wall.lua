-- Walls: world:add_wall, world:enclose, and a wall's properties and methods.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local color = require "squishy.base.color"
local core = require "squishy.core"
local curve = require "squishy.model.curve"
local drive = require "squishy.model.drive"
local kinds = require "squishy.base.kinds"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldChanges = class.calls("world", "changes")

---@class Wall: Body
---@field name? string
---@field thickness number
---@field solid boolean
---@field friction number
---@field adhesion number
---@field surface_speed number
---@field params? table<string, number> of a curve
---@field color? Color
local WallChanges = class.calls("wall", "changes")
---@class Wall
local WallReads = class.calls("wall", "reads")

local wall = {}

---Raises unless its argument is a living wall.
---@param w Wall
---@return table
function wall.state(w)
  core.wall_surface(w)
  return core.state(w)
end

---@param position integer among the results of core.wall_surface
---@param kind Kind
---@return Property
local function surface(position, kind)
  local property = class.result(core.wall_surface, position)
  property.kind = kind
  function property.set(w, value)
    local values = { core.wall_surface(w) }
    values[position] = value
    core.wall_set_surface(w, values[2], values[3], values[4])
  end
  return property
end

class.define("wall", {
  name = {
    get = function(w)
      return core.state(w).name
    end,
  },
  alive = class.result(core.wall_id, 2),
  thickness = class.result(core.wall_surface, 1),
  solid = class.result(core.wall_surface, 5),
  friction = surface(2, kinds.non_negative),
  adhesion = surface(3, kinds.non_negative),
  surface_speed = surface(4, kinds.number),
  params = curve.params,
  color = class.stored(wall.state, "color", color.kind),
  data = class.data(wall.state),
}, function(w)
  return core.state(w).label .. (w.alive and "" or " (removed)")
end)

local ZERO = kinds.default(kinds.non_negative, 0)
local LOOKS = { thickness = ZERO, friction = ZERO, adhesion = ZERO, color = color.kind }

local OPTIONS = {
  from = kinds.point,
  to = kinds.point,
  points = kinds.points(2, 1000000),
  closed = kinds.boolean,
  solid = kinds.boolean,
  fillet = kinds.non_negative,
  center = kinds.point,
  radius = kinds.positive,
  angles = kinds.tuple(2, kinds.range(-1e6, 1e6), "{a0, a1} with a0 < a1 <= a0 + 2 pi", function(a)
    return a[2] - a[1] > 1e-9 and a[2] - a[1] <= 2 * math.pi * (1 + 1e-9)
  end),
  curve = kinds.func,
  params = trace.params,
  surface_speed = kinds.number,
  name = kinds.string,
  pivot = kinds.point,
}
for name, kind in pairs(LOOKS) do
  OPTIONS[name] = kind
end

wall.options = OPTIONS

---The wall's path as the core takes it, and its default pivot.
---@param o table<string, any>
---@return table, number[]
local function path_of(o)
  local line, arc, traced = o.from or o.to, o.center or o.radius or o.angles, o.curve or o.params
  local polyline = o.points or o.closed ~= nil and not traced
  local forms = (line and 1 or 0) + (polyline and 1 or 0) + (arc and 1 or 0) + (traced and 1 or 0)
  if forms ~= 1 or not (o.from and o.to or o.points or o.center and o.radius or o.curve) then
    check.fail(
      "world:add_wall takes either 'from' and 'to', or 'points' (and 'closed'), "
        .. "or 'center' and 'radius' (and 'angles'), or 'curve' (and 'params' and 'closed')"
    )
  end
  if o.fillet and not polyline then
    check.fail "world:add_wall: 'fillet' rounds corners, so it goes with 'points'"
  elseif traced then
    return curve.path(o.curve, o.params, o.closed), {}
  elseif arc then
    local angles = o.angles or { 0, 2 * math.pi }
    return {
      x = o.center[1],
      y = o.center[2],
      radius = o.radius,
      start = angles[1],
      sweep = angles[2] - angles[1],
    },
      o.center
  end
  local points, x, y = o.points or { o.from, o.to }, 0, 0
  local first, last = points[1], points[#points]
  local count = #points - (first[1] == last[1] and first[2] == last[2] and 1 or 0)
  for i = 1, count do
    x, y = x + points[i][1], y + points[i][2]
  end
  return { points = core.pack_points(points), closed = o.closed, fillet = o.fillet }, { x / count, y / count }
end

---@param w World
---@param name? string
local function require_free(w, name)
  if world.state(w).named_walls[name] then
    check.fail("the world already has a wall named %s", check.quote(name))
  end
end

---Labels a wall whose state has its name, and lists it in its world.
---@param w Wall
function wall.register(w)
  local owner, own, id = world.state(core.owner(w)), core.state(w), core.wall_id(w)
  own.label = "wall " .. (own.name and check.quote(own.name) or id)
  owner.walls[id] = w
  if own.name then
    owner.named_walls[own.name] = w
  end
end

---@class WallOptions
---@field from? number[]
---@field to? number[]
---@field points? number[][]
---@field closed? boolean
---@field solid? boolean whether a closed wall keeps cells out of its inside
---@field fillet? number the radius with which the corners of `points` are rounded
---@field center? number[]
---@field radius? number
---@field angles? number[] {a0, a1}, counter-clockwise; without them, a full circle
---@field curve? fun(s: Scalar, t: Scalar, p: table): Scalar, Scalar its point at s, from 0 to 1, at the time t
---@field params? table<string, number> of the curve
---@field surface_speed? number
---@field name? string
---@field thickness? number
---@field friction? number
---@field adhesion? number
---@field color? Color
---@field pivot? number[]

---@param w World
---@param o table<string, any> checked
---@param side? string of the box, which the wall then follows
---@return Wall
local function add(w, o, side)
  local path, center = path_of(o)
  local pivot = o.pivot or center
  require_free(w, o.name)
  local added = core.add_wall(w, path, o.name, o.thickness, pivot[1], pivot[2], side, o.solid)
  core.wall_set_surface(added, o.friction, o.adhesion, o.surface_speed or 0)
  local own = wall.state(added)
  own.name, own.color, own.closed = o.name, o.color, o.closed
  own.form = o.from and "line" or o.curve and "curve" or o.points and "polyline" or "arc"
  wall.register(added)
  return added
end

---@param options WallOptions
---@return Wall
function WorldCreates:add_wall(options)
  world.state(self)
  return add(self, check.options("world:add_wall", options, OPTIONS))
end

---Puts walls named left, right, bottom and top on the sides of the box that are not periodic.
---They follow the box when it changes.
---@param options? { thickness?: number, friction?: number, adhesion?: number, color?: Color }
function WorldChanges:enclose(options)
  local owner = world.state(self)
  local o = check.options("world:enclose", options, LOOKS)
  local x0, y0, x1, y1 = self:bounds()
  local sides = {}
  if not owner.periodic_x then
    sides[#sides + 1] = { name = "left", from = { x0, y0 }, to = { x0, y1 } }
    sides[#sides + 1] = { name = "right", from = { x1, y0 }, to = { x1, y1 } }
  end
  if not owner.periodic_y then
    sides[#sides + 1] = { name = "bottom", from = { x0, y0 }, to = { x1, y0 } }
    sides[#sides + 1] = { name = "top", from = { x0, y1 }, to = { x1, y1 } }
  end
  for _, side in ipairs(sides) do
    require_free(self, side.name)
  end
  for _, side in ipairs(sides) do
    side.thickness, side.friction, side.adhesion, side.color =
      o.thickness, o.friction, o.adhesion, o.color
    add(self, side, side.name)
  end
end

---The outline as it is now, in the world's coordinates. That of a closed wall ends where it began.
---@return number[][]
function WallReads:points()
  local flat, points = core.wall_outline(self), {}
  for i = 1, #flat // 2 do
    points[i] = { flat[2 * i - 1], flat[2 * i] }
  end
  return points
end

function WallChanges:remove()
  wall.state(self)
  drive.drop(core.owner(self), self)
  core.wall_remove(self)
  local owner = world.state(core.owner(self))
  owner.walls[core.wall_id(self)] = nil
  if self.name then
    owner.named_walls[self.name] = nil
  end
end

return wall
