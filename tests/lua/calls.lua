-- One good call of everything public, as a function and its arguments, for test_hostile.lua.
local sq = require "squishy"
local t = require "harness"

local calls = { list = {} }

local SHAPE = sq.shapes.circle { radius = 1, n = 4 }
local SQUARE = { { 4, 4 }, { 5, 4 }, { 5, 5 }, { 4, 5 } }

function calls.fixture()
  local world = sq.world { box = { 9, 9 }, periodic = "x", gravity = { 0, -1 }, drag = 1 }
  local held = world:add_cell { shape = SHAPE, at = { 4.1, 1.05 } }
  return {
    group = world:group { held },
    world = world,
    cell = world:add_cell { shape = SHAPE, at = { 2, 1.05 } },
    wall = world:add_wall { name = "floor", from = { 0, 0 }, to = { 9, 0 } },
    close = function(result) return type(result) == "table" and rawget(result, "close") and result.close() end,
  }
end

local function add(name, make) calls.list[#calls.list + 1] = { name, make } end

-- What a constructor makes is then put to use.
local function constructor(name, fn, argument, use)
  add(name, function(f)
    return function(options) use(fn(options), f) end, { argument }
  end)
end

local function use_world(world)
  world:enclose()
  world:add_cell { shape = SHAPE, at = { 2, 2 } }
  world:run { steps = 2 }
  world:snapshot(sq.out "world.png", { width = 16 })
end

local function use_shape(shape, f) f.world:add_cell { shape = shape, at = { 4, 6 } } end

local function use_material(material, f)
  f.world:add_cell { shape = SHAPE, material = material, at = { 4, 6 } }
  f.world:snapshot(sq.out "material.png", { width = 16 })
end

local function circle(u) return math.cos(2 * math.pi * u), math.sin(2 * math.pi * u) end

constructor("sq.world", sq.world, {
  box = { 5, 5 },
  periodic = "y",
  gravity = { 0, 1 },
  drag = 1,
  contact = "rough",
  self_contact = false,
  seed = 1,
}, use_world)
constructor(
  "sq.material",
  sq.material,
  { k_edge = 1, k_bend = 1, k_area = 1, k_contact = 1, mass = 1, thickness = 1, tension = 1, damping = 1 },
  use_material
)
constructor("sq.shell", sq.shell, { young = 1, width = 0.1, depth = 1, density = 1, bulk = 1 }, use_material)
constructor("sq.droplet", sq.droplet, {
  tension = 1,
  bulk = 1,
  density = 1,
  friction = 1,
  adhesion = 1,
  motility = 1,
  persistence = 1,
  growth = 1,
}, use_material)
constructor(
  "material:with",
  function(changes) return sq.materials.soft:with(changes) end,
  { young = 2 },
  use_material
)
for name, options in pairs {
  circle = { radius = 1, n = 5 },
  ellipse = { a = 1, b = 0.8, n = 4 },
  rectangle = { width = 1, height = 2, n = 6 },
  star = { points = 3, outer = 1, inner = 0.4, n = 6 },
  regular = { n = 5, edge = 1, asphericity = 1.3 },
  curve = { fn = circle, n = 4 },
  outline = { points = SQUARE, n = 4 },
  polygon = SQUARE,
} do
  constructor("sq.shapes." .. name, sq.shapes[name], options, use_shape)
end

local function method(owner, name, ...)
  local arguments = { ... }
  add(owner .. ":" .. name, function(f) return f[owner][name], { f[owner], table.unpack(arguments) } end)
end

local function nothing() end

for name in ("walls random box bounds energy stress pressure max_force contacts stop clone"):gmatch "%S+" do
  method("world", name)
end
method("world", "cells", "tag")
method("world", "cell", 1)
method("world", "wall", "floor")
method("world", "set_gravity", 0, 1)
method("world", "flow", 1, 1)
method("world", "set_adhesion", "a", 1, 1)
method("world", "set_pressure", { pressure = 1, axes = "x", time = 1 })
method("world", "set_flow", { velocity = { 1, 0 }, shear = 1, center = { 1, 1 }, channel = 1, between = { 0, 5 } })
method("world", "set_flow", { fn = circle, grid = { 2, 2 }, region = { 0, 0, 9, 9 } })
method(
  "world",
  "place",
  { outlines = { SQUARE }, scale = 1, flip = false, n = 4, material = sq.materials.soft, tag = 1 }
)
method("cell", "divide", { axis = { 1, 0 } })
method("world", "add_cell", {
  shape = SHAPE,
  material = sq.materials.soft,
  at = { 4, 6 },
  angle = 1,
  velocity = { 1, 1 },
  spin = 1,
  tag = "a",
  color = { 1, 0, 0 },
})
method(
  "world",
  "add_wall",
  { from = { 0, 8 }, to = { 3, 8 }, name = "w", thickness = 0.1, color = "red", pivot = { 1, 1 } }
)
method("world", "add_wall", { points = SQUARE, closed = true, solid = true, fillet = 0.1 })
local function wave(s, time, p) return 9 * s, 8 + p.a * sq.math.sin(6 * s - time) end
method("world", "add_wall", { curve = wave, params = { a = 0.1 }, closed = false, surface_speed = 1 })
add("wall.params", function(f)
  local wall = f.world:add_wall { curve = wave, params = { a = 0.1 } }
  return function(key, value, all) wall.params[key], wall.params = value, all end, { "a", 0.2, { a = 0.3 } }
end)
add("world:group of walls", function(f) return f.world.group, { f.world, { f.wall, pivot = { 1, 1 } } } end)
add("world:press", function(f)
  local options = { body = f.wall, to = { 0, -0.1, 0 }, samples = 2, force_tol = 1, max_steps = 9, strict = false }
  return f.world.press, { f.world, options }
end)
method("wall", "points")
method("wall", "set_load", { pressure = 1, axis = { 0, 1 }, spring = 1, torsion = 1 })
method("group", "walls")
method("world", "add_wall", { center = { 5, 5 }, radius = 1, angles = { 0, 1 } })
method("world", "enclose", { thickness = 0.1, color = "#123", friction = 1, adhesion = 1 })
method(
  "world",
  "fill",
  { count = 1, shape = SHAPE, material = sq.materials.soft, region = { 0, 3, 9, 9 }, tag = 1, partial = false }
)
method("world", "scale_cells", 1.01)
method("world", "inflate", { packing_fraction = 0.064, skin = true })
method("world", "packing_fraction", { skin = false })
method("world", "minimize", { force_tol = 1e-3, max_steps = 20, method = "lbfgs", strict = false })
method("world", "on_step", nothing)
method("world", "every", 0.001, nothing)
method("world", "at", 0.001, nothing)
for name in ("center velocity vertices velocities forces overlaps remove"):gmatch "%S+" do
  method("cell", name)
end
method("cell", "set_vertices", SQUARE)
method("cell", "set_velocities", SQUARE)
method("cell", "set_velocity", 1, 1)
method("cell", "set_force", 1, 1, 1)
method("cell", "translate", 0, 1)
method("cell", "rotate", 1)
method("cell", "scale", 0.9)
local function rise(time) return 0, time end
local TIMING = { start = 0, finish = 1, pivot = { 1, 1 } }
for _, owner in ipairs { "wall", "group" } do
  for name in ("force torque impulse work pose pivot velocity remove"):gmatch "%S+" do
    method(owner, name)
  end
  method(owner, "move", rise, TIMING)
  method(owner, "set_velocity", 1, 0, 0)
  method(owner, "set_pose", 0, -0.01, 0.001)
  method(owner, "set_load", { force = { 0, 1 }, torque = 1, axis = { 0, 1 }, mass = 1, drag = 1 })
end
method("group", "cells")
method("cell", "move", rise, TIMING)
method("wall", "reshape", function(time) return { to = { 9, -time } } end, { start = 0, finish = 1 })
method("world", "deform", function(time) return 9, 9 + time, 0 end, { start = 0, finish = 1 })
method("world", "set_box", 10, 10, 0.1)
add("world:group", function(f) return f.world.group, { f.world, { f.cell } } end)
for name, options in pairs {
  linear = { velocity = { 1, 0 } },
  spin = { rate = 1 },
  oscillate = { amplitude = { 1, 0 }, angle = 0.1, period = 1, phase = 1 },
  keyframes = { { 0, 0, 0, 0 }, { 1, 1 }, ease = "smooth" },
  sum = { rise, rise },
} do
  constructor("sq.motion." .. name, sq.motion[name], options, function(motion, f) f.wall:move(motion) end)
end
add("sq.plot", function()
  return function(plot) sq.plot(sq.out "a.svg", plot) end, {
    {
      { x = { 1, 2 }, y = { 1, 2 }, error = { 1, 1 }, label = "a", style = "both", color = "red" },
      { x = { 1, 2 }, style = "histogram", bins = 2, density = true },
      title = "a",
      xlabel = "a",
      log = "x",
      xrange = { 1, 2 },
      width = 400,
    },
  }
end)

-- A long run is no fault, so a callback cuts these short.
for _, options in ipairs { { duration = 0.01 }, { to = 0.01 }, { steps = 2, stop = nothing } } do
  add("world:run", function(f)
    f.world:on_step(f.world.stop)
    return f.world.run, { f.world, options }
  end)
end

-- Names stay inside the output folder.
local function writer(name, file, options)
  add("world:" .. name, function(f)
    return function(world, path, ...)
      local handle = f.world[name](
        world,
        type(path) == "string" and not path:find "\0" and sq.out "." .. "/" .. path or path,
        ...
      )
      return handle
    end, { f.world, file, options }
  end)
end

writer("snapshot", "a.png", {
  width = 20,
  view = { 0, 0, 9, 9 },
  color = "speed",
  range = { 0, 1 },
  label = "a",
  caption = "a",
  vertices = true,
  forces = 1,
})
writer("record", "a.apng", { every = 1, fps = 3, width = 20, color = "tag" })
writer("snapshot", "a.svg", { width = 20, color = "stress_xy", arrows = function() return 1, 0 end, arrow_scale = 1 })
writer("snapshot", "a.npz", { columns = { "speed", { "mine", function() return 1 end } } })
add("sq.write", function()
  return function(data) sq.write(sq.out "a.npz", data) sq.write(sq.out "b.csv", data) end,
    { { x = { 1, 2 }, z = { { 1, 2 } }, name = "a" } }
end)
add("sq.plot", function()
  return function(plot) sq.plot(sq.out "a.svg", plot) end, {
    {
      { style = "heatmap", x = { 1, 2 }, y = { 1 }, z = { { 1, 2 } }, range = { 0, 1 } },
      { style = "arrows", x = { 1, 2 }, y = { 1 }, u = { { 1, 2 } }, v = { { 1, 2 } }, scale = 1 },
      equal = true,
    },
  }
end)
for name, options in pairs {
  neighbours = { method = "contact" },
  psi6 = { cutoff = 3 },
  rdf = { cutoff = 3, bins = 4 },
  fields = { grid = { 2, 3 }, width = 1 },
} do
  add("sq.analysis." .. name, function(f) return sq.analysis[name], { f.world, options } end)
end
for name, options in pairs { msd = { remove_drift = true }, d2min = { cutoff = 3 }, t1_events = { cutoff = 3 } } do
  add("sq.analysis." .. name, function(f) return sq.analysis[name], { f.world, f.world, options } end)
end
add("world:stress", function(f) return f.world.stress, { f.world, { kinetic = true } } end)
add("cell:stress", function(f) return f.cell.stress, { f.cell, { kinetic = true } } end)
writer("log", "a.csv", { every = 1, columns = { "time", { "mine", function() return 1 end } } })

add("sq.analysis.hessian", function(f) return sq.analysis.hessian, { f.world, sq.out "hessian.mtx" } end)
add("sq.analysis.modes", function(f) return sq.analysis.modes, { f.world, { count = 2, vectors = true } } end)
add("sq.analysis.k_gamma", function() return sq.analysis.k_gamma, { { 1, 2, 4 }, 0.5 } end)
add("sq.analysis.friction", function(f) return sq.analysis.friction, { f.world, { per = "cell" } } end)
for _, name in ipairs { "coordination", "excess_perimeter", "voronoi" } do
  add("sq.analysis." .. name, function(f) return sq.analysis[name], { f.world } end)
end

-- One cell that presses on its own images. It is so heavy that even a slow cycle takes few steps.
local function packing()
  local world = sq.world { box = { 1.7, 1.7 }, periodic = "xy" }
  local heavy = sq.material { k_edge = 1, k_bend = 1, k_area = 1, thickness = 0.4, mass = 1e20 }
  world:add_cell { shape = SHAPE, material = heavy, at = { 1, 1 }, angle = math.pi / 4 }
  return world
end
add("world:shear", function(f)
  local options = { strain = 2e-9, step = 0.1, each = nothing, force_tol = 1e-6, max_steps = 200, strict = false }
  return f.world.shear, { packing(), options }
end)
add("sq.analysis.oscillatory", function()
  return sq.analysis.oscillatory, { packing(), { amplitude = 1e-3, frequency = 1, cycles = 2 } }
end)
add("sq.analysis.moduli", function()
  local world = packing()
  world:set_box(1.7, 1.7, 0.1)
  return sq.analysis.moduli, { world, { method = "hessian", force_tol = 1e-9 } }
end)

add("sq.read.table", function()
  return sq.read.table, { sq.here "../../scenarios/wall_from_file.csv", { decimal = ".", header = false } }
end)
for name, case in pairs {
  text = { "id,x,y\n1,0,0\n1,4,0\n1,0,3\n", { x = "x", y = 3, id = "id", decimal = ".", header = false } },
  mask = { false, { background = 0, page = 1 } },
} do
  add("sq.read.outlines of " .. name, function()
    local path = case[1] and t.write("outline.csv", case[1]) or sq.here "../../scenarios/from_image.png"
    return sq.read.outlines, { path, case[2] }
  end)
end

local function square(q, p) return p.k * q.time ^ 2 end
local TISSUE = { k_area = 1, k_perimeter = 1, shape_index = 3.6, tension = 1, adhesion = 1 }
constructor("sq.tissue", sq.tissue, TISSUE, use_material)
add("world:tile", function()
  local world = sq.world { box = { 3, 3 } }
  local material = sq.tissue { k_area = 1, tension = 1 }
  return world.tile, { world, { count = 2, material = material, disorder = 0.5, n = 16, tag = "a" } }
end)
method("world", "add_law", { name = "a", on = "edge", energy = square, params = { k = 1 }, replace = true })
method("world", "add_law", { name = "a", on = "pair", range = 3, force = function(q) return q.dx, q.dy end })
method("world", "add_property", { name = "a", on = "edge", default = 1, divide = "share" })
method("world", "add_property", { name = "a", rate = square, params = { k = 1 } })
method("world", "law", "a")
method("world", "property", "a")
method("world", "bonds", "a")
method("cell", "get", "k_edge", 1)
method("cell", "set", "rest_length", 1, 1)
method("cell", "set", "k_bend", { 1, 1, 1, 1 })
method("cell", "set_forces", SQUARE)
method("cell", "pin", 1)
method("cell", "unpin", 1)
add("world:add_bond", function(f)
  local bond = { a = { f.cell, 1 }, b = { f.wall, 2, 0 }, k = 1, length = 1, damping = 1, breaks_at = 9, tag = "a" }
  return f.world.add_bond, { f.world, bond }
end)
local function tied(f) return f.world:add_bond { a = { f.cell, 1 }, b = { 3, 3 }, k = 1 } end
local function ruled(f) return f.world:add_law { name = "a", on = "cell", energy = square, params = { k = 1 } } end
local function set(object, key, value) object[key] = value end
for _, name in ipairs { "force", "ends", "remove" } do
  add("bond:" .. name, function(f) return tied(f)[name], { tied(f) } end)
end
add("world:add_property", function(f)
  local options = { name = "actin", on = "edge", diffusion = 1, noise = 1, drives = "tension" }
  return f.world.add_property, { f.world, options }
end)
add("property.noise", function(f)
  return function(...) set(f.world:add_property { name = "restless" }, ...) end, { "noise", 1 }
end)
method("world", "junctions")
add("world:junction", function(f) return f.world.junction, { f.world, f.cell, f.world:cell(1) } end)
add("junction:ends", function(f)
  local junction = f.world:junction(f.cell, f.world:cell(1))
  return junction.ends, { junction }
end)
method("world", "budget")
method("world", "budgets")
for _, name in ipairs { "totals", "remove" } do
  add("budget:" .. name, function(f)
    local budget = f.world:budget()
    return budget[name], { budget }
  end)
end
local function loaded(f)
  local _ = f.world:property "load" or f.world:add_property { name = "load", on = "bond" }
  return tied(f)
end
add("bond:get", function(f) return loaded(f).get, { loaded(f), "load" } end)
add("bond:set", function(f) return loaded(f).set, { loaded(f), "load", 1 } end)
add("bond.k", function(f) return function(...) set(tied(f), ...) end, { "k", 1 } end)
add("law.params", function(f) return function(...) set(ruled(f).params, ...) end, { "k", 1 } end)
add("law:remove", function(f)
  local law = ruled(f)
  return law.remove, { law }
end)
add("property:set_rate", function(f)
  local property = f.world:add_property { name = "a", rate = square, params = { k = 1 } }
  return property.set_rate, { property, square, { k = 2 } }
end)
add("world:add_cell inside", function(f)
  return f.world.add_cell, { f.world, { shape = sq.shapes.circle { radius = 0.2, n = 4 }, inside = f.cell } }
end)
method(
  "world",
  "add_fiber",
  { points = SQUARE, n = 5, material = sq.materials.soft, velocity = { 1, 0 }, tag = 1, color = "red" }
)
method("world", "fibers", "a")
method("world", "on", "divide", nothing)
method("cell", "contents")
method("cell", "resample", 7)
add("cell:merge", function(f)
  local shape = sq.shapes.circle { radius = 1, n = 12 }
  local function at(x) return f.world:add_cell { shape = shape, at = { x, 6 } } end
  return f.cell.merge, { at(3), at(5.1) }
end)
constructor(
  "sq.droplet with habits",
  sq.droplet,
  { tension = 1, remesh = { 0.5, 1 }, coalesce_after = 1, pinch_off = true },
  use_material
)

local FIELD = {
  name = "a", diffusion = 1, decay = 1, spacing = 3, value = 1, edges = { top = 1 },
  source = square, reaction = square, params = { k = 1 },
}
method("world", "add_field", FIELD)
method("world", "field", "a")
method("world", "fields")
for name, arguments in pairs {
  at = { 1, 1 }, gradient = { 1, 1 }, total = {}, grid = {}, set = { 2 },
  set_source = { square }, set_reaction = { square }, remove = {},
} do
  add("field:" .. name, function(f)
    local field = f.world:add_field(FIELD)
    return field[name], { field, table.unpack(arguments) }
  end)
end
for name, value in pairs { diffusion = 2, decay = 2, edges = { bottom = 1 } } do
  add("field." .. name, function(f)
    local field = f.world:add_field(FIELD)
    return function(...) set(field, ...) end, { name, value }
  end)
end

local FLUID =
  { viscosity = 1, density = 1, spacing = 2.25, force = { 0.01, 0 }, coupled = true, top = { pressure = 0 } }
method("world", "set_fluid", FLUID)
method("world", "fluid")
add("world:set_fluid with an inlet", function()
  local world = sq.world { box = { 4, 4 } }
  return function(options)
    world:set_fluid(options)
    world:run { steps = 2 }
  end, { { viscosity = 1, spacing = 1, left = { velocity = 0.1 }, right = { pressure = math.sin } } }
end)
for name, arguments in pairs {
  velocity = { 1, 1 }, pressure = { 1, 1 }, mean_velocity = {}, flux = { { 1, 1 }, { 2, 5 } }, grid = {},
  settle = { { coupled = false } },
} do
  add("fluid:" .. name, function(f)
    local fluid = f.world:set_fluid(FLUID)
    return fluid[name], { fluid, table.unpack(arguments) }
  end)
end
for name, value in pairs { force = { 0, 0.01 }, coupled = false, top = 0.1 } do
  add("fluid." .. name, function(f)
    local fluid = f.world:set_fluid(FLUID)
    return function(...) set(fluid, ...) end, { name, value }
  end)
end
add("world:snapshot of a fluid", function(f)
  f.world:set_fluid(FLUID)
  return function(style) f.world:snapshot(sq.out "a.png", style) end,
    { { width = 20, background = "speed", background_range = { 0, 1 }, streamlines = 3 } }
end)
add("sq.read.drawing", function()
  return sq.read.drawing,
    { sq.here "../../scenarios/t_junction.dxf", { scale = 2, origin = { 1, 1 }, layer = { "chip" } } }
end)

add("sq.math.where", function() return sq.math.where, { 1, 2, 3 } end)

add("sq.here", function() return sq.here, { "a" } end)

for owner, values in pairs {
  world = { drag = 1, data = {}, area = 1 },
  cell = {
    tag = "a",
    color = "red",
    data = {},
    rest_area = 2,
    k_edge = 1,
    k_bend = 1,
    k_area = 1,
    k_contact = 1,
    mass = 1,
    thickness = 0.1,
    tension = 1,
    damping = 1,
    friction = 1,
    adhesion = 1,
    motility = 1,
    persistence = 1,
    heading = 1,
    plasticity = 1,
    growth = 1,
    inner_viscosity = 2,
    remesh = { 0.5, 2 },
  },
  wall = { color = "red", data = {}, friction = 1, adhesion = 1, surface_speed = 1 },
  integrator = { method = "overdamped", dt = 0.001, max_dt = 1, safety = 0.5, tolerance = 0.01, temperature = 1 },
} do
  for name, value in pairs(values) do
    add(owner .. "." .. name, function(f)
      local object = f[owner] or f.world.integrator
      return function(key, new)
        object[key] = new
        return object[key], tostring(object), f.world:pressure()
      end, { name, value }
    end)
  end
end

return calls
