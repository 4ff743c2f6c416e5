-- What lengthens the automatic step, and what that does to accuracy.
local sq = require "squishy"
local t = require "harness"

local CIRCLE = sq.shapes.circle { radius = 1, n = 20 }

local function part_of_stable(world)
  world:run { steps = 1 }
  return world.integrator.last_dt / world.integrator.stable_dt
end

local function heap(material, seed)
  local world = sq.world { box = { 7, 12 }, gravity = { 0, -0.5 }, drag = 0.05, seed = seed or 1 }
  world:enclose()
  world:fill { count = 7, shape = CIRCLE, material = material }
  return world
end

t.test("damping lengthens the step by degrees, and only if every cell has it", function()
  local last = 0.5
  t.close(part_of_stable(heap(sq.materials.soft)), last, 1e-3)
  t.close(part_of_stable(heap(sq.materials.soft:with { damping = 1e-4 })), last, 1e-3)
  for _, damping in ipairs { 0.03, 0.3, 3 } do
    local part = part_of_stable(heap(sq.materials.soft:with { damping = damping }))
    assert(part > 1.05 * last and part < 0.851)
    last = part
  end
  for _, change in ipairs {
    function(world) world:cell(3).damping = 0 end,
    function(world) world:cell(3).damping = 30 end,
    function(world) world.integrator.method = "langevin" end,
  } do
    local world = heap(sq.materials.soft:with { damping = 3 })
    change(world)
    t.close(part_of_stable(world), 0.5, 1e-3)
  end
end)

t.test("a light piston keeps its own short step among damped cells", function()
  local world = heap(sq.materials.soft:with { damping = 3 })
  world:wall("top"):set_load { force = { 0, -1e-3 }, axis = { 0, 1 }, mass = 1e-3 }
  world:run { steps = 10 }
  t.close(world.integrator.last_dt, math.sqrt(1e-3 / (4 * 400)), 1e-6)
end)

-- Soft cells heat most. At 0.85 of the stable step, they never come to rest without damping.
for _, damping in ipairs { 0.1, 0.5, 2 } do
  t.test(("vibrations die as fast as at half the stable step, with damping %g"):format(damping), function()
    local ratio = 0
    for seed = 1, 4 do -- heaps differ, and about one in ten is over a tenth slower
      local world = heap(sq.materials.soft:with { damping = damping }, seed)
      world:minimize()
      local rest = world:energy().total
      math.randomseed(1)
      for _, cell in ipairs(world:cells()) do
        local velocities = {}
        for i = 1, cell.n do
          velocities[i] = { 0.2 * math.random() - 0.1, 0.2 * math.random() - 0.1 }
        end
        cell:set_velocities(velocities)
      end
      local short, start = world:clone(), world:energy().total - rest
      short.integrator.max_dt = short.integrator.stable_dt / 2
      local function decay(of)
        of:run { duration = 2 / (damping + of.drag) }
        return math.log(start / (of:energy().total - rest))
      end
      ratio = ratio + decay(world) / decay(short) / 4
      assert(world.steps < 0.9 * short.steps)
    end
    t.near(ratio, 1, 0.1)
  end)
end

t.test("a damped cell bounces as it does with far shorter steps", function()
  local function rebound(max_dt)
    local world = sq.world { box = { 4, 8 } }
    world:enclose()
    world.integrator.max_dt = max_dt
    local material = sq.materials.medium:with { damping = 5 }
    local cell = world:add_cell { shape = CIRCLE, material = material, at = { 2, 1.5 }, velocity = { 0, -1 } }
    world:run { to = 2 }
    return (select(2, cell:velocity()))
  end
  t.close(rebound(1), rebound(1e-4), 6e-3)
end)

for _, periodic in ipairs { "x", false } do
  t.test("a fast wall shortens the step only near a cell" .. (periodic and ", or near its image" or ""), function()
    local world = sq.world { box = { 60, 10 }, periodic = periodic or nil, drag = 1e-3 }
    local cell = world:add_cell { shape = CIRCLE, material = sq.materials.medium, at = { periodic and 2 or 62, 5 } }
    local wall = world:add_wall { from = { 10, 0 }, to = { 10, 10 } }
    wall:set_velocity(25, 0)
    world:run { to = 1.9 }
    t.close(part_of_stable(world), 0.5, 1e-3)
    assert(25 * world.integrator.last_dt > cell.thickness / 4)
    world:run { to = 2.03 }
    world:run { steps = 1 }
    assert(25 * world.integrator.last_dt < cell.thickness / 4)
    world:run { to = 2.3 }
    assert(cell:center() > (periodic and -50 or 10) + 25 * world.time and cell:velocity() > 20)
  end)
end
