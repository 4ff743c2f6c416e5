-- A drawing as a photomask: its closed shapes together are the channel, and all else is solid.
local Geos = require "squishy.input.drawing.geos"
local core = require "squishy.core"
local fills = require "squishy.input.drawing.fills"
local joins = require "squishy.input.drawing.joins"

local MARGIN = 100 -- of solid round the channel, in sizes of the drawing
local MAX_NESTING = 100

local append = Geos.append

---A shape that lies wholly inside others would add nothing to them, so it is meant as a post.
---@param painter Painter
---@param shapes string[]
---@return Polygons channel, string[] posts
local function find_posts(painter, shapes)
  local geos, channel, posts = painter.geos, {}, {}
  while shapes[1] do
    local inner, outer = geos:divide("covered", shapes, geos:grown(geos:union(shapes), -geos.grain))
    channel = painter:both(channel, geos:union(outer))
    local covered
    covered, shapes = geos:divide("covered", inner, inner[1] and geos:grown(channel, geos.grain) or {})
    append(posts, covered)
  end
  return channel, posts
end

---@param painter Painter
---@param shapes string[]
---@param depth integer
---@return Polygons, integer posts
local function with_posts(painter, shapes, depth)
  local channel, posts = find_posts(painter, shapes)
  if not posts[1] then
    return channel, 0
  elseif depth == MAX_NESTING then
    painter.geos.source:fail(nil, nil, "its shapes lie inside one another over %d deep", MAX_NESTING)
  end
  channel = painter.geos:union(painter.geos:healed(channel))
  return painter.geos:without(channel, (with_posts(painter, posts, depth + 1))), #posts
end

---The fills and outlines that lie wholly inside other fills. Painting has lost them, but they may be posts.
---@param drawing Drawing
---@param ink Polygons
---@param bare string[] outlines, as polygons
---@return string[]
local function within_fills(drawing, ink, bare)
  local geos, filled = drawing.geos, {}
  for _, mark in ipairs(drawing.marks) do
    append(filled, mark.rule and not mark.white and fills.by_rule(geos, mark.outlines, mark.rule) or {})
  end
  local deep = geos:grown(ink, -drawing.reach)
  local inner, outer = geos:divide("covered", filled, deep)
  append(inner, (geos:divide("covered", bare, deep)))
  return inner[1] and geos:divide("covered", inner, geos:grown(geos:union(outer), geos.grain)) or {}
end

---An outline that runs round a fill or one of its holes, or lies in a fill, adds no channel.
---@param drawing Drawing
---@param ink Polygons
---@param bare string[] outlines, as polygons
---@return string[] the others
local function beside_fills(drawing, ink, bare)
  if not (ink[1] and bare[1]) then
    return bare
  end
  local geos, edges, kept, add, find = drawing.geos, {}, {}, joins.twins(drawing.reach)
  for _, mark in ipairs(drawing.marks) do
    for _, outline in ipairs(mark.rule and mark.outlines or {}) do
      add(outline)
    end
  end
  local near = geos:grown(ink, drawing.reach)
  local _, others = geos:divide("covered", bare, near)
  for _, part in ipairs(others) do
    local edge = { points = Geos.points(part)[1], closed = true }
    if not find(edge) then
      kept[#kept + 1], edges[#edges + 1] = part, Geos.line(edge)
    end
  end
  local covered, deep = geos:ask("covered", edges, near), geos:ask("met", edges, geos:grown(ink, -drawing.reach))
  local beside = {}
  for i, part in ipairs(kept) do
    beside[#beside + 1] = (covered[i] == 0 or deep[i] == 1) and part or nil
  end
  return beside
end

---@param drawing Drawing
---@param painter Painter
---@return string[] polygons, Outline[] lines that are not closed in themselves
local function shapes_of(drawing, painter)
  local geos, bare, others = painter.geos, {}, {}
  for _, mark in ipairs(drawing.marks) do
    local open = {}
    for _, outline in ipairs(not (mark.rule or mark.band) and mark.outlines or {}) do
      local own = outline.closed and fills.by_rule(geos, { outline }, "evenodd") or {}
      append(bare, mark.clip and geos:within(own, painter:window(mark.clip)) or own)
      open[#open + 1] = not outline.closed and outline or nil
    end
    others[#others + 1] = (mark.rule or mark.band) and mark or { outlines = open, clip = mark.clip }
  end
  local painted = painter:paint(others)
  local lines = joins.chains(joins.distinct(painted.lines, drawing.reach), drawing.reach)
  local ink = geos:union(geos:healed(painted.ink))
  -- A line that ends a hair short of another still divides what they enclose.
  for _, face in ipairs(geos:faces(Geos.lines(joins.extended(lines, geos.grain)))) do
    bare[#bare + 1] = Geos.polygon { Geos.points(face)[1] }
  end
  local shapes = append(append({}, ink), beside_fills(drawing, ink, bare))
  return append(shapes, ink[1] and within_fills(drawing, ink, bare) or {}), lines
end

---@param drawing Drawing
---@param painter Painter
---@param shapes string[]
---@param lines Outline[]
local function name_strays(drawing, painter, shapes, lines)
  local geos = painter.geos
  local near = lines[1] and geos:grown(geos:union(shapes), drawing.reach)
  for i, answer in ipairs(geos:ask("covered", Geos.lines(lines), near)) do
    if answer == 0 then
      drawing:omit(lines[i].name or "a line", "not closed")
    end
  end
end

---@param drawing Drawing
---@param painter Painter
---@param posts? boolean the option
---@param frame? number[] the rectangle that is solid but for the channel
---@return Polygons solid
return function(drawing, painter, posts, frame)
  local geos, shapes, lines = painter.geos, shapes_of(drawing, painter)
  name_strays(drawing, painter, shapes, lines)
  if not shapes[1] then
    return {}
  end
  local channel, count
  if posts == false then
    channel, count = geos:union(shapes), 0
  else
    channel, count = with_posts(painter, shapes, 1)
  end
  if count > 0 and posts == nil then
    local doubt = "%d of its shapes lie wholly inside others, and are taken as posts; say so with posts = true, "
    drawing.source:warn(nil, doubt .. "or else give posts = false", count)
  end
  if not frame then
    local x0, y0, x1, y1 = table.unpack(drawing.bounds)
    local margin = MARGIN * math.max(x1 - x0, y1 - y0)
    frame = { x0 - margin, y0 - margin, x1 + margin, y1 + margin }
  end
  core.poll()
  local x0, y0, x1, y1 = table.unpack(frame)
  local block = { Geos.polygon { { { x0, y0 }, { x0, y1 }, { x1, y1 }, { x1, y0 } } } }
  if not geos:within(channel, block)[1] then
    local hint = "none of its channel, which spans %g, %g to %g, %g, is within 'region'; check 'scale' and 'origin'"
    drawing.source:fail(nil, nil, hint, table.unpack(drawing.bounds))
  end
  return geos:without(block, channel)
end
