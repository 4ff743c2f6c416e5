-- A resumable scenario that does a little of everything, for kills.lua.
local sq = require "squishy"

local p = sq.params { speed = 0.5 }

local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 12, 12 }, periodic = "x", gravity = { 0, -1 }, drag = 0.3 }
  w:enclose { friction = 0.3, adhesion = 0.1 }
  w:add_wall { name = "paddle", from = { 5, 3 }, to = { 7, 3 } }
  w:fill {
    count = 18,
    shape = sq.shapes.ellipse { a = 0.9, b = 0.6, n = 20 },
    material = sq.materials.soft:with {
      friction = 0.4,
      motility = 0.5,
      persistence = 1,
      plasticity = 0.1,
      growth = 0.005,
    },
    tag = "first",
  }
  w:inflate { packing_fraction = 0.45 }
  w:set_adhesion("first", "first", 0.2)
  w:set_flow { fn = function(_, y) return math.sin(y), 0 end, grid = { 2, 9 } }
  w.integrator.method, w.integrator.temperature = "langevin", 1e-3
  w.data = { row = w:group { w:cell(1) }, count = 0, forces = {} }
  return w
end, { seconds = 0.004 })

local top, paddle = world:wall "top", world:wall "paddle"
world.integrator.safety = 0.45
top:move(function(t) return 0, -p.speed * t end, { start = 0, finish = 2.5 })
top:move(sq.motion.oscillate { amplitude = { 0, 0.1 }, period = 1 }, { start = 3, finish = 7 })
paddle:set_load { torque = 2 }
paddle:reshape(function(t) return { to = { 7 + 0.1 * t, 3 } } end, { start = 1, finish = 4 })
world.data.row:move(sq.motion.spin { rate = 0.3 })
world:cell(2):move(sq.motion.linear { velocity = { 0.1, 0 } }, { start = 0.5, finish = 3.5 })

local trap = world:add_law {
  name = "trap",
  on = "vertex",
  params = { k = 0.001 },
  energy = function(q, c) return c.k * (q.y - 4) ^ 2 end,
}
world:add_property { name = "age", rate = function(q) return 1 - q.age end }
local tie
world:at(1, function() tie = world:add_bond { a = { world:cell(8), 1 }, b = { paddle, 6, 3 }, k = 0.1 } end)

local function lid_force() return (select(2, top:force())) end
world:record(sq.out "movie.apng", { every = 0.4, color = "speed", width = 80 })
world:record(sq.out "frames/%03d.svg", { every = 2, width = 80 })
for _, name in ipairs { "page.html", "cells.csv", "cells.npz", "atoms.dump", "series.pvd" } do
  world:record(sq.out(name), { every = 1.5 })
end
local early = world:log(sq.out "early.csv", { every = 0.05, columns = { "time", "kinetic", { "lid", lid_force } } })
local stages = world:log(sq.out "stages.csv")

local kicks
kicks = world:every(0.3, function()
  world.data.count = world.data.count + 1
  world:cell(3):set_force(world:random(), 0)
  if world.data.count == 9 then
    kicks.cancel()
    world:checkpoint()
  end
end)
world:on_step(function() world.data.steps = world.steps end)
world:at(0, function() world:cell(4):rotate(0.001) end)
world:at(2, function() world:cell(5):remove() end)
world:at(2.2, function() world:cell(7):divide() end)

world:run { to = 2 }
world:snapshot(sq.out "stage.png", { width = 80 })
sq.result { early_force = lid_force() }
world:cell(6):translate(0, 1e-4)
stages:capture()
world:run { to = 9, stop = function() return world.data.count >= 8 end }
early:close()
world.drag, trap.params.k, tie.k = 0.5, 0.002, 0.2
world:cell(9):pin(1)
world:set_flow { shear = 0.1 }
world:set_adhesion("first", 1, 0.1)
world:deform(function(t) return 12 + 0.05 * t end, { finish = 6 })
for stage = 1, 4 do
  world:once("stage " .. stage, function()
    world:run { duration = 0.1 }
    world:fill {
      count = 1,
      shape = sq.shapes.circle { radius = 0.3, n = 9 },
      material = sq.droplet { tension = 0.2 },
      tag = stage,
    }
    world.data.forces[stage] = lid_force()
  end)
  stages:capture()
end
world:run { to = 4.5 }
for _, cell in ipairs(world:cells()) do
  cell.contact_damping, cell.contact_drag = 0.2, 0.1
end
world:checkpoint()
world.data.row:move(nil)
world:run { to = 8 }
stages:capture()
sq.plot(sq.out "forces.svg", { { x = { 1, 2, 3, 4 }, y = world.data.forces } })
sq.result { force = lid_force(), hash = require "hash"(world) }
