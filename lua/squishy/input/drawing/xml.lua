-- XML as a tree. Nothing outside the file is ever fetched, and no entity holds another.
local core = require "squishy.core"

local MAX_EXPANDED = 64 << 20 -- bytes that entities stand for

---@class Element
---@field name string with any prefix but "svg:"
---@field attributes table<string, string>
---@field parts Element[]
---@field text string[]
---@field row integer

---@class XmlReader
---@field source Source
---@field body string
---@field at integer
---@field row integer of `counted`
---@field counted integer
---@field entities table<string, string>
---@field expanded integer
local Reader = {}
Reader.__index = Reader

---@return integer
function Reader:row_here()
  self.row = self.row + select(2, self.body:sub(self.counted, self.at - 1):gsub("\n", "\n"))
  self.counted = self.at
  return self.row
end

---@param trouble string
---@return any ... never
function Reader:fail(trouble, ...)
  return self.source:fail(self:row_here(), nil, trouble, ...)
end

---@param ending string
---@return string before it
function Reader:skip_past(ending)
  local from, first, last = self.at, self.body:find(ending, self.at, true)
  self.at = (last or self:fail("the %s that ends this is missing; the file may have been cut short", ending)) + 1
  return self.body:sub(from, first - 1)
end

---@param value string
---@return string
function Reader:decode(value)
  return (value:gsub("&([#%w_.-]+);", function(name)
    local code = name:find "^#x?%x%x?%x?%x?%x?%x?$" and tonumber("0" .. name:sub(2))
    local meant = math.type(code) == "integer" and utf8.char(code --[[@as integer]]) or self.entities[name]
    self.expanded = self.expanded + #(meant or "")
    return self.expanded > MAX_EXPANDED and self:fail "its entities stand for over 64 MB" or meant
  end))
end

---Anything that starts with <! or <?. A document type's own declarations are met one by one.
---@param parent Element
function Reader:declaration(parent)
  local body, at = self.body, self.at
  local name, quote, after = body:match("^<!ENTITY%s+([%w_.-]+)%s+([\"'])()", at)
  if name then
    self.at = after
    self.entities[name] = self:skip_past(quote)
  elseif body:find("^<!%[CDATA%[", at) then
    table.insert(parent.text, self:skip_past("]]>"):sub(10))
  elseif body:find("^<!%-%-", at) or body:find("^<%?", at) then
    self:skip_past(body:find("^<%?", at) and "?>" or "-->")
  else
    self.at = at + 2
  end
end

---@return Element, boolean empty
function Reader:start_tag()
  local name, after = self.body:match("^<([^%s<>/=]+)()", self.at)
  name = (name or self:fail "a '<' starts no tag"):gsub("^svg:", "")
  local element = { name = name, attributes = {}, parts = {}, text = {}, row = self:row_here() }
  self.at = after
  while true do
    self.at = self.body:find("%S", self.at) or #self.body + 1
    local key, quote, start = self.body:match("^([^%s<>/=]+)%s*=%s*([\"'])()", self.at)
    if not key then
      local slash, past = self.body:match("^(/?)>()", self.at)
      self.at = past or self:fail("the tag <%s> is cut short, or has a value without quotes", name:sub(1, 40))
      return element, slash == "/"
    end
    self.at = start
    element.attributes[key] = self:decode(self:skip_past(quote))
  end
end

---@param source Source
---@return Element[] all in the file's order, so that the root is first
return function(source)
  local entities = { lt = "<", gt = ">", amp = "&", quot = '"', apos = "'" }
  local body, all, open = source.bytes, {}, { { parts = {}, text = {} } }
  local r = setmetatable({ source = source, body = body, entities = entities }, Reader)
  r.at, r.row, r.counted, r.expanded = 1, 1, 1, 0
  while body:find("<", r.at, true) do
    local parent, before = open[#open], r:skip_past "<"
    parent.text[#parent.text + 1] = parent.name == "style" and r:decode(before) or nil
    r.at = r.at - 1
    if body:find("^<[!?]", r.at) then
      r:declaration(parent)
    elseif body:find("^</", r.at) then
      local name = r:skip_past(">"):match("^</(%S*)"):gsub("^svg:", "")
      open[#open] = name ~= parent.name and r:fail("</%s> closes no open tag", name:sub(1, 40)) or nil
    else
      local element, empty = r:start_tag()
      all[#all + 1], parent.parts[#parent.parts + 1], open[#open + 1] = element, element, not empty and element or nil
      core.poll()
    end
  end
  if open[2] then
    source:fail(
      open[#open].row,
      nil,
      "<%s> is never closed; the file may have been cut short",
      open[#open].name:sub(1, 40)
    )
  end
  return all
end
