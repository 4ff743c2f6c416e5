-- A foam coarsens: gas leaks through each film, toward the bubble of lower pressure. By von Neumann's
-- law, a bubble's area then changes at a rate in proportion to its number of neighbours less 6.
-- Try: squishy run scenarios/foam.lua bubbles=100
local sq = require "squishy"

local p = sq.params {
  bubbles = { 48, "at the start" },
  duration = { 80, "the time to simulate" },
  pressure = { 2, "on the foam; more makes it drier, and then needs shorter edges" },
}

local TENSION, PERMEABILITY, INTERVAL = 1, 0.02, 0.5
local side = math.sqrt(p.bubbles * math.pi)
local world = sq.world { box = { 1.6 * side, 1.6 * side }, periodic = "xy", drag = 0.5 }

world:fill {
  count = p.bubbles,
  shape = function()
    return sq.shapes.circle { radius = 0.65 + 0.6 * world:random(), n = 64 }
  end,
  material = sq.droplet { tension = TENSION, thickness = 0.05, damping = 3, k_contact = 1000 },
}
world:inflate { packing_fraction = 0.95 }
for _, bubble in ipairs(world:cells()) do
  bubble.remesh = { 0.06, 0.11 }
end
world:set_pressure { pressure = p.pressure }
world:run { duration = 10 }

-- The two sides of a film press on each other with the mean of the two pressures, so the force
-- between them tells its length.
local function leak()
  local gains, sides = {}, {}
  for _, film in ipairs(world:contacts()) do
    local a, b = film.a, film.b
    local length = math.sqrt(film.fx ^ 2 + film.fy ^ 2) / ((a.pressure + b.pressure) / 2)
    local flow = PERMEABILITY * length * (a.pressure - b.pressure) * INTERVAL
    gains[a], gains[b] = (gains[a] or 0) - flow, (gains[b] or 0) + flow
    sides[a], sides[b] = (sides[a] or 0) + 1, (sides[b] or 0) + 1
  end
  return gains, sides
end

local sums, counts = {}, {} -- of the rates of change of area, by the number of neighbours
world:every(INTERVAL, function()
  local gains, sides = leak()
  for _, bubble in ipairs(world:cells()) do
    local own, n = bubble.data, sides[bubble] or 0
    if own.sides == n then
      sums[n], counts[n] = (sums[n] or 0) + (bubble.area - own.area) / INTERVAL, (counts[n] or 0) + 1
    end
    own.sides, own.area = n, bubble.area
    local area = bubble.rest_area + (gains[bubble] or 0)
    if area < 0.06 then
      bubble:remove()
    else -- as for a gas, the bulk modulus stays the same
      bubble.k_area, bubble.rest_area = bubble.k_area * bubble.rest_area / area, area
    end
  end
end)

world:record(sq.out "foam.apng", {
  every = 2 * INTERVAL,
  color = function(bubble)
    return bubble.data.sides or 6
  end,
  label = "neighbours",
  range = { 3, 9 },
  width = 600,
})
world:log(sq.out "foam.csv", {
  every = 2 * INTERVAL,
  columns = {
    "time",
    {
      "bubbles",
      function()
        return world.cell_count
      end,
    },
  },
})
world:run { duration = p.duration }

-- A film has two surfaces, and in a dry foam films meet at 120 degrees.
local dry = PERMEABILITY * 2 * TENSION * math.pi / 3
local measured, moment, weight = { x = {}, y = {}, style = "points", label = "measured" }, 0, 0
for n = 3, 10 do
  if counts[n] then
    table.insert(measured.x, n)
    table.insert(measured.y, sums[n] / counts[n])
    moment, weight = moment + (n - 6) * sums[n], weight + (n - 6) ^ 2 * counts[n]
    print(("%2d neighbours: dA/dt = %7.4f, against %7.4f"):format(n, sums[n] / counts[n], dry * (n - 6)))
  end
end
sq.plot(sq.out "foam.svg", {
  measured,
  { x = { 3, 10 }, y = { -3 * dry, 4 * dry }, style = "dashed", label = "von Neumann, for a dry foam" },
  xlabel = "neighbours",
  ylabel = "rate of change of area",
})
print(("the slope is %.2f of von Neumann's"):format(moment / weight / dry))
sq.result { slope_over_dry = moment / weight / dry }
