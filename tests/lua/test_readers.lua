local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function file(text) return t.write("input.txt", text) end

local UNUSED = { ["another order"] = "'force'", ["text on both sides"] = "'label', 'note'" }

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
  ["text on both sides"] = 'Label,t,x,y,note\n"a, ""b""",0,0,0,start\n7,0.5,0.25,-0.125\nc d,1.5,1.75,-0.5,\n',
  ["a remark after the header"] = "# t y x\n# made on Monday\n0 0 0\n0.5 -0.125 0.25\n1.5 -0.5 1.75\n",
  ["a header with spaces over commas"] = "t y x\n0,0,0\n0.5,-0.125,0.25\n1.5,-0.5,1.75\n",
  ["a last column with no name"] = "t,x,y,\n0,0,0,1\n0.5,0.25,-0.125,2\n1.5,1.75,-0.5,3\n",
  ["settings above"] = "Rate,100\nGain,2\nRun,3\n0,0,0\n0.5,0.25,-0.125\n1.5,1.75,-0.5\n",
  ["units between spaces"] = "t (s) x (mm) y (mm)\n0 0 0\n0.5 0.25 -0.125\n1.5 1.75 -0.5\n",
} do
  t.test("one path, however it is saved: " .. name, function()
    local said, motion = reader.warnings(sq.motion.from_file, file(text))
    t.equal(said:match "does not use (.-);" or said, UNUSED[name] or "")
    t.equal(table.concat({ motion(1) }, " "), "1.0 -0.3125 0.0")
    t.equal(table.concat({ motion(9) }, " "), "1.75 -0.5 0.0")
  end)
end

t.test("units keep their case, wherever they are written", function()
  local heads = { "F (nN),E [MPa],s（mPa）", "F,E,s\nnN,MPa,mPa", "F,E,s\n(nN),[MPa],[mPa]", "nN,MPa,mPa\nF,E,s" }
  for _, head in ipairs(heads) do
    local found = sq.read.table(file(head .. "\n1,2,3\n4,5,6\n"))
    t.equal(table.concat(found.names, " ") .. " " .. table.concat(found.units, " "), "f e s nN MPa mPa")
  end
  t.equal(table.concat(sq.read.table(file "T_S,p_Pa\n1,2\n").units, " "), "S Pa")
  t.equal(table.concat(sq.read.table(file "t,x,v\ns,m,m/s\n1,2,3\n").units, " "), "s m m/s")
  t.close(select(3, sq.motion.from_file(file "T,X (MM),Y (mm),ANGLE (DEG)\n0,0,0,0\n2,1,1,180\n")(2)), math.pi, 1e-15)
end)

