-- The cost of users' laws, as ratios of CPU time taken in turns. Run it with --threads 1.
local sq = require "squishy"
package.path = sq.here "../lua/?.lua;" .. package.path
local dense = require "dense"
local lammps = require "lammps"
local measure = require "measure"

local p = sq.params { side = 32, turns = 21, lammps_turns = 3 }

local function seconds(world, steps)
  local started = os.clock()
  world:run { steps = steps }
  return os.clock() - started
end

local function with_laws(plain, laws)
  local world = plain:clone()
  for _, law in ipairs(laws) do
    law.name = "on_" .. law.on
    world:add_law(law)
  end
  return world
end

local function report(name, ratio) print(("%-58s %.2fx"):format(name, ratio)) end

local function compare(name, plain, laws, from)
  local world, ratios = with_laws(from or plain, laws), {}
  for i = 1, p.turns do
    ratios[i] = seconds(world, 100) / seconds(plain, 100)
  end
  report(name, measure.median(ratios))
end

local function stiffening(e, c) return c.k * c.e0 ^ 2 * (sq.math.cosh((e.length / e.rest_length - 1) / c.e0) - 1) end
compare("dense with a stiffening law, over dense", dense.world(p.side), {
  { on = "edge", params = { k = 40, e0 = 0.3 }, energy = stiffening },
})

local REPLACED = {
  { on = "edge", replace = true, energy = function(e) return 50 * (e.length - e.rest_length) ^ 2 end },
  { on = "angle", replace = true, energy = function(v) return 50 * (v.angle - v.rest_angle) ^ 2 end },
  { on = "cell", replace = true, energy = function(c) return 0.05 * (c.area - c.rest_area) ^ 2 end },
}
compare("dense with edge, bending and area replaced, over dense", dense.world(p.side), REPLACED)

local packed = dense.world(p.side, { contact = "smooth" })
local Lx, Ly = packed:box()
packed.integrator.dt, packed.drag = "auto", 0.1
packed:deform(function(t) return Lx * math.exp(-t / 1000), Ly * math.exp(-t / 1000) end)
repeat
  packed:run { steps = 20 }
until packed:packing_fraction() >= 0.97
packed:deform(nil)
compare("packed with Hertz's law, over packed", packed, {
  { on = "contact", replace = true, energy = function(c) return 2 * c.k * c.overlap ^ 2.5 end },
})

local rubbing = packed:clone()
for _, cell in ipairs(rubbing:cells()) do
  cell.friction = 0.3
end
local yielding, gripping = packed:clone(), packed:clone()
yielding:add_property { name = "peak", on = "contact",
  rate = function(c) return 1e9 * sq.math.max(c.overlap - c.peak, 0) end }
compare("packed with Walton and Braun's law, over friction", rubbing, {
  { on = "contact", replace = true, force = function(c) return c.k * sq.math.max(2 * c.overlap - c.peak, 0) end },
}, yielding)
gripping:add_property { name = "shift", on = "contact", rate = function(c) return c.slip - c.shift end }
compare("packed with a tangential spring as a law, over friction", rubbing, {
  { on = "contact", force = function(c) return 0, -2 / 7 * c.k * c.shift end },
}, gripping)

local ratios = {}
for i = 1, p.lammps_turns do
  local theirs, _, share = lammps.run(p.side, 1000)
  ratios[i] = theirs * share / seconds(with_laws(dense.world(p.side), REPLACED), 1000)
end
if ratios[1] then
  report("LAMMPS' compiled code, over dense with those replaced", measure.median(ratios))
end
