-- Deformability cytometry, in SI units. Buffer carries capsules one by one through a channel that is
-- 20 micrometres wide and high. The softer a capsule, the further it is from a circle at the end.
-- Try: squishy run scenarios/cytometry.lua speed=0.01
local sq = require "squishy"

local p = sq.params {
  speed = { 0.004, "the mean in the channel, in m/s" },
  radius = { 7e-6, "of a capsule, in m" },
  softest = { 400, "Young's modulus of the first capsule's wall, in Pa" },
  capsules = { 4, "how many; each is twice as stiff as the last" },
  spacing = { 2e-6 / 3, "of the fluid's grid, in m" },
}

local UM = 1e-6
local LENGTH, INLET, CHANNEL, CAMERA = 120 * UM, 32 * UM, 20 * UM, 100 * UM
local world = sq.world { box = { LENGTH, INLET } }
for _, side in ipairs { -1, 1 } do
  local wide, narrow = INLET / 2 + side * INLET / 2, INLET / 2 + side * CHANNEL / 2
  local beyond = wide + side * 5 * UM
  world:add_wall {
    points = {
      { -5 * UM, wide },
      { 20 * UM, wide },
      { 32 * UM, narrow },
      { LENGTH + 20 * UM, narrow },
      { LENGTH + 20 * UM, beyond },
      { -5 * UM, beyond },
    },
    closed = true,
    solid = true,
  }
end

-- Phosphate-buffered saline at 20 degrees. The Reynolds number is about 0.1, so the flow creeps.
local fluid = world:set_fluid {
  viscosity = 1.02e-3,
  density = 1005,
  inertia = false,
  gap = CHANNEL,
  spacing = p.spacing,
  left = { velocity = p.speed * CHANNEL / INLET },
  right = { pressure = 0 },
}
fluid:settle()
local pressure_drop = fluid:pressure(0, INLET / 2)

-- Cytometers report 1 - circularity. Here that is counted from the polygon that a capsule starts as.
local shape = sq.shapes.circle { radius = p.radius, n = 2 * math.ceil(math.pi * p.radius / p.spacing) }
local capsule, round
local function deformation()
  return capsule and 1 - math.sqrt(round / capsule.asphericity) or 0
end

local passage = CAMERA / p.speed
world:record(sq.out "cytometry.apng", { every = passage / 40, background = "speed", width = 600 })
world:log(sq.out "cytometry.csv", { every = passage / 100, columns = { "time", { "deformation", deformation } } })

local curve = { x = {}, y = {}, style = "both" }
for i = 1, p.capsules do
  local young = p.softest * 2 ^ (i - 1)
  if capsule then
    capsule:remove()
  end
  capsule = world:add_cell {
    shape = shape,
    material = sq.shell { young = young, width = 0.5 * UM, density = 1080 },
    at = { p.radius + 4 * UM, INLET / 2 },
  }
  round = capsule.asphericity
  world:run {
    duration = 10 * passage,
    stop = function()
      return capsule:center() > CAMERA
    end,
  }
  curve.x[i], curve.y[i] = young, deformation()
  print(("Young's modulus %5.0f Pa: deformation %.4f"):format(young, curve.y[i]))
end

sq.plot(sq.out "cytometry.svg", { curve, xlabel = "Young's modulus (Pa)", ylabel = "deformation", log = "x" })
sq.result {
  softest_deformation = curve.y[1],
  stiffest_deformation = curve.y[p.capsules],
  pressure_drop = pressure_drop,
}
print(("the empty chip takes %.1f Pa"):format(pressure_drop))
