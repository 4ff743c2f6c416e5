-- A label mask from a microscope becomes a tissue, which a wall then squeezes.
-- Try: squishy run scenarios/from_image.lua mask=my_cells.png pixel=0.05
local sq = require "squishy"

local p = sq.params {
  mask = { "", "a label PNG or TIFF, or outlines as text; by default, a synthetic mask" },
  page = { 0, "which page of a TIFF stack, from 1" },
  background = { "", "the label or colour that is no cell, if it is not 0 or black" },
  pixel = { 0, "the length of a pixel; 0 gives the cells a radius near 1" },
  material = { "soft", "soft, medium or stiff" },
  duration = { 20, "the time to simulate" },
}

-- Outlines come in pixels, with y down, and with the staircase of the pixels smoothed away.
local outlines = sq.read.outlines(p.mask ~= "" and p.mask or sq.here "from_image.png", {
  page = p.page > 0 and p.page or nil,
  background = tonumber(p.background) or p.background ~= "" and p.background or nil,
})

local right, bottom, widths = 0, 0, 0
for _, outline in ipairs(outlines) do
  local least, most = math.huge, -math.huge
  for _, point in ipairs(outline) do
    least, most = math.min(least, point[1]), math.max(most, point[1])
    right, bottom = math.max(right, point[1]), math.max(bottom, point[2])
  end
  widths = widths + most - least
end
local scale = p.pixel > 0 and p.pixel or (2 * #outlines / widths)

-- Each cell is at rest in its measured shape, drawn in just enough for its skin.
local width, height = scale * right + 0.5, scale * bottom + 0.5
local world = sq.world { box = { width, height }, drag = 0.5 }
world:enclose()
world:place { outlines = outlines, scale = scale, flip = true, n = 64, material = sq.materials[p.material] }

-- The lid comes down until the cells fill nine tenths of what is left; a little, if they do already.
local travel = height * math.max(0.06, 1 - world:packing_fraction() / 0.9)
local lid = assert(world:wall "top")
lid:move(sq.motion.keyframes { { 0, 0, 0 }, { 0.8 * p.duration, 0, -travel }, ease = "smooth" })

local curve = { x = {}, y = {} }
local function force()
  return (select(2, lid:force()))
end
world:every(p.duration / 100, function()
  table.insert(curve.x, world.time)
  table.insert(curve.y, force())
end)
world:record(
  sq.out "from_image.apng",
  { every = p.duration / 100, color = "asphericity", width = 640 }
)
world:log(
  sq.out "from_image.csv",
  { every = p.duration / 100, columns = { "time", { "lid", force } } }
)
world:run { duration = 0.8 * p.duration }

-- The force rattles, so take its mean while the lid rests, from the impulse.
local _, before = lid:impulse()
world:run { to = p.duration }
sq.result { lid_force = (select(2, lid:impulse()) - before) / (0.2 * p.duration) }
sq.plot(sq.out "from_image.svg", { curve, xlabel = "time", ylabel = "force on the lid" })
