-- One picture of a world: what is in it, and in which order it is drawn.
local Raster = require "squishy.output.picture.raster"
local Vector = require "squishy.output.picture.vector"
local analysis = require "squishy.measure.analysis"
local arrows = require "squishy.output.picture.arrows"
local background = require "squishy.output.picture.background"
local check = require "squishy.base.check"
local color = require "squishy.base.color"
local coloring = require "squishy.output.picture.coloring"
local core = require "squishy.core"
local keys = require "squishy.output.picture.key"
local kinds = require "squishy.base.kinds"
local layouts = require "squishy.output.picture.layout"
local links = require "squishy.output.picture.links"
local streamlines = require "squishy.output.picture.streamlines"
local strokes = require "squishy.output.picture.strokes"
local ticks = require "squishy.base.ticks"
local world = require "squishy.model.world"

local picture = { WALL = 0x30343A }

local FAINT, CHAIN, MARK = 0xB8BDC4, 0xB3162B, 0x101418

---@class Style
---@field width? integer in pixels; the height follows from the view
---@field view? number[] {x0, y0, x1, y1}
---@field color? string|number[]|fun(cell: Cell): number|Color
---@field range? number[] {low, high} of the colour scale
---@field label? string the title of the colour bar
---@field caption? string|fun(world: World): string in place of the time
---@field background? string the name of a field, or "speed" or "pressure" for the fluid's
---@field background_range? number[] {low, high} of its scale
---@field streamlines? boolean|integer
---@field junctions? string|number[]|fun(junction: Junction): number|Color
---@field junction_range? number[] {low, high} of their scale
---@field bonds? string|number[]|fun(bond: Bond): number|Color
---@field bond_range? number[]
---@field vertices? boolean
---@field forces? boolean|number draws force chains; a number is the force of a full-width line
---@field voronoi? boolean
---@field rattlers? boolean
---@field arrows? number[]|fun(cell: Cell): number|number[], number?
---@field arrow_scale? number the length of the arrow of a unit vector

---@type table<string, Kind>
picture.options = {
  width = kinds.default(kinds.integer(16, layouts.MAX_SIDE), 800),
  view = kinds.rectangle,
  color = coloring.kind,
  range = kinds.interval,
  label = kinds.string,
  caption = kinds.either(kinds.string, kinds.func),
  background = kinds.string,
  background_range = kinds.interval,
  streamlines = streamlines.kind,
  junctions = links.kind,
  junction_range = kinds.interval,
  bonds = links.kind,
  bond_range = kinds.interval,
  vertices = kinds.boolean,
  voronoi = kinds.boolean,
  rattlers = kinds.boolean,
  forces = kinds.either(kinds.boolean, kinds.positive),
  arrows = arrows.kind,
  arrow_scale = kinds.positive,
}

---Joins the centres of touching cells by lines as wide as their forces. A full-width line is a
---sixth of a cell across and, unless `full` says otherwise, stands for three times the mean force.
---@param surface Surface
---@param layout PictureLayout
---@param w World
---@param full number|true
local function draw_chains(surface, layout, w, full)
  local chains, sum = {}, 0
  for i = 1, core.find_contacts(w) do
    local _, _, _, _, _, fx, fy, _, _, x0, y0, x1, y1 = core.contact(w, i)
    chains[i] = { x0, y0, x1, y1, math.sqrt(fx * fx + fy * fy) }
    sum = sum + chains[i][5]
  end
  full = full == true and 3 * sum / #chains or full
  local widest = math.sqrt(core.covered_area(w, true) / math.max(w.cell_count, 1)) / 6 * layout.scale
  for _, link in ipairs(sum > 0 and chains or {}) do
    local width = math.min(widest * math.min(link[5] / full, 2), layout.width / 20)
    if width > layout.line / 4 then
      surface:path({ { link[1], link[2] }, { link[3], link[4] } }, width, CHAIN)
    end
  end
end

---@param surface Surface
---@param layout PictureLayout
---@param w World
---@param style Style
local function draw_overlays(surface, layout, w, style)
  for _, region in ipairs(style.voronoi and w.cell_count > 0 and analysis.voronoi(w) or {}) do
    table.insert(region.outline, region.outline[1])
    surface:path(region.outline, 1.2 * layout.line, CHAIN)
  end
  if style.forces then
    draw_chains(surface, layout, w, style.forces)
  end
  for _, cell in ipairs(style.rattlers and w.cell_count > 0 and select(2, analysis.coordination(w)) or {}) do
    local arm, x, y = math.sqrt(math.abs(cell.area)) / 5, cell:center()
    surface:path({ { x - arm, y - arm }, { x + arm, y + arm } }, 2.5 * layout.line, MARK)
    surface:path({ { x - arm, y + arm }, { x + arm, y - arm } }, 2.5 * layout.line, MARK)
  end
end

