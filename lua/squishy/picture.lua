-- Lays out and draws one picture: the scene, and under it the time and a key to the colours.
local check = require "squishy.check"
local color = require "squishy.color"
local coloring = require "squishy.coloring"
local core = require "squishy.core"
local kinds = require "squishy.kinds"
local ticks = require "squishy.ticks"
local world = require "squishy.world"

local picture = {}

local PAPER, INK, WALL, FAINT = 0xFFFFFF, 0x30343A, 0x30343A, 0xB8BDC4
local CHAIN = 0xB3162B
local MAX_SIDE, MAX_ASPECT, MAX_PERIODS = 8192, 4, 32

---@class Style
---@field width? integer in pixels; the height follows from the view
---@field view? number[] {x0, y0, x1, y1}
---@field color? string|fun(cell: Cell): number|Color
---@field range? number[] {low, high} of the colour scale
---@field label? string the title of the colour bar
---@field caption? string|fun(world: World): string in place of the time
---@field vertices? boolean
---@field forces? boolean|number draws force chains; a number is the force of a full-width line

---@type table<string, Kind>
picture.options = {
  width = kinds.default(kinds.integer(16, MAX_SIDE), 800),
  view = kinds.rectangle,
  color = coloring.kind,
  range = kinds.interval,
  label = kinds.string,
  caption = kinds.either(kinds.string, kinds.func),
  vertices = kinds.boolean,
  forces = kinds.either(kinds.boolean, kinds.positive),
}

---The box, widened on its open axes to show the walls that stand on its edge.
---@param w World
---@return number[]
local function default_view(w)
  local owner, view = world.state(w), { w:bounds() }
  local margin = 0.01 * math.max(view[3] - view[1], view[4] - view[2])
  for _, wall in ipairs(w:walls()) do
    margin = math.max(margin, wall.thickness / 2)
  end
  for axis, periodic in ipairs { owner.periodic_x, owner.periodic_y } do
    if not periodic then
      view[axis], view[axis + 2] = view[axis] - margin, view[axis + 2] + margin
    end
  end
  return view
end

---@param w World
---@param view number[]
local function check_view(w, view)
  local owner, size = world.state(w), { w:box() }
  for axis, periodic in ipairs { owner.periodic_x, owner.periodic_y } do
    if periodic and view[axis + 2] - view[axis] > MAX_PERIODS * size[axis] then
      check.fail("a picture's 'view' must span at most %d periods of the box", MAX_PERIODS)
    end
  end
end

---@class Layout sizes in pixels, fixed by the first frame
---@field width integer
---@field height integer
---@field margin number
---@field footer number where it starts
---@field text number the height of a capital
---@field line number
---@field view number[]
---@field scale number
---@field left number of the scene

---@param width integer
---@param view number[]
---@return Layout
local function lay_out(width, view)
  local margin, text = width // 50, width / 58
  local footer = math.ceil(3.9 * text)
  local across, up = view[3] - view[1], view[4] - view[2]
  local tallest = math.min(MAX_ASPECT * width, MAX_SIDE - footer - margin - 2)
  local scale = math.min((width - 2 * margin) / across, tallest / up)
  local scene = math.ceil(up * scale - 1e-6)
  return {
    width = width,
    height = (margin + scene + footer + 1) // 2 * 2, -- even, as video encoders ask
    margin = margin,
    footer = margin + scene,
    text = text,
    line = math.max(width / 800, 0.6),
    view = view,
    scale = scale,
    left = (width - across * scale) / 2,
  }
end

---@param layout Layout
---@param key Key
---@param free number the left end of the room for it
local function draw_bar(canvas, layout, key, free)
  local text, right = layout.text, layout.width - layout.margin - 1.5 * layout.text
  local left, top = math.floor(right - 0.38 * layout.width), math.floor(layout.footer + 0.8 * text)
  local bottom = top + math.ceil(text)
  for x = left, right do
    core.canvas_fill(canvas, x, top, x + 1, bottom, color.on_scale((x - left) / (right - left)))
  end
  local marks = ticks.within(key.low, key.high, 5)
  if #marks > 3 and core.text_width(marks[2].label .. "  ", 0.8 * text) * #marks > right - left then
    marks = ticks.within(key.low, key.high, 2)
  end
  for _, mark in ipairs(marks) do
    local x = left + 0.5 + (right - left) * (mark.value - key.low) / (key.high - key.low)
    local half = core.text_width(mark.label, 0.8 * text) / 2
    core.canvas_line(canvas, x, bottom, x, bottom + 0.25 * text, layout.line, INK)
    core.canvas_text(
      canvas,
      mark.label,
      math.min(x - half, layout.width - 2 * half - 2),
      bottom + 1.4 * text,
      0.8 * text,
      INK
    )
  end
  local title = (key.title or ""):sub(1, 200)
  local size =
    math.min(text, text * (left - text - free) / math.max(core.text_width(title, text), 1))
  core.canvas_text(canvas, title, left - text - core.text_width(title, size), bottom, size, INK)
