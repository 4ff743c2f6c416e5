-- Sheets of tissue, and the measurements that both the tests and `make convergence` take of them.
local sq = require "squishy"

local sheets = { SIDE = math.sqrt(2 / math.sqrt(27)) } -- of a hexagon of area 1

-- Cells of area 1, with a friction of 1.
function sheets.new(o, constants)
  local across = math.sqrt(3) * sheets.SIDE * math.sqrt(o.count)
  local world =
    sq.world { box = { across, across * math.sqrt(3) / 2 }, periodic = "xy", drag = o.drag or 1, seed = o.seed }
  world.integrator.method = o.method or "overdamped"
  local material = sq.tissue { k_area = 1, density = 1 / world.drag, tension = 1 }
  world:tile { count = o.count, n = o.n, disorder = o.disorder or 0, material = material:with(constants or {}) }
  return world
end

-- Over the closed form of the vertex model, whose hexagons relax as a dry foam's do (Princen, 1983).
function sheets.modulus(n, constants)
  local world = sheets.new({ count = 4, n = n }, constants)
  local excess = 6 * sheets.SIDE - (constants.shape_index or 0)
  local tension = constants.tension + 2 * (constants.k_perimeter or 0) * excess
  world:minimize()
  world:shear { strain = 0.02, step = 0.01 }
  return select(3, world:stress()) / 0.02 / (tension / (2 * math.sqrt(3) * sheets.SIDE))
end

-- How far the ends of a junction have moved apart, at each of some times after it is cut.
function sheets.recoil(n, times)
  local world = sheets.new({ count = 16, n = n }, { k_perimeter = 0.3, shape_index = 3.4, tension = 0.3 })
  world:minimize()
  local junction = world:junctions()[1]
  local before, recoils = junction.length, {}
  junction.tension = 0
  for i, time in ipairs(times) do
    world:run { duration = time - world.time }
    recoils[i] = junction.length - before
  end
  return recoils
end

function sheets.displacement(o)
  o.count, o.disorder, o.method, o.drag = 16, 0.5, "verlet", 20
  local world = sheets.new(o, { tension = 0, k_perimeter = 1, shape_index = 3.8, motility = 0.5, persistence = 1 })
  world:run { duration = 2 }
  local sum = 0
  for _ = 1, o.legs do
    local start = world:clone()
    world:run { duration = o.duration }
    sum = sum + sq.analysis.msd(world, start, { remove_drift = true })
  end
  return sum / o.legs
end

return sheets
