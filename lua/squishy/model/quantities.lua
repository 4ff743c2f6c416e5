-- The numbers that every cell has, from the engine's table in src/model/quantity.h.
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

---@class Quantity
---@field row integer
---@field kind Kind
---@field initial number
---@field option_of { material: boolean, shell: boolean, droplet: boolean, tissue: boolean }

local quantities = {} ---@type table<string, Quantity> by name

for row = 0, math.maxinteger do
  local name, least, most, initial, material, shell, droplet, tissue = core.quantity(row)
  if not name then
    break
  end
  quantities[name] = {
    row = row,
    kind = kinds.between(least, most),
    initial = initial,
    option_of = { material = material, shell = shell, droplet = droplet, tissue = tissue },
  }
end

return quantities
