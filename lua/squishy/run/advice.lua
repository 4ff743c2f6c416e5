-- Warnings about runs that would work, but not as their authors mean. A world gives each one once.
local check = require "squishy.base.check"
local core = require "squishy.core"
local progress = require "squishy.base.progress"
local world = require "squishy.model.world"

local advice = {}

local VERTEX_STEP, DAYS = 1e-8, 2 * 86400 -- seconds: a fast machine's, and what counts as too long
local THICK, THIN = 10, 1e-6 -- of a cell's radius: a skin beyond these is a mistake of units
local SLOW, SLOW_STEPS = 30, 20000 -- a step this many times too short, for this many, is worth a word
local STEPS_BETWEEN_LOOKS = 256
local HEADROOM = 2500 -- steps that the guards would allow as one: the implicit method is then ten times as fast
local WORTH_SAYING, LOOKS = 5e7, 4 -- the steps of single vertices, and the looks, over which that must hold

---@class Advice what a world has been told
---@field said table<string, true>
---@field next_look integer a step
---@field slow_since? integer a step
---@field calm? { since: integer, looks: integer, used: number } the sum over the looks of one over the headroom

---@param w World
---@return Advice
local function advice_of(w)
  local owner = world.state(w)
  owner.advice = owner.advice or { said = {}, next_look = 0 }
  return owner.advice
end

---@param w World
---@param topic string
---@param message string a format for the values that follow
local function warn(w, topic, message, ...)
  local said = advice_of(w).said
  if not said[topic] then
    said[topic] = true
    progress.warn(message:format(...))
  end
end

---@param w World
---@return string? trouble with a cell whose material cannot be meant for its size
local function absurd_skin(w)
  local id, ratio = core.odd_skin(w, THIN, THICK)
  return id
    and ("the skin of cell %d is %.3g times its radius; sq.materials are for radii near 1, so give it a "):format(
        id,
        ratio
      )
      .. "material in its own units, such as sq.shell { young = ..., width = ... }"
end

---@param w World
local function check_adhesion(w)
  local id, adhesion, tension = core.spreading_drop(w)
  if id then
    warn(
      w,
      "spreading",
      "cell %d is a drop of tension %g that can meet an adhesion of %g; at twice the tension or more, a "
        .. "drop spreads without end, so lower the adhesion",
      id,
      tension,
      adhesion
    )
  end
end

---A tag is looked for until it has been found or warned of.
---@param w World
local function check_tags(w)
  local said, tags = advice_of(w).said, nil
  for tag in pairs(world.state(w).tag_numbers or {}) do
    local topic = "tag " .. check.show(tag)
    if not said[topic] and not tags then
      tags = {}
      for _, bond in ipairs(w:bonds()) do
        tags[bond.tag or false] = true
      end
      for _, cell in pairs(world.state(w).cells) do
        tags[core.state(cell).tag or false] = true
      end
    end
    if tags and not tags[tag] then
      local hint = check.hint(tag, tags):match "^did.*"
      hint = hint and "; " .. hint or ""
      warn(w, topic, "add_law or set_adhesion was given the %s, which no cell has%s", topic, hint)
    end
    said[topic] = true
  end
end

local REMEDIES = {
  k_edge = "use fewer vertices, or a softer or heavier material",
  k_bend = "use fewer vertices, or a thinner or heavier shell",
  k_area = "lower the bulk modulus",
  k_contact = "lower k_contact",
  tension = "use fewer vertices, or a heavier material",
}

---A step is a whole fraction of the fluid's, so one that is half as long may be held down by that.
---@param w World
---@param dt number
---@return boolean
local function is_the_fluids(w, dt)
  local fluid = w:fluid()
  return fluid ~= nil and fluid.coupled and dt >= 0.49 * fluid.dt
end

---@param w World
---@param dt number
---@return string cause completes "the step ..."
local function what_sets(w, dt)
  local integrator = w.integrator
  if integrator.dt ~= "auto" or dt == integrator.max_dt then
    return ("is set by integrator.%s; raise that"):format(integrator.dt ~= "auto" and "dt" or "max_dt")
  end
  if is_the_fluids(w, dt) then
    return "is the fluid's; make its spacing or its density larger, as far as the Reynolds number allows"
  end
  local id, constant, usual = core.stiffest_cell(w)
  if dt < usual / SLOW then
    return ("is %.0f times shorter than the cells' materials need, as something is very fast, very damped or "):format(
      usual / dt
    ) .. "pressed very hard; check the units of speeds, rates and loads"
  end
  return ("is set by the %s of cell %d; %s"):format(constant, id, REMEDIES[constant])
