-- Goes through an SVG file's elements, and through those that they use.
local Node = require "squishy.input.drawing.svg_shapes"
local Sheet = require "squishy.input.drawing.svg_style"
local affine = require "squishy.input.drawing.affine"
local read_xml = require "squishy.input.drawing.xml"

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

---@class SvgPlace
---@field map Affine
---@field style SvgStyle
---@field size? number[] of the viewport
---@field chosen? boolean it is within a layer that is wanted
---@field user? SvgNode the `use` that it stands for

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

---A shape with no fill given is black, but an open one is seldom meant to be.
---@param pen Pen
---@param style SvgStyle
---@return "nonzero"|"evenodd"|nil
local function fill_of(pen, style)
  local filled = style.fill ~= "none" and style.fill ~= "transparent" and tonumber(style["fill-opacity"]) ~= 0
  for _, outline in ipairs(style.fill and {} or pen.outlines) do
    filled = filled and outline.closed == true
  end
  return filled and (style["fill-rule"] == "evenodd" and "evenodd" or "nonzero") or nil
end

---@param node SvgNode
---@param at SvgPlace
---@return Affine map, number[]? size for what is within a group
local function enter(node, at)
  local name, user = node.element.name, at.user
  local map = name == "g" and node.pen.map or affine.compose(node.pen.map, affine.shift(node:lengths("x", "y")))
  if name ~= "svg" and name ~= "symbol" then
    return map, at.size
  end
  local size = {}
  for axis, side in ipairs { "width", "height" } do
    size[axis] = user and user:length(side) or node:length(side) or at.size and at.size[axis]
  end
  local fit, within = node:viewport(size[1] and size[2] and size)
  return affine.compose(map, fit), within
end

---@param file SvgFile
---@param element Element
---@param at SvgPlace
---@param root? boolean
local function visit(file, element, at, root)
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
  if hidden or style.display == "none" and not named and (chosen or not group) then
    return chosen and drawing:omit(pen.name, "hidden")
  elseif chosen and ((style["clip-path"] or "none") ~= "none" or (style.mask or "none") ~= "none") then
    drawing:omit("the clipping of " .. pen.name, "all of it is read")
  end
  pen.map = affine.compose(at.map, node:transform())
  if group then
    local within, parts = { style = style, chosen = chosen, map = pen.map, size = at.size }, parts_of(file, element)
    if not root then
      within.map, within.size = enter(node, at)
    end
    within.user = name == "use" and node or nil
    for _, part in ipairs(parts) do
      visit(file, part, within)
    end
    return chosen and within.user and not parts[1] and drawing:omit(pen.name, "what it uses is not in the file")
  elseif chosen and Node.shapes[name] then
    Node.shapes[name](node, pen)
    drawing:take(pen, fill_of(pen, style))
  elseif chosen then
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
    return parts_of(file, element), 1
  end)
  local node = setmetatable({ pen = drawing:pen("<svg>", root.row, affine.IDENTITY), element = root }, Node)
  local page = node:view_box() or { 0, 0, node:length "width", node:length "height" }
  local map =
    affine.compose(affine.scale(drawing.scale, -drawing.scale), affine.shift(-page[1], -page[2] - (page[4] or 0)))
  local size = page[3] and page[4] and { page[3], page[4] }
  visit(file, root, { map = map, style = {}, size = size, chosen = not drawing.wanted }, true)
  drawing.floats = not page[4]
end
