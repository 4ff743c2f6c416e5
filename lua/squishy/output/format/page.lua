-- A movie to explore: one HTML page. The player is lua/pages/movie*, and frames follow it.
local background = require "squishy.output.picture.background"
local check = require "squishy.base.check"
local color = require "squishy.base.color"
local coloring = require "squishy.output.picture.coloring"
local core = require "squishy.core"
local files = require "squishy.base.files"
local json = require "squishy.base.json"
local picture = require "squishy.output.picture"
local progress = require "squishy.base.progress"
local property = require "squishy.model.property"
local session = require "squishy.base.session"

local QUANTITIES = { "pressure", "speed", "area", "asphericity", "angle", "spin" }

local FINISHED = '<script type="text/plain" class="finished"></script>\n'

local LAYOUT = 2 -- of the frames; a checkpoint keeps it, since a page's player reads only its own

local STYLE = {}
for name in ("width view color range label caption background background_range streamlines"):gmatch "%S+" do
  STYLE[name] = picture.options[name]
end

---The upper five bytes of each double: they have its range, and more digits than a single has.
---@param ... number
---@return string
local function reals(...)
  return (("<" .. ("d"):rep(select("#", ...))):pack(...):gsub("...(.....)", "%1"))
end

local NONE = math.huge -- in place of a value