t.test("a table has its columns by position and by name", function()
  local found = sq.read.table(file "Time (s);Load [N]\n1;2,5\n2;1,234\n")
  assert(
    found.names[2] == "load"
      and found.units[2] == "N"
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
    ["# t y\n0,0,0\n"] = "row 1 has 2 names",
    ["t,y\n0,0,0,0\n"] = "row 1 has 2 names",
    ["t angle x y\ns deg\n0 0 0 0\n"] = "row 2: the row has 2 units",
    ["t,angle\ns,furlongs\n0,0\n"] = "the angle is in 'furlongs'",
    ["# t height\n0,0,0\n1,1\n"] = "row 3",
    [",t,x\na,0,\nb,1,1\nc,2,2\n"] = "row 2, column 3: the cell is empty",
    [",t,x\na,0,0\n,t,x\nb,1,1\nc,2,2\n"] = 'row 3, column 2: "t"',
    ["t,x\n0,left\n1,right\n"] = 'row 2, column 2: "left"',
    ["t,x\nnan,nan\n1,1\n"] = 'row 2, column 1: "nan"',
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

local function pose(path, options)
  local said, motion = reader.warnings(sq.motion.from_file, path, options)
  return ("%g %g %.3f"):format(motion(1)), said
end

t.test("an angle's unit is used wherever it is written", function()
  for _, heading in ipairs {
    "t,angle,x,y\ns,deg,,",
    "t,angle,x,y\n,(°)",
    "t,angle (deg),x,y\ns,,mm,mm",
    "s,deg,mm,mm\nt,angle,x,y",
    "t,angle,x,y\nSekunden,degrees,Zoll,Zoll",
    "t,angle,x,y\n# s deg mm mm",
    "# t angle x y\n# s deg mm mm",
    "# Columns: t [s] angle [deg] x y",
    "time (s),θ (deg),x (mm),y (mm)",
    "T,Φ/°,X,Y",
  } do
    local found, said = pose(file(heading .. "\n0,0,0,0\n1,45,1,2\n"))
    t.equal(heading .. found .. said, heading .. "1 2 0.785")
  end
end)

t.test("a warning names what a path passes over", function()
  for _, case in ipairs {
    { "t,x,y,α (deg)\n0,0,0,0\n1,1,2,45\n", "1 2 0.000", "does not use 'α'" },
    { "t,x,height\n0,0,0\n1,1,2\n", "0 2 0.000", "does not use 'x'", { y = "height" } },
    { "t,x,height\n0,0,0\n1,1,2\n", "0 2 0.000", nil, { y = "height", x = false } },
    { "# seconds height\n0,0\n1,2\n", "2 0 0.000", 'row 1: "seconds height" is not taken as a header' },
    { "# Time series data\n0,0,0\n1,1,2\n", "1 2 0.000", "the columns are t, x, y" },
    { "# first time, and then y\n0 0\n1 2\n", "2 0 0.000", "is not taken as a header" },
    { "# all in degrees\nt,angle\n0,0\n1,2\n", "0 0 2.000", "row 1: the line speaks of degrees" },
    { "t,angle (rad)\ns,deg\n0,0\n1,45\n", "0 0 0.785", "column 2 is in 'rad' and in 'deg'" },
    { "0,1\n2,3\n", "2 0 0.000", "is taken as data" },
    { "0,1\n2,3\n", "2 0 0.000", nil, { header = false } },
    { "0,1\n2,3\n", "3 0 0.000", nil, { header = true } },
    { "t,x\n0,1\n2,3\n", "2 0 0.000", nil, { header = true } },
    { "n,t,x\na,0,0\n#2,1,9\nc,2,2\n", "1 0 0.000", "row 3: the line starts as a comment", { x = "x" } },
  } do
    local found, said = pose(file(case[1]), case[4])
    t.equal(case[1] .. found, case[1] .. case[2])
    assert(case[3] and said:find(case[3], 1, true) or said == "" and not case[3], case[1] .. said)
  end
end)

t.test("tables as NumPy and pandas write them", function()
  reader.script("write_tables", sq.out ".")
  for _, name in ipairs { "savetxt-comma", "savetxt-tab", "savetxt-bare", "pandas", "pandas-german" } do
    t.equal(name .. table.concat { pose(sq.out(name .. ".txt")) }, name .. "0 -1 0.000")
  end
  for _, name in ipairs { "pandas-unnamed", "pandas-unnamed-index" } do
    local said, motion = reader.warnings(sq.motion.from_file, sq.out(name .. ".txt"))
    assert(said:find "row 1: 0, 1, ... may be pandas' numbering of columns, and is taken as a header")
    t.equal(motion(0.5), -0.5)
  end
  local columns = sq.read.table(sq.out "pandas-text.txt").columns
  t.equal(table.concat(columns.label, "|"), 'a, "b"|007||1,5|last one|x')
  t.equal(columns.area[6], 5.5)
end)

t.test("TrackMate's spots, by any of their three names", function()
  local path = file [[
LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,MANUAL_SPOT_COLOR,SNR_CH1
Label,Spot ID,Track ID,X,Y,T,Manual spot color,Signal/Noise ratio ch1
Label,Spot ID,Track ID,X,Y,T,Spot color,SNR ch1
,,,(micron),(micron),(sec),,
ID10,10,,1.0,2.0,0.0,,NaN
ID11,11,0,1.5,2.5,1.0,,0.4
ID12,12,0,2.0,3.5,2.0,,0.5
]]
  t.equal(table.concat { pose(path, { t = "POSITION_T", x = "POSITION_X", y = "POSITION_Y" }) }, "1.5 2.5 0.000")
  t.equal(table.concat { pose(path, { t = "T", x = "X", y = 5 }) }, "1.5 2.5 0.000")
  t.equal(pose(path), "1.5 2.5 0.000")
  t.equal(table.concat { pose(path, { t = "t", x = "x", y = false }) }, "1.5 0 0.000")
  t.fails(function() sq.motion.from_file(path, { t = "t", x = "label", y = "y" }) end, 'row 5, column 1: "ID10"')
end)

t.test("seeded tables with columns of text lose no row", function()
  for _ = 1, 200 do
    local separator, width, rows = ({ ",", ";", "\t" })[math.random(3)], math.random(3, 6), {}
    local worded, lines = math.random(width), { math.random(2) == 1 and "Run 3" or "" }
    for row = 0, math.random(1, 5) do
      rows[row] = {}
      for k = 1, width do
        rows[row][k] = row == 0 and "c" .. k or k == worded and "cell " .. row or math.random(99) / 4
      end
      lines[row + 2] = table.concat(rows[row], separator)
    end
    local columns = sq.read.table(file(table.concat(lines, "\n"))).columns
    for k = 1, width do
      t.equal(#columns["c" .. k], #rows)
      for row, expected in ipairs(rows) do
        t.equal(columns[k][row], expected[k])
      end
    end
  end
end)
