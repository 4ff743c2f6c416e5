-- The runs of a sweep: every combination of the values on the command line, each with a folder.
local check = require "squishy.base.check"
local digest = require "squishy.cli.digest"
local params = require "squishy.base.params"
local session = require "squishy.base.session"

local grid = {}

local MAX_RUNS, MAX_FOLDER_NAME = 1000000, 160

---@class Dimension one parameter of a sweep
---@field name string
---@field texts string[] as each run is given them
---@field values any[] as the scenario will read them

---@class Plan
---@field scenario string
---@field folder string
---@field axes Dimension[]
---@field count integer
---@field threads? integer of each run
---@field todo? integer[] the runs that were handed to Slurm
---@field jobs? Jobs the arrays that hold them

---Splits at commas; "\," is a comma within a value.
---@param text string
---@return string[]
local function split(text)
  local items = {}
  for item in (text:gsub("\\,", "\0") .. ","):gmatch "([^,]*)," do
    items[#items + 1] = item:gsub("\0", ",")
  end
  return items
end

---Equal ratios from `first` to `last`.
---@param first number
---@param last number
---@param count integer
---@param texts string[] to add to
local function add_logarithmic(first, last, count, texts)
  local from, to = math.log(math.abs(first), 10), math.log(math.abs(last), 10)
  for i = 0, count - 1 do
    local between = (first < 0 and -1 or 1) * 10 ^ (from + (to - from) * i / (count - 1))
    -- Twelve digits hide the round-off, so that a finer range finds the runs of a coarser one.
    texts[#texts + 1] = i == 0 and ("%.14g"):format(first)
      or i == count - 1 and ("%.14g"):format(last)
      or ("%.12g"):format(between)
  end
end

---@param name string
---@param text string "first:last", "first:last:step" or "first:last:logN"
---@param texts string[] to add to
local function expand(name, text, texts)
  local a, b, c = text:match "^([^:]*):([^:]*):?([^:]*)$"
  local first, last, step = tonumber(a or ""), tonumber(b or ""), c == "" and 1 or tonumber(c or "")
  local points = tonumber((c or ""):match "^log(%d+)$" or "")
  if not (first and last and (step or points)) then
    return session.usage_error(
      "%s=%s is not a range; write first:last, first:last:step or first:last:logN",
      name,
      text
    )
  end
  if points and (points < 2 or first == 0 or last == 0 or (first < 0) ~= (last < 0)) then
    session.usage_error("the logarithmic range %s=%s needs 2 values or more, and ends of one sign, not 0", name, text)
  end
  local count = points or step ~= 0 and ((last + 0.0 - first) / step + 1e-9) // 1 + 1 or 0
  if count < 1 or count ~= count then
    session.usage_error("the range %s=%s is empty; write first:last or first:last:step", name, text)
  elseif count + #texts > MAX_RUNS then
    session.usage_error(
      "the range %s=%s is too long: a sweep has at most %d runs",
      name,
      text,
      MAX_RUNS
    )
  end
  if points then
    return add_logarithmic(first, last, points --[[@as integer]], texts)
  end
  ---@cast step number
  for i = 0, math.tointeger(count) - 1 do
    local value = first + i * step
    value = math.abs(value) < 1e-9 * math.abs(step) and 0 or value
    texts[#texts + 1] = (math.type(value) == "integer" and "%d" or "%.14g"):format(value)
  end
end

---@param setting { name: string, text: string }
---@param declarations table<string, Declaration>
---@return Dimension
local function axis_of(setting, declarations)
  local name, texts, values, seen = setting.name, {}, {}, {}
  params.require_declared(name, declarations)
  local default = declarations[name].default
  for _, item in ipairs(split(setting.text)) do
    if type(default) == "number" and item:find ":" then
      expand(name, item, texts)
    else
      texts[#texts + 1] = item
    end
  end
  for i, text in ipairs(texts) do
    values[i] = params.read(name, text, default)
    if seen[values[i]] then
      session.usage_error("parameter '%s' has the value %s twice", name, check.show(values[i]))
    end
    seen[values[i]] = true
  end
  return { name = name, texts = texts, values = values }
end

---@param scenario string
---@param folder string
---@param settings { name: string, text: string }[]
---@param declarations table<string, Declaration>
---@return Plan
function grid.plan(scenario, folder, settings, declarations)
  local plan = { scenario = scenario, folder = folder, axes = {}, count = 1 }
  for i, setting in ipairs(settings) do
    plan.axes[i] = axis_of(setting, declarations)
    plan.count = plan.count * #plan.axes[i].texts
    if plan.count > MAX_RUNS then
      session.usage_error("that makes more than %d runs, the most that a sweep has", MAX_RUNS)
    end
  end
  return plan
end

---A name that depends on the settings alone, so that a wider sweep finds the runs of an earlier one.
---@param settings string[]
---@return string
local function folder_name(settings)
  local parts = {}
  for i, setting in ipairs(settings) do
    parts[i] = setting:gsub("[^%w_.=+-]", function(char)
      return ("%%%02X"):format(char:byte())
    end)
  end
  table.sort(parts)
  local name = table.concat(parts, ",")
  if #name <= MAX_FOLDER_NAME then
    return name == "" and "defaults" or name
  end
  return ("%s~%016x"):format(name:sub(1, MAX_FOLDER_NAME - 17), digest(name))
end

---The last parameter changes fastest.
---@param plan Plan
---@param index integer from 1
---@return string folder, string[] settings, any[] values
function grid.run(plan, index)
  local settings, values, rest = {}, {}, index - 1
  for i = #plan.axes, 1, -1 do
    local axis = plan.axes[i]
    local which = rest % #axis.texts + 1
    settings[i], values[i], rest =
      axis.name .. "=" .. axis.texts[which], axis.values[which], rest // #axis.texts
  end
  return plan.folder .. "/" .. folder_name(settings), settings, values
end

return grid
