-- Callbacks between steps: world:on_step, world:every, world:at and world:on.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local events = require "squishy.model.events"
local heap = require "squishy.base.heap"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

---@class World
local WorldAttaches = class.calls("world", "attaches")

---@class CallbackPlace: Place
local CallbackAttaches = class.calls("callback", "attaches")

local ROUND_OFF = 1e-9 -- of an interval: a time this little short of a multiple has reached it
local LEEWAY = 0.2 -- of an interval, for two implicit steps; so none ends over a tenth of it late

---@class Callback: Due
---@field fn? function nil once cancelled
---@field list "each_step"|"periodic"|"timed"|"listeners"
---@field event? string that a listener waits for
---@field scripted? boolean it is the scenario's, and not a recorder's
---@field cancelled? boolean by the scenario
---@field rank? number the stage of a resumable script that attached it
---@field known? boolean a resumed script attaches it again
---@field interval? number
---@field multiple? number the next one of that, which `time` is just short of
---@field fired_at? integer the step
---@field at_start? boolean due when a run starts, whatever the time

---@class Schedule
---@field each_step Callback[] cancelling replaces the list, so that a loop over it is not upset
---@field periodic Callback[] likewise
---@field listeners Callback[] likewise
---@field timed Callback[] a heap
local Schedule = {}
Schedule.__index = Schedule

local schedule = { methods = Schedule }

---@param w World
---@return Schedule
function schedule.of(w)
  local owner = world.state(w)
  owner.schedule = owner.schedule
    or setmetatable({ each_step = {}, periodic = {}, timed = {}, listeners = {} }, Schedule)
  return owner.schedule
end

---@param list Callback[]
---@return Callback[]
local function living(list)
  local kept = {}
  for _, callback in ipairs(list) do
    kept[#kept + 1] = callback.fn and callback or nil
  end
  return kept
end

---@param callback Callback
---@param time number
local function set_next_multiple(callback, time)
  local passed = time / callback.interval + ROUND_OFF
  local count = passed - passed % 1 + 1
  callback.multiple, callback.time = count * callback.interval, (count - ROUND_OFF) * callback.interval
end

---The time that the next step must not pass, and the one after which stepping must pause.
---@return number limit, number pause
---@return number due, number leeway for implicit steps: see RunLimits in step/step.h
function Schedule:horizon()
  local timed, pause, due, latest = self.timed, math.huge, math.huge, math.huge
  while timed[1] and not timed[1].fn do
    heap.pop(timed)
  end
  local periodic = self.periodic
  for i = 1, #periodic do
    local callback = periodic[i]
    pause, due = math.min(pause, callback.time), math.min(due, callback.multiple)
    latest = math.min(latest, callback.multiple + LEEWAY * callback.interval)
  end
  return timed[1] and timed[1].time or math.huge, pause, due, latest < math.huge and latest - due or 0
end

---Calls what is due: `at`, then `on_step` if a step was just taken, then `every`.
---@param w World
---@param time number
---@param steps integer
---@param stepped boolean
function Schedule:fire(w, time, steps, stepped)
  local timed, each_step, periodic = self.timed, self.each_step, self.periodic
  while timed[1] and timed[1].time <= time do
    local fn = timed[1].fn
    timed[1].fn = nil
    heap.pop(timed)
    if fn then
      fn(w)
    end
  end
  for i = 1, stepped and #each_step or 0 do
    local fn = each_step[i].fn
    if fn then
      fn(w)
    end
  end
  for i = 1, #periodic do
    local callback = periodic[i]
    if
      callback.fn and (callback.at_start or time >= callback.time and callback.fired_at ~= steps)
    then
      callback.at_start, callback.fired_at = false, steps
      set_next_multiple(callback, time)
      callback.fn(w)
    end
  end
end

---Drops the `at` callbacks up to a time.
---@param time number
function Schedule:skip_to(time)
  while self.timed[1] and self.timed[1].time <= time do
    self.timed[1].fn = nil
    heap.pop(self.timed)
  end
end

---@param w World
---@param callback Callback
---@return Callback
local function add(w, callback)
  local list = schedule.of(w)[callback.list]
  world.rescheduled(w)
  if callback.list == "timed" then
    heap.push(list, callback)
  else
    list[#list + 1] = callback
  end
  return callback
end

---@param w World
---@param callback Callback
function schedule.cancel(w, callback)
  local s = schedule.of(w)
  callback.fn = nil
  world.rescheduled(w)
  s[callback.list] = callback.list == "timed" and s.timed or living(s[callback.list])
end

---Like world:every. With `at_start`, it also fires when the next run starts.
---@param w World
---@param interval number
---@param fn fun(world: World)
---@param at_start boolean
---@return Callback
function schedule.every(w, interval, fn, at_start)
  local time, steps = core.time(w)
  local callback =
    { list = "periodic", fn = fn, interval = interval, fired_at = steps, at_start = at_start }
  set_next_multiple(callback, time)
  return add(w, callback)
end

---@class Handle
---@field cancel fun()

---@param w World
---@param callback Callback one of the scenario's
---@return Handle
local function handle_of(w, callback)
  local attachments = world.state(w).attachments
  if attachments and not attachments:add_callback(callback) then
    schedule.cancel(w, callback)
  end
  callback.scripted = true
  return (class.handle("callback", w, callback))
end

function CallbackAttaches:cancel()
  local callback = self.target
  if callback then
    callback.cancelled = true
    schedule.cancel(self.world, callback)
  end
end

---Calls `fn(world)` after every step.
---@param fn fun(world: World)
---@return Handle
function WorldAttaches:on_step(fn)
  return handle_of(
    self,
    add(self, { list = "each_step", fn = check.value("world:on_step", "fn", fn, kinds.func) })
  )
end

---Calls `fn(world)` on the first step at or past each later multiple of `interval`.
---@param interval number
---@param fn fun(world: World)
---@return Handle
function WorldAttaches:every(interval, fn)
  world.state(self)
  interval = check.value("world:every", "interval", interval, kinds.positive)
  return handle_of(
    self,
    schedule.every(self, interval, check.value("world:every", "fn", fn, kinds.func), false)
  )
end

---Calls `fn(world)` at exactly this time, unless it is past.
---@param time number
---@param fn fun(world: World)
---@return Handle
function WorldAttaches:at(time, fn)
  world.state(self)
  time, fn =
    check.value("world:at", "time", time, kinds.number),
    check.value("world:at", "fn", fn, kinds.func)
  return handle_of(
    self,
    add(self, { list = "timed", fn = time >= self.time and fn or nil, time = time })
  )
end

local EVENT = kinds.one_of(table.unpack(events.names))

---Calls `fn` whenever a cell divides, merges or splits, or a bond breaks.
---@param event "divide"|"merge"|"split"|"break"
---@param fn function takes the cell that goes on and the other; or the bond and its two ends
---@return Handle
function WorldAttaches:on(event, fn)
  world.state(self)
  event, fn = check.value("world:on", "event", event, EVENT), check.value("world:on", "fn", fn, kinds.func)
  return handle_of(self, add(self, { list = "listeners", event = event, fn = fn }))
end

return schedule
