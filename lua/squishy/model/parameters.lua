-- The `params` of a law or a curve: numbers that a script reads and sets by name.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

local parameters = {}

---@param symbol fun(index: integer): string?, number the name and value of each of a formula's symbols
---@return table<string, number> values, table<string, integer> indices
function parameters.list(symbol)
  local values, indices = {}, {}
  for index = 1, math.maxinteger do
    local name, value = symbol(index)
    if not name then
      break
    elseif name:find "^p%." then
      values[name:sub(3)], indices[name:sub(3)] = value, index
    end
  end
  return values, indices
end

---@param owner string
---@param name any
---@param known table<string, any>
---@return any never
function parameters.unknown(owner, name, known)
  return check.fail("the %s has no parameter %s; %s", owner, check.quote(name), check.hint(name, known))
end

---Every name is a parameter's, so the two methods are reached through the metatable alone.
---@param noun string of the userdata
---@param owner string what has the parameters
---@param list fun(params: any): table<string, number>, table<string, integer>
---@param set fun(params: any, index: integer, value: number)
function parameters.define(noun, owner, list, set)
  class.calls(noun, "reads").all = function(params)
    return (list(params))
  end
  class.calls(noun, "changes").set = function(params, name, value)
    local _, indices = list(params)
    local index = indices[name] or parameters.unknown(owner, name, indices)
    set(params, index, check.value("params", name, value, kinds.number))
  end
  local metatable, methods = core.metatables["squishy." .. noun], class.all[noun].methods
  function metatable.__index(params, name)
    local values = methods.all(params)
    return values[name] or parameters.unknown(owner, name, values)
  end
  function metatable.__newindex(params, name, value)
    methods.set(params, name, value)
  end
  function metatable.__pairs(params)
    return next, methods.all(params)
  end
  function metatable.__tostring()
    return ("a %s's parameters"):format(owner)
  end
end

return parameters
