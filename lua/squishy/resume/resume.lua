-- sq.resume, world:once and world:checkpoint. docs/long-runs.md is the guide.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local class = require "squishy.base.class"
local core = require "squishy.core"
local disk = require "squishy.base.disk"
local kinds = require "squishy.base.kinds"
local parameters = require "squishy.resume.parameters"
local progress = require "squishy.base.progress"
local provenance = require "squishy.resume.provenance"
local result = require "squishy.resume.result"
local session = require "squishy.base.session"
local world = require "squishy.model.world"

package.loaded._G.pairs = require "squishy.base.order" -- the script's; the library has its own globals

---@class World
local WorldStages = class.calls("world", "stages")

local resume = {}

local taken = {} ---@type table<string, true> paths

---@param path string
---@return World? world, Progress? progress
local function find_saved(path)
  if not core.file_size(path) then
    return nil
  end
  local w, saved = checkpoint.read(path)
  if not w then
    check.fail("sq.resume: cannot load '%s': %s; to start afresh, remove it", path, saved)
  elseif type(saved) ~= "table" then
    check.fail(
      "sq.resume: '%s' was written by world:save, and holds no place in a script; have the "
        .. "builder sq.load it, and resume from another path",
      path
    )
  elseif session.checkpoints == "resume" then
    return w, saved.stages and saved or require("squishy.resume.older").from_version1(saved, w)
  elseif not saved.finished and not (saved.watched and session.checkpoints == "replace") then
    check.fail(
      "sq.resume: '%s' holds an unfinished run, at time %.9g; add --resume to go on with it, or "
        .. "remove it to start afresh",
      path,
      w and w.time
    )
  end
end

---Sums differ in their last bits between vector paths, so a run keeps the one that it began on.
---@param saved? string
local function keep_vector_path(saved)
  if saved and not os.getenv "SQUISHY_SIMD" then
    core.set_path(saved)
  end
  local _, now = core.machine()
  if saved and saved ~= now then
    progress.warn(
      ("the checkpoint was saved on the vector path %s, "):format(check.quote(saved))
        .. ("and the run goes on with '%s', so it will differ from an unbroken one by round-off"):format(now)
    )
  end
end

---The modules that follow a script are loaded by the first sq.resume.
---@param name string
---@return any
local function part(name)
  return (require("squishy.resume." .. name))
end

---@param fn function
---@return integer?
local function hash_of(fn)
  local where = part("sources").locate(fn)
  return where and where.hash
end

---@param path string
---@param seconds? number
---@param build fun(): World
---@return Checkpointer
local function begin(path, seconds, build)
  local Checkpointer, tracker, journal = part "checkpointer", part("tracker").new(), part("journal").new()
  result.forget()
  tracker.given.builder = { build }
  journal:add_delta(tracker:enter())
  tracker.generator = nil -- so that a script that has no seed resumes too
  local w
  do
    local _ <close> = Checkpointer.open { tracker = tracker }
    w = check.value("sq.resume", "the result of the builder", build(), kinds.world)
  end
  if world.state(w).checkpointer then
    check.fail "sq.resume: the builder returned a world that is resumable already; return a clone of it"
  end
  session.begin_work()
  tracker.touched[w] = true
  local checkpointer = Checkpointer.new(w, path, seconds, tracker, journal)
  checkpointer.builder = hash_of(build)
  checkpointer:note_changes()
  journal.page.built = #journal.page.deltas
  checkpointer:save()
  return checkpointer
end

---@param path string
---@param seconds? number
---@param build fun(): World
---@param w World
---@param saved Progress
---@return Checkpointer
local function go_on(path, seconds, build, w, saved)
  parameters.check(path, saved)
  keep_vector_path(saved.vector_path)
  provenance.note_earlier_paths(saved.earlier_paths, saved.vector_path)
  result.go_on(saved.results)
  session.begin_work()
  session.describe_again()
  local tracker, journal = part("tracker").new(w, saved.count), part("journal").new(saved.stages, saved.size)
  local checkpointer = part("checkpointer").new(w, path, seconds, tracker, journal)
  tracker.given.builder, checkpointer.builder = { build }, saved.builder_text
  if not saved.files then
    part("older").warn(saved)
  elseif saved.builder_text and saved.builder_text ~= hash_of(build) then
    progress.warn(
      ("the builder has been edited, but the world in '%s' is the one that it made before; "):format(path)
        .. "to build a new one, remove that file"
    )
  end
  part("arrival").start(checkpointer, saved)
  return checkpointer
end

local OPTIONS = { seconds = kinds.non_negative }

---The world that `build` makes, kept saved in `path`; under --resume, the one that is saved there.
---@param path string
---@param build fun(): World
---@param options? { seconds?: number } on the clock, between saves
---@return World
function resume.start(path, build, options)
  check.value("sq.resume", "path", path, kinds.path)
  check.value("sq.resume", "build", build, kinds.func)
  local o = check.options("sq.resume", options, OPTIONS)
  if taken[path] then
    check.fail("sq.resume: '%s' keeps another world already; give each world its own file", path)
  end
  require "squishy.resume.rules"
  part("sources").survey()
  session.resumable = true
  session.settle_parameters()
  core.output_close(core.output(path))
  local w, saved = find_saved(path)
  disk.start()
  local checkpointer = w and saved and go_on(path, o.seconds, build, w, saved) or begin(path, o.seconds, build)
  taken[path] = true
  session.at_end(function(completed)
    if completed and checkpointer.replay then
      checkpointer.replay:end_of_script()
    end
    if completed and not checkpointer.replay then
      checkpointer:write(true)
    end
  end)
  return checkpointer.world
end

---Calls `fn(world)`, unless this world has had a `once` of this name, before a checkpoint or since.
---@param name string|number
---@param fn fun(world: World)
function WorldStages:once(name, fn)
  local owner = world.state(self)
  check.value("world:once", "name", name, kinds.tag)
  check.value("world:once", "fn", fn, kinds.func)
  if not (owner.done and owner.done[name]) then
    fn(self)
    owner.done = owner.done or {}
    owner.done[name] = true
  end
end

---Saves a world from sq.resume: now or, from a callback or a `once`, as soon as that is over.
function WorldStages:checkpoint()
  local checkpointer = world.state(self).checkpointer
  if not checkpointer then
    check.fail "world:checkpoint is for a world that sq.resume has returned; world:save(path) saves any other"
  end
  ---@cast checkpointer Checkpointer
  checkpointer:request()
end

return resume
