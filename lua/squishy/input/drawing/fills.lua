-- The region that one shape of a drawing covers.
local Geos = require "squishy.input.drawing.geos"
local affine = require "squishy.input.drawing.affine"
local core = require "squishy.core"
local polygon = require "squishy.base.polygon"
local rays = require "squishy.input.drawing.rays"

local fills = {}

---@alias FillRule "nonzero"|"evenodd"|"outer"|"ignore" the last two are styles of a hatch

---Whether a point is filled, by how often the rings wind round it, and by how many of them do.
---@type table<FillRule, fun(winding: integer, depth: integer): boolean>
local RULES = {
  nonzero = function(winding)
    return winding ~= 0
  end,
  evenodd = function(winding)
    return winding % 2 == 1
  end,
  outer = function(_, depth)
    return depth == 1
  end,
  ignore = function(_, depth)
    return depth > 0
  end,
}

---The rings divide the plane into faces, and each face is filled or not as a whole.
---@param geos Geos
---@param outlines Outline[] closed
---@param rule FillRule
---@return Polygons
function fills.by_rule(geos, outlines, rule)
  local alone = not outlines[2] and { Geos.polygon { outlines[1].points } }
  if alone and geos:ask("valid", alone)[1] == 1 then
    return alone
  end
  local lines, rings, senses = {}, {}, {}
  for i, outline in ipairs(outlines) do
    lines[i], rings[i], senses[i] = Geos.line(outline), outline.points, polygon.size(outline.points) < 0 and -1 or 1
  end
  local faces, cast, filled = geos:faces(lines), rays(rings), {}
  local inner = geos:ask("inner_point", faces)
  for i, face in ipairs(faces) do
    local winding, depth = 0, 0
    cast({ inner[2 * i - 1], inner[2 * i] }, function(ring, _, rise)
      winding, depth = winding + rise, depth + rise * senses[ring]
    end)
    filled[#filled + 1] = RULES[rule](winding, alone and math.abs(depth) or depth) and face or nil
    core.poll()
  end
  return geos:union(filled)
end

---@param map Affine
---@param points number[][]
---@return number[][]
local function mapped(map, points)
  local list = {}
  for i, p in ipairs(points) do
    list[i] = { affine.apply(map, p[1], p[2]) }
  end
  return list
end

---A line has its width before the map, which may stretch it more one way than the other.
---@param geos Geos
---@param outlines Outline[]
---@param band Band
---@param map Affine
---@return Polygons
function fills.by_band(geos, outlines, band, map)
  local back, lines = affine.inverse(map), {}
  for i, outline in ipairs(back and outlines or {}) do
    lines[i] = Geos.line { points = mapped(back --[[@as Affine]], outline.points), closed = outline.closed }
  end
  local region = geos:buffer(lines, band)
  for i, part in ipairs(region) do
    local rings = Geos.points(part)
    for k, ring in ipairs(rings) do
      rings[k] = mapped(map, ring)
    end
    region[i] = Geos.polygon(rings)
  end
  return region
end

return fills
