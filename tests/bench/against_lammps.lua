-- The dense workload against LAMMPS, which takes the same steps from the same start.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local lammps = require "lammps"
local shell = require "shell"
local workloads = require "workloads"

local p = sq.params { program = "build/squishy", side = 32, turns = 41 }
measure.turns = p.turns

local STEPS, VERTICES = 50, p.side ^ 2 * dense.n

-- Each row has a label, a workload and a vector path.
local function compare(friction, rows)
  local theirs <close> = lammps.partner(p.side, friction)
  local ours = {}
  for i, row in ipairs(rows) do
    ours[i] = measure.worker(p.program, row[2], { side = p.side, simd = row[3] })
  end
  local figures = { measure.typical(function()
    local values = { theirs.turn(STEPS) / (STEPS * VERTICES) }
    for i, worker in ipairs(ours) do
      values[i + 1] = values[1] / select(2, worker.turn(STEPS))
    end
    return table.unpack(values)
  end) }
  for i, row in ipairs(rows) do
    local _ <close> = ours[i]
    local format = i == 1 and "%.1f times as fast, as LAMMPS takes %.0f ns a vertex-step" or "%.1f times as fast"
    measure.report(row[1], format, figures[i + 1], 1e9 * figures[1])
  end
end

local function has_path(name) return shell.run { "env", "SQUISHY_SIMD=" .. name, p.program, "--help" } == 0 end

measure.section "Dense cells, against LAMMPS"
local rows = {
  { "one thread", "dense" },
  { "with Lua laws in place of edges, bending and area", "replaced" },
  { "on the portable path", "dense", "portable" },
}
if has_path "avx512" then table.insert(rows, 3, { "on the AVX2 path", "dense", "avx2" }) end
compare(false, rows)
compare(true, { { "with friction, against `gran/hooke/history`", "granular" } })

-- A rank that waits keeps its core busy, so these turns are whole runs.
measure.report("two threads, against two MPI ranks", "%.1f times as fast", measure.typical(function()
  local theirs = lammps.run(p.side, 20 * STEPS, 2) / (20 * STEPS * VERTICES)
  local ours <close> = measure.worker(p.program, "dense", { side = p.side, threads = 2 })
  return theirs / select(3, ours.turn(20 * STEPS))
end, 5))

local side = p.side // 2
local world, worst = dense.world(side, { k_area = 0 }), 0
world:run { steps = 500 }
for term, value in pairs((select(2, lammps.run(side, 500)))) do
  worst = math.max(worst, math.abs(world:energy()[term] / value - 1))
end
assert(worst < 1e-7, "LAMMPS and Squishy disagree")
measure.report("without the area term, the energies after 500 steps", "differ by %.0e", worst)

world = workloads.with({ friction = dense.friction }, dense.world(side, { k_area = 0 }))
world:run { steps = 2000 }
local kinetic = select(2, lammps.run(side, 2000, nil, true)).kinetic
measure.report("with friction, the kinetic energies after 2000", "differ by %.0f%%",
  100 * math.abs(world:energy().kinetic / kinetic - 1))
