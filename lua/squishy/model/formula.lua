-- A law's expression as text.
local core = require "squishy.core"

local SIGNS = { ADD = "+", SUB = "-", MUL = "*", DIV = "/", POW = "^" }
local RANKS = { ADD = 1, SUB = 1, MUL = 2, DIV = 2, NEG = 3, POW = 4 }
local ATOM = 5
local LONGEST_REPEATED = 60 -- a longer part that is used twice gets a name, or the text could explode

---The shortest text that reads back as the number.
---@param value number
---@return string
local function number_text(value)
  for digits = 15, 16 do
    local text = ("%." .. digits .. "g"):format(value)
    if tonumber(text) == value then
      return text
    end
  end
  return ("%.17g"):format(value)
end

---@param node table its operation, value and operands
---@param parts { text: string, rank: integer }[] of the earlier nodes
---@return string text, integer rank
local function write(node, parts)
  local op, rank = node[1], RANKS[node[1]]
  local function operand(k, least)
    local part = parts[node[2 + k]]
    return part.rank >= least and part.text or "(" .. part.text .. ")"
  end
  if op == "CONSTANT" then
    return number_text(node[2]), node[2] < 0 and RANKS.NEG or ATOM
  elseif op == "NEG" then
    return "-" .. operand(1, RANKS.POW), rank
  elseif rank then
    return ("%s %s %s"):format(operand(1, op == "POW" and ATOM or rank), SIGNS[op], operand(2, rank + 1)), rank
  end
  local operands = {}
  for k = 1, #node - 2 do
    operands[k] = operand(k, 0)
  end
  return ("%s(%s)"):format(op:lower(), table.concat(operands, ", ")), ATOM
end

---@param w World
---@param law LawRecord
---@return string
return function(w, law)
  local nodes, uses, parts, named, values = {}, {}, {}, {}, {}
  while core.law_node(w, law.id, #nodes + 1) do
    local node = { core.law_node(w, law.id, #nodes + 1) }
    for k = 3, node[1] == "INPUT" and 0 or #node do
      uses[node[k]] = (uses[node[k]] or 0) + 1
    end
    nodes[#nodes + 1] = node
  end
  for i, node in ipairs(nodes) do
    local text, rank
    if node[1] == "INPUT" then
      text, rank = core.law_symbol(w, law.id, node[3]), ATOM
    else
      text, rank = write(node, parts)
    end
    if #text > LONGEST_REPEATED and (uses[i] or 0) > 1 then
      named[#named + 1] = ("; t%d = %s"):format(#named + 1, text)
      text, rank = "t" .. #named, ATOM
    end
    parts[i] = { text = text, rank = rank }
  end
  for index = 1, math.maxinteger do
    local name, value = core.law_symbol(w, law.id, index)
    if not name then
      break
    end
    values[#values + 1] = name:find "^p%." and ("; %s = %s"):format(name, number_text(value)) or nil
  end
  local two = law.kind == "force" and law.on ~= "edge" and law.on ~= "bond"
  local results = parts[law.first].text .. (two and ", " .. parts[law.last].text or "")
  return ("%s = %s%s%s"):format(law.kind, results, table.concat(named), table.concat(values))
end
