-- make bench: each figure is a ratio of times taken in turns, and the median of several rounds.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"
local lammps = require "lammps"
local shell = require "shell"

local p = sq.params { program = "build/squishy", rounds = 5 }

local SIDE, STEPS = 32, 2000

local function time(options)
  local words = { "env", p.program, "run", sq.here "time.lua", "--quiet", "--threads", options.threads or 1 }
  for _, name in ipairs { "workload", "side", "steps" } do
    words[#words + 1] = options[name] and name .. "=" .. options[name]
  end
  if options.simd then
    table.insert(words, 2, "SQUISHY_SIMD=" .. options.simd)
  end
  return tonumber(shell.must(words))
end

local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

local function check_same_physics()
  local _, theirs = lammps.run(SIDE, 500)
  local world, worst = dense.world(SIDE, { k_area = 0 }), 0
  world:run { steps = 500 }
  for term, value in pairs(theirs) do
    worst = math.max(worst, math.abs(world:energy()[term] / value - 1))
  end
  assert(worst < 1e-7, "LAMMPS and Squishy disagree")
  print(("After 500 steps without the area term, the energies agree with LAMMPS to %.0e.\n"):format(worst))
end

local has_avx2 = shell.run { "env", "SQUISHY_SIMD=avx2", p.program, "--help" } == 0
local rows, by_name = {}, {}

local function note(name, format, value)
  if not by_name[name] then
    by_name[name] = { name = name, format = format }
    rows[#rows + 1] = by_name[name]
  end
  table.insert(by_name[name], value)
end

check_same_physics()
for round = 1, p.rounds do
  io.stderr:write(("round %d of %d\n"):format(round, p.rounds))
  local theirs = 1e9 * lammps.run(SIDE, STEPS) / (SIDE * SIDE * dense.n * STEPS)
  local ours = time { side = SIDE, steps = STEPS }
  note("dense in LAMMPS, per vertex-step", "%.1f ns", theirs)
  note("dense, per vertex-step", "%.1f ns", ours)
  note("dense, one thread, against LAMMPS", "%.2fx", theirs / ours)
  if has_avx2 then
    note("  held to the AVX2 path", "%.2fx", theirs / time { simd = "avx2" })
  end
  note("  held to the portable path", "%.2fx", theirs / time { simd = "portable" })
  note(
    "two threads against one, 4096 cells",
    "%.2fx",
    time { side = 64, steps = 1000 } / time { side = 64, steps = 1000, threads = 2 }
  )
  note(
    "time per vertex-step at 10 times the cells",
    "%.2fx",
    time { side = 102, steps = 500 } / time { side = SIDE, steps = 500 }
  )
  local packed = time { workload = "packed", side = SIDE }
  note("packed, per vertex-step", "%.1f ns", packed)
  note("packed against dense", "%.2fx", packed / ours)
  note("four walls moved by Lua add, 100 cells", "%.1f%%", 100 * (time { workload = "moved", side = 10 } - 1))
  note(
    "960 more wall segments, far from cells, add",
    "%.1f%%",
    100 * (time { workload = "segments", side = 10 } - 1)
  )
  note("an empty on_step callback adds, 100 cells", "%.1f%%", 100 * (time { workload = "callback", side = 10 } - 1))
end

for _, row in ipairs(rows) do
  local middle = row.format:format(median(row))
  print(
    ("%-48s %9s   (%s to %s)"):format(row.name, middle, row.format:format(row[1]), row.format:format(row[#row]))
  )
end
