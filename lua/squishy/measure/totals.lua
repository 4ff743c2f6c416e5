-- Measurements of a whole world, and the cells' shares of them. None of them changes its trajectory.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

---@class World
local WorldReads = class.calls("world", "reads")
---@class Cell
local CellReads = class.calls("cell", "reads")

---@class Energy
---@field [string] number the energy of each force term, such as edge or contact
---@field gravity number
---@field potential number all of the above
---@field kinetic number
---@field total number

---@return Energy
function WorldReads:energy()
  local terms, gravity, kinetic = core.energy(self)
  local e = { potential = 0.0, gravity = gravity, kinetic = kinetic }
  for i, name in ipairs(core.energy_names(self)) do
    e[name], e.potential = (e[name] or 0) + terms[i], e.potential + terms[i]
  end
  e.potential = e.potential + e.gravity
  e.total = e.potential + e.kinetic
  return check.strict(e, "the table from world:energy")
end

local STRESS = { kinetic = kinds.boolean }

---The virial of every term but gravity, over `world.area`. Tension is positive.
---@param options? { kinetic?: boolean }
---@return number xx, number yy, number xy
function WorldReads:stress(options)
  world.state(self)
  local xx, yy, xy = core.virial(self, check.options("world:stress", options, STRESS).kinetic)
  local area = self.area
  return xx / area, yy / area, xy / area
end

---The cell's share of that virial, over its own area.
---@param options? { kinetic?: boolean }
---@return number xx, number yy, number xy
function CellReads:stress(options)
  if options == nil then
    return core.cell_stress(self)
  end
  return core.cell_stress(self, check.options("cell:stress", options, STRESS).kinetic)
end

---The mean of r r over the cell's area, with r measured from its centroid.
---@return number xx, number yy, number xy
function CellReads:shape_tensor()
  return core.cell_shape_tensor(self)
end

---@return number
function WorldReads:pressure()
  world.state(self)
  local xx, yy = self:stress()
  return 0 - (xx + yy) / 2
end

---The largest net force on a vertex, with gravity and outside forces.
---@return number
function WorldReads:max_force()
  return core.max_force(self)
end

local COVER = { skin = kinds.default(kinds.boolean, true) }

---@param options? { skin?: boolean }
---@return number
function WorldReads:packing_fraction(options)
  world.state(self)
  return core.covered_area(self, check.options("world:packing_fraction", options, COVER).skin)
    / self.area
end

---@class Contact
---@field a Cell
---@field b Cell|Wall
---@field kind "cell"|"wall" what b is
---@field x number
---@field y number
---@field fx number on a
---@field fy number
---@field normal number
---@field tangential number

---One entry for each touching pair.
---@return Contact[]
function WorldReads:contacts()
  local owner, contacts = world.state(self), {}
  for i = 1, core.find_contacts(self) do
    local a, b, is_wall, x, y, fx, fy, normal, tangential = core.contact(self, i)
    contacts[i] = {
      a = owner.cells[a],
      b = is_wall and owner.walls[b] or owner.cells[b],
      kind = is_wall and "wall" or "cell",
      x = x,
      y = y,
      fx = fx,
      fy = fy,
      normal = normal,
      tangential = tangential,
    }
  end
  return contacts
end

return true
