-- What the protocols and analyses of a periodic packing share: its scales, and straining its box.
local check = require "squishy.base.check"
local core = require "squishy.core"

local packing = {}

---@class Scales those of a typical cell. With the constants of Boromand et al., each is 1
---@field stiffness number a tenth of k_contact
---@field energy number
---@field round_off number the force that rounding the coordinates leaves

---Raises unless the world is a packing that its box alone holds together.
---@param what string
---@param w World
---@return Scales
function packing.scales(what, w)
  local periodic_x, periodic_y = core.nature(w)
  local cells = w:cells()
  if not (periodic_x and periodic_y) then
    check.fail(
      '%s needs a box that is periodic both ways; make the world with periodic = "xy"',
      what
    )
  elseif #cells == 0 then
    check.fail("%s: the world has no cells", what)
  elseif core.fluid(w) then
    check.fail("%s changes the box, which cannot be done while it holds a fluid; call set_fluid afterwards", what)
  elseif w:walls()[1] or select(3, core.ids(w))[1] then
    check.fail("%s needs free cells alone, since walls and held cells do not follow the box", what)
  end
  local stiffness, thickness, round_off = 0, 0, 0
  local Lx, Ly = w:box()
  for _, cell in ipairs(cells) do
    local x, y = cell:center()
    local edge = cell.perimeter / cell.n
    local stiffest = cell.k_edge
      + cell.k_contact
      + cell.k_area * edge ^ 2
      + 4 * cell.k_bend / edge ^ 2
      + cell.tension / edge
    stiffness, thickness =
      stiffness + cell.k_contact / 10 / #cells, thickness + cell.thickness / #cells
    round_off = math.max(round_off, 2 ^ -52 * stiffest * math.max(math.abs(x), math.abs(y), Lx, Ly))
  end
  return {
    stiffness = stiffness,
    energy = stiffness * thickness ^ 2,
    round_off = round_off,
  }
end

---Of the box, whatever `world.area` says.
---@param w World
---@return number
function packing.fraction(w)
  local Lx, Ly = core.box(w)
  return core.covered_area(w, true) / (Lx * Ly)
end

---Multiplies the box's area by exp(-squeeze), or goes as far toward that as is safe.
---@param w World
---@param squeeze number
---@return number squeeze that was done
function packing.squeeze(w, squeeze)
  local Lx, Ly, shear = core.box(w)
  local safe = 2 * math.log(core.safe_growth(w))
  squeeze = math.max(-safe, math.min(squeeze, safe))
  core.set_box(w, Lx * math.exp(-squeeze / 2), Ly * math.exp(-squeeze / 2), shear)
  return squeeze
end

---The pressure times the box's area: how fast the energy rises with the squeeze.
---@param w World
---@return number
function packing.virial(w)
  local xx, yy = core.virial(w)
  return -(xx + yy) / 2
end

return packing
