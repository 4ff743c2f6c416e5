-- Times whole scenarios, movies included, and the scenes of cliffs.lua, in turns against another
-- build. Each runs on one thread, and is timed by the processor time that it took.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local measure = require "measure"
local shell = require "shell"

local p = sq.params {
  program = { "build/squishy", "the build to measure" },
  baseline = { "", "the build to compare with: build/squishy in a source tree, whose scenarios it runs" },
  rounds = { 1, "of which the median counts" },
  only = { "", "names with commas between them; by default, all" },
}
assert(p.baseline ~= "", "give the program to compare with, as baseline=PATH")

local SCENARIOS = { "tissue", "sorting", "pile", "hopper", "hex_couette" }
local CLIFFS = {
  { "overdamped", "s" },
  { "many_walls", "times the cost without 10 000 still walls" },
  { "fast_wall", "times the cost without a fast wall far away" },
  { "voronoi", "s" },
  { "jam", "s" },
  { "jam_buckled", "s" },
  { "inflate", "s" },
  { "csv_frame", "steps" },
  { "many_at", "times the cost of a tenth as many, on a resumable world" },
  { "many_once", "times the cost of a tenth as many, on a resumable world" },
}

local function is_wanted(name) return p.only == "" or ("," .. p.only .. ","):find("," .. name .. ",", 1, true) end

-- The shell's `times` ends the output, with the user and system time of its children.
local function run(program, ...)
  local words = { "sh", "-c", '"$@" && times', "sh", program, "run", ... }
  table.move({ "--threads", 1, "--quiet", "--out", sq.out "work" }, 1, 5, #words + 1, words)
  local output = shell.must(words)
  local user_minutes, user, system_minutes, system = output:match "(%d+)m([%d.]+)s (%d+)m([%d.]+)s%s*$"
  return 60 * (user_minutes + system_minutes) + user + system, output
end

local function scenario(name, side)
  local folder = side == "program" and sq.here "../../scenarios/" or p.baseline:gsub("[^/]*$", "") .. "../scenarios/"
  return (run(p[side], folder .. name .. ".lua")), ""
end

local function cliff(name, side)
  local cost, remark = select(2, run(p[side], sq.here "cliffs.lua", "scene=" .. name)):match "^(%S+)\t?([^\n]*)"
  return assert(tonumber(cost)), remark
end

-- Prints a row, and returns its gain.
local function compare(name, unit, cost_of)
  local costs, remarks, gains = { baseline = {}, program = {} }, {}, {}
  for round = 1, p.rounds do
    for _, side in ipairs(round % 2 == 1 and { "baseline", "program" } or { "program", "baseline" }) do
      costs[side][round], remarks[side] = cost_of(name, side)
    end
    gains[round] = costs.baseline[round] / costs.program[round]
  end
  local gain, before, now = measure.median(gains), measure.median(costs.baseline), measure.median(costs.program)
  local remark = remarks.program ~= "" and ("; %s, against %s"):format(remarks.program, remarks.baseline) or ""
  print(("%-14s %7.2fx %9.3g %9.3g %s%s"):format(name, gain, before, now, unit, remark))
  io.stdout:flush()
  return gain
end

print(("%-14s %8s %9s %9s"):format("", "gain", "baseline", "now"))
local product, count = 1, 0
for _, name in ipairs(SCENARIOS) do
  if is_wanted(name) then
    product, count = product * compare(name, "s", scenario), count + 1
  end
end
if count > 1 then
  print(("%-14s %7.2fx"):format("geometric mean", product ^ (1 / count)))
end
for _, row in ipairs(CLIFFS) do
  if is_wanted(row[1]) then
    compare(row[1], row[2], cliff)
  end
end
