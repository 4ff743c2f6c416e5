-- world:shear: athermal quasi-static shear of a periodic packing.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local descent = require "squishy.protocol.descent"
local kinds = require "squishy.base.kinds"
local packing = require "squishy.measure.packing"
local progress = require "squishy.base.progress"
local session = require "squishy.base.session"
local stepwise = require "squishy.protocol.stepwise"
local world = require "squishy.model.world"

---@class World
local WorldRelaxes = class.calls("world", "relaxes")

local WHAT = "world:shear"
local OPTIONS = {
  strain = kinds.required(kinds.range(-1e6, 1e6)),
  step = kinds.default(kinds.range(1e-12, 1), 1e-3),
  each = kinds.func,
  force_tol = kinds.positive,
  max_steps = kinds.default(kinds.count, 1000000),
  strict = kinds.default(kinds.boolean, true),
}

local BALANCE = 1e-5 -- of a typical contact force
local FORCE_TOL = 1e-12 -- of the world's force scale, for cells that are loose
local MAX_STEPS = 1e9

---@class Shearing
---@field origin number the box's shear at no strain
---@field strain number so far
---@field reached number the strain at the end of the last step
---@field steps integer that are over
---@field evaluations integer
---@field converged boolean
---@field scales Scales
---@field descent? Descent in progress

---@param w World
---@param scales Scales
---@return Shearing
local function begin(w, scales)
  return {
    origin = select(3, core.box(w)),
    strain = 0,
    reached = 0,
    steps = 0,
    evaluations = 0,
    converged = true,
    scales = scales,
  }
end

---Has a saved shear go on with other options, from the first of its new steps that lies ahead.
---@param s Shearing
---@param o table<string, any>
---@param count integer of steps
---@return Shearing
local function replan(s, o, count)
  local part = s.reached == 0 and 0 or s.reached / o.strain
  if part < 0 or part > 1 + 1e-12 then
    check.fail("%s: the checkpoint is at a strain of %.9g, which is not on the way to %g", WHAT, s.reached, o.strain)
  end
  s.steps, s.descent = math.floor(part * count * (1 + 1e-12)), nil
  return s
end

---Strains the box toward `goal`, as far as no outline can cross another, and begins to relax.
---@param w World
---@param s Shearing
---@param o table<string, any>
---@param goal number
local function strain_toward(w, s, o, goal)
  local Lx, Ly, now = core.box(w)
  if now ~= s.origin + s.strain then -- `each` has set it, or the box has breathed
    s.origin = now - s.strain
  end
  local safe = core.safe_growth(w) - 1
  s.strain = math.max(s.strain - safe, math.min(goal, s.strain + safe))
  w:set_box(Lx, Ly, s.origin + s.strain)
  s.descent = {
    method = "lbfgs",
    force_tol = o.force_tol or math.max(FORCE_TOL * core.force_scale(w), 2 * s.scales.round_off),
    contact_tol = not o.force_tol and BALANCE * math.sqrt(s.scales.stiffness / w.cell_count) or nil,
    max_steps = o.max_steps,
    breathes = true,
    to_minimum = true,
  }
end

---@param s Shearing
---@param o table<string, any>
local function end_descent(s, o)
  local d = s.descent --[[@as Descent]]
  local balanced = d.converged or not o.force_tol and d.max_force < 100 * s.scales.round_off
  if o.strict and not balanced then
    check.fail(
      "%s did not converge: at a strain of %.9g, a force of %.3g is left after %d evaluations; "
        .. "raise %s, or set strict = false",
      WHAT,
      s.strain,
      d.max_force,
      d.evaluations,
      d.evaluations > o.max_steps and "max_steps" or "force_tol"
    )
  end
  s.evaluations, s.converged, s.descent = s.evaluations + d.evaluations, s.converged and balanced, nil
end

---@class ShearOptions
---@field strain number to add to the box's shear
---@field step? number the most strain at a time
---@field each? fun(world: World, strain: number) called after each step, with the strain so far
---@field force_tol? number the largest force to leave on a vertex
---@field max_steps? integer force evaluations in one relaxation
---@field strict? boolean whether not converging is an error

---Shears the box in equal steps, and lets the forces balance after each.
---@param options ShearOptions
---@return { converged: boolean, steps: integer, evaluations: integer }
function WorldRelaxes:shear(options)
  local owner = world.state(self)
  local o = check.options(WHAT, options, OPTIONS)
  local scales = packing.scales(WHAT, self)
  local count = math.ceil(math.abs(o.strain) / o.step * (1 - 1e-12))
  if count > MAX_STEPS then
    check.fail("%s: that is %.3g steps, and the limit is %g; raise 'step'", WHAT, count, MAX_STEPS)
  end
  session.begin_work()
  local line <close> = progress.line()
  local last = stepwise(self, function(earlier)
    return earlier and replan(earlier, o, count) or begin(self, scales)
  end, function(s)
    if s.steps >= count then
      return true
    end
    local goal = o.strain * ((s.steps + 1) / count)
    if not s.descent then
      strain_toward(self, s, o, goal)
    end
    if descent.advance(self, s.descent) then
      end_descent(s, o)
    end
    if not s.descent and s.strain == goal then
      s.steps, s.reached = s.steps + 1, goal
      if o.each then
        local step = {}
        owner.shearing = step
        o.each(self, goal)
        if step.stopping then
          return true
        end
      end
    end
    if line:due() then
      line:show(("shearing: strain %.4g of %g"):format(s.strain, o.strain))
    end
  end) --[[@as Shearing]]
  return { converged = last.converged, steps = last.steps, evaluations = last.evaluations }
end

return true
