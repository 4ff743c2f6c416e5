-- VTK's XML PolyData, for ParaView: cells are polygons, fibres are lines, and so are walls, with an id of 0.
local columns = require "squishy.output.columns"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local property = require "squishy.model.property"
local recorder = require "squishy.output.recorder"
local svg = require "squishy.base.svg"

local QUANTITIES = { "pressure", "area", "perimeter", "asphericity", "thickness" }

---@param name string
---@param kind string
---@param rows (string|integer)[]
---@param more? string attributes
---@return string
local function array(name, kind, rows, more)
  return ('<DataArray type="%s" Name="%s"%s format="ascii">\n%s\n</DataArray>\n'):format(
    kind,
    name,
    more or "",
    table.concat(rows, "\n")
  )
end

---@return string
local function vector(x, y)
  return csv.number(x) .. " " .. csv.number(y) .. " 0"
end

---VTK writes a string as its bytes in decimal, so no text can be taken for markup.
---@param text string
---@return string
local function bytes_of(text)
  return text:gsub("\0", ""):gsub(".", function(char)
    return (char:byte() + 128) % 256 - 128 .. " "
  end) .. "0"
end

---@param w World
---@param more? Column[]
---@return string
local function polydata(w, more)
  local points, velocities, ids, tags, values, topology = {}, {}, {}, {}, {}, {}
  local count = 0 -- of points
  for _, name in ipairs(QUANTITIES) do
    values[name] = {}
  end
  ---Lines come before polygons in the order of cell data.
  local function add(section, bodies, add_points)
    local connectivity, offsets, before = {}, {}, count
    for k, body in ipairs(bodies) do
      local first = count
      count = count + add_points(body)
      connectivity[k] = core.vtp_indices(first, count)
      local is_cell = core.is(body, "squishy.cell")
      offsets[k], ids[#ids + 1] = count - before, is_cell and body.id or 0
      tags[#ids] = bytes_of(tostring((is_cell and body.tag) or (not is_cell and body.name) or ""))
      for _, name in ipairs(QUANTITIES) do
        values[name][#ids] = csv.number((is_cell or name == "thickness") and body[name] or 0)
      end
    end
    topology[#topology + 1] = ("<%s>\n%s%s</%s>\n"):format(
      section,
      array("connectivity", "Int64", connectivity),
      array("offsets", "Int64", offsets),
      section
    )
  end
  local walls, cells, lines = w:walls(), w:fibers(), w:walls()
  local fiber_count = #cells
  table.move(cells, 1, fiber_count, #walls + 1, lines)
  table.move(w:cells(), 1, w.cell_count, fiber_count + 1, cells)
  local function add_points(body)
    if core.is(body, "squishy.cell") then
      local row = #points + 1
      points[row], velocities[row] = core.vtp_vertices(body)
      return body.n
    end
    local flat = core.wall_outline(body)
    for i = 1, #flat, 2 do
      points[#points + 1], velocities[#points + 1] = vector(flat[i], flat[i + 1]), "0 0 0"
    end
    return #flat // 2
  end
  add("Lines", lines, add_points)
  add("Polys", w:cells(), add_points)

  local data, three =
    { array("id", "Int64", ids), array("tag", "String", tags) }, ' NumberOfComponents="3"'
  for _, name in ipairs(QUANTITIES) do
    data[#data + 1] = array(name, "Float64", values[name])
  end
  local on_points, usual = {}, "id tag " .. table.concat(QUANTITIES, " ")
  for _, column in ipairs(property.shown(w)) do
    local whole, rows = column.on == "cell", {}
    for i = 1, whole and #walls or count - w.vertex_count do
      rows[i] = "0"
    end
    for _, value in ipairs(property.values(cells, column)) do
      rows[#rows + 1] = csv.number(value)
    end
    usual = whole and usual .. " " .. column.name or usual
    table.insert(whole and data or on_points, array(column.name, "Float64", rows))
  end
  local names, lists = columns.measure(w, cells, columns.besides(usual, more), true)
  for k, name in ipairs(names) do
    local rows = {}
    for i = 1, #walls + #cells do
      rows[i] = csv.number(lists[k][i - #walls] or 0)
    end
    data[#data + 1] = array(svg.escape(name), "Float64", rows)
  end
  return table.concat {
    '<?xml version="1.0"?>\n<VTKFile type="PolyData" version="0.1" byte_order="LittleEndian">\n<PolyData>\n',
    "<FieldData>\n",
    array("TimeValue", "Float64", { csv.number(w.time) }, ' NumberOfTuples="1"'),
    "</FieldData>\n",
    ('<Piece NumberOfPoints="%d" NumberOfVerts="0" NumberOfLines="%d" NumberOfStrips="0" NumberOfPolys="%d">\n'):format(
      count,
      #lines,
      w.cell_count
    ),
    "<PointData>\n",
    array("velocity", "Float64", velocities, three),
    table.concat(on_points),
    "</PointData>\n",
    "<CellData>\n",
    table.concat(data),
    "</CellData>\n",
    "<Points>\n",
    array("Points", "Float64", points, three),
    "</Points>\n",
    table.concat(topology),
    "</Piece>\n</PolyData>\n</VTKFile>\n",
  }
end

---@type Format
return {
  style = { columns = columns.kind },
  still = function(path, w, o)
    recorder.write_text(path, polydata(w, o.columns))
  end,
}
