-- What walls and groups have in common: they are rigid bodies that can be moved, placed and loaded.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local kinds = require "squishy.base.kinds"
local move = require "squishy.model.move"

---@class Body
---@field alive boolean
---@field data table
local BodyAttaches = class.calls({ "wall", "group" }, "attaches")
---@class Body
local BodyChanges = class.calls({ "wall", "group" }, "changes")
---@class Body
local BodyReads = class.calls({ "wall", "group" }, "reads")

local body = {}

---Raises unless its argument is a living wall or group. Its state has a `label`.
---@param b Body
---@return table
function body.state(b)
  core.body_pose(b)
  return core.state(b)
end

---The body's label. Raises if it is a wall that a group carries.
---@param b Body
---@param what string
---@return string
local function movable(b, what)
  local label = body.state(b).label
  local group = core.is(b, "squishy.wall") and select(6, core.wall_surface(b --[[@as Wall]])) or 0
  if group > 0 then
    check.fail("%s: %s is in group %d; move or load the group, or remove() that first", what, label, group)
  end
  return label
end

---Moves the body by motion(t) - motion(0), with t counted from the start. Nil drops every motion.
---@param motion Motion?
---@param timing? MoveTiming
function BodyAttaches:move(motion, timing)
  local label = body.state(self).label
  if motion ~= nil then
    movable(self, "wall:move")
  end
  drive.attach(core.owner(self), self, label, move, motion, timing)
end

---Raises unless a call may move the body, which a running motion would overrule.
---@param b Body
---@param what string
function body.require_idle(b, what)
  local label = movable(b, what)
  if drive.current(b, move) then
    check.fail(
      "%s: at time %.9g %s is following a motion; drop that first, with move(nil)",
      what,
      core.owner(b).time,
      label
    )
  end
end

---@param b Body
---@param method string
---@param names string[]
---@return number, number, number
local function unless_moving(b, method, names, x, y, turn)
  body.state(b)
  local what = check.call_name(b, method)
  body.require_idle(b, what)
  x, y = kinds.pair(what, names[1], x, names[2], y)
  return x, y, check.value(what, names[3], turn == nil and 0 or turn, kinds.number)
end

local RATES, POSE = { "vx", "vy", "spin" }, { "dx", "dy", "angle" }

---Keeps the body moving, and turning about its pivot, until it is changed.
---@param vx number
---@param vy number
---@param spin? number
function BodyChanges:set_velocity(vx, vy, spin)
  core.body_set_velocity(self, unless_moving(self, "set_velocity", RATES, vx, vy, spin))
end

---Puts the body in a pose at once, unless the straight way there passes through a cell.
---@param dx number
---@param dy number
---@param angle? number
function BodyChanges:set_pose(dx, dy, angle)
  core.body_set_pose(self, unless_moving(self, "set_pose", POSE, dx, dy, angle))
end

---How far the body's pivot has moved, and the body has turned, since it was built.
---@return number dx, number dy, number angle
function BodyReads:pose()
  local dx, dy, angle, carried_x, carried_y = core.body_pose(self)
  return dx + carried_x, dy + carried_y, angle
end

---Where the body's pivot is now.
---@return number x, number y
function BodyReads:pivot()
  local _, _, _, _, _, x, y = core.body_pose(self)
  return x, y
end

---@return number vx, number vy, number spin
function BodyReads:velocity()
  body.state(self)
  local moving = drive.current(self, move)
  if moving and not core.body_tether(self) then
    return move.velocity(core.owner(self), moving)
  end
  return core.body_velocity(self)
end

local LOAD = {
  force = kinds.point,
  torque = kinds.number,
  pressure = kinds.number,
  spring = kinds.positive,
  torsion = kinds.positive,
  mass = kinds.positive,
  drag = kinds.non_negative,
  axis = kinds.direction,
}

---@class LoadOptions
---@field force? number[] frees the body to slide
---@field torque? number frees it to turn about its pivot
---@field pressure? number a force along the axis, for each length of wall between the walls that cross it
---@field spring? number frees it to slide, and ties it to where its motion would put it
---@field torsion? number the same for turning
---@field axis? number[] the one direction in which it slides
---@field mass? number by default, that of one row of the world's cells
---@field drag? number a rate; by default the world's

---Lets this load and the cells move the body. Nil holds it still again.
---@param options LoadOptions?
function BodyChanges:set_load(options)
  body.state(self)
  local what = check.call_name(self, "set_load")
  local o = check.options(what, options, LOAD)
  local slides, force, axis = (o.force or o.axis or o.spring) ~= nil, o.force or { 0, 0 }, o.axis or { 0, 0 }
  local turns = (o.torque or o.torsion) ~= nil
  if o.pressure and not o.axis then
    check.fail("%s: 'pressure' needs an 'axis', the direction in which it pushes", what)
  elseif o.pressure and core.is(self, "squishy.group") and #(self --[[@as Group]]):walls() == 0 then
    check.fail("%s: 'pressure' acts on walls, and %s has none; give it a 'force'", what, body.state(self).label)
  elseif options ~= nil and not (slides or turns) then
    check.fail(
      "%s needs a 'force', a 'torque', a 'pressure', a 'spring' or a 'torsion'; set_load(nil) takes a load away",
      what
    )
  elseif options ~= nil then
    movable(self, what)
  end
  local length = o.axis and math.sqrt(axis[1] ^ 2 + axis[2] ^ 2) or 1
  core.body_set_load(
    self,
    slides,
    turns,
    force[1],
    force[2],
    o.torque or 0,
    axis[1] / length,
    axis[2] / length,
    o.mass or 0,
    o.drag or -1,
    o.pressure or 0,
    o.spring or 0,
    o.torsion or 0
  )
end

---What the cells and the fluid exert on the body.
---@return number fx, number fy
function BodyReads:force()
  local fx, fy = core.body_wrench(self)
  return fx, fy
end

---What the cells and the fluid exert on the body, about its pivot.
---@return number
function BodyReads:torque()
  return (select(3, core.body_wrench(self)))
end

---The force and the torque, each integrated over time since the body was built.
---@return number jx, number jy, number angular
function BodyReads:impulse()
  return core.body_impulse(self)
end

---The work that it has done in runs, on the cells and the fluid, since it was built.
---@return number
function BodyReads:work()
  return core.body_work(self)
end

return body
