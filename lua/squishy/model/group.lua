-- Rigid bodies of cells and walls: world:group and cell:move.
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
  local walls = g.alive and #g:walls() > 0 and (", %d walls"):format(#g:walls()) or ""
  return core.state(g).label .. (g.alive and (" (%d cells%s)"):format(#g:cells(), walls) or " (removed)")
end)

local MEMBER = kinds.either(kinds.cell, kinds.object("squishy.wall", "a wall"))
local MEMBERS = kinds.list(MEMBER, 1, 100000000, "cells and walls")

---@param given any
---@return (Cell|Wall)[] members, number[] pivot empty if there is none
local function members_of(given)
  local list, pivot = given, {}
  if type(given) == "table" and rawget(given, "pivot") ~= nil then
    list, pivot = {}, check.value("world:group", "pivot", given.pivot, kinds.point)
    for key, value in next, given do
      list[key] = value
    end
    list.pivot = nil
  end
  return check.value("world:group", "members", list, MEMBERS), pivot
end

---Holds cells and walls still and rigid, as one body that can be moved or loaded.
---@param members { [integer]: Cell|Wall, pivot?: number[] } the pivot is by default their centre
---@return Group
function WorldCreates:group(members)
  world.state(self)
  local list, pivot = members_of(members)
  local ids, walls, seen = {}, {}, {}
  for _, member in ipairs(list) do
    local is_cell = core.is(member, "squishy.cell")
    local trouble = core.owner(member) ~= self and "belongs to another world"
      or not member.alive and "has been removed"
      or seen[member] and "is in the list twice"
      or drive.any(member, move) and "has a motion of its own; drop that first, with move(nil)"
    if trouble then
      check.fail("world:group: %s %s", is_cell and "cell " .. member.id or core.state(member).label, trouble)
    end
    seen[member] = true
    table.insert(is_cell and ids or walls, is_cell and member.id or (core.wall_id(member --[[@as Wall]])))
  end
  local group = core.add_group(self, ids, nil, walls, pivot[1], pivot[2])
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

---A new array of the group's walls, in order of creation.
---@return Wall[]
function GroupReads:walls()
  local id, walls = core.group_id(self), {}
  body.state(self)
  for _, wall in ipairs(core.owner(self):walls()) do
    walls[#walls + 1] = select(6, core.wall_surface(wall)) == id and wall or nil
  end
  return walls
end

---Lets the cells and walls go, at rest.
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
