local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local FILE = "it's a.lua"
t.write(
  FILE,
  [[
local sq = require "squishy"
local p = sq.params { a = 1, b = 0.5, name = "x", fast = false, nap = 0 }
assert(io.open("starts", "a")):write(p.a, "\n"):close()
if p.a == 13 and not io.open "mended" then error "unlucky" end
if p.a == 14 then os.execute "kill -9 $PPID" end
local until_then = os.time() + p.nap
while os.time() < until_then and not io.open "mended" do end
sq.result { product = p.a * p.b, echo = p.name, a = -p.a }
]]
)

local function starts()
  local file <close> = io.open(sq.out "starts")
  os.remove(sq.out "starts")
  return file and select(2, file:read("a"):gsub("\n", "")) or 0
end

t.test("every combination runs in its own folder, and only once", function()
  t.command(0, { "sweep", FILE, "a=1,2,5", "b=0:1:0.25", "seed=1:2", "--out", "a b", "--jobs", "3" })
  local rows, names = reader.csv(sq.out "a b/results.csv")
  t.equal(table.concat(names, " "), "a b seed status result.a echo product message folder")
  assert(#rows == 30 and starts() == 30)
  for _, row in ipairs(rows) do
    assert(row.status == "ok" and row.product == row.a * row.b and row["result.a"] == -row.a)
    assert(t.read(sq.out("a b/" .. row.folder .. "/provenance.txt")):find("seed=" .. row.seed))
  end
  t.command(0, { "sweep", FILE, "seed=1:3", "b=0:1:0.25", "a=1,2,5", "--out", "a b" })
  assert(#reader.csv(sq.out "a b/results.csv") == 45 and starts() == 15)
end)

t.test("a failed run has its message, stops no other, and is tried again", function()
  t.command(1, { "sweep", FILE, "a=12:15", "--out", "f" }, "2 ok, 2 failed", "unlucky")
  local rows = reader.csv(sq.out "f/results.csv")
  assert(rows[2].status == "failed" and rows[2].message:find "a.lua:4: unlucky" and rows[2].product == "")
  assert(rows[3].message == "killed by signal 9" and rows[4].status == "ok" and starts() == 4)
  t.write("mended", "")
  t.command(1, { "sweep", FILE, "a=12:15", "--out", "f" }, "3 ok, 1 failed")
  os.remove(sq.out "mended")
  t.equal(starts(), 2)
end)

t.test("odd text reaches the scenario unchanged, and stays text", function()
  local values = { '=SUM(A1) "x"', "../$(touch y); `z`", "a:b", ("long"):rep(80), "1,5" }
  t.command(0, { "sweep", FILE, "name=" .. table.concat(values, ",", 1, 4) .. ",1\\,5", "fast=yes", "--out", "-o" })
  for i, row in ipairs(reader.csv(sq.out "-o/results.csv")) do
    assert(row.name == (i == 1 and "'" or "") .. values[i] and row.echo == row.name and not row.folder:find "/")
  end
  t.equal(starts(), 5)
end)

t.test("a wrong sweep fails before anything starts", function()
  for setting, reason in pairs {
    ["nam=1"] = "did you mean 'name'",
    ["a=3:1"] = "empty",
    ["a=1:2:0"] = "empty",
    ["a=1:x"] = "not a range",
    ["a=1,,2"] = "must be a number",
    ["a=1,1.0"] = "twice",
    ["seed=0:1:0.5"] = "whole number",
    ["a=1:1e12"] = "at most",
    ["--time=5"] = "--slurm",
  } do
    t.command(2, { "sweep", FILE, setting, "--out", "never" }, reason)
  end
  assert(starts() == 0 and not io.open(sq.out "never"))
end)

t.test("an interrupted sweep keeps what is finished", function()
  local script = [[cd "$2"; "$0" sweep "$1" nap=0,100,101 --jobs 2 --out i &
    until [ "$(cat starts | wc -l)" = 3 ]; do kill -0 $! || exit 9; sleep 0.05; done; kill $!; wait $!]]
  t.equal(shell.run { "sh", "-c", script, t.program, FILE, sq.out "." }, 143)
  local rows = reader.csv(sq.out "i/results.csv")
  assert(rows[1].status == "ok" and rows[2].status == "unfinished" and starts() == 3)
  t.write("mended", "")
  t.command(0, { "sweep", FILE, "nap=0,100,101", "--out", "i" })
  t.equal(starts(), 2)
end)

t.test("a changed file that finished runs required is warned of", function()
  t.write("project/early.lua", "return 1")
  t.write("project/laws/late.lua", "return 2")
  t.write("project/s.lua", 'require "early"; if require("squishy").params().seed > 1 then require "laws.late" end')
  local function warnings(project)
    local _, errors = t.command(0, { "sweep", project .. "/s.lua", "seed=1:3", "--out=required", "--quiet", "--keep" })
    return (errors:gsub("squishy: warning: (%S+) has changed, and (%d+) finished[^\n]*\n", "%1 %2;"))
  end
  t.equal(warnings "project" .. warnings "project", "")
  assert(os.rename(sq.out "project", sq.out "moved"))
  t.equal(warnings "moved", "")
  t.write("moved/laws/late.lua", "return 3")
  t.equal(warnings "moved", "moved/laws/late.lua 2;")
  t.write("moved/early.lua", "return 0")
  t.equal(warnings "moved", "moved/early.lua 3;moved/laws/late.lua 2;")
end)

t.test("runs of a changed scenario or input are never mixed", function()
  local text = [[
    local sq = require "squishy"
    sq.params()
    sq.motion.from_file(sq.here "path.csv")
    sq.result { n = io.open(sq.here "n.txt"):read "n", time = sq.load(sq.here "w.sq").time }
    io.open(sq.here "log.txt"):close()
    io.open(sq.here "log.txt", "a"):write("x"):close()]]
  local world = sq.world { box = { 1, 1 } }
  for name, change in pairs {
    ["s.lua"] = function() t.write("data/s.lua", text .. " print(1)") end,
    ["path.csv"] = function() t.write("data/path.csv", "t,x,y\n0,0,0\n1,2,0\n") end,
    ["n.txt"] = function() t.write("data/n.txt", "2") end,
    ["w.sq"] = function() sq.world({ box = { 2, 2 } }):save(sq.out "data/w.sq") end,
  } do
    t.write("data/s.lua", text)
    t.write("data/path.csv", "t,x,y\n0,0,0\n1,1,0\n")
    t.write("data/n.txt", "1")
    t.write("data/log.txt", "x")
    world:save(sq.out "data/w.sq")
    t.command(0, { "sweep", "data/s.lua", "seed=1", "--out=mixed" })
    t.command(0, { "sweep", "data/s.lua", "seed=1:2", "--out=mixed" })
    change()
    t.command(1, { "sweep", "data/s.lua", "seed=1:3", "--out=mixed" }, name .. " has changed since 2 runs")
    t.equal(#reader.csv(sq.out "mixed/results.csv"), 2)
  end
end)

-- Stand-ins for Slurm's commands. The queue is a file, with a line for each job: its id, its tasks and
-- its command. `make test-slurm` uses the real ones.
local STAND_INS = {
  sbatch = [[
    tasks=1
    for word; do
      case $word in --array=0-*) tasks=$((${word#--array=0-} + 1)) ;; -*) ;; *) break ;; esac
      shift
    done
    if [ $(awk '{ n += $2 } END { print n + '$tasks' }' queue) -gt $LIMIT ]; then
      printf 'sbatch: error: %s\n' QOSMaxSubmitJobPerUserLimit 'Batch job submission failed' >&2; exit 1
    fi
    echo "$$ $tasks $*" >>queue; echo "Welcome to cluster 7"; echo $$]],
  scancel = 'for id; do grep -v "^$id " queue >rest; mv rest queue; done',
  squeue = '[ -n "$SQUEUE_USERS" ] || cut -d " " -f 1 queue',
  scontrol = "echo 'MaxArraySize = 1001'",
  work = [[
    while read -r id tasks command; do
      for task in $(seq 0 $((tasks - 1))); do SLURM_ARRAY_JOB_ID=$id SLURM_ARRAY_TASK_ID=$task sh $command; done
    done <queue; : >queue]],
}
for name, text in pairs(STAND_INS) do
  shell.must { "chmod", "+x", t.write("bin/" .. name, "#!/bin/sh\n" .. text .. "\n") }
end

local function on_cluster(limit, ...)
  local path = "PATH=bin:" .. os.getenv "PATH"
  return shell.run { "env", "-C", sq.out ".", path, "LIMIT=" .. limit, "SQUEUE_USERS=other", ... }
end

local function queued()
  local counts = {}
  for tasks in t.read(sq.out "queue"):gmatch "%d+ (%d+) [^\n]*" do
    counts[#counts + 1] = tasks
  end
  return table.concat(counts, " ")
end

t.test("a sweep fits itself, and the job that gathers, under a limit on jobs", function()
  for _, case in ipairs { { 499, "499 1" }, { 500, "250 1" }, { 600, "300 1" }, { 2500, "313 1" } } do
    t.write("queue", "")
    local words = { t.program, "sweep", FILE, "seed=1:" .. case[1], "--slurm", "--out", "limit" .. case[1] }
    t.equal(on_cluster(500, table.unpack(words)), 0)
    t.equal(queued(), case[2])
    assert(select(3, on_cluster(500, table.unpack(words))):find "still in Slurm's queue")
  end
end)

t.test("tasks of several runs do each once, and are gathered", function()
  for _, limit in ipairs { 1, 4 } do
    t.write("queue", "")
    t.equal(on_cluster(limit, t.program, "sweep", FILE, "a=7:13", "--slurm", "--out", "packed" .. limit), 0)
    os.remove(sq.out "mended")
    starts()
    on_cluster(limit, "work")
    t.equal(starts(), 7)
    for i, row in ipairs(reader.csv(sq.out("packed" .. limit .. "/results.csv"))) do
      assert(i < 7 and row.product == (6 + i) / 2 or row.message:find "unlucky")
    end
  end
end)

t.test("a full queue is refused in sbatch's words, and nothing is left in it", function()
  t.write("queue", "1 5 another job\n")
  local status, _, errors = on_cluster(5, t.program, "sweep", FILE, "a=1:9", "--slurm", "--out", "full")
  assert(status == 1 and errors:find "QOSMaxSubmitJobPerUserLimit\nsbatch: error: Batch job", errors)
  t.equal(queued(), "5")
end)
