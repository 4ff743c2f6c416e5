-- Properties and bonds in pictures and files, each opened with a real reader.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

-- Two squares. Edge i of cell c has the value 10 c + i.
local function numbered()
  local world, square = sq.world { box = { 10, 10 } }, sq.shapes.polygon { { 0, 0 }, { 3, 0 }, { 3, 3 }, { 0, 3 } }
  world:add_wall { from = { 0, 9 }, to = { 9, 9 } }
  world:add_property { name = "age" }
  world:add_property { name = "myosin", on = "edge" }
  for c = 1, 2 do
    local cell = world:add_cell { shape = square, at = { 4 * c - 1.5, 5 }, tag = 'a\n"b' }
    cell.thickness = 0.5
    cell:set("age", c / 4)
    cell:set("myosin", { 10 * c + 1, 10 * c + 2, 10 * c + 3, 10 * c + 4 })
  end
  return world
end

t.test("pandas, NumPy and VTK read properties", function()
  local world = numbered()
  for _, name in ipairs { "p.csv", "p.vtp", "p.npz", "p.dump" } do
    world:snapshot(sq.out(name), { columns = { "age", "speed" } })
  end
  world:snapshot(sq.out "p.v.csv", { vertices = true })
  local code = [[
import sys, numpy, pandas
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader
name, vtk = sys.argv[1], vtkXMLPolyDataReader()
vtk.SetFileName(name + ".vtp"), vtk.Update()
for data in pandas.read_csv(name + ".csv"), pandas.read_csv(name + ".v.csv"), numpy.load(name + ".npz"):
    print(float(data["age"].sum()), float(data["myosin"][1]), len(data["myosin"]))
out = vtk.GetOutput()
print(out.GetCellData().GetArray("age").GetValue(2),
      out.GetPointData().GetArray("myosin").GetValue(out.GetCell(2).GetPointId(2)))
print(pandas.read_csv(name + ".dump", sep=" ", skiprows=9, header=None)[13].sum())]]
  t.equal(shell.must { reader.python, "-c", code, sq.out "p" }, "0.75 22.5 2\n3.0 12.0 8\n0.75 12.0 8\n0.5 23.0\n3.0\n")
end)

t.test("a property added during a recording leaves its rows as wide as the header", function()
  local world = numbered()
  local recorder = world:record(sq.out "late.csv")
  recorder:capture()
  world:add_property { name = "late" }
  recorder:capture()
  recorder:close()
  t.equal(reader.csv(sq.out "late.csv")[4].myosin, 22.5)
end)

t.test("a picture and a page show a property along the outline, and bonds", function()
  local world = numbered()
  world:add_bond { a = { world:cell(1), 1 }, b = { 1, 0 }, k = 1 }
  local style = { color = "myosin", width = 400, view = { 0, 0, 10, 10 } }
  world:snapshot(sq.out "along.png", style)
  world:snapshot(sq.out "ends.png", { color = { 11, 24 }, width = 400, view = style.view })
  local seen = reader.picture(sq.out "along.png", "100,257", "200,200", "46,350")
  local ends = reader.picture(sq.out "ends.png", "100,200", "260,200")
  t.equal(table.concat(seen, " "), table.concat(ends, " ") .. " c2182b") -- the last is the bond
  local movie = world:record(sq.out "along.html", style)
  movie:capture()
  movie:close()
  local key = [[(get = (id) => document.getElementById(id), get("color").value = "age", get("color").onchange(),
    get("key").textContent)]]
  local bond = [[(({ width, height } = get("scene")), scale = 0.097 * Math.min(width, height),
    get("scene").getContext("2d").getImageData(width / 2 - 4 * scale, height / 2 + 3 * scale, 1, 1).data.join())]]
  t.equal(reader.script("browser", "chromium", sq.out "along.html", key, bond), "age0.250.5\n194,24,43,255\n")
end)
