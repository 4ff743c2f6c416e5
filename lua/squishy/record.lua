-- Pictures in files: world:snapshot and world:record.
local check = require "squishy.check"
local core = require "squishy.core"
local kinds = require "squishy.kinds"
local picture = require "squishy.picture"
local recorder = require "squishy.recorder"
local session = require "squishy.session"
local world = require "squishy.world"

---@class World
local World = world.methods

local OPTIONS = { every = kinds.positive, fps = kinds.default(kinds.range(0.01, 600), 30) }
for name, kind in pairs(picture.options) do
  OPTIONS[name] = kind
end

---@param path string
---@return string
local function extension(path)
  return (path:match "%.%w+$" or ""):lower()
end

---@param path string
---@param paint fun(use: fun(canvas: Canvas))
local function write_png(path, paint)
  recorder.write_file(path, function(file)
    paint(function(canvas)
      core.output_png(file, canvas)
    end)
  end)
end

---Writes a PNG picture of the world.
---@param path string
---@param style? Style
function World:snapshot(path, style)
  world.state(self)
  if extension(check.value("world:snapshot", "path", path, kinds.path)) ~= ".png" then
    check.fail("world:snapshot: 'path' must end in .png, got %s", check.show(path))
  end
  write_png(path, picture.painter(self, check.options("world:snapshot", style, picture.options)))
  session.note_output(path, "picture").count = 1
end

---@param path string
---@param paint fun(use: fun(canvas: Canvas))
---@param fps number
---@return Sink
local function movie(path, paint, fps)
  local file = recorder.open(path)
  return {
    path = path,
    unit = "frame",
    write = function()
      paint(function(canvas)
        core.output_frame(file, canvas, fps)
      end)
    end,
    finish = function()
      core.output_close(file)
    end,
  }
end

---@param path string with the place of the number in its last part
---@param paint fun(use: fun(canvas: Canvas))
---@return Sink?
local function numbered_frames(path, paint)
  local before, number, after = path:match "^(.*)(%%0?[1-9]?d)([^/]*)$"
  if not before then
    return nil
  end
  core.output_close(recorder.open(before .. number:format(0) .. after))
  return {
    path = path,
    unit = "frame",
    write = function(index)
      write_png(before .. number:format(index) .. after, paint)
    end,
    finish = function() end,
  }
end

---@class RecordOptions: Style
---@field every? number the time between frames; without it, only capture() writes one
---@field fps? number

---Records a movie (.apng) or numbered pictures (frames/%05d.png).
---@param path string
---@param options? RecordOptions
---@return Recorder
function World:record(path, options)
  world.state(self)
  local format = extension(check.value("world:record", "path", path, kinds.path))
  local o = check.options("world:record", options, OPTIONS)
  local paint = picture.painter(self, o, o.every)
  local sink = format == ".apng" and movie(path, paint, o.fps)
    or format == ".png" and numbered_frames(path, paint)
  if not sink then
    check.fail(
      "world:record: 'path' must end in .apng, or be numbered like frames/%%05d.png, got %s",
      check.show(path)
    )
  end
  return recorder.start(self, o.every, sink --[[@as Sink]])
end

return true
