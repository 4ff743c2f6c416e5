-- world:press: moves a body quasi-statically.
local body = require "squishy.model.body"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local descent = require "squishy.protocol.descent"
local kinds = require "squishy.base.kinds"
local progress = require "squishy.base.progress"
local relax = require "squishy.protocol.relax"
local session = require "squishy.base.session"
local stepwise = require "squishy.protocol.stepwise"
local world = require "squishy.model.world"

---@class World
local WorldRelaxes = class.calls("world", "relaxes")

local WHAT = "world:press"
local OPTIONS = {
  body = kinds.required(kinds.either(kinds.object("squishy.wall", "a wall"), kinds.object("squishy.group", "a group"))),
  to = kinds.required(kinds.either(kinds.point, kinds.tuple(3, kinds.number, "{dx, dy, angle}"))),
  samples = kinds.default(kinds.integer(1, 100000), 50),
  each = kinds.func,
  force_tol = kinds.positive,
  max_steps = kinds.default(kinds.count, 1000000),
  strict = kinds.default(kinds.boolean, true),
}

local CRUSHED = 0.01 -- of its skin, that a cell has left
local LONGEST = 1e5 -- thicknesses of the thinnest cell
local MOST_MOVES = 100 -- for each of those. Cells that are not hard pressed need 5

---@class Pressing
---@field from number[] the pose at the start
---@field reached number the part of the way that the last sample was at
---@field samples integer that are over
---@field moves_left number
---@field evaluations integer
---@field converged boolean
---@field descent? Descent in progress
---@field before? number[][] what `read` gave before that
---@field arrived? boolean that descent is at the next sample

---The pose of a body or, if it hangs on springs, of their other end.
---@param b Body
---@return number[]
local function driven_pose(b)
  return core.body_tether(b) and { core.body_tether(b) } or { b:pose() }
end

---The pose, force and torque of a body and of each wall that it carries.
---@param b Body
---@return number[][] readings, Body[]
local function read(b)
  local bodies, readings = core.is(b, "squishy.group") and (b --[[@as Group]]):walls() or {}, {}
  table.insert(bodies, b)
  for i, each in ipairs(bodies) do
    local dx, dy, angle = each:pose()
    readings[i] = { dx, dy, angle, core.body_wrench(each) }
  end
  return readings, bodies
end

---By the trapezoid rule.
---@param b Body
---@param before number[][]
local function count_work(b, before)
  local after, bodies = read(b)
  for i = 1, #after == #before and #after or 0 do
    local work = 0
    for k = 1, 3 do
      work = work - (after[i][k] - before[i][k]) * (after[i][3 + k] + before[i][3 + k]) / 2
    end
    core.body_add_work(bodies[i], work)
  end
end

---Moves the body toward a part of its way, as far as it can cross no outline, and begins to relax.
---@param w World
---@param s Pressing
---@param o table<string, any>
---@param part number
local function move_toward(w, s, o, part)
  local id, gap = core.narrowest_gap(w)
  s.moves_left = s.moves_left - 1
  if id and (gap < CRUSHED or s.moves_left < 0) then
    local dx, dy, angle = o.body:pose()
    check.fail(
      "%s: with %s at %.6g, %.6g, %.6g, cell %d is being crushed: it has no room left; stop sooner",
      WHAT,
      core.state(o.body).label,
      dx,
      dy,
      angle,
      id
    )
  end
  local goal = {}
  for k = 1, 3 do
    goal[k] = part == 1 and o.to[k] or s.from[k] + part * (o.to[k] - s.from[k])
  end
  s.before = read(o.body)
  s.arrived = core.body_approach(o.body, table.unpack(goal))
  s.descent = relax.descent(w, "lbfgs", o.force_tol, o.max_steps)
  s.descent.to_minimum = s.arrived -- the test for a saddle is costly, and only samples are seen
end

---@param s Pressing
---@param o table<string, any>
local function end_descent(s, o)
  local d = s.descent --[[@as Descent]]
  if o.strict and not d.converged then
    check.fail(
      "%s did not converge: before sample %d, a force of %.3g is left after %d evaluations; "
        .. "raise %s, or set strict = false",
      WHAT,
      s.samples + 1,
      d.max_force,
      d.evaluations,
      d.evaluations > o.max_steps and "max_steps" or "force_tol"
    )
  end
  s.evaluations, s.converged, s.descent = s.evaluations + d.evaluations, s.converged and d.converged == true, nil
end

---@class PressOptions
---@field body Body
---@field to number[] {dx, dy, angle} from where the body was built; without an angle, it does not turn
---@field samples? integer the equal parts of the way, after each of which `each` is called
---@field each? fun(world: World, part: number)
---@field force_tol? number the largest force to leave on a vertex
---@field max_steps? integer force evaluations in one relaxation
---@field strict? boolean whether not converging is an error

---Moves a body to a pose in small steps, and lets the forces balance after each.
---@param options PressOptions
---@return { converged: boolean, samples: integer, evaluations: integer }
function WorldRelaxes:press(options)
  local owner = world.state(self)
  local o = check.options(WHAT, options, OPTIONS)
  if core.owner(o.body) ~= self then
    check.fail("%s: %s belongs to another world", WHAT, core.state(o.body).label)
  end
  body.require_idle(o.body, WHAT)
  local now = driven_pose(o.body)
  local way = core.body_way(o.body, o.to[1] - now[1], o.to[2] - now[2], (o.to[3] or now[3]) - now[3])
  if way > LONGEST then
    check.fail("%s: 'to' is %.3g thicknesses of the thinnest cell away, and the limit is %g", WHAT, way, LONGEST)
  end
  session.begin_work()
  local line <close> = progress.line()
  local last = stepwise(self, function(earlier)
    local s = earlier or { from = now, reached = 0, evaluations = 0, converged = true }
    s.samples, s.descent = math.floor(s.reached * o.samples * (1 + 1e-12)), nil
    s.moves_left = o.samples + MOST_MOVES * (way + 1)
    return s
  end, function(s)
    if s.samples >= o.samples then
      return true
    end
    local part = (s.samples + 1) / o.samples
    o.to[3] = o.to[3] or s.from[3]
    if not s.descent then
      move_toward(self, s, o, part)
    end
    if descent.advance(self, s.descent) then
      count_work(o.body, s.before)
      end_descent(s, o)
    end
    if not s.descent and s.arrived then
      s.samples, s.reached = s.samples + 1, part
      local sample = {}
      owner.shearing = sample
      if o.each then
        o.each(self, part)
      end
      if sample.stopping then
        return true
      end
    end
    if line:due() then
      line:show(("pressing: sample %d of %d"):format(s.samples, o.samples))
    end
  end) --[[@as Pressing]]
  return { converged = last.converged, samples = last.samples, evaluations = last.evaluations }
end

return true
