local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local function drawn(plot)
  sq.plot(sq.out "plot.svg", plot)
  return reader.plot(sq.out "plot.svg")
end

t.test("points lie at their round ticks, on plain and log axes", function()
  local plot =
    drawn { { x = { 0.37, 20, 93 }, y = { 0.002, 0.1, 700 }, error = { 0.1, 0, 5 }, style = "points" }, log = "y" }
  t.equal(#plot.circle, 3)
  t.near(plot.circle[2].x, plot.text["20"].x, 0.01)
  t.near(plot.circle[2].y - plot.circle[3].y, math.log(7000, 10) * (plot.text["0.1"].y - plot.text["1"].y), 0.1)
  t.near(plot.circle[2].y, plot.text["0.1"].y, 5)
end)

t.test("a histogram counts its samples", function()
  local plot = drawn { { x = { 0, 1, 1.5, 2.5, 2.6, 4, 2.1 }, style = "histogram", bins = 4 } }
  local first = #plot.rect - 3
  for i, count in ipairs { 1, 2, 3, 1 } do
    t.near(plot.rect[first + i - 1].height, count * plot.rect[first].height, 0.05)
  end
end)

t.test("labels stay text", function()
  local label = '<script>"φ" & co</script>'
  local plot = drawn { { x = { 1 }, y = { 1 }, label = label }, xlabel = "a\0b" }
  assert(plot.text[label] and plot.text["a b"] and #plot.script == 0)
end)

t.test("empty, flat, huge and non-positive series give valid plots", function()
  for _, y in ipairs { {}, { 5, 5 }, { -1e60, 1e60 }, { 0, -1 }, { 1e-320, 2e-320 } } do
    for _, log in ipairs { false, "xy" } do
      local x = { table.unpack({ 1, 1 }, 1, #y) }
      assert(#drawn({ { x = x, y = y }, { x = y, style = "histogram" }, log = log or nil }).text >= 4)
    end
  end
  assert(drawn({ { x = { 1, 2 }, y = { 0, 1 } }, log = "y" }).text["not shown on a log axis: 1 at or below 0"])
end)

t.test("a bad plot is refused and leaves the older file", function()
  local path = t.write("kept.svg", "old")
  t.fails(function() sq.plot(path, { { x = { 1, 2 }, y = { 1 } } }) end, "series 1", "'x' has 2")
  t.fails(function() sq.plot(path, { { x = { 1 }, y = { 0 / 0 } } }) end, "NaN as item 1")
  t.fails(function() sq.plot(path, { { x = { 1 }, y = { 1 } }, xlable = "" }) end, "did you mean 'xlabel'")
  t.equal(t.read(path), "old")
end)

t.test("force chains join the centres of touching cells", function()
  local world = sq.world { box = { 4, 2 } }
  for _, x in ipairs { 0.95, 3.05 } do
    world:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { x, 1 }, color = "white" }
  end
  for forces, expected in pairs { [true] = "b3162b", [false] = "ffffff" } do
    world:snapshot(sq.out "chains.png", { forces = forces, width = 400, view = { 0, 0, 4, 2 } })
    t.equal(reader.picture(sq.out "chains.png", "150,104")[1], expected)
  end
end)
