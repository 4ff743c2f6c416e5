-- The structure of a DXF file: its layers, its blocks and its entities, each a list of coded values.
local check = require "squishy.base.check"
local core = require "squishy.core"
local text = require "squishy.input.text"

local OBJECTS = { DICTIONARY = true, SPATIAL_FILTER = true, XRECORD = true }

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

---The value that follows a name, as in a dictionary or the header.
---@param name string
---@return string?
function Entity:after(name)
  for i, value in ipairs(self.values) do
    if text.trimmed(value):upper() == name then
      return text.trimmed(self.values[i + 1] or ""):upper()
    end
  end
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
---@field objects table<string, Entity> by handle
---@field encoding? string of its text, if that is not UTF-8
---@field names table<string, string> those that have been decoded
local File = {}
File.__index = File

---Before AutoCAD 2007, text is in the code page that the header names.
---@param header Entity
---@return string? as iconv calls it
local function encoding_of(header)
  local page = (header:after "$ACADVER" or "") < "AC1021" and header:after "$DWGCODEPAGE"
  return page and page:match "^[%w_-]+$" and page:gsub("^ANSI_", "CP"):gsub("^DOS", "CP") or nil
end

---@param written string
---@return string in UTF-8
function File:name(written)
  if not self.names[written] then
    local name = self.encoding and core.to_utf8(written, self.encoding) or written
    self.names[written] = name:gsub("\\[Uu]%+(%x%x%x%x)", function(code)
      return utf8.char(tonumber(code, 16))
    end)
  end
  return self.names[written]
end

---What some names lead to, from the dictionary that extends an entity.
---@param e Entity
---@param ... string
---@return Entity?
function File:attached(e, ...)
  local found = self.objects[e:text(360):upper()]
  for _, name in ipairs { ... } do
    found = found and self.objects[found:after(name)]
  end
  return found
end

---@param source Source
---@return DxfFile
return function(source)
  local file = setmetatable({ entities = {}, blocks = {}, layers = {}, objects = {}, names = {} }, File)
  local list ---@type Entity[]?
  for _, record in ipairs(records_of(source)) do
    local kind = record.kind
    if kind == "SECTION" or kind == "ENDSEC" or kind == "ENDBLK" then
      local section = kind == "SECTION" and record:text(2):upper()
      list = section == "ENTITIES" and file.entities or nil
      file.encoding = section == "HEADER" and encoding_of(record) or file.encoding
    elseif kind == "LAYER" then
      file.layers[file:name(record:text(2)):upper()] = record
    elseif not list and OBJECTS[kind] and record:find(5) then
      file.objects[record:text(5):upper()] = record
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
