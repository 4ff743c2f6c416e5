-- Two lids press on two like packings with the same force. The left one carries a load, and the
-- cells move it. The right one is steered: a callback reads its force and sets its speed.
-- Try: squishy run scenarios/piston.lua material=medium load=40
local sq = require "squishy"

local p = sq.params {
  cells = { 40, "in each cylinder" },
  material = { "soft", "soft, medium or stiff" },
  load = { 15, "the force on each lid" },
  speed = { 0.4, "of the steered lid while it feels nothing" },
  duration = { 100, "the time to simulate" },
}

local WIDTH, height = 12, 0.7 * p.cells + 3
local world = sq.world { box = { 2 * WIDTH + 1, height }, drag = 0.5 }

-- Returns the lid of a new cylinder full of cells.
local function cylinder(name, left)
  local right, top = left + WIDTH, height - 0.5
  world:add_wall { points = { { left, height }, { left, 0 }, { right, 0 }, { right, height } } }
  world:fill {
    count = p.cells,
    shape = function(i)
      return sq.shapes.circle { radius = i % 2 == 0 and 0.8 or 1.05, n = 24 }
    end,
    material = sq.materials[p.material],
    region = { left, 0, right, top },
  }
  return world:add_wall { name = name, from = { left, top }, to = { right, top }, color = "red" }
end
local loaded, steered = cylinder("loaded", 0), cylinder("steered", WIDTH + 1)

-- Without `axis`, the lid could also slide sideways. A drag of its own keeps it from slamming down.
loaded:set_load { force = { 0, -p.load }, axis = { 0, 1 }, drag = 3 }

-- The steered lid slows down as its force nears the load, and backs off beyond it. A force at one
-- instant rattles, so the controller takes the mean over its interval, from the impulse.
local INTERVAL = 0.25
local times, curves = {}, { xlabel = "time", ylabel = "mean force on the lid" }
for i, lid in ipairs { loaded, steered } do
  curves[i] = { x = times, y = {}, label = lid.name }
  lid.data.impulse, lid.data.force = 0, 0
end
local speed, last_shortfall = p.speed, 1
world:every(INTERVAL, function()
  local since = times[#times] or 0
  table.insert(times, world.time)
  for i, lid in ipairs { loaded, steered } do
    local _, impulse = lid:impulse()
    lid.data.force, lid.data.impulse = (impulse - lid.data.impulse) / (world.time - since), impulse
    table.insert(curves[i].y, lid.data.force)
  end
  local shortfall = math.max(-1, 1 - steered.data.force / p.load)
  if shortfall * last_shortfall < -0.01 then -- it overshot: the cells are stiff, so go more gently
    speed = 0.7 * speed
  end
  last_shortfall = shortfall
  steered:set_velocity(0, -speed * shortfall)
end)

local columns = { "time" }
for _, lid in ipairs { loaded, steered } do
  table.insert(columns, {
    lid.name .. "_force",
    function()
      return lid.data.force
    end,
  })
  table.insert(columns, {
    lid.name .. "_travel",
    function()
      return -select(2, lid:pose())
    end,
  })
end

world:record(sq.out "piston.apng", { every = p.duration / 150, color = "pressure", width = 520 })
world:log(sq.out "piston.csv", { every = INTERVAL, columns = columns })
world:run { duration = p.duration }

sq.plot(sq.out "piston.svg", curves)
for _, lid in ipairs { loaded, steered } do
  sq.result { [lid.name .. "_force"] = lid.data.force, [lid.name .. "_travel"] = -select(2, lid:pose()) }
end
print(("The lids feel %.2f and %.2f."):format(loaded.data.force, steered.data.force))
