-- squishy watch: runs a scenario in a process of its own, and again whenever it or a file that it
-- requires is saved. The page reloads a script and a picture from beside itself, so it needs no server.
local arguments = require "squishy.cli.arguments"
local check = require "squishy.base.check"
local core = require "squishy.core"
local files = require "squishy.base.files"
local json = require "squishy.base.json"
local outside = require "squishy.base.outside"
local picture = require "squishy.output.picture"
local required = require "squishy.base.required"
local run = require "squishy.cli.run"
local session = require "squishy.base.session"
local world = require "squishy.model.world"

local watch = {}

local POLL, GRACE = 0.03, 0.25 -- seconds between looks at the files, and for a run to stop in
local BEAT = 1 -- seconds between signs of life to the page
local PICTURE_INTERVAL, WORK_PER_PICTURE = 0.1, 5
local PAGE, PICTURE, REPORT, STATUS = "/watch.html", "/watch/live.png", "/watch/report", "/watch/status.js"

---@class Report what the run tells the process that watches it
---@field stamps table<string, string> of the files that it has required, by path; "" where it found none
---@field failure? string

---@class Watch
---@field given Arguments
---@field folder string
---@field pid? integer of the run, until it is over
---@field stamp? string of the scenario, when the run began
---@field known? Report the last that could be read
---@field rebuilding? boolean the run was started because the folder had gone
---@field state "running"|"done"|"failed"
---@field message string
---@field published number on the clock
local Watch = {}
Watch.__index = Watch

---Makes the folder and the page.
function Watch:open()
  session.lock(self.folder .. "/watch")
  files.write(self.folder .. PAGE, (assert(core.bundled "lua/pages/watch.html")))
end

---@return boolean
function Watch:is_open()
  return core.file_size(self.folder .. PAGE) ~= nil and core.file_size(self.folder .. "/watch/.lock") ~= nil
end

---@param ended? true
function Watch:publish(ended)
  self.published = core.clock()
  local status =
    json { file = self.given[1], state = self.state, message = self.message, beat = self.published, ended = ended }
  local ok, failure = pcall(files.write, self.folder .. STATUS, ("status_is(%s)\n"):format(status))
  if not ok and self:is_open() then
    error(failure, 0)
  end
end

function Watch:stop()
  local pid, deadline = self.pid, core.clock() + GRACE
  if not pid then
    return
  end
  core.kill(pid)
  while not core.wait(pid, false) do
    if core.clock() > deadline then
      core.kill(pid, true)
    end
    core.sleep(0.005)
  end
  self.pid = nil
end

