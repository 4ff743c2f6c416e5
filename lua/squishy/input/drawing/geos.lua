-- Unions, differences and buffers, by GEOS. Polygons and lines are kept in well-known binary (WKB).
local core = require "squishy.core"

local LINE, POLYGON, LINES, POLYGONS, COLLECTION = 2, 3, 5, 6, 7
local HEAD = "<BI4I4" -- the order of bytes, the kind, and a count
local CAPS, JOINS = { round = 1, butt = 2, square = 3 }, { round = 1, miter = 2, bevel = 3 }
local MAX_BYTES = 16 * 4000000

---@alias Polygons string[] a region, as polygons that do not overlap

---@class Band how a line is widened
---@field width number
---@field cap? string as SVG names them; by default flat
---@field join? string by default a miter
---@field limit? number of a miter, in widths

---@class Geos
---@field source Source
---@field grain number the width below which a gap or a sliver is round-off
local Geos = {}
Geos.__index = Geos

---@param source Source
---@param grain number
---@return Geos
function Geos.new(source, grain)
  return setmetatable({ source = source, grain = grain }, Geos)
end

---@param points number[][]
---@param closed? boolean
---@return string
local function packed(points, closed)
  local count = #points + (closed and 1 or 0)
  local pieces = { ("<I4"):pack(count) }
  for i = 1, count do
    local p = points[i] or points[1]
    pieces[i + 1] = ("<dd"):pack(p[1], p[2])
  end
  return table.concat(pieces)
end

---@param outline Outline
---@return string
function Geos.line(outline)
  return ("<BI4"):pack(1, LINE) .. packed(outline.points, outline.closed)
end

---@param outlines Outline[]
---@return string[]
function Geos.lines(outlines)
  local lines = {}
  for i, outline in ipairs(outlines) do
    lines[i] = Geos.line(outline)
  end
  return lines
end

---@param rings number[][][] the outer one first
---@return string
function Geos.polygon(rings)
  local pieces = { HEAD:pack(1, POLYGON, #rings) }
  for i, ring in ipairs(rings) do
    pieces[i + 1] = packed(ring, true)
  end
  return table.concat(pieces)
end

---@param part string
---@return number[][][] a polygon's rings, the outer one first, or else a line alone
function Geos.points(part)
  local _, kind, count = HEAD:unpack(part)
  local lists, at = {}, kind == LINE and 6 or 10
  for k = 1, kind == LINE and 1 or count do
    local size, points = ("<I4"):unpack(part, at), {}
    for i = 1, size - (kind == LINE and 0 or 1) do
      local x, y = ("<dd"):unpack(part, at + 16 * i - 12)
      points[i] = { x, y }
    end
    lists[k], at = points, at + 4 + 16 * size
  end
  return lists
end

---@param parts string[]
---@return boolean
local function are_lines(parts)
  return parts[1] ~= nil and parts[1]:byte(2) == LINE
end

---@param parts string[] of one kind
---@return string
local function whole(parts)
  return HEAD:pack(1, are_lines(parts) and LINES or POLYGONS, #parts) .. table.concat(parts)
end

---@param shape string
---@param wanted integer a kind
---@return string[]
local function parts_of(shape, wanted)
  local parts, at = {}, 1
  while at <= #shape do
    local _, kind, count, after = HEAD:unpack(shape, at)
    after = kind == 1 and at + 21 or kind == LINE and after + 16 * count or after
    for _ = 1, kind == POLYGON and count or 0 do
      after = after + 4 + 16 * ("<I4"):unpack(shape, after)
    end
    parts[#parts + 1], at = kind == wanted and count > 0 and shape:sub(at, after - 1) or nil, after
  end
  return parts
end

---@param operation string
---@param a string
---@param b? string[]
---@return string
function Geos:call(operation, a, b, ...)
  local result, trouble = core.regions(operation, a, b and whole(b) or "", ...)
  if result and #result > MAX_BYTES then
    self.source:fail(nil, nil, "its shapes cross so often that they have over %d points", MAX_BYTES // 16)
  end
  return result or self.source:fail(nil, nil, "%s", trouble)
end

---@generic T
---@param list T[]
---@param more T[]
---@return T[] list
function Geos.append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---Most posts of a chip meet nothing, and so need not go through an operation.
---@param polygons string[] which may overlap
---@return Polygons
function Geos:union(polygons)
  if not polygons[2] then
    return polygons
  end
  local crowded, alone = self:divide("neighbours", polygons, polygons, 2)
  return Geos.append(alone, crowded[1] and parts_of(self:call("union", whole(crowded)), POLYGON) or {})
end

---@param parts string[] a region, or lines
---@param region Polygons
---@return string[]
function Geos:without(parts, region)
  if not (parts[1] and region[1]) then
    return parts
  end
  local near, far = self:divide("neighbours", parts, region)
  region = self:divide("neighbours", region, near)
  return Geos.append(far, near[1] and parts_of(self:call("difference", whole(near), region), near[1]:byte(2)) or {})
end

---@param parts string[] a region, or lines
---@param region Polygons
---@return string[]
function Geos:within(parts, region)
  return parts[1] and region[1] and parts_of(self:call("intersection", whole(parts), region), parts[1]:byte(2)) or {}
end

---@param parts string[] lines to widen, or a region to grow by half the width, which may be negative
---@param band Band
---@return Polygons
function Geos:buffer(parts, band)
  local cap, join = CAPS[band.cap] or CAPS.butt, JOINS[band.join] or JOINS.miter
  local shape = parts[1] and self:call("buffer", whole(parts), nil, band.width / 2, band.limit or 10, cap, join)
  return shape and parts_of(shape, POLYGON) or {}
end

---Corners stay sharp.
---@param region Polygons
---@param distance number
---@return Polygons
function Geos:grown(region, distance)
  return self:buffer(region, { width = 2 * distance })
end

---@param lines string[]
---@return string[] polygons into which they divide what they enclose
function Geos:faces(lines)
  return lines[1] and parts_of(self:call("faces", whole(lines)), POLYGON) or {}
end

---@param question "inner_point"|"valid"|"covered"|"met"|"neighbours"|"clearance" as in src/io/regions.h
---@param parts string[]
---@param region? Polygons
---@return number[]
function Geos:ask(question, parts, region)
  local answers = {}
  local all = HEAD:pack(1, COLLECTION, #parts) .. table.concat(parts)
  local bytes = parts[1] and self:call(question, all, region, self.grain / 4) or ""
  for i = 1, #bytes // 8 do
    answers[i] = ("d"):unpack(bytes, 8 * i - 7)
  end
  return answers
end

---@param question "covered"|"met"|"neighbours"
---@param parts string[]
---@param region string[]
---@param least? integer by default 1
---@return string[] chosen for which the answer is at least that
---@return string[] others
function Geos:divide(question, parts, region, least)
  local yes, no = {}, {}
  for i, answer in ipairs(self:ask(question, parts, region)) do
    table.insert(answer >= (least or 1) and yes or no, parts[i])
  end
  return yes, no
end

---Closes the gaps, and then drops the slivers, that are thinner than the grain. Where parts touch, they may
---then overlap by round-off.
---@param region Polygons
---@return Polygons
function Geos:healed(region)
  local width = self.grain
  if not region[1] or self:ask("clearance", { whole(region) })[1] >= width then
    return region
  end
  local healed = {}
  for _, part in ipairs(self:grown(self:grown(region, width / 2), -width)) do
    Geos.append(healed, self:grown({ part }, width / 2))
  end
  return healed
end

return Geos
