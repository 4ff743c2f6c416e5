-- Drops reach a T-junction, each longer than the last. A short one is pushed whole into one arm. A
-- long one is stretched along both, and breaks in two. The chip is read from a drawing.
-- Try: squishy run scenarios/t_junction.lua capillary=0.06
local sq = require "squishy"

local p = sq.params {
  capillary = { 0.03, "viscosity times speed in the stem, over the drops' tension" },
  drops = { 4, "how many, with areas from 0.5 to 2.3; a channel is 1 wide" },
  spacing = { 0.1, "of the fluid's grid" },
}

local LENGTH, STEM = 10, 5
local world = sq.world { box = { LENGTH, 5.2 } }
for _, wall in ipairs(sq.read.drawing(sq.here "t_junction.dxf")) do
  wall.solid = true
  world:add_wall(wall)
end
world:set_fluid {
  viscosity = 1,
  density = 0.5,
  spacing = p.spacing,
  bottom = { velocity = 1 },
  left = { pressure = 0 },
  right = { pressure = 0 },
}

local oil = sq.droplet {
  tension = 1 / p.capillary,
  density = 5,
  thickness = 0.1,
  remesh = { 0.6 * p.spacing, 1.2 * p.spacing },
  pinch_off = true,
}

local breaks = 0
world:on("split", function()
  breaks = breaks + 1
end)

-- Drops are taken away as they leave.
world:every(0.1, function()
  for _, drop in ipairs(world:cells()) do
    if math.abs(drop:center() - STEM) > LENGTH / 2 then
      drop:remove()
    end
  end
  if #world:cells() == 0 then
    world:stop()
  end
end)

local function count()
  return breaks
end
world:record(sq.out "t_junction.apng", { every = 0.15, background = "speed", background_range = { 0, 2 }, width = 600 })
world:log(sq.out "t_junction.csv", { every = 0.25, columns = { "time", { "breaks", count } } })

local pieces = { x = {}, y = {}, style = "points" }
for i = 1, p.drops do
  local area, before = 0.5 + 1.8 * (i - 1) / math.max(1, p.drops - 1), breaks
  local b = math.min(0.42, math.sqrt(area / math.pi))
  local a = area / (math.pi * b)
  local shape = sq.shapes.ellipse { a = b, b = a, n = math.floor(math.pi * (a + b) / p.spacing) }
  -- A little off the middle, since in a perfect T a drop could stay balanced for ever.
  world:add_cell { shape = shape, material = oil, at = { STEM + 0.02, 0.2 + a } }
  world:run { duration = 40 }
  pieces.x[i], pieces.y[i] = area, 1 + breaks - before
  print(("area %.2f: %s"):format(area, breaks > before and "breaks" or "stays whole"))
end
sq.plot(sq.out "t_junction.svg", { pieces, xlabel = "area of the drop", ylabel = "pieces" })
sq.result { breaks = breaks, time = world.time }
