-- Outlines from a label mask.
local color = require "squishy.base.color"
local core = require "squishy.core"
local staircase = require "squishy.input.staircase"

local BORDER = "i8i4i4i4xxxx" -- as in src/io/mask.h
local TRANSPARENT = 1 << 24

---@class Mask
---@field borders string
---@field width integer
---@field height integer
---@field blank integer the label that the file's form suggests for the background
---@field colored boolean

---Each border's label, area, length along the picture's edge, count of corners, and where they are.
---@param mask Mask
---@return fun(): integer?, integer, integer, integer, integer
local function each_border(mask)
  local at = 1
  return function()
    if at > #mask.borders then
      return nil, 0, 0, 0, 0
    end
    core.poll()
    local label, area, on_edge, count, corners = BORDER:unpack(mask.borders, at)
    at = corners + 8 * count
    return label, area, on_edge, count, corners
  end
end

---@param mask Mask
---@param at integer
---@param count integer
---@return number[][]
local function corners_at(mask, at, count)
  local corners = {}
  for i = 1, count do
    local x, y = ("i4i4"):unpack(mask.borders, at + 8 * (i - 1))
    corners[i] = { x, y }
  end
  return corners
end

---A label as one would give it in `background`.
---@param mask Mask
---@param label integer
---@return string
local function shown(mask, label)
  return (mask.colored and "0x%06x" or "%d"):format(label)
end

---@class LabelExtent what the patches of one label come to
---@field label integer
---@field on_edge integer
---@field largest integer the area within one's outer border
---@field holes integer
---@field hollow integer their area

---@param source Source
---@param mask Mask
---@return table<integer, LabelExtent> extents of the labels that have more than specks
local function survey(source, mask)
  local extents, specks = {}, 0
  for label, area, on_edge in each_border(mask) do
    if math.abs(area) >= staircase.LEAST_PIXELS then
      local extent = extents[label]
        or { label = label, on_edge = 0, largest = 0, holes = 0, hollow = 0 }
      extents[label] = extent
      extent.on_edge, extent.largest = extent.on_edge + on_edge, math.max(extent.largest, area)
      if area < 0 then
        extent.holes, extent.hollow = extent.holes + 1, extent.hollow - area
      end
    elseif area > 0 then
      specks = specks + area
    end
  end
  if specks > math.max(mask.width * mask.height / 2, 100) then
    source:fail(nil, nil, "most of it is specks; is it a label mask, and not a photograph?")
  end
  return extents
end

---How strongly a label's form suggests the background: it is a mesh that reaches the picture's edge,
---or has most of that edge.
---@param mask Mask
---@param extent LabelExtent
---@return number claim 0 for none
local function claim_of(mask, extent)
  local edge = extent.on_edge / (2 * (mask.width + mask.height))
  local riddled = edge > 0 and extent.holes >= 3
  if riddled and 2 * extent.hollow > extent.largest then
    return 1 + edge
  end
  return (edge > 0.5 or riddled and 2 * extent.largest > mask.width * mask.height) and edge or 0
end

---The usual background, unless another label lies round the cells.
---@param source Source
---@param mask Mask
---@param extents table<integer, LabelExtent>
---@return integer
local function find_background(source, mask, extents)
  local best, most = nil, 0
  for _, extent in pairs(extents) do
    local claim = claim_of(mask, extent)
    if claim > most or best and claim == most and extent.label < best.label then
      best, most = extent, claim
    end
  end
  if not best or best.label == mask.blank then
    return mask.blank
  end
  local label, usual = shown(mask, best.label), shown(mask, mask.blank)
  if best.holes > 0 then
    local doubt = "label %s lies round the others, and is taken as the background; say so with "
    source:warn(nil, doubt .. "background = %s, or else give background = %s", label, label, usual)
    return best.label
  end
  local doubt = "label %s has most of the picture's edge, but is taken as a cell; if it is none, "
  source:warn(nil, doubt .. "give background = %s, and else background = %s", label, label, usual)
  return mask.blank
end

---@param source Source
---@param mask Mask
---@param given any the option
---@return integer?
local function background_of(source, mask, given)
  local extents = survey(source, mask)
  if given == nil or given == false then
    return given == nil and find_background(source, mask, extents) or nil
  elseif type(given) ~= "number" and not mask.colored then
    source:fail(nil, nil, "its labels are numbers and not colours, so 'background' must be one")
  end
  local label = type(given) == "number" and given or color.parse(given) --[[@as integer]]
  if not extents[label] and label ~= 0 then
    source:fail(nil, nil, "it has no patch of %s, which 'background' names", shown(mask, label))
  end
  return label
end

---@param mask Mask
---@param missed table<integer, string> by label, why a patch of it has no outline
---@param has_cell table<integer, boolean>
---@param omitted Omissions
local function report(mask, missed, has_cell, omitted)
  local labels = {}
  for label in pairs(missed) do
    labels[#labels + 1] = label
  end
  table.sort(labels)
  for _, label in ipairs(labels) do
    local noun = has_cell[label] and "part of label " or "label "
    omitted:add(noun .. shown(mask, label), missed[label])
  end
end

---@param source Source
---@param is_tiff boolean
---@param o OutlineOptions
---@param omitted Omissions
---@return Found[]
return function(source, is_tiff, o, omitted)
  local borders, width, height, blank, colored =
    core.trace_mask(source.bytes, is_tiff, o.page or 0, staircase.LEAST_PIXELS)
  borders = borders or source:fail(nil, nil, "%s", width)
  local mask =
    { borders = borders, width = width, height = height, blank = blank, colored = colored }
  local background = background_of(source, mask, o.background)
  local found, has_cell, missed = {}, {}, {}
  for label, area, _, count, at in each_border(mask) do
    if area > 0 and label ~= background and not (blank == TRANSPARENT and label == blank) then
      local points, reason = staircase.outline(corners_at(mask, at, count))
      if points then
        local name = "label " .. shown(mask, label)
        found[#found + 1] = { label = label, name = name, order = #found, points = points }
        has_cell[label] = true
      else
        missed[label] = missed[label] or reason
      end
    end
  end
  report(mask, missed, has_cell, omitted)
  table.sort(found, function(a, b)
    return a.label < b.label or a.label == b.label and a.order < b.order
  end)
  return found
end
