-- make convergence: `squishy check` on every bundled scenario. It fails if any result has not converged.
local sq = require "squishy"
local shell = require "shell"
local SMALLER = require "smaller"

local p = sq.params {
  program = "build/squishy",
  only = { "", "check the scenarios whose names hold this" },
  tolerance = 0.02,
}

-- Returns the set of what is to be refined, as "RESULT by REFINEMENT", or nil if a run failed.
local function unconverged(path, name, seed)
  local folder = sq.out(("%s/seed=%d"):format(name, seed))
  local words = { p.program, "check", path, "seed=" .. seed, "--tolerance", p.tolerance, "--out", folder, "--quiet" }
  for setting in (SMALLER[name] or ""):gmatch "%S+" do
    words[#words + 1] = setting
  end
  local status, output, errors = shell.run(words)
  print(("== %s %s seed=%d\n%s%s"):format(name, SMALLER[name] or "", seed, output, errors))
  io.stdout:flush()
  if status ~= 0 then
    return nil
  end
  local found = {}
  for line in io.lines(folder .. "/check.csv") do
    local result, refinement = line:match "^([^,]*),([^,]*),.*,refine,$"
    if result then
      found[result .. " by " .. refinement] = true
    end
  end
  return found
end

local paths, failures = {}, {}
for path in shell.must({ "find", sq.here "../../scenarios", "-maxdepth", 1, "-name", "*.lua" }):gmatch "[^\n]+" do
  paths[#paths + 1] = path:match("[^/]*$"):find(p.only, 1, true) and path or nil
end
table.sort(paths)

-- One verdict in twenty on a chaotic result is a false alarm, so a verdict must hold with three new seeds too.
for _, path in ipairs(paths) do
  local name = path:match "([^/]*)%.lua$"
  local first = unconverged(path, name, 1)
  local second = first and next(first) and unconverged(path, name, 4)
  if not first or next(first) and not second then
    failures[#failures + 1] = name .. ": a run failed"
  end
  for finding in pairs(second or {}) do
    failures[#failures + 1] = first[finding] and name .. ": " .. finding or nil
  end
end
table.sort(failures)
assert(#paths > 0, "no scenario has that name")
assert(not failures[1], "these have not converged:\n  " .. table.concat(failures, "\n  "))
print(("%d scenarios are within the tolerance, or their scatter"):format(#paths))
