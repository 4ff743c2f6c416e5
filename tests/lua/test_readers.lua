local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function file(text) return t.write("input.txt", text) end

for name, text in pairs {
  clean = "t,x,y\n0,0,0\n0.5,0.25,-0.125\n1.5,1.75,-0.5\n",
  spreadsheet = "\239\187\191Run 3;;\r\n;;\r\nTime (s);X (mm);Y (mm)\r\n"
    .. "0;0;0\r\n0,5;0,25;-0,125\r\n;;\r\n1,5;1,75;-0,5\r\n;;\r\n",
  numpy = "# t x y\n0.0e+00 0.0e+00 0.0e+00\n5.0e-01 2.5e-01 -1.25e-01\n1.5e+00 1.75e+00 -5.0e-01\n",
  ["quotes and old line ends"] = '"T","X","Y"\r"0","0","0"\r"0,5","0,25","-0,125"\r"1,5","1,75","-0,5"',
  ["another order"] = "% logger 7\nY [m]\tTIME\tforce\tx_m\n0\t0\t9\t0\n\n"
    .. "\u{2212}0.125\t0.5\t9\t0.25 # a remark\n-0.5\t1.5\t9\t1.75\t\n",
  ["no header"] = "A piston's path, as measured on Monday\n\n  0   0    0\n  0,5 0,25 -0,125\n  1,5 1,75 -0,5\n",
  ["a row of units"] = ",t, x, y\n,s, mm, mm\n,0, 0, 0\n,.5, +.25, -.125\n,1.5, 1.75, -.5\n",
  ["units between spaces"] = "t (s) x (mm) y (mm)\n0 0 0\n0.5 0.25 -0.125\n1.5 1.75 -0.5\n",
} do
  t.test("one path, however it is saved: " .. name, function()
    local motion = sq.motion.from_file(file(text))
    t.equal(table.concat({ motion(1) }, " "), "1.0 -0.3125 0.0")
    t.equal(table.concat({ motion(9) }, " "), "1.75 -0.5 0.0")
  end)
end

