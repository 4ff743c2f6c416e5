-- A periodic sheet of regular hexagons at rest, whose skins just touch. `side` is that of the tiling.
local sq = require "squishy"

return function(o)
  local side, thickness, per_side = o.side or 1, o.thickness or 0.2, o.per_side or 5
  local world = sq.world {
    box = { o.columns * side * math.sqrt(3), o.rows * side * 1.5 },
    periodic = "xy",
    drag = 1,
    seed = o.seed,
  }
  local points, radius = {}, side - thickness / math.sqrt(3)
  for i = 0, 6 * per_side - 1 do
    local from, part = math.pi * (i // per_side / 3 + 1 / 6), i % per_side / per_side
    local to = from + math.pi / 3
    points[i + 1] = {
      radius * ((1 - part) * math.cos(from) + part * math.cos(to)),
      radius * ((1 - part) * math.sin(from) + part * math.sin(to)),
    }
  end
  local shape = sq.shapes.polygon(points)
  local material = sq.material { k_edge = o.k or 10, k_bend = 0.01 * (o.k or 10), k_area = 1, thickness = thickness }
  for row = 0, o.rows - 1 do
    for column = 0, o.columns - 1 do
      local at = { (column + row % 2 / 2) * side * math.sqrt(3), row * side * 1.5 }
      world:add_cell { shape = shape, material = material, at = at }
    end
  end
  return world
end
