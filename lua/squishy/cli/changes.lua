-- Notices when the finished runs of a sweep were made by other code than is there now. Each run
-- notes what it requires, since that may depend on its parameters.
local check = require "squishy.base.check"
local digest = require "squishy.cli.digest"
local files = require "squishy.base.files"
local grid = require "squishy.cli.grid"
local progress = require "squishy.base.progress"
local required = require "squishy.base.required"
local session = require "squishy.base.session"

local changes = { FILE = "/.required" }

---Has this run keep a digest of each file that it requires in its folder.
---@param folder string
function changes.record(folder)
  local digests = {}
  function required.on_file(file)
    digests[required.name_of(file.path)] = digest(file.text)
    files.store(folder .. changes.FILE, digests)
  end
end

---@param path string
---@param count integer
local function warn(path, count)
  local warning = "%s has changed, and %d finished runs are kept; to redo them, use another --out"
  progress.warn(warning:format(path, count))
end

---@param plan Plan
---@param finished integer[]
---@return table<string, integer> counts by path, of the runs that used another text
local function count_stale(plan, finished)
  local counts, now = {}, {}
  for _, index in ipairs(finished) do
    for name, was in pairs(files.fetch(grid.run(plan, index) .. changes.FILE) or {}) do
      local path = session.here(name)
      now[path] = now[path] or digest(files.read(path) or "")
      if now[path] ~= was then
        counts[path] = (counts[path] or 0) + 1
      end
    end
  end
  return counts
end

---Warns of each changed file, for as long as runs of its earlier text are kept.
---@param plan Plan
---@param finished integer[]
function changes.report(plan, finished)
  local stale = 0
  for _, index in ipairs(finished) do
    local text = files.read(grid.run(plan, index) .. "/provenance.lua")
    stale = stale + (text and text ~= session.text and 1 or 0)
  end
  if stale > 0 then
    warn(plan.scenario, stale)
  end
  files.write(plan.folder .. "/provenance.lua", session.text)
  local counts = count_stale(plan, finished)
  for _, path in ipairs(check.names(counts)) do
    warn((path:gsub("^%./", "")), counts[path])
  end
end

return changes
