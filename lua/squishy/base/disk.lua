-- The files that a script opens for itself. They are watched from its start, since it may yet call sq.resume.
--
-- A resumed script does its top level's writing again, and skips the rest. Where the two meet in one
-- file, or a file depends on what it held before, the file is "kept": it goes back to how it began,
-- and the journal has what each call did to it. Other files are only read, or only replaced whole.
local check = require "squishy.base.check"
local core = require "squishy.core"
local outside = require "squishy.base.outside"
local session = require "squishy.base.session"

local ORIGINALS, RECORD = "/.originals", "<s4Bs4" -- a name, whether there was such a file, and its text

---@class ScriptFile
---@field path string with no links in it
---@field name string from the output folder, if it is `own`; else the path
---@field own boolean a resume may change it without being told to by the script
---@field handles table<file*, string> their modes
---@field kept? boolean
---@field read? boolean
---@field written? boolean
---@field input? integer|true read by the top level; then a hash of it

local disk = {
  trouble = nil, ---@type string? why no checkpoint can be saved
  on_use = function(_, _) end, ---@type fun(path: string, mode: string) told of each file that is opened or loaded
  opened = setmetatable({}, { __mode = "k" }), ---@type table<file*, ScriptFile|false> false for a device
}

local open, seek = io.open, io.stdout.seek
local files = {} ---@type table<string, ScriptFile> by path
---@type table<any, table<ScriptFile, { from: integer, idle: boolean? }>> by watcher; an idle file was only open
local watches = setmetatable({}, { __mode = "k" })
local originals ---@type table<string, string|false>? by name, as an earlier start of this run left them
local waiting = {} ---@type table<ScriptFile, integer|false>? sizes of originals, until sq.resume is called

---@return string? text nil if there is no such file
local function read(path, from, count)
  local handle <close> = core.file_size(path) and assert(open(path, "rb")) or nil
  return handle and seek(handle, "set", from) and (handle:read(count or "a") or "")
end

---Puts a text in the place of all that follows an offset. Without one, removes the file.
local function rewrite(path, from, text)
  if not text then
    return os.remove(path)
  end
  local handle <close>, reason = open(path, "ab")
  local ok = handle and core.file_size(path) >= from and core.truncate(path, from)
  if not (handle and ok and handle:write(text) and handle:flush()) then
    check.fail("sq.resume: cannot write '%s': %s", path, reason or "it has been cut short, or the disk is full")
  end
end

local function load_originals()
  local path, at = session.folder .. ORIGINALS, 1
  local bytes = session.checkpoints == "resume" and read(path, 0) or ""
  originals = {}
  while at <= #bytes do
    local whole, name, exists, text, after = pcall(string.unpack, RECORD, bytes, at)
    if not whole then -- a kill cut it short
      return rewrite(path, at - 1, "")
    end
    originals[name], at = exists == 1 and text, after
  end
end

---@param file ScriptFile
---@param size integer|false
local function keep_original(file, size)
  local path = session.folder .. ORIGINALS
  file.kept = true
  if waiting then
    waiting[file] = size
  else
    local record = RECORD:pack(file.name, size and 1 or 0, size and read(file.path, 0, size) or "")
    rewrite(path, core.file_size(path) or 0, record)
  end
end

