-- Files out, each opened with a real reader.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local ODD = "=<script>&\"é'</script>"

local function sheared()
  local world = sq.world { box = { 8, 6 }, periodic = "xy", seed = 1 }
  world:set_box(8, 6, 1.8)
  world:add_wall { name = "a<b", center = { 4, 3 }, radius = 0.3 }
  local cells = world:fill { count = 5, shape = sq.shapes.ellipse { a = 1, b = 0.6, n = 12 } }
  cells[2].tag = ODD
  cells[1]:translate(2 * (8 + 1.8 * 6), 12)
  cells[1]:set_velocity(0.01, 0)
  return world
end

local function numbers(line)
  local list = {}
  for word in line:gmatch "%S+" do
    list[#list + 1] = tonumber(word) or word
  end
  return list
end

t.test("VTK reads a .vtp, and a .pvd lists every frame", function()
  local world = sheared()
  world:snapshot(sq.out "a.vtp")
  local lines = reader.script("read_formats", "vtp", sq.out "a.vtp"):gmatch "[^\n]+"
  t.equal(lines(), "5 1 0.01")
  t.equal(lines(), "0 0 0.0 a<b")
  for _, cell in ipairs(world:cells()) do
    local row = numbers(lines())
    assert(row[1] == cell.id and row[3] == cell.area and row[4] == cell.tag)
    t.close(row[2], cell.area, 1e-12)
  end
  world.integrator.dt = 0.001
  world:record(sq.out "a&b.pvd", { every = 0.01 })
  world:at(0.015, function() world:cell(3):remove() end)
  world:run { to = 0.02 }
  local frames = numbers(reader.script("read_formats", "pvd", sq.out "a&b.pvd"))
  assert(#frames == 6 and frames[2] == 5 and frames[5] == 0.02 and frames[6] == 4)
end)

t.test("ASE reads a dump of a sheared box, whose atoms unwrap to the vertices", function()
  local world = sheared()
  world:record(sq.out "a.dump", { every = 0.01 })
  world:run { to = 0.02 }
  local lines = reader.script("read_formats", "dump", sq.out "a.dump"):gmatch "[^\n]+"
  local head = numbers(lines())
  for i, expected in ipairs { 3, 8, 0, 1.8 * 6 - 8, 6, 1, 1 } do
    t.near(head[i], expected, 1e-12)
  end
  for _, cell in ipairs(world:cells()) do
    for _, point in ipairs(cell:vertices()) do
      local row = numbers(lines())
      assert(row[1] >= 0 and row[1] <= 1 and row[2] >= 0 and row[2] <= 1)
      t.near(t.distance(point, { row[3], row[4] }), 0, 1e-12)
    end
  end
end)

t.test("CSV has a row for each cell or vertex, and its text stays text", function()
  local world = sheared()
  world:snapshot(sq.out "cells.csv")
  local rows = reader.csv(sq.out "cells.csv")
  assert(
    #rows == 5
      and rows[2].tag == "'" .. ODD
      and rows[1].x == world:cell(1):center()
      and rows[3].area == world:cell(3).area
  )
  world:record(sq.out "vertices.csv", { every = 0.01, vertices = true })
  world:run { to = 0.01 }
  rows = reader.csv(sq.out "vertices.csv")
  assert(#rows == 120 and rows[120].y == world:cell(5):vertices()[12][2] and rows[120].vertex == 12)
  t.fails(function() world:snapshot(sq.out "a.csv", { color = "speed" }) end, "unknown option 'color'")
end)

t.test("an SVG is well formed, and its text stays text", function()
  local world = sheared()
  world:cell(3).tag = "\255\1"
  world:snapshot(sq.out "a.svg", { caption = "<b>&", voronoi = true, forces = true, vertices = true })
  local svg = reader.plot(sq.out "a.svg")
  assert(svg.text["<b>&"] and svg.text[ODD] and #svg.script == 0)
end)

t.test("ffprobe finds every frame of a GIF and an MP4, whatever their names", function()
  t.write(
    "video.lua",
    [[
    local sq = require "squishy"
    local world = sq.world { box = { 5, 4 }, gravity = { 0, -1 } }
    world:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { 2, 3 } }
    for _, name in ipairs { "-y.mp4", "http:a b.gif" } do
      world:record(name, { every = 0.25, width = 101, fps = 10 })
    end
    world:run { to = 2 }]]
  )
  t.command(0, { "video.lua" })
  for name, expected in pairs { ["-y.mp4"] = "h264,102,9\n", ["http:a b.gif"] = "gif,101,9\n" } do
    t.equal(
      shell.must {
        "ffprobe",
        "-v",
        "error",
        "-count_frames",
        "-show_entries",
        "stream=codec_name,width,nb_read_frames",
        "-of",
        "csv=p=0",
        "file:" .. sq.out(name),
      },
      expected
    )
    assert(not io.open(sq.out(name .. ".apng")))
  end
  local status, _, errors = shell.run { "env", "-C", sq.out ".", "PATH=/nowhere", t.program, "video.lua" }
  assert(status == 1 and errors:find "video.lua:5: .*needs the program ffmpeg", errors)
end)
