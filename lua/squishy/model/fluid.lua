-- The fluid that fills the box: world:set_fluid, and reading and driving it.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local progress = require "squishy.base.progress"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")

---@alias SideValue number|fun(time: number): number

---@class Fluid
---@field alive boolean
---@field viscosity number
---@field density number
---@field spacing number
---@field gap? number
---@field inertia boolean
---@field dt number
---@field force number[]
---@field coupled boolean
---@field left? SideValue nil for a side that is still or periodic
---@field right? SideValue
---@field bottom? SideValue
---@field top? SideValue
local FluidReads = class.calls("fluid", "reads")
---@class Fluid
local FluidChanges = class.calls("fluid", "changes")

local fluid = {}

local SIDES = { "left", "right", "bottom", "top" }

---@param handle any
---@return boolean
local function is_alive(handle)
  local w, id = handles.open(handle, "fluid")
  return core.fluid(w) == id
end

---@param handle Fluid
---@return boolean
local function is_coupled(handle)
  core.fluid_mesh(handle)
  return (select(2, core.fluid(core.owner(handle))))
end

---Warns of walls that cannot be meant as they are, when a fluid first flows.
---@param handle Fluid
local function look_at_walls(handle)
  local w = core.owner(handle)
  local state = world.state(w)
  if state.advised_fluid == handle then
    return
  end
  state.advised_fluid = handle
  local first, y0, x1, y1 = core.fluid_oddity(handle)
  if y0 then
    local message = "the walls span x from %g to %g and y from %g to %g, but the fluid's box is %g by %g; "
      .. "if they are from a drawing, check its 'scale' and 'origin'"
    progress.warn(message:format(first, x1, y0, y1, w:box()))
  elseif first then
    progress.warn(("the %s side has a pressure, but walls cover all of it, so nothing flows there"):format(first))
  end
end

---@param handle Fluid
---@param roughly? boolean
---@return integer? steps, string? reason
local function try_settling(handle, roughly)
  local velocities = {}
  for i, wall in ipairs(core.owner(handle):walls()) do
    velocities[i] = ("ddd"):pack(wall:velocity())
  end
  return core.fluid_settle(handle, table.concat(velocities), roughly)
end

---@param handle Fluid
---@param what string
---@param roughly? boolean
---@return integer steps
local function settle(handle, what, roughly)
  look_at_walls(handle)
  local steps, reason = try_settling(handle, roughly)
  return steps or check.fail("%s: %s", what, reason)
end

local WORTHWHILE, LEAST_STEPS = 10, 1000 -- a gain in speed that is worth a word, after so many steps
local told = setmetatable({}, { __mode = "k" }) ---@type table<World, true>

---Says so once, if the flow creeps so slowly that inertia = false would be far faster.
---@param w World
---@param steps? number that are about to be taken, from a flow that has just been settled
function fluid.advise(w, steps)
  local id, coupled = core.fluid(w)
  if not id or not coupled or told[w] then
    return
  end
  local inertia, as_settled, as_run = core.fluid_inertia(handles.of(w, "fluid", id))
  local gain = steps and steps >= LEAST_STEPS and not world.state(w).timed_sides and as_settled or 0
  gain = math.max(gain, as_run)
  if inertia and gain >= WORTHWHILE then
    told[w] = true
    local message = "this flow is too slow for its inertia to matter; with inertia = false in set_fluid, the fluid "
      .. "would take about %.0f times fewer steps"
    progress.warn(message:format(gain))
  end
end

---A fluid that is not coupled has only its steady flow, and one that is fed through a side starts from that.
---@param w World
function fluid.before_run(w)
  local id, coupled, unsettled = core.fluid(w)
  if id and unsettled then
    settle(handles.of(w, "fluid", id), "world:run", coupled)
  elseif id then
    look_at_walls(handles.of(w, "fluid", id))
  end
end

---@param handle Fluid
---@param what string
local function keep_steady(handle, what)
  local _, coupled, unsettled = core.fluid(core.owner(handle))
  if unsettled and not coupled then
    settle(handle, what)
  end
end

