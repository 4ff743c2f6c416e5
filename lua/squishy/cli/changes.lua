-- Notices when the finished runs of a sweep were made from other code or data than is there now. Each run
-- notes what it requires and reads, since that may depend on its parameters.
local check = require "squishy.base.check"
local core = require "squishy.core"
local digest = require "squishy.cli.digest"
local disk = require "squishy.base.disk"
local files = require "squishy.base.files"
local grid = require "squishy.cli.grid"
local progress = require "squishy.base.progress"
local required = require "squishy.base.required"
local session = require "squishy.base.session"

local changes = {}

local REQUIRED, INPUTS = "/.required", "/.inputs"
local HASHES = { [REQUIRED] = digest, [INPUTS] = core.hash }

---@param folder string
function changes.forget(folder)
  os.remove(folder .. REQUIRED)
  os.remove(folder .. INPUTS)
end

---Has this run keep a hash of each file that it requires, or reads without writing, in its folder.
---@param folder string
function changes.record(folder)
  local digests, inputs, seen = {}, {}, {}
  function required.on_file(file)
    digests[required.name_of(file.path)] = digest(file.text)
    files.store(folder .. REQUIRED, digests)
  end
  local own = (core.real_path(folder) or folder) .. "/"
  function disk.on_use(path, mode)
    local name = required.name_of(path)
    local outside = path ~= session.scenario and (core.real_path(path) or own):sub(1, #own) ~= own
    local first_read = mode == "r" and not seen[name] and outside and (core.file_size(path) or 0) > 0
    seen[name] = true
    if first_read or mode ~= "r" and inputs[name] then
      inputs[name] = first_read and core.hash(files.read(path) or "") or nil
      files.store(folder .. INPUTS, inputs)
    end
  end
  session.at_end(function() -- what is gone by now was a scratch file
    for name in pairs(inputs) do
      if not core.file_size(session.here(name)) then
        inputs[name] = nil
        files.store(folder .. INPUTS, inputs)
      end
    end
  end)
end

---@param plan Plan
---@param finished integer[]
---@return table<string, integer> counts by path, of the runs that used another text
local function count_stale(plan, finished)
  local counts, now = {}, { [REQUIRED] = {}, [INPUTS] = {} }
  for _, index in ipairs(finished) do
    local folder, stale = grid.run(plan, index), {}
    stale[plan.scenario] = (files.read(folder .. "/provenance.lua") or session.text) ~= session.text or nil
    for record, hash in pairs(HASHES) do
      for name, was in pairs(files.fetch(folder .. record) or {}) do
        local path = session.here(name):gsub("^%./", "")
        now[record][path] = now[record][path] or hash(files.read(path) or "")
        stale[path] = stale[path] or now[record][path] ~= was or nil
      end
    end
    for path in pairs(stale) do
      counts[path] = (counts[path] or 0) + 1
    end
  end
  return counts
end

---Refuses to mix the results of two versions of a file.
---@param plan Plan
---@param finished integer[]
---@param keep? boolean warn instead
function changes.report(plan, finished, keep)
  local counts = count_stale(plan, finished)
  for _, path in ipairs(check.names(counts)) do
    if not keep then
      local refusal = "%s has changed since %d runs in %s finished; use another --out, or --keep if they still hold"
      check.fail(refusal, path, counts[path], plan.folder)
    end
    progress.warn(("%s has changed, and %d finished runs are kept"):format(path, counts[path]))
  end
  files.write(plan.folder .. "/provenance.lua", session.text)
end

return changes
