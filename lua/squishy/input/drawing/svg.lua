-- Goes through an SVG file's elements, and through those that they use.
local Node = require "squishy.input.drawing.svg_shapes"
local Sheet = require "squishy.input.drawing.svg_style"
local affine = require "squishy.input.drawing.affine"
local joins = require "squishy.input.drawing.joins"
local read_xml = require "squishy.input.drawing.xml"
local svg_paint = require "squishy.input.drawing.svg_paint"
local svg_path = require "squishy.input.drawing.svg_path"
local transform_of = require "squishy.input.drawing.svg_transform"

local GROUPS = { svg = true, g = true, a = true, switch = true, use = true }
local UNDRAWN = {} -- where they stand; and so is any element with a prefix
for name in ([[defs symbol clipPath mask marker pattern filter linearGradient radialGradient style script
  title desc metadata view font]]):gmatch "%S+" do
  UNDRAWN[name] = true
end

---@class SvgFile
---@field drawing Drawing
---@field ids table<string, Element>
---@field sheet StyleSheet

---@alias SvgPurpose "clip"|"luminance"|"alpha" of a clipPath's shapes, or of the two kinds of mask's

---@class SvgPlace
---@field map Affine
---@field style SvgStyle
---@field size? number[] of the viewport
---@field chosen? boolean it is within a layer that is wanted
---@field user? SvgNode the `use` that it stands for
---@field clip? Clip
---@field purpose? SvgPurpose
---@field marks? Mark[] that take its shapes, for that purpose

---@param element Element
---@return string
local function name_of(element)
  local id = element.attributes.id
  return ("<%s%s> at row %d"):format(element.name:sub(1, 40), id and ' id="' .. id:sub(1, 40) .. '"' or "", element.row)
end

