-- Pairs of features meet in a few crowded scenes. `make soak` runs each pair by itself.
local sq = require "squishy"
local t = require "harness"
local combined = require "combined"

local features, CROWD = combined.features, 5

t.test("every term, fix and constant of the engine is among the features", function()
  local covered, missing, count = {}, {}, 0
  for _, feature in ipairs(features) do
    for name in (feature.covers or ""):gmatch "%S+" do
      covered[name] = true
    end
  end
  covered.budget = true -- every set has one
  for file, pattern in pairs {
    ["force/terms.h"] = "\n +TERM%(([%l_]+)%)",
    ["step/fix.h"] = "\n +FIX%(([%l_]+)%)",
    ["model/quantity.h"] = "\n +ROW%(([%l_]+),[^\n]*%.options",
  } do
    for name in t.read(sq.here("../../src/" .. file)):gmatch(pattern) do
      missing[#missing + 1], count = not covered[name] and name or nil, count + 1
    end
  end
  assert(count > 40)
  t.equal(table.concat(missing, " "), "")
end)

t.test("the manual has each row of the table of conflicts", function()
  local header = t.read(sq.here "../../src/model/conflicts.h")
  local page = t.read(sq.here "../../docs/reference/conflicts.md")
  local words, rows = {}, 0
  for name, text in header:gmatch 'USE%(([%u_]+), "([^"]+)"%)' do
    words[name] = text
  end
  page = page:gsub("`", "")
  for a, b in t.read(sq.here "../../src/model/conflicts.c"):gmatch "{USE_([%u_]+), USE_([%u_]+)," do
    assert(page:find(("\n| %s | %s |"):format(words[a], words[b]), 1, true), words[a] .. " with " .. words[b])
    rows = rows + 1
  end
  t.equal(select(2, page:gsub("\n| ", "")) - 2, rows)
end)

local function without(set, name)
  local rest = {}
  for _, feature in ipairs(set) do
    rest[#rest + 1] = feature[1] ~= name and feature or nil
  end
  return rest
end

-- These two take longer together than all other sets do, so they meet only in the soak.
local function try_quickly(set, seed)
  local first, second = without(set, "a creeping fluid"), without(set, "a curve in time")
  if #first == #set or #second == #set then return combined.try(set, seed) end
  local verdict, why = combined.try(first, seed)
  if verdict ~= "passed" then return verdict, why end
  return combined.try(second, seed)
end

-- Each pair that has yet to meet is joined by the features that bring the most new pairs.
t.test("each pair of features works together, or is refused by name", function()
  local met, failures, passed = {}, {}, 0
  local function key(a, b) return math.min(a, b) * #features + math.max(a, b) end
  local function refused(a, b) return met[key(a, b)] == "refused" end
  local function try(numbers)
    local set = combined.set(numbers)
    local verdict, why = "refused", nil
    if set then verdict, why = try_quickly(set, key(numbers[1], numbers[2])) end
    for _, a in ipairs(verdict == "refused" and #numbers > 2 and {} or numbers) do
      for _, b in ipairs(numbers) do
        met[key(a, b)] = met[key(a, b)] or verdict
      end
    end
    failures[#failures + 1], passed = why, passed + (verdict == "passed" and 1 or 0)
    return verdict
  end
  local function best_to_join(numbers)
    local best, most = nil, 0
    for c = 1, #features do
      local new = combined.set { c, table.unpack(numbers) } and 0 or -math.huge
      for _, a in ipairs(numbers) do
        new = new + (refused(a, c) and -math.huge or met[key(a, c)] and 0 or 1)
      end
      if new > most then best, most = c, new end
    end
    return best
  end
  for a = 1, #features do
    for b = a + 1, #features do
      local numbers = { a, b }
      while not met[key(a, b)] and #numbers < CROWD and best_to_join(numbers) do
        numbers[#numbers + 1] = best_to_join(numbers)
      end
      while not met[key(a, b)] and try(numbers) == "refused" do
        table.remove(numbers)
      end
    end
  end
  t.equal(table.concat(failures, "\n"), "")
  assert(passed > #features)
end)
