-- Paints shapes one over another, as a viewer does. Ink adds to what is there, and white takes away.
local Geos = require "squishy.input.drawing.geos"
local core = require "squishy.core"
local fills = require "squishy.input.drawing.fills"

local append = Geos.append

---@class Paint with neither a rule nor a band, it makes lines of no width
---@field rule? FillRule
---@field band? Band
---@field white? boolean
---@field unlined? boolean a fill shows nothing where it has no width
---@field clip? Clip

---@class Mark: Paint one shape, painted once
---@field outlines Outline[]
---@field map Affine

---@class Clip
---@field marks Mark[] what is seen is where these leave ink
---@field outer? Clip that cuts as well
---@field refuse? fun() raises, if it cannot be read; that matters only once it cuts a shape
---@field region? Polygons once it is known

---@class Layer what some marks leave
---@field ink Polygons
---@field white Polygons where they hide what is below
---@field lines Outline[]

---@class Painter
---@field geos Geos
local Painter = {}
Painter.__index = Painter

---@param geos Geos
---@return Painter
function Painter.new(geos)
  return setmetatable({ geos = geos }, Painter)
end

---@param clip Clip
---@return Polygons
function Painter:window(clip)
  if clip.refuse then
    clip.refuse()
  elseif not clip.region then
    local own = self:paint(clip.marks).ink
    clip.region = clip.outer and self.geos:within(own, self:window(clip.outer)) or own
  end
  return clip.region
end

---A line that the region's edge does not cross stays as it is, or goes.
---@param outlines Outline[]
---@param region Polygons
---@param keep "within"|"without"
---@return Outline[]
function Painter:cut(outlines, region, keep)
  local geos, lines, kept, crossing = self.geos, Geos.lines(outlines), {}, {}
  local met, covered = geos:ask("met", lines, region), geos:ask("covered", lines, region)
  for i, outline in ipairs(outlines) do
    if met[i] ~= covered[i] then
      crossing[#crossing + 1] = lines[i]
    elseif (met[i] == 1) == (keep == "within") then
      kept[#kept + 1] = outline
    end
  end
  for _, piece in ipairs(geos[keep](geos, crossing, region)) do
    kept[#kept + 1] = { points = Geos.points(piece)[1] }
  end
  return kept
end

---Marks that are all ink or all white, and have one clip.
---@param marks Mark[]
---@return Layer
function Painter:flat(marks)
  local geos, polygons, lines, clip = self.geos, {}, {}, marks[1].clip
  for _, mark in ipairs(marks) do
    if mark.rule then
      append(polygons, fills.by_rule(geos, mark.outlines, mark.rule))
    elseif mark.band then
      append(polygons, fills.by_band(geos, mark.outlines, mark.band, mark.map))
    else
      append(lines, mark.outlines)
    end
    core.poll()
  end
  local region = geos:union(polygons)
  if clip then
    region = geos:within(region, self:window(clip))
    lines = lines[1] and self:cut(lines, geos:grown(self:window(clip), geos.grain), "within") or lines
  end
  return { ink = marks[1].white and {} or region, white = marks[1].white and region or {}, lines = lines }
end

---@param a Polygons
---@param b Polygons
---@return Polygons
function Painter:both(a, b)
  return a[1] and b[1] and self.geos:union(append(append({}, a), b)) or a[1] and a or b
end

---By halves, so that each shape takes part in few operations. A line on the edge of a white shape
---is still seen.
---@param runs Mark[][]
---@param first integer
---@param last integer
---@return Layer
function Painter:stack(runs, first, last)
  if first == last then
    return self:flat(runs[first])
  end
  local middle, geos = (first + last) // 2, self.geos
  local below, above = self:stack(runs, first, middle), self:stack(runs, middle + 1, last)
  local lines = below.lines
  local over = lines[1] and geos:divide("neighbours", above.white, Geos.lines(lines)) or {}
  if over[1] then
    lines = self:cut(lines, geos:grown(geos:healed(over), -geos.grain), "without")
  end
  return {
    ink = self:both(geos:without(below.ink, above.white), above.ink),
    white = first > 1 and self:both(below.white, above.white) or {},
    lines = append(lines, above.lines),
  }
end

---@param marks Mark[] from the bottom up
---@return Layer
function Painter:paint(marks)
  local runs = {}
  for i, mark in ipairs(marks) do
    local before = marks[i - 1]
    if not before or before.clip ~= mark.clip or not before.white ~= not mark.white then
      runs[#runs + 1] = {}
    end
    table.insert(runs[#runs], mark)
  end
  return runs[1] and self:stack(runs, 1, #runs) or { ink = {}, white = {}, lines = {} }
end

return Painter
