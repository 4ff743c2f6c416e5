-- sq.read.drawing, against what ezdxf and librsvg make of the same files.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

shell.must { reader.python, sq.here "../write_drawings.py", sq.out "." }

local function points_of(wall)
  local points, angles = wall.points, wall.angles or { 0, 2 * math.pi }
  for k = 0, points and -1 or 200 do
    local angle = angles[1] + (angles[2] - angles[1]) * k / 200
    points = points or {}
    points[k + 1] = { wall.center[1] + wall.radius * math.cos(angle), wall.center[2] + wall.radius * math.sin(angle) }
  end
  points = table.move(points, 1, #points, 1, {})
  points[#points + 1] = wall.closed and points[1] or nil
  return points
end

local function lines_of(walls)
  local world, lines = sq.world { box = { 1, 1 } }, {}
  for i, wall in ipairs(walls) do
    world:add_wall(wall)
    lines[i] = points_of(wall)
  end
  return lines
end

-- The furthest that a point of the first lines is from the second.
local function furthest(first, second)
  local most = 0
  for _, line in ipairs(first) do
    for k = 1, #line, 3 do
      local x, y, least = line[k][1], line[k][2], math.huge
      for _, other in ipairs(second) do
        for i = 2, #other do
          local p, q = other[i - 1], other[i]
          local dx, dy = q[1] - p[1], q[2] - p[2]
          local part = math.min(math.max(((x - p[1]) * dx + (y - p[2]) * dy) / (dx * dx + dy * dy + 1e-300), 0), 1)
          least = math.min(least, (p[1] + part * dx - x) ^ 2 + (p[2] + part * dy - y) ^ 2)
        end
      end
      most = math.max(most, least)
    end
  end
  return math.sqrt(most)
end

local function is_in_solid(walls, x, y)
  for _, wall in ipairs(walls) do
    local inside, points = wall.solid and wall.radius and t.distance(wall.center, { x, y }) < wall.radius, wall.points
    for i, p in ipairs(wall.solid and points or {}) do
      local q = points[i % #points + 1]
      if (p[2] > y) ~= (q[2] > y) and x < p[1] + (y - p[2]) * (q[1] - p[1]) / (q[2] - p[2]) then
        inside = not inside
      end
    end
    if inside then
      return true
    end
  end
  return false
end

for _, name in ipairs { "old", "new", "hatches" } do
  t.test(name .. ".dxf has the curves that ezdxf finds in it", function()
    local expected = {}
    for line in t.read(sq.out(name .. ".txt")):gmatch "[^\n]+" do
      expected[#expected + 1] = {}
      for x, y in line:gmatch "(%S+) (%S+)" do
        table.insert(expected[#expected], { tonumber(x), tonumber(y) })
      end
    end
    local lines = lines_of(sq.read.drawing(sq.out(name .. ".dxf")))
    t.equal(#lines, #expected)
    t.near(furthest(lines, expected), 0, 0.005)
    t.near(furthest(expected, lines), 0, 0.005)
  end)
end

t.test("a hatch is solid but for its holes, and its own outline is not a second wall", function()
  local walls = sq.read.drawing(sq.out "chip.dxf", { layer = "pdms", scale = 2 })
  t.equal(#walls, 2)
  t.near(walls[2].radius, 1, 1e-12)
  local world = sq.world { box = { 20, 12 } }
  for _, wall in ipairs(walls) do
    world:add_wall(wall)
  end
  local wet = 0
  for _, row in ipairs(world:set_fluid({ viscosity = 1, spacing = 0.1 }):grid().solid) do
    wet = wet + (#row - t.sum(row)) / 100
  end
  t.close(wet, 4 * (12 + 3) - math.pi, 0.003)
  for _, cell in ipairs(world:fill { count = 12, shape = sq.shapes.circle { radius = 0.4, n = 8 } }) do
    assert(not is_in_solid(walls, cell:center()))
  end
end)

t.test("touching pieces make one wall, whatever their order and direction", function()
  local walls = sq.read.drawing(sq.out "chip.dxf", { layer = { "Guide", "Wide", "Fit" } })
  t.equal(#walls, 3)
  assert(walls[1].closed and not walls[1].solid and #walls[1].points == 98)
  assert(is_in_solid(walls, 4.99, 8.19) and not is_in_solid(walls, 5.01, 8))
  for _, p in ipairs(walls[2].closed and walls[2].points) do
    t.near(t.distance(p, { 0, 12 }), 1, 5e-4)
  end
end)

t.test("what is left out is named", function()
  t.write("read.lua", 'for _, name in ipairs { "old", "chip" } do require("squishy").read.drawing(name .. ".dxf") end')
  local _, errors = t.command(0, { "read.lua", "--out", "read" })
  assert(
    errors:find "left out TEXT at row %d+ %(no outline%)" and errors:find "LINE at row %d+ %(on a layer that is off%)"
  )
  t.equal(#sq.read.drawing(sq.out "chip.dxf", { layer = "Notes" }), 1)
  t.fails(function() sq.read.drawing(sq.out "chip.dxf", { layer = "Gide" }) end, "nothing on a layer 'Gide'", "Guide")
end)

local PAGE = [=[
<?xml version="1.0"?>
<!DOCTYPE svg [ <!ENTITY hollow "fill:none"> ]>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
  xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" width="60mm" height="40mm" viewBox="-10 5 60 40">
<style><![CDATA[ /* .a { fill: red } */ .a, #b { fill: none } rect.a { fill: blue } ]]></style>
<defs><path id="drop" d="M0-2c2 0 2.5 3 0 4s-3-2 0-4z"/>
  <symbol id="tile" viewBox="0 0 2 1"><rect width="2" height="1" rx=".4"/></symbol></defs>
<g inkscape:label="Posts" id="layer1" transform="translate(1,2) rotate(10 5 5)">
  <circle cx="-3" cy="9" r="3"/><ellipse cx="5" cy="9" rx="3" ry="1.5" transform="skewX(10)"/>
  <use xlink:href="#drop" x="6" y="5" transform="scale(2 1.5)"/><use href="#tile" x="20" y="2" width="8" height="8"/>
</g>
<!-- <circle r="40"/> -->
<path d="M-8 20h10v10h-10zm2 2v6h6v-6zM-4 24h2v2h-2z"/>
<path d="M4 20h10v10h-10zm2 2h2v2h-2zm4 1h2v4h-2z" fill-rule="evenodd"/>
<path d="M16 20h8v8h-8zm2 2h2v2h-2z"/>
<path d="M28 22a4 2 30 1120 0Q44 32 38 28T30 29A1 1 0 0 0 28 22" fill="#123"/>
<polygon points="-8,33 0,34 -5,43"/><rect class="a" x="10%" y="35" width="0.2cm" height="6"/>
<circle class="a" cx="20" cy="38" r="4"/><circle id="b" cx="30" cy="38" r="4"/>
<circle style="&hollow;" cx="40" cy="38" r="4"/>
<g display="none"><rect x="-10" y="5" width="60" height="40"/></g>
<svg x="36" y="6" width="12" height="6" viewBox="0 0 1 1" preserveAspectRatio="xMaxYMid">
<circle cx=".5" cy=".5" r=".5"/></svg>
</svg>]=]

t.test("an SVG file is solid just where librsvg paints it, with y up from the page's corner", function()
  local path = t.write("page.svg", PAGE)
  local walls, y, painted = sq.read.drawing(path), 40, 0
  t.equal(#lines_of(walls), 12)
  for row in shell.must({ reader.python, sq.here "../read_drawing.py", path, 120 }):gmatch "%S+" do
    for column, pixel in row:gmatch "()([01])" do
      local x = (column - 0.5) / 2
      assert(is_in_solid(walls, x, y - 0.25) == (pixel == "1"), ("at %g, %g"):format(x, y - 0.25))
      painted = painted + tonumber(pixel)
    end
    y = y - 0.5
  end
  assert(painted > 1500)
  t.equal(#sq.read.drawing(path, { layer = "posts" }), 3) -- two of the four overlap
end)

local function svg(body) return t.write("a.svg", '<svg viewBox="0 0 10 10">\n' .. body .. "</svg>") end

t.test("SVG's lines are joined, its arcs are exact, and an open outline is not filled unasked", function()
  local walls =
    sq.read.drawing(svg '<line x2="1"/><polyline points="2 1 1 1 1.000001 0"/><path d="M5 5a2 2 0 0 1 2 2"/>')
  t.equal(#walls, 2)
  assert(#walls[1].points == 4 and not walls[1].closed and walls[1].points[1][2] == 10)
  t.near(t.distance(walls[2].center, { 5, 3 }) + t.distance(walls[2].angles, { 0, math.pi / 2 }), 0, 1e-9)
end)

t.test("an outline that goes there and back, or has points a hair apart, still makes a wall", function()
  local walls = sq.read.drawing(svg '<path d="M1 1H3H2z"/><polyline points="0,10 1e-14,10 4,5 6,6"/>')
  t.equal(#lines_of(walls)[1] + #walls[2].points, 5)
end)

t.test("a file that is saved another way reads the same", function()
  local text = t.read(sq.out "hatches.dxf")
  local expected = lines_of(sq.read.drawing(sq.out "hatches.dxf"))
  local commas = text:gsub("(%d)%.(%d)", "%1,%2")
  for _, other in ipairs { "\u{FEFF}" .. text:gsub("\n", "\r\n"), "\n" .. text:lower(), commas } do
    t.near(furthest(lines_of(sq.read.drawing(t.write("other.DXF", other))), expected), 0, 1e-12)
  end
end)

t.test("a broken drawing is refused with its row, and one that unfolds without end at once", function()
  local function fails(path, ...)
    t.fails(function() sq.read.drawing(path) end, ...)
  end
  local text = t.read(sq.out "old.dxf")
  fails(t.write("a.dxf", text:sub(1, #text // 2):match "^(.*\n)"), "cut short")
  fails(t.write("a.dxf", "0\nSECTION\n2\nENTITIES\n0\nCIRCLE\n10\n1\n20\nnan\n40\n1\n0\nENDSEC\n"), "row 10", "CIRCLE")
  fails(t.write("a.dxf", "AutoCAD Binary DXF\r\n\26\0"), "binary DXF", "ASCII")
  fails(t.write("a.dxf", ""), "empty")
  fails(svg '<path d="M0 0 L1"/>', "row 2", "'L' needs 2 numbers")
  fails(svg '<rect width="1em" height="1"/>', "'width' must be a length")
  fails(svg '<g transform="spin(3)"/>', "'transform'")
  fails(svg "<g><text>A</text>", "closes no open tag")
  fails(svg "<text>A</text>", "nothing that can be a wall: <text> at row 2")
  fails(svg '<g id="a"><use href="#a"/></g>', "holds itself")
  fails(svg(("<g>"):rep(1e4) .. ("</g>"):rep(1e4)), "over 100 deep")
  local bomb = '<circle id="0" r="1"/>'
  for k = 1, 30 do
    bomb = bomb .. ('<g id="%d">%s</g>'):format(k, ('<use href="#%d"/>'):format(k - 1):rep(9))
  end
  fails(svg(bomb), "over 500000 shapes")
end)

t.test("a damaged drawing gives walls or a message", function()
  math.randomseed(1)
  local dxf = t.read(sq.out "new.dxf"):match "\n(  0\nSECTION\n  2\nBLOCKS.-ENTITIES.-ENDSEC\n)"
  local script = { 'local sq = require "squishy"' }
  for k = 1, 150 do
    local text = k % 2 == 0 and PAGE or dxf
    for _ = 1, 3 do
      local at, word =
        text:find("%d", math.random(#text)) or 1, ({ "0", "", "-", "9e59", "e-300", "00000" })[math.random(6)]
      text = text:sub(1, at - 1) .. word .. text:sub(at + math.random(0, 1))
    end
    script[#script + 1] = ("print(select(2, pcall(function() assert(sq.read.drawing %q) end)))"):format(
      t.write(k .. ".txt", text)
    )
  end
  t.write("damaged.lua", table.concat(script, "\n"))
  for line in t.command(0, { "damaged.lua", "--out", "read", "--quiet" }):gmatch "[^\n]+" do
    assert(line:find "sq.read.drawing: cannot read", line)
  end
end)

t.test("the origin is a point of the drawing, in its units", function()
  local path = svg '<circle cx="10" cy="8" r="2"/><line x1="1" x2="3"/>'
  local plain, moved = sq.read.drawing(path, { scale = 2 }), sq.read.drawing(path, { scale = 2, origin = { 5, -1 } })
  for i, wall in ipairs(moved) do
    local now, before = wall.center or wall.points[2], plain[i].center or plain[i].points[2]
    t.near(t.distance(now, { before[1] - 10, before[2] + 2 }), 0, 1e-12)
  end
end)
