-- Drives: functions of time that move a body, reshape a wall or deform the box, each on a schedule.
-- While one is running, every step is planned by the core, aimed from here, and then tried.
local check = require "squishy.base.check"
local core = require "squishy.core"
local foresight = require "squishy.model.foresight"
local heap = require "squishy.base.heap"
local kinds = require "squishy.base.kinds"
local world = require "squishy.model.world"

local drive = {}

local ROUND_OFF = 1e-12 -- relative: times this close are one time
local STEPS_AT_ONCE = 64 -- between looks at the progress line

---@class Driver one kind of drive
---@field name string the method that attaches it
---@field options table<string, Kind> of its schedule
---@field sample fun(d: Drive, t: number) calls the scenario's function, and keeps the result in `d`
---@field aim? fun(d: Drive) gives the core what was last sampled, if `sample` does not
---@field begin? fun(d: Drive) after the sample at t = 0
---@field rejoin? fun(d: Drive) in place of `begin`, if it began before a checkpoint
---@field finish? fun(d: Drive)

---@class Drive: Due
---@field driver Driver
---@field subject Wall|Group|Cell|World
---@field label string how messages name the subject
---@field fn? function nil once it is over
---@field start number
---@field finish number
---@field pivot? number[]
---@field running? boolean
---@field number? integer among its subject's, at the top level of a resumable script
---@field rank? integer its place in line at the checkpoint
---@field serial? integer among the calls that builders, callbacks and `once` made
---@field [any] any what its driver keeps

---@class Drives those of one world
---@field owner WorldState
---@field waiting Drive[] a heap, which may still hold some that have begun or are over
---@field running Drive[] replaced when one ends, so that a loop over it is not upset
local Drives = {}
Drives.__index = Drives
drive.methods = Drives

---@class Timing
---@field start? number a world time; by default, now
---@field finish? number

---@type table<string, Kind>
drive.timing = { start = kinds.number, finish = kinds.or_endless(kinds.number) }

---@param w World
---@return Drives
function drive.of(w)
  local owner = world.state(w)
  owner.drives = owner.drives or setmetatable({ owner = owner, waiting = {}, running = {} }, Drives)
  return owner.drives
end

---Stops the run over what a drive's function did at its own time t.
---@param d Drive
---@param t number
---@param trouble string a format for the values that follow
---@return any ... never
function drive.fail(d, t, trouble, ...)
  return check.fail(
    "at time %.9g the function given to %s for %s, called with t = %.9g, %s; correct it, or drop it with %s(nil)",
    d.start + t,
    d.driver.name,
    d.label,
    t,
    trouble:format(...),
    d.driver.name
  )
end

---Stops the run if a drive's function raised an error.
---@param d Drive
---@param t number
---@param ok boolean
---@param failure any
function drive.check_call(d, t, ok, failure)
  if not ok then
    drive.fail(d, t, "failed (%s)", type(failure) == "string" and failure or check.show(failure))
  end
end

---The first three results of a drive's function.
---@param d Drive
---@param t number
---@return any, any, any
function drive.call(d, t)
  local ok, a, b, c = pcall(d.fn, t)
  drive.check_call(d, t, ok, a)
  return a, b, c
end

---A subject's drives of one kind, in order of time. It is emptied when the last is over.
---@param subject any
---@param driver Driver
---@return { [integer]: Drive, current: Drive? }
local function queue_of(subject, driver)
  local own = core.state(subject)
  own.queues = own.queues or {}
  own.queues[driver.name] = own.queues[driver.name] or {}
  return own.queues[driver.name]
end

---@param subject any
---@param driver Driver
---@return Drive? drive the one that is running
function drive.current(subject, driver)
  return queue_of(subject, driver).current
end

---Whether a subject has any drive of one kind, running or waiting.
---@param subject any
---@param driver Driver
---@return boolean
function drive.any(subject, driver)
  return queue_of(subject, driver)[1] ~= nil
end

