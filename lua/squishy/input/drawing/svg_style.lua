-- The few properties of an SVG element that decide whether it is a wall, and whether that is solid.
local text = require "squishy.input.text"

local INHERITED = { "fill", "fill-rule", "fill-opacity", "visibility" }
local OWN = { "display", "clip-path", "mask" }

---@alias SvgStyle table<string, string>

---@class StyleSheet
---@field rules table<string, table<string, { value: string, order: integer }>> by selector, and then property
---@field known table<Element, SvgStyle>
local Sheet = {}
Sheet.__index = Sheet

---@param block string
---@return SvgStyle
local function declarations(block)
  local style = {}
  for part in block:lower():gmatch "[^;]+" do
    local name, value = part:match "^([^:]*):([^!]*)"
    if name then
      style[text.trimmed(name)] = text.trimmed(value)
    end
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
        for _, names in ipairs { INHERITED, OWN } do
          for _, name in ipairs(names) do
            self.rules[selector][name] = style[name] and { value = style[name], order = order }
              or self.rules[selector][name]
          end
        end
        if (style.fill or style.display) and selector:find "[%s>:%[+~]" then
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
  local a, style = element.attributes, {}
  local ranks = { { "*" }, { element.name }, {}, {}, { a.id and "#" .. a.id } }
  for class in (a.class or ""):gmatch "%S+" do
    table.insert(ranks[3], "." .. class)
    table.insert(ranks[4], element.name .. "." .. class)
  end
  local inline = declarations(a.style or "")
  for _, names in ipairs { INHERITED, OWN } do
    for _, name in ipairs(names) do
      local value = a[name] and text.trimmed(a[name]):lower()
      for _, selectors in ipairs(ranks) do
        local latest = 0
        for _, selector in ipairs(selectors) do
          local rule = self.rules[selector] and self.rules[selector][name]
          if rule and rule.order > latest then
            value, latest = rule.value, rule.order
          end
        end
      end
      value = inline[name] or value
      style[name] = value ~= "inherit" and value or nil
    end
  end
  return style
end

---@param element Element
---@param outer SvgStyle
---@return SvgStyle
function Sheet:of(element, outer)
  self.known[element] = self.known[element] or self:own(element)
  local style = {}
  for name, value in pairs(self.known[element]) do
    style[name] = value
  end
  for _, name in ipairs(INHERITED) do
    style[name] = style[name] or outer[name]
  end
  return style
end

return Sheet
