-- Plain Lua values as bytes, and back. Tables may be shared or form cycles. Decoding runs no code.
-- docs/reference/checkpoints.md has the layout.
local check = require "squishy.base.check"

local codec = {}

local MAX_DEPTH = 128

local RANKS = { number = 1, string = 2, boolean = 3 }

---Tables of the library's that put off making their contents. Each leads to a function that makes
---them and takes the metatable away.
codec.unfinished = setmetatable({}, { __mode = "k" }) ---@type table<table, fun(t: table)>

---@param value any
function codec.finish(value)
  if codec.unfinished[value] then
    codec.unfinished[value](value)
  end
end

---@param value table
---@return boolean
local function is_plain(value)
  codec.finish(value)
  return getmetatable(value) == nil or check.is_strict(value)
end

---Orders keys so that equal tables give equal bytes.
---@param name_of fun(value: any): string?
---@return fun(a: any, b: any): boolean
local function key_order(name_of)
  return function(a, b)
    local rank_a, rank_b = RANKS[type(a)] or 4, RANKS[type(b)] or 4
    if rank_a ~= rank_b then
      return rank_a < rank_b
    elseif rank_a == 3 then
      return b and not a
    end
    return rank_a < 3 and a < b or rank_a == 4 and (name_of(a) or "") < (name_of(b) or "")
  end
end

---@class Refusal
---@field path any[] the keys that lead to the value
---@field reason string completes "it ..."

---@param root any
---@param name_of? fun(value: any): string? names what is not plain, for `decode` to look up
---@return string? bytes, Refusal? refusal
function codec.encode(root, name_of)
  name_of = name_of or function() end
  local parts, numbers, count, path, before = {}, {}, 0, {}, key_order(name_of)
  local put

  ---@return string? reason
  local function put_table(t, depth)
    if depth > MAX_DEPTH then
      return ("is nested more than %d tables deep"):format(MAX_DEPTH)
    end
    count = count + 1
    numbers[t] = count
    local length, keys = 0, {}
    while rawget(t, length + 1) ~= nil do
      length = length + 1
    end
    for key in next, t do
      if math.type(key) ~= "integer" or key < 1 or key > length then
        keys[#keys + 1] = key
      end
    end
    table.sort(keys, before)
    parts[#parts + 1] = ("<c1I4I4"):pack("{", length, #keys)
    for i = 1, length + #keys do
      local key = i
      if i > length then
        key = keys[i - length]
      end
      path[depth] = key
      local reason = i > length and put(key, depth + 1) or put(rawget(t, key), depth + 1)
      if reason then
        return reason
      end
    end
    path[depth] = nil
  end

  ---@return string? reason
  function put(value, depth)
    local kind = math.type(value) or type(value)
    if kind == "integer" then
      parts[#parts + 1] = ("<c1i8"):pack("i", value)
    elseif kind == "float" then
      parts[#parts + 1] = ("<c1d"):pack("d", value)
    elseif kind == "string" then
      parts[#parts + 1] = ("<c1s4"):pack("s", value)
    elseif kind == "boolean" then
      parts[#parts + 1] = value and "t" or "f"
    elseif numbers[value] then
      parts[#parts + 1] = ("<c1I4"):pack("r", numbers[value])
    elseif kind == "table" and is_plain(value) then
      return put_table(value, depth)
    else
      local name = name_of(value)
      if not name then
        return kind == "table" and "has a metatable" or ("is " .. check.show(value))
      end
      parts[#parts + 1] = ("<c1s4"):pack("n", name)
    end
  end

  local reason = put(root, 1)
  if reason then
    return nil, { path = path, reason = reason }
  end
  return table.concat(parts)
end

local FORMATS = { i = "<i8", d = "<d", s = "<s4", n = "<s4", r = "<I4" }

---@param bytes string
---@param named? fun(name: string): any
---@return any value nil if the bytes are not what `encode` makes
function codec.decode(bytes, named)
  local at, tables = 1, {}

  local function take(depth)
    local tag = bytes:sub(at, at)
    at = at + 1
    if tag == "t" or tag == "f" then
      return tag == "t"
    elseif tag ~= "{" then
      local value, after = FORMATS[tag]:unpack(bytes, at)
      at = after
      return tag == "r" and assert(tables[value])
        or tag == "n" and assert(assert(named)(value))
        or value
    end
    assert(depth <= MAX_DEPTH)
    local t, length, others = {}, ("<I4I4"):unpack(bytes, at)
    at = at + 8
    tables[#tables + 1] = t
    for i = 1, length do
      t[i] = take(depth + 1)
    end
    for _ = 1, others do
      local key = take(depth + 1)
      t[key] = take(depth + 1)
    end
    return t
  end

  local ok, value = pcall(take, 1)
  return ok and at == #bytes + 1 and value or nil
end

return codec
