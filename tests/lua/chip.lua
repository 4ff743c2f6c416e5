-- A channel with some of everything in its fluid: posts that are still, driven and loaded, a viscous
-- cell with a nucleus, a drop that remeshes, a held cell, a pinned flap and a dye.
local sq = require "squishy"
local hash = require "hash"

local chip = {}

function chip.build(spacing)
  local world = sq.world { box = { 12, 6 } }
  for _, y in ipairs { 0, 6 } do
    world:add_wall { from = { 0, y }, to = { 12, y } }
  end
  world:add_wall { name = "post", center = { 7, 1.5 }, radius = 0.8, solid = true }
  world:add_wall({ name = "stirrer", from = { 9, 4 }, to = { 10, 4.5 } }):set_velocity(0, -0.2, 1)
  world:add_wall({ name = "wheel", center = { 10, 1.5 }, radius = 0.5 }):set_load { torque = 1 }
  local function circle(radius) return sq.shapes.circle { radius = radius, n = math.floor(30 * radius) } end
  local soft = sq.materials.soft
  local host = world:add_cell { shape = circle(1), at = { 2, 4 }, material = soft:with { inner_viscosity = 3 } }
  world:add_cell { shape = circle(0.4), inside = host, material = soft, tag = "nucleus" }
  local oil = sq.droplet { tension = 1, thickness = 0.1, remesh = { 0.12, 0.21 } }
  world:add_cell { shape = circle(0.7), at = { 5.2, 1.6 }, material = oil }
  world:group { world:add_cell { shape = circle(0.5), at = { 7, 4 }, material = soft } }
  world:add_fiber({ points = { { 5, 5.7 }, { 5, 4.2 } }, n = 7, material = soft, tag = "flap" }):pin(1)
  world:add_field { name = "dye", diffusion = 0.5, spacing = 0.5, edges = { left = 1 } }
  local sides = { viscosity = 1, spacing = spacing, left = { velocity = 0.5 }, right = { pressure = 2 } }
  return world, world:set_fluid(sides)
end

-- Every bit of the cells, and samples of all else.
function chip.state(world)
  local fluid = world:fluid()
  return ("%s %a %a %a %a %a %a"):format(hash(world), fluid:mean_velocity(), fluid:pressure(3, 1),
    world:field("dye"):total(), world:wall("post"):force(), world:wall("stirrer"):impulse(),
    select(3, world:wall("wheel"):pose()))
end

return chip
