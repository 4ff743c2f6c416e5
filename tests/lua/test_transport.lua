-- What moves a field, what stops it, and where a cell's source lands.
local sq = require "squishy"
local t = require "harness"

local function spot(x0, y0, variance)
  return function(x, y) return math.exp(-((x - x0) ^ 2 + (y - y0) ^ 2) / (2 * variance)) end
end

-- The mean of f(x, y), weighted by a field.
local function mean(field, f)
  local grid, sum, weighted = field:grid(), 0, 0
  for j, row in ipairs(grid.value) do
    for i, value in ipairs(row) do
      sum, weighted = sum + value, weighted + value * f(grid.x[i], grid.y[j])
    end
  end
  return weighted / sum
end

-- The least value above 0, the largest, and how many points have one.
local function range(field)
  local least, most, count = math.huge, 0, 0
  for _, row in ipairs(field:grid().value) do
    for _, value in ipairs(row) do
      if value > 0 then
        least, most, count = math.min(least, value), math.max(most, value), count + 1
      end
    end
  end
  return least, most, count
end

local STIRRERS = {
  paddle = function(w) w:add_wall({ from = { 3, 2.03 }, to = { 5, 2.03 } }):set_velocity(0, 0, 1) end,
  thick_paddle = function(w)
    w:add_wall({ from = { 3, 2 }, to = { 5, 2 }, thickness = 0.5 }):set_velocity(0.3, 0, -1)
  end,
  post = function(w) w:add_wall({ center = { 6.5, 2 }, radius = 0.8, solid = true }):set_velocity(1, 0.1) end,
  reshaped = function(w)
    w:add_wall({ center = { 4, 2 }, radius = 0.5, solid = true }):reshape(function(time)
      return { center = { 4, 2 }, radius = 0.5 + 0.1 * time }
    end)
  end,
}

t.test("an even field stays even, and keeps its amount, whatever stirs it", function()
  for name, stir in pairs(STIRRERS) do
    for _, medium in ipairs { "none", "flow", name ~= "reshaped" and "fluid" or nil } do
      local world = sq.world { box = { 8, 4 }, periodic = "x", drag = 1 }
      local _ = medium == "fluid" and world:set_fluid { viscosity = 1, spacing = 0.25 }
      _ = medium == "flow" and world:set_flow { velocity = { 0.4, 0 } }
      stir(world)
      local dye = world:add_field { name = "dye", diffusion = 0, spacing = 0.25, value = 1 }
      local total = dye:total()
      world:run { duration = 2.5 }
      local least, most, count = range(dye)
      t.close(least, most, 1e-5)
      assert(count > 470, name)
      t.close(dye:total(), total, medium == "flow" and 0.05 or 1e-12) -- a flow opens the sides
    end
  end
end)

t.test("a piston pushes a spot ahead of it whole, and lets none of it by", function()
  for _, thickness in ipairs { 0, 0.5 } do
    local world = sq.world { box = { 16, 1 } }
    world:add_wall({ from = { 1.03, -1 }, to = { 1.03, 2 }, thickness = thickness }):set_velocity(1, 0)
    local dye = world:add_field { name = "dye", diffusion = 0, spacing = 0.1, edges = { left = 0, right = 0 },
      value = function(x) return x > 1.5 and spot(5, 0, 0.5)(x, 0) or 0 end }
    world:run { duration = 5 }
    t.near(mean(dye, function(x) return x end), 10, 0.01)
    t.close(mean(dye, function(x) return (x - 10) ^ 2 end), 0.5, 0.02)
    t.equal(dye:at(5.5, 0.5), 0)
  end
end)

t.test("a thin plate pushes the medium round its ends, and not through itself", function()
  local world = sq.world { box = { 12, 8 }, periodic = "xy" }
  world:add_wall({ from = { 2.01, 3 }, to = { 2.01, 5 } }):set_velocity(1, 0)
  local dye = world:add_field { name = "dye", diffusion = 0, spacing = 0.125,
    value = function(x) return x > 6 and x < 11.5 and 1 or 0 end }
  world:run { duration = 7 }
  assert(dye:at(8.8, 4) < 0.5 and dye:at(8.8, 0.5) > 0.99)
end)

t.test("set_flow carries a spot, with an error that falls as the spacing squared", function()
  local errors = {}
  for k, spacing in ipairs { 0.4, 0.2 } do
    local world = sq.world { box = { 16, 12 }, periodic = k == 1 and "x" or nil, drag = 1 }
    local dye = world:add_field { name = "dye", diffusion = 0.05, spacing = spacing, value = spot(5, 5, 1) }
    world:set_flow { velocity = { 1, 0.4 } }
    world.integrator.dt = 0.5
    world:run { duration = 5 }
    local exact = spot(10, 7, 1.5)
    errors[k] = mean(dye, function(x, y) return math.abs(dye:at(x, y) - exact(x, y) / 1.5) end)
  end
  assert(errors[2] < 3e-3 and errors[1] > 3.5 * errors[2], errors[1] .. " " .. errors[2])
end)

