-- To Python: .npz files, sq.write and columns of one's own, each opened with a real reader.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function python(code, name) return shell.must { reader.python, "-c", code, sq.out(name) } end

local function pressed()
  local world = sq.world { box = { 8, 6 }, periodic = "xy", seed = 1, drag = 1 }
  world:set_box(8, 6, 1.8)
  world:fill { count = 4, shape = sq.shapes.ellipse { a = 1, b = 0.6, n = 12 }, tag = "γ'\n" }
  world:fill { count = 2, shape = sq.shapes.circle { radius = 0.6, n = 9 }, tag = 2.5 }
  world:inflate { packing_fraction = 0.9 }
  world:cell(1):set_velocity(0.01, 0)
  return world
end

local function lone()
  local world = sq.world { box = { 9, 9 } }
  world:add_cell { shape = sq.shapes.circle { radius = 1, n = 3 }, at = { 4, 4 } }
  return world
end

t.test("numpy reads every number of a snapshot exactly", function()
  local world = pressed()
  local function is_odd(c) return c.id % 2 == 1 end
  world:snapshot(sq.out "a.npz", { columns = { "speed", "x", { "odd", is_odd }, { "list", { 6, 5, 4, 3, 2, 1 } } } })
  local data, kinds = reader.arrays "a.npz"
  assert(data.time == world.time and data.box[3] == 1.8 and data.periodic[2] == true and #data.id == 6)
  t.equal(kinds.id .. kinds.offsets .. kinds.tag .. kinds.odd .. kinds.vx, "iiUbf")
  for i, cell in ipairs(world:cells()) do
    assert(data.id[i] == cell.id and data.tag[i] == tostring(cell.tag) and data.area[i] == cell.area)
    assert(data.x[i] == cell:center() and data.stress_xy[i] == select(3, cell:stress()))
    assert(data.shape_yy[i] == select(2, cell:shape_tensor()) and data.odd[i] == is_odd(cell) and data.list[i] == 7 - i)
    t.equal(data.offsets[i + 1] - data.offsets[i], cell.n)
    for _, name in ipairs { "vertices", "velocities", "forces" } do
      for k, point in ipairs(cell[name](cell)) do
        t.equal(t.distance(data[name][data.offsets[i] + k], point), 0)
      end
    end
  end
end)

t.test("a recording is valid after each frame, whatever the number of cells", function()
  local world = lone()
  local recorder = world:record(sq.out "b.npz")
  for frame, change in ipairs {
    function() world:add_cell { shape = sq.shapes.circle { radius = 1, n = 900 }, at = { 7, 7 } } end,
    function() world:cell(2):remove() end,
    function() world:cell(1):remove() end,
  } do
    change()
    recorder:capture()
    local data = reader.arrays "b.npz"
    assert(#data["0/vertices"] == 903 and #data[frame - 1 .. "/tag"] == 3 - frame)
    t.equal(#data[frame - 1 .. "/vertices"], world.vertex_count)
  end
  recorder:close()
  t.equal(python("import sys, numpy; print(numpy.load(sys.argv[1])['2/vertices'].shape)", "b.npz"), "(0, 2)\n")
end)

t.test("a recording passes 65535 arrays, and its size keeps in proportion", function()
  local world, frames = lone(), 2500
  local recorder = world:record(sq.out "long.npz")
  for frame = 1, frames do
    world:cell(1).tag = frame
    recorder:capture()
  end
  local data, _, count = reader.arrays("long.npz", frames - 1 .. "/")
  assert(count > 65535 and count % frames == 0 and data[frames - 1 .. "/tag"][1] == tostring(frames))
  world:snapshot(sq.out "one.npz")
  assert(#t.read(sq.out "long.npz") < 1.5 * frames * #t.read(sq.out "one.npz"))
end)

t.test("a resumed recording drops the later frames, even with its directory torn off", function()
  local script = "resumed.lua"
  t.write(
    script,
    [[
    local sq = require "squishy"
    local world = sq.resume(sq.out "state.sq", function()
      local w = sq.world { box = { 9, 9 } }
      w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 4, 4 }, velocity = { 0.1, 0 } }
      return w
    end)
    world:record(sq.out "r.npz", { every = 0.1 })
    world:at(0.75, function() world:checkpoint() end)
    world:at(2.55, function() return io.open "die" and os.exit(9) end)
    world:run { to = 3 }]]
  )
  t.command(0, { "run", script, "--out", "whole" })
  t.write("die", "")
  t.command(9, { "run", script, "--out", "cut" })
  os.remove(sq.out "die")
  local written = t.read(sq.out "cut/r.npz")
  t.write("cut/r.npz", written:sub(1, 3000))
  t.command(1, { "run", script, "--out", "cut", "--resume" }, "cannot go on with", "r.npz")
  t.write("cut/r.npz", written:sub(1, #written // 2))
  t.command(0, { "run", script, "--out", "cut", "--resume" })
  assert(t.read(sq.out "cut/r.npz") == t.read(sq.out "whole/r.npz"))
  t.near(reader.arrays("cut/r.npz")["30/x"][1], 4.3, 1e-9)
end)

t.test("pandas, VTK and ASE read columns of one's own", function()
  local world = pressed()
  local options = { columns = { "aspect_ratio", { "a<b", function(c) return c.id / 4 end } } }
  for _, name in ipairs { "c.csv", "c.vtp", "c.dump" } do
    world:snapshot(sq.out(name), options)
  end
  options.vertices = true
  world:snapshot(sq.out "c.v.csv", options)
  local sums = python(
    [[
import sys, pandas, ase.io
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader
name, vtk = sys.argv[1], vtkXMLPolyDataReader()
vtk.SetFileName(name + ".vtp"), vtk.Update()
atoms = pandas.read_csv(name + ".dump", sep=" ", skiprows=9, names=open(name + ".dump").readlines()[8].split()[2:])
print(*(table["a<b"].sum() for table in (pandas.read_csv(name + ".csv"), pandas.read_csv(name + ".v.csv"), atoms)),
      vtk.GetOutput().GetCellData().GetArray("a<b").GetValue(5),
      len(ase.io.read(name + ".dump", format="lammps-dump-text")))]],
    "c"
  )
  t.equal(sums, "5.25 54.75 54.75 1.5 66\n")
end)

t.test("bad columns are refused, and leave the older file", function()
  local world, path = lone(), t.write("old.npz", "old")
  local function with(column) return function() world:snapshot(path, { columns = { column } }) end end
  t.fails(with "stres_xy", "did you mean 'stress_xy'")
  t.fails(with { "x", os.clock }, "already has a column 'x'")
  t.fails(with { "a b", os.clock }, "no space")
  t.fails(with { "mine", function() return 0 / 0 end }, "'mine' of cell 1", "NaN")
  t.fails(with { "mine", function() end }, "'mine' of cell 1", "nil")
  t.fails(with { "mine", { 1, 2 } }, "2 values", "1 cells")
  t.fails(function() world:snapshot(sq.out "d.dump", { columns = { { "a", tostring } } }) end, "finite number")
  t.equal(t.read(path), "old")
end)

t.test("sq.write writes columns and grids", function()
  local grid = { x = { 0.5, 1.5, 2.5 }, y = { 10, 20 }, z = { { 1, 2, 3 }, { 4, 5, 0.1 } }, note = "=é" }
  sq.write(sq.out "g.csv", grid)
  local text = t.read(sq.out "g.csv"):gsub("'=é", "*")
  t.equal(text, "note,x,y,z\n*,0.5,10,1\n*,1.5,10,2\n*,2.5,10,3\n*,0.5,20,4\n*,1.5,20,5\n*,2.5,20,0.1\n")
  grid.none, grid.cube, grid["größe"] = {}, { { { true, false } }, { { false, true } } }, math.maxinteger
  sq.write(sq.out "g.npz", grid)
  local data, kinds = reader.arrays "g.npz"
  assert(data.z[2][3] == 0.1 and data.note == "=é" and #data.none == 0 and data.cube[2][1][2] == true)
  assert(data["größe"] == math.maxinteger and kinds.y == "i" and kinds.z == "f")
  sq.write(sq.out "p.csv", { { "b", { 1, 2 } }, { "a", { false, "x,y" } } })
  t.equal(t.read(sq.out "p.csv"), 'b,a\n1,false\n2,"x,y"\n')
end)

t.test("a log refuses the name of an .npz, which it would fill with text", function()
  t.fails(function() sq.world { box = { 1, 1 } }:log(sq.out "log.npz") end, "only CSV", "sq.write")
end)

t.test("sq.write names what it cannot write", function()
  local function with(name, data) return function() sq.write(sq.out(name), data) end end
  local loop = {}
  loop[1] = loop
  t.fails(with("e.txt", { a = 1 }), ".csv or .npz")
  t.fails(with("e.csv", {}), "empty")
  t.fails(with("e.csv", { 1, 2 }), "name each column")
  t.fails(with("e.csv", { a = { 1, 2 }, b = { 1 } }), "'b' has 1 values", "has 2")
  t.fails(with("e.csv", { { "a", 1 }, { "a", 2 } }), "a name of its own")
  t.fails(with("e.npz", { a = { { 1, 2 }, { 3 } } }), "'a'[2] must be a list of 2")
  t.fails(with("e.npz", { a = { { 1, 2 }, { 3, 1 / 0 } } }), "'a'[2][2]", "inf")
  t.fails(with("e.npz", { a = { 1, "x" } }), "mixes")
  t.fails(with("e.npz", { a = loop }), "8 dimensions")
  assert(not io.open(sq.out "e.npz") and not io.open(sq.out "e.csv"))
end)
