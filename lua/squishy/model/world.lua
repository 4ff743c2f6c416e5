-- The world: its settings and what is in it. Other modules add the rest of its methods.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local session = require "squishy.base.session"

---@class World
---@field time number
---@field steps integer
---@field cell_count integer
---@field vertex_count integer
---@field drag number
---@field data table
---@field area number set it to a number, a function of the world, or nil for the box's area
---@field integrator Integrator
local WorldReads = class.calls("world", "reads")
---@class World
local WorldChanges = class.calls("world", "changes")
---@class World
local WorldCreates = class.calls("world", "creates")

---@class WorldState what the library keeps about a world
---@field cells table<integer, Cell> by id
---@field walls table<integer, Wall> by id
---@field named_walls table<string, Wall>
---@field groups table<integer, Group> by id
---@field periodic_x boolean
---@field periodic_y boolean
---@field integrator Integrator
---@field area? number|fun(world: World): number
---@field schedule? Schedule
---@field drives? Drives
---@field edition integer rises whenever a callback or a drive is added or dropped
---@field run? Run the one in progress
---@field shearing? { stopping: boolean? } for the latest step of world:shear
---@field done? table<string|number, true> the names that `once` has had
---@field tag_numbers? table<string|number, integer> of the tags that the core must know
---@field handles? table<string, any> the laws, properties and bonds that scripts hold, by name
---@field advised_fluid? Fluid whose walls have been looked at
---@field timed_sides? table<string, fun(time: number): number> of the fluid; nil if there are none
---@field advice? Advice
---@field checkpointer? Checkpointer if it came from sq.resume
---@field attachments? Attachments likewise, or if it was made by a builder
---@field stale? string why a resumed script cannot use it
---@field style? Style that of its last picture

local world = {}

---Raises unless its argument is a world.
---@param w World
---@return WorldState
function world.state(w)
  core.time(w)
  return core.state(w)
end

---Tells a run in progress to look again at what is due.
---@param w World
function world.rescheduled(w)
  local state = world.state(w)
  state.edition = state.edition + 1
end

---@param w World
---@return number
local function area(w)
  local given = world.state(w).area
  if type(given) == "function" then
    return check.value("world.area", "the function's result", given(w), kinds.positive)
  end
  local width, height = core.box(w)
  return given or width * height
end

local area_property = class.stored(world.state, "area", kinds.either(kinds.positive, kinds.func))
area_property.get = area

class.define("world", {
  time = class.result(core.time, 1),
  steps = class.result(core.time, 2),
  cell_count = class.result(core.counts, 1),
  vertex_count = class.result(core.counts, 2),
  drag = { get = core.drag, set = core.set_drag, kind = kinds.non_negative },
  data = class.data(world.state),
  area = area_property,
  integrator = {
    get = function(w)
      return world.state(w).integrator
    end,
  },
}, function(w)
  local cells, _, fibers = core.counts(w)
  return ("world (%d cells, %stime %g)"):format(cells, fibers > 0 and fibers .. " fibres, " or "", w.time)
end)

---Gives a world from the core the state that the library keeps about it.
---@param w World
---@return World
function world.adopt(w)
  local state = world.state(w)
  state.cells, state.walls, state.named_walls, state.groups = {}, {}, {}, {}
  state.edition, state.integrator = 0, core.integrator(w)
  state.periodic_x, state.periodic_y = core.nature(w)
  return w
end

---Lets `squishy watch` look at a world.
---@param w World
function world.pulse(w)
  if session.watcher then
    session.watcher(w)
  end
end

local OPTIONS = {
  box = kinds.required(kinds.tuple(2, kinds.positive, "{Lx, Ly}, two positive numbers")),
  periodic = kinds.one_of("x", "y", "xy"),
  gravity = kinds.default(kinds.point, { 0, 0 }),
  drag = kinds.default(kinds.non_negative, 0),
  contact = kinds.default(kinds.one_of("smooth", "rough"), "smooth"),
  self_contact = kinds.default(kinds.boolean, true),
  seed = kinds.integer(0, math.maxinteger),
}

