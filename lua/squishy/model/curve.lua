-- A wall that a function of s and t traces, and its parameters.
local check = require "squishy.base.check"
local core = require "squishy.core"
local handles = require "squishy.model.handles"
local parameters = require "squishy.model.parameters"
local trace = require "squishy.model.trace"
local world = require "squishy.model.world"

local curve = {}

---The path as the core takes it.
---@param fn function
---@param params? table<string, number>
---@param closed? boolean
---@return table
function curve.path(fn, params, closed)
  local path = { params = params, closed = closed }
  trace.formula("world:add_wall", "curve", path, fn, { "x", "y" }, function(input)
    return input "s", input "t"
  end)
  return path
end

---@param w Wall
---@return table<string, number> values, table<string, integer> indices
local function list(w)
  return parameters.list(function(index)
    return core.curve_symbol(w, index)
  end)
end

---@param params any
---@return Wall
local function wall_of(params)
  local w, id = handles.open(params, "curve")
  return world.state(w).walls[id] or check.fail "the wall has been removed"
end

parameters.define("curve", "curve", function(params)
  return list(wall_of(params))
end, function(params, index, value)
  core.curve_set_parameters(wall_of(params), { [index] = value })
end)

---@type Property
curve.params = {
  kind = trace.params,
  get = function(w)
    return core.curve_symbol(w, 1) and handles.of(core.owner(w), "curve", (core.wall_id(w)))
  end,
  set = function(w, values)
    local _, indices = list(w)
    if not core.curve_symbol(w, 1) then
      check.fail("wall: %s is not a curve, and so has no 'params'", core.state(w).label)
    end
    local by_index = {}
    for _, name in ipairs(check.names(values)) do
      by_index[indices[name] or parameters.unknown("curve", name, indices)] = values[name]
    end
    core.curve_set_parameters(w, by_index)
  end,
}

return curve
