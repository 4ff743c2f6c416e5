-- Every function, option and property, with each good value in turn replaced by hostile ones. A call
-- may work or fail, but a failure must be the library's own message, and the world must stay sound.
local sq = require "squishy"
local t = require "harness"
local calls = require "calls"

local cyclic = {}
cyclic[1], cyclic[2] = cyclic, cyclic
local gone = calls.fixture()
gone.cell:remove()
gone.wall:remove()

local HOSTILE = table.pack(
  nil,
  true,
  false,
  0,
  -1,
  3,
  0.5,
  -0.0,
  1e-320,
  1e-60,
  1e-9,
  1e9,
  1e60,
  -1e60,
  1e308,
  1 / 0,
  -1 / 0,
  0 / 0,
  math.maxinteger,
  math.mininteger,
  "",
  "x",
  "%s\0%n",
  ("long"):rep(5000),
  {},
  { 0 / 0, 1 },
  { 1e60, -1e60 },
  { 1e-60, 1e-60 },
  { x = 1, y = 2 },
  { { 0, 0 }, { 0, 0 }, { 0, 0 } },
  cyclic,
  setmetatable({}, { __len = function() return 1e9 end }),
  function() end,
  function() return 0 / 0, {} end,
  function() return 1e60, -1e60, 1e60 end,
  coroutine.create(print),
  io.stderr,
  gone.cell,
  gone.wall,
  gone.world,
  sq.materials.soft
)

-- Calls `visit(copy)` for copies of `value` in which one part, at any depth, is `hostile`.
local function mutate(value, hostile, visit, depth)
  for key, part in pairs(value) do
    local function with(replacement)
      local copy = {}
      for k, v in pairs(value) do
        copy[k] = v
      end
      copy[key] = replacement
      visit(copy)
    end
    if math.type(key) ~= "integer" or key <= 4 or depth == 0 then
      with(hostile)
      if type(part) == "table" then
        mutate(part, hostile, with, depth + 1)
      end
    end
  end
end

local function assert_own(ok, message)
  assert(
    ok
      or message:find "^[^:]*[%w_]+%.lua:%d+: "
        and not message:find "^squishy:"
        and not message:find "bad argument",
    message
  )
end

local function assert_sound(world)
  assert_own(pcall(world.run, world, { steps = 2 }))
  local ok, energy = pcall(world.energy, world)
  assert_own(ok, energy)
  assert(not ok or math.abs(energy.total) < math.huge, "the energy is not finite")
end

for _, call in ipairs(calls.list) do
  t.test("hostile values in " .. call[1], function()
    local f = calls.fixture()
    local _, good = call[2](f)
    local count = 0
    mutate(good, nil, function() count = count + 1 end, 0)
    assert(count > 0)
    for h = 0, HOSTILE.n do
      for which = 1, h == 0 and 1 or count do
        f = calls.fixture()
        local fn, arguments = call[2](f)
        local seen, length = 0, #arguments
        mutate(h == 0 and {} or arguments, HOSTILE[h], function(copy)
          seen = seen + 1
          arguments = seen == which and copy or arguments
        end, 0)
        local ok, result = pcall(fn, table.unpack(arguments, 1, length))
        assert(ok or h > 0, result)
        assert_own(ok, result)
        assert_sound(f.world)
        f.close(result)
      end
    end
  end)
end