---@class Shot all that one picture needs from the scenario's functions
---@field world World
---@field style Style
---@field layout PictureLayout
---@field cells Cell[]
---@field order integer[] in which those are drawn
---@field colors integer[]
---@field values any[] what a colour function returned
---@field key? Key
---@field strokes Stroke[]
---@field link_keys Key[]
---@field caption string
---@field arrows? Arrows
---@field background? Background
---@field streamlines? number[]

---@param w World
---@param style Style checked
function picture.check(w, style)
  coloring.check(w, style)
  background.check(w, style)
  streamlines.check(w, style)
  links.check(w, style)
  if style.arrow_scale and not style.arrows then
    check.fail "a picture's 'arrow_scale' needs 'arrows'"
  end
  if style.view then
    layouts.check_view(w, style.view)
  end
end

---@param cells Cell[]
---@return integer[]
local function hosts_first(cells)
  local layers, order = { [0] = {} }, {}
  for i, cell in ipairs(cells) do
    local depth = select(3, core.cell_nature(cell))
    layers[depth] = layers[depth] or {}
    table.insert(layers[depth], i)
  end
  for depth = 0, #layers do
    table.move(layers[depth], 1, #layers[depth], #order + 1, order)
  end
  return order
end

---@param w World
---@param style Style
---@param memo table keeps the view and the colours steady from frame to frame
---@param time_step? number between frames, which sets the digits shown
---@return Shot
function picture.shoot(w, style, memo, time_step)
  local cells = world.outlines(w)
  local colors, key, values = coloring.choose(cells, style, memo)
  local caption = style.caption or ("t = " .. ticks.clock(w.time, time_step))
  if type(caption) == "function" then
    caption = check.value("a picture", "caption(world)", caption(w), kinds.string)
  end
  memo.view = kinds.rectangle.accept(memo.view) or style.view or layouts.default_view(w)
  layouts.check_view(w, memo.view)
  local lines = strokes.of(cells, coloring.column(w, style), key)
  local link_keys = links.add(lines, w, style, memo)
  return {
    world = w,
    style = style,
    layout = layouts.new(style.width, memo.view, (style.background and 2 or 1) + #link_keys),
    cells = cells,
    order = hosts_first(cells),
    colors = colors,
    values = values or {},
    key = key,
    strokes = lines,
    link_keys = link_keys,
    caption = caption,
    arrows = style.arrows and cells[1] and arrows.measure(w, cells, style, memo),
    background = style.background and background.measure(w, style, memo),
    streamlines = style.streamlines and streamlines.measure(w, style, style.width // 3) or nil,
  }
end

---@param shot Shot
---@param surface Surface
local function draw(shot, surface)
  local w, layout = shot.world, shot.layout
  surface:scene(function()
    if shot.background then
      surface:background(shot.background)
    end
    if shot.streamlines and shot.streamlines[1] then
      surface:segments(shot.streamlines, 0.8 * layout.line, streamlines.COLOR)
    end
    for _, i in ipairs(shot.order) do
      surface:cell(shot.cells[i], shot.colors[i], shot.style.vertices)
    end
    strokes.draw(surface, layout, shot.strokes)
    if shot.cells[1] then
      draw_overlays(surface, layout, w, shot.style)
    end
    for _, wall in ipairs(w:walls()) do
      surface:wall(wall, color.parse(wall.color) or picture.WALL)
    end
    if shot.arrows then
      arrows.draw(surface, layout, shot.arrows, MARK)
    end
  end)
  local left, top, right, bottom =
    layout.left, layout.margin, layout.width - layout.left, layout.footer
  local periodic_x, periodic_y = core.nature(w)
  for _, x in ipairs(periodic_x and { left, right } or {}) do
    surface:line(x, top, x, bottom, layout.line, FAINT)
  end
  for _, y in ipairs(periodic_y and { top, bottom } or {}) do
    surface:line(left, y, right, y, layout.line, FAINT)
  end
  keys.draw(surface, layout, shot.caption, shot.key)
  for i, key in ipairs(shot.link_keys) do
    if key.low then
      keys.draw_bar(surface, layout, key, 1 + i, color.on_scale)
    end
  end
  if shot.background then
    keys.draw_bar(surface, layout, shot.background.key, 2 + #shot.link_keys, background.on_scale)
  end
end

---Writes a PNG file or, given `fps`, the next frame of a movie.
---@param shot Shot
---@param file Output
---@param fps? number
---@param later? boolean whether another thread may finish the frame
function picture.write_pixels(shot, file, fps, later)
  local surface <close> = Raster.new(shot.world, shot.layout)
  draw(shot, surface)
  if fps then
    core.output_frame(file, surface.canvas, fps, later)
  else
    core.output_png(file, surface.canvas)
  end
end

---@param shot Shot
---@return string
function picture.svg(shot)
  return Vector.document(shot.world, shot.layout, function(surface)
    draw(shot, surface)
  end)
end

return picture
