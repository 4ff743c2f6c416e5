-- The outlines of walls, from what a drawing shows: a region of solid, and lines.
local Geos = require "squishy.input.drawing.geos"
local fills = require "squishy.input.drawing.fills"
local joins = require "squishy.input.drawing.joins"
local keyhole = require "squishy.input.drawing.keyhole"

local append = Geos.append

---A polygon whose outer ring is as it was drawn keeps its place in the file's order, and the others
---follow. Without holes it keeps that very outline, which may be an exact circle.
---@param drawing Drawing
---@param solid Polygons
---@return Outline[]
local function solids_of(drawing, solid)
  local drawn, add, find = {}, joins.twins(drawing.reach)
  for _, mark in ipairs(solid[1] and drawing.marks or {}) do
    for _, outline in ipairs(mark.outlines) do
      local twin = outline.closed and find(outline)
      if twin then
        twin.arc = twin.arc or outline.arc
      elseif outline.closed then
        drawn[#drawn + 1] = add(outline)
      end
    end
  end
  local placed, changed, solids = {}, {}, {}
  for _, part in ipairs(solid) do
    local rings = Geos.points(part)
    local twin = find { points = rings[1], closed = true }
    local own = twin and not rings[2] and { points = twin.points, closed = true, arc = twin.arc } or keyhole(rings)
    if twin and not placed[twin] then
      placed[twin], own.name = own, twin.name
    else
      changed[#changed + 1] = own
    end
  end
  for _, outline in ipairs(drawn) do
    solids[#solids + 1] = placed[outline]
  end
  for _, outline in ipairs(append(solids, changed)) do
    outline.solid = true
  end
  return solids
end

---Leaves out the pieces of lines that lie in the solid or on its edge, as a hatch's own outline does.
---@param drawing Drawing
---@param lines Outline[]
---@param solid Polygons
---@return Outline[]
local function clear_of(drawing, lines, solid)
  if not (lines[1] and solid[1]) then
    return lines
  end
  local geos = drawing.geos
  local near, packed = geos:grown(solid, geos.grain), Geos.lines(lines)
  local met, covered, pieces = geos:ask("met", packed, near), geos:ask("covered", packed, near), {}
  for i, line in ipairs(lines) do
    local points = met[i] ~= covered[i] and line.points or {}
    for k = 1, #points - (line.closed and 0 or 1) do
      pieces[#pieces + 1] = Geos.line { points = { points[k], points[k % #points + 1] } }
    end
  end
  local hidden, at, kept = geos:ask("covered", pieces, near), 0, {}
  for i, line in ipairs(lines) do
    local points, runs, whole = met[i] ~= covered[i] and line.points or {}, {}, covered[i] == 0
    for k = 1, #points - (line.closed and 0 or 1) do
      at = at + 1
      if hidden[at] == 1 then
        whole = false
      else
        runs[#runs + 1] = (k == 1 or hidden[at - 1] == 1) and { points = { points[k] } } or nil
        table.insert(runs[#runs].points, points[k % #points + 1])
      end
    end
    append(kept, whole and { line } or runs)
  end
  return kept
end

---Programs for masks reach a hole by a slit. It is made anew, so that the engine knows it for a cut.
---@param geos Geos
---@param line Outline
---@return Outline
local function with_true_cuts(geos, line)
  local region = line.closed and joins.repeats_a_point(line) and fills.by_rule(geos, { line }, "evenodd") or {}
  local rings = #region == 1 and Geos.points(region[1])
  return rings and rings[2] and keyhole(rings) or line
end

---@param drawing Drawing
---@param solid Polygons
---@param lines Outline[]
---@return Outline[]
return function(drawing, solid, lines)
  local geos, reach = drawing.geos, drawing.reach
  lines = clear_of(drawing, joins.distinct(lines, reach), solid)
  for i, line in ipairs(lines) do
    lines[i] = with_true_cuts(geos, line)
  end
  local outlines = joins.distinct(joins.chains(lines, reach), reach)
  return append(outlines, solids_of(drawing, geos:healed(solid)))
end
