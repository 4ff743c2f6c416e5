-- The second promise: one result, bit for bit.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

local function run(...) return shell.must { t.program, sq.here "scene.lua", "--out", sq.out "scene", ... } end

for _, contact in ipairs { "smooth", "rough" } do
  t.test("one state for 1, 2 and 3 threads, with observers on and off, " .. contact, function()
    local expected = run("contact=" .. contact, "--threads", 1)
    assert(expected:find "^%x+\t")
    for threads, observers in ipairs { "on", "off", "on" } do
      t.equal(run("contact=" .. contact, "--threads", threads, "observers=" .. observers), expected)
    end
    assert(contact == "rough" or run "seed=2" ~= expected)
  end)
end

t.test("ending a run on a whole number of fixed steps changes nothing", function()
  local hashes = {}
  for i, stops in ipairs { { 1 }, { 0.1, 0.3, 0.77, 1 } } do
    local world = require("dense").world(4)
    for _, time in ipairs(stops) do
      world:run { to = time }
    end
    t.equal(world.steps, 100)
    hashes[i] = t.hash(world)
  end
  t.equal(hashes[1], hashes[2])
end)
