-- world:save, sq.load and world:clone. The core carries the physics; this adds what the library and
-- the scenario keep in Lua.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local codec = require "squishy.base.codec"
local color = require "squishy.base.color"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local handles = require "squishy.model.handles"
local kinds = require "squishy.base.kinds"
local session = require "squishy.base.session"
local wall = require "squishy.model.wall"
local world = require "squishy.model.world"

---@class World
local WorldWrites = class.calls("world", "writes")
---@class World
local WorldReads = class.calls("world", "reads")

local checkpoint = {}

local ID = kinds.integer(1, 0x7FFFFFFF)
local PAIR = kinds.integer(1 << 31, (1 << 62) - 1) -- a junction's id holds those of two cells

---What is kept of the state of a world and of each kind of member.
---@type table<string, table<string, Kind>>
local KEPT = {
  world = {
    data = kinds.table,
    done = kinds.table,
    tag_numbers = kinds.table,
    area = kinds.either(kinds.positive, kinds.func),
  },
  cell = { data = kinds.table, tag = kinds.tag, color = color.kind, parent = kinds.cell },
  wall = {
    data = kinds.table,
    name = kinds.string,
    color = color.kind,
    closed = kinds.boolean,
    form = kinds.required(kinds.one_of("line", "polyline", "rounded", "arc", "curve")),
  },
  group = { data = kinds.table, ids = kinds.required(kinds.list(ID, 0, 0x7FFFFFFF, "ids")) },
}

local MEMBERS = { "cell", "wall", "group" }

---@param object any
---@param noun string
---@param empty? boolean whether to keep an empty `data` table
---@return table? entry nil if there is nothing to keep
local function entry_of(object, noun, empty)
  local own, entry = core.state(object, true), nil
  for name in pairs(own and KEPT[noun] or {}) do
    if own[name] ~= nil and not (name == "data" and not empty and next(own.data) == nil) then
      entry = entry or {}
      entry[name] = own[name]
    end
  end
  return entry
end

---@param w World
---@param empty? boolean
---@return table
local function gather(w, empty)
  local owner, state = world.state(w), { world = entry_of(w, "world", empty) or {} }
  for _, noun in ipairs(MEMBERS) do
    state[noun] = {}
    for id, member in pairs(owner[noun .. "s"]) do
      state[noun][id] = entry_of(member, noun, empty)
    end
  end
  return state
end

---Calls `visit` with each table that a world or a member saves, and with where it is held.
---@param w World
---@param visit fun(value: table, holder: table, name: string)
function checkpoint.each_table(w, visit)
  local owner = world.state(w)
  for noun, kept in pairs(KEPT) do
    for _, object in pairs(noun == "world" and { w } or owner[noun .. "s"]) do
      local own = core.state(object, true)
      for name in pairs(own and kept or {}) do
        if type(own[name]) == "table" then
          visit(own[name], own, name)
        end
      end
    end
  end
end

---A world and its members have names such as "cell 12", by which `data` can refer to them.
---@param w World
---@param value any
---@return string?
function checkpoint.name_of(w, value)
  if value == w then
    return "world"
  end
  for noun in pairs(handles.nouns) do
    if core.is(value, "squishy." .. noun) and core.owner(value) == w then
      return ("%s %d"):format(noun, select(2, handles.open(value, noun)))
    end
  end
  for _, noun in ipairs(MEMBERS) do
    if core.is(value, "squishy." .. noun) and core.owner(value) == w then
      return ("%s %d"):format(noun, core[noun .. "_id"](value))
    end
  end
end

---The one userdata of that name, though the member may have been removed. Raises if it is no name.
---@param w World
---@param name string
---@return any
function checkpoint.named(w, name)
  if name == "world" then
    return w
  end
  local owner, noun, number = world.state(w), name:match "^(%a+) (%d+)$"
  local id = assert((noun == "junction" and PAIR or ID).accept(tonumber(number)))
  if handles.nouns[noun] then
    return handles.of(w, noun, id)
  end
  local own = core.state(w)
  own.unlisted = own.unlisted or {}
  local member = owner[noun .. "s"][id] or own.unlisted[name]
  if not member then
    member = core.member(w, "squishy." .. noun, noun == "cell" and -id or id)
    own.unlisted[name], core.state(member).label = member, name
  end
  return member
end

