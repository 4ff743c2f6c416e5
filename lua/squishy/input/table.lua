-- sq.read.table.
local Sheet = require "squishy.input.sheet"
local Source = require "squishy.input.source"
local check = require "squishy.base.check"
local find_layout = require "squishy.input.layout"
local kinds = require "squishy.base.kinds"

local WHAT = "sq.read.table"
local OPTIONS = { decimal = Sheet.DECIMAL, header = kinds.boolean }

---@class Table
---@field names string[] in lower case and without units; empty if there is no header
---@field units string[] as they are written; "" where none is given
---@field columns table<integer|string, any[]> of numbers or of strings, by position and by name

---@param path any
---@param options any
---@return Table
return function(path, options)
  local o = check.options(WHAT, options, OPTIONS)
  local sheet = Sheet.read(find_layout(Source.open(WHAT, path), o))
  local header, columns = sheet.header, {}
  for k, column in ipairs(sheet.columns) do
    columns[k] = sheet.as_text[k] and column or sheet:numbers(k)
  end
  for name, k in pairs(header.positions) do
    columns[name] = columns[k]
  end
  return { names = header.names, units = header.units, columns = columns }
end
