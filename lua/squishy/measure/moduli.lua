-- sq.analysis.moduli: the linear response of a relaxed copy, or central differences of its stress.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local packing = require "squishy.measure.packing"
local progress = require "squishy.base.progress"

local WHAT = "sq.analysis.moduli"
local OPTIONS = {
  method = kinds.default(kinds.one_of("strain", "hessian"), "strain"),
  strain = kinds.range(1e-14, 1e-2),
  force_tol = kinds.positive,
}

local MAX_STEPS = 2000000
local STRAIN = 0.1 -- of the strain that would undo the overlaps
-- Soft cells yield far more than their contacts do. Under a much smaller shear than this, round-off
-- holds their soft modes still, and two strains would agree on too high a modulus.
local FIRST_SHEAR = 1e-6
local RESOLVED = 3e5 -- the least ratio of the change in a force to round-off
local RESOLVED_LINEAR = 1e4 -- the same for a contact's force, in linear response
local AGREEMENT = 0.02 -- between the moduli at two strains
local NEGLIGIBLE = 1e-7 -- of the bulk modulus: a shear modulus need not agree more closely
-- A force on a soft mode may be below round-off on every vertex, and still matter. So if the moduli
-- do not settle, each relaxation goes on for more evaluations. That is not done at first, since it
-- would also let a perfect crystal slide out of its symmetry.
local MORE_POLISH = { [0] = 600, [600] = 5000 }
local STALLED = 600 -- times round-off: the minimiser may come to a halt with this much force left

---@alias Effort { force_tol: number, round_off: number, polish: integer }

---The response to a strain is carried by the softest modes, where a small force is a large error.
---So a packing is always relaxed as far as round-off allows.
---@param w World
---@param effort Effort
---@return number max_force that is left
local function relax(w, effort)
  local _, _, max_force = core.minimize(w, "lbfgs", effort.force_tol, MAX_STEPS, false)
  if max_force > STALLED * effort.round_off then
    check.fail(
      "%s: the forces do not balance (%.3g is left, where round-off is %.3g); jam to a higher pressure",
      WHAT,
      max_force,
      effort.round_off
    )
  end
  return (select(3, core.minimize(w, "lbfgs", 0, effort.polish, false)))
end

---@param w World
---@return string
local function contact_network(w)
  local pairs_touching = {}
  for i = 1, core.find_contacts(w) do
    pairs_touching[i] = ("%d %d"):format(core.contact(w, i))
  end
  return table.concat(pairs_touching, ",")
end

---@param base World relaxed
---@return number pressure, number shear_stress, boolean kept the contacts
local function respond(base, squeeze, shear, effort)
  local w = checkpoint.clone(base, false)
  local Lx, Ly, before = core.box(w)
  core.set_box(w, Lx * math.exp(-squeeze / 2), Ly * math.exp(-squeeze / 2), before + shear)
  relax(w, effort)
  local xx, yy, xy = core.virial(w)
  local area = Lx * Ly * math.exp(-squeeze)
  return -(xx + yy) / 2 / area, xy / area, contact_network(w) == contact_network(base)
end

---The bulk and shear moduli of a jammed periodic packing.
---@param world World
---@param options? { method?: "strain"|"hessian", strain?: number, force_tol?: number }
---@return number B, number G
return function(world, options)
  local scales = packing.scales(WHAT, check.value(WHAT, "world", world, kinds.world))
  local o = check.options(WHAT, options, OPTIONS)
  local linear = o.method == "hessian"
  if linear and o.strain then
    check.fail("%s: the method \"hessian\" applies no strain; leave out 'strain'", WHAT)
  end
  local base, count = checkpoint.clone(world, false), world.cell_count
  local force_tol = math.min(o.force_tol or math.huge, 2 * scales.round_off)
  local Lx, Ly = world:box()
  local size = math.sqrt(Lx * Ly / count)
  local function contact_force()
    return math.sqrt(20 * scales.stiffness * math.abs(core.contact_energy(base)) / count)
  end
  local least_force = (linear and RESOLVED_LINEAR or RESOLVED / STRAIN) * scales.round_off
  local function require_jammed()
    if contact_force() < least_force then
      check.fail(
        "%s: the packing is not jammed, or is so near onset that round-off would hide its response; "
          .. "call world:jam{ pressure = } first, with a pressure of at least %.0e",
        WHAT,
        2 * least_force / size
      )
    end
  end
  require_jammed()
  core.minimize(
    base,
    "lbfgs",
    force_tol,
    MAX_STEPS,
    false,
    least_force ^ 2 / (20 * scales.stiffness)
  )
  require_jammed()
  local effort = { force_tol = force_tol, round_off = scales.round_off, polish = 0 }
  local unbalanced = relax(base, effort)
  if linear then
    return core.linear_moduli(base, WHAT, math.max(unbalanced, scales.round_off))
  end

  local per_force = STRAIN / (10 * scales.stiffness * size)
  if o.strain and o.strain < per_force * least_force then
    progress.warn(
      ("%s: round-off may hide the response to a strain of %.2g; give at least %.0e, or leave it out"):format(
        WHAT,
        o.strain,
        2 * per_force * least_force
      )
    )
  end
  ---@return number modulus, boolean kept the contacts
  local function difference(squeeze, shear, strain)
    local p_up, xy_up, kept_up = respond(base, squeeze * strain, shear * strain, effort)
    local p_down, xy_down, kept_down = respond(base, -squeeze * strain, -shear * strain, effort)
    return (squeeze * (p_up - p_down) + shear * (xy_up - xy_down)) / (2 * strain),
      kept_up and kept_down
  end
  ---Smaller strains are tried until two agree and the contacts stay, as far as round-off allows.
  local function modulus(name, squeeze, shear, negligible)
    local strain = o.strain or math.max(per_force * contact_force(), shear * FIRST_SHEAR)
    local value, kept = difference(squeeze, shear, strain)
    while not o.strain do
      local before, kept_before = value, kept
      strain = strain / 4
      value, kept = difference(squeeze, shear, strain)
      local agree = math.abs(value - before) <= AGREEMENT * math.abs(value) + negligible
      local last = strain < per_force * least_force
      if agree and (kept or last) then
        return kept_before and before or value
      elseif (last or kept_before and effort.polish == 0) and MORE_POLISH[effort.polish] then
        effort.polish = MORE_POLISH[effort.polish]
        return modulus(name, squeeze, shear, negligible)
      elseif last then
        check.fail(
          "%s: the %s modulus does not converge: it is %.3g at a strain of %.2g and %.3g at %.2g, "
            .. "and round-off would hide a smaller one; jam to a higher pressure, or choose a 'strain'",
          WHAT,
          name,
          before,
          4 * strain,
          value,
          strain
        )
      end
    end
    return value
  end
  local B = modulus("bulk", 1, 0, 0)
  return B, modulus("shear", 0, 1, NEGLIGIBLE * math.abs(B))
end
