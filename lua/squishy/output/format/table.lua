-- CSV, with a row for each cell or for each vertex. Coordinates are not wrapped.
local columns = require "squishy.output.columns"
local core = require "squishy.core"
local csv = require "squishy.base.csv"
local kinds = require "squishy.base.kinds"
local property = require "squishy.model.property"
local text_format = require "squishy.output.format.text"
local world = require "squishy.model.world"

local CELLS = "time,id,tag,n,x,y,vx,vy,angle,spin,area,perimeter,asphericity,pressure"
local VERTICES = "time,id,tag,vertex,x,y,vx,vy,fx,fy"

local STYLE = { vertices = kinds.boolean, columns = columns.kind }

---@param row string
---@param fields any[]
---@return string
local function extended(row, fields)
  return fields[1] == nil and row or row:sub(1, -2) .. "," .. csv.row(fields)
end

---Ends each of a cell's rows with its properties, and then the user's columns.
---@param rows string
---@param c Cell
---@param own PropertyColumn[]
---@param more any[]
---@param by_vertex boolean
---@return string
local function with_properties(rows, c, own, more, by_vertex)
  if not own[1] and more[1] == nil then
    return rows
  end
  -- A tag may hold a line break, but only within quotes.
  local vertex, quotes = 0, 0
  return (rows:gsub("[^\n]*\n", function(line)
    quotes = quotes + select(2, line:gsub('"', ""))
    if quotes % 2 == 1 then
      return line
    end
    local fields = {}
    vertex = vertex + 1
    for k, column in ipairs(own) do
      local single = by_vertex and column.on ~= "cell"
      local index = column.on == "edge" and core.cell_nature(c) and math.min(vertex, core.cell_n(c) - 1) or vertex
      fields[k] = single and property.along(c, column, index) or property.mean(c, column)
    end
    return extended(line, table.move(more, 1, #more, #own + 1, fields))
  end))
end

return text_format(STYLE, function(w, o, memo, first)
  local header, cells, time = o.vertices and VERTICES or CELLS, world.outlines(w), w.time
  local own = property.list_for_file(w, memo, first)
  for _, column in ipairs(own) do
    header = header .. "," .. column.name
  end
  local names, values = columns.measure(w, cells, columns.besides(header, o.columns))
  local lines, stamp = { first and extended(header .. "\n", names) or "" }, csv.number(time)
  for i, c in ipairs(cells) do
    local id, tag = c.id, c.tag or ""
    if o.vertices then
      local start = ("%s,%d,%s,"):format(stamp, id, csv.field(tag))
      local rows = core.csv_vertices(c, start, "\n")
      lines[#lines + 1] = with_properties(rows, c, own, columns.row(values, i), true)
    else
      local x, y = c:center()
      local vx, vy = c:velocity()
      local row = csv.row {
        time,
        id,
        tag,
        c.n,
        x,
        y,
        vx,
        vy,
        c.angle,
        c.spin,
        c.area,
        c.perimeter,
        c.asphericity,
        c.pressure,
      }
      lines[#lines + 1] = with_properties(row, c, own, columns.row(values, i), false)
    end
  end
  return table.concat(lines)
end)
