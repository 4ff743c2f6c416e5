-- Times the bundled scenarios as they are shipped, with their movies, on every core.
local sq = require "squishy"
local measure = require "measure"
local shell = require "shell"

local p = sq.params { program = "build/squishy", only = { "", "time those whose names hold this" } }

measure.section "The bundled scenarios"
for name in shell.must({ p.program, "list" }):gmatch "([%w_]+)  [^\n]*\n" do
  local words = { p.program, sq.here("../../scenarios/" .. name .. ".lua"), "--out", sq.out(name), "--quiet" }
  if name:find(p.only, 1, true) then
    measure.report("`" .. name .. "`", "%.1f s", measure.seconds(function() shell.must(words) end))
  end
end
