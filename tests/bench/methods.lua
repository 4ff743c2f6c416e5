-- What implicit steps gain: on a slow press, on larger packings, and in a tissue without inertia.
local sq = require "squishy"
package.path = sq.here "?.lua;" .. package.path
local measure = require "measure"

local p = sq.params {
  only = { "", "press, size or tissue" },
  threads = { 1, "as given to --threads, for the title" },
  cells = { 10000, "the most, in the study of size" },
}

local THREADS = { "one thread", "two threads" }

local function clock_seconds(world, options) return world:run(options).seconds end
local function cpu_seconds(world, options) return measure.cpu_seconds(world.run, world, options) end

local function with_method(world, method)
  local copy = world:clone()
  copy.integrator.method = method
  return copy
end

-- Shells of two sizes, just jammed in a square box whose lid comes down.
local function packing(count, o)
  local side = 2.6 * math.sqrt(count)
  local world = sq.world { box = { side, side }, drag = 1, seed = o.seed or 2 }
  world:enclose()
  world:fill {
    count = count,
    shape = function(i) return sq.shapes.circle { radius = i % 2 == 0 and 0.55 or 0.7, n = o.n or 32 } end,
    material = sq.shell { young = o.young or 500, width = o.width or 0.1, bulk = 20, thickness = 0.15 },
  }
  world:inflate { packing_fraction = 0.84 }
  return world
end

-- The two take turns through the press. Where Verlet would take too long, each of its turns is a
-- sample of steps from the state that the other has reached.
local function press(label, speed, o)
  local start = packing(36, o)
  start:wall("top"):set_velocity(0, -speed)
  local world, verlet, own, other, turns = with_method(start, "implicit"), start, 0, 0, 10
  for i = 1, turns do
    own = own + cpu_seconds(world, { to = i / turns / speed })
    if o.sampled then
      verlet = with_method(world, "verlet")
      local seconds = cpu_seconds(verlet, { steps = 2000 })
      other = other + seconds / (verlet.time - world.time) / turns / speed
    else
      other = other + cpu_seconds(verlet, { to = i / turns / speed })
    end
  end
  local gain = ("%.3g times as fast, in %d steps"):format(other / own, world.steps)
  if o.sampled then return measure.report(label, "%s", gain) end
  local off = select(2, world:wall("top"):force()) / select(2, verlet:wall("top"):force()) - 1
  measure.report(label, "%s; the force differs by %.2f%%", gain, 100 * off)
end

local studies = {}

function studies.press()
  measure.section "The implicit method against Verlet: 36 shells, pressed by 6%"
  press("a lid at the speed 0.01", 1e-2, {})
  press("at 0.001", 1e-3, {})
  press("at 0.0001", 1e-4, { sampled = true })
  local thin = { young = 5e5, width = 0.01, n = 48, seed = 3, sampled = true }
  press("thin, stiff shells of 48 vertices, at 0.01", 1e-2, thin)
end

-- Polydisperse shells on a lattice, squeezed until they jam. Unlike `inflate`, that is quick at any size.
local function lattice(count)
  local side, spacing = 2 * math.floor(math.sqrt(count) / 2 + 0.5), 1.42
  local row = spacing * math.sqrt(0.75)
  local world = sq.world { box = { side * spacing, side * row }, periodic = "xy", drag = 1, seed = 1 }
  local material, shapes = sq.shell { young = 500, width = 0.1, bulk = 20, thickness = 0.15 }, {}
  for k = 0, 9 do
    shapes[k] = sq.shapes.circle { radius = 0.61 + 0.008 * k, n = 32 }
  end
  for i = 0, side * side - 1 do
    local at = { (i % side + i // side % 2 / 2) * spacing, i // side * row }
    local shape = shapes[math.floor(10 * world:random())]
    world:add_cell { shape = shape, at = at, angle = 7 * world:random(), material = material }
  end
  world:minimize { max_steps = 600, strict = false }
  return world
end

-- By the clock, so that threads count. The rates are those of the press.
function studies.size()
  measure.section(("The implicit method against Verlet: a lattice squeezed by 0.2%%, on %s"):format(THREADS[p.threads]))
  for _, count in ipairs { 36, 1000, 10000 } do
    local start = count <= p.cells and lattice(count)
    for _, rate in ipairs(start and { 6e-5, 6e-6 } or {}) do
      local world, height = with_method(start, "implicit"), select(2, start:box())
      world:deform(function(time) return nil, height * (1 - rate * time) end)
      world:run { duration = 1e-3 / rate }
      local verlet, before = with_method(world, "verlet"), world.time
      local steps, own = world.steps, clock_seconds(world, { duration = 2e-3 / rate })
      local sample = math.max(2e7 // verlet.vertex_count, 100)
      local other = clock_seconds(verlet, { steps = sample }) / (verlet.time - before)
      local label = ("%d cells, at the strain rate %g"):format(world.cell_count, rate)
      measure.report(label, "%.3g times as fast, in %d steps", other * 2e-3 / rate / own, world.steps - steps)
    end
  end
end

-- Both have the same friction. Verlet's is an invented mass, which a drag stops in 20 units of time.
function studies.tissue()
  measure.section "A tissue without inertia"
  local tiled = sq.world { box = { 80, 80 }, periodic = "xy", seed = 1 }
  local tiles = sq.tissue { k_area = 1, k_perimeter = 1, shape_index = 3.8, thickness = 0.5 }
  tiled:tile { count = 64, n = 24, material = tiles }
  local worlds, outlines = {}, {}
  for i, cell in ipairs(tiled:cells()) do
    outlines[i] = cell:vertices()
  end
  for method, drag in pairs { overdamped = 1, verlet = 0.05 } do
    local world = sq.world { box = { 80, 80 }, periodic = "xy", drag = drag, seed = 1 }
    local material = sq.material {
      k_edge = 2.4,
      k_area = 0.01,
      k_bend = 0.01,
      k_contact = 2,
      thickness = 0.5,
      mass = 10 / 24 / drag,
      motility = 0.012,
      persistence = 300,
    }
    for _, cell in ipairs(world:place { outlines = outlines, n = 24, material = material }) do
      cell.rest_area = 55 + 0.6 * cell.area
      cell:set("rest_length", 3.8 * math.sqrt(cell.rest_area) / 24)
      cell:set("rest_angle", 0)
    end
    world.integrator.method, worlds[method] = method, world
    world:run { duration = 300 }
  end
  local ratio = measure.typical(function()
    return cpu_seconds(worlds.overdamped, { duration = 2000 }) / cpu_seconds(worlds.verlet, { duration = 2000 })
  end, 5)
  measure.report("64 cells that crawl, against Verlet with an invented mass", "%.2g times as long", ratio)
end

for _, name in ipairs { "press", "size", "tissue" } do
  if p.only == "" or p.only == name then studies[name]() end
end
