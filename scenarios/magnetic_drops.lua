-- Drops of a magnetic fluid in a vertical field. Each is a dipole, so they attract end to end,
-- repel side by side, and form chains. The lesson is one law on pairs of cells.
local sq = require "squishy"

local p = sq.params {
  drops = { 80, "how many" },
  strength = { 8, "of the dipoles' energy" },
  duration = { 50, "the time to simulate" },
}

local side = math.sqrt(p.drops * 12)
local world = sq.world { box = { side, side }, periodic = "xy", drag = 0.2 }
local shape = sq.shapes.circle { radius = 1, n = 20 }

-- The skin sets how near two dipoles come. Without a `thickness`, it would depend on the number of vertices.
local material = sq.droplet { tension = 10, damping = 1, thickness = 0.3 }
world:fill { count = p.drops, shape = shape, material = material }

-- This is the energy of one pair, q. Squishy finds the forces from it.
local RANGE = 8
world:add_law {
  name = "dipoles",
  on = "pair",
  range = RANGE,
  params = { strength = p.strength },
  energy = function(q, c)
    local cosine = q.dy / q.distance -- of the angle to the field
    local fade = (1 - (q.distance / RANGE) ^ 2) ^ 2 -- so that nothing jumps at the range
    return c.strength * (1 - 3 * cosine ^ 2) / q.distance ^ 3 * fade
  end,
}

-- In one long chain there is a contact for each drop.
local curve = { x = {}, y = {} }
local function contacts_per_drop()
  table.insert(curve.x, world.time)
  table.insert(curve.y, #world:contacts() / p.drops)
  return curve.y[#curve.y]
end

world:record(sq.out "magnetic_drops.apng", { every = p.duration / 100, width = 560 })
world:log(sq.out "magnetic_drops.csv", {
  every = p.duration / 100,
  columns = { "time", "dipoles", { "contacts_per_drop", contacts_per_drop } },
})
world:run { duration = p.duration }

sq.plot(sq.out "magnetic_drops.svg", { curve, xlabel = "time", ylabel = "contacts per drop" })
sq.result { neighbours = 2 * curve.y[#curve.y], energy_per_drop = world:energy().dipoles / p.drops }
print(("Each drop ends with %.2f neighbours."):format(2 * curve.y[#curve.y]))
