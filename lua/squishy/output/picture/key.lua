-- The strip under a picture: its caption, and a colour bar or a legend.
local color = require "squishy.base.color"
local core = require "squishy.core"
local ticks = require "squishy.base.ticks"

local keys = {}

local INK = 0x30343A

---@param text string
---@param most integer characters
---@return string
local function shortened(text, most)
  local cut = utf8.len(text) and utf8.offset(text, most + 1) or most + 1
  return cut <= #text and text:sub(1, cut - 1) .. "..." or text
end

---A pointed end, which says that some values lie beyond it.
---@param surface Surface
---@param x number
---@param length number negative to the left
---@param top number
---@param bottom number
---@param rgb integer
local function draw_point(surface, x, length, top, bottom, rgb)
  local base = x + length / 5
  for y = top + 0.5, bottom - 0.5, 0.5 do
    surface:line(base, y, base + length, (top + bottom) / 2, 1, rgb)
  end
end

---@param surface Surface
---@param layout PictureLayout
---@param key Key
---@param free number the left end of the room for it
---@param strip number its top
---@param on_scale fun(fraction: number): integer
local function draw_bar(surface, layout, key, free, strip, on_scale)
  local text, right = layout.text, layout.width - layout.margin - 1.5 * layout.text
  local left, top = math.floor(right - 0.38 * layout.width), math.floor(strip + 0.8 * text)
  local bottom = top + math.ceil(text)
  for x = left, right, 2 do
    surface:fill(
      x,
      top,
      math.min(x + 3, right + 1),
      bottom,
      on_scale((x - left) / (right - left))
    )
  end
  if key.below then
    draw_point(surface, left, -0.7 * text, top, bottom, on_scale(0))
  end
  if key.above then
    draw_point(surface, math.floor(right) + 1, 0.7 * text, top, bottom, on_scale(1))
  end
  local marks = ticks.within(key.low, key.high, 5)
  if #marks > 3 and core.text_width(marks[2].label .. "  ", 0.8 * text) * #marks > right - left then
    marks = ticks.within(key.low, key.high, 2)
  end
  for _, mark in ipairs(marks) do
    local x = left + 0.5 + (right - left) * (mark.value - key.low) / (key.high - key.low)
    local half = core.text_width(mark.label, 0.8 * text) / 2
    surface:line(x, bottom, x, bottom + 0.25 * text, layout.line, INK)
    surface:text(
      mark.label,
      math.min(x, layout.width - half - 2),
      bottom + 1.4 * text,
      0.8 * text,
      INK,
      "middle"
    )
  end
  local title = shortened(key.title or "", 200)
  local size =
    math.min(text, text * (left - 1.5 * text - free) / math.max(core.text_width(title, text), 1))
  surface:text(title, left - 1.5 * text, bottom, size, INK, "end")
end

-- For one, two and three rows of a legend: the size of the lettering, the first baseline and the
-- distance between rows, each as a part of the usual size.
local ROWS = { { 1, 1.8, 0 }, { 0.85, 1.5, 1.5 }, { 0.7, 1.1, 1.15 } }

---Sets entries in rows. The last row says how many did not fit.
---@param entries { label: string, rgb: integer }[]
---@param count integer of rows
---@param size number
---@param room number
---@return { label: string, rgb: integer?, x: number, row: integer }[] placed, number width
local function place_legend(entries, count, size, room)
  local placed, row, x, widest = {}, 1, 0, 0
  for i, entry in ipairs(entries) do
    local label, rest = shortened(entry.label, 22), ("+%d more"):format(#entries - i + 1)
    local width = core.text_width(label, size) + 3 * size
    if x > 0 and x + width > room and row < count then
      row, x = row + 1, 0
    end
    local kept = row == count and i < #entries and core.text_width(rest, size) + size or 0
    if x + width + kept > room then
      placed[i] = { label = rest, x = x, row = row }
      return placed, room
    end
    placed[i] = { label = label, rgb = entry.rgb, x = x, row = row }
    x, widest = x + width, math.max(widest, x + width)
  end
  return placed, widest
end

---@param surface Surface
---@param layout PictureLayout
---@param key Key
---@param free number the left end of the room for it
local function draw_legend(surface, layout, key, free)
  local right = layout.width - layout.margin
  for count, form in ipairs(ROWS) do
    local size = form[1] * layout.text
    local placed, width = place_legend(key.entries, count, size, right - free)
    if placed[#placed].rgb or count == #ROWS then
      for _, item in ipairs(placed) do
        local x = right - width + item.x + size
        local y = layout.footer + (form[2] + (item.row - 1) * form[3]) * layout.text
        if item.rgb then
          surface:line(x + size / 2, y - size / 2, x + size / 2, y - size / 2, 1.2 * size, item.rgb)
        end
        surface:text(item.label, item.rgb and x + 1.6 * size or x, y, size, INK, "start")
      end
      return
    end
  end
end

---@param surface Surface
---@param layout PictureLayout
---@param caption string
---@param key? Key
function keys.draw(surface, layout, caption, key)
  local text = layout.text
  caption = shortened(caption, 200)
  surface:text(caption, layout.margin + text / 2, layout.footer + 1.8 * text, text, INK, "start")
  if key then
    local draw = key.entries and draw_legend or draw_bar
    draw(
      surface,
      layout,
      key,
      layout.margin + math.max(10 * text, core.text_width(caption .. "  ", text)),
      layout.footer,
      color.on_scale
    )
  end
end

---A colour bar in a later strip.
---@param surface Surface
---@param layout PictureLayout
---@param key Key
---@param strip integer counted from 1, which is the caption's
---@param on_scale fun(fraction: number): integer
function keys.draw_bar(surface, layout, key, strip, on_scale)
  draw_bar(surface, layout, key, layout.margin, layout.footer + (strip - 1) * layout.strip, on_scale)
end

return keys
