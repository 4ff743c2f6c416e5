-- The conventions of worlds, cells and walls.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"

local CIRCLE = sq.shapes.circle { radius = 1, n = 16 }

local function one_cell()
  local world = sq.world { box = { 20, 20 } }
  return world, world:add_cell { shape = CIRCLE, at = { 5, 5 } }
end

t.test("a bad option names itself, its range and the nearest name", function()
  t.fails(function() sq.world { box = { 1, 1 }, gravty = { 0, 1 } } end, "'gravty'", "did you mean 'gravity'")
  t.fails(function() sq.world { box = { 1, 1 }, drag = 0 / 0 } end, "'drag'", "NaN", "non-negative")
  t.fails(function() sq.world { box = { 1, -1 } } end, "'box'", "positive", "{1, -1}")
  t.fails(function() sq.world { box = { 1, 1 }, contact = "ruogh" } end, "did you mean 'rough'")
  t.fails(function() sq.world { box = { 1, 1 }, drag = "1" } end, '"1"')
  t.fails(function() sq.world {} end, "'box' is missing")
  t.fails(function() sq.shapes.circle { radius = 1, n = 4097 } end, "'n'", "3 to 4096")
  t.fails(function() sq.shapes.circle(1) end, "table of named options")
  t.fails(function() return sq.materials.sfot end, "did you mean 'soft'")
end)

t.test("unknown and read-only properties are errors", function()
  local world, cell = one_cell()
  t.fails(function() return cell.aera end, "did you mean 'area'")
  t.fails(function() world.integrator.saftey = 1 end, "did you mean 'safety'")
  t.fails(function() world.time = 1 end, "read-only")
  t.fails(function() cell.mass = -1 end, "'mass'", "positive")
  t.fails(function() cell.k_bend = nil end, "'k_bend'")
  t.fails(function() cell.color = "bleu" end, "did you mean 'blue'")
  t.fails(function() world.run { steps = 1 } end, "colon")
  t.equal(type(world) .. type(cell) .. type(world.integrator), "userdatauserdatauserdata")
end)