---@param path any[] from the table that `gather` makes
---@return string
local function describe_path(path)
  local first = path[1] == "world" and 2 or 3
  local text = first == 2 and "world" or ("%s %s's "):format(path[1], path[2])
  for i = first, math.min(#path, first + 12) do
    local key = path[i]
    local named = type(key) == "string" and key:find "^[%a_][%w_]*$"
    text = text
      .. (named and (i == 3 and first == 3 and "" or ".") .. key or ("[" .. check.show(key) .. "]"))
  end
  return #path > first + 12 and text .. "..." or text
end

---@param w World
---@param what string
---@param state table
---@param opaque? any[] takes what cannot be encoded, in place of an error
---@return string
local function encode(w, what, state, opaque)
  local bytes, refusal = codec.encode(state, function(value)
    local name = checkpoint.name_of(w, value)
    if opaque and not name then
      opaque[#opaque + 1] = value
      return "opaque " .. #opaque
    end
    return name
  end)
  if refusal then
    check.fail(
      "%s: %s cannot be saved, because it %s; data may hold numbers, strings, booleans, plain tables "
        .. "and the world's own cells, walls, groups, laws and bonds",
      what,
      describe_path(refusal.path),
      refusal.reason
    )
  end
  return bytes --[[@as string]]
end

---The Lua side of a world, as it is saved.
---@param w World
---@param what string
---@param progress? table what sq.resume adds
---@return string
function checkpoint.script_state(w, what, progress)
  local state = gather(w, progress ~= nil)
  state.progress = progress
  state.world.area = type(state.world.area) == "number" and state.world.area or nil
  return encode(w, what, state)
end

---@param object any
---@param noun string
---@param entry any
local function restore_entry(object, noun, entry)
  for name, kind in pairs(KEPT[noun]) do
    local value = entry[name]
    if value ~= nil or kind.required then
      assert(kind.accept(value) ~= nil)
      core.state(object)[name] = value
    end
  end
end

---Makes the userdata of a new world's members, and gives them their state. Raises if it is wrong.
---@param w World
---@param bytes string
---@param opaque any[]
---@return table state
local function restore(w, bytes, opaque)
  local owner, all = world.state(world.adopt(w)), {}
  for i, ids in ipairs { core.ids(w) } do
    local noun = MEMBERS[i]
    all[noun] = noun == "cell" and owner.cells or {}
    for _, id in ipairs(ids) do
      all[noun][id] = core.member(w, "squishy." .. noun, id)
    end
  end
  local state = codec.decode(bytes, function(name)
    local noun, number = name:match "^(%a+) (%d+)$"
    local id = ID.accept(tonumber(number or ""))
    if noun == "opaque" then
      return opaque[id]
    end
    return all[noun] and all[noun][id] or checkpoint.named(w, name)
  end)
  restore_entry(w, "world", state.world)
  for id, entry in pairs(state.cell) do
    restore_entry(assert(all.cell[id]), "cell", entry)
  end
  for id, member in pairs(all.wall) do
    restore_entry(member, "wall", state.wall[id])
    local own = core.state(member)
    own.form = own.form == "rounded" and "polyline" or own.form -- up to 1.0, its arcs were among its points
    assert((own.form == "curve") == (core.curve_symbol(member, 1) ~= nil))
    assert((own.form == "arc" or own.form == "curve") == (core.wall_path(member)[1] == nil))
    wall.register(member)
  end
  for id, member in pairs(all.group) do
    if state.group[id] then -- the others hold one cell for its `move`
      restore_entry(member, "group", state.group[id])
      owner.groups[id], core.state(member).label = member, "group " .. id
    end
  end
  return state
end

---Motions are functions, and so not state: what was following one comes to rest.
---@param w World
function checkpoint.release_motions(w)
  local owner, _, walls, groups = world.state(w), core.ids(w)
  for i = 1, #walls + #groups do
    local id = groups[i - #walls]
    local body = not id and owner.walls[walls[i]] or owner.groups[id]
    if not body then
      core.group_remove(core.member(w, "squishy.group", id))
    elseif core.body_is_steered(body) then
      core.body_steer(body)
    end
    if not id then
      core.wall_keep_shape(body --[[@as Wall]])
    end
  end
end

---@param w World?
---@param bytes string
---@return World? world, any progress_or_reason
local function complete(w, bytes)
  if not w then
    return nil, bytes
  end
  local ok, state = pcall(restore, w, bytes, {})
  if not ok then
    return nil, "it is damaged: its names and data tables do not add up"
  end
  return w, state.progress
end

---Loads a world with its motions still in place.
---@param path string
---@return World? world, any progress_or_reason
function checkpoint.read(path)
  disk.on_use(path, "r")
  return complete(core.load(path))
end

---The bytes of a file that world:save would write.
---@param w World
---@return string
function checkpoint.pack(w)
  return core.pack(w, checkpoint.script_state(w, "sq.resume"))
end

---@param bytes string
---@return World
function checkpoint.unpack(bytes)
  return (assert(complete(core.unpack(bytes))))
end

---@param path string
---@return World
function checkpoint.load(path)
  local w, reason = checkpoint.read(check.value("sq.load", "path", path, kinds.path))
  if not w then
    check.fail("cannot load '%s': %s", path, reason)
  end
  ---@cast w World
  checkpoint.release_motions(w)
  return w
end

---Saves all of the world's state. An older file is replaced once the new one is on the disk.
---@param path string
function WorldWrites:save(path)
  world.state(self)
  check.value("world:save", "path", path, kinds.path)
  local bytes = checkpoint.script_state(self, "world:save")
  session.begin_work()
  core.save(self, path, bytes)
  session.note_output(path, "checkpoint").count = 1
end

---A copy with all of the world's state, but with none of its callbacks, motions or recorders.
---@param w World
---@param with_data boolean
---@return World
function checkpoint.clone(w, with_data)
  local state, opaque = gather(w), {}
  for _, entries in
    ipairs(with_data and {} or { { state.world }, state.cell, state.wall, state.group })
  do
    for _, entry in pairs(entries) do
      entry.data = nil
    end
  end
  local bytes, copy = encode(w, "world:clone", state, opaque), core.clone(w)
  restore(copy, bytes, opaque)
  checkpoint.release_motions(copy)
  return copy
end

---@return World
function WorldReads:clone()
  return checkpoint.clone(self, true)
end

return checkpoint
