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
