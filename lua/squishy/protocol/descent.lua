-- One descent of the energy, in legs. The minimiser starts each leg afresh, so between two legs
-- the world and this plain table are all that there is to save.
local core = require "squishy.core"

local descent = {}

local LEG_WORK, SHORTEST_LEG, LONGEST_LEG = 1e8, 1000, 5000 -- vertices times evaluations; evaluations
local SLOW_LEGS = 20 -- times as long, for the methods that need many more evaluations
local FRUITLESS_LEGS = 3 -- in a row show that round-off allows no less

---@class Descent
---@field method "lbfgs"|"fire"|"overdamped"
---@field force_tol number
---@field max_steps integer evaluations after the first
---@field loads? boolean whether gravity, outside forces and loaded bodies count
---@field breathes? boolean whether a box that holds a pressure moves
---@field to_minimum? boolean whether a balance of forces is tried for a saddle
---@field energy_floor? number an energy below it is converged
---@field contact_tol? number forces also balance below this times the root of the contact energy
---@field trail? string the move of a like descent, or "". It is replaced by that of this one
---@field lead? number the multiple of `trail` to try first
---@field evaluations? integer this and the rest are results
---@field converged? boolean
---@field max_force? number
---@field energy? number less the work of the loads in the last leg
---@field least_force? number at the end of any leg
---@field fruitless? integer

---Goes one leg further.
---@param w World
---@param d Descent
---@return boolean over
function descent.advance(w, d)
  local leg = math.max(SHORTEST_LEG, math.min(LEG_WORK // (w.vertex_count + 1), LONGEST_LEG))
  local done = d.evaluations or 0
  leg = math.min(math.floor(leg) * (d.method == "lbfgs" and 1 or SLOW_LEGS), d.max_steps - done)
  local evaluations, fell
  d.converged, evaluations, d.max_force, d.energy, fell, d.trail = core.minimize(
    w,
    d.method,
    d.force_tol,
    leg,
    d.loads,
    d.energy_floor,
    d.contact_tol,
    d.trail,
    done == 0 and d.lead or 0,
    d.breathes,
    d.to_minimum
  )
  d.evaluations = done + evaluations
  d.fruitless = (fell or d.max_force < (d.least_force or math.huge)) and 0 or (d.fruitless or 0) + 1
  d.least_force = math.min(d.least_force or math.huge, d.max_force)
  local stalled = evaluations <= leg or d.fruitless >= FRUITLESS_LEGS
  return d.converged or stalled or d.evaluations > d.max_steps
end

return descent
