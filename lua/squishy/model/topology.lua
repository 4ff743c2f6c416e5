-- Changing which cells there are, and which vertices they have: divide, merge, resample and remove.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local events = require "squishy.model.events"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

---@class Cell
local CellReads = class.calls("cell", "reads")
---@class Cell
local CellChanges = class.calls("cell", "changes")
---@class Cell
local CellCreates = class.calls("cell", "creates")

---A new array of the cells and fibres that have this one for their host, in order of creation.
---@return Cell[]
function CellReads:contents()
  local ids, all, list = core.cell_contents(self), world.state(core.owner(self)).cells, {}
  for i = #ids, 1, -1 do
    list[#list + 1] = all[ids[i]]
  end
  return list
end

local DIVIDE = {
  axis = kinds.either(kinds.number, kinds.direction),
}

---Cuts the cell in two through its centre. This one goes on as a daughter.
---@param options? { axis?: number|number[] } the direction of the cut; by default, across the long axis
---@return Cell new, Cell this
function CellCreates:divide(options)
  core.cell_n(self)
  local axis = check.options("cell:divide", options, DIVIDE).axis
  axis = type(axis) == "number" and { math.cos(axis), math.sin(axis) } or axis or { 0, 0 }
  local length = math.max(math.sqrt(axis[1] ^ 2 + axis[2] ^ 2), 1e-300)
  core.cell_divide(self, axis[1] / length, axis[2] / length)
  return assert(events.deliver(core.owner(self)))[2], self
end

---Takes in another cell that it touches, which is then gone.
---@param other Cell
---@return Cell this
function CellCreates:merge(other)
  core.cell_n(self)
  if core.owner(check.value("cell:merge", "other", other, kinds.cell)) ~= core.owner(self) then
    check.fail "cell:merge: both cells must be in one world"
  end
  core.cell_merge(self, other)
  events.deliver(core.owner(self))
  return self
end

---Gives the outline n vertices, evenly spread.
---@param n integer
function CellChanges:resample(n)
  core.cell_n(self)
  core.cell_resample(self, check.value("cell:resample", "n", n, kinds.integer(3, 4096)))
end

---Takes it out of the world, with its contents.
function CellChanges:remove()
  core.cell_n(self)
  local w, leaving = core.owner(self), { self }
  for _, c in ipairs(leaving) do -- the list grows as this goes on
    drive.drop(w, c)
    for _, id in ipairs(core.cell_contents(c)) do
      leaving[#leaving + 1] = world.state(w).cells[id]
    end
  end
  core.cell_remove(self)
  for _, c in ipairs(leaving) do
    events.forget(w, c)
  end
end

return true
