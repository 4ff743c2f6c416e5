-- The driver behind `move`: a function of time gives a rigid body's pose.
local check = require "squishy.check"
local core = require "squishy.core"
local drive = require "squishy.drive"
local kinds = require "squishy.kinds"

local type, cos, sin = type, math.cos, math.sin

---@alias Motion fun(t: number): number?, number?, number? dx, dy and angle

---@class MoveTiming: Timing
---@field pivot? number[] a world point at the start

---@class MoveDriver: Driver
local move = {
  name = "move",
  options = { start = drive.timing.start, finish = drive.timing.finish, pivot = kinds.point },
}

---@param d Drive
---@param t number
function move.sample(d, t)
  local dx, dy, angle = drive.call(d, t)
  local x, y, a = dx == nil and 0 or dx, dy == nil and 0 or dy, angle == nil and 0 or angle
  local numbers = type(x) == "number" and type(y) == "number" and type(a) == "number"
  if not (numbers and 1.0 * x * x + 1.0 * y * y + 1.0 * a * a <= 1e120) then
    drive.fail(
      d,
      t,
      "returned %s, %s, %s, where dx, dy and angle must be finite numbers",
      check.show(dx),
      check.show(dy),
      check.show(angle)
    )
  end
  d.x, d.y, d.angle = x + 0.0, y + 0.0, a + 0.0
end

---A cell is moved as a group of one.
---@param d Drive
function move.begin(d)
  local subject = d.subject
  d.body = core.is(subject, "squishy.cell")
      and core.add_group(core.owner(subject), { subject.id }, d.label)
    or subject
  local dx, dy, angle, _, _, pivot_x, pivot_y = core.body_pose(d.body)
  local about = d.pivot or { pivot_x, pivot_y }
  -- The pose then, the motion's own value then, and the arm from the axis to the body's pivot.
  d.base = { dx, dy, angle, d.x, d.y, d.angle, pivot_x - about[1], pivot_y - about[2] }
  core.body_steer(d.body, true)
end

---@param d Drive
---@return number dx, number dy, number angle
local function sampled_pose(d)
  local base = d.base
  local dx, dy, turn = d.x - base[4], d.y - base[5], d.angle - base[6]
  if d.pivot then
    local c, s = cos(turn) - 1, sin(turn)
    dx, dy = dx + (c * base[7] - s * base[8]), dy + (s * base[7] + c * base[8])
  end
  return base[1] + dx, base[2] + dy, base[3] + turn
end

---@param d Drive
function move.aim(d)
  core.body_aim(d.body, sampled_pose(d))
end

---@param d Drive
function move.finish(d)
  if d.body == d.subject then
    core.body_steer(d.body, false)
  else
    core.group_remove(d.body)
  end
end

---The rate of the pose, by a one-sided difference of second order over a part of a step. It looks
---back where it can, so at a kink it gives the velocity that the body has just had.
---@param w World
---@param d Drive
---@return number vx, number vy, number spin
function move.velocity(w, d)
  local t, step = w.time - d.start, w.integrator.last_dt
  step = step > 0 and step or math.min(core.planned_dt(w.integrator), 1 / 1024)
  local h = math.min(math.max(step / 64, 1e-8 * t), (d.finish - d.start) / 4)
  h = t >= 2 * h and -h or h
  local probe, poses = setmetatable({}, { __index = d }), {}
  for i = 0, 2 do
    move.sample(probe, t + i * h)
    poses[i] = { sampled_pose(probe) }
  end
  local rates = {}
  for k = 1, 3 do
    rates[k] = (4 * (poses[1][k] - poses[0][k]) - (poses[2][k] - poses[0][k])) / (2 * h) + 0.0
  end
  return rates[1], rates[2], rates[3]
end

return move
