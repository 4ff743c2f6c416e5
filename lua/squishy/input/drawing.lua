-- sq.read.drawing: what the readers of DXF and SVG share, and the walls that come of their shapes.
local Geos = require "squishy.input.drawing.geos"
local Omissions = require "squishy.input.omissions"
local Painter = require "squishy.input.drawing.painter"
local Pen = require "squishy.input.drawing.pen"
local Source = require "squishy.input.source"
local check = require "squishy.base.check"
local core = require "squishy.core"
local joins = require "squishy.input.drawing.joins"
local kinds = require "squishy.base.kinds"
local photomask = require "squishy.input.drawing.photomask"
local walls_of = require "squishy.input.drawing.walls"

local WHAT = "sq.read.drawing"
local MAX_SHAPES, MAX_DEPTH, MAX_WALL_POINTS = 500000, 100, 1000000
local NEAR = 1e-5 -- of the drawing's size: programs round what they write

local OPTIONS = {
  scale = kinds.default(kinds.positive, 1),
  origin = kinds.default(kinds.point, { 0, 0 }),
  layer = kinds.either(kinds.string, kinds.list(kinds.string, 1, 1000, "names")),
  mask = kinds.boolean,
  posts = kinds.boolean,
  region = kinds.rectangle,
}

local OTHER_FORMS = {
  ["^AutoCAD Binary DXF"] = "a binary DXF",
  ["^AC10%d%d"] = "a DWG",
  ["^\31\139"] = "compressed",
  ["^%%PDF"] = "a PDF",
  ["^\137PNG"] = "a picture, which sq.read.outlines reads",
  ["^\0\6\0\2"] = "a GDSII layout",
}

---@class Drawing
---@field source Source
---@field scale number
---@field wanted? table<string, string> the layers that were asked for, by their names in lower case
---@field layers table<string, string> those that were met, likewise
---@field omitted Omissions
---@field said table<string, true> what has been omitted
---@field marks Mark[] from the bottom up
---@field bounds number[] of the ink
---@field finest number about the least width of a closed shape
---@field point_count integer
---@field page? number[] its width and height
---@field floats? boolean it has no origin along y
---@field geos Geos once all is drawn
---@field reach number within which two ends touch, likewise
local Drawing = {}
Drawing.__index = Drawing

---@param layer string
---@param label? any if it has another name, so that messages need not list this one
---@return boolean
function Drawing:wants(layer, label)
  local key = layer:lower()
  local wanted = not self.wanted or self.wanted[key] ~= nil
  self.layers[key] = (wanted or not label) and layer or self.layers[key]
  return wanted
end

---@param name string
---@param reason string
function Drawing:omit(name, reason)
  if not self.said[name] then
    self.said[name] = true
    self.omitted:add(name, reason)
  end
end

---Counts the shapes with all their copies, before any is drawn.
---@generic T: { row: integer }
---@param top T[]
---@param parts_of fun(item: T): T[], number
function Drawing:check_size(top, parts_of)
  local sizes, depths = {}, {}
  local function measure(items, depth)
    local size, deepest = 0, 0
    for _, item in ipairs(items) do
      if sizes[item] == false or depth + (depths[item] or 0) > MAX_DEPTH then
        self.source:fail(item.row, nil, "this holds itself, or is nested over %d deep", MAX_DEPTH)
      elseif not sizes[item] then
        local parts, times = parts_of(item)
        sizes[item] = false
        local within, below = measure(parts, depth + 1)
        sizes[item], depths[item] = 1 + times * within, below
      end
      size, deepest = size + sizes[item], math.max(deepest, depths[item] + 1)
      if size > MAX_SHAPES then
        self.source:fail(item.row, nil, "with its copies it has over %d shapes, the most that can be read", MAX_SHAPES)
      end
    end
    return size, deepest
  end
  measure(top, 1)
end

Drawing.pen = Pen.new
Drawing.take = require "squishy.input.drawing.marks"

---@param pen Pen that has drawn the window
---@param outer? Clip
---@return Clip
function Drawing:clip(pen, outer)
  local clip = { marks = {}, outer = outer }
  self:take(pen, { rule = "evenodd" }, clip.marks)
  return clip
end

---A line may lie on the page's edge, but a solid must reach into the page.
---@param outline Outline
---@return boolean
function Drawing:is_on_page(outline)
  local x0, y0, x1, y1 = core.polygon_bounds(outline.points)
  local by = outline.solid and self.geos.grain or -self.reach
  return not self.page or x1 > by and y1 > by and x0 < self.page[1] - by and y0 < self.page[2] - by
