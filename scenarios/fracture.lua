-- A notched aggregate of bonded grains is pulled apart, and a crack runs from the notch.
-- The lesson is bonds that break at a force.
local sq = require "squishy"

local p = sq.params {
  columns = { 14, "of grains" },
  rows = { 12, "of grains" },
  strength = { 1.5, "the force at which a bond breaks" },
  duration = { 80, "the time to simulate" },
}

local SPACING, SPEED = 2.4, 0.015
local ROW = SPACING * math.sqrt(3) / 2
local world = sq.world { box = { (p.columns + 1.5) * SPACING, (p.rows + 2) * ROW }, drag = 0.5 }
local shape = sq.shapes.circle { radius = 1, n = 12 }
local material = sq.material { k_edge = 200, k_bend = 20, k_area = 50, mass = 0.1, thickness = 0.2, damping = 1 }

local grains, bottom, top = {}, {}, {}
for row = 1, p.rows do
  for column = 1, p.columns do
    if row ~= p.rows // 2 or column > p.columns // 3 then -- the rest is the notch
      local at = { SPACING * (column + row % 2 / 2), ROW * row }
      local grain = world:add_cell { shape = shape, material = material, at = at }
      table.insert(grains, grain)
      table.insert(row == 1 and bottom or row == p.rows and top or {}, grain)
    end
  end
end

-- Each pair of neighbours is joined by the two vertices that face each other. Those by the grips hold.
for i, a in ipairs(grains) do
  local ax, ay = a:center()
  for j = i + 1, #grains do
    local bx, by = grains[j]:center()
    if math.sqrt((bx - ax) ^ 2 + (by - ay) ^ 2) < 1.1 * SPACING then
      local near_grip = math.min(ay, by) < 2.5 * ROW or math.max(ay, by) > (p.rows - 1.5) * ROW
      local facing = math.floor(math.atan(by - ay, bx - ax) / (math.pi / 6) + 0.5)
      world:add_bond {
        a = { a, facing % 12 + 1 },
        b = { grains[j], (facing + 6) % 12 + 1 },
        k = 40,
        breaks_at = near_grip and math.huge or p.strength * (0.9 + 0.2 * world:random()),
      }
    end
  end
end

world:group(bottom)
local grip = world:group(top)
grip:set_velocity(0, SPEED)

local curve, bonds = { x = {}, y = {} }, #world:bonds()
local function pull()
  table.insert(curve.x, SPEED * world.time)
  table.insert(curve.y, -select(2, grip:force()))
  return curve.y[#curve.y]
end
local function broken()
  return bonds - #world:bonds()
end

world:record(sq.out "fracture.apng", { every = p.duration / 100, color = "stress_yy", range = { 0, 1 }, width = 560 })
world:log(sq.out "fracture.csv", {
  every = p.duration / 200,
  columns = { "time", { "pull", pull }, { "broken", broken } },
})
world:run { duration = p.duration }

sq.plot(sq.out "fracture.svg", { curve, xlabel = "stretch", ylabel = "pull" })
local greatest = math.max(table.unpack(curve.y))
sq.result { broken = broken(), greatest_pull = greatest }
print(("%d of %d bonds broke. The greatest pull was %.1f."):format(broken(), bonds, greatest))
