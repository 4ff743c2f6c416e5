-- Finds the functions in the text of a Lua file, and compiles one of them by itself.
local check = require "squishy.base.check"
local core = require "squishy.core"

local lua_text = {}

---@class FunctionText
---@field position string among the file's functions: " 2/5 1/1" is the one within the second of five
---@field line integer of the word `function`
---@field last_line integer
---@field hash integer of its tokens and constants, whatever its layout and comments
---@field text string from the line of its parameters on, as an expression
---@field names table<string, true> that it mentions
---@field keys table<string, true> its strings, and the names that follow a dot
---@field constants table<string, any> the <const> locals in sight, which Lua may fold into its code

local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local OPENS, ENDS = set_of "function do then else repeat", set_of "end until else elseif"
local IN_DECLARATIONS = set_of ", < > function"
local NO_CONSTANTS = set_of "local function end if for while do return repeat until else elseif {"

---@param text string that compiles
---@param at integer
---@return integer last the end of the token or the comment that starts there
local function token_end(text, at)
  local level, quote = text:match("^%[(=*)%[", at) or text:match("^%-%-%[(=*)%[", at), text:match("^[\"']", at)
  if level then
    return (select(2, text:find("]" .. level .. "]", at, true))) or #text
  end
  while quote do
    at = text:find("[\\" .. quote .. "]", at + 1) or #text
    if text:sub(at, at) ~= "\\" then
      return at
    end
    at = at + 1
  end
  return (text:match("^%-%-[^\n]*()", at) or text:match("^%d[%w.]*()", at) or text:match("^[%w_]+()", at) or at + 1) - 1
end

---@param text string
---@return string[] tokens, integer[] starts, integer[] lines
local function tokens_of(text)
  local tokens, starts, lines, line, at = {}, {}, {}, 1, 1
  for _ = 1, #text do
    local first = text:find("%S", at)
    if not first then
      break
    end
    local last = token_end(text, first)
    local token = text:sub(first, last)
    line = line + select(2, text:sub(at, last):gsub("\n", ""))
    if not token:find "^%-%-" then
      local n = #tokens + 1
      tokens[n], starts[n], lines[n] = token, first, line
    end
    at = last + 1
  end
  return tokens, starts, lines
end

