-- The style `streamlines`: lines along the fluid's flow, with equal fluxes between them.
local check = require "squishy.base.check"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"

local streamlines = { kind = kinds.either(kinds.boolean, kinds.integer(1, 1000)), COLOR = 0x6B5B50 }

local USUAL_COUNT = 16

---@param w World
---@param style Style
function streamlines.check(w, style)
  if style.streamlines and not core.fluid(w) then
    check.fail "a picture's 'streamlines' are the fluid's, but the world has no fluid; call set_fluid first"
  end
end

---The ends of their pieces: x0, y0, x1, y1, and so on.
---@param w World
---@param style Style
---@param most_across integer pieces along the box
---@return number[]
function streamlines.measure(w, style, most_across)
  streamlines.check(w, style)
  local count, ends = style.streamlines == true and USUAL_COUNT or style.streamlines, {}
  local bytes = core.fluid_streamlines(assert(w:fluid()), count --[[@as integer]], most_across)
  for i = 1, #bytes // 8 do
    ends[i] = ("d"):unpack(bytes, 8 * i - 7)
  end
  return ends
end

return streamlines
