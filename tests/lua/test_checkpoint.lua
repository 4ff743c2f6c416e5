local sq = require "squishy"
local t = require "harness"
local furnished = require "furnished"
local reader = require "reader"
local shell = require "shell"

local function check_furnishings(world)
  local data = world.data
  assert(data.self == data and data.floor == world:wall "bottom" and data.floor.color == "blue")
  assert(not data.gone.alive and data.gone.id == 5 and data.row:cells()[1] == world:cell(6))
  assert(world:cell(7).data.shared == data[world:cell(1)] and data[world:cell(1)][3] == "\0\255")
  assert(math.type(data[world:cell(1)][1]) == "integer" and data[world:cell(1)][4] == false)
  assert(world:cell(1).tag == "a" and world:cell(2).tag == 7 and world:cell(2).color[1] == 1)
  assert(world.area == 100 and world:cell(3).damping == 2 and #world:walls() == 4 and world.cell_count == 11)
end

local function future(world)
  world:run { to = 3 }
  local added = world:fill { count = 1, shape = sq.shapes.circle { radius = 0.2 } }
  return ("%s %a %a %d"):format(
    t.hash(world),
    world:wall("top"):impulse(),
    select(3, world:wall("post"):pose()),
    added[1].id
  )
end

local SAVED = sq.out "furnished.sq"
furnished():save(SAVED)

t.test("a saved, a cloned and an untouched world have one future", function()
  local expected, world = future(furnished()), furnished()
  for _, copy in ipairs { sq.load(SAVED), world:clone(), world } do
    check_furnishings(copy)
    t.equal(future(copy), expected)
  end
  sq.load(SAVED):save(sq.out "again.sq")
  assert(t.read(sq.out "again.sq") == t.read(SAVED))
end)

t.test("so have those with friction, adhesion, flow, noise, crawling, yielding and growth", function()
  local expected, world = future(furnished(true)), furnished(true)
  world:save(sq.out "features.sq")
  for _, copy in ipairs { sq.load(sq.out "features.sq"), world:clone(), world } do
    t.equal(future(copy), expected)
  end
end)

t.test("a reader written from the manual finds the vertices", function()
  local xs = reader.script("read_checkpoint", SAVED, "vertex.x"):gmatch "%S+"
  for _, cell in ipairs(furnished():cells()) do
    for _, point in ipairs(cell:vertices()) do
      t.equal(tonumber(xs()), point[1])
    end
  end
end)

t.test("the sample of format version 1 opens, whole", function()
  local world = sq.load(sq.here "../samples/version1.sq")
  check_furnishings(world)
  local x = tonumber(reader.script("read_checkpoint", sq.here "../samples/version1.sq", "vertex.x"):match "%S+")
  assert(world.time == 2 and world:cell(1):vertices()[1][1] == x)
  world:run { to = 2.5 }
  t.close(select(3, world:wall("post"):pose()), 2.5, 1e-9)
end)

t.test("the sample of format version 1 with the optional records opens, whole", function()
  local path = sq.here "../samples/version1-features.sq"
  local world = sq.load(path)
  check_furnishings(world)
  assert(world:cell(1).plasticity == 0.1 and world:wall("bottom").friction == 0.6)
  assert(world.integrator.temperature == 1e-3 and world:flow(0, 5) == 5)
  world:save(sq.out "resaved.sq")
  for _, record in ipairs { "grip.anchor_x", "outline.length", "cell.heading", "affinity.adhesion" } do
    local values = reader.script("read_checkpoint", path, record)
    assert(values:find "[1-9]" and values == reader.script("read_checkpoint", sq.out "resaved.sq", record), record)
  end
end)

t.test("the sample of format version 3 opens, with its curve, belt, spring and shallow fluid", function()
  local world = sq.load(sq.here "../samples/version3-pump.sq")
  assert(world.time == 0.5 and world:wall("belt").surface_speed == 0.25 and world:fluid().gap == 2)
  t.close(world:fluid():pressure(4, 2), world.data.pressure, 1e-12)
  world:run { to = 0.6 }
  for _, point in ipairs(world:wall("pump"):points()) do
    t.close(point[2], 4 + 0.25 * math.sin(2 * math.pi * (point[1] - 0.5 * 0.6) / 8), 1e-9)
  end
end)

t.test("the sample of format version 2 opens, with its law, property, bond, dashpots and barostat", function()
  local world = sq.load(sq.here "../samples/version2-resume.sq")
  local cell, tie, trap = world:cell(3), world:bonds("tie")[1], 0
  assert(world.time == 1.375 and cell.contact_damping == 0.5 and cell.contact_drag == 0.25)
  assert(cell:get("k_edge", 2) == 75 and tie.k == 3 and tie.damping == 0.1 and tie.b[1] == cell and tie.b[2] == 7)
  for _, each in ipairs(world:cells()) do
    for _, point in ipairs(each:vertices()) do
      trap = trap + 0.002 * (point[2] - 1) ^ 2
    end
  end
  t.close(world:energy().trap, trap, 1e-12)
  local width = world:box()
  world:run { to = 1.5 }
  t.near(cell:get "age", 0.5 + 2 * 1, 1e-9)
  assert(world:box() ~= width)
end)

t.test("motions are not state: a copy's bodies rest, and its cells are free", function()
  local world = furnished()
  world:wall("bottom"):move(function(time) return 0, -time end)
  world:cell(2):move(sq.motion.spin { rate = 0.1 })
  world:run { to = 2.1 }
  local copy = world:clone()
  copy:cell(2):set_velocity(0, 0)
  copy:run { to = 2.2 }
  t.near(select(2, copy:wall("bottom"):pose()), -0.1, 1e-12)
end)

t.test("data that cannot be saved is named, and the older file stays", function()
  local world, path, deep = furnished(), t.write("kept.sq", "old"), {}
  world:cell(3).data.notes = { best = { print } }
  t.fails(function() world:save(path) end, "cell 3's data.notes.best[1]", "function")
  t.equal(world:clone():cell(3).data.notes.best[1], print)
  world:cell(3).data.notes = nil
  for _ = 1, 500 do
    deep = { deep }
  end
  local bad = { deep = deep, metatable = setmetatable({}, {}), ["squishy.cell"] = furnished():cell(1) }
  for reason, value in pairs(bad) do
    world.data.bad = value
    t.fails(function() world:save(path) end, "world.data.bad", reason)
  end
  t.equal(t.read(path), "old")
end)

t.test("cut, damaged, foreign, newer and boastful files are refused with the reason", function()
  local good = t.read(SAVED)
  for reason, bytes in pairs {
    empty = "",
    ["cut short"] = good:sub(1, -9),
    ["not a Squishy"] = "os.exit(3)" .. good,
    ["should have"] = good .. "x",
    checksum = good:sub(1, 99) .. string.char(good:byte(100) ~ 1) .. good:sub(101),
  } do
    t.fails(function() sq.load(t.write("bad.sq", bytes)) end, "bad.sq", reason)
  end
  for change, reason in pairs {
    ["version=4"] = "newer",
    ["world.magnetism=1"] = "world.magnetism",
    ["vertex.x#1000000000000"] = "claims a size",
    ["vertex.x=nan"] = "out of range",
    ["cell.id=2"] = "ids",
    ["shape.n=4096"] = "shapes",
    ["cell.shape=99"] = "cells",
    ["script=os.exit(3)"] = "data tables",
    ["path.point_count=999999"] = "walls",
  } do
    reader.script("read_checkpoint", SAVED, sq.out "bad.sq", change)
    t.fails(function() sq.load(sq.out "bad.sq") end, reason)
  end
  t.fails(function() sq.load "/dev/zero" end, "ordinary file")
  t.fails(function() sq.load(sq.out "none.sq") end, "No such file")
end)

t.test("a full disk keeps the previous checkpoint", function()
  local path = t.write("full.sq", t.read(SAVED))
  local script =
    t.write("full.lua", ("local w = require 'squishy'.load(%q); w:run { to = 3 }; w:save(%q)"):format(path, path))
  local status, _, errors = shell.run { "sh", "-c", 'ulimit -f 4; exec "$0" "$1"', t.program, script }
  assert(status == 1 and errors:find "cannot write", errors)
  t.equal(sq.load(path).time, 2)
end)

t.test("info and render read a checkpoint", function()
  t.command(0, { "info", "furnished.sq" }, "time              2,", "11, with", '1 tagged "a"', "post")
  t.command(0, { "render", "furnished.sq", "a.png", "--color", "speed", "--width", "300" })
  t.equal(reader.picture(sq.out "a.png").width, 300)
  t.command(1, { "info", "a.png" }, "not a Squishy checkpoint")
  t.command(2, { "render", "furnished.sq" }, "CHECKPOINT OUT")
end)
