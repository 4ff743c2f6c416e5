-- What the core reports of cells that divide, merge or split, and of bonds that break. This keeps
-- the script's userdata level with it, and then calls the listeners of world:on.
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local handles = require "squishy.model.handles"
local world = require "squishy.model.world"

local events = { names = { "divide", "merge", "split", "break" } }

---Strikes off a cell that has left the core's world.
---@param w World
---@param c Cell
function events.forget(w, c)
  core.cell_forget(c)
  world.state(w).cells[core.cell_id(c)] = nil
end

---The new cell has the old one's tag and colour, and a copy of the top level of its data.
---@param w World
---@return table arguments
local function add_offspring(w, id, new_id)
  local cells = world.state(w).cells
  local parent, new = cells[id], core.member(w, "squishy.cell", new_id)
  local old, own = core.state(parent), core.state(new)
  cells[new_id], own.tag, own.color, own.parent = new, old.tag, old.color, parent
  for key, value in next, old.data or {} do
    own.data = own.data or {}
    own.data[key] = value
  end
  return { parent, new }
end

---Each gives the listeners' arguments.
---@type table<string, fun(w: World, ...): table>
local TAKE_IN = { divide = add_offspring, split = add_offspring }

function TAKE_IN.merge(w, id, gone_id)
  local cells = world.state(w).cells
  local gone = cells[gone_id]
  drive.drop(w, gone)
  events.forget(w, gone)
  return { cells[id], gone }
end

TAKE_IN["break"] = function(w, id, other, vertex, other_vertex, wall, x, y, bond)
  local owner = world.state(w)
  local b = other > 0 and { owner.cells[other], other_vertex } or wall > 0 and { owner.walls[wall], x, y } or { x, y }
  return { handles.of(w, "bond", bond), { owner.cells[id], vertex }, b }
end

---@param w World
---@param name? string
---@return table?
local function take_in(w, name, ...)
  return name and { name = name, arguments = TAKE_IN[name](w, ...) }
end

---Call it at once after anything that may have made events.
---@param w World
---@return table? arguments of the last
function events.deliver(w)
  local list = {}
  repeat
    local event = take_in(w, core.event(w, #list + 1))
    list[#list + 1] = event
  until not event
  local schedule = world.state(w).schedule
  for _, event in ipairs(schedule and list or {}) do
    for _, listener in ipairs(schedule and schedule.listeners or {}) do
      if listener.fn and listener.event == event.name then
        listener.fn(table.unpack(event.arguments))
      end
    end
  end
  return list[1] and list[#list].arguments
end

return events