---@param given any
---@return ScriptFile? file nil for a device, and for what cannot be opened
local function file_at(given)
  if type(given) ~= "string" or given:find "^/dev/[^/]*$" or given:find "^/dev/fd/" then
    return nil
  end
  local path, above = core.real_path(given), core.real_path(given:match "^.*/" or ".")
  if not above or path and not core.file_size(path) then
    return nil
  end
  path = path or above .. "/" .. given:match "[^/]*$"
  if not files[path] then
    local folder = (core.real_path(session.folder) or "\0") .. "/"
    local own = path:sub(1, #folder) == folder and not path:find "%.lua$" -- a checkpoint is no source of code
    local name = own and path:sub(#folder + 1) or path
    files[path] = { path = path, name = name, own = own, handles = setmetatable({}, { __mode = "k" }) }
    if own and not originals then
      load_originals()
    end
    if own and originals and originals[name] ~= nil then
      files[path].kept = true
      rewrite(path, 0, originals[name])
    end
  end
  return files[path]
end

---Brings a file up to date on the disk, and notes that it may change from an offset on, if one is given.
---@return integer|false size
local function touch(file, from)
  for handle, mode in pairs(file.handles) do
    if io.type(handle) ~= "file" then
      file.handles[handle] = nil
    elseif mode ~= "r" and not handle:flush() and not waiting then
      check.fail("cannot write '%s'; the disk may be full", file.path)
    end
  end
  local size = core.file_size(file.path)
  for _, watch in pairs(from and watches or {}) do
    watch[file] = { from = math.min(from, size or 0, watch[file] and watch[file].from or from) }
  end
  return size or false
end

---To be called before a file is read ("r"), replaced ("w"), added to ("a"), or changed within ("r+").
---@param path any
---@param mode string
---@return ScriptFile?
function disk.use(path, mode)
  local file, in_call = file_at(path), outside.in_call
  if not file then
    return nil
  end
  disk.on_use(path, mode)
  local size = touch(file, mode ~= "r" and (mode == "a" and math.maxinteger or 0) or nil)
  local builds_on = mode == "a" or mode == "r+" or mode == "w" and file.read
    or mode == "r" and file.written and file.own
  if file.kept or not builds_on then
    file.kept = file.kept or mode == "w" and not in_call
  elseif file.own and not (waiting and size and mode == "w") then
    keep_original(file, size)
  else
    disk.trouble = disk.trouble
      or ("it changes '%s', which a resume cannot put back as it was; "):format(path)
        .. "write that file after sq.resume, and in the output folder, with sq.out"
  end
  file.read, file.written = file.read or mode == "r", file.written or mode ~= "r"
  file.input = not (file.written or file.own) and (file.input or not in_call) or nil
  return file
end

local function note_handle(file, mode, ...)
  local opened, _, _, iterated = ... -- io.lines gives its file last
  local handle = iterated or opened
  if io.type(handle) and disk.opened[handle] == nil then
    disk.opened[handle] = file or false
    if file then
      file.handles[handle] = mode
    end
  end
  return ...
end

for name, usual in pairs { open = "r", lines = "r", input = "r", output = "w" } do
  outside.watch(io, name, function(call, ...)
    local path, given = ...
    local mode = name == "open" and type(given) == "string" and (given:match "^r%+" or given:match "^[rwa]") or usual
    if type(path) ~= "string" then
      return call(...)
    end
    return note_handle(disk.use(path, mode), mode, call(...))
  end)
end

outside.watch(getmetatable(io.stdout).__index, "seek", function(call, handle, ...)
  local file, place, reason, code = disk.opened[handle], call(handle, ...)
  if not place then
    return nil, reason, code
  elseif file and file.handles[handle] ~= "r" and file.handles[handle] ~= "a" then
    -- What is written at the end shows in the size. To note that place would cut off, in a replay,
    -- what the script goes on to write there.
    touch(file, place < (touch(file) or 0) and place or nil)
  end
  return place
end)

local function before_removing(path)
  local file = file_at(path)
  if file and not file.own then -- such as a scratch file, which may come and go
    file.read = false
  end
  disk.use(path, "w")
end

outside.watch(outside.os, "remove", function(call, ...)
  before_removing((...))
  return call(...)
end)

outside.watch(outside.os, "rename", function(call, from, to)
  disk.use(from, "r")
  before_removing(from)
  disk.use(to, "w")
  return call(from, to)
end)

---The script turns out to be resumable.
function disk.start()
  local sizes = waiting
  if sizes and session.checkpoints ~= "resume" then
    os.remove(session.folder .. ORIGINALS)
  end
  waiting = nil
  for _, path in ipairs(sizes and check.names(files) or {}) do
    if sizes and sizes[files[path]] ~= nil then
      keep_original(files[path], sizes[files[path]])
    end
  end
end

---Starts to note, for a watcher, where files change.
---@param watcher any
function disk.watch(watcher)
  local watch = {}
  for handle, file in pairs(disk.opened) do
    local mode = file and io.type(handle) == "file" and file.handles[handle]
    if file and mode and mode ~= "r" then
      local from = math.min(touch(file) or 0, mode == "a" and math.maxinteger or seek(handle))
      watch[file] = { from = math.min(from, watch[file] and watch[file].from or from), idle = true }
    elseif io.type(handle) ~= "file" then
      disk.opened[handle] = nil
    end
  end
  watches[watcher] = watch
end

---@alias FileChanges table<string, { from: integer, text: string? }> by name

---@param watcher any
---@return FileChanges? changes since `watch`
function disk.changes(watcher)
  local changes = {}
  for file, change in pairs(watches[watcher]) do
    if file.kept and (touch(file) ~= change.from or not change.idle) then
      changes[file.name] = { from = change.from, text = read(file.path, change.from) }
    end
  end
  return next(changes) and changes
end

---@param name string
---@return ScriptFile?
local function named(name)
  return file_at(name:find "^/" and name or session.folder .. "/" .. name)
end

---Changes only files that are kept, so a checkpoint cannot name one of its own choice.
---@param changes FileChanges
---@return boolean complete
function disk.apply(changes)
  local complete = true
  for name, change in pairs(changes) do
    local file = named(name)
    if file and file.kept then
      touch(file, change.from)
      rewrite(file.path, change.from, change.text)
    else
      complete = false
    end
  end
  return complete
end

---What `reopen` takes, for a file that a call has opened and left open.
---@param handle file*
---@return string? name, string? mode
function disk.describe(handle)
  local file = disk.opened[handle]
  if file and file.own then
    if not file.kept then
      keep_original(file, touch(file))
    end
    return file.name, file.handles[handle]
  end
end

---@param name string
---@param mode string
---@return file*?
function disk.reopen(name, mode)
  local file = named(name)
  if file and file.own and file.kept then
    return (note_handle(file, mode, open(file.path, mode == "a" and "a+" or mode == "r" and "r" or "r+")))
  end
end

---@return table<string, integer> hashes by path, of the files that the top level has only read
function disk.inputs()
  local hashes = {}
  for path, file in pairs(files) do
    file.input = file.input == true and core.hash(pcall(read, path, 0)) or file.input
    hashes[path] = file.input
  end
  return hashes
end

---@param before table<string, integer> as `inputs` gave it
---@return string? path of one that has changed
---@return boolean? open whether the script is still reading it
function disk.changed_input(before)
  local changed
  for path, hash in pairs(disk.inputs()) do
    if (before[path] or hash) ~= hash then
      changed = path
      if touch(files[path]) and next(files[path].handles) then
        return path, true
      end
    end
  end
  return changed
end

return disk
