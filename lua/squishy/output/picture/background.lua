-- A field or the fluid behind the cells: its shades, and the key to them.
local check = require "squishy.base.check"
local color = require "squishy.base.color"
local core = require "squishy.core"
local ticks = require "squishy.base.ticks"

local background = {}

-- From nearly white, and warm: neither tags nor the cells' own scale are mistaken for it.
local STOPS, SHADES = { 0xFFFBF2, 0xFDE3B8, 0xF8B87A, 0xEA8550, 0xC2523A }, 64

---@type integer[] by shade
background.colors = {}
for shade = 1, SHADES do
  local at = (shade - 1) / (SHADES - 1) * (#STOPS - 1)
  local below = math.min(math.floor(at), #STOPS - 2)
  background.colors[shade] = color.mix(STOPS[below + 1], STOPS[below + 2], at - below)
end

---@param fraction number from 0 to 1
---@return integer
function background.on_scale(fraction)
  return background.colors[math.floor(1.5 + fraction * (SHADES - 1))]
end

---@class Shown
---@field handle Field|Fluid
---@field range function
---@field shades function

---@param w World
---@param name string
---@return Shown
local function shown_as(w, name)
  local known, fluid = {}, w:fluid()
  known.speed = fluid and { handle = fluid, range = core.fluid_range, shades = core.fluid_shades }
  known.pressure = known.speed
  for _, field in ipairs(w:fields()) do
    known[field.name] = { handle = field, range = core.field_range, shades = core.field_shades }
  end
  if not known[name] and (name == "speed" or name == "pressure") then
    check.fail("a picture's 'background' is the fluid's %s, but the world has no fluid; call set_fluid first", name)
  end
  return known[name]
    or check.fail("a picture's 'background': the world has no field %s; %s", check.quote(name), check.hint(name, known))
end

---@param w World
---@param style Style
function background.check(w, style)
  if style.background then
    shown_as(w, style.background)
  elseif style.background_range then
    check.fail "a picture's 'background_range' needs a 'background'"
  end
end

---@class Background
---@field key Key
---@field shades fun(view: number[], columns: integer, rows: integer): string a byte each, from the top; 0 for none

---Without a given range, the scale takes in 0 and only ever widens.
---@param w World
---@param style Style
---@param memo table
---@return Background
function background.measure(w, style, memo)
  local name, shown, range = style.background, shown_as(w, style.background), style.background_range
  local least, most = shown.range(shown.handle, name)
  least, most = math.min(memo.background_least or least, least), math.max(memo.background_most or most, most)
  memo.background_least, memo.background_most = least, most
  ---@type Key
  local key = { title = name, low = 0.0, high = 1.0 }
  if name == "pressure" and least > 10 * (most - least) then -- an absolute one
    key.low, key.high = ticks.widen(least, most, 8)
  elseif most > 0 or least < 0 then
    key.low, key.high = ticks.widen(least < -1e-3 * most and least or 0.0, math.max(most, 0.0), 8)
  end
  if range then
    key.low, key.high, key.below, key.above = range[1], range[2], least < range[1] or nil, most > range[2] or nil
  end
  return {
    key = key,
    shades = function(view, across, up)
      return shown.shades(shown.handle, view[1], view[2], view[3], view[4], across, up, key.low, key.high, name)
    end,
  }
end

---The shades of a picture's scene: one for each pixel or, if those are too many, for each of `most` squares.
---@param shown Background
---@param layout PictureLayout
---@param most? integer
---@return string shades, integer columns, integer rows
function background.sample(shown, layout, most)
  local columns = math.max(math.ceil(layout.width - layout.left) - math.floor(layout.left), 1)
  local rows = math.max(math.ceil(layout.footer - layout.margin), 1)
  local part = most and math.min(1, math.sqrt(most / (columns * rows))) or 1
  columns, rows = math.ceil(part * columns), math.ceil(part * rows)
  return shown.shades(layout.view, columns, rows), columns, rows
end

return background
