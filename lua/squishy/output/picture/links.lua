-- Colours what links the cells in a picture: their junctions and their bonds. Each has a colour bar of its own.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local color = require "squishy.base.color"
local core = require "squishy.core"
local junction = require "squishy.model.junction"
local kinds = require "squishy.base.kinds"
local ticks = require "squishy.base.ticks"

local links = { BOND = 0xC2182B }

local JUNCTION_POINTS = 9

links.kind = kinds.either(kinds.string, kinds.func, kinds.list(kinds.number, 0, 1000000000, "numbers"))

local RESULT = kinds.either(kinds.number, color.kind)

---@class LinkKind
---@field noun string
---@field all fun(w: World): any[]
---@field strokes fun(list: Stroke[], link: any, rgb: integer)

---@type LinkKind[]
local KINDS = {
  {
    noun = "junction",
    all = function(w)
      return w:junctions()
    end,
    strokes = function(list, j, rgb)
      local thickness = (j.a.thickness + j.b.thickness) / 2
      for _, line in ipairs(junction.lines(j, JUNCTION_POINTS)) do
        for i = 2, #line - 3, 2 do
          list[#list + 1] = { points = { table.unpack(line, i, i + 3) }, thickness = thickness, rgb = rgb }
        end
      end
    end,
  },
  {
    noun = "bond",
    all = function(w)
      return w:bonds()
    end,
    strokes = function(list, bond, rgb)
      list[#list + 1] = { points = { bond:ends() }, thickness = 0, rgb = rgb }
    end,
  },
}

local NOT_NUMBERS = { a = true, b = true, alive = true, tag = true, breaks_at = true }

---@param w World
---@param noun string
---@param name string
---@return fun(link: any): number
local function reader(w, noun, name)
  local readers = {}
  for key, property in pairs(class.all[noun].properties) do
    readers[key] = not NOT_NUMBERS[key] and property.get or nil
  end
  if noun == "bond" then
    readers.force = core.bond_force
    local own = w:property(name)
    readers[name] = own and own.on == "bond" and function(bond)
      return bond:get(name)
    end or readers[name]
  end
  return readers[name]
    or check.fail("a picture's '%ss' cannot show %s; %s", noun, check.quote(name), check.hint(name, readers))
end

---@param w World
---@param style Style
function links.check(w, style)
  for _, kind in ipairs(KINDS) do
    local source = style[kind.noun .. "s"]
    if type(source) == "string" then
      reader(w, kind.noun, source)
    elseif not source and style[kind.noun .. "_range"] then
      check.fail("a picture's '%s_range' needs '%ss'", kind.noun, kind.noun)
    end
  end
end

---@param w World
---@param noun string
---@param all any[]
---@param source string|number[]|function
---@return any[]
local function values_of(w, noun, all, source)
  if type(source) == "table" then
    return #source == #all and source
      or check.fail("a picture's '%ss' has %d values, but the world has %d %ss", noun, #source, #all, noun)
  end
  local read, values = type(source) == "string" and reader(w, noun, source) or source, {}
  for i, link in ipairs(all) do
    local value = read(link)
    values[i] = RESULT.accept(value) or check.value("a picture", ("%ss(%s)"):format(noun, link), value, RESULT)
  end
  return values
end

---Without a given range, the scale only ever widens.
---@param noun string
---@param values any[]
---@param style Style
---@param memo table
---@return Key
local function key_of(noun, values, style, memo)
  local source, range = style[noun .. "s"], style[noun .. "_range"]
  local least, most = memo[noun .. "_least"] or math.huge, memo[noun .. "_most"] or -math.huge
  for _, value in ipairs(values) do
    if type(value) == "number" then
      least, most = math.min(least, value), math.max(most, value)
      memo[noun .. "_least"], memo[noun .. "_most"] = least, most
    end
  end
  local key = { title = type(source) == "string" and noun .. " " .. source or noun .. "s" }
  if range then
    key.low, key.high, key.below, key.above = range[1], range[2], least < range[1] or nil, most > range[2] or nil
  elseif least <= most then
    key.low, key.high = ticks.widen(least + 0.0, most + 0.0, 8)
  end
  return key
end

---Adds their strokes to a list.
---@param list Stroke[]
---@param w World
---@param style Style
---@param memo table
---@return Key[] keys one for each that is coloured; without `low` if no number has been shown
function links.add(list, w, style, memo)
  local keys = {}
  for _, kind in ipairs(KINDS) do
    local source = style[kind.noun .. "s"]
    local all = (source or kind.noun == "bond") and kind.all(w) or {}
    local values = source and values_of(w, kind.noun, all, source) or {}
    local key = source and key_of(kind.noun, values, style, memo)
    keys[#keys + 1] = key
    for i, link in ipairs(all) do
      local value = values[i]
      local rgb = type(value) == "number" and color.on_scale((value - key.low) / (key.high - key.low))
      kind.strokes(list, link, rgb or value and color.parse(value) or links.BOND)
    end
  end
  return keys
end

return links