---@param file SvgFile
---@param element Element
---@return Element[]
local function parts_of(file, element)
  if element.name ~= "use" then
    return element.name == "switch" and { element.parts[#element.parts] } or element.parts
  end
  for name, value in pairs(element.attributes) do
    if name == "href" or name:find ":href$" and not element.attributes.href then
      return { file.ids[value:match "^#(.*)"] }
    end
  end
  return {}
end

---@param file SvgFile
---@param value? string of clip-path or mask
---@return Element?
local function linked(file, value)
  return file.ids[(value or ""):match "^url%(%s*[\"']?#([^\"')%s]*)"]
end

---A shape with no fill given is black, but an open one is seldom meant to be.
---@param pen Pen
---@param style SvgStyle
---@return boolean
local function means_its_fill(pen, style)
  local meant = true
  for _, outline in ipairs(style.fill and {} or pen.outlines) do
    joins.close(outline)
    meant = meant and outline.closed == true
  end
  return meant
end

---A stroke of ink is a line of no width, but a white one takes away all that it covers.
---@param node SvgNode
---@param style SvgStyle
---@param at SvgPlace
---@param clip? Clip
local function paint(node, style, at, clip)
  local pen, drawing, purpose = node.pen, node.pen.drawing, at.purpose
  local fill, stroke = svg_paint.of(style, "fill", purpose), svg_paint.of(style, "stroke", purpose)
  local width = style["stroke-width"] or "1"
  local plain = not (style.fill or style.stroke) -- as one writes a line by hand
  stroke = (svg_path.number(width, 1) or 1) > 0 and stroke or nil
  if not purpose and not means_its_fill(pen, style) then
    fill, stroke = nil, plain and fill or stroke
  end
  local any_below, drawn = (at.marks or drawing.marks)[1] ~= nil, nil
  if fill == "ink" or fill and any_below then
    local rule = style[purpose == "clip" and "clip-rule" or "fill-rule"] == "evenodd" and "evenodd" or "nonzero"
    local unlined = not plain and stroke ~= "ink"
    drawn = drawing:take(pen, { rule = rule, white = fill == "white", unlined = unlined, clip = clip }, at.marks)
  end
  if stroke == "ink" and not purpose then
    drawn = fill == "ink" and drawn or drawing:take(pen, { clip = clip })
  elseif stroke == "ink" or stroke and (any_below or drawn) then
    local band = { width = node:length("stroke-width", width) or 1 } ---@type Band
    band.cap, band.join = style["stroke-linecap"], style["stroke-linejoin"]
    band.limit = math.min(tonumber(style["stroke-miterlimit"] or "") or 4, 100)
    drawn = drawing:take(pen, { band = band, white = stroke == "white", clip = clip }, at.marks)
  end
  if not (drawn or purpose) then
    drawing:omit(pen.name, drawn == false and "it has no length" or (fill or stroke) and "white" or "not painted")
  end
end

---Moves a place into a group. A viewport cuts off what lies outside it.
---@param node SvgNode
---@param within SvgPlace
---@param user? SvgNode
local function enter(node, within, user)
  local name, drawing = node.element.name, node.pen.drawing
  within.map = name == "g" and within.map or affine.compose(within.map, affine.shift(node:lengths("x", "y")))
  if name ~= "svg" and name ~= "symbol" then
    return
  end
  local size, overflow = {}, within.style.overflow
  for axis, side in ipairs { "width", "height" } do
    size[axis] = user and user:length(side) or node:length(side) or within.size and within.size[axis]
  end
  if size[1] and size[2] and overflow ~= "visible" and overflow ~= "auto" then
    local pen = drawing:pen(node.pen.name, node.element.row, within.map)
    pen:rectangle(0, 0, size[1], size[2])
    within.clip = drawing:clip(pen, within.clip)
  end
  local fit
  fit, within.size = node:viewport(size[1] and size[2] and size)
  within.map = affine.compose(within.map, fit)
end

local visit ---@type fun(file: SvgFile, element: Element, at: SvgPlace, root?: boolean): any

---Adds what an element's clip-path and mask let through to the clips around it.
---@param file SvgFile
---@param node SvgNode
---@param style SvgStyle
---@param map Affine
---@param clip? Clip
---@return Clip?
local function clipped(file, node, style, map, clip)
  for _, property in ipairs { "clip-path", "mask" } do
    local window = linked(file, style[property])
    local a = window and window.attributes or {}
    local relative = (a.clipPathUnits or a.maskContentUnits) == "objectBoundingBox"
    if relative or not (style[property] or "none"):find "^url%(" and (style[property] or "none") ~= "none" then
      clip = { marks = {}, outer = clip }
      function clip.refuse()
        node.pen:fail("its '%s' is read only if it is made of shapes in the drawing's own units", property)
      end
    elseif window then
      local own, pen = file.sheet:of(window, {}), file.drawing:pen(name_of(window), window.row, map)
      local frame = setmetatable({ pen = pen, element = window, size = node.size }, Node)
      local within = { style = own, size = node.size, chosen = true, marks = {}, map = map }
      within.purpose = property == "clip-path" and "clip" or own["mask-type"] == "alpha" and "alpha" or "luminance"
      if property == "clip-path" then
        within.map = affine.compose(map, transform_of(frame, own))
      elseif a.maskUnits == "userSpaceOnUse" and a.width and a.height then
        local x, y, width, height = frame:lengths("x", "y", "width", "height")
        pen:rectangle(x, y, x + width, y + height)
        clip = file.drawing:clip(pen, clip)
      end
      for _, part in ipairs(window.parts) do
        visit(file, part, within)
      end
      clip = { marks = within.marks, outer = clipped(file, frame, own, map, clip) }
    end
  end
  return clip
end

function visit(file, element, at, root)
  local drawing, name, a = file.drawing, element.name, element.attributes
  local group = GROUPS[name] or name == "symbol" and at.user
  if not group and (UNDRAWN[name] or name:find ":") then
    return
  end
  local style, pen = file.sheet:of(element, at.style), drawing:pen(name_of(element), element.row, at.map)
  local node = setmetatable({ pen = pen, element = element, size = at.size }, Node)
  local label = name == "g" and (a["inkscape:label"] or a["data-name"])
  local named = drawing.wanted
    and name == "g"
    and (label and drawing:wants(label) or a.id and drawing:wants(a.id, label))
  local chosen, hidden = at.chosen or named, not group and (style.visibility or "visible") ~= "visible"
  local opacity = at.purpose == "clip" and 1 or svg_paint.part(style.opacity)
  if hidden or (style.display == "none" or opacity <= 0) and not named and (chosen or not group) then
    return chosen and drawing:omit(pen.name, "hidden")
  elseif not (chosen or group) then
    return
  end
  style.translucent = opacity < 1 and not named and "yes" or style.translucent
  pen.map = affine.compose(at.map, transform_of(node, style))
  local own_space = name == "use" and affine.compose(pen.map, affine.shift(node:lengths("x", "y"))) or pen.map
  local clip = clipped(file, node, style, own_space, at.clip)
  if group then
    local within = { style = style, chosen = chosen, map = pen.map, size = at.size, clip = clip }
    within.purpose, within.marks, within.user = at.purpose, at.marks, name == "use" and node or nil
    if not root then
      enter(node, within, at.user)
    end
    local parts = parts_of(file, element)
    for _, part in ipairs(parts) do
      visit(file, part, within)
    end
    return chosen and within.user and not parts[1] and drawing:omit(pen.name, "what it uses is not in the file")
  elseif Node.shapes[name] then
    Node.shapes[name](node, pen)
    paint(node, style, at, clip)
  else
    drawing:omit(pen.name, "no outline")
  end
end

---The origin is the page's lower left corner. Without a page it is level with the lowest point.
---@param drawing Drawing
return function(drawing)
  local all = read_xml(drawing.source)
  local root, file = all[1], { drawing = drawing, ids = {}, sheet = Sheet.new(drawing, all) }
  if not root or root.name ~= "svg" then
    drawing.source:fail(nil, nil, "it is XML, but not SVG")
  end
  for i = #all, 1, -1 do
    file.ids[all[i].attributes.id or false] = all[i].attributes.id and all[i]
  end
  drawing:check_size({ root }, function(element)
    local parts, style = parts_of(file, element), file.sheet:own(element)
    parts = table.move(parts, 1, #parts, 1, {})
    parts[#parts + 1] = linked(file, style["clip-path"])
    parts[#parts + 1] = linked(file, style.mask)
    return parts, 1
  end)
  local node = setmetatable({ pen = drawing:pen("<svg>", root.row, affine.IDENTITY), element = root }, Node)
  local page = node:view_box() or { 0, 0, node:length "width", node:length "height" }
  local map =
    affine.compose(affine.scale(drawing.scale, -drawing.scale), affine.shift(-page[1], -page[2] - (page[4] or 0)))
  local size = page[3] and page[4] and { page[3], page[4] }
  visit(file, root, { map = map, style = {}, size = size, chosen = not drawing.wanted }, true)
  drawing.floats, drawing.page = not page[4], size and { drawing.scale * size[1], drawing.scale * size[2] }
end
