-- world:budget: where the energy comes from, and where it goes.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local handles = require "squishy.model.handles"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")
---@class World
local WorldReads = class.calls("world", "reads")

---@class Budget
---@field alive boolean
local BudgetReads = class.calls("budget", "reads")
---@class Budget
local BudgetChanges = class.calls("budget", "changes")

local budget = {}

class.define("budget", { alive = { get = core.budget_alive } }, function(handle)
  return handle.alive and "an energy budget" or "an energy budget (removed)"
end)

---Begins to count.
---@return Budget
function WorldCreates:budget()
  world.state(self)
  return handles.of(self, "budget", core.add_budget(self))
end

---A new array of those that are counting, from the oldest.
---@return Budget[]
function WorldReads:budgets()
  world.state(self)
  local list = {}
  for i, id in ipairs(core.budget_ids(self)) do
    list[i] = handles.of(self, "budget", id)
  end
  return list
end

---@class Totals
---@field work table<string, number> done on the cells
---@field heat table<string, number> lost by them
---@field stored number the change in their energy
---@field error number the work, less the heat and what is stored

---@param entries table<string, number>
---@return number
local function sum(entries)
  local total = 0
  for _, name in ipairs(check.names(entries)) do
    total = total + entries[name]
  end
  return total
end

---@return Totals
function BudgetReads:totals()
  local work, heat, stored = core.budget_totals(self)
  local left_over = sum(work) - sum(heat) - stored
  work, heat = check.strict(work, "a budget's work"), check.strict(heat, "a budget's heat")
  return check.strict({ work = work, heat = heat, stored = stored, error = left_over }, "the table from budget:totals")
end

---Stops counting.
function BudgetChanges:remove()
  core.budget_remove(self)
end

---The columns of a log that a budget has, such as "work_walls".
---@param handle Budget
---@return { name: string, measure: fun(w: World, row: table): number }[]
function budget.columns(handle)
  local columns, names = {}, { core.budget_names() }
  local function add(name, part, entry)
    columns[#columns + 1] = {
      name = name,
      measure = function(_, row)
        row[handle] = row[handle] or handle:totals()
        return entry and row[handle][part][entry] or row[handle][part]
      end,
    }
  end
  for k, part in ipairs { "work", "heat" } do
    for _, entry in ipairs(names[k]) do
      add(part .. "_" .. entry, part, entry)
    end
  end
  add("stored", "stored")
  add("error", "error")
  return columns
end

return budget
