-- world:log: numbers against time, as CSV.
local budget = require "squishy.measure.budget"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"
local recorder = require "squishy.output.recorder"
local world = require "squishy.model.world"

---@class World
local WorldAttaches = class.calls("world", "attaches")

---`row` lets the columns of one row share a measurement.
---@type table<string, fun(w: World, row: table): number>
local NAMED = {
  time = function(w)
    return w.time
  end,
  steps = function(w)
    return w.steps
  end,
  pressure = function(w)
    return w:pressure()
  end,
  packing_fraction = function(w)
    return w:packing_fraction()
  end,
}
for position, name in ipairs { "xx", "yy", "xy" } do
  NAMED[name] = function(w)
    return (select(position, w:stress()))
  end
end

---@param w World
---@return table<string, fun(w: World, row: table): number>
local function named_columns(w)
  local named = {}
  for _, names in ipairs { core.energy_names(w), { "gravity", "potential", "kinetic", "total" } } do
    for _, name in ipairs(names) do
      named[name] = function(_, row)
        row.energy = row.energy or w:energy()
        return row.energy[name]
      end
    end
  end
  for name, measure in pairs(NAMED) do
    named[name] = measure
  end
  return named
end

---@param w World
---@return table<string, Kind>
local function options_for(w)
  local named = named_columns(w)
  local NAME = kinds.one_of(table.unpack(check.names(named)))
  local COLUMN = kinds.new(NAME.expects .. ', a budget of this world, or { "name", function }', function(column)
    if core.is(column, "squishy.budget") then
      return core.owner(column) == w and { several = budget.columns(column) } or nil
    elseif kinds.length(column) == 2 and type(column[1]) == "string" and type(column[2]) == "function" then
      local fn = column[2]
      return {
        name = column[1],
        measure = function()
          return fn(w)
        end,
      }
    end
    local name, instead = NAME.accept(column)
    return name and { name = name, measure = named[name] }, instead
  end)
  local columns = kinds.list(COLUMN, 1, 10000, "columns")
  return {
    every = kinds.positive,
    columns = kinds.default(columns, { "time", "kinetic", "potential", "total" }),
  }
end

---@class LogOptions
---@field every? number the time between rows; without it, only capture() writes one
---@field columns? (string|Budget|[string, fun(world: World): number])[]

---@param path string
---@param options? LogOptions
---@return Recorder
function WorldAttaches:log(path, options)
  world.state(self)
  if files.extension(check.value("world:log", "path", path, kinds.path)) == ".npz" then
    check.fail "world:log writes only CSV; for an .npz, gather the numbers in lists and give them to sq.write"
  end
  local o = check.options("world:log", options, options_for(self))
  local names, columns = {}, {}
  for _, column in ipairs(o.columns) do
    local own = column.several or { column }
    table.move(own, 1, #own, #columns + 1, columns)
  end
  for i, column in ipairs(columns) do
    names[i] = column.name
  end
  return recorder.start(self, path, o.every, {
    unit = "row",
    grows = path,
    write = function(recording)
      local values, shared = {}, {}
      for i, column in ipairs(columns) do
        local value = column.measure(self, shared)
        if kinds.entry.accept(value) == nil then
          check.fail(
            "world:log: at time %g, column %s must be %s, got %s",
            self.time,
            check.quote(column.name),
            kinds.entry.expects,
            check.show(value)
          )
        end
        values[i] = value
      end
      recording:append((recording.count == 0 and csv.row(names) or "") .. csv.row(values))
    end,
    finish = function(recording)
      if recording.count == 0 then
        recording:append(csv.row(names))
      end
    end,
  })
end

return true
