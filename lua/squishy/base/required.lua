-- The Lua files that the scenario has required, each with the text that it had then.
local core = require "squishy.core"
local files = require "squishy.base.files"
local session = require "squishy.base.session"

---@alias RequiredFile { name: string, path: string, text: string }

---@class Required
---@field files RequiredFile[] in the order of their first use
---@field on_file? fun(file: RequiredFile) called with each new one, before it is compiled
local required = { files = {} }

local noted = {} ---@type table<string, true> by path

---A searcher that finds nothing. It goes just before Lua's own for Lua files, so that a file which
---does not compile is noted too.
---@param name string
local function note(name)
  local path = package.searchpath(name, package.path)
  local text = path and not noted[path] and files.read(path)
  if path and text then
    local file = { name = name, path = path, text = text }
    noted[path], required.files[#required.files + 1] = true, file
    if required.on_file then
      required.on_file(file)
    end
  end
end

---The name that session.here turns into this path. A file beside the scenario is named from there,
---so that the two may be moved together.
---@param path string
---@return string
function required.name_of(path)
  local beside, real = session.here("?"):sub(1, -2), core.real_path(path) or path
  local folder = (core.real_path(beside) or beside) .. "/"
  return real:sub(1, #folder) == folder and real:sub(#folder + 1)
    or path:sub(1, #beside) == beside and path:sub(#beside + 1)
    or real
end

---Notes every file that is required from now on.
function required.install()
  table.insert(package.searchers, #package.searchers - 2, note) -- Lua's last two are for C
end

return required
