-- What an output folder says of the run that filled it.
local check = require "squishy.base.check"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local files = require "squishy.base.files"
local result = require "squishy.resume.result"
local version = require "squishy.base.version"

local provenance = {
  earlier_paths = {}, ---@type string[] the other vector paths that this run has been on
}

---@param earlier? string[]
---@param last? string
function provenance.note_earlier_paths(earlier, last)
  provenance.earlier_paths = earlier or {}
  if last and last ~= select(2, core.machine()) then
    table.insert(provenance.earlier_paths, last)
  end
end

---Keeps the parameters with their types, and whether the run has ended well, for programs to read.
---@param session Session
---@param ended boolean
---@param failure? string
function provenance.note_state(session, ended, failure)
  files.store(session.folder .. "/.run", { parameters = session.parameters, ended = ended, failure = failure })
end

---@param session Session
function provenance.write(session)
  local before = table.concat(provenance.earlier_paths, ", ")
  if session.checkpoints ~= "resume" then
    result.forget()
  end
  local stem, lines =
    session.folder .. "/provenance", {
      "squishy " .. version,
      "vector path: " .. select(2, core.machine()) .. (before ~= "" and " (earlier: " .. before .. ")" or ""),
      "scenario: " .. session.scenario .. " (its text is in provenance.lua)",
      "parameters:",
    }
  for _, name in ipairs(check.names(session.parameters)) do
    local value = session.parameters[name]
    lines[#lines + 1] = ("  %s=%s"):format(name, type(value) == "number" and csv.number(value) or value)
  end
  local earlier = session.checkpoints == "resume" and files.read(stem .. ".lua")
  if earlier and earlier ~= session.text then -- part of the output may be the earlier text's work
    local number = 1
    while core.file_size(("%s.%d.lua"):format(stem, number)) do
      number = number + 1
    end
    files.write(("%s.%d.lua"):format(stem, number), earlier)
  end
  provenance.note_state(session, false)
  files.write(stem .. ".lua", session.text)
  files.write(stem .. ".txt", table.concat(lines, "\n") .. "\n")
end

return provenance
