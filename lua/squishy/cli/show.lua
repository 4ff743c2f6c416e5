-- Values as the prompt prints them.
local MAX_ITEMS, MAX_DEPTH, WIDTH = 20, 3, 90

---@param value any
---@param depth integer
---@return string
local function show(value, depth)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif math.type(value) == "float" then
    return ("%.10g"):format(value)
  elseif type(value) ~= "table" or rawget(debug.getmetatable(value) or {}, "__tostring") then
    return type(value) == "function" and "function" or tostring(value)
  elseif depth == MAX_DEPTH then
    return next(value) == nil and "{}" or "{...}"
  end
  local parts, keys, length = {}, {}, rawlen(value)
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, function(a, b)
    return tostring(a) < tostring(b)
  end)
  for i = 1, math.min(length + #keys, MAX_ITEMS) do
    local key = i <= length and i or keys[i - length]
    local name = type(key) == "string" and key:match "^[%a_][%w_]*$"
      or ("[" .. show(key, MAX_DEPTH) .. "]")
    parts[i] = (i > length and name .. " = " or "") .. show(rawget(value, key), depth + 1)
  end
  parts[#parts + 1] = length + #keys > MAX_ITEMS and ("... (%d in all)"):format(length + #keys)
    or nil
  local line = parts[1] and "{ " .. table.concat(parts, ", ") .. " }" or "{}"
  if #line + 2 * depth <= WIDTH and not line:find "\n" then
    return line
  end
  return "{\n  " .. table.concat(parts, ",\n"):gsub("\n", "\n  ") .. ",\n}"
end

---@param value any
---@return string
return function(value)
  return show(value, 0)
end
