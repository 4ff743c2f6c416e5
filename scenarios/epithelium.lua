-- Tissues grow from one cell, each with another adhesion. The plot compares their shares of pentagons,
-- hexagons and heptagons with the 25, 45 and 20% of real epithelia.
-- Try: squishy run scenarios/epithelium.lua cells=1000
local sq = require "squishy"

local p = sq.params {
  cells = { 400, "in each tissue" },
  cycle = { 40, "the mean time between divisions" },
}

local ADHESIONS, REAL = { 0.1, 0.5, 1, 1.4 }, { 0.25, 0.45, 0.2 } -- the first as parts of the tension
local SHAPE, side = sq.shapes.circle { radius = 1, n = 24 }, 2.4 * math.sqrt(p.cells) + 14

local function count_sides(world)
  local cells = world:cells()
  for i, list in ipairs(sq.analysis.neighbours(world)) do
    cells[i].data.sides = #list
  end
end

local function grow(adhesion)
  local world = sq.world { box = { side, side }, drag = 0.15 }
  local function start_cycle(cell)
    cell.growth = math.log(2) / p.cycle * (0.7 + 0.6 * world:random())
  end
  start_cycle(world:add_cell {
    shape = SHAPE,
    material = sq.droplet {
      tension = 1,
      bulk = 100,
      thickness = 0.12,
      k_contact = 200,
      damping = 2,
      adhesion = adhesion,
      remesh = { 0.18, 0.34 },
    },
    at = { side / 2, side / 2 },
  })
  world:on("divide", function(old, new)
    start_cycle(old)
    start_cycle(new)
  end)
  world:every(p.cycle / 100, function()
    for _, cell in ipairs(world:cells()) do
      if cell.rest_area > 1.5 * SHAPE.area then
        cell:divide()
      end
    end
    if world.cell_count >= p.cells then
      world:stop()
    end
  end)
  world:run { duration = 100 * p.cycle }
  return world
end

-- Of the cells that are away from the rim.
local function shares_of(world)
  local cells, x0, y0, shares, count = world:cells(), 0, 0, { 0, 0, 0 }, 0
  for _, cell in ipairs(cells) do
    local x, y = cell:center()
    x0, y0 = x0 + x / #cells, y0 + y / #cells
  end
  local inner = math.sqrt(world:packing_fraction() * side ^ 2 / math.pi) - 3
  for _, cell in ipairs(cells) do
    local kind = cell.data.sides - 4
    local x, y = cell:center()
    if (x - x0) ^ 2 + (y - y0) ^ 2 < inner ^ 2 then
      count, shares[kind] = count + 1, shares[kind] and shares[kind] + 1
    end
  end
  return { shares[1] / count, shares[2] / count, shares[3] / count }
end

local NAMES, COLORS = { "pentagons", "hexagons", "heptagons" }, { "blue", "orange", "green" }
local plot = { xlabel = "adhesion over tension", ylabel = "share of the inner cells", yrange = { 0, 0.7 } }
for k, name in ipairs(NAMES) do
  plot[k] = { x = ADHESIONS, y = {}, style = "both", label = name, color = COLORS[k] }
  plot[k + 3] = { x = { 0, 1.5 }, y = { REAL[k], REAL[k] }, style = "dashed", color = COLORS[k] }
end
plot[4].label = "real epithelia"

print "adhesion  pentagons  hexagons  heptagons"
for i, adhesion in ipairs(ADHESIONS) do
  local world = grow(adhesion)
  count_sides(world)
  local shares = shares_of(world)
  for k = 1, 3 do
    plot[k].y[i] = shares[k]
  end
  sq.result { [("hexagons_%g"):format(adhesion)] = shares[2] }
  print(("%8.1f %9.0f%% %8.0f%% %9.0f%%"):format(adhesion, 100 * shares[1], 100 * shares[2], 100 * shares[3]))
  world:snapshot(sq.out(("adhesion_%g.png"):format(adhesion)), {
    color = function(cell)
      return cell.data.sides
    end,
    label = "neighbours",
    range = { 4, 8 },
  })
end
print "    real        25%       45%        20%"
sq.plot(sq.out "epithelium.svg", plot)