function Watch:start()
  local given = self.given
  local words = { arguments.program, "_watched", given[1], "--out=" .. self.folder }
  words[#words + 1] = given.threads and "--threads=" .. given.threads
  for _, setting in ipairs(given.settings) do
    words[#words + 1] = setting.name .. "=" .. setting.text
  end
  self.state, self.message, self.stamp = "running", "", core.file_stamp(given[1])
  self.known, self.rebuilding = nil, nil
  self:publish()
  os.remove(self.folder .. PICTURE)
  os.remove(self.folder .. REPORT)
  local pid, reason = core.spawn(words)
  self.pid = pid or check.fail("cannot start %s: %s", words[1], reason)
end

---@return Report
function Watch:report()
  self.known = files.fetch(self.folder .. REPORT) or self.known
  return self.known or { stamps = {} }
end

---Makes the deleted folder again, and runs the scenario to fill it; but only once, if it deletes the folder itself.
function Watch:recover()
  local again = not (self.pid and self.rebuilding)
  if again then
    self:stop()
  end
  core.sleep(GRACE) -- for the deletion to end
  self:open()
  if again then
    io.stderr:write(("\n%s was deleted\n"):format(self.folder))
    self:start()
    self.rebuilding = true
  end
end

---Tells the page if the run has ended, in whatever way.
function Watch:collect()
  local status = self.pid and select(2, core.wait(self.pid, false))
  self.pid = not status and self.pid or nil
  if status and core.signal() == 0 then
    self.state = status == 0 and "done" or "failed"
    self.message = status == 0 and ""
      or self:report().failure
      or ("the run ended with status %d; see the terminal"):format(status)
    self:publish()
  end
end

---A file that has been saved since the run read it.
---@return string? path, string? stamp
function Watch:saved()
  local stamps = self:report().stamps
  stamps[self.given[1]] = self.stamp or ""
  for _, path in ipairs(check.names(stamps)) do
    local stamp = core.file_stamp(path)
    if stamp and stamp ~= stamps[path] then
      return path, stamp
    end
  end
end

function Watch:__close()
  self:stop()
  self:publish(true)
end

---@type Command
watch.command = {
  flags = "out threads",
  operands = { "FILE" },
  settings = true,
  main = function(given)
    if given.help then
      return run.print_help(given)
    end
    local text, reason = files.read(given[1])
    if not text then
      check.fail("cannot read '%s': %s", given[1], reason)
    end
    local self, seen = setmetatable({ given = given, folder = run.folder(given) }, Watch), nil
    self:open()
    io.stderr:write(
      ("watching %s; open %s in a browser. Ctrl-C ends.\n"):format(given[1], core.real_path(self.folder .. PAGE))
    )
    local _ <close> = self
    self:start()
    while core.signal() == 0 do
      core.sleep(POLL)
      if not self:is_open() then
        self:recover()
      end
      self:collect()
      local path, stamp = self:saved()
      if path and stamp == seen then -- twice the same, so the save is complete
        self:stop()
        io.stderr:write(("\n%s was saved\n"):format(path))
        self:start()
      elseif core.clock() > self.published + BEAT then
        self:publish()
      end
      seen = stamp
    end
  end,
}

---@param w World
---@param path string
---@param style Style
---@param memo table
local function draw_in(w, path, style, memo)
  memo.view = nil
  local file <close> = core.output(path)
  picture.write_pixels(picture.shoot(w, style, memo), file)
end

---@param w World
---@return string? name of what a picture of it can show behind the cells
local function medium_of(w)
  local field = w:fields()[1]
  return field and field.name or w:fluid() and "speed" or nil
end

---Draws the world in the style of its own pictures, or plainly if that fails: a fault in a style is
---for those pictures to report.
---@param w World
---@param path string
---@param memo table
local function draw(w, path, memo)
  local own, plain = world.state(w).style, { width = 800, background = medium_of(w) }
  local style = { background = w.vertex_count == 0 and plain.background or nil } ---@type table<string, any>
  for name, value in pairs(own or plain) do
    style[name] = name == "width" and plain.width or value
  end
  if not (pcall(draw_in, w, path, style, memo) or pcall(draw_in, w, path, plain, {})) then
    os.remove(path)
  end
end

---Keeps a picture of the world that was last worked on.
---@param path string
---@return fun() draw_now
local function keep_picture(path)
  local due, latest, memo = 0, nil, {}
  local function draw_now()
    if latest and core.signal() == 0 then
      draw(latest, path, memo)
    end
  end
  function session.watcher(w)
    local now = core.clock()
    latest, memo = w, w == latest and memo or {}
    if now >= due and (w.vertex_count > 0 or medium_of(w) or w:walls()[1]) then
      draw_now()
      due = core.clock() + math.max(PICTURE_INTERVAL, WORK_PER_PICTURE * (core.clock() - now))
    end
  end
  return draw_now
end

---Reports each place where `require` looks in vain, since a file that is made there should start a run.
---@param report Report
---@param path string
local function watch_for_missing(report, path)
  table.insert(package.searchers, #package.searchers - 2, function(name) -- before Lua's own for Lua files
    local _, tried = package.searchpath(name, package.path)
    if tried then
      for place in tried:gmatch "no file '([^\n]*)'" do
        report.stamps[place] = ""
      end
      files.store(path, report)
    end
  end)
end

---The run that is being watched.
---@type Command
watch.watched = {
  flags = "out threads",
  operands = { "FILE" },
  settings = true,
  main = function(given)
    local draw_now, exit = keep_picture(given.out .. PICTURE), os.exit
    local report = { stamps = {} } ---@type Report
    core.follow_parent()
    session.checkpoints = "replace"
    function required.on_file(file)
      report.stamps[file.path] = core.file_stamp(file.path)
      files.store(given.out .. REPORT, report)
    end
    watch_for_missing(report, given.out .. REPORT)
    rawset(outside.os, "exit", function(...)
      rawset(outside.os, "exit", exit)
      draw_now()
      exit(...)
    end)
    local ok, message = pcall(run.scenario, given)
    draw_now()
    if not ok and core.signal() == 0 then
      report.failure = tostring(message)
      files.store(given.out .. REPORT, report)
      error(message, 0)
    end
  end,
}

return watch
