-- Protocols in which no time passes: world:minimize and world:inflate.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local descent = require "squishy.protocol.descent"
local kinds = require "squishy.base.kinds"
local progress = require "squishy.base.progress"
local session = require "squishy.base.session"
local stepwise = require "squishy.protocol.stepwise"
local world = require "squishy.model.world"

---@class World
local WorldRelaxes = class.calls("world", "relaxes")
---@class World
local WorldChanges = class.calls("world", "changes")

local FORCE_TOL = 1e-10 -- of the world's force scale
local PRESSURE_TOL = 1e-4 -- of the force that a held pressure puts on a cell

local MINIMIZE = {
  force_tol = kinds.non_negative,
  max_steps = kinds.default(kinds.count, 1000000),
  method = kinds.default(kinds.one_of("lbfgs", "fire", "overdamped"), "lbfgs"),
  strict = kinds.default(kinds.boolean, true),
}

---@param w World
---@return number
local function default_tolerance(w)
  local tolerance, pressure = FORCE_TOL * core.force_scale(w), select(3, core.held_pressure(w))
  if pressure == 0 or w.vertex_count == 0 then
    return tolerance
  end
  local size = math.sqrt(core.covered_area(w, true) / math.max(w.cell_count, 1))
  return math.min(tolerance, PRESSURE_TOL * math.abs(pressure) * size)
end

local relax = {}

---The descent that `minimize` makes.
---@param w World
---@param method "lbfgs"|"fire"|"overdamped"
---@param force_tol? number
---@param max_steps integer
---@return Descent
function relax.descent(w, method, force_tol, max_steps)
  return {
    method = method,
    force_tol = force_tol or default_tolerance(w),
    max_steps = max_steps,
    loads = true,
    breathes = true,
    to_minimum = true,
  }
end

---@class MinimizeOptions
---@field force_tol? number the largest force to leave on a vertex
---@field max_steps? integer force evaluations
---@field method? "lbfgs"|"fire"|"overdamped"
---@field strict? boolean whether not converging is an error

---Moves the cells to a minimum of the energy, and leaves them at rest.
---@param options? MinimizeOptions
---@return { converged: boolean, evaluations: integer, max_force: number, energy: number }
function WorldRelaxes:minimize(options)
  world.state(self)
  local o = check.options("world:minimize", options, MINIMIZE)
  session.begin_work()
  world.pulse(self)
  local d = stepwise(self, function()
    return relax.descent(self, o.method, o.force_tol, o.max_steps)
  end, function(state)
    return descent.advance(self, state)
  end)
  local converged, evaluations, max_force = d.converged, d.evaluations, d.max_force
  if o.strict and not converged then
    local remedy = evaluations > o.max_steps
        and "raise max_steps, check that every load has something to rest on,"
      or "round-off allows no less, so raise force_tol,"
    check.fail(
      "world:minimize did not converge: after %d evaluations the largest force is %.3g, above force_tol = %.3g; "
        .. "%s or set strict = false",
      evaluations,
      max_force,
      d.force_tol,
      remedy
    )
  end
  return {
    converged = converged,
    evaluations = evaluations,
    max_force = max_force,
    energy = self:energy().potential,
  }
end

local INFLATE = {
  packing_fraction = kinds.required(kinds.range(1e-9, 1.25)),
  skin = kinds.default(kinds.boolean, true),
}

-- While the cells grow they are relaxed only roughly. At the target they are relaxed until that
-- changes the packing fraction by less than CLOSE_ENOUGH of it.
local GROWING_STEPS, SETTLING_STEPS, CLOSE_ENOUGH = 60, 500, 1e-5
local PATIENCE = 40 -- rounds in which the packing fraction must come a little closer

---How the packing fraction answers to the cells' rest areas, as a ratio of logarithms. It is 1 for
---loose cells, and falls toward 0 as they are squeezed. A buckle or a slip may hide it in one round,
---so it falls by no more than half at a time.
---@param response number so far
---@param rise number in the logarithm of the packing fraction
---@param factor number by which the cells were scaled for that
---@return number
local function next_response(response, rise, factor)
  local measured = factor ~= 1 and rise / (2 * math.log(factor)) or 1
  return math.max(response / 2, math.min(measured, 1))
end

---Scales and relaxes the cells in turn up to a packing fraction. Gravity and outside forces are
---left out, and the cells end at rest.
---@param options { packing_fraction: number, skin?: boolean }
function WorldChanges:inflate(options)
  world.state(self)
  local o = check.options("world:inflate", options, INFLATE)
  local target, cover = o.packing_fraction, { skin = o.skin }
  if self.cell_count == 0 then
    check.fail "world:inflate: the world has no cells"
  elseif target >= 1 and not o.skin then
    check.fail(
      "world:inflate: without the skin, 'packing_fraction' must be below 1, got %g",
      target
    )
  end
  session.begin_work()
  core.minimize(self, "lbfgs", math.huge, 0, false) -- refuses outlines that cross, before anything changes
  local line <close> = progress.line()
  local best, waited, settled = math.huge, 0, false
  local response, before, factor = 1, nil, 1
  while true do
    local now = self:packing_fraction(cover)
    local gap, safe = math.abs(math.log(target / now)), core.safe_growth(self)
    if settled and gap < CLOSE_ENOUGH and gap < 2 * math.log(safe) then
      core.scale_cells(self, math.sqrt(target / now))
      return
    end
    response = before and next_response(response, math.log(now / before), factor) or 1
    local wanted = (target / now) ^ (0.5 / response)
    before, factor = now, math.max(1 / safe, math.min(wanted, safe))
    core.scale_cells(self, factor)
    settled = factor == wanted
    core.minimize(
      self,
      "lbfgs",
      1e3 * FORCE_TOL * core.force_scale(self),
      settled and SETTLING_STEPS * (1 + (now > target and waited or 0)) or GROWING_STEPS,
      false
    )
    if gap < best - math.min(0.01 * best, math.abs(math.log(factor))) then
      best, waited = gap, 0
    elseif waited == PATIENCE then
      check.fail(
        "world:inflate: the cells are squeezed as fast as they grow, at a packing fraction of %.4g; "
          .. "aim lower than %g, or give them a larger k_area",
        now,
        target
      )
    end
    waited = waited + 1
    world.pulse(self)
    if line:due() then
      line:show(("inflating: packing fraction %.3f of %g"):format(now, target))
    end
  end
end

return relax
