-- What a script's top level has learnt from the clock, the environment and other programs. If that
-- is something else when it starts again, it may rightly hold other values.
local check = require "squishy.base.check"
local core = require "squishy.core"

local outside = {
  answers = {}, ---@type table<string, integer> a hash of the last, by question
  in_call = false, -- a builder, a callback or a `once` is running
}

---Puts `around` in the place of one of Lua's functions. Errors still name the script's line.
---@param library table
---@param name string
---@param around fun(call: function, ...: any): ...
function outside.watch(library, name, around)
  local original = library[name]
  local function checked(ok, ...)
    if not ok then
      check.fail("%s", (tostring((...)):gsub("^(bad argument #%d+ to )'.-'", "%1'" .. name .. "'")))
    end
    return ...
  end
  local function call(...)
    return checked(pcall(original, ...))
  end
  library[name] = function(...)
    return around(call, ...)
  end
end

-- The library has globals of its own, and so can keep an `os` that is not watched.
outside.os, _ENV.os = os, {}
for name, fn in pairs(outside.os) do
  rawset(os, name, fn)
end

-- True for those whose results tell all that they have learnt.
local ASKING = { clock = true, date = true, getenv = true, time = true, tmpname = true, popen = false }

for name, tells in pairs(ASKING) do
  local function note(question, answer, ...)
    if not outside.in_call then
      outside.answers[name == "getenv" and "$" .. question or name] = core.hash(
        tells and type(answer) ~= "table" and answer or answer and core.clock()
      )
    end
    return answer, ...
  end
  outside.watch(os[name] and outside.os or io, name, function(call, ...)
    return note((...), call(...))
  end)
end

---@param before? table<string, integer> nil for a checkpoint that did not keep its answers
---@return boolean
function outside.has_changed(before)
  for question, answer in pairs(outside.answers) do
    if not before or (before[question] or answer) ~= answer then
      outside.answers.changed = 1 -- the journal keeps what came of the first answers, so this holds for good
      return true
    end
  end
  outside.answers.changed = before and before.changed
  return outside.answers.changed ~= nil
end

return outside
