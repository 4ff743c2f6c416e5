-- world.integrator: how time is stepped.
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

---@class Integrator
---@field method "verlet"|"overdamped"|"langevin"|"implicit"
---@field temperature number kT, for the langevin method
---@field dt number|"auto"
---@field max_dt number caps the automatic step
---@field safety number the part of `stable_dt` that the automatic step takes
---@field tolerance number the error of an implicit step
---@field last_dt number
---@field stable_dt number

---One of the values that core.settings returns and core.set_settings takes.
---@param position integer
---@param kind Kind
---@return Property
local function setting(position, kind)
  local property = class.result(core.settings, position)
  property.kind = kind
  function property.set(integrator, value)
    local settings = { core.settings(integrator) }
    settings[position] = value == "auto" and 0 or value
    core.set_settings(integrator, table.unpack(settings, 1, 7))
  end
  return property
end

local dt = setting(2, kinds.either(kinds.positive, kinds.one_of "auto"))
function dt.get(integrator)
  local _, fixed = core.settings(integrator)
  return fixed > 0 and fixed or "auto"
end

class.define("integrator", {
  method = setting(1, kinds.one_of("verlet", "overdamped", "langevin", "implicit")),
  dt = dt,
  max_dt = setting(3, kinds.or_endless(kinds.positive)),
  safety = setting(4, kinds.range(1e-3, 1)),
  temperature = setting(5, kinds.non_negative),
  last_dt = class.result(core.settings, 6),
  tolerance = setting(7, kinds.range(1e-7, 0.1)),
  stable_dt = { get = core.stable_dt },
}, function(integrator)
  return ("integrator (%s, dt = %s)"):format(integrator.method, integrator.dt)
end)

return true