end

---@param layout Layout
---@param key Key
---@param free number the left end of the room for it
local function draw_legend(canvas, layout, key, free)
  local text, labels, used = layout.text, {}, 0
  local right, baseline = layout.width - layout.margin, layout.footer + 1.8 * layout.text
  for i, entry in ipairs(key.entries) do
    local label = #entry.label > 24 and entry.label:sub(1, 22) .. "..." or entry.label
    local width = core.text_width(label, text) + 3 * text
    if used + width > right - free - 2 * text then
      core.canvas_text(canvas, "...", right - text, baseline, text, INK)
      right = right - text
      break
    end
    labels[i], used = label, used + width
  end
  local x = right - used + text
  for i, label in ipairs(labels) do
    core.canvas_line(
      canvas,
      x + text / 2,
      baseline - text / 2,
      x + text / 2,
      baseline - text / 2,
      1.2 * text,
      key.entries[i].rgb
    )
    core.canvas_text(canvas, label, x + 1.6 * text, baseline, text, INK)
    x = x + core.text_width(label, text) + 3 * text
  end
end

---Joins the centres of touching cells by lines as wide as their forces. A full-width line is a
---sixth of a cell across and, unless `full` says otherwise, stands for three times the mean force.
---@param layout Layout
---@param w World
---@param full number|true
local function draw_chains(canvas, layout, w, full)
  local links, sum = {}, 0
  for i = 1, core.find_contacts(w) do
    local _, _, _, _, _, fx, fy, _, _, x0, y0, x1, y1 = core.contact(w, i)
    links[i] = { x0, y0, x1, y1, math.sqrt(fx * fx + fy * fy) }
    sum = sum + links[i][5]
  end
  full = full == true and 3 * sum / #links or full
  local widest = math.sqrt(core.covered_area(w, true) / w.cell_count) / 6 * layout.scale
  for _, link in ipairs(sum > 0 and links or {}) do
    local width = math.min(widest * math.min(link[5] / full, 2), layout.width / 20)
    if width > layout.line / 4 then
      core.draw_segment(canvas, w, link[1], link[2], link[3], link[4], width, CHAIN)
    end
  end
end

---@param layout Layout
---@param w World
---@param cells Cell[]
---@param colors integer[]
---@param style Style
local function draw_scene(canvas, layout, w, cells, colors, style)
  local view, left, top = layout.view, layout.left, layout.margin
  local right, bottom = layout.width - left, layout.footer
  core.canvas_view(canvas, view[1], view[2], view[3], view[4], left, top, layout.scale, layout.line)
  core.canvas_clip(canvas, left, top, right, bottom)
  for i, cell in ipairs(cells) do
    core.draw_cell(canvas, cell, colors[i], style.vertices)
  end
  if style.forces then
    draw_chains(canvas, layout, w, style.forces)
  end
  for _, wall in ipairs(w:walls()) do
    core.draw_wall(canvas, wall, color.parse(wall.color) or WALL)
  end
  core.canvas_clip(canvas, 0, 0, layout.width, layout.height)
  local owner = world.state(w)
  for _, x in ipairs(owner.periodic_x and { left, right } or {}) do
    core.canvas_line(canvas, x, top, x, bottom, layout.line, FAINT)
  end
  for _, y in ipairs(owner.periodic_y and { top, bottom } or {}) do
    core.canvas_line(canvas, left, y, right, y, layout.line, FAINT)
  end
end

---Returns a function that draws the world as it is then, and passes the canvas to `use`.
---@param w World
---@param style Style checked
---@param time_step? number between frames, which sets the digits shown
---@return fun(use: fun(canvas: Canvas))
function picture.painter(w, style, time_step)
  local choose_colors, layout = coloring.new(style), nil
  if style.view then
    check_view(w, style.view)
  end
  return function(use)
    local cells = w:cells()
    local colors, key = choose_colors(cells)
    local caption = style.caption or ("t = " .. ticks.clock(w.time, time_step))
    if type(caption) == "function" then
      caption = check.value("a picture", "caption(world)", caption(w), kinds.string)
    end
    caption = caption:sub(1, 200)
    layout = layout or lay_out(style.width, style.view or default_view(w))
    check_view(w, layout.view)
    local canvas <close> = core.canvas(layout.width, layout.height)
    core.canvas_fill(canvas, 0, 0, layout.width, layout.height, PAPER)
    draw_scene(canvas, layout, w, cells, colors, style)

    core.canvas_text(
      canvas,
      caption,
      layout.margin + layout.text / 2,
      layout.footer + 1.8 * layout.text,
      layout.text,
      INK
    )
    if key then
      local draw_key = key.entries and draw_legend or draw_bar
      draw_key(
        canvas,
        layout,
        key,
        layout.margin + math.max(10 * layout.text, core.text_width(caption .. "  ", layout.text))
      )
    end
    use(canvas)
  end
end

core.metatables["squishy.canvas"].__close = core.canvas_free

return picture
