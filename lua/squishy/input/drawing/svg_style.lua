-- The properties of an SVG element that decide where it is and what of it is seen.
local text = require "squishy.input.text"

---@type table<string, "inherited"|"own"|"css"> the last are not inherited, and are no attributes
local PROPERTIES = {}
for kind, names in pairs {
  inherited = [[color fill fill-rule fill-opacity clip-rule visibility stroke stroke-opacity stroke-width
    stroke-linecap stroke-linejoin stroke-miterlimit]],
  own = "display opacity overflow clip-path mask mask-type transform transform-origin transform-box",
  css = "translate rotate scale",
} do
  for name in names:gmatch "%S+" do
    PROPERTIES[name] = kind
  end
end

---@alias SvgStyle table<string, string> with `translucent` if it is, or a group round it is

---@class StyleSheet
---@field rules table<string, table<string, { value: string, order: integer }>> by selector, and then property
---@field known table<Element, SvgStyle>
local Sheet = {}
Sheet.__index = Sheet

---@param name string
---@param value string
---@return string in lower case, unless it may hold an id
local function tidied(name, value)
  return text.trimmed((name == "clip-path" or name == "mask") and value or value:lower())
end

---@param block string
---@return SvgStyle
local function declarations(block)
  local style = {}
  for part in block:gmatch "[^;]+" do
    local name, value = part:match "^([^:]*):([^!]*)"
    name = text.trimmed(name or ""):lower()
    style[name] = PROPERTIES[name] and tidied(name, value)
  end
  return style
end

---@param css string
---@return string
local function without_comments(css)
  local parts = {}
  local at = 1 ---@type integer?
  while at do
    local first = css:find("/*", at, true)
    local last = first and select(2, css:find("*/", first + 2, true))
    parts[#parts + 1], at = css:sub(at, first and first - 1), last and last + 1
  end
  return table.concat(parts)
end

---Selectors are understood if they are a name, a class, both, or an id.
---@param drawing Drawing
---@param all Element[]
---@return StyleSheet
function Sheet.new(drawing, all)
  local self, order = setmetatable({ rules = {}, known = {} }, Sheet), 0
  for _, element in ipairs(all) do
    for rule in without_comments(element.name == "style" and table.concat(element.text) or ""):gmatch "[^}]+" do
      local selectors, block = rule:match "^([^{]*){(.*)"
      local style = declarations(block or "")
      order = order + 1
      for selector in (selectors or ""):gmatch "[^,]+" do
        selector = text.trimmed(selector)
        self.rules[selector] = self.rules[selector] or {}
        for name, value in pairs(style) do
          self.rules[selector][name] = { value = value, order = order }
        end
        if next(style) and selector:find "[%s>:%[+~]" then
          drawing:omit(("the style for '%s'"):format(selector:sub(1, 40)), "only plain selectors are read")
        end
      end
    end
  end
  return self
end

---What an element sets itself: by attributes, then by ever more particular rules, then by its `style`.
---@param element Element
---@return SvgStyle
function Sheet:own(element)
  if self.known[element] then
    return self.known[element]
  end
  local a, style = element.attributes, {}
  local ranks = { { "*" }, { element.name }, {}, {}, { a.id and "#" .. a.id } }
  for class in (a.class or ""):gmatch "%S+" do
    table.insert(ranks[3], "." .. class)
    table.insert(ranks[4], element.name .. "." .. class)
  end
  for name, value in pairs(a) do
    style[name] = PROPERTIES[name] and PROPERTIES[name] ~= "css" and tidied(name, value) or nil
  end
  for _, selectors in ipairs(ranks) do
    local latest = {}
    for _, selector in ipairs(selectors) do
      for name, rule in pairs(self.rules[selector] or {}) do
        if rule.order > (latest[name] or 0) then
          style[name], latest[name] = rule.value, rule.order
        end
      end
    end
  end
  for name, value in pairs(declarations(a.style or "")) do
    style[name] = value
  end
  self.known[element] = style
  return style
end

---@param element Element
---@param outer SvgStyle
---@return SvgStyle
function Sheet:of(element, outer)
  local style = { translucent = outer.translucent }
  for name, value in pairs(outer) do
    style[name] = PROPERTIES[name] == "inherited" and value or style[name]
  end
  for name, value in pairs(self:own(element)) do
    style[name] = value == "inherit" and outer[name] or value ~= "inherit" and value ~= "" and value or style[name]
  end
  return style
end

return Sheet
