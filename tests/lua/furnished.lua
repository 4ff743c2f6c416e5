-- A small world with some of every kind of state, in the middle of a run. `features` adds the
-- optional laws.
local sq = require "squishy"

return function(features)
  local world = sq.world { box = { 12, 10 }, periodic = "x", gravity = { 0, -1 }, drag = 0.2, seed = 9 }
  world:enclose { thickness = 0.1, color = "blue" }
  world:add_wall({ name = "post", center = { 6, 5 }, radius = 0.5, angles = { 0, 4 } }):set_velocity(0, 0, 1)
  world:add_wall { points = { { 1, 8 }, { 2, 8 }, { 3, 8 }, { 2, 8.5 } }, closed = true }
  local shapes = {
    sq.shapes.ellipse { a = 1, b = 0.6, n = 14 },
    sq.shapes.star { points = 3, outer = 0.9, inner = 0.5, n = 12 },
  }
  local cells =
    world:fill { count = 12, shape = function(i) return shapes[i % 2 + 1] end, material = sq.materials.soft }
  world:inflate { packing_fraction = 0.4 }
  world:wall("top"):set_load { force = { 0, -5 }, axis = { 0, 1 } }
  cells[1].tag, cells[2].tag, cells[2].color, cells[3].damping = "a", 7, { 1, 0, 0 }, 2
  cells[4]:set_force(1, 2, 3)
  cells[5]:remove()
  world.area = 100
  world.data = {
    row = world:group { cells[6] },
    gone = cells[5],
    [cells[1]] = { 1, 2.5, "\0\255", false },
    floor = world:wall "bottom",
  }
  world.data.self, cells[7].data.shared = world.data, world.data[cells[1]]
  world.data.row:set_velocity(0.1, 0)
  if features then
    world:wall("bottom").friction, world:wall("post").adhesion = 0.6, 0.25
    for _, cell in ipairs(world:cells()) do
      cell.friction, cell.motility, cell.persistence, cell.plasticity, cell.growth = 0.5, 0.3, 2, 0.1, 0.01
    end
    cells[8]:remove()
    world:fill { count = 1, shape = sq.shapes.circle { radius = 0.4, n = 10 }, material = sq.droplet { tension = 1 } }
    world:set_adhesion("a", 7, 0.5)
    world:set_flow { shear = 0.1, fn = function(_, y) return y, 0 end, grid = { 3, 3 } }
    world.integrator.method, world.integrator.temperature = "langevin", 1e-3
  end
  world:run { to = 2 }
  return world
end
