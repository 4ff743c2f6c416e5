-- A flow carries drops through necks that are narrower than they are. Each channel has a drop of
-- another tension. A tenser drop takes longer, and past some tension it sticks.
-- Try: squishy run scenarios/constriction.lua kind=capsule
local sq = require "squishy"

local p = sq.params {
  kind = { "drop", "drop, or capsule: an elastic shell that is also under tension" },
  neck = { 1.1, "its width; a drop is 2 across" },
  tension = { 5.6, "the largest; the channels share the range from 0 equally" },
  speed = { 0.5, "of the flow, away from the neck" },
  duration = { 40, "the time to simulate" },
}
assert(p.kind == "drop" or p.kind == "capsule", "kind must be drop or capsule")

local CHANNELS, LENGTH, WIDTH, ENTRY, EXIT = 7, 24, 3, 8, 16
local world = sq.world { box = { LENGTH, CHANNELS * WIDTH }, drag = 2 }

-- The open width of a channel at x.
local function width(x)
  local off = math.min(1, math.abs(x - LENGTH / 2) / 3)
  return p.neck + (WIDTH - 0.2 - p.neck) * (1 - math.cos(math.pi * off)) / 2
end

-- The same flux passes everywhere. Drops feel this flow through drag, but do not alter it.
world:set_flow {
  fn = function(x)
    return p.speed * width(0) / width(x), 0
  end,
  grid = { 241, 2 },
}

local drops = {}
local columns = { "time" } ---@type (string|table)[]
for i = 1, CHANNELS do
  local middle, tension = (i - 0.5) * WIDTH, p.tension * i / CHANNELS
  for _, side in ipairs { -1, 1 } do
    local points = {}
    for x = 0, LENGTH, 0.25 do
      table.insert(points, { x, middle + side * width(x) / 2 })
    end
    world:add_wall { points = points }
  end
  drops[i] = world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = 64 },
    material = p.kind == "drop" and sq.droplet { tension = tension, thickness = 0.1 } or sq.shell {
      young = 100,
      width = 0.1,
      density = 5,
      bulk = 2000,
      k_contact = 5000,
      tension = tension,
    },
    at = { 4, middle },
  }
  columns[i + 1] = {
    ("x_%g"):format(tension),
    function()
      return (drops[i]:center())
    end,
  }
end

-- Note when each drop passes the two marks, and hold it at the end of its channel.
world:every(0.01, function()
  for _, drop in ipairs(drops) do
    local x, times = drop:center(), drop.data
    times.entered = times.entered or x > ENTRY and world.time
    times.left = times.left or x > EXIT and world.time
    if x > LENGTH - 2 and not times.held then
      times.held = world:group { drop }
    end
  end
end)

world:record(sq.out "constriction.apng", {
  every = p.duration / 200,
  color = function(drop)
    return drop.tension
  end,
  label = "tension",
  width = 600,
})
world:log(sq.out "constriction.csv", { every = 0.25, columns = columns })
world:run { duration = p.duration }

local transit = { x = {}, y = {}, style = "both" }
for _, drop in ipairs(drops) do
  local time = drop.data.left and drop.data.left - drop.data.entered
  if time then
    table.insert(transit.x, drop.tension)
    table.insert(transit.y, time)
    sq.result { [("transit_%g"):format(drop.tension)] = time }
  end
  print(
    ("tension %5.2f: %s"):format(
      drop.tension,
      time and ("through in %.2f"):format(time) or "not through"
    )
  )
end
sq.plot(sq.out "constriction.svg", { transit, xlabel = "tension", ylabel = "transit time" })
sq.result { through = #transit.x }