t.test("a table has its columns by position and by name", function()
  local found = sq.read.table(file "Time (s);Load [N]\n1;2,5\n2;1,234\n")
  assert(
    found.names[2] == "load"
      and found.units[2] == "n"
      and found.columns.load == found.columns[2]
      and found.columns.load[2] == 1.234
  )
  t.equal(#sq.read.table(file "1\n2\n").names, 0)
  t.equal(sq.read.table(file "a\tb\n1,234\t2\n", { decimal = "," }).columns.a[1], 1.234)
  t.close(select(3, sq.motion.from_file(file "t,Angle (deg)\n0,0\n2,180\n")(1)), math.pi / 2, 1e-15)
  t.equal(select(2, sq.motion.from_file(file "t,height\n0,0\n2,4\n", { y = "Height" })(1)), 2)
end)

t.test("what is wrong or ambiguous is named by file, row and column", function()
  for text, expected in pairs {
    ["t,x\n0,0\n\n2,1\n1,1\n"] = "row 5, column 1: the time 1 is not later",
    ["t,x,y\n0,0,0\n1,,1\n"] = "row 3, column 2: the cell is empty",
    ["t,x,y\n#DIV/0!,0,0\n1,1,1\n"] = "row 2, column 1",
    ["0,0,0\n#N/A,0,0\n1,1,1\n"] = "row 2, column 1",
    ["t,x,y\n0,0,0\n1,1,\n"] = "row 3, column 3",
    ["t,x,y\n0,0,\n1,1,1\n"] = "row 2, column 3",
    ["t,x,y\n0,0,0\n1,n/a,1\n"] = 'row 3, column 2: "n/a"',
    ["t,x,y\n0,oops,0\n1,1,1\n"] = 'row 2, column 2: "oops"',
    ["0,nan,0\n1,1,1\n2,2,2\n"] = "row 1, column 2",
    ["t,x\n0,0\n1,1e999\n"] = "row 3, column 2",
    ["t,x\n0,0\n1,0x10\n"] = "row 3, column 2",
    ["t;x\n0;0.5\n1;1,5\n"] = "row 3, column 2: numbers have both",
    ["t;x\n0;0\n1;1,234\n"] = "row 3, column 2: the comma may mark",
    ["t,x,y\n0,0,0\n0,5,0,25,0\n"] = "row 3, column 4",
    ["t,height\n0,0\n"] = "column 2: it is not clear what 'height' is",
    ["t,x (mm),y (m)\n0,0,0\n"] = "one unit",
    ["t,x\n"] = "no rows",
    ["\255\254t\0,\0"] = "UTF-16",
  } do
    t.fails(function() sq.motion.from_file(file(text)) end, "input.txt", expected)
  end
  t.fails(function() sq.read.table "/dev/zero" end, "ordinary file")
  shell.must { "truncate", "-s", "600M", sq.out "huge.csv" }
  t.fails(function() sq.read.table(sq.out "huge.csv") end, "512 MB")
  os.remove(sq.out "huge.csv")
end)

t.test("seeded tables read back exactly", function()
  for _ = 1, 200 do
    local separator, width, values, lines = ({ ",", ";", "\t", " " })[math.random(4)], math.random(2, 5), {}, {}
    local mark = separator ~= "," and math.random(2) == 1 and "," or "."
    for row = 1, math.random(2, 6) do
      values[row], lines[row] = {}, {}
      for k = 1, width do
        values[row][k] = (math.random() - 0.5) * 10.0 ^ math.random(-8, 8)
        lines[row][k] = ("%.17g"):format(values[row][k]):gsub("%.", mark)
      end
      lines[row] = table.concat(lines[row], separator)
    end
    local columns = sq.read.table(file(table.concat(lines, "\n"))).columns
    for row, expected in ipairs(values) do
      for k, value in ipairs(expected) do
        t.equal(columns[k][row], value)
      end
    end
  end
end)

local function sharpest_turn(points)
  local most = 0
  for i, b in ipairs(points) do
    local a, c = points[(i - 2) % #points + 1], points[i % #points + 1]
    local ux, uy, vx, vy = b[1] - a[1], b[2] - a[2], c[1] - b[1], c[2] - b[2]
    most = math.max(most, math.abs(math.atan(ux * vy - uy * vx, ux * vx + uy * vy)))
  end
  return most
end

local pixels = reader.script("write_mask", sq.out ".")
for _, form in ipairs { "8", "16", "palette" } do
  t.test("a mask's outlines keep their areas and lose their steps: " .. form, function()
    local outlines, labels = sq.read.outlines(sq.out(form .. ".png"))
    t.equal(table.concat(labels, " "), form == "16" and "1 2 3 4 456" or "1 2 3 4 200")
    local counts = pixels:gmatch "%d+"
    for _, outline in ipairs(outlines) do
      t.close(sq.shapes.polygon(outline).area, tonumber(counts()), 0.011)
    end
    assert(sharpest_turn(sq.shapes.outline({ points = outlines[1], n = 48 }):vertices()) < 2 * 2 * math.pi / 48)
  end)
end

t.test("cells that touch in a mask are placed clear of each other, and at rest", function()
  local world, outlines = sq.world { box = { 12, 10 } }, sq.read.outlines(sq.out "8.png")
  world:enclose()
  local cells = world:place { outlines = outlines, scale = 0.1, flip = true, material = sq.materials.soft }
  assert(#cells == 5 and #world:contacts() == 0 and world:energy().potential < 1e-20)
  t.near(t.distance({ cells[1]:center() }, { 4.05, 5.95 }), 0, 0.02)
  t.close(cells[1].area, math.pi * 1.925 ^ 2, 0.04)
  t.fails(
    function() world:place { outlines = { outlines[1] }, scale = 0.1, flip = true } end,
    "outline 1",
    "no room"
  )
  t.equal(world.cell_count, 5)
end)

t.test("ImageJ's and Cellpose's text", function()
  local points, flat = {}, {}
  for i = 1, 400 do
    local point = ("%d\t%d"):format(
      math.floor(50.5 + 20 * math.cos(i * math.pi / 200)),
      math.floor(50.5 + 20 * math.sin(i * math.pi / 200))
    )
    points[#points + 1] = point ~= points[#points] and point or nil
    flat[#points] = point:gsub("\t", ",")
  end
  local outline = sq.read.outlines(file(table.concat(points, "\r\n")))[1]
  t.close(sq.shapes.polygon(outline).area, math.pi * 400, 0.01)
  assert(sharpest_turn(outline) < 0.3)
  local outlines, labels = sq.read.outlines(file(table.concat(flat, ",") .. "\n\n0,0,4,0,0,3\n"))
  assert(
    #outlines == 2
      and labels[2] == 3
      and outlines[1][9][1] == outline[9][1]
      and sq.shapes.polygon(outlines[2]).area == 6
  )
  t.fails(function() sq.read.outlines(file "0,0,4,0,0,3\n0,0,4,0,0,3,1\n") end, "row 2", "even")
  t.fails(function() sq.read.outlines(sq.out "rgb.png") end, "colour picture")
  t.fails(function() sq.read.outlines(file(t.read(sq.out "8.png"):sub(1, 200))) end, "cut short")
end)
