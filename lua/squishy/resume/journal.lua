-- What the top level of a resumable script has called, and what came of it.
--
-- The journal has a page for each stage. A page holds the calls that led up to its stage, the stage
-- itself, and what they did to the script's variables. It is encoded once, when its stage is over.
local check = require "squishy.base.check"
local codec = require "squishy.base.codec"
local progress = require "squishy.base.progress"

local MAX_BYTES = 512 << 20

---@class Page
---@field calls table<string, string[]> encoded entries, by call and in order
---@field deltas string[] encoded, in order
---@field changes integer how many of the calls changed the world
---@field built? integer on the first page, how many of the deltas are the builder's
---@field partial? boolean it leaves calls out: it is from version 1, or from a full journal of version 2

---@class Entry when encoded, it is followed by how many deltas its page had by then
---@field n integer how many results it holds
---@field lent? string the name of its one result, if that is a table of the world's own
---@field text? integer as its call had it
---@field failure? any the error that it raised

---@class Stage
---@field label? string the call, as in "world:run to 6"; nil if it is from version 1
---@field page string encoded
---@field named? boolean its label tells it from all others
---@field begun? { time: number, steps: integer, idle_dt: number? } if it is a run
---@field options? integer a digest of them, if it is a protocol: a minimize, a jam or a shear
---@field state? table the protocol's, until it is over
---@field earlier? table the state that was saved under other options
---@field ending? number its `to`, `duration` or `steps`
---@field stopped? number the time at which it was stopped short
---@field entry? string nil until it is over
---@field replaced? boolean an edited script has gone on without it

---@class Journal
---@field stages string[] encoded
---@field page Page the one being written
---@field size integer
---@field full? boolean nothing more is kept or saved
local Journal = {}
Journal.__index = Journal

---@return Page
function Journal.blank()
  return { calls = {}, deltas = {}, changes = 0 }
end

---@param stages? string[]
---@param size? integer
---@return Journal
function Journal.new(stages, size)
  return setmetatable({ stages = stages or {}, page = Journal.blank(), size = size or 0 }, Journal)
end

---@param bytes string
---@param named? fun(name: string): any
---@return table
function Journal.decode(bytes, named)
  local value = type(bytes) == "string" and codec.decode(bytes, named)
  if type(value) ~= "table" then
    check.fail "sq.resume: the checkpoint is damaged: its journal does not add up"
  end
  return value
end

---@param more integer bytes
---@return boolean
function Journal:has_room(more)
  if not self.full and self.size + more > MAX_BYTES then
    self.full = true
    progress.warn(
      ("the script's journal has reached %d MB, so no more checkpoints are saved, and "):format(MAX_BYTES >> 20)
        .. "--resume will go back to the last. Take large measurements in a callback or a `once`, and write "
        .. "long logs with world:log"
    )
  end
  return not self.full
end

---@param bytes string
---@return string
function Journal:count(bytes)
  self.size = self.size + #bytes
  self:has_room(0)
  return bytes
end

---@param delta? Delta
function Journal:add_delta(delta)
  if delta and next(delta) and not self.full then
    table.insert(self.page.deltas, self:count(assert(codec.encode(delta))))
  end
end

---@param key string
---@param entry string
function Journal:add_call(key, entry)
  local calls = self.page.calls
  if not calls[key] then
    calls[self:count(key)] = {}
  end
  table.insert(calls[key], self:count(entry))
end

---@param stage Stage
function Journal:end_page(stage)
  stage.page = assert(codec.encode(self.page))
  self.stages[#self.stages + 1], self.page = assert(codec.encode(stage)), Journal.blank()
end

return Journal