end

---Before a run of steps of about `dt`.
---@param w World
---@param duration number math.huge if that is not known
---@param dt number
function advice.before_run(w, duration, dt)
  local own, owner = advice_of(w), world.state(w)
  local method, _, _, _, temperature = core.settings(owner.integrator)
  if temperature > 0 and method ~= "langevin" and not own.said.temperature then
    warn(w, "temperature", 'the temperature does nothing unless the method is "langevin"')
  end
  own.said.temperature = own.said.temperature or temperature > 0 or nil -- noise may be turned off later
  if method == "implicit" and select(2, core.may_solve(owner.integrator)) then
    warn(
      w,
      "lossless",
      "these cells have no drag and no damping, so their vibrations would last, but the implicit method damps them: "
        .. 'a cell that bounces loses height. Give them their true losses, or use "verlet"'
    )
  end
  local _, vertices = core.counts(w)
  local seconds = duration / dt * vertices * VERTEX_STEP
  local too_long, absurd = seconds > DAYS and seconds < math.huge, absurd_skin(w)
  if too_long then
    local cost = ("this run needs %.2g steps of %.2g, which would take over %.0f days"):format(
      duration / dt,
      dt,
      seconds // 86400
    )
    if absurd then
      check.fail("world:run: %s, because %s", cost, absurd)
    end
    warn(w, "long", "%s. The step %s", cost, what_sets(w, dt))
  elseif absurd then
    warn(w, "skin", "%s", absurd)
  end
  if vertices > 0 then
    check_adhesion(w)
    check_tags(w)
  end
end

---@param w World
---@param steps integer
local function check_step(w, steps)
  local own = advice_of(w)
  local _, fixed, max_dt, _, _, dt = core.settings(world.state(w).integrator)
  local slow = fixed == 0 and dt < max_dt and dt < select(3, core.stiffest_cell(w)) / SLOW
  slow = slow and not is_the_fluids(w, dt)
  own.slow_since = slow and (own.slow_since or steps) or nil
  if slow and steps - own.slow_since >= SLOW_STEPS then
    local id, gap = core.narrowest_gap(w)
    warn(
      w,
      "slow",
      "the step has stayed %.0f times shorter than the cells' materials need%s. Cells hit hard, or are too soft "
        .. "for their weight: make them stiffer or thicker, or lower the loads%s",
      select(3, core.stiffest_cell(w)) / dt,
      gap < 0.25 and ("; cell %d is pressed through %.0f%% of its skin"):format(id, 100 * (1 - gap)) or "",
      core.drag(w) == 0 and not core.fluid(w) and ". Without a drag the step does not grow back, so add a little" or ""
    )
  end
end

---@param w World
---@param steps integer
---@param left number the time that the run has yet to go
local function check_method(w, steps, left)
  local own, integrator = advice_of(w), world.state(w).integrator
  local calm = own.calm or { since = steps, looks = 0, used = 0 }
  local due = (steps - calm.since) * w.vertex_count / WORTH_SAYING * LOOKS
  own.calm = calm
  if due < calm.looks + 1 then
    return
  end
  calm.looks, calm.used = calm.looks + 1, calm.used + 1 / core.headroom(integrator)
  if calm.looks < LOOKS then
    return
  end
  own.calm = nil
  if calm.used * HEADROOM < calm.looks and left > 20 * HEADROOM * integrator.last_dt then
    warn(
      w,
      "implicit",
      'the cells move so slowly beside their vibrations that integrator.method = "implicit" would be '
        .. "about ten times as fast, or more"
    )
  end
end

---Now and then during a run.
---@param w World
---@param steps integer
---@param left number the time that it has yet to go
function advice.during_run(w, steps, left)
  local own = advice_of(w)
  if steps < own.next_look or select(2, core.counts(w)) == 0 then
    return
  end
  own.next_look = steps + STEPS_BETWEEN_LOOKS
  if not own.said.slow then
    check_step(w, steps)
  end
  if not own.said.implicit then
    check_method(w, steps, left)
  end
end

return advice
