local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local function file(text) return t.write("input.txt", text) end
local function area(points) return sq.shapes.polygon(points).area end
local function read(name, options) return reader.warnings(sq.read.outlines, sq.out(name), options) end

local function refused(name, options, ...)
  t.fails(function() sq.read.outlines(sq.out(name), options) end, name, ...)
end

local function has(said, ...)
  for _, part in ipairs { ... } do
    assert(said:find(part, 1, true), ("no %q in: %s"):format(part, said))
  end
end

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
    "label 1 (overlaps",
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
  t.fails(function() sq.read.outlines(file(t.read(sq.out "8.png"):sub(1, 200))) end, "cut short")
end)

-- The same five cells as in 8.png, in any order.
local function assert_the_disks(name, outlines)
  local function areas(list)
    local all = {}
    for i, points in ipairs(list) do
      local x, y = 0, 0
      for _, point in ipairs(points) do
        x, y = x + point[1] / #points, y + point[2] / #points
      end
      all[i] = ("%9.2f at %.0f, %.0f"):format(area(points), x + 0.5, y + 0.5)
    end
    table.sort(all)
    return name .. table.concat(all)
  end
  t.equal(areas(outlines), areas((sq.read.outlines(sq.out "8.png"))))
end

t.test("a mask in colours has a label for each", function()
  for _, name in ipairs { "rgb.png", "rgba.png", "reduced.png" } do
    local said, outlines, labels = read(name)
    assert_the_disks(name .. said, outlines)
    t.equal(said, "")
    assert(name ~= "rgb.png" or labels[5] == 0xc80102)
  end
  refused("noise.png", nil, "photograph")
  refused("photo.jpg", nil, "JPEG")
end)

t.test("what is transparent is the background, and opaque black is then a cell", function()
  for _, name in ipairs { "grey-alpha.png", "grey-key.png", "palette-key.png", "rgb-key.png" } do
    local said, outlines, labels = read(name)
    assert_the_disks(name, outlines)
    assert(said == "" and labels[1] == 0, name)
  end
end)

