-- What the guides claim of their examples, by page. test_docs.lua runs each piece of code just after the
-- snippet that holds its key. `last(n)` gives what was printed n lines before the last, and
-- `close(actual, expected, part)` asserts.
local claims = {}

claims["README.md"] = {
  ['"gravity.apng"'] = [[
    local weight = 0
    for _, cell in ipairs(world:cells()) do
      weight = weight + cell.mass * cell.n
    end
    assert(world.cell_count == 100)
    close(-select(2, world:wall("bottom"):force()), weight, 0.1) -- they have settled]],
  ["curve = function"] = [[
    world:run { duration = 0.5 }
    for _, point in ipairs(world:walls()[5]:points()) do -- the wave travels at 2
      close(point[2], 32 + math.sin(2 * math.pi * (point[1] - 2 * world.time) / 20), 1e-6)
    end]],
  ['name = "stiffening"'] = [[
    local sum = 0
    for _, cell in ipairs(world:cells()) do
      local points, rest = cell:vertices(), cell:get "rest_length"
      for i, a in ipairs(points) do
        local b = points[i % cell.n + 1]
        local x = math.sqrt((b[1] - a[1]) ^ 2 + (b[2] - a[2]) ^ 2) / rest[i] - 1
        sum = sum + 40 * ((math.exp(x) + math.exp(-x)) / 2 - 1)
      end
    end
    assert(sum > 0)
    close(world:energy().stiffening, sum, 1e-6)]],
}

claims["docs/units.md"] = {
  ["plate:force()"] = [[
    local rigidity = 1e6 / 0.75 * 50e-6 ^ 3 * 5e-3 / 12
    close(last(), 20e-6 * rigidity / 1e-3 ^ 3 / (math.pi / 4 - 2 / math.pi), 0.03)
    close(last(), 9.1e-6, 0.006)]],
  ["pressure = 500"] = [[
    close(last(1), 10e-3 / 5e-6, 0.01)
    local phi, touching = last(), math.pi / math.sqrt(12)
    close(2000 * math.sqrt(phi / touching) * (math.sqrt((1 - touching) / (1 - phi)) - 1), 500, 0.1)
    close(phi, 0.94, 0.005)]],
  ["capsule:velocity()"] = [[
    local sum = 0 -- Boussinesq's series for a rectangular duct
    for n = 1, 19, 2 do
      sum = sum + (1 - 2 / (math.exp(n * math.pi * w / h) + 1)) / n ^ 5
    end
    close(last(1), 40e-6 * 12e-3 * Q / (w * h ^ 3 * (1 - 192 * h / w / math.pi ^ 5 * sum)), 0.01)
    close(last(1), 3.6, 0.015)
    close(last(), 1.2e-3, 0.04)
    close(fluid:flux({ 45e-6, 0 }, { 45e-6, w }) * h, Q, 0.01)]],
  ["sq.tissue"] = [[
    assert(last() > 0.5 and last() < 1.4)
    close(10 / 3600 * math.sqrt(2 * 1800 * (600 - 1800 * (1 - math.exp(-600 / 1800)))), 1.6, 0.02)
    for _, cell in ipairs(world:cells()) do -- 2.5 nN drags a cell that does not crawl as fast as one that does
      cell.motility = 0
      cell:set_force(2.5, 0)
    end
    local function middle()
      local sum = 0
      for _, cell in ipairs(world:cells()) do
        sum = sum + cell:center() / 12
      end
      return sum
    end
    local before = middle()
    world:run { duration = 36 }
    close(middle() - before, 0.1, 0.1)]],
}