---@param d Drive
function Drives:set_running(d)
  d.running, queue_of(d.subject, d.driver).current = true, d
  self.running[#self.running + 1] = d
end

---@param d Drive
local function retire(d)
  local queue, was_running = queue_of(d.subject, d.driver), d.running
  d.fn, d.running = nil, false
  if was_running then
    queue.current = nil
    if d.driver.finish then
      d.driver.finish(d)
    end
  end
  if queue[#queue] == d then
    core.state(d.subject).queues[d.driver.name] = nil
  end
end

---Ends the drives whose time is up.
---@param time number
function Drives:end_due(time)
  local running, kept = self.running, nil
  for i = 1, #running do
    local d = running[i]
    if d.running and d.finish <= time then
      retire(d)
    end
    if kept then
      kept[#kept + 1] = d.running and d or nil
    elseif not d.running then
      kept = table.move(running, 1, i - 1, 1, {})
    end
  end
  self.running = kept or running
end

---Begins the drives that are due. Returns the time that the next step must not pass.
---@param time number
---@return number
function Drives:begin_due(time)
  local waiting = self.waiting
  while waiting[1] and (waiting[1].start <= time or not waiting[1].fn) do
    local d = waiting[1]
    if d.fn and not d.running then
      d.driver.sample(d, 0)
      if d.fn and d.driver.begin then
        d.driver.begin(d)
      end
      if d.fn then
        self:set_running(d)
      end
    else
      heap.pop(waiting)
    end
  end
  local limit, running = waiting[1] and waiting[1].start or math.huge, self.running
  for i = 1, #running do
    limit = running[i].finish < limit and running[i].finish or limit
  end
  return limit
end

---Like core.advance, with every running drive aimed at the end of each step.
---@param w World
---@return number time, integer steps, boolean? eventful
function Drives:advance(w, limit, pause, most, idle_dt, due, leeway)
  local running, owner, time, steps = self.running, self.owner, core.time(w)
  local edition, last = owner.edition, steps + (most < STEPS_AT_ONCE and most or STEPS_AT_ONCE)
  while steps < last and time < limit do
    local step_end, implicit = core.plan(w, limit, idle_dt, due, leeway)
    local aimed = false
    for i = 1, implicit and #running or 0 do
      local smooth = foresight.smooth_until(running[i], time, step_end, idle_dt)
      step_end = smooth < step_end and core.plan(w, smooth, idle_dt, due, leeway) or step_end
    end
    for i = 1, #running do -- all of the scenario's code runs before the first aim is set
      local d = running[i]
      local driver = d.driver
      driver.sample(d, step_end - d.start)
      aimed = aimed or driver.aim ~= nil
      if owner.edition ~= edition then
        drive.fail(d, step_end - d.start, "changed a schedule, which only a callback may do")
      end
    end
    for i = 1, aimed and #running or 0 do
      local aim = running[i].driver.aim
      if aim then
        aim(running[i])
      end
    end
    local eventful
    time, steps, eventful = core.try(w)
    if time >= pause or eventful then
      return time, steps, eventful
    end
  end
  return time, steps
end

---Drops a subject's drives of one kind or, without `driver`, of every kind.
---@param w World
---@param subject any
---@param driver? Driver
function drive.drop(w, subject, driver)
  for name, queue in pairs(core.state(subject).queues or {}) do
    for _, d in ipairs((not driver or driver.name == name) and queue or {}) do
      retire(d)
    end
    drive.of(w):end_due(-math.huge)
    world.rescheduled(w)
  end
end

---@param a number
---@param b number
local function same_time(a, b)
  return math.abs(a - b) <= ROUND_OFF * math.min(math.abs(a), math.abs(b))
end

---@param d Drive
---@return string
local function span(d)
  return d.finish < math.huge and ("from %.9g to %.9g"):format(d.start, d.finish)
    or ("from %.9g on"):format(d.start)
end

---Where a drive goes in its queue. Its times are made to meet those of its neighbours exactly.
---@param what string
---@param d Drive
---@param now number
---@return integer
local function place_in_queue(what, d, now)
  local queue = queue_of(d.subject, d.driver)
  local place = #queue + 1
  while place > 1 and queue[place - 1].start > d.start do
    place = place - 1
  end
  local before, after = queue[place - 1], queue[place]
  d.start = before and before.finish >= now and same_time(before.finish, d.start) and before.finish
    or d.start
  d.finish = after and same_time(after.start, d.finish) and after.start or d.finish
  local other = before and before.finish > d.start and before
    or after and after.start < d.finish and after
  if other then
    check.fail(
      "%s: at time %.9g, the schedule %s overlaps the one %s that %s has; give each a 'start' and a 'finish' "
        .. "that do not overlap, or drop the earlier ones with %s(nil)",
      what,
      now,
      span(d),
      span(other),
      d.label,
      d.driver.name
    )
  elseif d.finish <= d.start then
    check.fail(
      "%s: 'finish' must be after the start of %s at time %.9g, got %.9g; both are world times",
      what,
      d.label,
      d.start,
      d.finish
    )
  end
  return place
end

---Queues a drive whose times are settled.
---@param w World
---@param d Drive
---@param place integer
---@param running boolean
local function enqueue(w, d, place, running)
  local queue, drives = queue_of(d.subject, d.driver), drive.of(w)
  if running then
    drives:set_running(d)
  else
    d.time = d.start
    heap.push(drives.waiting, d)
  end
  table.insert(queue, place, d)
  world.rescheduled(w)
end

---Goes on with a drive from where a checkpoint left it.
---@param w World
---@param d Drive
---@param mark DriveMark
local function rejoin(w, d, mark)
  d.start, d.finish, d.pivot = mark.start, mark.finish, mark.pivot
  d.rank = mark.rank
  if mark.running and d.driver.rejoin then
    d.driver.rejoin(d)
  end
  enqueue(w, d, place_in_queue("sq.resume", d, w.time), mark.running == true)
end

---What `move`, `reshape` and `deform` do.
---@param w World
---@param subject any
---@param label string
---@param driver Driver
---@param fn any
---@param timing any
function drive.attach(w, subject, label, driver, fn, timing)
  local what, attachments = check.call_name(subject, driver.name), world.state(w).attachments
  if fn == nil and timing == nil then
    return not (attachments and attachments.saved) and drive.drop(w, subject, driver) or nil
  end
  check.value(what, "fn", fn, kinds.func)
  local o, now = check.options(what, timing, driver.options), w.time
  ---@type Drive
  local d = {
    driver = driver,
    subject = subject,
    label = label,
    fn = fn,
    start = o.start and not same_time(o.start, now) and o.start or now,
    finish = o.finish or math.huge,
    pivot = o.pivot,
  }
  local mark = attachments and attachments:add_drive(d, o.start)
  if mark then
    return mark.start and rejoin(w, d, mark) or nil
  elseif d.start < now then
    check.fail(
      "%s: 'start' of %s must not be before the present time %.9g, got %.9g; it is a world time",
      what,
      label,
      now,
      d.start
    )
  elseif d.start == now then
    driver.sample(d, 0)
  end
  local place = place_in_queue(what, d, now)
  if d.start == now and driver.begin then
    driver.begin(d)
  end
  enqueue(w, d, place, d.start == now)
end

return drive
