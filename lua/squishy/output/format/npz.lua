-- NumPy's .npz. A recording has a folder of arrays for each frame. Coordinates are not wrapped.
local check = require "squishy.base.check"
local columns = require "squishy.output.columns"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local grids = require "squishy.output.grids"
local npy = require "squishy.output.npy"
local numbers = require "squishy.measure.numbers"
local property = require "squishy.model.property"
local world = require "squishy.model.world"

local WHOLE, REAL =
  "id n",
  "x y vx vy angle spin area perimeter asphericity pressure "
    .. "stress_xx stress_yy stress_xy shape_xx shape_yy shape_xy"

---@param cells Cell[]
---@param arrays table<string, string>
local function add_vertices(cells, arrays)
  local offsets, points, velocities, forces = { 0 }, {}, {}, {}
  for i, cell in ipairs(cells) do
    offsets[i + 1] = offsets[i] + core.cell_n(cell)
    points[i], velocities[i], forces[i] = core.pack_vertices(cell)
  end
  arrays.offsets = npy.of("offsets", offsets)
  for name, parts in pairs { vertices = points, velocities = velocities, forces = forces } do
    arrays[name] = npy.array("f8", { offsets[#offsets], 2 }, table.concat(parts))
  end
end

---@param w World
---@param cells Cell[]
---@param arrays table<string, string>
local function add_cells(w, cells, arrays)
  for names, dtype in pairs { [WHOLE] = "i8", [REAL] = "f8" } do
    for name in names:gmatch "%S+" do
      arrays[name] = npy.numbers(dtype, numbers.of(name, w, cells, name))
    end
  end
  local tags, hosts, fibers, nested = {}, {}, {}, false
  for i, cell in ipairs(cells) do
    local tag = cell.tag or ""
    tags[i] = type(tag) == "number" and csv.number(tag) or tag
    fibers[i], hosts[i] = core.cell_nature(cell)
    nested = nested or hosts[i] > 0
  end
  arrays["cell.host"] = nested and npy.numbers("i8", hosts) or nil
  arrays["cell.is_fiber"] = #cells > w.cell_count and npy.of("is_fiber", fibers) or nil
  arrays.tag = cells[1] and npy.of("a cell's tag", tags) or npy.array("U1", { 0 }, "")
end

---@param w World
---@param cells Cell[]
---@param arrays table<string, string>
local function add_properties(w, cells, arrays)
  for _, column in ipairs(property.shown(w)) do
    arrays[column.name] = npy.numbers("f8", property.values(cells, column))
  end
end

---Each bond's second cell and vertex are 0 if it has none.
---@param w World
---@param arrays table<string, string>
local function add_bonds(w, arrays)
  local bonds, ids, joined, ends = w:bonds(), {}, {}, {}
  for i, bond in ipairs(bonds) do
    local a, from, b, to, _, x1, y1, x2, y2 = core.bond_ends(bond)
    ids[i] = bond.id
    table.move({ a, from, b, b > 0 and to or 0 }, 1, 4, #joined + 1, joined)
    table.move({ x1, y1, x2, y2 }, 1, 4, #ends + 1, ends)
  end
  local own = property.states(w, "bond")
  if bonds[1] or own[1] then
    arrays["bond.id"], arrays["bond.vertices"] = npy.numbers("i8", ids), npy.numbers("i8", joined, { #ids, 4 })
    arrays["bond.ends"] = npy.numbers("f8", ends, { #ids, 4 })
  end
  for _, column in ipairs(own) do
    local values = {}
    for i, bond in ipairs(bonds) do
      values[i] = core.bond_state(bond, column.name)
    end
    arrays[column.name] = npy.numbers("f8", values)
  end
end

---@param w World
---@param o RecordOptions
---@return table<string, string>
local function frame(w, o)
  local cells, periodic_x, periodic_y = world.outlines(w), core.nature(w)
  local arrays = {
    time = npy.numbers("f8", { w.time }, {}),
    box = npy.numbers("f8", { w:box() }),
    bounds = npy.numbers("f8", { w:bounds() }),
    periodic = npy.of("periodic", { periodic_x, periodic_y }),
  }
  add_cells(w, cells, arrays)
  add_vertices(cells, arrays)
  add_properties(w, cells, arrays)
  add_bonds(w, arrays)
  grids.add_arrays(w, arrays)
  local more = columns.besides(table.concat(check.names(arrays), " "), o.columns)
  local names, lists = columns.measure(w, cells, more)
  for k, name in ipairs(names) do
    arrays[name] = npy.of("column " .. check.quote(name), lists[k])
  end
  return arrays
end

---@type Format
return {
  style = { columns = columns.kind },
  still = function(path, w, o)
    npy.write(path, frame(w, o))
  end,
  sink = function(path, w, o)
    local zip = npy.open(path)
    return {
      unit = "frame",
      write = function(recording)
        recording.memo.mark = { npy.append(zip, frame(w, o), recording.count .. "/") }
      end,
      sync = function()
        core.zip_sync(zip)
      end,
      rewound = function(recording)
        if recording.memo.mark and not recording.closed then
          core.zip_rewind(zip, table.unpack(recording.memo.mark))
        end
      end,
      finish = function()
        core.zip_close(zip)
      end,
    }
  end,
}
