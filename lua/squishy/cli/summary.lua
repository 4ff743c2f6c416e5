-- The mean of each result of a sweep over its seeds, with its standard error and count.
local array = require "squishy.base.array"
local check = require "squishy.base.check"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"

local summary = {}

---@alias Tally { count: integer, mean: number, squares: number }

---@class Ensemble the runs that differ only in their seeds
---@field values any[] of the other parameters
---@field scalars table<string, Tally>
---@field elements table<string, Tally> of arrays, by their labels
---@field labels string[] of those, in order

---@class Summary
---@field plan Plan
---@field ensembles Ensemble[]
---@field by_key table<string, Ensemble>
---@field names table<string, true> of the results that are numbers or booleans
local Summary = {}
Summary.__index = Summary

---Welford's update. A boolean counts as 0 or 1, and a missing value not at all.
---@param tallies table<string, Tally>
---@param name string
---@param value number|boolean
local function add_to(tallies, name, value)
  local t, x = tallies[name] or { count = 0, mean = 0.0, squares = 0.0 }, tonumber(value) or value and 1 or 0
  tallies[name] = t
  if x == x then
    local step = x - t.mean
    t.count = t.count + 1
    t.mean = t.mean + step / t.count
    t.squares = t.squares + step * (x - t.mean)
  end
end

---@param row any[]
---@param t? Tally
local function append(row, t)
  local count = t and t.count or 0
  row[#row + 1] = t and count > 0 and t.mean or ""
  row[#row + 1] = t and count > 1 and math.sqrt(t.squares / (count - 1) / count) or ""
  row[#row + 1] = count
end

---@param list any[] with an item for each parameter
---@return any[]
function Summary:without_seed(list)
  local others = {}
  for i, axis in ipairs(self.plan.axes) do
    if axis.name ~= "seed" then
      others[#others + 1] = list[i]
    end
  end
  return others
end

---@param settings string[]
---@param values any[]
---@param results table<string, Result>
function Summary:add(settings, values, results)
  local key = table.concat(self:without_seed(settings), "\0")
  local ensemble = self.by_key[key]
  if not ensemble then
    ensemble = { values = self:without_seed(values), scalars = {}, elements = {}, labels = {} }
    self.by_key[key], self.ensembles[#self.ensembles + 1] = ensemble, ensemble
  end
  for _, name in ipairs(check.names(results)) do
    local value = results[name]
    if type(value) == "table" then
      for place, element in ipairs(value.values) do
        local label = array.label(value, place)
        ensemble.labels[#ensemble.labels + 1] = not ensemble.elements[label] and label or nil
        add_to(ensemble.elements, label, element)
      end
    elseif type(value) ~= "string" then
      self.names[name] = true
      add_to(ensemble.scalars, name, value --[[@as number|boolean]])
    end
  end
end

---Writes summary.csv and, if any result is an array, summary_arrays.csv.
function Summary:write()
  local parameters, names = {}, check.names(self.names)
  for i, axis in ipairs(self:without_seed(self.plan.axes)) do
    parameters[i] = axis.name
  end
  local header, long_header = { table.unpack(parameters) }, { table.unpack(parameters) }
  for _, name in ipairs(names) do
    table.move({ name .. ".mean", name .. ".error", name .. ".count" }, 1, 3, #header + 1, header)
  end
  table.move({ "result.name", "result.mean", "result.error", "result.count" }, 1, 4, #long_header + 1, long_header)
  local wide, long = { csv.row(header) }, { csv.row(long_header) }
  for _, ensemble in ipairs(self.ensembles) do
    local row = { table.unpack(ensemble.values) }
    for _, name in ipairs(names) do
      append(row, ensemble.scalars[name])
    end
    wide[#wide + 1] = csv.row(row)
    for _, label in ipairs(ensemble.labels) do
      row = { table.unpack(ensemble.values) }
      row[#row + 1] = label
      append(row, ensemble.elements[label])
      long[#long + 1] = csv.row(row)
    end
  end
  files.write(self.plan.folder .. "/summary.csv", table.concat(wide))
  local path = self.plan.folder .. "/summary_arrays.csv"
  if long[2] then
    files.write(path, table.concat(long))
  else
    os.remove(path)
  end
end

---@param plan Plan
---@return Summary
function summary.new(plan)
  return setmetatable({ plan = plan, ensembles = {}, by_key = {}, names = {} }, Summary)
end

return summary
