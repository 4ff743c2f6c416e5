-- The order in which a scenario's `pairs` visits keys.
local sq = require "squishy"
local t = require "harness"

local function keys_of(subject)
  local keys = {}
  for key in pairs(subject) do
    keys[#keys + 1] = key
  end
  return keys
end

t.test("keys come in one order, however the table was filled", function()
  local world, disk = sq.world { box = { 40, 4 } }, sq.shapes.circle { radius = 1, n = 8 }
  local expected = { -math.huge, -3, 0, 0.5, 1, 2, 10, 1 << 53, (1 << 53) + 1, math.maxinteger, 1e300 }
  for _, key in ipairs { "", "10", "2", "Z", "a", "a\0", "a\0b", "ab", "\xC3\xA9", false, true } do
    expected[#expected + 1] = key
  end
  for i = 1, 12 do
    expected[#expected + 1] = world:add_cell { shape = disk, at = { 3 * i, 2 } }
  end
  world:cell(5):remove()
  expected[#expected + 1] = world:add_wall { from = { 0, 0 }, to = { 1, 0 } }
  expected[#expected + 1] = print
  math.randomseed(1)
  for _ = 1, 50 do
    local left, subject = table.move(expected, 1, #expected, 1, {}), {}
    while #left > 0 do
      subject[table.remove(left, math.random(#left))] = false
    end
    local keys = keys_of(subject)
    t.equal(#keys, #expected)
    for i, key in ipairs(expected) do
      assert(rawequal(keys[i], key), i)
    end
  end
end)

t.test("a loop sees the values of the moment, and skips keys that were cleared", function()
  local subject, seen = { a = 1, b = 2, c = 3, d = 4 }, ""
  for key, value in pairs(subject) do
    seen, subject[key], subject.b, subject.d = seen .. key .. value, nil, nil, key ~= "d" and 9 or nil
  end
  t.equal(seen, "a1c3d9")
end)

t.test("the iterator may be called by hand, and __pairs is honoured", function()
  local iterate, subject = pairs { x = 1, y = 2, z = 3 }
  t.equal(iterate(subject, "y") .. iterate(subject) .. iterate(subject) .. iterate(subject, "x"), "zxxy")
  t.equal(iterate(subject, "z"), nil)
  local function proxy(fn) return table.concat(keys_of(setmetatable({}, { __pairs = fn })), " ") end
  t.equal(proxy(function() return next, { c = 1, a = 1, b = 1 } end), "a b c")
  t.equal(proxy(function() return ("c a b"):gmatch "%a" end), "c a b")
  t.fails(function() keys_of(nil) end, "table expected")
end)