---@param path string
---@param shot Shot
---@param fps number
---@param memo table
---@return string
local function start(path, shot, fps, memo)
  local quantities = { table.unpack(QUANTITIES) }
  for _, column in ipairs(property.list_for_file(shot.world, memo, true)) do
    quantities[#quantities + 1] = column.name
  end
  local periodic_x, periodic_y, rough = core.nature(shot.world)
  local scale = {}
  for i = 1, 64 do
    scale[i] = color.on_scale((i - 1) / 63)
  end
  local player = assert(core.bundled "lua/pages/movie.html"):gsub("{{(.-)}}\n", function(name)
    return core.bundled("lua/pages/" .. name)
  end)
  return player
    .. '<script type="application/json" id="movie">'
    .. json {
      title = files.stem(path),
      fps = fps,
      view = shot.layout.view,
      cut = shot.style.view ~= nil,
      periodic = { periodic_x, periodic_y },
      rough = rough,
      quantities = quantities,
      scale = scale,
      no_value = color.parse(coloring.NO_VALUE),
      background_scale = shot.background and background.colors,
      colored_by = type(shot.style.color) == "string" and shot.style.color or nil,
    }
    .. "</script>\n"
end

---@param ranges table<string, number[]>
---@param name string
---@param value? number
local function widen(ranges, name, value)
  if value then
    local range = ranges[name] or { value, value }
    range[1], range[2], ranges[name] = math.min(range[1], value), math.max(range[2], value), range
  end
end

---The quantities and properties of a cell, packed. `ranges` is widened to hold them.
---@param cell Cell
---@param own PropertyColumn[]
---@param least_speed number
---@param ranges table<string, number[]>
---@return string
local function measure(cell, own, least_speed, ranges)
  local values = {}
  for k = 1, #QUANTITIES + #own do
    local column = own[k - #QUANTITIES]
    local name = column and column.name or QUANTITIES[k]
    local value = column and property.mean(cell, column) or coloring.quantity(name, cell, least_speed)
    widen(ranges, name, value)
    values[k] = value or NONE
  end
  return reals(table.unpack(values))
end

---From the corner of the view, as for cells. `ranges` is widened to hold their values.
---@param shot Shot
---@param ranges table<string, number[]>
---@return string
local function strokes_of(shot, ranges)
  local records, view = {}, shot.layout.view
  for i, stroke in ipairs(shot.strokes) do
    local p = stroke.points
    local dx, dy = core.homeward(shot.world, p[1], p[2])
    dx, dy = dx - view[1], dy - view[2]
    widen(ranges, shot.style.color --[[@as string]], stroke.value)
    records[i] = ("<I3"):pack(stroke.rgb)
      .. reals(stroke.value or NONE, stroke.thickness, p[1] + dx, p[2] + dy, p[3] + dx, p[4] + dy)
  end
  return table.concat(records)
end

---@param w World
---@return table[]
local function walls_of(w)
  local walls = {}
  for i, wall in ipairs(w:walls()) do
    walls[i] = {
      thickness = wall.thickness,
      rgb = color.parse(wall.color) or picture.WALL,
      solid = wall.solid or nil,
      points = core.wall_outline(wall),
    }
  end
  return walls
end

---@param shot Shot
---@return table
local function background_of(shot)
  local shades, columns, rows = background.sample(shot.background, shot.layout)
  return { key = shot.background.key, columns = columns, rows = rows, shades = core.base64(core.compress(shades)) }
end

---Each end in 16 bits a coordinate, as a part of the way from half a box before the box to half a box beyond.
---@param shot Shot
---@return string
local function streamlines_of(shot)
  local bounds, parts = { shot.world:bounds() }, {}
  for i, value in ipairs(shot.streamlines) do
    local axis = 2 - i % 2
    parts[i] = ("<I2"):pack(math.floor(16384.5 + 32768 * (value - bounds[axis]) / (bounds[axis + 2] - bounds[axis])))
  end
  return core.base64(table.concat(parts))
end

local CELL = "<I4I4I3I2"
local OPEN = 0x8000 -- in the count of vertices

---A line of JSON and then, in base 64, the cells and the strokes. A cell is
---drawn from the corner of the view, so that few digits are enough.
---@param shot Shot
---@param memo table
---@return string
local function frame(shot, memo)
  local w, view, records = shot.world, shot.layout.view, {}
  local tags, tag_colors, numbers, untagged = {}, {}, {}, nil
  local least_speed, own = coloring.least_speed(w), property.list_for_file(w, memo)
  memo.ranges = memo.ranges or {}
  for i, k in ipairs(shot.order) do
    local cell = shot.cells[k]
    local tag, value, x, y = cell.tag, shot.values[k], cell:center()
    if not tag then
      untagged = coloring.of_tag(nil, memo)
    elseif not numbers[tag] then
      local number = #tags + 1
      numbers[tag], tags[number], tag_colors[number] =
        number, tostring(tag), coloring.of_tag(tag, memo)
    end
    local dx, dy = core.homeward(w, x, y)
    local unit, outline = core.pack_outline(cell)
    records[i] = CELL:pack(cell.id, numbers[tag] or 0, shot.colors[k], cell.n | (cell.is_fiber and OPEN or 0))
      .. reals(x + dx - view[1], y + dy - view[2], x, y, unit, cell.thickness)
      .. reals(type(value) == "number" and value or NONE)
      .. measure(cell, own, least_speed, memo.ranges)
      .. outline
  end
  records[#records + 1] = strokes_of(shot, memo.ranges)
  memo.widest = shot.key and shot.key.low and shot.key or memo.widest
  local about = json {
    caption = shot.caption,
    box = { w:box() },
    bounds = { w:bounds() },
    key = not memo.widest and shot.key or nil,
    widest = memo.widest,
    background = shot.background and background_of(shot),
    streamlines = shot.streamlines and streamlines_of(shot),
    ranges = memo.ranges,
    tags = tags,
    tag_colors = tag_colors,
    untagged = untagged,
    walls = walls_of(w),
    stroke_count = #shot.strokes,
    count = #shot.cells,
  }
  return '<script type="text/plain" class="frame">'
    .. about
    .. "\n"
    .. core.base64(table.concat(records))
    .. "</script>\n"
end

---Says in the page that no frame is missing. A resume cuts that off again.
---@param recording Recording
local function finish(recording)
  if recording.count > 0 and not recording.memo.finished then
    recording:append(FINISHED)
    recording.memo.finished = true
  end
end

---Finishes a page that is left open, when the scenario gets to its end or drops the world.
---@param recording Recording
---@return table guard to be held for as long as the recording is
local function finish_at_end(recording)
  local failed = false
  local guard = setmetatable({}, {
    __gc = function()
      if not (failed or recording.closed) then
        finish(recording)
      end
    end,
  })
  local weak = setmetatable({ guard }, { __mode = "v" })
  session.at_end(function(completed)
    failed = not completed
    if weak[1] then
      getmetatable(weak[1]).__gc()
    end
  end)
  return guard
end

---Starts the page again, and keeps a copy of what another release had written.
---@param recording Recording
local function set_aside(recording)
  local path = recording.path
  local copy, text, reason = path:gsub("%.%w+$", ".earlier%0"), files.read(path)
  files.write(copy, text or check.fail("cannot read '%s': %s", path, reason))
  progress.warn(("%s was begun by an earlier release; its frames so far are now in %s"):format(path, copy))
  core.output_close(recording.file)
  recording.file, recording.count = core.output(path), 0
end

---@type Format
return {
  style = STYLE,
  sink = function(path, w, o)
    local guard
    local function arm(recording)
      guard = guard or finish_at_end(recording)
    end
    return {
      unit = "frame",
      grows = path,
      write = function(recording)
        local shot = picture.shoot(w, o, recording.memo, o.every)
        if recording.count > 0 and recording.memo.layout ~= LAYOUT then
          set_aside(recording)
        end
        recording.memo.layout = LAYOUT
        local head = recording.count == 0 and start(path, shot, o.fps, recording.memo) or ""
        recording:append(head .. frame(shot, recording.memo))
        recording.memo.finished = nil
        arm(recording)
      end,
      rewound = arm,
      finish = finish,
    }
  end,
}
