-- Goes through a DXF file's entities, and through the blocks that they insert.
local affine = require "squishy.input.drawing.affine"
local check = require "squishy.base.check"
local read_file = require "squishy.input.drawing.dxf_file"
local shapes = require "squishy.input.drawing.dxf_shapes"

---@param e Entity an insert
---@return number columns, number rows
local function array_of(e)
  return math.max(e:number(70, 1) // 1, 1), math.max(e:number(71, 1) // 1, 1)
end

---@param e Entity
---@return string
local function name_of(e)
  return ("%s at row %d"):format(e.kind:sub(1, 40), e.row)
end

---@param e Entity
---@param file DxfFile
---@return Entity[] parts, number times
local function inserted_by(e, file)
  local block = e.kind == "INSERT" and file.blocks[e:text(2):upper()]
  if not block then
    return {}, 0
  end
  local columns, rows = array_of(e)
  return block.parts, columns * rows
end

---@param drawing Drawing
---@param file DxfFile
---@param e Entity
---@param layer string
---@return string?
local function why_unseen(drawing, file, e, layer)
  local entry = not drawing.wanted and file.layers[layer:upper()]
  return e:number(67, 0) == 1 and "in paper space"
    or e:number(60, 0) == 1 and "hidden"
    or entry and (entry:has_flag(1) or entry:number(62, 0) < 0) and "on a layer that is off"
    or math.abs(e:number(210, 0)) + math.abs(e:number(220, 0)) > 1e-6 and e.kind ~= "LINE" and "not in the xy plane"
    or nil
end

---@param drawing Drawing
---@param file DxfFile
---@param e Entity an insert
---@param map Affine of its block
---@param outer? Clip
---@return Clip?
local function clip_of(drawing, file, e, map, outer)
  local filter = file:attached(e, "ACAD_FILTER", "SPATIAL")
  if not filter or filter:number(71, 1) == 0 then
    return outer
  end
  local pen, more = drawing:pen(name_of(e), e.row, map), file:attached(filter, "ACAD_XREC_ROUNDTRIP")
  if more and more:after "ACAD_INVERTEDCLIP_ROUNDTRIP" then
    pen:fail "its clip is inverted, which is not read; explode the block and trim it"
  end
  shapes.draw_filter(pen, filter)
  return drawing:clip(pen, outer)
end

---@class DxfPlace
---@field map Affine
---@field clip? Clip
---@field layer? string of the insert, which stands in for the layer 0
---@field chosen? boolean an insert around it is on a layer that is wanted

---@param drawing Drawing
---@param file DxfFile
---@param e Entity
---@param at DxfPlace
local function visit(drawing, file, e, at)
  local layer, shape = file:name(e:text(8)), shapes.of_kind[e.kind]
  layer = (layer == "0" or layer == "") and (at.layer or "0") or layer
  local chosen, unseen = drawing:wants(layer) or at.chosen, why_unseen(drawing, file, e, layer)
  local block = e.kind == "INSERT" and file.blocks[e:text(2):upper()]
  local mirrored = (block or shape and shape.in_own_plane) and e:number(230, 1) < 0
  local map = mirrored and affine.compose(at.map, affine.scale(-1, 1)) or at.map
  if block and not unseen and not block:has_flag(4) then
    local columns, rows = array_of(e)
    local placed = affine.compose(map, affine.shift(e:number(10, 0), e:number(20, 0)), affine.turn(e:number(50, 0)))
    local own = affine.compose(
      affine.scale(e:number(41, 1), e:number(42, 1)),
      affine.shift(-block:number(10, 0), -block:number(20, 0))
    )
    for k = 0, block.parts[1] and columns * rows - 1 or -1 do
      local shift = affine.shift(k % columns * e:number(44, 0), k // columns * e:number(45, 0))
      local within = { map = affine.compose(placed, shift, own), layer = layer, chosen = chosen }
      within.clip = clip_of(drawing, file, e, within.map, at.clip)
      for _, part in ipairs(block.parts) do
        visit(drawing, file, part, within)
      end
    end
  elseif chosen and shape and not unseen then
    local pen = drawing:pen(name_of(e), e.row, map)
    local paint, reason = shape.draw(pen, e)
    if not drawing:take(pen, { rule = paint and paint.rule, band = paint and paint.band, clip = at.clip }) then
      drawing:omit(pen.name, reason or "it has no length")
    end
  elseif chosen then
    local absent = e.kind == "INSERT" and ("the block %s is not in the file"):format(check.show(e:text(2)))
    drawing:omit(name_of(e), unseen or absent or "no outline")
  end
end

---@param drawing Drawing
return function(drawing)
  local file = read_file(drawing.source)
  drawing:check_size(file.entities, function(e)
    return inserted_by(e, file)
  end)
  for _, e in ipairs(file.entities) do
    visit(drawing, file, e, { map = affine.scale(drawing.scale, drawing.scale) })
  end
end
