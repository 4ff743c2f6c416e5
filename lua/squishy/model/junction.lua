-- Junctions between cells: world:junctions, world:junction, and a junction's properties and methods.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

local ID_BITS = 31 -- a junction's id is that of its first cell, shifted by this, plus that of its second

---@class World
local WorldReads = class.calls("world", "reads")

---@class Junction
---@field a Cell
---@field b Cell
---@field length number
---@field tension number
local JunctionReads = class.calls("junction", "reads")

local junction = {}

---@param j Junction
---@return World, integer a, integer b the ids of its cells
local function open(j)
  local w, id = handles.open(j, "junction")
  return w, id >> ID_BITS, id & (1 << ID_BITS) - 1
end

---@param j Junction
---@return string
local function describe(j)
  return ("the junction of cell %d and cell %d"):format(select(2, open(j)))
end

---@param side 1|2
---@return Property
local function cell_at(side)
  return {
    get = function(j)
      local id = select(side + 1, open(j))
      return world.state(core.owner(j)).cells[id] or check.fail("%s: cell %d has been removed", describe(j), id)
    end,
  }
end

class.define("junction", {
  a = cell_at(1),
  b = cell_at(2),
  length = { get = core.junction_length },
  tension = { kind = kinds.between(0, 1e60), get = core.junction_tension, set = core.junction_hold },
}, describe)

---The line along which the two cells touch; in a small periodic box there may be several.
---@param j Junction
---@param points integer on each
---@return number[][] lines each is its length, and then x1, y1, x2, y2 and so on
function junction.lines(j, points)
  local lines = {}
  repeat
    local line = { core.junction_trace(j, #lines + 1, points) }
    lines[#lines + 1] = line[1] and line or nil
  until not line[1]
  return lines
end

---Its ends, beside `a`, in the order that goes counter-clockwise round that cell.
---@return number x1, number y1, number x2, number y2
function JunctionReads:ends()
  local longest
  for _, line in ipairs(junction.lines(self, 2)) do
    longest = longest and longest[1] >= line[1] and longest or line
  end
  if not longest then
    check.fail("junction:ends: %s has none, as they have parted; its length is then 0", describe(self))
  end
  return longest[2], longest[3], longest[4], longest[5]
end

---A new array of the junctions, in order of `a` and then of `b`.
---@return Junction[]
function WorldReads:junctions()
  world.state(self)
  local ids, list = core.junction_ids(self), {}
  table.sort(ids)
  for i, id in ipairs(ids) do
    list[#list + 1] = id ~= ids[i - 1] and handles.of(self, "junction", id) or nil
  end
  return list
end

local CELL = kinds.new("a cell", function(value)
  return core.is(value, "squishy.cell") and value or nil
end)

---@param a Cell
---@param b Cell
---@return Junction? junction nil if they do not touch
function WorldReads:junction(a, b)
  world.state(self)
  local ids = {}
  for i, name in ipairs { "a", "b" } do
    local cell = check.value("world:junction", name, (select(i, a, b)), CELL)
    core.cell_n(cell)
    if core.owner(cell) ~= self then
      check.fail("world:junction: both cells must be in this world")
    end
    ids[i] = core.cell_id(cell)
  end
  local j = handles.of(self, "junction", math.min(ids[1], ids[2]) << ID_BITS | math.max(ids[1], ids[2]))
  return core.junction_length(j) > 0 and j or nil
end

return junction
