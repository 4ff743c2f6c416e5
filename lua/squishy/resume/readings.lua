-- What the top level of a resumable script has read from its world. A replay sees a later world, so
-- it is given these instead.
local MAX_VALUES = 200000

---@class KeptReadings
---@field by_key table<string, table[]> in the order in which they were read
---@field count integer of the values in them

---@class Readings
---@field kept KeptReadings
---@field taken table<string, integer> by key, in this start of the script
---@field warned? boolean
local Readings = {}
Readings.__index = Readings

---@param kept? KeptReadings
---@return Readings
function Readings.new(kept)
  return setmetatable({ kept = kept or { by_key = {}, count = 0 }, taken = {} }, Readings)
end

---The script may change a table that it was given.
---@param value any
---@return any copy, integer count
local function copy_of(value)
  if type(value) ~= "table" then
    return value, 1
  end
  local copy, count = {}, 0
  for key, item in next, value do
    local more
    copy[key], more = copy_of(item)
    count = count + more
  end
  return copy, count
end

---The results of `read(...)`; in a replay, those that it gave at this place before.
---@param key string names the stage, the object and what is read
---@param replaying boolean
---@param read function
---@return any ...
function Readings:take(key, replaying, read, ...)
  local kept, turn = self.kept, (self.taken[key] or 0) + 1
  local earlier, full = kept.by_key[key] and kept.by_key[key][turn], kept.count > MAX_VALUES
  self.taken[key] = (earlier or not full) and turn or nil
  if earlier and replaying then
    return table.unpack(copy_of(earlier), 1, earlier.n)
  elseif not earlier and full and not self.warned then
    self.warned = true
    io.stderr:write(
      "squishy: warning: the top level of the script reads too much for a checkpoint to keep, so after ",
      "--resume it will see later values. Read them in a `once`, and keep what is needed in world.data.\n"
    )
  end
  local results = table.pack(read(...))
  if not (earlier or full or replaying) then
    local copy, count = copy_of(results)
    kept.by_key[key] = kept.by_key[key] or {}
    kept.by_key[key][turn], kept.count = copy, kept.count + count
  end
  return table.unpack(results, 1, results.n)
end

return Readings