---@param side string
---@param value SideValue
---@param time number
---@return number
local function value_at(side, value, time)
  if type(value) ~= "function" then
    return value
  end
  local given = value(time)
  return kinds.number.accept(given) or check.value("the fluid", ("%s(%.9g)"):format(side, time), given, kinds.number)
end

---Gives each side that follows a function its value for this moment.
---@param w World
function fluid.follow_time(w)
  local timed = world.state(w).timed_sides
  for _, side in ipairs(SIDES) do
    local value = timed and timed[side] and value_at(side, timed[side], (core.time(w)))
    if value and timed and timed == world.state(w).timed_sides and timed[side] then
      core.fluid_set_side(handles.of(w, "fluid", (assert(core.fluid(w)))), side, value)
    end
  end
end

---@param what string
local function refuse_timed(what)
  check.fail("%s: with coupled = false the flow is steady, so no side can follow a function of time", what)
end

local SIDE_VALUE = kinds.either(kinds.number, kinds.func)

---@param side string
---@return Property
local function side_property(side)
  return {
    kind = SIDE_VALUE,
    get = function(handle)
      local kind, value = core.fluid_side(handle, side)
      return kind ~= "still" and value or nil
    end,
    set = function(handle, value)
      local w, what, fn = core.owner(handle), "fluid." .. side, type(value) == "function" and value or nil
      if core.fluid_side(handle, side) == "still" then
        check.fail("%s: that side is closed; give it a velocity or a pressure in set_fluid", what)
      elseif fn and not is_coupled(handle) then
        refuse_timed(what)
      end
      local attachments = world.state(w).attachments
      if not (attachments and attachments.saved) then -- a checkpoint has the value already
        core.fluid_set_side(handle, side, value_at(side, value, (core.time(w))))
      end
      local timed = world.state(w).timed_sides or {}
      timed[side] = fn
      world.state(w).timed_sides = next(timed) and timed or nil
      world.rescheduled(w)
      keep_steady(handle, what)
    end,
  }
end

---@param handle Fluid
---@param what string
---@param coupled boolean
local function set_coupled(handle, what, coupled)
  if is_coupled(handle) == coupled then
    return
  elseif world.state(core.owner(handle)).timed_sides then
    refuse_timed(what)
  elseif not coupled then
    settle(handle, what)
  end
  core.fluid_set_coupled(handle, coupled)
end

local PROPERTIES = {
  alive = { get = is_alive },
  viscosity = class.result(core.fluid_constants, 1),
  density = class.result(core.fluid_constants, 2),
  spacing = class.result(core.fluid_constants, 3),
  dt = class.result(core.fluid_constants, 4),
  gap = {
    get = function(handle)
      local gap = select(5, core.fluid_constants(handle))
      return gap > 0 and gap or nil
    end,
  },
  inertia = class.result(core.fluid_inertia, 1),
  force = {
    kind = kinds.point,
    get = function(handle)
      return { select(6, core.fluid_constants(handle)) }
    end,
    set = function(handle, force)
      core.fluid_set_force(handle, force[1], force[2])
      keep_steady(handle, "fluid.force")
    end,
  },
  coupled = {
    kind = kinds.boolean,
    get = is_coupled,
    set = function(handle, coupled)
      set_coupled(handle, "fluid.coupled", coupled)
    end,
  },
}
for _, side in ipairs(SIDES) do
  PROPERTIES[side] = side_property(side)
end

class.define("fluid", PROPERTIES, function(handle)
  if not is_alive(handle) then
    return "fluid (removed)"
  end
  local columns, rows = core.fluid_mesh(handle)
  return ("fluid of viscosity %g on %d by %d points"):format(core.fluid_constants(handle), columns, rows)
end)

---Finds the steady flow without cells.
---@param options? { coupled?: boolean }
---@return { steps: integer }
function FluidChanges:settle(options)
  local what, coupled = "fluid:settle", is_coupled(self)
  local o = check.options(what, options, { coupled = kinds.default(kinds.boolean, coupled) })
  if not o.coupled and world.state(core.owner(self)).timed_sides then
    refuse_timed(what)
  end
  local steps = settle(self, what)
  if o.coupled ~= coupled then
    core.fluid_set_coupled(self, o.coupled)
  end
  return { steps = steps }
end

