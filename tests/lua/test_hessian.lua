local sq = require "squishy"
local t = require "harness"
local matches = require "second_derivatives"

local CIRCLE = sq.shapes.circle { radius = 1, n = 14 }
local SKIN = sq.material { k_edge = 10, thickness = 0.4 }

local function add(world, material, x, y, shape)
  local cell = world:add_cell { shape = shape or CIRCLE, material = material, at = { x, y } }
  t.rumple(cell, 0.02)
  return cell
end

for term, constant in pairs { edge = "k_edge", bend = "k_bend", area = "k_area", tension = "tension" } do
  t.test("the Hessian of the " .. term .. " energy is the slope of its force", function()
    math.randomseed(1)
    local world, constants = sq.world { box = { 9, 9 } }, { k_edge = 1e-9, thickness = 0.01 }
    constants[constant] = 7
    local star = sq.shapes.star { points = 4, outer = 1.2, inner = 0.3, n = 16 }
    for i, shape in ipairs { CIRCLE, star, sq.shapes.regular { n = 3 }, sq.shapes.regular { n = 4 } } do
      add(world, sq.material(constants), 3 * i, 0, shape)
    end
    matches(world, term)
  end)
end

t.test("a drop's even spacing is in the Hessian", function()
  math.randomseed(2)
  local world = sq.world { box = { 9, 9 } }
  add(world, sq.droplet { tension = 2, bulk = 3 }, 0, 0)
  matches(world, "edge")
end)

for _, contact in ipairs { "smooth", "rough" } do
  for name, gap in pairs { spring = 0.28, barrier = 0.1, adhesion = 0.5 } do
    t.test(("the Hessian of %s contact holds across a sheared seam, for %s"):format(contact, name), function()
      math.randomseed(3)
      local world = sq.world { box = { 4 + 2 * gap, 2 + gap }, periodic = "xy", contact = contact }
      local adhesion = name == "adhesion" and 3 or 0
      world:set_box(4 + 2 * gap, 2 + gap, 0.04)
      add(world, SKIN:with { adhesion = adhesion }, 0, 0)
      add(world, sq.material { k_edge = 30, thickness = 0.5, adhesion = adhesion }, 2 + gap, 0.1)
      matches(world, adhesion > 0 and "adhesion" or "contact")
    end)
  end

  t.test(contact .. " self-contact and fold barriers are in the Hessian", function()
    for _, squash in ipairs { 0.15, 0.04 } do
      math.randomseed(4)
      local world = sq.world { box = { 9, 9 }, contact = contact }
      local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 20 }, material = SKIN, at = { 0, 0 } }
      local points = cell:vertices()
      for _, point in ipairs(points) do
        point[1], point[2] = point[1] + 0.03 * math.random(), point[2] * squash
      end
      cell:set_vertices(points)
      matches(world, "contact")
    end
  end)
end

t.test("a vertex in a dent of another cell has the Hessian of two edges less a corner", function()
  math.randomseed(5)
  local world = sq.world { box = { 9, 9 } }
  local dented = { { 0, 0 }, { 4, 0 }, { 4, 2 }, { 2, 1.6 }, { 0, 2 } }
  local sticky = SKIN:with { adhesion = 2 }
  world:add_cell { shape = sq.shapes.polygon(dented), material = sticky }:set_vertices(dented)
  local wedge = { { 2.01, 1.9 }, { 3, 4 }, { 1, 4 } }
  world:add_cell { shape = sq.shapes.polygon(wedge), material = sticky, at = { 2, 7 } }:set_vertices(wedge)
  matches(world, "contact")
end)

local WALLS = {
  segment = { from = { -3, -1.1 }, to = { 3, -1.08 } },
  ["free end"] = { from = { 0.2, -3 }, to = { 0.15, -1.06 } },
  ridge = { points = { { -2, -2 }, { 0.05, -1.08 }, { 2, -2 } } },
  valley = { points = { { -2, -0.8 }, { 0.2, -1.12 }, { 2, -0.8 } } },
  post = { center = { 0.1, -1.9 }, radius = 0.82 },
  ring = { center = { 0, 0.2 }, radius = 1.3 },
  bowl = { center = { 0, 0.2 }, radius = 1.3, angles = { 4, 5 } },
  dome = { center = { 0.3, -1.9 }, radius = 0.85, angles = { 1.65, 3 } },
}
local MEETERS = {
  shell = SKIN,
  drop = sq.droplet { tension = 4, bulk = 3, thickness = 0.4 },
  -- It does not slide, and its range of adhesion reaches its far side, where the exposure fades.
  thick = sq.droplet { tension = 30, bulk = 3, thickness = 1.9, k_contact = 0.01, adhesion = 0.5, friction = 1 },
  ["rubbing drop"] = sq.droplet { tension = 4, bulk = 3, thickness = 0.4, friction = 1 },
}
for form, options in pairs(WALLS) do
  t.test("contact and adhesion with a turned " .. form .. " are in the Hessian", function()
    local wetted = 0
    for _, material in pairs(MEETERS) do
      math.randomseed(6)
      local world = sq.world { box = { 9, 9 }, self_contact = false }
      options.pivot, options.adhesion = { 0, 0 }, 2
      world:add_wall(options):set_pose(0, 0, 0.9)
      add(world, material, 0, 0)
      matches(world, "wall")
      wetted = wetted + (world:energy().adhesion < 0 and 1 or 0)
    end
    assert(wetted >= 3) -- a sliding drop adheres by whole edges, which a free end may miss
  end)
