-- Soft grains or drops leave five hoppers with different openings. The box is periodic in y, so
-- what falls out comes back in at the top. A narrow opening clogs: an arch of grains holds the rest.
-- Try: squishy run scenarios/hopper.lua material=drops
local sq = require "squishy"

local p = sq.params {
  cells = { 70, "in each hopper" },
  material = { "medium", "soft, medium, stiff or drops" },
  friction = { 0.4, "between grains, and against the walls; drops have none" },
  narrowest = { 3, "the first opening; a grain is about 2 across" },
  widest = { 7, "the last opening" },
  duration = { 120, "the time to simulate" },
}

local HOPPERS, WIDTH, NECK, SHOULDER = 5, 15, 6, 12
local height = SHOULDER + 0.52 * p.cells + 3
local world = sq.world {
  box = { HOPPERS * WIDTH, height },
  periodic = "xy",
  gravity = { 0, -0.3 },
  drag = 0.15,
}

local friction = p.material == "drops" and 0 or p.friction
local material = p.material == "drops"
    and sq.droplet { tension = 4, density = 0.35, thickness = 0.2 }
  or sq.materials[p.material]:with { friction = friction, damping = 2 }
local shapes =
  { sq.shapes.circle { radius = 0.8, n = 20 }, sq.shapes.circle { radius = 1, n = 24 } }

-- Drops would catch on a sharp lip, so theirs is thick and round.
local lip = p.material == "drops" and 0.6 or 0

local openings = {}
for i = 1, HOPPERS do
  local left, opening =
    (i - 1) * WIDTH, p.narrowest + (p.widest - p.narrowest) * (i - 1) / (HOPPERS - 1)
  local ledge = (WIDTH - opening - lip) / 2
  world:add_wall { from = { left, 0 }, to = { left, height }, friction = friction }
  world:add_wall {
    from = { left, SHOULDER },
    to = { left + ledge, NECK },
    friction = friction,
    thickness = lip,
  }
  world:add_wall {
    from = { left + WIDTH, SHOULDER },
    to = { left + WIDTH - ledge, NECK },
    friction = friction,
    thickness = lip,
  }
  world:fill {
    count = p.cells,
    shape = function(k)
      return shapes[k % 2 + 1]
    end,
    material = material,
    region = { left, SHOULDER, left + WIDTH, height },
    tag = i,
  }
  openings[i] = opening
end

-- Coordinates are never wrapped, so a cell's height tells how often it has passed the opening.
local function passed(hopper)
  local count = 0
  for _, cell in ipairs(world:cells(hopper)) do
    local _, y = cell:center()
    count = count + math.ceil((NECK - y) / height)
  end
  return count
end

local columns = { "time" } ---@type (string|table)[]
for i, opening in ipairs(openings) do
  columns[i + 1] = {
    ("passed_%g"):format(opening),
    function()
      return passed(i)
    end,
  }
end
world:log(sq.out "hopper.csv", { every = 1, columns = columns })
world:record(
  sq.out "hopper.apng",
  { every = p.duration / 200, color = "speed", range = { 0, 2 }, width = 900 }
)

-- Runs on to a part of the duration, and counts.
local function counts_at(part)
  world:run { to = part * p.duration }
  local counts = {}
  for i = 1, HOPPERS do
    counts[i] = passed(i)
  end
  return counts
end
local early, late, last = counts_at(0.25), counts_at(0.8), counts_at(1)

local flowing = { x = {}, y = {}, style = "both", label = "flowing" }
local clogged = { x = {}, y = {}, style = "points", label = "clogged by the end" }
for i, opening in ipairs(openings) do
  local rate, series =
    (last[i] - early[i]) / (0.75 * p.duration), last[i] == late[i] and clogged or flowing
  table.insert(series.x, opening)
  table.insert(series.y, rate)
  sq.result { [("rate_%g"):format(opening)] = rate }
  print(("opening %4.1f: %.2f cells in unit time, %s"):format(opening, rate, series.label))
end
local plot = { xlabel = "opening", ylabel = "flow rate" }
for _, series in ipairs { flowing, clogged } do
  plot[#plot + 1] = #series.x > 0 and series or nil
end
sq.plot(sq.out "hopper.svg", plot)
