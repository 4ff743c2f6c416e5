-- LAMMPS' text dump, for OVITO: each vertex is an atom, and each cell a molecule.
local columns = require "squishy.output.columns"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local text_format = require "squishy.output.format.text"
local world = require "squishy.model.world"

---@param ... number
---@return string
local function line(...)
  local words = {}
  for i, value in ipairs { ... } do
    words[i] = csv.number(value)
  end
  return table.concat(words, " ") .. "\n"
end

---The box as LAMMPS has it: a corner, and a tilt of at most half the width where that is the same lattice.
---@param w World
---@return string heading, number x0, number y0, number tilt
local function box_of(w)
  local periodic_x, periodic_y = core.nature(w)
  local Lx, Ly, shear = w:box()
  local x0, y0 = w:bounds()
  local tilt, depth = shear * Ly, math.min(Lx, Ly) / 200
  tilt = periodic_x and tilt - (tilt / Lx + 0.5) // 1 * Lx or tilt
  x0 = x0 - tilt / 2
  local sides = ("%s %s pp"):format(periodic_x and "pp" or "ff", periodic_y and "pp" or "ff")
  if shear == 0 then
    local bounds = line(x0, x0 + Lx) .. line(y0, y0 + Ly) .. line(-depth, depth)
    return ("ITEM: BOX BOUNDS %s\n%s"):format(sides, bounds), x0, y0, tilt
  end
  local bounds = line(x0 + math.min(tilt, 0), x0 + Lx + math.max(tilt, 0), tilt)
    .. line(y0, y0 + Ly, 0)
    .. line(-depth, depth, 0)
  return ("ITEM: BOX BOUNDS xy xz yz %s\n%s"):format(sides, bounds), x0, y0, tilt
end

local ATOM = "id mol type x y z ix iy iz vx vy vz radius"

-- An atom keeps its id, and a tag its type, from frame to frame. A cell with other vertices gets new ids.
return text_format({ columns = columns.kind }, function(w, o, memo)
  local cells = world.outlines(w)
  local names, values = columns.measure(w, cells, columns.besides(ATOM, o.columns), true)
  local box, x0, y0, tilt = box_of(w)
  local lines = {
    ("ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n"):format(w.steps, w.vertex_count),
    box,
    "ITEM: ATOMS " .. table.concat({ ATOM, table.unpack(names) }, " ") .. "\n",
  }
  local known, types = memo.first_atoms or {}, memo.types or {}
  local sizes = memo.sizes or {}
  memo.first_atoms, memo.sizes, memo.types, memo.atoms, memo.type_count =
    {}, {}, types, memo.atoms or 0, memo.type_count or 0
  for i, cell in ipairs(cells) do
    local id, tag = cell.id, cell.tag or ""
    if not known[id] or (sizes[id] or cell.n) ~= cell.n then
      known[id], memo.atoms = memo.atoms, memo.atoms + cell.n
    end
    if not types[tag] then
      memo.type_count = memo.type_count + 1
      types[tag] = memo.type_count
    end
    memo.first_atoms[id], memo.sizes[id] = known[id], cell.n
    local atoms = core.dump_atoms(cell, known[id], types[tag], x0, y0, tilt)
    lines[#lines + 1] = names[1] and atoms:gsub("\n", " " .. line(table.unpack(columns.row(values, i))))
      or atoms
  end
  return table.concat(lines)
end)
