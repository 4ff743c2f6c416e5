-- The regions of drawings: by area against librsvg and ezdxf, and by the flows through them.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local COUNT = 12 -- of each kind

local function svg(body) return t.write("a.svg", '<svg viewBox="0 0 12 4">\n' .. body .. "</svg>") end

-- From codes and values between spaces.
local function dxf(entities, others)
  local words = (others or "") .. " 0 SECTION 2 ENTITIES " .. entities .. " 0 ENDSEC 0 EOF"
  return t.write("a.dxf", (words:gsub("^ ", ""):gsub("%s+", "\n")))
end

local function polyline(head, ...)
  return (" 0 LWPOLYLINE %s" .. (" 10 %.17g 20 %.17g"):rep(select("#", ...) // 2)):format(head, ...)
end

local function box(x0, y0, x1, y1) return polyline("70 1", x0, y0, x1, y0, x1, y1, x0, y1) end

local has_geos, why_not = pcall(sq.read.drawing, svg '<rect width="1" height="1"/>')
if not has_geos then
  t.test("without GEOS, a fill says what is missing, and lines are read", function()
    assert(why_not:find "without GEOS.*make deps", why_not)
    t.equal(#sq.read.drawing(dxf(box(0, 0, 1, 1))), 1)
  end)
  return
end

local function area_of(walls)
  local sum = 0
  for _, wall in ipairs(walls) do
    local own, points = wall.radius and math.pi * wall.radius ^ 2 or 0, wall.points or {}
    for i, p in ipairs(points) do
      local q = points[i % #points + 1]
      own = own + (p[1] * q[2] - p[2] * q[1]) / 2
    end
    sum = sum + (wall.solid and math.abs(own) or 0)
  end
  return sum
end

local function world_of(walls, options)
  local world = sq.world(options or { box = { 12, 4 } })
  for _, wall in ipairs(walls) do
    world:add_wall(wall)
  end
  return world
end

local function flux(walls)
  local fluid =
    world_of(walls):set_fluid { viscosity = 1, spacing = 0.2, left = { pressure = 10 }, right = { pressure = 0 } }
  fluid:settle()
  return fluid:flux({ 2, 1 }, { 2, 3 })
end

local POISEUILLE = 10 / 12 * 2 ^ 3 / 12

reader.script("paint_drawings", sq.out ".", COUNT)

-- The engine's own idea of what is solid, pixel by pixel, and the area.
local function compare(name, options)
  local walls, grey = sq.read.drawing(sq.out(name), options), t.read(sq.out(name .. ".grey"))
  local solid = world_of(walls, { box = { 24, 24 } }):set_fluid({ viscosity = 1, spacing = 0.1 }):grid().solid
  local ink, edges, wrong, inked = 0, 0, 0, options and options.mask and 0 or 1
  for row = 1, 240 do
    for column, level in ipairs { grey:byte(240 * (240 - row) + 1, 240 * (241 - row)) } do
      ink, edges = ink + (255 - level) / 25500, edges + (level % 255 > 0 and 0.01 or 0)
      wrong = wrong + (level % 255 == 0 and (solid[row][column] == inked) ~= (level == 0) and 1 or 0)
    end
  end
  assert(wrong == 0, ("%s differs in %d pixels"):format(name, wrong))
  local area = inked == 1 and area_of(walls) or 24 * 24 - area_of(walls)
  assert(math.abs(area - ink) <= 0.25 * edges + 1e-6, ("%s: an area of %g for %g"):format(name, area, ink))
end

t.test("seeded SVG files are solid just where librsvg paints them", function()
  for seed = 1, COUNT do
    compare(seed .. ".svg")
  end
end)

t.test("seeded DXF files are solid just where ezdxf has hatches and wide lines", function()
  for seed = 1, COUNT do
    compare(seed .. ".dxf", { origin = { -6, -6 } })
  end
end)

t.test("seeded masks are open just within their closed shapes", function()
  for seed = 1, COUNT do
    compare(seed .. "-mask.dxf", { origin = { -6, -6 }, mask = true, posts = false, region = { 0, 0, 24, 24 } })
  end
end)

t.test("a channel that reaches or passes the edge of a block carries Poiseuille's flux", function()
  for _, body in ipairs {
    '<path fill-rule="evenodd" d="M0 0H12V4H0Z M0 1H12V3H0Z"/>',
    '<path fill-rule="evenodd" d="M0 0H12V4H0Z M-1 1H13V3H-1Z"/>',
    '<rect width="12" height="4" fill="gray"/><path d="M0 2H12" stroke="#fff" stroke-width="2"/>',
    '<rect width="12" height="4" fill="white"/><rect width="12" height="1"/><rect y="3" width="12" height="1"/>',
  } do
    local walls = sq.read.drawing(svg(body))
    t.equal(#walls, 2)
    t.close(flux(walls), POISEUILLE, 0.02)
  end
end)

t.test("the pieces of a mask make one channel, however they are drawn", function()
  local lines = ""
  for _, ends in ipairs { "-1 1 13 1", "6 1 6 3", "13 3 13 1", "6 3 13 3", "-1 3 -1 1", "-1 3 6 3" } do
    lines = lines .. ends:gsub("(%S+) (%S+) (%S+) (%S+)", " 0 LINE 10 %1 20 %2 11 %3 21 %4")
  end
  for _, entities in ipairs {
    box(-1, 1, 6, 3) .. box(6, 1, 13, 3),
    box(-1, 1, 6, 3) .. box(6.00001, 1, 13, 3),
    box(-1, 1, 7, 3) .. polyline("43 2", 5, 2, 13, 2),
    lines,
  } do
    t.close(flux(sq.read.drawing(dxf(entities), { mask = true })), POISEUILLE, 0.02)
  end
  local banks = sq.read.drawing(dxf(box(0, 1, 12, 3)), { mask = true, region = { 0, 0, 12, 4 } })
  t.equal(#banks, 2)
  t.close(flux(banks), POISEUILLE, 0.02)
  t.fails(function() sq.read.drawing(dxf(lines), { region = { 0, 0, 1, 1 } }) end, "'region' goes with mask = true")
  t.fails(function() sq.read.drawing(dxf(lines), { mask = true, region = { 0, 5, 1, 6 } }) end, "none of its channel")
  t.fails(function() sq.read.drawing(dxf(polyline("", 0, 0, 1, 0, 1, 1)), { mask = true }) end, "row 6 (not closed)")
end)

t.test("a shape inside a mask's channel is a post, with a warning until that is asked for", function()
  local path = dxf(box(-1, 1, 6, 3) .. box(6, 1, 13, 3) .. " 0 CIRCLE 10 6 20 2 40 0.5 0 CIRCLE 10 6 20 2 40 0.2")
  local function read(posts)
    local said, walls = reader.warnings(sq.read.drawing, path, { mask = true, posts = posts, region = { 0, 0, 12, 4 } })
    return area_of(walls) - 24, said
  end
  local area, said = read()
  t.close(area, math.pi * 0.21, 1e-3)
  assert(said:find "2 of its shapes .* posts = true" and select(2, read(true)) == "")
  t.near(read(false), 0, 1e-12)
  local post = sq.read.drawing(dxf(box(-1, 1, 13, 3) .. " 0 CIRCLE 10 6 20 2 40 0.5"), { mask = true, posts = true })[1]
  assert(post.solid and post.radius == 0.5 and post.center[1] == 6)
end)

t.test("a shape inside a filled channel is a post too, but a tile in its middle is not", function()
  local function read(shapes, posts)
    local path = t.write("filled.svg", '<svg viewBox="0 0 9 5">' .. shapes .. "</svg>")
    local said, walls = reader.warnings(sq.read.drawing, path, { mask = true, posts = posts, region = { 0, 0, 9, 5 } })
    return #walls, said
  end
  local channel, tiles = '<rect y="1" width="5" height="3"/><rect x="5" y="1" width="4" height="3"/>', ""
  for _, paint in ipairs { "", 'fill="red"', 'fill="none" stroke="black"' } do
    local post = channel .. '<circle cx="5" cy="2.5" r="0.5" ' .. paint .. "/>"
    assert(read(post, true) == 3 and read(post, false) == 2 and select(2, read(post)):find "taken as posts")
  end
  for k = 0, 8 do
    tiles = tiles .. ('<rect x="%d" y="%d" width="3" height="1" stroke="black"/>'):format(k % 3 * 3, 1 + k // 3)
  end
  t.equal(read(tiles, true), 2)
end)

t.test("the slit by which an outline reaches its posts is no wall, but a fin is", function()
  local wanted = flux(sq.read.drawing(dxf(box(-1, 1, 13, 3) .. box(4, 1.6, 4.6, 2.2) .. box(7, 1.6, 7.6, 2.2))))
  local slit = polyline("70 1", -1, 1, -1, 2.2, 4, 2.2, 4, 1.6, 4.6, 1.6, 4.6, 2.2, 7, 2.2, 7, 1.6, 7.6, 1.6, 7.6, 2.2,
    -1, 2.2, -1, 3, 13, 3, 13, 1)
  t.close(flux(sq.read.drawing(dxf(slit))), wanted, 1e-3)
  t.close(flux(sq.read.drawing(dxf(slit), { mask = true })), wanted, 1e-3)
  local filled =
    sq.read.drawing(svg '<path fill-rule="evenodd" d="M-1 1H13V3H-1Z M4 1.8h.6v.6h-.6z M7 1.8h.6v.6h-.6z"/>')
  filled[1].solid = false
  t.close(flux(filled), wanted, 1e-3)
  local fin = polyline("70 1", -1, 1, 6, 1, 6, 2.5, 6, 1, 13, 1, 13, 3, 6, 3.01, -1, 3)
  assert(flux(sq.read.drawing(dxf(fin))) < POISEUILLE / 2)
end)

t.test("shapes that only look alike are all read, and one that is drawn twice once", function()
  local bars = polyline("70 1", 1, 0, 10, 9, 9, 10, 0, 1) .. polyline("70 1", 9, 0, 10, 1, 1, 10, 0, 9)
  t.equal(#sq.read.drawing(dxf(bars .. polyline("70 1", 10, 1, 9, 0, 0, 9, 1, 10))), 2)
  local wafer = " 0 CIRCLE 10 0 20 0 40 50000"
  for k = 1, 10 do
    wafer = wafer .. box(0, 4 * k, 20000, 4 * k + 2)
  end
  t.equal(#sq.read.drawing(dxf(wafer)), 11)
  t.equal(#sq.read.drawing(dxf(wafer), { mask = true, posts = true }), 11)
end)

t.test("what a viewer does not show is no wall", function()
  local hidden = ""
  for _, looks in ipairs { 'opacity="0%"', 'fill="none"', 'fill="#0000"', 'fill="rgba(9, 9, 9, 0)"',
    'fill="hsl(9 9% 100%)"', 'fill="none" stroke="red" stroke-width="0"',
    'color="white" fill="currentColor"', 'transform="translate(-9)"' } do
    hidden = hidden .. ('<rect x="5" y="1" width="1" height="1" %s/>\n'):format(looks)
  end
  local said, walls = reader.warnings(sq.read.drawing, svg(hidden .. '<rect width="1" height="1"/>'))
  assert(#walls == 1 and said:find "row 2 %(hidden%).*%(not painted%).*%(white%).*row 9 %(off the page%)", said)
  local veiled = svg '<rect width="2" height="1"/><rect width="1" height="1" fill="white" opacity=".5"/>'
  t.equal(area_of(sq.read.drawing(veiled)), 2)
end)

t.test("lines are cut by clips and by white shapes", function()
  local line = '<path d="M0 2H12" stroke="black"/>'
  local walls =
    sq.read.drawing(svg('<svg width="9" height="4">' .. line .. '</svg><circle cx="5" cy="2" r="1" fill="#fff"/>'))
  t.equal(#walls, 2)
  t.near(t.distance(table.unpack(walls[1].points)) + t.distance(table.unpack(walls[2].points)), 4 + 3, 1e-3)
  t.equal(#sq.read.drawing(svg(line .. '<rect x="1" width="2" height="2" fill="white"/>')), 1)
end)

t.test("CSS moves a shape as a browser does, or is refused", function()
  local function corner(looks)
    return sq.read.drawing(svg(('<circle cx="4" cy="1" r="1" %s/>'):format(looks)))[1].center
  end
  for looks, wanted in pairs {
    ['transform="scale(9)" style="transform: translateX(25%) translate(0, 1.5pt)"'] = { 7, 1 },
    ['transform="rotate(90)" transform-origin="5 2"'] = { 6, 3 },
    ['style="rotate: 0.5turn; transform-origin: center"'] = { 8, 1 },
    ['style="transform: scaleY(-1) translateY(2px); transform-origin: bottom left; translate: 0 -3px"'] = { 4, 2 },
  } do
    t.near(t.distance(corner(looks), wanted), 0, 1e-12)
  end
  t.fails(function() corner 'style="transform: rotate(9deg); transform-box: fill-box"' end, "row 2", "'transform-box'")
  t.fails(function() corner 'style="transform: rotateX(9deg)"' end, "'transform' must be")
  t.fails(function() corner 'clip-path="inset(10%)"' end, "'clip-path'")
  t.fails(function() sq.read.drawing(svg '<clipPath id="c"><g clip-path="url(#c)"/></clipPath>') end, "holds itself")
end)

t.test("an insert is cut to its clip", function()
  local function read(filter)
    return sq.read.drawing(dxf(
      "0 INSERT 5 A0 360 A1 2 B 10 5 20 0 41 2 42 2",
      "0 SECTION 2 BLOCKS 0 BLOCK 2 B 0 SOLID 10 0 20 0 11 4 21 0 12 0 22 4 13 4 23 4 0 ENDBLK 0 ENDSEC "
        .. "0 SECTION 2 OBJECTS 0 DICTIONARY 5 A1 3 ACAD_FILTER 360 A2 0 DICTIONARY 5 A2 3 SPATIAL 360 A3 "
        .. "0 DICTIONARY 5 A4 3 ACAD_XREC_ROUNDTRIP 360 A5 0 XRECORD 5 A5 102 ACAD_INVERTEDCLIP_ROUNDTRIP "
        .. "0 SPATIAL_FILTER 5 A3 " .. filter
        .. (" .5 0 0 -2.5 0 .5 0 0 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1 0"):gsub(" ", " 40 ") .. " 0 ENDSEC"
    ))
  end
  t.near(area_of(read "10 0 20 -1 10 8 20 2 71 1"), 6, 1e-12)
  t.near(area_of(read "10 5 20 0 10 9 20 0 10 5 20 2"), 4, 1e-12)
  t.near(area_of(read "10 0 20 -1 10 8 20 2 71 0"), 64, 1e-12)
  t.fails(function() read "360 A4 10 0 20 -1 10 8 20 2" end, "INSERT", "inverted")
end)

t.test("a wide polyline has flat ends, and a doughnut is a ring or a disc", function()
  t.near(area_of(sq.read.drawing(dxf(polyline("43 2", 0, 2, 5, 2) .. polyline("43 2", 6, 2, 11, 2)))), 20, 1e-12)
  for width, area in pairs { [1] = 2 * math.pi, [2] = 4 * math.pi } do
    local ring = ("0 LWPOLYLINE 70 1 43 %d 10 -1 20 0 42 1 10 1 20 0 42 1"):format(width)
    t.close(area_of(sq.read.drawing(dxf(ring))), area, 2e-3)
  end
end)

t.test("a layer is found by its name in the file's code page", function()
  for _, case in ipairs {
    { "AC1015", "ANSI_1252", "Kan\228le", "Kanäle" },
    { "AC1009", "dos850", "Kan\132le", "Kanäle" },
    { "AC1018", "ANSI_936", "\205\168\181\192", "通道" },
    { "AC1015", "ANSI_1252", "\\U+901A\\U+9053", "通道" },
    { "AC1021", "ANSI_1252", "Kanäle", "Kanäle" },
  } do
    local header = ("0 SECTION 2 HEADER 9 $ACADVER 1 %s 9 $DWGCODEPAGE 3 %s 0 ENDSEC"):format(case[1], case[2])
    local path = dxf(("0 CIRCLE 8 %s 10 0 20 0 40 1 0 CIRCLE 10 5 20 0 40 2"):format(case[3]), header)
    t.equal(sq.read.drawing(path, { layer = case[4] })[1].radius, 1)
  end
end)
