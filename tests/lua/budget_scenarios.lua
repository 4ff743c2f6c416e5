-- make convergence: every bundled scenario closes its energy budget, at its own settings.
local sq = require "squishy"
local shell = require "shell"
local SMALLER = require "smaller"

local p = sq.params { program = "build/squishy", only = { "", "run the scenarios whose names hold this" } }

local folder, failures, count = sq.out "scenarios", {}, 0
shell.must { "rm", "-rf", folder }
shell.must { "cp", "-R", sq.here "../../scenarios", folder }
for path in shell.must({ "find", folder, "-maxdepth", 1, "-name", "*" .. p.only .. "*.lua" }):gmatch "[^\n]+" do
  local name, source = path:match "([^/]*)%.lua$", assert(io.open(path)):read "a"
  local file = assert(io.open(path, "w"))
  assert(file:write(("package.path = %q .. package.path; "):format(sq.here "?.lua;")))
  assert(file:write('local report = require "budgeted"; (function() ', source, "\nend)() report()"))
  assert(file:close())
  local words = { p.program, "run", path, "--out", sq.out(name), "--quiet" }
  for setting in (SMALLER[name] or ""):gmatch "%S+" do
    words[#words + 1] = setting
  end
  local _, output, errors = shell.run(words)
  local part, entries = output:match "\nbudget (%S+) ([^\n]*)"
  print(("%-16s %s"):format(name, part and ("%6.3f%%  %s"):format(100 * part, entries) or errors))
  io.stdout:flush()
  failures[#failures + 1], count = not (part and tonumber(part) < 0.01) and name or nil, count + 1
end
assert(count > 0, "no scenario has that name")
assert(not failures[1], "these do not close their budget to 1%: " .. table.concat(failures, ", "))
