-- A busy scene that prints its state hash. test_determinism.lua runs it in several ways.
local sq = require "squishy"
local hash = require "hash"

local p = sq.params { contact = "smooth", observers = false, features = false }

local world = sq.world { box = { 56, 50 }, periodic = "x", gravity = { 0, -3 }, drag = 0.1, contact = p.contact }
world:enclose()
local post = world:add_wall { center = { 20, 10 }, radius = 3 }
world:fill {
  count = 330,
  shape = function(i)
    return sq.shapes.circle { radius = i == 1 and 5 or 0.7 + 0.1 * (i % 6), n = i == 1 and 150 or 12 + i % 29 }
  end,
  material = function(i) return sq.shell { young = 300, width = 0.2, bulk = 50, damping = i % 3 } end,
}
world:inflate { packing_fraction = 0.6 }
for _, cell in ipairs(world:cells()) do
  cell:set_velocity(8 * world:random() - 4, 8 * world:random() - 4)
end
post:move(sq.motion.oscillate { amplitude = { 0.5, 0.2 }, period = 1 }, { start = 0.1, finish = 0.9 })
world:wall("top"):set_load { force = { 0, -200 }, axis = { 0, 1 } }
world:cell(20):move(sq.motion.spin { rate = 2 })
world:deform(function(time) return 56 - time end, { finish = 0.6 })
world:at(0.2, function()
  world:cell(7):remove()
  world:cell(8):set_force(3, 1, 2)
end)

if p.features then
  post.friction, post.adhesion, world:wall("bottom").friction = 0.5, 1, 0.3
  for i, cell in ipairs(world:cells()) do
    cell.tag, cell.friction, cell.adhesion = i % 2, 0.2 * (i % 4), 0.5 * (i % 3)
    cell.motility, cell.persistence, cell.plasticity, cell.growth = i % 2, 0.3, i % 5, 0.01 * (i % 3)
    cell.contact_damping, cell.contact_drag = 0.02 * (i % 5), 0.01 * (i % 3)
  end
  world:set_adhesion(0, 1, 0.2)
  world:add_property { name = "age", on = "edge", rate = function(e) return e.touching - e.age end }
  local laws = {
    { name = "aging", on = "edge", energy = function(e) return e.age * sq.math.cosh(e.length) / (e.cell.area + 1) end },
    { name = "hertz", on = "contact", range = 0.05, tag = 1,
      energy = function(c) return c.b.age * (c.overlap + 0.05) ^ 3 end },
    { name = "far", on = "pair", range = 4, energy = function(q) return 0.01 * q.a.area * (4 - q.distance) ^ 2 end },
    { name = "align", on = "pair", range = 3, force = function(q) return 0.01 * (q.b.vx - q.a.vx), 0 end },
    { name = "cable", on = "bond", energy = function(b) return 0.1 * b.length end },
  }
  world:at(0.85, function()
    for _, law in ipairs(laws) do
      world:add_law(law)
    end
  end)
  for i = 30, 300, 9 do
    world:add_bond { a = { world:cell(i), 1 }, b = { world:cell(i + 1), 2 }, k = 1, damping = 0.01, breaks_at = 0.5 }
  end
  world:cell(9):pin(1)
  world:set_flow { shear = 0.1, fn = function(x, y) return math.sin(y), math.cos(x) end }
  world.integrator.method, world.integrator.temperature = "langevin", 0.01
  world:add_field {
    name = "food",
    diffusion = 9,
    spacing = 1,
    edges = { top = 1 },
    source = function(c) return c.age end,
  }
  world:add_law { name = "taxis", on = "cell", force = function(c) return c.food_dx, c.food_dy end }
  world:add_cell { shape = sq.shapes.circle { radius = 1.5 }, inside = world:cell(1), material = sq.materials.soft }
  for i = 40, 80 do
    world:cell(i).remesh = { 0.2, 0.3 }
  end
  world:at(0.3, function()
    world:cell(1):divide()
    local x, y = world:cell(2):center()
    world:add_fiber {
      points = { { x - 0.3, y }, { x + 0.3, y } },
      n = 4,
      material = sq.materials.soft,
      inside = world:cell(2),
    }
    world:fill { count = 2, shape = sq.shapes.circle { radius = 0.3, n = 11 }, material = sq.droplet { tension = 1 } }
  end)
end

if p.observers then
  world:record(sq.out "scene.apng", { every = 0.25, color = "speed", forces = true, width = 100 })
  world:log(sq.out "scene.csv", { every = 0.03, columns = { "kinetic", "xy", "packing_fraction" } })
  world:on_step(function() world:cell(3).data.spin = world.steps % 7 == 0 and world:cell(3).spin end)
  world:every(
    0.07,
    function()
      world:cell(5).data.seen = #world:contacts()
        + #world:cell(5):overlaps()
        + world.integrator.stable_dt
        + world:max_force()
        + post:velocity()
        + world:wall("top"):impulse()
        + world:wall("top"):velocity()
    end
  )
  world:run { steps = 123 }
end
world:run { to = 1 }
local contact = world:contacts()[20]
print(
  hash(world),
  ("%a %a %a %a"):format(world:energy().total, world:pressure(), world:wall("bottom"):torque(), contact.fx)
)
world:minimize { max_steps = 60, strict = false }
print(hash(world))
