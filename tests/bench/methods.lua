-- What implicit steps gain: on a slow press, on larger packings, and in a tissue without inertia.
local sq = require "squishy"
package.path = sq.here "?.lua;" .. package.path
local measure = require "measure"

local p = sq.params {
  only = { "", "press, size or tissue" },
  threads = { 1, "as given to --threads, for the title" },
  jammed = { false, "adds one packing of 1000 to the study of size, which takes minutes" },
  cells = { 1000, "the most in that study; 11000 takes minutes" },
}

local THREADS = { "one thread", "two threads" }

local function cpu_seconds(world, options) return measure.cpu_seconds(world.run, world, options) end

local function with_method(world, method)
  local copy = world:clone()
  copy.integrator.method = method
  return copy
end

local function circle(i, o) return sq.shapes.circle { radius = i % 2 == 0 and 0.55 or 0.7, n = o.n or 32 } end

local function shell(o)
  return sq.shell { young = o.young or 500, width = o.width or 0.1, bulk = 20, thickness = 0.15 }
end

-- Shells of two sizes, just jammed in a square box.
local function packing(count, o)
  local side = 2.6 * math.sqrt(count)
  local world = sq.world { box = { side, side }, periodic = o.periodic, drag = 1, seed = o.seed or 2 }
  if not o.periodic then world:enclose() end
  world:fill {
    count = count,
    shape = function(i) return circle(i, o) end,
    material = shell(o),
  }
  world:inflate { packing_fraction = o.periodic and 0.9 or 0.84 }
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

-- Copies of a periodic packing, side by side. They rearrange together, and so no more often than one.
local function copies(of, across)
  local side = of:box()
  local world = sq.world { box = { across * side, across * side }, periodic = "xy", drag = 1 }
  for i = 0, across * across - 1 do
    for _, cell in ipairs(of:cells()) do
      local points = cell:vertices()
      for _, point in ipairs(points) do
        point[1], point[2] = point[1] + i % across * side, point[2] + i // across * side
      end
      local copy = world:add_cell { shape = circle(cell.id, {}), material = shell {} }
      copy:scale(math.sqrt(cell.rest_area / copy.rest_area))
      copy:set_vertices(points)
    end
  end
  return world
end

-- At the strain rate of the slowest press. By the clock, so that threads count; Verlet's time is from a sample.
local function squeeze(label, start, strain)
  local world, height, rate = with_method(start, "implicit"), select(2, start:box()), 6e-6
  world:deform(function(time) return nil, height * (1 - rate * time) end)
  local run, verlet = world:run { duration = strain / rate }, with_method(world, "verlet")
  local seconds = verlet:run({ steps = 5e7 // verlet.vertex_count }).seconds
  local gain = seconds / (verlet.time - world.time) * world.time / run.seconds
  measure.report(label:format(world.cell_count), "%.3g times as fast, in %d steps", gain, run.steps)
end

function studies.size()
  measure.section("The implicit method against Verlet: a slow squeeze of 0.05%, on " .. THREADS[p.threads])
  local unit = packing(36, { periodic = "xy" })
  for _, across in ipairs { 1, 5, 17 } do
    if 36 * across ^ 2 <= p.cells then squeeze("%d cells, in copies of 36", copies(unit, across), 5e-4) end
  end
  if p.jammed then squeeze("%d cells, in one packing", packing(1000, { periodic = "xy" }), 5e-4) end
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
