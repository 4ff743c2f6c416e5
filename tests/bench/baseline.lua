-- This program against an earlier one. The gain is in simulated time, so a longer step counts too.
local sq = require "squishy"
local measure = require "measure"

local p = sq.params {
  program = "build/squishy", baseline = "build/squishy", name = "the baseline", side = 32, turns = 41,
}
measure.turns = p.turns

local function compare(label, workload, side, turns)
  local theirs <close> = measure.worker(p.baseline, workload, { side = side }) -- first, so both can read its packing
  local ours <close> = measure.worker(p.program, workload, { side = side })
  local gain, seconds = measure.typical(function()
    local before, now, vertex_step = theirs.turn(), ours.turn()
    return before / now, vertex_step
  end, turns)
  measure.report(label, "%.2f times as fast" .. (turns and "" or ", at %.1f ns a vertex-step"), gain, 1e9 * seconds)
end

measure.section("Against " .. p.name)
compare("packed", "packed", p.side)
compare("packed, with friction and adhesion", "sticky", p.side)
compare("dense", "dense", p.side)
compare("dense, with laws in place of edges, bending and area", "replaced", p.side)
compare(("an overdamped colony that has grown to %d cells"):format((p.side // 2) ^ 2), "colony", p.side // 2, 15)
