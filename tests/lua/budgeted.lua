-- Loaded ahead of a scenario: gives each world a budget at its first run, and prints the worst of them at the end.
local sq = require "squishy"
local combined = require "combined"

local methods = debug.getmetatable(sq.world { box = { 1, 1 } })
local index, budgets = methods.__index, {}

local function run(world, options)
  budgets[world] = budgets[world] or world:budget()
  return index(world, "run")(world, options)
end

function methods.__index(world, key) return key == "run" and run or index(world, key) end

return function()
  local worst
  for _, budget in pairs(budgets) do
    local totals = budget:totals()
    worst = worst and combined.imbalance(worst) > combined.imbalance(totals, 1e-300) and worst or totals
  end
  local part = worst and combined.imbalance(worst, 1e-300) or 0
  print(("\nbudget %.3g %s"):format(part, worst and combined.describe(worst) or "it has no run"))
end