t.test("a cell is placed, turned and set moving as asked", function()
  local world = sq.world { box = { 9, 9 } }
  local cell = world:add_cell {
    shape = sq.shapes.ellipse { a = 2, b = 1 },
    at = { 3, 4 },
    angle = 0.5,
    velocity = { 1, 2 },
    spin = -3,
    tag = "a",
  }
  t.near(t.distance({ cell:center() }, { 3, 4 }) + t.distance({ cell:velocity() }, { 1, 2 }), 0, 1e-14)
  t.near(cell.spin, -3, 1e-14)
  cell:rotate(0.25)
  cell:translate(1, 1)
  t.near(cell.angle, 0.75, 1e-14)
  t.near(t.distance(cell:vertices()[1], { 4 + 2 * math.cos(0.75), 5 + 2 * math.sin(0.75) }), 0, 1e-9)
  cell.rest_area = cell.area + 1
  t.close(cell.pressure, cell.k_area, 1e-12)
  t.equal(world:cells("a")[1], cell)
  t.equal(#world:cells "b", 0)
  t.fails(function() cell:set_vertices { { 0, 0 }, { 1, 0 }, { 0, 1 } } end, "32 points")
  t.fails(function() cell:set_force(1, 0, 33) end, "1 to 32")
end)

t.test("handles survive removals inside a callback, and a removed one is an error", function()
  local world = sq.world { box = { 20, 20 }, gravity = { 0, -1 } }
  world:enclose()
  local cells = world:fill { count = 12, shape = CIRCLE }
  local x, y
  cells[9].data.mark = 9
  world:at(0.5, function()
    x, y = cells[9]:center()
    local place = { cells[2]:center() }
    cells[2]:remove()
    cells[5]:remove()
    world:add_cell { shape = sq.shapes.circle { radius = 0.5, n = 40 }, at = place }
    t.equal(t.distance({ cells[9]:center() }, { x, y }), 0)
  end)
  world:run { to = 2 }
  t.equal(world.cell_count .. " " .. world.vertex_count, "11 200")
  t.equal(world:cells()[7], cells[9])
  t.equal(world:cell(9).data.mark, 9)
  t.equal(world:cells()[11].id, 13)
  t.equal(world:cell(2), nil)
  t.equal(cells[2].alive, false)
  t.fails(function() cells[2]:center() end, "cell 2 has been removed")
  t.fails(function() cells[2]:remove() end, "removed")
  local top = world:wall "top"
  top:remove()
  t.equal(#world:walls(), 3)
  t.fails(function() top:force() end, "removed")
end)

t.test("a handle keeps its world alive, and worlds with callbacks are collected", function()
  local _, cell = one_cell()
  local worlds = setmetatable({}, { __mode = "k" })
  for _ = 1, 2000 do
    local world = one_cell()
    world:on_step(function() return world end)
    world:run { steps = 1 }
    worlds[world] = true
  end
  local left = 0
  for _ in pairs(worlds) do
    left = left + 1
  end
  assert(left < 200, left .. " worlds wait for the collector")
  collectgarbage()
  t.near(cell:center(), 5, 1e-14)
end)

t.test("fill keeps whole cells in their region, touching and enclosing nothing", function()
  local world = sq.world { box = { 30, 30 }, periodic = "x" }
  world:add_cell { shape = sq.shapes.circle { radius = 5 }, at = { 8, 8 } }
  local post = { { 20, 5 }, { 20.01, 5 } }
  world:add_wall { points = post }
  local low = world:fill { count = 400, shape = CIRCLE, region = { 1, 0, 29, 14 }, partial = true, tag = 1 }
  assert(#low > 25 and #low < 400 and #world:cells(1) == #low)
  for _, cell in ipairs(low) do
    for _, p in ipairs(cell:vertices()) do
      assert(p[1] > 1 and p[1] < 29 and p[2] > 0 and p[2] < 14)
    end
  end
  local function disk(x, y) return (x - 15) ^ 2 + (y - 22) ^ 2 < 36 end
  for _, cell in
    ipairs(world:fill {
      count = 10,
      shape = function(i) return sq.shapes.circle { radius = 1, n = 5 + i } end,
      region = disk,
    })
  do
    for _, p in ipairs(cell:vertices()) do
      assert(disk(p[1], p[2]))
    end
  end
  t.equal(#world:contacts(), 0)
  t.equal(crossings.find(world, false, { { points = post } }), nil)
end)

t.test("a fill that fails changes nothing", function()
  local hashes = {}
  for i = 1, 2 do
    local world = sq.world { box = { 8, 8 }, seed = 1 }
    if i == 2 then
      t.fails(function() world:fill { count = 100, shape = CIRCLE } end, "room for only", "partial")
      t.fails(function()
        world:fill { count = 3, shape = function(k) return k < 3 and CIRCLE or "egg" end }
      end, "shape(3, world)")
      t.fails(function() world:fill { count = 2e7, shape = CIRCLE } end, "at most 200000000")
    end
    t.equal(world:fill({ count = 3, shape = CIRCLE })[1].id, 1)
    hashes[i] = t.hash(world)
  end
  t.equal(hashes[1], hashes[2])
end)

t.test("worlds have streams of their own", function()
  local function first(seed) return sq.world({ box = { 1, 1 }, seed = seed }):random() end
  assert(first(3) == first(3) and first(3) ~= first(4) and first() ~= first())
end)

t.test("inflate reaches its target, or says why it cannot", function()
  local world = sq.world { box = { 10, 10 }, periodic = "xy", gravity = { 0, -1 } }
  t.fails(function() world:inflate { packing_fraction = 0.5 } end, "no cells")
  world:fill { count = 8, shape = CIRCLE, material = sq.materials.soft }
  world:inflate { packing_fraction = 0.8, skin = false }
  t.near(world:packing_fraction { skin = false }, 0.8, 1e-12)
  world:inflate { packing_fraction = 0.2 }
  t.near(world:packing_fraction(), 0.2, 1e-12)
  t.fails(function() world:inflate { packing_fraction = 0.999, skin = false } end)
  t.equal(crossings.find(world, true, {}), nil)
end)

t.test("the area that measurements divide by can be set", function()
  local world, cell = one_cell()
  world.area = 10
  t.equal(world:packing_fraction { skin = false }, cell.area / 10)
  world.area = function(w) return w.cell_count - 1 end
  t.fails(function() world:pressure() end, "world.area", "positive")
  world.area = nil
  t.equal(world.area, 400)
end)

t.test("walls that make no sense are refused", function()
  local world = sq.world { box = { 9, 9 }, periodic = "y" }
  world:enclose()
  t.equal(#world:walls(), 2)
  t.fails(function() world:enclose() end, "already has a wall named 'left'")
  t.fails(function() world:add_wall { from = { 1, 1 }, to = { 1, 1 } } end, "no length")
  t.fails(function() world:add_wall { from = { 1, 1 }, radius = 2 } end, "either")
  t.fails(function() world:add_wall { center = { 1, 1 }, radius = 2, angles = { 2, 1 } } end, "a0 < a1")
  t.fails(function() world:add_wall { from = { 0, 0 }, to = { 1, 1e6 } } end, "periods")
  t.equal(#world:walls(), 2)
end)

t.test("at is hit exactly, every fires at or past each multiple, and handles cancel", function()
  local world = one_cell()
  local seen, multiples, steps = {}, {}, 0
  math.randomseed(1)
  for _ = 1, 50 do
    local time = math.random()
    world:at(time, function(w)
      assert(w.time == time and time >= (seen[#seen] or 0))
      seen[#seen + 1] = time
    end)
  end
  world:at(0.5, error):cancel()
  world:every(0.25, function(w) multiples[#multiples + 1] = w.time end)
  local counter = world:on_step(function() steps = steps + 1 end)
  local result = world:run { duration = 1 }
  t.equal(#seen .. " " .. #multiples .. " " .. result.reason, "50 4 time")
  t.equal(steps, result.steps)
  for i, time in ipairs(multiples) do
    assert(time >= i / 4 - 1e-9 and time < i / 4 + world.integrator.stable_dt)
  end
  counter:cancel()
  world:at(0.1, error)
  t.equal(world:run({ to = 0.5 }).steps, 0)
  t.equal(world:run({ steps = 5 }).reason, "steps")
  t.equal(steps, result.steps)
end)

t.test("stop ends a run after this step", function()
  local world = one_cell()
  world:at(0.25, world.stop)
  t.equal(world:run({ to = 1 }).reason, "stop")
  t.equal(world.time, 0.25)
  t.equal(world:run({ stop = function(w) return w.time > 0.5 end }).reason, "stop")
  t.fails(function() world:run { to = 1, steps = 2 } end, "one of")
  t.fails(function() world:run { to = 1e30 } end, "steps")
end)

t.test("an error or a run inside a callback leaves the world usable", function()
  local world = one_cell()
  world:at(0.1, function() error "mine" end)
  world:at(0.2, function(w) w:run { steps = 1 } end)
  t.fails(function() world:run { to = 1 } end, "mine")
  t.fails(function() world:run { to = 1 } end, "cannot start another run")
  world:run { to = 1 }
  t.equal(world.time, 1)
end)

t.test("a world without cells keeps time, so that callbacks can pour some in", function()
  local world = sq.world { box = { 9, 9 }, gravity = { 0, -10 } }
  world:every(1, function(w) w:add_cell { shape = CIRCLE } end)
  world:run { to = 3 }
  t.equal(world.cell_count, 3)
  t.equal(world:energy().contact, 0)
end)
