local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function two_cells()
  local world = sq.world { box = { 12, 6 }, periodic = "x" }
  local shape, material =
    sq.shapes.circle { radius = 1.8, n = 40 }, sq.material { k_edge = 100, k_bend = 10, thickness = 0.5 }
  world:add_cell { shape = shape, material = material, at = { 0, 3 }, color = "#ff0000", velocity = { 0, 0.1 } }
  world:add_cell { shape = shape, material = material, at = { 4, 3 }, tag = "b" }
  return world
end

-- At a width of 500 the scene is 480 wide and starts at pixel (10, 10).
local STYLE = { width = 500, view = { 0, 0, 12, 6 } }
local function pixel(x, y) return ("%d,%d"):format(math.floor(10 + 40 * x), math.floor(10 + 40 * (6 - y))) end

t.test("a snapshot shows cells with their skins, their images and walls, anti-aliased", function()
  local world = two_cells()
  world:add_wall { from = { 7, 1 }, to = { 9, 1 }, thickness = 0.4, color = { 0, 0, 1 } }
  world:snapshot(sq.out "deep/er/two.PNG", STYLE)
  local p = reader.picture(
    sq.out "deep/er/two.PNG",
    pixel(0.5, 3),
    pixel(11.5, 3),
    pixel(4, 3),
    pixel(8, 1.1),
    pixel(8, 5),
    pixel(1.9, 3),
    pixel(2.1, 3)
  )
  t.equal(table.concat(p, " ", 1, 5), "ff0000 ff0000 56b4e9 0000ff ffffff")
  assert(p[6] ~= "ffffff" and p[7] ~= "ffffff", "cells that touch show a gap")
  assert(p.width == 500 and p.frames == 1 and p.colors > 100)
end)

t.test("a colour function gives numbers on the scale, or colours", function()
  local world = two_cells()
  for expected, fn in pairs {
    ["482878 fde725"] = function(cell) return cell.id end,
    ["000000 e69f00"] = function(cell) return cell.tag and "orange" or "#000" end,
  } do
    world:snapshot(sq.out "fn.png", { width = 500, view = STYLE.view, color = fn })
    t.equal(table.concat(reader.picture(sq.out "fn.png", pixel(0.5, 3), pixel(4, 3)), " "), expected)
  end
end)

t.test("a movie is whole after every frame, and numbered frames match it", function()
  local world = two_cells()
  local movie = world:record(sq.out "two.apng", { every = 0.5, fps = 25, width = 200, color = "speed" })
  world:record(sq.out "frames/%03d.png", { every = 0.5, width = 200, color = "speed" })
  world:run { to = 2 }
  local p = reader.picture(sq.out "two.apng")
  t.equal(("%d %d %d"):format(p.frames, p.distinct, p.milliseconds), "5 5 40")
  t.equal(reader.picture(sq.out "frames/004.png").colors, p.colors)
  movie:capture()
  movie:close()
  world:run { to = 3 }
  t.equal(reader.picture(sq.out "two.apng").frames, 6)
  t.fails(function() movie:capture() end, "closed")
end)

t.test("a log reads back exactly, and its text stays text", function()
  local world = two_cells()
  local log = world:log(
    sq.out "two.csv",
    { every = 1, columns = { "time", "kinetic", { 'a,"b"', function() return "=1+1" end } } }
  )
  world:run { to = 2 }
  log:close()
  local script =
    "import csv, sys; r = list(csv.reader(open(sys.argv[1]))); print(len(r), *r[0], *r[1][::2], float(r[-1][1]).hex())"
  local start, last = shell.must({ reader.python, "-c", script, sq.out "two.csv" }):match "^(.*) (%S+)\n$"
  t.equal(start, [[4 time kinetic a,"b" 0 '=1+1]])
  t.equal(tonumber(last), world:energy().kinetic)
end)

t.test("output that cannot be written is refused, and older files survive", function()
  local world = two_cells()
  local old = t.write("old.png", "old")
  t.fails(function() world:snapshot(old .. "/x.png") end, "cannot write", "old.png/x.png")
  t.fails(function() world:log(sq.out "folder/") end, "folder")
  t.fails(function() world:record(sq.out "x.avi") end, ".apng")
  t.fails(function() world:record(sq.out "x.png") end, "%05d")
  t.fails(function()
    world:snapshot(old, { color = function() return 0 / 0 end })
  end, "cell 1", "NaN")
  t.fails(function() world:snapshot(old, { color = "presure" }) end, "did you mean 'pressure'")
  t.fails(function() world:log(old, { columns = { "kinetc" } }) end, "did you mean 'kinetic'")
  world:log(old, { every = 1, columns = { { "bad", function() return 0 / 0 end } } })
  t.fails(function() world:log(old) end, "already being recorded")
  t.fails(function() world:run { to = 1 } end, "column 'bad'", "NaN")
  t.equal(t.read(old), "old")
  t.equal(shell.must { "find", sq.out ".", "-name", "*.part" }, "")
end)
