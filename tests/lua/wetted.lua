-- A flat drop on each form of adhesive wall: the forces on both are gradients of the energy.
local sq = require "squishy"
local t = require "harness"

local WALLS = {
  line = { from = { -3, -0.37 }, to = { 3, -0.33 } },
  corner = { points = { { -2, -1.5 }, { -0.5, -0.31 }, { 2, -1 } } },
  ["free end"] = { from = { 0.6, -0.3 }, to = { 1, -3 } },
  post = { center = { 0.3, -1.32 }, radius = 1 },
  bowl = { center = { 0, 8.6 }, radius = 9, angles = { 4, 4.75 } },
}

return function(what, material, n)
  for name, wall in pairs(WALLS) do
    t.test(("the adhesion of %s is a gradient, on a %s"):format(what, name), function()
      math.randomseed(6)
      local world = sq.world { box = { 9, 9 } }
      local shape = sq.shapes.ellipse { a = 1.5, b = 0.14, n = n }
      local film = world:add_cell { shape = shape, material = material, at = { 0, 0 } }
      t.rumple(film, 0.025)
      wall.adhesion, wall.pivot = 0.7, { 0, 0 }
      local body = world:add_wall(wall)
      t.gradient(world, "adhesion")
      local felt, h = { body:force() }, 1e-6
      felt[3] = body:torque()
      for axis = 1, 3 do
        local function energy(by)
          body:set_pose(axis == 1 and by or 0, axis == 2 and by or 0, axis == 3 and by or 0)
          return world:energy().potential
        end
        t.near(felt[axis], (energy(-h) - energy(h)) / (2 * h), 1e-6)
      end
    end)
  end
end
