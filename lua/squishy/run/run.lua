-- world:run and world:stop. The core steps on until something is due, and returns here.
local advice = require "squishy.run.advice"
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local events = require "squishy.model.events"
local fluid = require "squishy.model.fluid"
local kinds = require "squishy.base.kinds"
local progress = require "squishy.base.progress"
local schedule = require "squishy.run.schedule"
local session = require "squishy.base.session"
local world = require "squishy.model.world"

---@class World
local WorldRuns = class.calls("world", "runs")
---@class World
local WorldChanges = class.calls("world", "changes")

local MAX_STEPS = 1e15 -- a run that needs more can only be a mistake of units
local IDLE_STEPS = 1024 -- a world without cells has no time scale of its own

local WATCHED_STEPS = 64 -- taken one by one between looks at the progress line

local OPTIONS =
  { duration = kinds.non_negative, to = kinds.number, steps = kinds.count, stop = kinds.func }

---@class Run
---@field owner WorldState
---@field start_time number
---@field start_steps integer
---@field steps_before integer taken before the checkpoint that it goes on from
---@field started number on the clock
---@field finish number the time to end at
---@field last_step number the step to end at
---@field stopping? boolean
---@field stop? fun(world: World): any
---@field idle_dt number
local Run = {}
Run.__index = Run

---Waits for a frame that another thread is writing, so that the scenario finds its files whole.
function Run:__close()
  self.owner.run = nil
  core.output_wait()
end

---@param time number
---@param steps integer
---@return string
function Run:status(time, steps)
  local seconds, taken = core.clock() - self.started, steps - self.start_steps
  local text = ("time %.5g   %.0f steps/s"):format(time, taken / seconds)
  local done = math.max(
    (time - self.start_time) / (self.finish - self.start_time),
    taken / (self.last_step - self.start_steps)
  )
  return done > 0
      and ("%3.0f%%   %s   %s left"):format(
        100 * done,
        text,
        progress.duration(seconds * (1 - done) / done)
      )
    or text
end

---Steps, with the callbacks, until something timed has happened or the schedules have changed.
---@param w World
---@param time number
---@param steps integer
---@return number time, integer steps
function Run:go_on(w, time, steps)
  local owner, due, drives = self.owner, schedule.of(w), drive.of(w)
  local change = drives:begin_due(time)
  local limit, pause, multiple, leeway = due:horizon()
  local stop, edition, driven = self.stop, owner.edition, drives.running[1] ~= nil
  local watched = stop or due.each_step[1] or owner.timed_sides
  local most = watched and 1 or math.min(self.last_step - steps, math.maxinteger)
  local last = watched and math.min(steps + WATCHED_STEPS, self.last_step) or steps
  limit = math.min(limit, change, self.finish)
  repeat
    local before = steps
    local eventful
    if owner.timed_sides then -- after the callbacks, whose variables a side may read
      fluid.follow_time(w)
    end
    if driven then
      time, steps, eventful = drives:advance(w, limit, pause, most, self.idle_dt, multiple, leeway)
    else
      time, steps, eventful = core.advance(w, limit, pause, most, progress.interval, self.idle_dt, multiple, leeway)
    end
    if eventful then
      events.deliver(w)
    end
    if time >= limit then
      drives:end_due(time)
    end
    due:fire(w, time, steps, steps > before)
    self.stopping = stop and steps > before and stop(w) and true or self.stopping
  until steps >= last or time >= limit or time >= pause or self.stopping or owner.edition ~= edition
  return time, steps
end

---@param w World
---@param o table<string, any>
---@return Run
local function plan(w, o)
  local owner, time, steps = world.state(w), core.time(w)
  local ends = (o.duration and 1 or 0) + (o.to and 1 or 0) + (o.steps and 1 or 0)
  if ends > 1 or ends == 0 and not o.stop then
    check.fail "world:run takes one of 'duration', 'to' and 'steps', with or without 'stop', or 'stop' alone"
  elseif owner.run then
    check.fail "world:run: the world is already running, and a callback cannot start another run"
  end
  session.begin_work()
  local begun = owner.checkpointer and owner.checkpointer:run_begun() or {}
  local start_time, start_steps = begun.time or time, begun.steps or steps
  local finish = o.to or start_time + (o.duration or math.huge)
  if finish > time and o.steps ~= 0 then
    if steps == start_steps then
      fluid.before_run(w)
    end
    local dt = core.planned_dt(owner.integrator)
    local implicit = core.may_solve(owner.integrator) -- the first step then says nothing of the rest
    if not (o.stop or implicit) and finish < math.huge and (finish - time) / dt > MAX_STEPS then
      check.fail(
        "world:run: reaching time %g with steps of %.3g would take more than %g steps",
        finish,
        dt,
        MAX_STEPS
      )
    end
    advice.before_run(w, (o.stop or implicit) and math.huge or o.steps and o.steps * dt or finish - time, dt)
    fluid.advise(w, o.steps or (finish - time) / dt)
  end
  owner.run = setmetatable({
    owner = owner,
    start_time = time,
    start_steps = steps,
    started = core.clock(),
    finish = finish,
    last_step = start_steps + (o.steps or math.huge),
    steps_before = steps - start_steps,
    stop = o.stop,
    idle_dt = begun.idle_dt or finish < math.huge and (finish - start_time) / IDLE_STEPS or 0,
  }, Run)
  return owner.run
end

---@class RunOptions
---@field duration? number
---@field to? number a time
---@field steps? integer
---@field stop? fun(world: World): any asked after every step

---@param options RunOptions
---@return { steps: integer, seconds: number, reason: "time"|"steps"|"stop" }
function WorldRuns:run(options)
  local due = schedule.of(self)
  local o = check.options("world:run", options, OPTIONS)
  local run <close> = plan(self, o)
  local line <close> = progress.line()
  local time, steps, checkpointer = run.start_time, run.start_steps, run.owner.checkpointer
  world.pulse(self)
  if run.finish >= time then
    due:fire(self, time, steps, false)
  end
  while time < run.finish and steps < run.last_step and not run.stopping do
    time, steps = run:go_on(self, time, steps)
    if checkpointer and time < run.finish and steps < run.last_step and not run.stopping then
      checkpointer:between_steps()
    end
    world.pulse(self)
    advice.during_run(self, steps, run.finish - time)
    fluid.advise(self)
    if line:due() then
      line:show(run:status(time, steps))
    end
  end
  fluid.follow_time(self)
  core.poll()
  return {
    steps = steps - run.start_steps + run.steps_before,
    seconds = core.clock() - run.started,
    reason = run.stopping and "stop" or o.steps and "steps" or "time",
  }
end

---Ends the run or the shear in progress after this step.
function WorldChanges:stop()
  local run = world.state(self).run or world.state(self).shearing
  if run then
    run.stopping = true
  end
end

return true
