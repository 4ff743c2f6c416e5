-- cell:resample, and the material option `remesh`.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"

local SHELL = sq.shell { young = 500, width = 0.1, bulk = 50, damping = 3 }
local DROP = sq.droplet { tension = 1, thickness = 0.1, damping = 3 }

local function circle(radius, n) return sq.shapes.circle { radius = radius, n = n } end

local function edge_range(cell)
  local points, least, most = cell:vertices(), math.huge, 0
  for i = 1, cell.is_fiber and #points - 1 or #points do
    local length = t.distance(points[i], points[i % #points + 1])
    least, most = math.min(least, length), math.max(most, length)
  end
  return least, most
end

t.test("any outline keeps its mass, momenta, area and amounts, and the range of its levels", function()
  for seed = 1, 60 do
    math.randomseed(seed)
    local world, n = sq.world { box = { 9, 9 } }, math.random(12, 60)
    for _, on in ipairs { "vertex", "edge" } do
      world:add_property { name = "amount_" .. on, on = on, divide = "share" }
      world:add_property { name = "level_" .. on, on = on, default = 2 }
    end
    world:add_property { name = "kind", default = 7 }
    local cell = seed % 3 == 0 and world:add_fiber { points = { { 1, 1 }, { 4, 1 } }, n = n, material = SHELL }
      or world:add_cell { shape = sq.shapes.ellipse { a = 2, b = 1, n = n },
        material = seed % 3 == 1 and SHELL or DROP }
    t.rumple(cell, 0.01)
    local velocities, amounts = {}, {}
    for i = 1, n do
      velocities[i] = { math.random(), math.random() }
    end
    cell:set_velocities(velocities)
    for _, name in ipairs { "amount_vertex", "amount_edge", "level_vertex" } do
      for i = 1, #cell:get(name) do
        cell:set(name, math.random(), i)
      end
      amounts[name] = t.sum(cell:get(name))
    end
    local before, wanted = t.totals { cell }, math.random(12, 120)
    cell:resample(wanted)
    t.equal(cell.n, wanted)
    t.conserved(t.totals { cell }, before)
    t.close(t.sum(cell:get "amount_vertex"), amounts.amount_vertex, 1e-12)
    t.close(t.sum(cell:get "amount_edge"), amounts.amount_edge, 1e-12)
    local levels = cell:get "level_vertex"
    t.close(t.sum(levels) / wanted, amounts.level_vertex / n, 0.06)
    assert(math.min(table.unpack(levels)) >= 0 and math.max(table.unpack(levels)) <= 1)
    assert(cell:get("level_edge", 3) == 2 and cell:get "kind" == 7)
  end
end)

t.test("a shape at rest stays at rest, with its corners and its angle", function()
  for _, shape in ipairs {
    circle(1, 16),
    sq.shapes.ellipse { a = 2, b = 1, n = 30 },
    sq.shapes.rectangle { width = 2, height = 1, n = 24 },
    sq.shapes.star { points = 5, outer = 2, inner = 1, n = 40 },
  } do
    local world = sq.world { box = { 9, 9 } }
    local cell = world:add_cell { shape = shape, material = SHELL, angle = 0.7 }
    for _, n in ipairs { 71, 20, 50 } do
      cell:resample(n)
      t.near(world:energy().potential, 0, 1e-20)
      t.near(cell.angle, 0.7, 1e-12)
      t.close(cell.perimeter, shape.perimeter, (shape.n == 24 or shape.n == 40) and 1e-12 or 0.01)
    end
  end
end)

t.test("a finer circle is rounder, and a bent ring is as stiff as it was", function()
  local world = sq.world { box = { 9, 9 } }
  local ring = world:add_cell { shape = circle(1, 32), material = sq.shell { young = 1e4, width = 0.03 } }
  ring:set_force(-0.02, 0, 1)
  ring:set_force(0.02, 0, 17)
  world:minimize()
  local bent = world:energy().bend
  ring:resample(96)
  t.close(world:energy().bend, bent, 0.05)
  local fresh =
    world:add_cell { shape = circle(1, 96), material = sq.shell { young = 1e4, width = 0.03 }, at = { 4, 4 } }
  t.close(ring.k_bend, fresh.k_bend, 0.005)
  t.close(ring.k_edge, fresh.k_edge, 0.005)
  t.close(ring.mass, fresh.mass, 0.005)
  fresh:resample(16)
  fresh:resample(64)
  t.close(fresh.asphericity, circle(1, 64).asphericity, 1e-5)
end)

t.test("a rest shape that has yielded is carried over", function()
  local world = sq.world { box = { 9, 9 }, drag = 2 }
  local cell = world:add_cell { shape = circle(1, 32), material = SHELL:with { plasticity = 2 } }
  cell:set_force(0.5, 0, 1)
  cell:set_force(-0.5, 0, 17)
  world:run { duration = 3 }
  cell:set_force(0, 0)
  cell.plasticity = 0
  world:minimize()
  local asphericity, length = cell.asphericity, t.sum(cell:get "rest_length")
  assert(asphericity > 1.1)
  cell:resample(60)
  world:minimize()
  t.close(cell.asphericity, asphericity, 0.015)
  t.close(t.sum(cell:get "rest_length"), length, 0.005)
  t.near(t.sum(cell:get "rest_angle"), 2 * math.pi, 1e-9)
end)

t.test("pins, bonds, outside forces and single constants stay where they were", function()
  local world = sq.world { box = { 9, 9 }, drag = 1 }
  local cell = world:add_cell { shape = circle(1, 20), material = SHELL, at = { 4, 4 } }
  local points = cell:vertices()
  cell:pin(4)
  cell:set_force(1, 2, 15)
  cell:set("tension", 5, 1)
  local bond = world:add_bond { a = { cell, 11 }, b = { 1, 4 }, k = 3, length = 1 }
  cell:resample(47)
  t.near(t.distance(cell:vertices()[bond.a[2]], points[11]), 0, 1e-14)
  t.close(bond:force(), 3, 1e-12)
  t.close(world:energy().tension, 5 * t.distance(points[1], points[2]), 0.3)
  cell:set("tension", 0)
  bond:remove()
  world:run { duration = 40 }
  local held = 0
  for i, p in ipairs(cell:vertices()) do
    held = t.distance(p, points[4]) < 1e-14 and i or held
  end
  t.near(t.distance(cell:forces()[held], { 1, 2 }), 0, 0.02)
  for i = 1, 6 do
    cell:pin((held + 5 * i) % 47 + 1)
  end
  t.fails(function() cell:resample(6) end, "needs at least 7 vertices")
  world:group { cell }
  t.fails(function() cell:resample(30) end, "held rigid")
end)

t.test("a stack on a slope keeps its grip through resampling", function()
  local function creep(resamples)
    local world = sq.world { box = { 9, 9 }, gravity = { 0.3, -1 }, drag = 0.5 }
    world:add_wall { from = { 0, 1 }, to = { 9, 1 }, friction = 0.8 }
    local material = sq.shell { young = 3000, width = 0.2, bulk = 300, damping = 5, friction = 0.8, k_contact = 50 }
    local blocks = {}
    for i = 1, 2 do
      local shape = sq.shapes.rectangle { width = 4 - i, height = 0.6, n = 24 }
      blocks[i] = world:add_cell { shape = shape, material = material, at = { 4, 0.6 + 0.8 * i } }
    end
    world:run { duration = 15 }
    local start = blocks[2]:center()
    for k = 1, resamples do
      blocks[k % 2 + 1]:resample(24 + k // 2 % 2 * 2)
      world:run { duration = 2 }
    end
    return blocks[2]:center() - start
  end
  t.near(creep(12), 0, 0.004) -- with each history lost, it would slip by 0.02
end)

t.test("an outline that would cross another is refused, and nothing changes", function()
  local world = sq.world { box = { 9, 9 } }
  local cell = world:add_cell { shape = circle(1, 40), material = DROP, at = { 4, 4 } }
  world:add_wall { center = { 4, 4 }, radius = 1.06 }
  local hash = t.hash(world)
  t.fails(function() cell:resample(3) end, "no room for an outline of 3 vertices")
  t.equal(t.hash(world), hash)
end)

for name, material in pairs { drop = DROP, shell = SHELL } do
  t.test("a " .. name .. " that grows a hundredfold keeps its resolution", function()
    local world = sq.world { box = { 30, 30 }, drag = 0.5 }
    local cell =
      world:add_cell { shape = circle(0.5, 16), material = material:with { remesh = { 0.15, 0.3 }, growth = 0.1 } }
    local mass = cell.mass * cell.n
    world:every(1, function()
      local least, most = edge_range(cell)
      assert(least > 0.145 and most < 0.31)
    end)
    world:run { duration = math.log(100) / 0.1 }
    t.close(cell.area, 100 * circle(0.5, 16).area, 0.02)
    t.close(cell.mass * cell.n, 100 * mass, 1e-9)
    assert(cell.n > 100 and cell.asphericity < 1.001)
  end)
end

t.test("a drop drawn into a thread gains vertices, and gives them up again", function()
  local world = sq.world { box = { 40, 10 }, drag = 20 }
  local material = DROP:with { remesh = { shortest = 0.1, longest = 0.25 }, damping = 0, bulk = 2000 }
  local drop = world:add_cell { shape = circle(1, 40), material = material, at = { 20, 5 } }
  world:set_flow { extension = 0.5 }
  world:run { stop = function() return drop.perimeter > 20 end }
  local least, most = edge_range(drop)
  assert(drop.n > 80 and least > 0.09 and most < 0.27 and not crossings.find(world, false, {}))
  t.close(drop.area, drop.rest_area, 0.02)
  world:set_flow(nil)
  world.drag = 1
  world:run { duration = 60 }
  assert(drop.n < 64 and drop.asphericity < 1.01)
end)

t.test("a growing fibre keeps its resolution, and its clamp", function()
  local world = sq.world { box = { 9, 9 }, drag = 1 }
  local fiber = world:add_fiber { points = { { 1, 4 }, { 2, 4 } }, n = 8, material = SHELL:with { growth = 0.1 } }
  fiber.remesh = { 0.1, 0.2 }
  fiber:pin(1)
  world:run { duration = 15 }
  t.close(fiber.length, math.exp(1.5), 0.01)
  assert(select(2, edge_range(fiber)) < 0.205 and fiber:vertices()[1][1] == 1)
end)

t.test("daughters of a remeshing cell keep her rest area, and start at it if they have room", function()
  for _, material in ipairs { DROP:with { tension = 0.01, bulk = 50 }, SHELL } do
    for _, confined in ipairs { false, true } do
      local world = sq.world { box = { 9, 9 } }
      local cell =
        world:add_cell { shape = circle(1, 40), material = material:with { remesh = { 0.05, 0.3 } }, at = { 4, 4 } }
      local _ = confined and world:add_wall { center = { 4, 4 }, radius = 1.05 }
      local before = t.totals { cell }
      local new = cell:divide()
      for _, daughter in ipairs { cell, new } do
        t.close(daughter.area, daughter.rest_area, confined and 0.1 or 1e-9)
        t.equal(daughter.thickness, 0.1)
      end
      t.conserved(t.totals { cell, new }, confined and { mass = before.mass, rest_area = before.rest_area } or before)
      assert(confined or material ~= SHELL or world:energy().potential < 1e-12)
      world:run { steps = 100 }
    end
  end
end)

t.test("the option is checked, read back and saved", function()
  t.fails(function() SHELL:with { remesh = { 0.3, 0.1 } } end, "shortest < longest")
  t.fails(function() SHELL:with { remesh = { shortest = 0.1, long = 0.3 } } end, "{shortest, longest}")
  t.fails(function() SHELL:with { pinch_off = true } end, "unknown option")
  local material = DROP:with { remesh = { 0.1, 0.2 }, coalesce_after = 0 }
  assert(material.remesh[2] == 0.2 and tostring(material):find "remesh = {0.1, 0.2}")
  local world = sq.world { box = { 9, 9 } }
  local cell = world:add_cell { shape = circle(1, 8), material = material }
  world:run { steps = 20 }
  local copy = world:clone()
  assert(copy:cell(1).remesh[1] == 0.1 and copy:cell(1).coalesce_after == 0 and not copy:cell(1).pinch_off)
  world:run { steps = 100 }
  copy:run { steps = 7 }
  copy:run { steps = 93 }
  assert(cell.n > 30 and t.hash(copy) == t.hash(world))
  cell.remesh = nil
  t.equal(cell.remesh, nil)
  t.fails(function() world:add_cell({ shape = circle(1, 8), at = { 5, 5 } }).pinch_off = true end, "no drop")
end)