claims["docs/epithelia.md"] = {
  ["world:minimize()"] = [[
    for _, junction in ipairs(world:junctions()) do
      assert(junction.tension > 0.2)
    end
    assert(#world:junctions() == 3 * 25)]],
  ["junction.tension = 0"] = [[assert(last() > 0.05)]],
  ["c.neighbours.delta"] = [[
    local picked = 0
    for _, c in ipairs(world:cells()) do
      picked = picked + (c:get "delta" > 0.7 and 1 or 0)
    end
    assert(picked >= 6 and picked <= 12, picked)]],
}

claims["docs/tissues.md"] = {
  ["cell:divide()"] = [[
    assert(#cell:contents() == 1)
    close(cell.rest_area + daughter.rest_area, math.pi * 1.5 ^ 2, 0.01)]],
  ['name = "food"'] = [[
    close(1 - food:at(cell:center()), 2 * 1.5 ^ 2 / (2 * 50) * (math.log(8.6 / 1.5) + 0.5), 0.2) -- a disk that consumes
    assert(food:at(0.3, 0.3) > 0.99)
    close(cell.growth, 0.05 * food:at(cell:center()), 0.05)
    assert(cell.rest_area + daughter.rest_area > 1.08 * math.pi * 1.5 ^ 2)]],
  ["hammock:pin(1)"] = [[
    local points = hammock:vertices()
    assert(points[1][2] == 3 and points[60][2] == 3 and points[30][2] < 2.8)]],
  ["coalesce_after"] = [[
    assert(world.cell_count == 1 and #printed == 2 and select(2, last(1)) > 0.5)
    close(world:cells()[1].area, 3 * math.pi * 0.9 ^ 2, 0.02)]],
  ["local blade"] = [[
    assert(world.cell_count == 2 and last() == "split at")
    for _, half in ipairs(world:cells()) do
      close(half.area, 1.5 * math.pi * 0.9 ^ 2, 0.05)
    end]],
}

claims["docs/physics.md"] = {
  ['name = "stiffening"'] = [[
    local sum = 0
    for _, cell in ipairs(cells) do
      local points, rest = cell:vertices(), 2 * cell.n * math.sin(math.pi / cell.n) / cell.n
      rest = rest * math.sqrt(cell.rest_area / (cell.n / 2 * math.sin(2 * math.pi / cell.n)))
      for i, a in ipairs(points) do
        local b = points[i % cell.n + 1]
        local x = (math.sqrt((b[1] - a[1]) ^ 2 + (b[2] - a[2]) ^ 2) / rest - 1) / 0.3
        sum = sum + 40 * 0.3 ^ 2 * ((math.exp(x) + math.exp(-x)) / 2 - 1)
      end
    end
    close(last(), sum, 1e-4)]],
  ['name = "myosin"'] = [[
    close(last(), 1 - math.exp(-5), 0.001) -- a free edge
    assert(world:cell(1):get("myosin", 1) < 0.2)]],
  ['name = "hunt_crossley"'] = [[close(last(), 0.833, 0.005)]],
  ['name = "walton_braun"'] = [[close(last(), 1 / math.sqrt(4), 0.005)]],
  ["rope:force()"] = [[close(rope:force(), lower.mass * lower.n, 1e-6)]],
}

claims["docs/walls.md"] = {
  ["work of the pump"] = [[
    assert(select(2, last()) > 0)
    for _, point in ipairs(pump:points()) do
      close(point[2], 3.5 + 1.2 * math.sin(2 * math.pi * (point[1] - 0.2) / 32), 1e-6)
    end]],
  ["shift = -0.1"] = [[
    for _, point in ipairs(pump:points()) do
      close(point[2], 3.5 + 1.2 * math.sin(2 * math.pi * (point[1] - 0.4) / 32), 1e-6)
    end]],
  ["mean torque"] = [[close(select(3, drum:pose()), 0.2 * 4, 1e-9) -- two whole periods of rocking]],
  ["side:set_load"] = [[
    close(select(2, lid:force()), 6 + side:pose(), 1e-4)
    close(side:force(), 7 + select(2, lid:pose()), 1e-4)]],
  ["axial stress"] = [[
    assert(#printed == 2 + 3)
    close(side:force(), 7 + lowered - 0.3, 1e-4)]],
}

claims["docs/fluid.md"] = {
  ["t_junction.dxf"] = [[
    local inflow = fluid:flux({ 4, 0.2 }, { 6, 0.2 })
    close(math.abs(select(2, last())), math.abs(inflow) / 2, 0.25) -- the drop hinders one arm
    assert(last() > 0 and select(2, world:cell(1):center()) > 3.5)]],
  ["partial = true"] = [[assert(world:cells()[world.cell_count].id == 2)]],
}

claims["docs/modes.md"] = {
  ["modes.values[3]"] = [[
    assert(math.abs(modes.values[2]) < 1e-3 * modes.values[3])
    local B, G = sq.analysis.moduli(world)
    close(last(), B, 0.02)
    close(select(2, last()), G, 0.02)]],
}

claims["docs/convergence.md"] = {
  ["height = select"] = [[
    close(select(2, drop:center()), 0.87482, 0.001)
    close(drop.pressure, 1.4349, 0.001)]],
}

claims["docs/rheology.md"] = {
  ["the viscosity"] = [[
    local budget = world:budget()
    world:run { steps = 10 }
    close(last() * 0.05 ^ 2 * world.area * (world.time - 5), budget:totals().work.box, 0.1)]],
}

claims["docs/jamming.md"] = {
  ["world:jam()"] = [[
    assert(onset.energy > 0 and onset.energy < 16 * 1e-16)
    close(onset.packing_fraction, 0.92, 0.02)
    close(world:pressure(), 1e-6, 1e-3)]],
}

claims["docs/tutorial.md"] = {
  ['"indent.apng"'] = [[
    local weight = 0
    for _, cell in ipairs(world:cells()) do
      weight = weight + cell.mass * cell.n
    end
    close(-select(2, world:wall("bottom"):force()), weight, 0.25) -- they have settled]],
  ['"indent.svg"'] = [[
    close(curve.x[#curve.x], 9, 0.02)
    assert(curve.y[1] == 0 and curve.y[#curve.y] > 1)]],
  ["work = 0.5 * impulse"] = [[close(0.5 * impulse, ball:work(), 1e-3)]],
}

claims["docs/recipes.md"] = {
  ["packing_fraction = 0.88"] = [[close(world:packing_fraction(), 0.88, 1e-6)]],
  ["channel = 1"] = [[
    assert(#world:walls() == 2)
    close(world:flow(3, 4), 1, 1e-9)
    close(world:flow(3, 2), 0.75, 1e-9)]],
  ['"msd"'] = [[
    world:run { duration = 0.2 } -- from rest, by Uhlenbeck and Ornstein; 20 cells scatter by 22%
    local D, x = 0.01 / (world:cell(1).mass * 24 * 0.5), 0.5 * 0.2
    close(spread(), 4 * D / 0.5 * (x - 1.5 + 2 * math.exp(-x) - math.exp(-2 * x) / 2), 0.6)]],
  ["an optical trap"] = [[
    world:run { duration = 30 }
    close(cell:center(), 10, 1e-3)]],
  ["cell.pressure < 2"] = [[
    world:run { duration = 11 } -- the area reaches 5 at ln(5/π) / 0.05 = 9.3
    assert(world.cell_count == 10)]],
  ["world:stop()"] = [[
    local cell = world:cell(1) -- its speed falls as exp(-drag t)
    close(world.time, math.ceil(math.log(cell.mass * cell.n / 2 / 1e-6)), 0.01)]],
}

return claims
