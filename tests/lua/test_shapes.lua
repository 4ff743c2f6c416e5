local sq = require "squishy"
local t = require "harness"

local function edge_lengths(shape)
  local points, lengths = shape:vertices(), {}
  for i, point in ipairs(points) do
    lengths[i] = t.distance(point, points[i % #points + 1])
  end
  return lengths
end

local function assert_equal_edges(shape, n)
  local lengths = edge_lengths(shape)
  t.equal(#lengths, n)
  t.close(math.min(table.unpack(lengths)), math.max(table.unpack(lengths)), 1e-10)
end

local function lone(shape, material)
  local world = sq.world { box = { 10, 10 }, drag = 2 }
  return world:add_cell { shape = shape, material = material, at = { 5, 5 }, angle = 0.3 }, world
end

t.test("ellipses have equal edges with their vertices on the curve", function()
  for _, n in ipairs { 4, 7, 12, 32, 33, 100, 4096 } do
    for _, axes in ipairs { { 1, 0.7 }, { 1, 1 }, { 0.2, 3 }, { 5e-6, 1e-6 } } do
      local shape = sq.shapes.ellipse { a = axes[1], b = axes[2], n = n }
      assert_equal_edges(shape, n)
      for _, point in ipairs(shape:vertices()) do
        t.near((point[1] / axes[1]) ^ 2 + (point[2] / axes[2]) ^ 2, 1, 1e-12)
      end
    end
  end
end)

t.test("seeded wavy curves, unevenly parametrised and either way round, get equal edges", function()
  math.randomseed(3)
  for _ = 1, 60 do
    local lobes, depth, n, way =
      math.random(2, 7), 0.45 * math.random(), math.random(24, 90), math.random(0, 1) * 2 - 1
    local function fn(u)
      assert(u >= 0 and u < 1)
      local angle = way * 2 * math.pi * u * u
      local radius = 1 + depth * math.cos(lobes * angle)
      return 3 + radius * math.cos(angle), radius * math.sin(angle)
    end
    local shape = sq.shapes.curve { fn = fn, n = n }
    assert_equal_edges(shape, n)
    assert(shape.area > 2.5)
  end
end)

t.test("outlines with corners, repeats and pixel steps get equal edges", function()
  local ell = { { 0, 0 }, { 4, 0 }, { 4, 0 }, { 4, 1 }, { 1, 1 }, { 1, 3 }, { 0, 3 }, { 0, 0 } }
  local pixels = {}
  for i = 1, 400 do
    pixels[i] = { math.floor(30 * math.cos(i * math.pi / 200)), math.floor(18 * math.sin(i * math.pi / 200)) }
  end
  for n = 12, 70 do
    assert_equal_edges(sq.shapes.outline { points = ell, n = n }, n)
    local shape = sq.shapes.outline { points = pixels, n = n }
    assert_equal_edges(shape, n)
    t.close(shape.area, math.pi * 30 * 18, 0.08)
  end
end)

t.test("rectangles and stars keep their corners", function()
  local box = sq.shapes.rectangle { width = 2, height = 1, n = 24 }
  assert_equal_edges(box, 24)
  t.near(box.area, 2, 1e-14)
  t.near(sq.shapes.rectangle({ width = 5, height = 0.1, n = 32 }).area, 0.5, 1e-14)
  local star = sq.shapes.star { points = 5, outer = 2, inner = 1, n = 40 }
  assert_equal_edges(star, 40)
  t.near(star.area, 10 * math.sin(math.pi / 5), 1e-13)
  t.fails(function() sq.shapes.star { points = 5, outer = 2, inner = 1, n = 32 } end, "n = 30")
  t.fails(function() sq.shapes.rectangle { width = 1, height = 1, n = 30 } end, "n = 32")
  t.fails(function() sq.shapes.rectangle { width = 2, height = 1, n = 3 } end, "n = 4")
end)

t.test("an asphericity lowers the rest area", function()
  local shape = sq.shapes.regular { n = 12, asphericity = 1.2 }
  local cell, world = lone(shape, sq.material { k_edge = 10, k_area = 1 })
  t.near(cell.rest_area, 144 / (4 * math.pi * 1.2), 1e-13)
  t.rumple(cell, 0.05)
  world:minimize()
  t.near(cell.asphericity, 1.2, 1e-7)
  t.fails(function() lone(shape, sq.material { k_edge = 1 }) end, "k_area")
  t.fails(function() sq.shapes.regular { n = 12, asphericity = 1.01 } end, "at least 1.0234")
end)

t.test("a polygon keeps its points, reversed if they run clockwise", function()
  local points =
    sq.world({ box = { 1, 1 } }):add_cell({ shape = sq.shapes.polygon { { 0, 0 }, { 0, 3 }, { 3, 0 } } }):vertices()
  for i, expected in ipairs { { 3, 0 }, { 0, 3 }, { 0, 0 } } do
    t.near(t.distance(points[i], expected), 0, 1e-15)
  end
end)

t.test("bad outlines are refused", function()
  local bow = { { 0, 0 }, { 2, 2 }, { 2, 0 }, { 0, 3 } }
  t.fails(function() sq.shapes.polygon(bow) end, "crosses itself")
  t.fails(function() sq.shapes.outline { points = bow } end, "cross", "itself")
  t.fails(function() sq.shapes.polygon { { 0, 0 }, { 1, 1 }, { 2, 2 } } end, "no area")
  t.fails(function() sq.shapes.polygon { { 0, 0 }, { 1, 0 }, { 1, 0 }, { 0, 1 } } end, "points 2 and 3")
  t.fails(function() sq.shapes.polygon { { 0, 0 }, { 1, 0 / 0 }, { 0, 1 } } end, "item 2", "NaN")
  t.fails(function()
    sq.shapes.curve { fn = function() return 1, 1 end }
  end, "equal edges")
  t.fails(function()
    sq.shapes.curve { fn = function(u) return u end }
  end, "two finite numbers")
end)

t.test("a shell's constants follow from its cell, and follow its scale", function()
  local shell = sq.shell { young = 50, width = 0.1, depth = 3, density = 2, bulk = 7 }
  local cell = lone(sq.shapes.circle { radius = 1, n = 20 }, shell)
  cell:scale(2)
  local edge, width = 4 * math.sin(math.pi / 20), 0.2
  t.close(cell.k_edge, 50 * width * 3 / edge, 1e-14)
  t.close(cell.k_bend, 50 * width ^ 3 * 3 / (12 * edge), 1e-14)
  t.close(cell.mass, 2 * width * edge * 3, 1e-14)
  t.close(cell.k_area, 7 * 3 / cell.area, 1e-13)
  t.equal(cell.thickness, width)
  t.equal(cell.k_contact, cell.k_edge)
  local plain, world =
    lone(sq.shapes.regular { n = 9, edge = 0.5 }, sq.material { k_edge = 3, k_bend = 2, k_area = 1 })
  world:scale_cells(3)
  t.equal(plain.k_bend + plain.k_area + plain.mass, 4)
  t.near(plain.thickness, 1.5, 1e-14)
  t.near(world:energy().total, 0, 1e-24)
end)

for name, shape in pairs {
  square = sq.shapes.rectangle { width = 2, height = 2, n = 32 },
  star = sq.shapes.star { points = 5, outer = 1.5, inner = 0.6, n = 40 },
} do
  t.test("a " .. name .. " keeps its shape at rest and regains it after a dent", function()
    local cell, world = lone(shape)
    local rest = cell:vertices()
    local function misfit()
      local now, worst = cell:vertices(), 0
      for i = 1, #rest do
        for j = 1, i do
          worst = math.max(worst, math.abs(t.distance(now[i], now[j]) - t.distance(rest[i], rest[j])))
        end
      end
      return worst
    end
    world:run { duration = 1 }
    t.near(misfit(), 0, 1e-12)
    local far = cell.n // 2 + 1
    local dx, dy = rest[far][1] - rest[1][1], rest[far][2] - rest[1][2]
    cell:set_force(3 * dx, 3 * dy, 1)
    cell:set_force(-3 * dx, -3 * dy, far)
    world:run { duration = 1 }
    assert(misfit() > 0.1)
    cell:set_force(0, 0)
    world:run { duration = 20 }
    t.near(misfit(), 0, 1e-6)
  end)
end
