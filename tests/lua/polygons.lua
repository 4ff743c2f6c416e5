-- The deformable polygons of Boromand et al., at a packing fraction near 0.2. `ratio` is A/A_n.
local sq = require "squishy"

return function(o)
  local n, cells = o.n or 12, o.cells or 64
  local shape = sq.shapes.regular { n = n, asphericity = (o.ratio or 1.14) * n * math.tan(math.pi / n) / math.pi }
  local side = math.sqrt(cells * (shape.area + n / 2) / 0.2)
  local world =
    sq.world { box = { side, side }, periodic = "xy", contact = o.contact or "rough", seed = o.seed or 1 }
  world:fill { count = cells, shape = shape, material = sq.material { k_edge = 10, k_area = 1, thickness = 1 } }
  return world
end
