local sq = require "squishy"
local t = require "harness"
local polygons = require "polygons"
local reader = require "reader"

local function lattice(spacing, shape, material, contact)
  local world = sq.world { box = { 4 * spacing, 2 * math.sqrt(3) * spacing }, periodic = "xy", contact = contact }
  for c = 0, 15 do
    world:add_cell {
      shape = shape,
      material = material,
      at = { (c % 4 + c // 4 % 2 / 2) * spacing, c // 4 * spacing * math.sqrt(3) / 2 },
    }
  end
  return world
end

local function distance_to(points, x, y)
  local least = math.huge
  for i, a in ipairs(points) do
    local b = points[i % #points + 1]
    local ex, ey, rx, ry = b[1] - a[1], b[2] - a[2], x - a[1], y - a[2]
    local u = math.max(0, math.min(1, (rx * ex + ry * ey) / (ex * ex + ey * ey)))
    least = math.min(least, (rx - u * ex) ^ 2 + (ry - u * ey) ^ 2)
  end
  return least
end

t.test("disks on a lattice have hexagons for regions", function()
  for _, region in ipairs(sq.analysis.voronoi(lattice(3, sq.shapes.circle { radius = 1, n = 48 }))) do
    t.close(region.area, 9 * math.sqrt(3) / 2, 1e-10)
    t.close(region.perimeter, 6 * 3 / math.sqrt(3), 1e-6)
    t.close(sq.shapes.polygon(region.outline).area, region.area, 1e-6)
    t.close(region.free_area, region.area - math.pi * 1.075 ^ 2, 0.005)
  end
end)

for _, case in ipairs { { "xy", 0 }, { "xy", 1.3 }, { "x", 0 }, { false, 0 }, { false, 0.1 } } do
  local periodic, shear = case[1] or nil, case[2]
  t.test(
    ("regions tile the box and match a grid of nearest outlines, periodic %s, shear %g"):format(periodic, shear),
    function()
      local world = sq.world { box = { 9, 8 }, periodic = periodic, seed = 5 }
      world:set_box(9, 8, shear)
      world:enclose()
      local kinds = {
        sq.shapes.star { points = 3, outer = 1.5, inner = 0.5, n = 6 },
        sq.shapes.rectangle { width = 2, height = 0.5, n = 4 },
        sq.shapes.circle { radius = 0.4, n = 7 },
      }
      world:fill { count = 6, shape = function(i) return kinds[i % 3 + 1] end, region = { 0.5, 0, 8.5, 8 } }
      local regions, sum, counts, outlines, SIDE = sq.analysis.voronoi(world), 0, {}, {}, 70
      for k, region in ipairs(regions) do
        sum, counts[k], outlines[k] = sum + region.area, 0, region.cell:vertices()
      end
      t.close(sum, 72, 1e-12)
      for point = 0, SIDE * SIDE - 1 do
        local y = (point // SIDE + math.random()) / SIDE * 8
        local x, least, nearest =
          (point % SIDE + math.random()) / SIDE * 9 + (periodic and 0 or shear * (y - 4)), math.huge, nil
        for row = periodic == "xy" and -1 or 0, periodic == "xy" and 1 or 0 do
          for column = periodic and -1 or 0, periodic and 1 or 0 do
            for k, outline in ipairs(outlines) do
              local distance = distance_to(outline, x + row * (shear * 8 % 9) + 9 * column, y + 8 * row)
              least, nearest = math.min(least, distance), distance < least and k or nearest
            end
          end
        end
        counts[nearest] = counts[nearest] + 1
      end
      for k, region in ipairs(regions) do
        t.near(region.area, 72 * counts[k] / SIDE ^ 2, 0.2)
      end
    end
  )
end

local function area_within(points)
  local sum, o = 0, points[1]
  for i, a in ipairs(points) do
    local b = points[i % #points + 1]
    sum = sum + (a[1] - o[1]) * (b[2] - o[2]) - (a[2] - o[2]) * (b[1] - o[1])
  end
  return sum / 2
end

local function random_shape()
  local size, kind = 10 ^ (math.random() - 0.7), math.random(3)
  return kind == 1 and sq.shapes.star { points = 5, outer = size, inner = (0.1 + math.random() / 2) * size, n = 20 }
    or kind == 2 and sq.shapes.rectangle { width = 2 * size, height = size / 2, n = 4 }
    or sq.shapes.circle { radius = size, n = math.random(3, 300) }
end

t.test("regions of mixed and concave cells tile any box, crowded or nearly empty", function()
  local thin = sq.material { k_edge = 1, k_bend = 1, k_contact = 1, thickness = 0.1 }
  for case = 0, 35 do
    local side, periodic = ({ 9, 40, 900 })[case % 3 + 1], ({ "xy", "x", "y" })[case % 4 + 1]
    local world, sum = sq.world { box = { side, side }, periodic = periodic }, 0
    world:set_box(side, side, periodic == "xy" and 4 * math.random() - 2 or 0)
    world:fill { count = math.random(20), shape = random_shape, material = thin, partial = true }
    local regions = sq.analysis.voronoi(world)
    for _, region in ipairs(regions) do
      sum = sum + region.area
      t.close(area_within(region.outline), region.area, 1e-8)
    end
    t.close(sum, side * side, 1e-12)
    -- By brute force, a point on a border is as near to no other outline as to its own.
    for _, region in ipairs(periodic and {} or regions) do
      local x, y = table.unpack(region.outline[math.random(#region.outline)])
      local own = math.sqrt(distance_to(region.cell:vertices(), x, y))
      for _, other in ipairs(regions) do
        local spacing = other.cell.perimeter / 128
        assert(distance_to(other.cell:vertices(), x, y) + spacing ^ 2 / 4 >= own ^ 2 * (1 - 1e-9))
      end
    end
  end
end)

t.test("squares that nearly touch, corner to corner, have squares for regions", function()
  for _, gap in ipairs { 1e-3, 0.5, 30 } do
    local side = 2 + gap
    local world = sq.world { box = { 3 * side, 3 * side }, periodic = "x" }
    for c = 0, 8 do
      local at = { (c % 3 + 0.5) * side, (c // 3 + 0.5) * side }
      world:add_cell { shape = sq.shapes.rectangle { width = 2, height = 2, n = 8 }, at = at }
    end
    for _, region in ipairs(sq.analysis.voronoi(world)) do
      t.close(region.area, side ^ 2, 1e-11)
      t.close(region.perimeter, 4 * side, 1e-11)
    end
  end
end)

t.test("the regions of a large world make their outlines when they are read", function()
  local world = sq.world { box = { 110, 110 }, periodic = "xy" }
  world:fill { count = 1100, shape = sq.shapes.circle { radius = 1, n = 16 } }
  collectgarbage()
  local before = collectgarbage "count"
  local regions = sq.analysis.voronoi(world)
  assert(collectgarbage "count" - before < 8 * #regions)
  world:cells()[1]:remove()
  t.close(area_within(regions[1].outline), regions[1].area, 1e-9)
  local copy = {}
  for name, value in pairs(regions[2]) do
    copy[name] = value
  end
  assert(copy.outline == regions[2].outline and copy.outline[1] and regions[3].outlines == nil)
  world.data.regions = { regions[4], regions[5] }
  local clone = world:clone()
  world.data.regions[3] = regions[6]
  world:save(sq.out "regions.sq")
  local saved = sq.load(sq.out "regions.sq").data.regions[3]
  t.close(area_within(saved.outline), regions[6].area, 1e-9)
  assert(saved.cell.id == regions[6].cell.id and clone.data.regions[1].cell == clone:cell(regions[4].cell.id))
end)

t.test("rattlers are removed again and again, and marked in pictures", function()
  local world, shape = sq.world { box = { 12, 6 } }, sq.shapes.circle { radius = 1, n = 36 }
  for _, at in ipairs {
    { 2, 2 },
    { 4.1, 2 },
    { 3.05, 2 + 1.05 * math.sqrt(3) },
    { 6.2, 2 },
    { 8.3, 2 },
    { 10.8, 4.5 },
  } do
    world:add_cell { shape = shape, at = at }
  end
  local z, rattlers = sq.analysis.coordination(world)
  t.equal(z, 2)
  t.equal(("%d: %d %d %d"):format(#rattlers, rattlers[1].id, rattlers[2].id, rattlers[3].id), "3: 4 5 6")
  world:snapshot(sq.out "marks.png", { width = 500, view = { 0, 0, 12, 6 }, rattlers = true, voronoi = true })
  local picture = reader.picture(sq.out "marks.png", "90,170", "258,170")
  assert(picture[1] == "56b4e9" and picture[2] < "40")
end)

t.test("friction is the slope of the force against the line of centres", function()
  local world, square = sq.world { box = { 9, 9 } }, sq.shapes.rectangle { width = 2, height = 2, n = 4 }
  world:add_cell { shape = square, at = { 2, 2 } }
  world:add_cell { shape = square, at = { 4.1, 2.7 } }
  t.close(sq.analysis.friction(world), 0.7 / 2.1, 1e-9)
end)

t.test("friction per disk: two pairs of disks whose sideways forces cancel", function()
  local world = sq.world { box = { 20, 20 }, contact = "rough" }
  local square = sq.shapes.rectangle { width = 1.2, height = 1.2, n = 4 }
  local material = sq.material { k_edge = 10, k_area = 1, thickness = 1 }
  -- The tip of one square lies between two disks of the other, 0.6 to each side and 0.7 ahead.
  world:add_cell { shape = square, at = { 5, 5 }, material = material }
  world:add_cell {
    shape = square,
    at = { 5 + 0.6 + 0.7 + 0.6 * math.sqrt(2), 5 },
    angle = math.pi / 4,
    material = material,
  }
  t.near(sq.analysis.friction(world), 0, 1e-9)
  t.close(sq.analysis.friction(world, { per = "disk" }), 0.6 / 0.7, 1e-9)
  local smooth = sq.world { box = { 9, 9 } }
  smooth:add_cell { shape = sq.shapes.regular { n = 6 }, at = { 4, 4 } }
  t.fails(function() sq.analysis.friction(smooth, { per = "disk" }) end, 'needs a world with contact = "rough"')
end)

t.test("friction per disk: every pair of disks in a periodic packing", function()
  for seed = 1, 3 do
    local world = sq.world { box = { 22, 22 }, periodic = "xy", contact = "rough", seed = seed }
    world:fill {
      count = 9,
      shape = sq.shapes.regular { n = 12, asphericity = 1.2 },
      material = sq.material { k_edge = 10, k_area = 1, thickness = 1 },
    }
    world:jam { pressure = 1e-3, step = 0.01 }
    local side, most = world:box(), 0
    for _, a in ipairs(world:cells()) do
      for _, b in ipairs(world:cells()) do
        local ax, ay = a:center()
        local bx, by = b:center()
        for _, p in ipairs(a == b and {} or a:vertices()) do
          for _, q in ipairs(b:vertices()) do
            local dx, dy = q[1] - p[1], q[2] - p[2]
            local sx, sy = side * ((dx / side + 0.5) // 1), side * ((dy / side + 0.5) // 1)
            if (dx - sx) ^ 2 + (dy - sy) ^ 2 < 1 then
              local angle = math.atan(dy - sy, dx - sx) - math.atan(by - sy - ay, bx - sx - ax)
              most = math.max(most, math.abs(math.tan(angle)))
            end
          end
        end
      end
    end
    t.close(sq.analysis.friction(world, { per = "disk" }), most, 1e-6)
  end
end)

t.test("friction per disk: one pair of disks that rub has the cells' whole force", function()
  local world = sq.world { box = { 20, 20 }, contact = "rough" }
  local shape = sq.shapes.polygon { { 2, 0 }, { 0, 2 }, { -2, 0 }, { 0, -2 } }
  local material = sq.material { k_edge = 10, k_area = 1, thickness = 1, friction = 0.5 }
  world:add_cell { shape = shape, at = { 5, 5 }, material = material }
  world:add_cell { shape = shape, at = { 9.8, 5.1 }, material = material, velocity = { 0, 1 } }
  world:run { duration = 0.03 }
  local mu = sq.analysis.friction(world)
  assert(mu > 0)
  t.close(sq.analysis.friction(world, { per = "disk" }), mu, 1e-9)
end)

t.test("the excess perimeter of a star is over that of its tips' polygon", function()
  local world, star = sq.world { box = { 9, 9 } }, sq.shapes.star { points = 5, outer = 2, inner = 1, n = 20 }
  world:add_cell { shape = star, at = { 2, 2 }, angle = 1 }
  world:add_cell { shape = sq.shapes.rectangle { width = 1, height = 2 }, at = { 7, 7 } }
  t.close(sq.analysis.excess_perimeter(world), (star.perimeter - 20 * math.sin(math.pi / 5)) / 2, 1e-12)
end)

t.test("k is recovered from gamma samples", function()
  for _, k in ipairs { 2, 3, 5 } do
    local areas = {}
    for i = 1, 40000 do
      areas[i] = 7
      for _ = 1, k do
        areas[i] = areas[i] - 0.3 * math.log(1 - math.random())
      end
    end
    t.close(sq.analysis.k_gamma(areas, 7), k, 0.04)
    table.sort(areas)
    t.close(sq.analysis.k_gamma(areas), (k - (areas[1] - 7) / 0.3) ^ 2 / k, 0.04)
  end
  t.fails(function() sq.analysis.k_gamma { 1, 1 } end, "all equal")
end)

-- Nearly rigid hexagons, face to face, are a triangular net of springs. Each is four vertices on an
-- edge, so K = 4 k_contact, and such a net has B = sqrt(3) K / 2 and G = sqrt(3) K / 4.
t.test("a hexagonal crystal has the moduli of a triangular net of springs", function()
  local stiff = sq.material { k_edge = 3e3, k_bend = 3e3, k_contact = 3 / 4, thickness = 0.5 }
  local world = lattice(math.sqrt(3) + 0.5 - 1e-3, sq.shapes.regular { n = 6 }, stiff)
  for _, cell in ipairs(world:cells()) do
    cell:rotate(math.pi / 6)
  end
  local B, G = sq.analysis.moduli(world)
  t.close(B, math.sqrt(3) * 3 / 2, 0.003)
  t.close(G, math.sqrt(3) * 3 / 4, 0.01)
end)

t.test(
  "a packing's moduli hold at half the strain and a tenth of the pressure, and no analysis leaves a trace",
  function()
    local world = polygons { cells = 16, seed = 2 }
    world:jam { pressure = 1e-5 }
    world.data.unsaveable = print
    local before = t.hash(world)
    local B, G = sq.analysis.moduli(world)
    for _, strain in ipairs { 1e-7, 5e-8 } do
      local other_B, other_G = sq.analysis.moduli(world, { strain = strain })
      t.close(other_B, B, 1e-3)
      t.close(other_G, G, 0.01)
    end
    for _, name in ipairs { "coordination", "friction", "excess_perimeter", "voronoi" } do
      sq.analysis[name](world)
    end
    t.equal(t.hash(world), before)
    world:jam { pressure = 1e-6 }
    local low_B, low_G = sq.analysis.moduli(world)
    t.close(low_B, B, 0.01)
    t.close(low_G, G, 0.15)
    assert(G > 0)
  end
)
