-- A wave travels along the wall of a channel. It pumps the fluid, and the fluid carries capsules.
-- Try: squishy run scenarios/peristalsis.lua amplitude=0.6 capsules=0
local sq = require "squishy"
local m = sq.math

local p = sq.params {
  amplitude = { 0.4, "of the wave, as a part of the channel's mean width" },
  speed = { 1, "of the wave" },
  capsules = { 4, "how many the fluid carries" },
  spacing = { 0.2, "of the fluid's grid" },
  duration = { 32, "the time to simulate" },
}

local LENGTH, WIDTH = 32, 3
local world = sq.world { box = { LENGTH, 2 * WIDTH + 1 }, periodic = "x" }

-- sq.math takes plain numbers too, so one function shapes the wall and serves the rest of the script.
local function top(x, t)
  return 0.5 + WIDTH * (1 + p.amplitude * m.sin(2 * math.pi * (x - p.speed * t) / LENGTH))
end

-- Each point of the curve keeps its s, so it only moves up and down. Its ends are a period apart, and join.
world:add_wall { from = { 0, 0.5 }, to = { LENGTH, 0.5 } }
local pump = world:add_wall {
  color = "red",
  curve = function(s, t)
    return LENGTH * s, top(LENGTH * s, t)
  end,
}
world:set_fluid { viscosity = 1, inertia = false, spacing = p.spacing }

for i = 1, p.capsules do
  local x = LENGTH * (i - 0.5) / p.capsules
  world:add_cell {
    shape = sq.shapes.circle { radius = 0.6, n = 20 },
    material = sq.shell { young = 100, width = 0.08, density = 4 },
    at = { x, (0.5 + top(x, 0)) / 2 },
  }
end

-- The flow through the channel, averaged along it.
local function flux()
  local sum = 0
  for x = 1, LENGTH do
    local width = top(x, world.time) - 0.5
    for k = 1, 30 do
      sum = sum + world:flow(x, 0.5 + width * (k - 0.5) / 30) * width / 30
    end
  end
  return sum / LENGTH
end

-- Lubrication theory, for a long wave and no capsules.
local theory = 3 * p.speed * WIDTH * p.amplitude ^ 2 / (2 + p.amplitude ^ 2)
local measured = { x = {}, y = {}, label = "measured" }
world:every(p.duration / 50, function()
  table.insert(measured.x, world.time)
  table.insert(measured.y, flux())
end)

world:record(sq.out "peristalsis.apng", { every = p.duration / 100, background = "speed" })
world:log(sq.out "peristalsis.csv", { every = p.duration / 50, columns = { "time", { "flux", flux } } })
world:run { duration = p.duration }

sq.plot(sq.out "peristalsis.svg", {
  measured,
  { x = { 0, p.duration }, y = { theory, theory }, label = "long wave, no capsules" },
  xlabel = "time",
  ylabel = "flux",
})
sq.result { flux = flux(), power = pump:work() / p.duration }
print(("The wave pumps %.3f; theory gives %.3f without capsules."):format(flux(), theory))
