-- Sweeps on a real Slurm, whose arrays hold 4 tasks. tests/slurm.sh starts it.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

t.write(
  "slow run.lua",
  [[
local sq = require "squishy"
local p = sq.params { nap = 0, name = "a" }
assert(p.seed ~= 5, "unlucky")
local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 9, 9 }, gravity = { 0, -1 } }
  w:enclose()
  w:fill { count = 5, shape = sq.shapes.circle { radius = 1 } }
  return w
end)
print("start", os.getenv "SLURM_JOB_PARTITION")
io.stdout:flush()
world:every(0.01, function() local _ = p.nap > 0 and os.execute("sleep " .. p.nap) end)
world:run { to = 1 }
sq.result { energy = world:energy().total, echo = p.name }
]]
)

local function wait_until(done)
  for _ = 1, 400 do
    if done() then
      return
    end
    shell.must { "sleep", 1 }
  end
  error "timed out"
end

local function queue_is_empty() return shell.must { "squeue", "--noheader" } == "" end

t.command(1, { "sweep", "slow run.lua", "seed=1:10", "--out", "here" })
local expected = reader.csv(sq.out "here/results.csv")

t.test("a sweep is split into arrays, gets its options, and is gathered", function()
  local words = {
    "sweep",
    "slow run.lua",
    "seed=1:10",
    "name=it's $x",
    "--slurm",
    "--partition",
    "short",
    "--time=4",
    "--account=lab",
    "--sbatch=--comment=a b",
    "--out",
    "50% done",
  }
  local _, said = t.command(0, words)
  assert(said:find "submitted 10 runs as job %d+, %d+, %d+;", said)
  t.equal(shell.must({ "squeue", "--noheader", "--format=%P %l %a %k" }):match "[^\n]*", "short 4:00 lab a b")
  t.command(1, words, "still in Slurm's queue")
  wait_until(queue_is_empty)
  for i, row in ipairs(reader.csv(sq.out "50% done/results.csv")) do
    assert(row.status == (i == 5 and "failed" or "ok") and row.energy == expected[i].energy)
    assert(i == 5 and row.message:find "unlucky" or row.echo == "it's $x")
  end
  assert(select(2, t.command(0, words)):find "submitted 1 runs")
  wait_until(queue_is_empty)
  t.command(
    1,
    { "sweep", "slow run.lua", "--slurm", "--partition", "none", "--out", "refused" },
    "invalid partition"
  )
end)

t.test("runs go on after a requeue and after the time limit, to the same bits", function()
  local _, said =
    t.command(0, { "sweep", "slow run.lua", "seed=1:2", "nap=0.65", "--slurm", "--time=1", "--out", "long" })
  wait_until(function() return io.open(sq.out "long/nap=0.65,seed=1/state.sq") end)
  shell.must { "sleep", 3 }
  shell.must { "scontrol", "requeue", said:match "job (%d+)" .. "_0" }
  wait_until(queue_is_empty)
  for i, row in ipairs(reader.csv(sq.out "long/results.csv")) do
    assert(row.status == "ok" and row.energy == expected[i].energy, row.message)
    t.equal(select(2, t.read(sq.out("long/" .. row.folder .. "/stdout.txt")):gsub("start", "")), 4 - i)
  end
end)
