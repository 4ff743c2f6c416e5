-- Laws, their parameters, properties, bonds, junctions, budgets, fields and the fluid live in the core alone.
-- A script's userdata for one is made when it is asked for, and is the same for as long as anything holds it.
local core = require "squishy.core"
local world = require "squishy.model.world"

local handles = {
  nouns = {
    law = true,
    params = true,
    curve = true,
    property = true,
    bond = true,
    junction = true,
    budget = true,
    field = true,
    fluid = true,
  },
}

---@param w World
---@param noun string
---@param id integer
---@return any
function handles.of(w, noun, id)
  local owner, name = world.state(w), noun .. " " .. id
  owner.handles = owner.handles or setmetatable({}, { __mode = "v" })
  local handle = owner.handles[name] or core.member(w, "squishy." .. noun, id)
  owner.handles[name] = handle
  return handle
end

---Raises unless the first argument is of that class.
---@param handle any
---@param noun string
---@return World, integer id
function handles.open(handle, noun)
  local id = core.member_id(handle, "squishy." .. noun)
  return core.owner(handle), id
end

return handles