---@class WorldOptions
---@field box number[] {Lx, Ly}
---@field periodic? "x"|"y"|"xy"
---@field gravity? number[]
---@field drag? number
---@field contact? "smooth"|"rough"
---@field self_contact? boolean
---@field seed? integer

---@param options WorldOptions
---@return World
function world.new(options)
  local o = check.options("sq.world", options, OPTIONS)
  local periodic_x, periodic_y =
    o.periodic == "x" or o.periodic == "xy", o.periodic == "y" or o.periodic == "xy"
  local seed, stream = o.seed, 0
  if not seed then
    seed, stream = session.next_stream()
  end
  local w = core.world(
    o.box[1],
    o.box[2],
    periodic_x,
    periodic_y,
    o.contact == "rough",
    o.self_contact,
    seed,
    stream
  )
  core.set_gravity(w, o.gravity[1], o.gravity[2])
  core.set_drag(w, o.drag)
  world.adopt(w)
  world.pulse(w)
  return w
end

---@generic T
---@param by_id table<integer, T>
---@return T[]
local function in_order(by_id)
  local list, sorted = {}, true
  for id in pairs(by_id) do
    sorted = sorted and id > (list[#list] or 0)
    list[#list + 1] = id
  end
  if not sorted then
    table.sort(list)
  end
  for i, id in ipairs(list) do
    list[i] = by_id[id]
  end
  return list
end

---A new array of the cells and the fibres together, in order of creation.
---@param w World
---@return Cell[]
function world.outlines(w)
  return in_order(world.state(w).cells)
end

---@param w World
---@param what string
---@param fibers boolean
---@param tag? string|number
---@return Cell[]
local function select_cells(w, what, fibers, tag)
  local all, mixed, chosen = world.outlines(w), select(3, core.counts(w)) > 0, {}
  if tag ~= nil then
    check.value(what, "tag", tag, kinds.tag)
  elseif not mixed then
    return fibers and chosen or all
  end
  for _, cell in ipairs(all) do
    local wanted = (mixed and core.cell_nature(cell)) == fibers and (tag == nil or cell.tag == tag)
    chosen[#chosen + 1] = wanted and cell or nil
  end
  return chosen
end

---A new array of the cells, or of those with a tag, in order of creation.
---@param tag? string|number
---@return Cell[]
function WorldReads:cells(tag)
  return select_cells(self, "world:cells", false, tag)
end

---The same for the fibres.
---@param tag? string|number
---@return Cell[]
function WorldReads:fibers(tag)
  return select_cells(self, "world:fibers", true, tag)
end

---A new array of the walls, in order of creation.
---@return Wall[]
function WorldReads:walls()
  return in_order(world.state(self).walls)
end

---@param id integer
---@return Cell? cell nil if there is none
function WorldReads:cell(id)
  return world.state(self).cells[check.value("world:cell", "id", id, kinds.count)]
end

---@param name string
---@return Wall? wall nil if there is none
function WorldReads:wall(name)
  return world.state(self).named_walls[check.value("world:wall", "name", name, kinds.string)]
end

---@param gx number
---@param gy number
function WorldChanges:set_gravity(gx, gy)
  world.state(self)
  core.set_gravity(self, kinds.pair("world:set_gravity", "gx", gx, "gy", gy))
end

---The next number of the world's own stream, in [0, 1).
---@return number
function WorldCreates:random()
  return core.random(self)
end

---@return number Lx, number Ly, number shear
function WorldReads:box()
  return core.box(self)
end

---@return number x0, number y0, number x1, number y1
function WorldReads:bounds()
  return core.bounds(self)
end

---Grows every cell about its own centre.
---@param factor number
function WorldChanges:scale_cells(factor)
  world.state(self)
  core.scale_cells(self, check.value("world:scale_cells", "factor", factor, kinds.positive))
end

return world
