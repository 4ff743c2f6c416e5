-- sq.write: a user's own columns and grids, as .csv or .npz.
local array = require "squishy.base.array"
local check = require "squishy.base.check"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"
local npy = require "squishy.output.npy"
local recorder = require "squishy.output.recorder"
local session = require "squishy.base.session"

local MAX_VALUES = 100000000

---@param data table
---@return Array[] arrays in the order given, or else of their names
local function arrays_of(data)
  local arrays, seen, listed = {}, {}, kinds.length(data)
  local function add(name, value)
    if not kinds.text.accept(name) or not name:find "^%C+$" or seen[name] then
      check.fail("sq.write: each column needs a name of its own, got %s", check.show(name))
    end
    seen[name], arrays[#arrays + 1] = true, array.of("sq.write", name, value, kinds.entry, MAX_VALUES)
  end
  for key, item in next, data do
    if listed and (kinds.length(item) ~= 2 or type(item[1]) ~= "string") or not listed and type(key) ~= "string" then
      check.fail 'sq.write: name each column, as in { x = {...}, y = {...} } or { { "x", {...} }, ... }'
    end
  end
  for i, name in ipairs(listed and data or check.names(data)) do
    if listed then
      add(data[i][1], data[i][2])
    else
      add(name, data[name])
    end
  end
  return arrays[1] and arrays or check.fail "sq.write: the table is empty"
end

---Beside grids, the lists `x` and `y` are the places of their columns and of their rows.
---@param entry Array
---@param shape integer[] of the largest
---@return fun(row: integer): any
local function csv_column(entry, shape)
  local values, own = entry.values, table.concat(entry.shape, " by ")
  local axis = #shape == 2 and #entry.shape == 1 and ({ y = 1, x = 2 })[entry.name]
  if axis and #values == shape[axis] then
    return function(row)
      return values[1 + (axis == 1 and (row - 1) // shape[2] or (row - 1) % shape[2])]
    end
  elseif own ~= "" and own ~= table.concat(shape, " by ") then
    check.fail(
      "sq.write: %s has %s values where another has %s, which only an .npz can hold",
      check.quote(entry.name),
      own,
      table.concat(shape, " by ")
    )
  end
  return function(row)
    return values[own == "" and 1 or row]
  end
end

---@param arrays Array[]
---@return string
local function csv_text(arrays)
  local largest, names, readers = arrays[1], {}, {}
  for _, entry in ipairs(arrays) do
    largest = #entry.shape > #largest.shape and entry or largest
  end
  for k, entry in ipairs(arrays) do
    names[k], readers[k] = entry.name, csv_column(entry, largest.shape)
  end
  local lines, row = { csv.row(names) }, {}
  for i = 1, #largest.values do
    for k, read in ipairs(readers) do
      row[k] = read(i)
    end
    lines[i + 1] = csv.row(row)
  end
  return table.concat(lines)
end

---@param path string
---@param data table<string, any>|[string, any][]
return function(path, data)
  local extension = files.extension(check.value("sq.write", "path", path, kinds.path))
  if extension ~= ".csv" and extension ~= ".npz" then
    check.fail("sq.write: 'path' must end in .csv or .npz, got %s", check.show(path))
  end
  local arrays = arrays_of(check.value("sq.write", "table", data, kinds.table))
  if extension == ".csv" then
    recorder.write_text(path, csv_text(arrays))
  else
    local encoded = {}
    for _, a in ipairs(arrays) do
      encoded[a.name] = npy.of("sq.write: " .. check.quote(a.name), a.values, a.shape)
    end
    npy.write(path, encoded)
  end
  session.note_output(path, "table").count = 1
end
