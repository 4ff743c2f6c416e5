-- The `pairs` of scenarios. Lua's own order depends on addresses and on the table's history, and
-- so differs between two runs, and after a resume.
local core = require "squishy.core"

---@param subject any
---@return any ...
return function(subject)
  local iterate, t, first = pairs(subject)
  if iterate ~= next or type(t) ~= "table" or first ~= nil then
    return iterate, t, first
  end
  local keys, last = core.ordered_keys(t), { 0 } -- a number that it holds itself would count as the script's state
  local function ordered_next(_, key)
    local place = last[1]
    if not rawequal(key, keys[place]) then -- as with `next`, the key alone says where to go on
      place = 0
      while key ~= nil and keys[place + 1] ~= nil and not rawequal(key, keys[place]) do
        place = place + 1
      end
    end
    for i = place + 1, #keys do
      local value = rawget(t, keys[i])
      if value ~= nil then
        last[1] = i
        return keys[i], value
      end
    end
    return nil
  end
  return ordered_next, t, nil
end
