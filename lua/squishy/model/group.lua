-- Driven cells: world:group and cell:move.
local body = require "squishy.model.body"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local kinds = require "squishy.base.kinds"
local move = require "squishy.model.move"
local world = require "squishy.model.world"

---@class World
local WorldCreates = class.calls("world", "creates")

---@class Cell
local CellAttaches = class.calls("cell", "attaches")

---@class Group: Body
local GroupReads = class.calls("group", "reads")
---@class Group
local GroupChanges = class.calls("group", "changes")

class.define("group", {
  alive = class.result(core.group_id, 2),
  data = class.data(body.state),
}, function(g)
  return core.state(g).label .. (g.alive and (" (%d cells)"):format(#g:cells()) or " (removed)")
end)

local CELLS = kinds.list(kinds.cell, 1, 100000000, "cells")

---Holds cells still and rigid, as one body that can be moved or loaded. Its pivot is their centre.
---@param cells Cell[]
---@return Group
function WorldCreates:group(cells)
  world.state(self)
  local ids, seen = {}, {}
  for i, c in ipairs(check.value("world:group", "cells", cells, CELLS)) do
    local trouble = core.owner(c) ~= self and "belongs to another world"
      or not c.alive and "has been removed"
      or seen[c] and "is in the list twice"
      or drive.any(c) and "has a motion of its own; drop that first, with move(nil)"
    if trouble then
      check.fail("world:group: cell %d %s", c.id, trouble)
    end
    ids[i], seen[c] = c.id, true
  end
  local group = core.add_group(self, ids)
  local own, id = core.state(group), core.group_id(group)
  own.label, own.ids = "group " .. id, ids
  world.state(self).groups[id] = group
  return group
end

---A new array of the group's cells, less any that have been removed.
---@return Cell[]
function GroupReads:cells()
  core.group_id(self)
  local ids, all, cells = body.state(self).ids, world.state(core.owner(self)).cells, {}
  for _, id in ipairs(ids) do
    cells[#cells + 1] = all[id]
  end
  return cells
end

---Lets the cells go, at rest.
function GroupChanges:remove()
  local id = core.group_id(self)
  drive.drop(core.owner(self), self)
  core.group_remove(self)
  world.state(core.owner(self)).groups[id] = nil
end

---Like a wall's `move`, about the cell's centre. The cell is rigid meanwhile, and then let go at rest.
---@param motion Motion?
---@param timing? MoveTiming
function CellAttaches:move(motion, timing)
  local held_by = core.cell_group(self)
  local group = world.state(core.owner(self)).groups[held_by]
  if group and motion ~= nil then
    check.fail(
      "cell:move: cell %d is in group %d; move the group, or remove() it first",
      self.id,
      held_by
    )
  end
  drive.attach(core.owner(self), self, "cell " .. self.id, move, motion, timing)
end

return true
