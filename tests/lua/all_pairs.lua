-- make soak: every pair of features, and many triples.
local sq = require "squishy"
local combined = require "combined"

local p = sq.params { triples = 3000, seed = 1, with = { "", "only the sets whose name holds this" } }

local counts = { passed = 0, refused = 0, failed = 0 }
local function try(numbers, seed)
  local set = combined.set(numbers)
  if set and combined.name(set):find(p.with, 1, true) then
    local verdict, why = combined.try(set, seed)
    counts[verdict] = counts[verdict] + 1
    if why then print(why) end
  end
end

local n = #combined.features
for a = 1, n do
  for b = a + 1, n do
    try({ a, b }, p.seed + a * n + b)
  end
end
for seed = p.seed, p.seed + p.triples - 1 do
  math.randomseed(seed)
  try({ math.random(n), math.random(n), math.random(n) }, seed)
end
local report = "sets of features: %d passed, %d were refused by name, %d failed"
print(report:format(counts.passed, counts.refused, counts.failed))
assert(counts.failed == 0)