---@param x number
---@param y number
---@return number ux, number uy
function FluidReads:velocity(x, y)
  return core.fluid_velocity(self, kinds.pair("fluid:velocity", "x", x, "y", y))
end

---@param x number
---@param y number
---@return number
function FluidReads:pressure(x, y)
  return core.fluid_pressure(self, kinds.pair("fluid:pressure", "x", x, "y", y))
end

---@return number ux, number uy
function FluidReads:mean_velocity()
  return core.fluid_mean_velocity(self)
end

---The area that crosses a line in unit time, from its left to its right.
---@param from number[]
---@param to number[]
---@return number
function FluidReads:flux(from, to)
  from, to = check.value("fluid:flux", "from", from, kinds.point), check.value("fluid:flux", "to", to, kinds.point)
  return core.fluid_flux(self, from[1], from[2], to[1], to[2])
end

local SIDE_FORMS = "{ velocity = ... } or { pressure = ... }"

local SIDE = kinds.new(SIDE_FORMS .. ", with a number or a function of time", function(given)
  local kind, value = next(type(given) == "table" and given or {})
  if (kind == "velocity" or kind == "pressure") and next(given, kind) == nil then
    return SIDE_VALUE.accept(value) and { kind = kind, value = value }, ("%s = %s"):format(kind, check.show(value))
  end
end)

local OPTIONS = {
  viscosity = kinds.required(kinds.positive),
  density = kinds.default(kinds.positive, 1),
  spacing = kinds.required(kinds.positive),
  force = kinds.default(kinds.point, { 0, 0 }),
  coupled = kinds.default(kinds.boolean, true),
  inertia = kinds.default(kinds.boolean, true),
  gap = kinds.positive,
  left = SIDE,
  right = SIDE,
  bottom = SIDE,
  top = SIDE,
}

---@alias FluidSide { velocity: SideValue }|{ pressure: SideValue }

---@class FluidOptions
---@field viscosity number
---@field density? number
---@field spacing number
---@field force? number[] on each unit of area
---@field coupled? boolean
---@field inertia? boolean false asks for creeping flow
---@field gap? number between the floor and the ceiling
---@field left? FluidSide
---@field right? FluidSide
---@field bottom? FluidSide
---@field top? FluidSide

---@param w World
---@param old? Fluid
local function forget_timed_sides(w, old)
  local state = world.state(w)
  for _, side in ipairs(old and state.attachments and SIDES or {}) do
    state.attachments:forget_property("fluid." .. side, old)
  end
  state.timed_sides = nil
end

---Fills the box with a fluid at rest, in place of any other. Nil takes it away.
---@param options FluidOptions?
---@return Fluid fluid or nil, if it was taken away
function WorldCreates:set_fluid(options)
  local what, old = "world:set_fluid", core.fluid(self) and self:fluid()
  if options == nil then
    forget_timed_sides(self, old)
    core.remove_fluid(self)
    return nil ---@diagnostic disable-line: return-type-mismatch
  end
  local o, sides = check.options(what, options, OPTIONS), {}
  for i, side in ipairs(SIDES) do
    local own = o[side] or { kind = "still", value = 0 }
    if type(own.value) == "function" and not o.coupled then
      refuse_timed(what)
    end
    sides[2 * i - 1], sides[2 * i] = own.kind, value_at(side, own.value, (core.time(self)))
  end
  sides[9], sides[10] = o.gap or 0, o.inertia
  local id, reason =
    core.set_fluid(self, o.viscosity, o.density, o.spacing, o.force[1], o.force[2], o.coupled, table.unpack(sides))
  local handle = handles.of(self, "fluid", id or check.fail("%s: %s", what, reason))
  forget_timed_sides(self, old)
  for _, side in ipairs(SIDES) do
    if o[side] and type(o[side].value) == "function" then
      handle[side] = o[side].value
    end
  end
  -- So that it can be read at once. The walls may not all be there, so the first run looks again.
  if not o.coupled and try_settling(handle) then
    core.fluid_set_force(handle, o.force[1], o.force[2])
  end
  return handle
end

---@return Fluid? fluid nil if there is none
function WorldReads:fluid()
  local id = core.fluid(self)
  return id and handles.of(self, "fluid", id)
end

return fluid
