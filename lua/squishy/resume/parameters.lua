-- A resumed script must have the parameters that it was saved with, but for one that makes it longer.
local check = require "squishy.base.check"
local session = require "squishy.base.session"

local parameters = {}

local held = {} ---@type table<string, any> the new values, while it is not known that they may stand

local function refuse(path, name, before, now)
  check.fail(
    "sq.resume: '%s' was saved with the parameter %s = %s, and now it is %s; give the same value, or another "
      .. "--out. A parameter may change only if all that it does is to make the last run longer",
    path,
    name,
    check.show(before),
    check.show(now)
  )
end

---Refuses what can be refused at the start: a builder or a callback would not show that it used one.
---@param path string
---@param saved Progress
function parameters.check(path, saved)
  for _, name in ipairs(check.names(session.parameters)) do
    local now, before = session.parameters[name], saved.parameters[name]
    if before ~= nil and before ~= now then
      if name == "seed" or type(now) ~= "number" or not saved.uses or saved.uses[name] or next(held) then
        refuse(path, name, before, now)
      end
      held[name], session.parameters[name] = now, before
    end
  end
end

---@param path string
---@param saved Progress
---@param longer? boolean the last run has become longer, and nothing else has changed
---@return boolean changed
function parameters.settle(path, saved, longer)
  local name, now = next(held)
  if name and not longer then
    refuse(path, name, saved.parameters[name], now)
  elseif name then
    held, session.parameters[name] = {}, now
    session.describe_again()
  end
  return name ~= nil
end

return parameters