t.test("a background that is not 0 is found, or given", function()
  for name, label in pairs { ["white.png"] = 255, ["rgb-white.png"] = "white" } do
    local said, outlines = read(name)
    assert_the_disks(name, outlines)
    has(said, label == 255 and "background = 255" or "background = 0xffffff")
    said, outlines = read(name, { background = label })
    assert_the_disks(name, outlines)
    t.equal(said, "")
  end
  t.equal(#select(2, read("8.png", { background = false })), 6)
  local said, outlines = read "mesh.png"
  has(said, "label 255 lies round")
  t.equal(#outlines, 25)
  said, outlines = read "close-up.png"
  has(said, "label 1 has most of the picture's edge")
  t.equal(#outlines, 2)
  refused("8.png", { background = 9 }, "no patch of 9")
  refused("8.png", { background = "white" }, "numbers and not colours")
  refused("8.png", { id = 1 }, "'id' does not apply")
end)

local has_tiff, why_not = pcall(sq.read.outlines, sq.out "u1.tif")
if not has_tiff then
  t.test("without libtiff, a TIFF says what is missing", function() has(why_not, "without libtiff", "make deps") end)
else
  t.test("TIFF masks of every kind", function()
    for name in ("u1 u2 u4 u8 i2 i4 i8 f4 f8 big-endian big-endian-float strips tiles deflate predictor "
      .. "lzw packbits bigtiff imagej palette rgb thumbnail"):gmatch "%S+" do
      local said, outlines = read(name .. ".tif")
      assert_the_disks(name, outlines)
      t.equal(said, "")
    end
    t.equal(table.concat(select(3, read "u4.tif"), " "), "1 2 3 4 4000000000")
    t.equal(table.concat(select(3, read "i2.tif"), " "), "-200 1 2 3 4")
    t.equal(#select(2, read "bits.tif"), 4) -- two of the disks touch
  end)

  t.test("a TIFF is turned upright", function()
    local upright = sq.read.outlines(sq.out "u1.tif")
    for way = 2, 8 do
      for i, outline in ipairs((sq.read.outlines(sq.out(("turned%d.tif"):format(way))))) do
        t.equal(t.distance(outline[1], upright[i][1]), 0)
      end
    end
  end)

  t.test("a page of a stack", function()
    local stacks = { ["stack.tif"] = 5, ["planes.tif"] = 3, ["one-directory.tif"] = 5, ["truncated.tif"] = 5 }
    for name, count in pairs(stacks) do
      refused(name, nil, ("a stack of %d pages"):format(count), "page = 1")
      refused(name, { page = 6 }, "no page 6, only " .. count)
      for page = 1, count do
        t.equal(select(3, read(name, { page = page }))[1], page)
      end
    end
  end)

  t.test("a TIFF that holds no labels, or is damaged, says so", function()
    for name, expected in pairs {
      fraction = "the pixel at 7, 3 holds 0.5",
      nan = "the pixel at 7, 3 holds nan",
      wide = "at most 32 bits",
      channels = "2 channels",
      jpeg = "JPEG",
      huge = "1000000 by 1000000 pixels",
      ["few-strips"] = "damaged",
      long = "a side has at most",
      ["short-fax"] = "damaged",
      ["huge-tiles"] = "damaged",
    } do
      refused(name .. ".tif", nil, expected)
    end
    for _, name in ipairs { "u2", "deflate", "lzw", "tiles" } do
      local bytes = t.read(sq.out(name .. ".tif"))
      for _, length in ipairs { 6, 30, #bytes // 2, #bytes * 3 // 4 } do
        t.fails(function() sq.read.outlines(file(bytes:sub(1, length))) end, "damaged or cut short")
      end
    end
  end)
end

t.test("hairs and slits are trimmed, and one warning names what is left out", function()
  local said, outlines, labels = read "hairs.png"
  t.equal(table.concat(labels, " "), "1 2 3")
  t.close(area(outlines[1]), 0.99 * 900, 1e-4)
  t.close(area(outlines[2]), 0.99 * 900, 1e-4)
  t.close(area(outlines[3]), 0.99 * 400, 1e-4)
  has(said, "part of label 1, label 5 (under 9 pixels); label 8 (one pixel wide)")
  t.equal(select(2, said:gsub("\n", "")), 1)
end)

t.test("outlines through the centres of pixels agree with their mask", function()
  local said, outlines, labels = read "cp_outlines.txt"
  assert_the_disks("", table.move(outlines, 1, 5, 1, {}))
  t.equal(table.concat(labels, " "), "1 2 3 4 5 7")
  has(said, "row 6 (one pixel wide)")
  t.close(area(outlines[6]), 0.99 * 400, 1e-4)
end)

t.test("outlines in columns", function()
  local function summary(text, options)
    local said, outlines, labels = reader.warnings(sq.read.outlines, file(text), options)
    for i, points in ipairs(outlines) do
      labels[i] = ("%s:%g"):format(labels[i], area(points))
    end
    return table.concat(labels, " "), said
  end
  local long = "7,0,0\n7,4,0\n7,0,3\n2,10,0\n2,12,0\n2,12,2\n2,10,2\n"
  for text, expected in pairs {
    ["id,x,y\n" .. long] = "7:6 2:4",
    ["# Cell X Y\n" .. long] = "7:6 2:4",
    ["Label;X;Y\n" .. long:gsub("%f[^\n%z]", "c"):gsub(",", ";")] = "c7:6 c2:4",
    ["id,x,y\n1,0,0\n2,4,0\n3,0,3\n"] = "1:6",
    ["frame,id,x,y\n1,5,0,0\n1,5,4,0\n1,5,0,3\n2,5,0,0\n2,5,4,0\n2,5,0,4\n"] = "5:6 5:8",
    [" ,Label,Area,Mean,X,Y,Slice\n1,a.tif,0,87,0,0,1\n2,a.tif,0,91,4,0,1\n3,a.tif,0,66,0,3,1\n"] = "1:6",
    ["x1,y1,x2,y2,x3,y3\n0,0,4,0,0,3\n"] = "2:6",
    ["# x,y\n0,0,4,0,0,3\n"] = "2:6",
  } do
    t.equal(table.concat { summary(text) }, expected)
  end
  t.equal(summary(long, { id = 1, x = 2, y = 3 }), "7:6 2:4")
  t.fails(function() sq.read.outlines(file(long)) end, "which column is x")
  has(reader.warnings(sq.read.outlines, file("nucleus,x,y\n" .. long)), "give id = 'nucleus'")
  has(select(2, summary("id,x,y\n" .. long .. "3,1,1\n")), "outline 3 (fewer than three points)")
  t.fails(function() sq.read.outlines(file "0,0\n1,1\n2,2\n") end, "encloses no area")
end)

t.test("place leaves out what has no room, and says which and why", function()
  local function box(x, y, width, height)
    return { { x, y }, { x + width, y }, { x + width, y + height }, { x, y + height } }
  end
  local world = sq.world { box = { 20, 20 } }
  local said, cells = reader.warnings(world.place, world, {
    outlines = { box(2, 2, 1, 1), box(1, 1, 4, 4), box(7, 1, 6, 0.05), box(1, 7, 4, 4), box(1, 7, 4, 4) },
    tag = function(i) return i end,
  })
  assert(#cells == 2 and cells[1].tag == 2 and cells[2].tag == 4)
  has(said, "3 of 5", "outline 1 (inside another); outline 3 (too thin", "outline 5 (overlaps")
  t.fails(function()
    world:place { outlines = { box(9, 9, 2, 2), box(13, 9, 2, 2) }, tag = function(i) return i == 1 and i end }
  end, "tag(2)")
  t.equal(world.cell_count, 2)
end)

t.test("seeded tissues that the picture's edge cuts are placed, and run", function()
  for seed = 1, 3 do
    local world = sq.world { box = { 12, 12 }, drag = 1 }
    world:enclose()
    local _, outlines = read(("tissue%d.png"):format(seed))
    local _, cells = reader.warnings(world.place, world, { outlines = outlines, scale = 0.1, flip = true })
    local covered = 0
    for _, cell in ipairs(cells) do
      covered = covered + cell.area + cell.perimeter * cell.thickness / 2
    end
    assert(covered > 0.88 * 144 and covered < 144 and #world:contacts() == 0, covered)
    world:run { steps = 20 }
  end
end)
