-- The structure of a DXF file: its layers, its blocks and its entities, each a list of coded values.
local check = require "squishy.base.check"
local core = require "squishy.core"
local text = require "squishy.input.text"

---@class Entity
---@field source Source
---@field kind string
---@field row integer
---@field codes integer[]
---@field values string[]
---@field rows integer[] of the values
---@field parts? Entity[] a polyline's vertices, or what is in a block
local Entity = {}
Entity.__index = Entity

---@param i integer
---@return number
function Entity:number_at(i)
  return text.number_in(self.values[i])
    or self.source:fail(self.rows[i], nil, "%s: %s", self.kind, text.fault(self.values[i]):gsub("cell", "value"))
end

---The first place with this code, from `first` on.
---@return integer?
function Entity:find(code, first)
  for i = first or 1, #self.codes do
    if self.codes[i] == code then
      return i
    end
  end
end

---@param default? number without one, the value must be there
---@return number
function Entity:number(code, default)
  local i = self:find(code)
  return i and self:number_at(i) or default or self.source:fail(self.row, nil, "%s has no group %d", self.kind, code)
end

---@return string
function Entity:text(code)
  return text.trimmed(self.values[self:find(code)] or "")
end

---Whether a bit of the group 70 is set.
---@return boolean
function Entity:has_flag(bit)
  return self:number(70, 0) // bit % 2 == 1
end

---@param source Source
---@return Entity[]
local function records_of(source)
  local body = source.bytes:gsub("^\239\187\191", ""):gsub("\r\r?\n", "\n"):gsub("\r", "\n")
  local records, row, code = {}, 0, nil
  for line in body:gmatch "[^\n]*" do
    row = row + 1
    local last = records[#records]
    if not code then
      code = line:find "%S"
        and (line:find "^%s*%d+%s*$" and #line < 20 and tonumber(line)
          or source:fail(row, nil, "a DXF file has a group code here, not %s", check.show(line)))
    elseif code == 0 then
      local kind = text.trimmed(line):upper()
      if kind:find "^EOF" then
        return records
      end
      records[#records + 1], code =
        setmetatable({ source = source, kind = kind, row = row, codes = {}, values = {}, rows = {} }, Entity), nil
      core.poll()
    else
      if last and code < 999 then -- the rest are comments and other programs' data
        local i = #last.codes + 1
        last.codes[i], last.values[i], last.rows[i] = code, line, row
      end
      code = nil
    end
  end
  if not (records[1] and records[#records].kind == "ENDSEC") then
    source:fail(row, nil, "it ends in the middle of a section; it may have been cut short")
  end
  return records
end

---@class DxfFile
---@field entities Entity[]
---@field blocks table<string, Entity> by name, in upper case
---@field layers table<string, Entity> likewise

---@param source Source
---@return DxfFile
return function(source)
  local file = { entities = {}, blocks = {}, layers = {} }
  local list ---@type Entity[]?
  for _, record in ipairs(records_of(source)) do
    local kind = record.kind
    if kind == "SECTION" or kind == "ENDSEC" or kind == "ENDBLK" then
      list = kind == "SECTION" and record:text(2):upper() == "ENTITIES" and file.entities or nil
    elseif kind == "LAYER" then
      file.layers[record:text(2):upper()] = record
    elseif kind == "BLOCK" then
      list = {}
      file.blocks[record:text(2):upper()], record.parts = record, list
    elseif list and kind == "VERTEX" and list[1] and list[#list].kind == "POLYLINE" then
      table.insert(list[#list].parts, record)
    elseif list and kind ~= "SEQEND" then
      list[#list + 1], record.parts = record, kind == "POLYLINE" and {} or nil
    end
  end
  return file
end
