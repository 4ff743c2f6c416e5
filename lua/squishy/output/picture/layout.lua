-- What part of the world a picture shows, and where on the page.
local check = require "squishy.base.check"
local world = require "squishy.model.world"

local layout = { MAX_SIDE = 8192 }

local MAX_ASPECT, MAX_PERIODS = 4, 32

---The box, widened on its open axes to show the walls that stand on its edge.
---@param w World
---@return number[]
function layout.default_view(w)
  local owner, view = world.state(w), { w:bounds() }
  local margin = 0.01 * math.max(view[3] - view[1], view[4] - view[2])
  for _, wall in ipairs(w:walls()) do
    margin = math.max(margin, wall.thickness / 2)
  end
  for axis, periodic in ipairs { owner.periodic_x, owner.periodic_y } do
    if not periodic then
      view[axis], view[axis + 2] = view[axis] - margin, view[axis + 2] + margin
    end
  end
  return view
end

---@param w World
---@param view number[]
function layout.check_view(w, view)
  local owner, size = world.state(w), { w:box() }
  for axis, periodic in ipairs { owner.periodic_x, owner.periodic_y } do
    if periodic and view[axis + 2] - view[axis] > MAX_PERIODS * size[axis] then
      check.fail("a picture's 'view' must span at most %d periods of the box", MAX_PERIODS)
    end
  end
end

---@class PictureLayout sizes in pixels, fixed by the first frame
---@field width integer
---@field height integer
---@field margin number
---@field footer number where it starts
---@field strip integer the height of one
---@field text number the height of a capital
---@field line number
---@field view number[]
---@field scale number
---@field left number of the scene

---@param width integer
---@param view number[]
---@param strips? integer under the scene, each with room for a key
---@return PictureLayout
function layout.new(width, view, strips)
  local margin, text = width // 50, width / 58
  local strip = math.ceil(3.9 * text)
  local footer = (strips or 1) * strip
  local across, up = view[3] - view[1], view[4] - view[2]
  local tallest = math.min(MAX_ASPECT * width, layout.MAX_SIDE - footer - margin - 2)
  local scale = math.min((width - 2 * margin) / across, tallest / up)
  local scene = math.ceil(up * scale - 1e-6)
  return {
    width = width,
    height = (margin + scene + footer + 1) // 2 * 2, -- even, as video encoders ask
    margin = margin,
    footer = margin + scene,
    strip = strip,
    text = text,
    line = math.max(width / 800, 0.6),
    view = view,
    scale = scale,
    left = (width - across * scale) / 2,
  }
end

return layout
