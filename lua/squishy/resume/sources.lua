-- The script's own files, and the functions that are written in them.
--
-- A checkpoint holds no code. Of a function that skipped work made, it says where the script has it,
-- and a resumed script compiles it again from its own text.
local core = require "squishy.core"
local files = require "squishy.base.files"
local lua_text = require "squishy.base.lua_text"
local required = require "squishy.base.required"
local session = require "squishy.base.session"

---@class SourceFile
---@field path string as Lua was given it
---@field name string the same wherever the scenario's folder is
---@field text string
---@field unnamed? boolean only skipped work has loaded it, by a name that it computed
---@field definitions? FunctionText[]
---@field locals? table<string, true>

---@class Whereabouts
---@field name? string of its file
---@field file? string in place of `name` in version 2: the last part of the path
---@field line integer
---@field hash integer
---@field position string

local sources = {}

local known, by_name, names = {}, {}, {} ---@type SourceFile[], table<string, SourceFile>, table<string, string>
local located = {} ---@type table<string, { where: Whereabouts?, keys: table<string, true>? }>

---Counts a file as the script's, and the modules that it names.
---@param path string
---@param text? string as it was when it was loaded
---@return SourceFile?
function sources.add(path, text)
  local name = names[path] or required.name_of(path)
  names[path] = name
  text = not by_name[name] and (text or files.read(path)) or nil
  if text then
    known[#known + 1] = { path = path, name = name, text = text }
    by_name[name] = known[#known]
    for module in text:gmatch "require%s*%(?%s*[\"']([^\"'\n]+)" do
      local found = package.searchpath(module, package.path)
      if found then
        sources.add(found)
      end
    end
  end
  return by_name[name]
end

---@param fn function|integer one that the top level has made, or the level of one that is running
---@return boolean exists
function sources.add_file_of(fn)
  local info = debug.getinfo(fn, "S")
  local source = info and info.source:find "^@" and sources.add(info.source:sub(2))
  if source then
    source.unnamed = nil
  end
  return info ~= nil
end

---Adds the scenario, its modules, and the files of the functions that are running.
function sources.survey()
  if session.scenario then
    sources.add(session.scenario, session.text)
  end
  for _, file in ipairs(required.files) do
    sources.add(file.path, file.text)
  end
  local level = 2
  while sources.add_file_of(level) do
    level = level + 1
  end
end

---@return table<string, integer> hashes of the files so far, by name
function sources.hashes()
  local hashes = {}
  for name, source in pairs(by_name) do
    hashes[name] = core.hash(source.text)
  end
  return hashes
end

---Whether a checkpoint may name a file that the script does not: it must be a module beside it.
---@param name string
---@return boolean
local function is_beside(name)
  local real, output = core.real_path(session.here(name)), (core.real_path(session.folder) or "\0") .. "/"
  return real ~= nil and real:sub(1, #output) ~= output and required.name_of(real):find "^[^/].*%.lua$" ~= nil
end

---@param where Whereabouts
---@return boolean
function sources.can_find(where)
  return not by_name[where.name].unnamed or is_beside(where.name)
end

---@param where { name: string?, file: string? }
---@return SourceFile?
local function source_of(where)
  for _, source in ipairs(where.file and known or {}) do
    if (source.path:match "[^/]*/init%.lua$" or source.path:match "[^/]*$") == where.file then
      return source
    end
  end
  return where.name and (by_name[where.name] or is_beside(where.name) and sources.add(session.here(where.name))) or nil
end

---@param saved Progress
---@return boolean
function sources.are_edited(saved)
  for name, hash in pairs(saved.files or saved.sources or {}) do
    local source = source_of { [saved.files and "name" or "file"] = name }
    if core.hash(source and source.text or saved.files and files.read(session.here(name))) ~= hash then
      return true
    end
  end
  return saved.mended or saved.version1 or false
end

---@param source? SourceFile
---@return FunctionText[]
local function definitions_of(source)
  if source and not source.definitions and load(source.text:gsub("^\xEF\xBB\xBF", ""):gsub("^#", "--"), nil, "t") then
    source.definitions, source.locals = lua_text.scan(source.text)
  end
  return source and source.definitions or {}
end

---@param fn function
---@return Whereabouts? where nil unless it is written in a file
---@return table<string, true>? keys as in its FunctionText
function sources.locate(fn)
  local path = debug.getinfo(fn, "S").source:match "^@(.*)"
  local key = path and string.dump(fn) -- the same for all closures of one function
  if key and not located[key] then
    local unnamed, source = not by_name[required.name_of(path)], sources.add(path)
    local own = lua_text.identify(fn, definitions_of(source))
    located[key] = {}
    if source and own then
      local where = { name = source.name, line = own.line, hash = own.hash, position = own.position }
      located[key], source.unnamed = { where = where, keys = own.keys }, source.unnamed or unnamed
    end
  end
  local found = located[key] or {}
  return found.where, found.keys
end

---The same code, wherever it has moved; or else what stands in its place.
---@param where Whereabouts
---@param variables table<string, any> by name, those that it had
---@return function? fn whose upvalues have yet to be joined
function sources.remake(where, variables)
  local source, same, mended = source_of(where), nil, nil
  for _, other in ipairs(definitions_of(source)) do
    mended = other.position == where.position and other or mended
    local nearer = not same or math.abs(other.line - where.line) < math.abs(same.line - where.line)
    same = other.hash == where.hash and nearer and other or same
  end
  local found = same or mended
  return source and found and lua_text.compile(found, source.path, variables, not same and source.locals or nil)
end

return sources