t.test("in a shear flow, a spot spreads as the closed form says", function()
  local world = sq.world { box = { 30, 12 }, drag = 1 }
  local dye = world:add_field { name = "dye", diffusion = 0.2, spacing = 0.25, value = spot(15, 6, 0.5) }
  world:set_flow { shear = 1 }
  world.integrator.dt = 1
  world:run { duration = 2 }
  t.close(mean(dye, function(x) return (x - 15) ^ 2 end), 0.5 * (1 + 4) + 2 * 0.2 * (2 + 8 / 3), 0.005)
end)

t.test("a wall's skin holds nothing, and two skins that meet are a seal", function()
  local world = sq.world { box = { 8, 4 } }
  world:add_wall { from = { 4.03, -1 }, to = { 4.03, 1.6 }, thickness = 1.2 }
  local jaw = world:add_wall { from = { 4.03, 2.4 }, to = { 4.03, 5 }, thickness = 1.2 }
  local dye = world:add_field { name = "dye", diffusion = 10, spacing = 0.2, edges = { left = 1 } }
  world.integrator.dt = 1
  world:run { duration = 20 }
  assert(dye:at(3, 2) > 0.999 and dye:at(4.3, 1) == 0 and dye:at(7, 2) == 0)
  jaw:move(sq.motion.linear { velocity = { 0, 0.1 } }, { finish = 30 })
  world:run { duration = 100 }
  t.close(dye:at(7, 2), 1, 1e-3)
end)

t.test("a thick enclosure leaves a side held", function()
  local world = sq.world { box = { 4, 4 } }
  world:enclose { thickness = 1 }
  local air = world:add_field { name = "air", diffusion = 10, spacing = 0.25, edges = { top = 1 } }
  world.integrator.dt = 1
  world:run { duration = 20 }
  t.close(air:total(), 3 * 3.5, 1e-4)
end)

local function released(options, shape, at)
  local world = sq.world(options)
  local cell = world:add_cell { shape = shape, at = at, material = sq.materials.stiff }
  local field = world:add_field { name = "f", diffusion = 0, spacing = 0.25, source = function(c) return c.area end }
  return world, cell, field
end

t.test("a source lands on the area that its cell covers, and none in its hollow", function()
  local corners = { { 0, 0 }, { 3, 0 }, { 3, 1 }, { 1, 1 }, { 1, 2 }, { 3, 2 }, { 3, 3 }, { 0, 3 } }
  for _, at in ipairs { { 5.07, 4.9 }, { 9.6, 0.3 } } do
    local shape = sq.shapes.outline { points = corners, n = 64 }
    local world, cell, field = released({ box = { 10, 10 }, periodic = "xy", drag = 1 }, shape, at)
    world:run { duration = 0.05 }
    local low = { math.huge, math.huge }
    for _, p in ipairs(cell:vertices()) do
      low = { math.min(low[1], p[1]), math.min(low[2], p[2]) }
    end
    t.close(field:total(), 0.05 * cell.area, 1e-12)
    t.close(select(2, range(field)), 0.05, 1e-9)
    t.close(field:at(low[1] + 2, low[2] + 0.5), 0.05, 1e-9)
    t.equal(field:at(low[1] + 2, low[2] + 1.5), 0)
  end
end)

t.test("a cell that moves leaves a trail whose middle is that of its path", function()
  local world, cell, field = released({ box = { 12, 3 } }, sq.shapes.circle { radius = 1, n = 24 }, { 2, 1.5 })
  local fine = world:add_field { name = "fine", diffusion = 0, spacing = 0.1, source = function() return 1 end }
  field:remove()
  cell:set_velocity(1, 0)
  world:run { duration = 4 }
  t.near(mean(fine, function(x) return x end), 4, 0.03)
end)

t.test("only the part of a cell that is in the box has a source, and none of it passes a wall", function()
  local disk = sq.shapes.circle { radius = 1, n = 16 }
  for x, part in pairs { [8] = 0.5, [0] = 0.5, [30] = 0, [-1e6] = 0 } do
    local world, cell, field = released({ box = { 8, 8 }, drag = 1 }, disk, { x, 4 })
    world:run { duration = 0.05 }
    t.near(field:total(), part * 0.05 * cell.area, 1e-10)
  end
  local world, cell, field = released({ box = { 8, 8 }, drag = 1 }, disk, { 4.05, 4 })
  world:add_wall { from = { 5.12, -1 }, to = { 5.12, 9 } }
  field.diffusion = 1
  world:run { duration = 0.05 }
  t.close(field:total(), 0.05 * cell.area, 1e-3)
  t.equal(field:at(5.2, 4), 0)
end)

t.test("a disk that consumes in proportion to what is there has the profile of Bessel's I0", function()
  local world, _, field = released({ box = { 8, 8 }, drag = 1 }, sq.shapes.circle { radius = 2, n = 48 }, { 4, 4 })
  field.diffusion, field.edges = 400, 1
  field:set_source(function(c) return -400 * c.area * c.f end)
  world:run { duration = 0.2 }
  local function bessel(x)
    local sum, term = 1, 1
    for k = 1, 12 do
      term = term * (x / (2 * k)) ^ 2
      sum = sum + term
    end
    return sum
  end
  local function scaled(x, y) return field:at(x, y) / bessel(t.distance({ x, y }, { 4, 4 })) end
  t.close(scaled(5.375, 4.125), scaled(4.125, 4.125), 0.005)
end)
