-- Ellipses, squares, stars and a curve of our own tumble in a turning drum.
-- Try: squishy run scenarios/shapes.lua material=soft rate=0.3
local sq = require "squishy"

local p = sq.params {
  each = { 12, "how many cells of each shape" },
  material = { "medium", "soft, medium or stiff" },
  rate = { 0.12, "of the drum, in radians per time" },
  duration = { 60, "the time to simulate" },
}

local R = 3 * math.sqrt(p.each) + 1
local world = sq.world { box = { 2 * R, 2 * R }, gravity = { 0, -1 }, drag = 0.2 }

-- A round wall is smooth, and would slide under the cells. Paddles lift them.
local drum = { world:add_wall { center = { R, R }, radius = R } }
for i = 1, 6 do
  local cos, sin = math.cos(i * math.pi / 3), math.sin(i * math.pi / 3)
  drum[i + 1] = world:add_wall {
    from = { R + R * cos, R + R * sin },
    to = { R + (R - 2) * cos, R + (R - 2) * sin },
    thickness = 0.25,
    pivot = { R, R },
  }
end
for _, wall in ipairs(drum) do
  wall:move(sq.motion.spin { rate = p.rate })
end

-- Any closed curve will do: it gets its vertices at equal distances.
local function peanut(u)
  local angle = 2 * math.pi * u
  local r = 0.9 + 0.4 * math.cos(2 * angle)
  return r * math.cos(angle), r * math.sin(angle)
end

for _, kind in ipairs {
  { "star", sq.shapes.star { points = 5, outer = 1.3, inner = 0.7, n = 30 } },
  { "peanut", sq.shapes.curve { fn = peanut } },
  { "square", sq.shapes.rectangle { width = 1.6, height = 1.6 } },
  { "ellipse", sq.shapes.ellipse { a = 1.2, b = 0.65 } },
} do
  world:fill {
    count = p.each,
    tag = kind[1],
    shape = kind[2],
    material = sq.materials[p.material],
    region = function(x, y)
      return (x - R) ^ 2 + (y - R) ^ 2 < R ^ 2
    end,
  }
end

local times, torques = {}, {}
local function torque()
  local sum = 0
  for _, wall in ipairs(drum) do
    sum = sum + wall:torque()
  end
  return sum
end

-- Collisions make the torque jump, so plot its mean over each interval, from the impulses.
local before, since = 0, 0
world:every(0.5, function()
  local sum = 0
  for _, wall in ipairs(drum) do
    sum = sum + select(3, wall:impulse())
  end
  table.insert(times, world.time)
  table.insert(torques, (sum - before) / (world.time - since))
  before, since = sum, world.time
end)

world:record(sq.out "shapes.apng", { every = 0.2, color = "tag", width = 600 })
world:log(
  sq.out "shapes.csv",
  { every = 0.2, columns = { "time", "kinetic", { "torque", torque } } }
)
world:run { duration = p.duration }

sq.plot(sq.out "shapes.svg", {
  { x = times, y = torques },
  xlabel = "time",
  ylabel = "torque of the cells on the drum",
})
sq.result { torque = before / since } -- the mean over the whole run
