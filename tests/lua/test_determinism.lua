-- The second promise: one result, bit for bit.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

local function run(...) return shell.must { t.program, sq.here "scene.lua", "--out", sq.out "scene", ... } end

local first

for _, contact in ipairs { "contact=smooth", "contact=rough" } do
  for _, features in ipairs { "features=off", "features=on" } do
    t.test(
      ("one state for 1, 2 and 3 threads, with observers on and off, %s %s"):format(contact, features),
      function()
        local expected = run(contact, features, "--threads", 1, "observers=on")
        assert(expected:find "^%x+\t")
        t.equal(run(contact, features, "--threads", 2), expected)
        t.equal(run(contact, features, "--threads", 3, "observers=on"), expected)
        first = first or expected
      end
    )
  end
end

t.test("another seed gives another state", function() assert(run "seed=2" ~= (first or run "seed=1")) end)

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
