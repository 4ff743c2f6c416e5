-- Grains are poured onto two floors. With friction they build a heap; without, they spread out.
-- Try: squishy run scenarios/pile.lua friction=0.2
local sq = require "squishy"

local p = sq.params {
  cells = { 160, "in each heap" },
  friction = { 0.8, "on the left, between grains and against the floor" },
  material = { "medium", "soft, medium or stiff" },
}

local WIDTH, HEIGHT, INTERVAL = 64, 28, 1.2
local world = sq.world { box = { 2 * WIDTH, HEIGHT }, gravity = { 0, -0.5 }, drag = 0.2 }

-- Round grains would roll away, whatever their friction.
local shapes = {
  sq.shapes.ellipse { a = 1.25, b = 0.6, n = 20 },
  sq.shapes.rectangle { width = 1.7, height = 1.2, n = 20 },
}

local heaps = { { friction = p.friction, left = 0 }, { friction = 0, left = WIDTH } }
for _, heap in ipairs(heaps) do
  local left, right = heap.left + 0.5, heap.left + WIDTH - 0.5
  heap.tag = ("friction %g"):format(heap.friction)
  heap.material = sq.materials[p.material]:with { friction = heap.friction, damping = 5 }
  heap.poured = {}
  world:add_wall {
    points = { { left, HEIGHT }, { left, 0 }, { right, 0 }, { right, HEIGHT } },
    friction = heap.friction,
  }
end

-- Cells can be added in the middle of a run. With `partial`, a crowded spout just waits.
world:every(INTERVAL, function()
  for _, heap in ipairs(heaps) do
    local middle = heap.left + WIDTH / 2
    if #heap.poured < p.cells then
      heap.poured[#heap.poured + 1] = world:fill({
        count = 1,
        shape = shapes[#heap.poured % 2 + 1],
        material = heap.material,
        region = { middle - 3, HEIGHT - 4, middle + 3, HEIGHT },
        tag = heap.tag,
        partial = true,
      })[1]
    end
  end
end)

-- The top of a heap in strips, from its middle.
local function profile(heap)
  local curve, STRIP = { x = {}, y = {}, label = heap.tag }, 2
  for strip = 1, WIDTH // STRIP do
    curve.x[strip], curve.y[strip] = (strip - 0.5) * STRIP - WIDTH / 2, 0
  end
  for _, cell in ipairs(heap.poured) do
    for _, point in ipairs(cell:vertices()) do
      local strip = math.ceil((point[1] - heap.left) / STRIP)
      curve.y[strip] = math.max(curve.y[strip], point[2])
    end
  end
  return curve
end

local function mean_height(heap)
  local sum = 0
  for _, cell in ipairs(heap.poured) do
    sum = sum + select(2, cell:center())
  end
  return sum / math.max(#heap.poured, 1)
end

local duration, columns = INTERVAL * p.cells + 50, { "time", "kinetic" }
for i, name in ipairs { "mean_height_left", "mean_height_right" } do
  table.insert(columns, {
    name,
    function()
      return mean_height(heaps[i])
    end,
  })
end
world:record(sq.out "pile.apng", { every = duration / 200, color = "tag", width = 1100 })
world:log(sq.out "pile.csv", { every = 1, columns = columns })
world:run { duration = duration }

sq.plot(
  sq.out "pile.svg",
  { profile(heaps[1]), profile(heaps[2]), xlabel = "x", ylabel = "height" }
)
sq.result { mean_height_left = mean_height(heaps[1]), mean_height_right = mean_height(heaps[2]) }