end

t.test("seeded heaps of shells and drops have the Hessian of their forces", function()
  for seed = 1, 4 do
    math.randomseed(seed)
    local world =
      sq.world { box = { 5, 5 }, periodic = "x", seed = seed, contact = seed % 2 == 0 and "rough" or "smooth" }
    world:enclose { adhesion = 0.2 * (seed - 1) }
    world:fill {
      count = 6,
      shape = function(i) return sq.shapes.circle { radius = 0.4, n = 7 + i } end,
      material = function(i) return i % 2 == 0 and sq.droplet { tension = 1, adhesion = 0.05 } or sq.materials.soft end,
    }
    world:inflate { packing_fraction = 0.95 }
    world:cell(seed):remove()
    for _, cell in ipairs(world:cells()) do
      t.rumple(cell, 0.003)
    end
    matches(world, "contact")
  end
end)

t.test("drops that adhere in a clump, unevenly and under gravity, have the Hessian of their forces", function()
  math.randomseed(2)
  local world = sq.world { box = { 9, 9 }, gravity = { 0.2, -0.5 } }
  local material = sq.droplet { tension = 1, bulk = 10, adhesion = 1.2, thickness = 0.3 }
  world:add_wall { from = { -9, -1.1 }, to = { 9, -1.1 }, adhesion = 0.5 }
  world:add_wall { from = { 3.4, -2 }, to = { 3.4, 9 }, adhesion = 0.3 }
  for _, at in ipairs { { 0, 0 }, { 2.25, 0 }, { 1.1, 1.95 } } do
    world:add_cell { shape = sq.shapes.circle { radius = 1, n = 14 }, material = material, at = at }
  end
  world:minimize()
  world:add_law { name = "pull", on = "pair", range = 4, energy = function(pair) return pair.distance ^ 2 / 9 end }
  for _, cell in ipairs(world:cells()) do
    for i = 1, cell.n do
      cell:set("adhesion", 0.8 + 0.6 * math.random(), i)
    end
    t.rumple(cell, 0.04)
  end
  matches(world, "adhesion")
  world:junctions()[1].tension = 0.5
  world:cell(1):set("tension", 1.3, 2)
  matches(world, "adhesion")
end)

t.test("the Hessian leaves out friction, and leaves the run as it was", function()
  local function run(look)
    local world = sq.world { box = { 8, 8 }, gravity = { 1, -5 }, seed = 1 }
    world:enclose { friction = 0.5 }
    world:fill { count = 5, shape = CIRCLE, material = sq.materials.medium:with { friction = 0.5 } }
    world:every(0.25, function() world.data.hessian = look and sq.analysis.hessian(world) end)
    world:run { to = 3 }
    return world
  end
  local world = run(true)
  t.equal(t.hash(world), t.hash(run(false)))
  local with = table.concat(sq.analysis.hessian(world).values, " ")
  for _, body in ipairs(table.move(world:walls(), 1, 4, 6, world:cells())) do
    body.friction = 0
  end
  t.equal(table.concat(sq.analysis.hessian(world).values, " "), with)
end)

t.test("the Hessian of a sorted world is in order of creation, whatever the threads", function()
  t.write(
    "large.lua",
    [[
    local sq = require "squishy"
    local world = sq.world { box = { 115, 115 }, periodic = "xy", drag = 1 }
    local shape = sq.shapes.circle { radius = 1, n = 8 }
    world:fill { count = 1200, shape = shape, material = sq.material { k_edge = 10, thickness = 0.5 } }
    for _, cell in ipairs(world:cells()) do
      cell.k_edge = cell.id
      cell:set_velocity(world:random() - 0.5, world:random() - 0.5)
    end
    world:run { to = 1 }
    assert(world:energy().contact > 0)
    sq.analysis.hessian(world, sq.out "h.mtx")
    local h, traces = sq.analysis.hessian(world), {}
    for k, row in ipairs(h.rows) do
      local id = (row + 15) // 16
      traces[id] = (traces[id] or 0) + (row == h.columns[k] and h.values[k] or 0)
    end
    for _, cell in ipairs(world:cells()) do -- each edge's spring gives twice its stiffness
      assert(#cell:overlaps() > 0 or cell.id < 200 or math.abs(traces[cell.id] / (16 * cell.id) - 1) < 0.05)
    end]]
  )
  for threads = 1, 2 do
    t.command(0, { "run", "large.lua", "--threads", threads, "--out", "threads" .. threads })
  end
  assert(t.read(sq.out "threads1/h.mtx") == t.read(sq.out "threads2/h.mtx"))
end)

t.test("an empty world has an empty Hessian, and one too large is refused", function()
  local world = sq.world { box = { 99, 9 } }
  t.equal(sq.analysis.hessian(world).size, 0)
  world:add_cell { shape = sq.shapes.circle { radius = 1, n = 4000 } }
  t.fails(function() sq.analysis.hessian(world) end, "sq.analysis.hessian", "the limit is 5e+07")
end)