---@param source string
---@return FunctionText[] definitions
---@return table<string, true> locals the names that it declares anywhere
function lua_text.scan(source)
  local text = source:gsub("^\xEF\xBB\xBF", ""):gsub("^#[^\n]*", ""):gsub("\r\n?", "\n")
  local tokens, starts, lines = tokens_of(text)
  local function between(first, last)
    return text:sub(starts[first], starts[last] + #tokens[last] - 1)
  end

  ---The value of the last in the list of expressions that starts at a token, if it needs only constants.
  local function value_at(first, constants)
    local last = first
    while tokens[last + 1] and not NO_CONSTANTS[tokens[last + 1]] do
      last = last + 1
    end
    while last > first and not load("return 0, " .. between(first, last) .. ", 0") do
      last = last - 1
    end
    for i = first, last do
      local chunk = (i == first or tokens[i - 1] == ",")
        and load("return (" .. between(i, last) .. ")", "=", "t", setmetatable({}, { __index = constants }))
      if chunk then
        local ok, value = pcall(chunk)
        if ok then
          return value
        end
      end
    end
  end

  local function describe(definition, first, last)
    local open, hash = first, 0
    while tokens[open] ~= "(" do
      open = open + 1
    end
    local own = tokens[open - 2] == ":" and open - 2 > first and (tokens[open + 1] == ")" and "self" or "self,") or ""
    definition.text = ("\n"):rep(lines[open] - 1) .. "function(" .. own .. text:sub(starts[open] + 1, starts[last] + 2)
    definition.line, definition.last_line, definition.names, definition.keys = lines[first], lines[last], {}, {}
    for i = open, last do
      local token = tokens[i]
      local key = tokens[i - 1] == "." and token or token:match "^[\"'](.*).$"
      hash, definition.names[token] = core.hash(hash, token, definition.constants[token]), token:find "^[%a_]" and true
      definition.keys[key or ""] = true
    end
    definition.hash = hash
  end

  local definitions, locals, declaring = {}, { self = true }, false
  local block = { constants = {}, within = { position = "", count = 0 } }
  for i, token in ipairs(tokens) do
    if ENDS[token] and block.outer then
      if block.first then
        describe(block.within, block.first, i)
      end
      block = block.outer
    end
    if OPENS[token] then
      block = { outer = block, constants = block.constants, within = block.within }
    end
    if token == "function" then
      local parent = block.within
      parent.count = parent.count + 1
      block.first, block.within = i, { parent = parent, number = parent.count, count = 0, constants = block.constants }
      definitions[#definitions + 1] = block.within
    elseif token == "=" and tokens[i - 1] == ">" and tokens[i - 2] == "const" and tokens[i - 3] == "<" then
      local added = { [tokens[i - 4]] = value_at(i + 1, block.constants) }
      block.constants = setmetatable(added, { __index = block.constants })
    end
    locals[token] = locals[token] or declaring and token:find "^[%a_]" and token ~= "function" or nil
    local parameters = token == "(" and block.first and not block.open
    block.open = block.open or parameters
    declaring = token == "local" or token == "for" or parameters
      or declaring and (IN_DECLARATIONS[token] or IN_DECLARATIONS[tokens[i + 1]] and tokens[i + 1] ~= "function")
  end
  for _, definition in ipairs(definitions) do
    local parent = definition.parent
    definition.position = ("%s %d/%d"):format(parent.position, definition.number, parent.count)
  end
  return definitions, locals
end

---@param definition FunctionText
---@param path string for messages
---@param upvalues table<string, any> the names that are local variables round it
---@param others? table<string, true> more of them, unless they are constants
---@return function? fn whose upvalues are all nil
function lua_text.compile(definition, path, upvalues, others)
  local head = {}
  for _, name in ipairs(check.names(definition.names)) do
    local constant = definition.constants[name]
    if upvalues[name] or constant == nil and others and others[name] then
      head[#head + 1] = "local " .. name
    elseif constant ~= nil and type(constant) ~= "function" then
      head[#head + 1] = ("local %s <const> = %q"):format(name, constant):gsub("\n", "n")
    end
  end
  local chunk = load(("%s; return "):format(table.concat(head, "; ")) .. definition.text, "@" .. path, "t", nil)
  return chunk and chunk()
end

---@param fn function
---@return table names of its upvalues, in order and as keys
local function upvalue_names(fn)
  local names = {}
  for i = 1, debug.getinfo(fn, "u").nups do
    names[i] = debug.getupvalue(fn, i)
    names[names[i]] = i
  end
  return names
end

---How many bytes differ. Nothing is assumed of what they mean.
---@param a string
---@param b string
---@return number
local function distance(a, b)
  local count = 0
  for i = 1, #a == #b and #a or 0 do
    count = count + (a:byte(i) == b:byte(i) and 0 or 1)
  end
  return #a == #b and count or math.huge
end

---Lua tells only the lines of a function, and a line may hold several. So each is compiled: the right
---one comes out nearest to the function, and differs only in where its upvalues live.
---@param fn function
---@param definitions FunctionText[] of its file
---@return FunctionText?
function lua_text.identify(fn, definitions)
  local line, upvalues, code = debug.getinfo(fn, "S").lastlinedefined, upvalue_names(fn), string.dump(fn, true)
  local best, least = nil, math.huge
  for _, other in ipairs(definitions) do
    local twin = other.last_line == line and lua_text.compile(other, "", upvalues)
    local fits = twin and not core.differences(upvalue_names(twin), upvalues)
    local apart = twin and fits and distance(code, string.dump(twin, true))
    if apart and apart < least then
      best, least = other, apart
    end
  end
  return best
end

return lua_text