end

---@param o DrawingOptions
---@param frame? number[] the option `region`, before the origin is moved
---@return Outline[]
function Drawing:outlines(o, frame)
  local size = math.max(self.bounds[3] - self.bounds[1], self.bounds[4] - self.bounds[2], 1e-95)
  local grain = math.max(math.min(NEAR * size, self.finest / 100), 1e-9 * size)
  self.reach, self.geos = NEAR * size, Geos.new(self.source, grain)
  local painter = Painter.new(self.geos)
  if o.mask then
    return walls_of(self, photomask(self, painter, o.posts, frame), {})
  end
  local painted, shown = painter:paint(self.marks), {}
  for _, outline in ipairs(walls_of(self, painted.ink, painted.lines)) do
    if self:is_on_page(outline) then
      shown[#shown + 1] = outline
    else
      self:omit(outline.name or "part of a shape", "off the page")
    end
  end
  return shown
end

---@param outline Outline
---@param x number
---@param y number
local function count_from(outline, x, y)
  local points, arc = {}, outline.arc
  for i, p in ipairs(outline.points) do
    points[i] = { p[1] - x, p[2] - y }
  end
  outline.points = points
  outline.arc = arc and { center = { arc.center[1] - x, arc.center[2] - y }, radius = arc.radius, angles = arc.angles }
end

function Drawing:check_layers()
  local known = {}
  for _, layer in pairs(self.layers) do
    known[layer] = true
  end
  for _, key in ipairs(check.names(self.wanted or {})) do
    if not self.layers[key] then
      local hint = next(known) and check.hint(self.wanted[key], known) or "it has no layers"
      self.source:fail(nil, nil, "it has nothing on a layer %s; %s", check.quote(self.wanted[key]), hint)
    end
  end
end

---@param source Source
---@return "svg"|"dxf"
local function form_of(source)
  local start = source.bytes:gsub("^\239\187\191", ""):match "%S" or source:fail(nil, nil, "it is empty")
  for pattern, form in pairs(OTHER_FORMS) do
    if source.bytes:find(pattern) then
      source:fail(nil, nil, "it is %s; save the drawing as ASCII DXF or plain SVG", form)
    end
  end
  if source.bytes:find("\0", 1, true) or not start:find "[<%d]" then
    source:fail(nil, nil, "it is neither ASCII DXF nor SVG in UTF-8")
  end
  return start == "<" and "svg" or "dxf"
end

---@param path any
---@param options any
---@return WallOptions[]
return function(path, options)
  local o, source = check.options(WHAT, options, OPTIONS), Source.open(WHAT, path)
  if not o.mask and (o.region or o.posts ~= nil) then
    check.fail("%s: '%s' goes with mask = true", WHAT, o.region and "region" or "posts")
  end
  local drawing = setmetatable({ source = source, scale = o.scale }, Drawing)
  drawing.layers, drawing.said, drawing.omitted, drawing.marks = {}, {}, Omissions.new(), {}
  drawing.bounds, drawing.finest, drawing.point_count = { math.huge, math.huge, -math.huge, -math.huge }, math.huge, 0
  for _, layer in ipairs(type(o.layer) == "table" and o.layer or { o.layer }) do
    drawing.wanted = drawing.wanted or {}
    drawing.wanted[layer:lower()] = layer
  end
  require("squishy.input.drawing." .. form_of(source))(drawing)
  drawing:check_layers()
  local x0, y0 = o.scale * o.origin[1], o.scale * o.origin[2] + (drawing.floats and drawing.bounds[2] or 0)
  local frame = o.region and { o.region[1] + x0, o.region[2] + y0, o.region[3] + x0, o.region[4] + y0 }
  local outlines, omitted, walls = drawing:outlines(o, frame), drawing.omitted, {}
  if not outlines[1] then
    source:fail(nil, nil, "it has nothing that can be a wall%s", omitted.count > 0 and ": " .. omitted:list() or "")
  elseif omitted.count > 0 then
    source:warn(nil, "left out %s", omitted:list())
  end
  for i, outline in ipairs(outlines) do
    count_from(outline, x0, y0)
    joins.tidy(outline)
    if #outline.points > MAX_WALL_POINTS then
      source:fail(nil, nil, "one of its walls has over %d points, the most that a wall can have", MAX_WALL_POINTS)
    end
    walls[i] = outline.arc or { points = outline.points, closed = outline.closed }
    walls[i].solid = outline.solid
  end
  return walls
end
