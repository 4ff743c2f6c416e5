-- help(x) at the prompt: the part of the reference that is about x.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local sq = require "squishy"

local WIDTH = 100

---The reference has one entry for what walls and groups share.
local SHARED = { wall = "body", group = "body" }

---What matters about these is how to make one, so their whole page is shown.
local PAGE_OF = { shape = "Shapes", material = "Materials" }

---A heading with the text under it, or a list item that starts with names.
---@class HelpEntry
---@field names string[] those in backquotes, or else the heading's words
---@field text string
---@field summary string its first sentence
---@field level? integer of a heading
---@field under? HelpEntry the heading above it

---The names in backquotes, without their arguments or defaults.
---@param text string
---@return string[]
local function names_in(text)
  local names = {}
  for name in text:gmatch "`([^`]+)`" do
    names[#names + 1] = name:match "^([%w_.:]+) ?[({]" or name:match "^(.-) ?=" or name
  end
  return names
end

---@param text string
---@return string
local function first_sentence(text)
  return ((text:match "^%s*(.-%.)%s" or text):gsub("%s+", " "))
end

---Adds the entries of one page. A heading's text takes in that of the headings below it.
---@param page string
---@param entries HelpEntry[]
local function read_page(page, entries)
  local above ---@type HelpEntry?
  for marks, title, body in ("\n" .. page):gsub("\n(#+ )", "\n\0%1"):gmatch "%z(#+) ([^\n]*)(%Z*)" do
    while above and above.level >= #marks do
      above = above.under
    end
    local names, summary = title:find "^`" and names_in(title) or { title }, first_sentence(body)
    above = { names = names, text = "", summary = summary, level = #marks, under = above }
    entries[#entries + 1] = above
    local holder = above ---@type HelpEntry?
    while holder do
      holder.text, holder = holder.text .. title .. body, holder.under
    end
    for head, meaning in body:gsub("\n  +", " "):gmatch "\n%- (`[^\n]-`): ([^\n]*)" do
      entries[#entries + 1] = {
        names = names_in(head),
        text = ("%s: %s (see %s)\n"):format(head, meaning, title),
        summary = first_sentence(meaning),
        under = above,
      }
    end
  end
end

---@return HelpEntry[]
local function read_reference()
  local entries = {}
  for _, path in ipairs(core.bundled_paths()) do
    if path:find "^docs/reference" then
      read_page(assert(core.bundled(path)), entries)
    end
  end
  return entries
end

---Markdown as a terminal shows it best: snippets indented, and no pictures, links or backquotes.
---@param text string
---@return string
local function plain(text)
  text = text:gsub("```%a*(\n.-)\n```", function(code)
    return code:gsub("\n", "\n    "):sub(2)
  end)
  text = text:gsub("!%b[]%b()\n*", ""):gsub("%[([^%]]*)%]%([^%s)]*[#.][^%s)]*%)", "%1")
  return (text:gsub("`", ""):gsub("%*%*", ""):gsub("%s+$", ""))
end

---The name by which the reference knows a value of the library's.
---@param value any
---@return string?
local function name_of(value)
  for name, member in pairs(sq) do
    for inner, item in pairs(type(member) == "table" and member or {}) do
      if item == value then
        return ("sq.%s.%s"):format(name, inner)
      end
    end
    if member == value then
      return "sq." .. name
    end
  end
  for _, noun in ipairs(check.names(class.all)) do
    for name, method in pairs(class.all[noun].methods) do
      if rawequal(method, value) then
        return noun .. ":" .. name
      end
    end
    if core.is(value, "squishy." .. noun) then
      return noun
    end
  end
end

---A line for each member of a class, or of a part of the module such as "sq.shapes".
---@param entries HelpEntry[]
---@param owner string
---@return string[]
local function members(entries, owner)
  local lines = {}
  for _, entry in ipairs(entries) do
    for _, name in ipairs(entry.names) do
      local noun = name:match "^([%w_.]+)[:.][%w_]+$"
      if noun and (noun == owner or noun == SHARED[owner]) then
        lines[#lines + 1] = ("%-22s %s\n"):format(name, entry.summary)
      end
    end
  end
  return lines
end

---The form in which names are compared.
---@param name string
---@return string
local function key(name)
  return (name:lower():gsub(":", "."))
end

---The entries that have a name for which `matches` holds, less those within another such entry.
---@param entries HelpEntry[]
---@param matches fun(key: string): any
---@return string[]
local function texts(entries, matches)
  local found, shown = {}, {}
  for _, entry in ipairs(entries) do
    shown[entry] = shown[entry.under]
    for _, name in ipairs(entry.names) do
      if not shown[entry] and matches(key(name)) then
        shown[entry], found[#found + 1] = true, entry.text
      end
    end
  end
  return found
end

---Looks for a whole name or its last part; failing that, for a word of a name or of a heading.
---@param entries HelpEntry[]
---@param topic string
---@return string[]
local function look_up(entries, topic)
  local listed = members(entries, topic:lower())
  if listed[1] then
    return listed
  end
  local own = key(topic)
  local shared = own:gsub("^%a+%f[.]", SHARED)
  local found = texts(entries, function(name)
    return name == own or name == shared or name:match "[^.]*$" == own
  end)
  local word = "%f[%w_-]" .. own:gsub("%p", "%%%0") .. "s?%f[^%w_]"
  return found[1] and found or texts(entries, function(name)
    return name:find(word)
  end)
end

---@param entries HelpEntry[]
---@return string
local function contents(entries)
  local lines = { " " }
  for _, entry in ipairs(entries) do
    if entry.level == 1 then
      local title = (" %s,"):format(entry.names[1])
      lines[#lines + 1] = #lines[#lines] + #title > WIDTH and " " or nil
      lines[#lines] = lines[#lines] .. title
    end
  end
  return table.concat(lines, "\n"):sub(1, -2)
end

---@param topic any a value, or a name such as "world:fill"
---@return string
return function(topic)
  local entries = read_reference()
  local name = type(topic) == "string" and topic or topic ~= nil and name_of(topic) or ""
  local found = name ~= "" and look_up(entries, PAGE_OF[name] or name) or {}
  if found[1] then
    return plain(table.concat(found))
  end
  return ('%shelp takes an object, a function, a name such as "world:fill", or a heading:\n%s'):format(
    topic == nil and "" or "The reference has nothing on that. ",
    contents(entries)
  )
end
