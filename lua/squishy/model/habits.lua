-- The options `remesh`, `coalesce_after` and `pinch_off`, which materials and cells both have.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

local habits = {}

local RANGE = kinds.tuple(2, kinds.positive, "", function(range)
  return range[1] < range[2]
end)

---@type table<string, Kind>
habits.kinds = {
  remesh = kinds.new("{shortest, longest}, two lengths of edges with 0 < shortest < longest", function(value)
    local named = type(value) == "table" and rawget(value, "shortest") and #check.names(value) == 2 and not value[1]
    return RANGE.accept(named and { value.shortest, rawget(value, "longest") } or value)
  end),
  coalesce_after = kinds.non_negative,
  pinch_off = kinds.boolean,
}

---As the core takes them.
---@param o table<string, any> checked
---@return number shortest, number longest, number? coalesce_after, boolean? pinch_off
function habits.flatten(o)
  local range = o.remesh or { 0, 0 }
  return range[1], range[2], o.coalesce_after, o.pinch_off
end

---@param c Cell
---@return table<string, any>
local function of_cell(c)
  local shortest, longest, coalesce_after, pinch_off = core.cell_habits(c)
  return {
    remesh = longest > 0 and { shortest, longest } or nil,
    coalesce_after = coalesce_after,
    pinch_off = pinch_off,
  }
end

---@type table<string, Property> of cells
habits.properties = {}
for name, kind in pairs(habits.kinds) do
  habits.properties[name] = {
    kind = kind,
    clearable = true,
    get = function(c)
      return of_cell(c)[name]
    end,
    set = function(c, value)
      local own = of_cell(c)
      if value and name ~= "remesh" and not select(5, core.cell_habits(c)) then
        check.fail("cell %d is no drop, so it has no '%s'; make it of a sq.droplet", c.id, name)
      end
      own[name] = value
      core.cell_set_habits(c, habits.flatten(own))
    end,
  }
end

return habits
