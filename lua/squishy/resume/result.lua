-- sq.result: a run's row in a sweep. It is written at once, so that it outlives a kill.
local array = require "squishy.base.array"
local check = require "squishy.base.check"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"
local npy = require "squishy.output.npy"
local session = require "squishy.base.session"

local result = {
  FILE = ".result",
  replays = 0, -- worlds that are on the way back to their checkpoints
}

---@alias Result number|string|boolean|Array where NaN is a missing value

local MAX_VALUES = 1000000
local NUMBER = kinds.new("a finite number, or 0/0 for a missing one", function(value)
  return type(value) == "number" and math.abs(value) ~= math.huge and value or nil
end)
local SCALAR = kinds.new("a finite number, 0/0 for a missing one, a string, a boolean or an array", function(value)
  return NUMBER.accept(value) or kinds.entry.accept(value)
end)

local row = {} ---@type table<string, Result>
local earlier ---@type table<string, any>? the results so far of a run that has been resumed
local arrays_written = false -- whether result.npz holds those of `row`

---What a CSV file holds for a result.
---@param value? Result
---@return number|string|boolean
function result.field(value)
  if value == nil or value ~= value or type(value) == "table" then
    return ""
  end
  return value --[[@as number|string|boolean]]
end

---Removes result.npz if it holds the arrays of an earlier run. A scenario may write such a file itself.
local function forget_arrays()
  for _, value in pairs(files.fetch(session.folder .. "/" .. result.FILE) or {}) do
    if type(value) == "table" then
      return os.remove(session.folder .. "/result.npz")
    end
  end
end

local function write()
  local names, fields, arrays = {}, {}, {}
  for _, name in ipairs(check.names(row)) do
    local value = row[name]
    if type(value) ~= "table" then
      names[#names + 1], fields[#names + 1] = name, result.field(value)
    elseif not arrays_written then
      arrays[name] = npy.of(name, value.values, value.shape)
    end
  end
  if next(arrays) then
    npy.write(session.out "result.npz", arrays)
  elseif not arrays_written then
    forget_arrays()
  end
  arrays_written = true
  files.store(session.out(result.FILE), row)
  files.write(session.out "result.csv", csv.row(names) .. csv.row(fields))
end

---@return table<string, any>
function result.row()
  return row
end

---Removes the results of an earlier run from the output folder, unless this one has its own.
function result.forget()
  if not (earlier or next(row)) and session.has_folder() then
    forget_arrays()
    if os.remove(session.folder .. "/" .. result.FILE) then
      os.remove(session.folder .. "/result.csv")
    end
  end
end

---@param saved? table<string, any> nil for a checkpoint of version 1, which left them to the file
function result.go_on(saved)
  earlier = saved or files.fetch(session.folder .. "/" .. result.FILE) or {}
  for name, value in pairs(earlier) do
    row[name] = value
  end
  arrays_written = false
end

---Adds to the run's results.
---@param values table<string, number|string|boolean|table>
function result.add(values)
  local accepted = {} ---@type table<string, Result>
  for name, value in next, check.value("sq.result", "values", values, kinds.table) do
    if type(name) ~= "string" or name == "" then
      check.fail(
        "sq.result: every value needs a name, as in { name = value }, got %s",
        check.show(name)
      )
    end
    if type(value) ~= "table" then
      accepted[name] = check.value("sq.result", name, value, SCALAR)
    elseif kinds.text.accept(name) and name:find "^%C+$" then
      accepted[name] = array.of("sq.result", name, value, NUMBER, MAX_VALUES)
    else
      check.fail("sq.result: %s cannot name an array in an .npz", check.show(name))
    end
  end
  session.out(result.FILE)
  session.begin_work()
  for name, value in next, accepted do
    if row[name] == nil or result.replays == 0 then -- skipped work may have set it since
      arrays_written = arrays_written and type(value) ~= "table" and type(row[name]) ~= "table"
      row[name] = value
    end
  end
  write()
end

-- Under --resume, only the end of the script shows that nothing was resumed.
session.at_end(function(completed)
  if completed then
    result.forget()
  end
end)

return result
