-- sq.read.drawing: what the readers of DXF and SVG share, and the walls that come of their shapes.
local Omissions = require "squishy.input.omissions"
local Pen = require "squishy.input.drawing.pen"
local Source = require "squishy.input.source"
local check = require "squishy.base.check"
local fill = require "squishy.input.drawing.fills"
local joins = require "squishy.input.drawing.joins"
local kinds = require "squishy.base.kinds"
local polygon = require "squishy.base.polygon"

local WHAT = "sq.read.drawing"
local MAX_SHAPES, MAX_DEPTH, MAX_WALL_POINTS = 500000, 100, 1000000

local OPTIONS = {
  scale = kinds.default(kinds.positive, 1),
  origin = kinds.default(kinds.point, { 0, 0 }),
  layer = kinds.either(kinds.string, kinds.list(kinds.string, 1, 1000, "names")),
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
---@field lines Outline[]
---@field fills { rule: "nonzero"|"evenodd", rings: Outline[] }[]
---@field rings Outline[] of all the fills
---@field point_count integer
---@field floats? boolean it has no origin along y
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

---@param pen Pen that has drawn a shape
---@param rule? "nonzero"|"evenodd" if that is filled
---@param reason? string why it is left out
function Drawing:take(pen, rule, reason)
  local rings, drawn = {}, false
  for _, outline in ipairs(pen.outlines) do
    joins.close(outline)
    local area, perimeter = 0, 1
    if rule and outline.points[3] then
      area, perimeter = polygon.size(outline.points)
    end
    if math.abs(area) > 1e-12 * perimeter ^ 2 then
      outline.arc = outline.closed and outline.arc and not outline.arc.angles and outline.arc or nil
      outline.closed = true
      rings[#rings + 1], self.rings[#self.rings + 1], drawn = outline, outline, true
    elseif outline.points[2] and joins.measure(outline) > 1e-60 then
      outline.arc = not (outline.closed and outline.arc and outline.arc.angles) and outline.arc or nil
      self.lines[#self.lines + 1], drawn = outline, true
    end
  end
  self.fills[#self.fills + 1] = rings[1] and { rule = rule, rings = rings }
  if not drawn then
    self:omit(pen.name, reason or "it has no length")
  end
end

---@return Outline[]
function Drawing:outlines()
  local all = table.move(self.rings, 1, #self.rings, #self.lines + 1, table.move(self.lines, 1, #self.lines, 1, {}))
  local reach = joins.reach(all)
  all = joins.distinct(joins.chains(joins.distinct(self.lines, {}, reach), reach), self.rings, reach)
  for _, filled in ipairs(self.fills) do
    local solids = fill(filled.rings, filled.rule)
    table.move(solids, 1, #solids, #all + 1, all)
  end
  return all
end

---@param outlines Outline[]
---@return number
local function lowest_of(outlines)
  local lowest = math.huge
  for _, outline in ipairs(outlines) do
    for _, p in ipairs(outline.points) do
      lowest = math.min(lowest, p[2])
    end
  end
  return lowest
end

---@param outline Outline
---@param x number
---@param y number
local function count_from(outline, x, y)
  for i, p in ipairs(outline.points) do
    outline.points[i] = { p[1] - x, p[2] - y }
  end
  if outline.arc then
    outline.arc.center = { outline.arc.center[1] - x, outline.arc.center[2] - y }
  end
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
  local drawing =
    setmetatable({ source = source, scale = o.scale, omitted = Omissions.new(), point_count = 0 }, Drawing)
  drawing.layers, drawing.said, drawing.lines, drawing.fills, drawing.rings = {}, {}, {}, {}, {}
  for _, layer in ipairs(type(o.layer) == "table" and o.layer or { o.layer }) do
    drawing.wanted = drawing.wanted or {}
    drawing.wanted[layer:lower()] = layer
  end
  require("squishy.input.drawing." .. form_of(source))(drawing)
  drawing:check_layers()
  local outlines, omitted, walls = drawing:outlines(), drawing.omitted, {}
  if not outlines[1] then
    source:fail(nil, nil, "it has nothing that can be a wall%s", omitted.count > 0 and ": " .. omitted:list() or "")
  elseif omitted.count > 0 then
    source:warn(nil, "left out %s", omitted:list())
  end
  local x0, y0 = o.scale * o.origin[1], o.scale * o.origin[2] + (drawing.floats and lowest_of(outlines) or 0)
  for i, outline in ipairs(outlines) do
    count_from(outline, x0, y0)
    joins.tidy(outline)
    if #outline.points > MAX_WALL_POINTS then
      source:fail(nil, nil, "one of its walls has over %d points, the most that a wall can have", MAX_WALL_POINTS)
    end
    walls[i] = outline.arc or { points = outline.points, closed = outline.closed }
    walls[i].solid, walls[i].thickness = outline.solid, outline.thickness
  end
  return walls
end
