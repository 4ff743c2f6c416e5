-- The layers of docs/design.md: a folder uses only those above it.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

local ROOT = sq.here "../.."

-- The folders under `top`, ranked by their rows in the design page.
local function ranks(top)
  local rank, count = {}, 0
  for names in t.read(ROOT .. "/docs/design.md"):gmatch "\n| (`[^\n]-) | " do
    for folder in names:gmatch("`" .. top .. "/(%l+)`") do
      rank[folder], count = count + 1, count + 1
    end
  end
  return rank
end

local function check_uses(top, files, pattern)
  local rank, wrong, uses = ranks(top), {}, 0
  for path in shell.must({ "find", ROOT .. "/" .. top, "-mindepth", 2, "-name", files }):gmatch "[^\n]+" do
    local own = path:sub(#ROOT + #top + 3):match "^%l+"
    assert(rank[own], "docs/design.md has no row for the folder of " .. path)
    for used in t.read(path):gmatch(pattern) do
      uses, wrong[#wrong + 1] = uses + 1, (rank[used] or math.huge) > rank[own] and path .. " uses " .. used or nil
    end
  end
  assert(uses > 100)
  t.equal(table.concat(wrong, "\n"), "")
end

t.test("a C file includes nothing from a later layer", function() check_uses("src", "*.[ch]", '#include "(%l+)/') end)

t.test("a Lua module requires nothing from a later layer", function()
  check_uses("lua/squishy", "*.lua", 'require%s*%(?"squishy%.(%l+)%.')
end)

-- A remainder by a number of vertices, or a choice of 0 or n - 1 at either end.
local WRAPS = {
  "%% *%(?[%w_.>-]-%f[%w_]n%f[^%w_]",
  "%f[%w_]n *%? *0 *:",
  "< *[%w_.>-]-%f[%w_]n *%?[^;:]*%+ 1 *: *0",
  "[?:] *[%w_.>-]-%f[%w_]n %- 1 *[:;,)]",
}

local function closes_ring(line)
  local code = line:gsub('"[^"]*"', ""):gsub("//.*", "")
  for _, wrap in ipairs(WRAPS) do
    if code:find(wrap) then
      return true
    end
  end
  return false
end

t.test("only src/base/ring*.h says which vertex follows which", function()
  for _, line in ipairs { "(i + 1) % c->n;", "j == n ? 0 : j", "i + 1 < r.n ? i + 1 : 0", "i ? i - 1 : n - 1;" } do
    assert(closes_ring(line), line)
  end
  local wrong, paths = {}, shell.must { "find", ROOT .. "/src", "-name", "*.[ch]", "!", "-path", "*/base/ring*.h" }
  for path in paths:gmatch "[^\n]+" do
    for line in io.lines(path) do
      wrong[#wrong + 1] = closes_ring(line) and path .. ": " .. line or nil
    end
  end
  t.equal(table.concat(wrong, "\n"), "")
end)
