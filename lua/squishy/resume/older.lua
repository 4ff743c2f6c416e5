-- The place of a script as earlier releases saved it.
local Journal = require "squishy.resume.journal"
local checkpoint = require "squishy.model.checkpoint"
local codec = require "squishy.base.codec"
local progress = require "squishy.base.progress"
local session = require "squishy.base.session"
local sources = require "squishy.resume.sources"

local MAX_STAGES = 10000000

local older = {}

---Says what such a checkpoint cannot show.
---@param saved Progress
function older.warn(saved)
  if saved.sources and sources.are_edited(saved) then
    progress.warn "the checkpoint is of release 1.0, so edits to the builder or a law go unnoticed, with no effect"
  end
  if (session.text or ""):find "io%.open%s*%([^\n]*,%s*[\"']a%+?b?[\"']" then
    progress.warn "the checkpoint is of release 1.0, so a file that the script appends to may lose rows or repeat them"
  end
end

---Version 1 has a count of stages, and what the top level had read.
---@param old table
---@param w World
---@return Progress
function older.from_version1(old, w)
  local pages, stages = {}, {}
  assert(old.stage <= MAX_STAGES)
  local function page(number)
    local calls = pages[number] or {}
    return assert(codec.encode {
      calls = calls,
      deltas = { number == 1 and codec.encode { seeded = old.worlds[1] } or nil },
      changes = 0,
      partial = true,
    })
  end
  for key, readings in pairs(old.readings.by_key) do
    local stage, call = key:match "^(%d+) (.*)"
    local calls = pages[stage + 1] or Journal.blank().calls
    pages[stage + 1], calls[call] = calls, {}
    for turn, results in ipairs(readings) do
      calls[call][turn] = codec.encode(results, function(value)
        return checkpoint.name_of(w, value)
      end) .. "."
    end
  end
  local over = old.stage - (old.within and 1 or 0)
  for number = 1, over do
    stages[number] = codec.encode { page = page(number), stopped = old.stopped[number] }
  end
  local marks = old.ledger -- its own name for the marks of attachments
  marks.recordings, marks.by_number, marks.over, marks.serial = marks.tapes, marks.cancelled, {}, 0
  return {
    stages = stages,
    page = page(over + 1),
    within = old.within and { begun = { idle_dt = old.idle_dt }, stopped = old.stopped[old.stage] } or nil,
    delta = codec.encode { seeded = old.worlds[2] },
    finished = old.finished,
    watched = old.watched,
    parameters = old.parameters,
    attachments = marks,
    calls = {},
    shared = {},
    version1 = true,
  }
end

return older
