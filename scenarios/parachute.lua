-- A fluid carries capsules along a channel. Each starts near a wall, drifts to the middle, and takes
-- the shape of a parachute, as red blood cells do in a capillary.
-- Try: squishy run scenarios/parachute.lua inner_viscosity=5
local sq = require "squishy"

local p = sq.params {
  speed = { 1, "the mean speed that the fluid would have without capsules" },
  young = { 1000, "Young's modulus of the capsules' walls" },
  inner_viscosity = { 1.0, "the viscosity within them; that outside is 1" },
  spacing = { 0.1, "of the fluid's grid" },
  duration = { 40, "the time to simulate" },
}

local CAPSULES, LENGTH, WIDTH = 3, 15, 3
local world = sq.world { box = { LENGTH, WIDTH }, periodic = "x" }
world:enclose()

-- This force drives Poiseuille's flow, which the capsules then alter.
local fluid = world:set_fluid {
  viscosity = 1,
  density = 0.5,
  spacing = p.spacing,
  force = { 12 * p.speed / WIDTH ^ 2, 0 },
}
fluid:settle()

local shape = sq.shapes.circle { radius = 0.9, n = math.floor(5.6 / p.spacing) }
local material = sq.shell { young = p.young, width = 0.08, density = 4, inner_viscosity = p.inner_viscosity }
local tracks = { xlabel = "time", ylabel = "distance from the middle" }
local columns = { "time" } ---@type (string|table)[]
for i = 1, CAPSULES do
  local capsule = world:add_cell {
    shape = shape,
    material = material,
    at = { (i - 0.5) * LENGTH / CAPSULES, WIDTH / 2 + (-1) ^ i * (0.65 - 0.15 * i) },
  }
  capsule.rest_area = 0.75 * capsule.area -- deflated, it can fold without stretching
  local function offset()
    return select(2, capsule:center()) - WIDTH / 2
  end
  tracks[i], columns[i + 1] = { x = {}, y = {} }, { "offset_" .. i, offset }
  world:every(p.duration / 100, function()
    table.insert(tracks[i].x, world.time)
    table.insert(tracks[i].y, offset())
  end)
end

world:record(sq.out "parachute.apng", { every = p.duration / 200, background = "speed" })
world:log(sq.out "parachute.csv", { every = 0.25, columns = columns })
world:run { duration = p.duration }

sq.plot(sq.out "parachute.svg", tracks)
local lead = world:cells()[1]:velocity() / fluid:mean_velocity()
sq.result { speed_over_mean = lead, mean_speed = (fluid:mean_velocity()) }
print(("the capsules move at %.2f times the mean speed"):format(lead))
