-- The core knows a tag by a number, once an adhesion, a law or a bond has named it.
local check = require "squishy.base.check"
local core = require "squishy.core"
local world = require "squishy.model.world"

local tags = {}

local MAX_TAGS = 256

---@param w World
---@param what string
---@param a string|number
---@param b? string|number
---@return integer a, integer b
function tags.numbers(w, what, a, b)
  local owner = world.state(w)
  local numbers, count, new = owner.tag_numbers or {}, 0, {}
  for _, tag in ipairs { a, b ~= a and b or nil } do
    new[#new + 1] = not numbers[tag] and tag or nil
  end
  for _ in pairs(#new > 0 and numbers or {}) do
    count = count + 1
  end
  if count + #new > MAX_TAGS then
    check.fail("%s: at most %d tags can have adhesions, laws or bonds of their own", what, MAX_TAGS)
  end
  owner.tag_numbers = numbers
  for i, tag in ipairs(new) do
    numbers[tag] = count + i
    for _, cell in ipairs(world.outlines(w)) do
      if cell.tag == tag then
        core.cell_set_kind(cell, count + i)
      end
    end
  end
  return numbers[a], numbers[b]
end

---@param w World
---@param number integer
---@return (string|number)?
function tags.of_number(w, number)
  for tag, own in pairs(world.state(w).tag_numbers or {}) do
    if own == number then
      return tag
    end
  end
end

return tags
