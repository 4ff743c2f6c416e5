-- Users' laws: against the built-in terms, finite differences and plain Lua.
local sq = require "squishy"
local t = require "harness"
local m = sq.math

-- Three rumpled cells that touch each other, one of them across a sheared periodic side.
local function trio(contact)
  local world = sq.world { box = { 4.2, 5 }, periodic = "xy", contact = contact }
  world:set_box(4.2, 5, 0.1)
  local material = sq.material { k_edge = 30, k_bend = 0.5, k_area = 8, thickness = 0.3 }
  world:add_property { name = "c" }
  world:add_property { name = "v", on = "vertex" }
  world:add_property { name = "e", on = "edge" }
  for i, at in ipairs { { 1, 1 }, { 3.12, 1.1 }, { 2, 2.85 } } do
    local shape = sq.shapes.circle { radius = 0.95, n = 8 + 3 * i }
    local cell = world:add_cell { shape = shape, material = material, at = at, tag = i % 2 }
    t.rumple(cell, 0.02)
    cell:set("c", math.random())
    for k = 1, cell.n do
      cell:set("v", math.random(), k)
      cell:set("e", math.random(), k)
    end
  end
  return world
end

-- The stress against the change in energy when the box and every vertex are strained together.
local function check_stress(world)
  local Lx, Ly, shear = world:box()
  local function energy(xx, yy, xy)
    local copy = world:clone()
    copy:set_box(Lx * (1 + xx), Ly * (1 + yy), (shear * (1 + xx) + xy) / (1 + yy))
    for _, cell in ipairs(world:cells()) do
      local points = cell:vertices()
      for _, p in ipairs(points) do
        p[1], p[2] = p[1] * (1 + xx) + xy * p[2], p[2] * (1 + yy)
      end
      copy:cell(cell.id):set_vertices(points)
    end
    return copy:energy().potential
  end
  local function slope(xx, yy, xy) return (energy(xx, yy, xy) - energy(-xx, -yy, -xy)) / (2e-6 * Lx * Ly) end
  local xx, yy, xy = world:stress()
  t.near(xx, slope(1e-6, 0, 0), 1e-6)
  t.near(yy, slope(0, 1e-6, 0), 1e-6)
  return xy, slope(0, 0, 1e-6)
end

local PLAIN = {
  edge = function(e) return e.cell.k_edge / 2 * (e.length - e.rest_length) ^ 2 end,
  angle = function(v) return v.cell.k_bend / 2 * (v.angle - v.rest_angle) ^ 2 end,
  cell = function(c) return c.k_area / 2 * (c.area - c.rest_area) ^ 2 end,
  contact = function(c) return c.k / 2 * c.overlap ^ 2 end,
}

local function same_forces(a, b)
  for _, cell in ipairs(a:cells()) do
    local others = b:cell(cell.id):forces()
    for i, force in ipairs(cell:forces()) do
      t.near(t.distance(force, others[i]), 0, 1e-12)
    end
  end
  t.near(a:energy().potential, b:energy().potential, 1e-12)
  t.near(t.distance({ a:stress() }, { b:stress() }), 0, 1e-12)
end

for _, contact in ipairs { "smooth", "rough" } do
  t.test("laws of the built-in form replace the built-in terms, with " .. contact .. " contact", function()
    math.randomseed(1)
    local plain = trio(contact)
    local world = plain:clone()
    for on, term in pairs { edge = "edge", angle = "bend", cell = "area", contact = "contact" } do
      world:add_law { name = "my_" .. term, on = on, replace = true, energy = PLAIN[on] }
      assert(plain:energy()[term] > 1e-6)
      t.near(world:energy()["my_" .. term] + world:energy()[term], plain:energy()[term], 1e-12)
      assert(on == "contact" or world:energy()[term] == 0)
      assert(world:energy()["my_" .. term] > 1e-6)
      same_forces(world, plain)
    end
  end)
end

-- What each site reads; and then what is a place in space, which is no part of the stress.
local READS = {
  vertex = { "length nx ny mass v e cell.area cell.perimeter", "x y cell.x" },
  edge = { "length rest_length dx dy nx v e cell.asphericity", "x y cell.y" },
  angle = { "angle rest_angle length c cell.pressure", "x" },
  cell = { "area perimeter rest_perimeter rest_area c v", "x y" },
  contact = { "overlap distance reach a.v b.v b.e a.area b.perimeter b.c", "a.x" },
  pair = { "distance dx dy a.area b.perimeter a.c", "b.y" },
  bond = { "length rest_length a.v b.area", "a.x" },
}
local UNARY = {
  m.sin, m.cos, m.tanh, m.atan,
  function(x) return m.sqrt(1 + x ^ 2) end,
  function(x) return m.log(2 + m.sin(x)) end,
  function(x) return m.exp(-x * x) end,
  function(x) return m.cosh(m.sin(x)) - m.sinh(m.cos(x)) end,
  function(x) return m.abs(m.sin(x) - 2) ^ -1.3 end,
  function(x) return m.max(m.sin(x), 0) ^ 2.5 end,
}
local BINARY = {
  function(a, b) return a + b end,
  function(a, b) return a * m.tanh(b) end,
  function(a, b) return a / (2 + m.cos(b)) end,
  function(a, b) return (2 + m.sin(a)) ^ m.cos(b) end,
  function(a, b) return m.where(a - b, m.atan(a - b) ^ 3, m.min(m.sin(a - b), 2) ^ 4) end,
}

local function random_energy(names)
  return function(q)
    local sum = 0.3
    for name in names:gmatch "%S+" do
      local value = q
      for part in name:gmatch "[^.]+" do
        value = value[part]
      end
      value = UNARY[math.random(#UNARY)](value)
      sum = BINARY[math.random(#BINARY)](sum, value) + 0.3 * value
    end
    return sum
  end
end

for on, reads in pairs(READS) do
  t.test(("random energies on %q match finite differences in force and stress"):format(on), function()
    for seed = 1, 6 do
      math.randomseed(seed)
      local world, placed = trio(seed % 3 == 0 and "rough" or "smooth"), seed > 4
      local fn = random_energy(reads[1] .. (placed and " " .. reads[2] or ""))
      local range = ({ pair = 4.5, contact = 0.1 })[on]
      world:add_bond { a = { world:cell(1), 6 }, b = { world:cell(2), 1 }, k = 2, length = 0.2 }
      world:add_bond { a = { world:cell(3), 2 }, b = { world:cell(3), 9 }, k = 1 }
      world:add_law {
        name = "mine",
        on = on,
        range = range,
        tag = seed == 2 and on ~= "bond" and 1 or nil,
        energy = function(q) return fn(q) * (on == "contact" and 10 * (q.overlap + range) ^ 3 or 1) end,
      }
      t.gradient(world, "mine")
      if not placed then
        local xy, slope = check_stress(world)
        if not reads[1]:find "[dn]x" then -- a law with a direction in space has a torque too
          t.near(xy, slope, 1e-6)
        end
      end
    end
  end)
end

t.test("single edges' and vertices' constants match the cell's, and finite differences", function()
  math.randomseed(2)
  local world = trio()
  local plain = world:clone()
  for name, value in pairs { k_edge = 11, k_bend = 2, tension = 0.7, adhesion = 0.4 } do
    for _, cell in ipairs(world:cells()) do
      plain:cell(cell.id)[name] = value
      for i = 1, cell.n do
        cell:set(name, value, i)
      end
    end
    same_forces(world, plain)
  end
  for _, cell in ipairs(world:cells()) do
    for _, name in ipairs { "k_edge", "k_bend", "tension", "adhesion", "rest_length", "rest_angle" } do
      local values = cell:get(name)
      for i = 1, cell.n do
        values[i] = values[i] * (0.5 + math.random())
      end
      cell:set(name, values)
      t.near(cell:get(name, 3), values[3], 1e-15)
    end
  end
  t.gradient(world, "adhesion")
  same_forces(world, world:clone())
end)

t.test("the vector functions are good to a few units in the last place", function()
  local world = sq.world { box = { 9, 9 } }
  local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 4, 4 } }
  world:add_property { name = "u" }
  math.randomseed(3)
  local spans = { sqrt = 99, exp = 6.5, log = 130, sin = 16, cos = 16, tanh = 4, cosh = 6.5, sinh = 6.5, atan = 9 }
  for name, most in pairs(spans) do
    local law = world:add_law { name = "f", on = "cell", energy = function(c) return m[name](c.u) end }
    for _ = 1, 1500 do
      local sign = (name == "sqrt" or name == "log" or math.random() < 0.5) and 1 or -1
      local x = sign * math.exp(most * (2 * math.random() - 1))
      cell:set("u", x)
      t.close(world:energy().f, m[name](x), 5 * 2 ^ -52)
    end
    law:remove()
  end
end)

local function single(options)
  local world = sq.world { box = { 20, 20 }, drag = options and options.drag }
  return world, world:add_cell { shape = sq.shapes.circle { radius = 1, n = 13 }, at = { 10, 10 } }
end

t.test("a stiff law shortens the step, keeps its energy, and can be minimised", function()
  local world, cell = single()
  local soft = world.integrator.stable_dt
  local law = world:add_law {
    name = "stiffening", on = "edge", params = { k = 1, e0 = 0.3 },
    energy = function(e, p) return p.k * p.e0 ^ 2 * (m.cosh((e.length / e.rest_length - 1) / p.e0) - 1) end,
  }
  law.params.k = 1e5
  assert(world.integrator.stable_dt < soft / 5)
  math.randomseed(1)
  t.rumple(cell, 0.02)
  cell.damping, world.integrator.safety = 0, 0.1
  local before = world:energy().total
  world:run { steps = 2000 }
  t.close(world:energy().total, before, 0.02)
  assert(world:minimize { force_tol = 1e-7 }.energy < 1e-9)
  t.equal(world:law "stiffening", law)
  local formula = "energy = p.k * p.e0 ^ 2 * (cosh((length / rest_length - 1) / p.e0) - 1)"
  t.equal(tostring(law), "law 'stiffening' on edge: " .. formula .. "; p.e0 = 0.3; p.k = 100000")
end)

t.test("forces with no energy drive vertices, cells and pairs", function()
  for _, on in ipairs { "vertex", "cell", "pair" } do
    local world, cell = single()
    world:add_cell { shape = sq.shapes.circle { radius = 1, n = 9 }, at = { 10, 15 } }
    local mass = cell.mass * (on == "vertex" and 1 or cell.n)
    world:add_law {
      name = "drive", on = on, range = on == "pair" and 9 or nil,
      force = function(q) return 3 * mass * (2 - (on == "vertex" and q.vx or q.cell.vx)), 0 end,
    }
    world.integrator.max_dt = 1e-3
    world:run { to = 0.5 }
    t.close(cell:velocity(), 2 * (1 - math.exp(-1.5)), 5e-3)
  end
end)

t.test("touching marks the vertices in contact, and a minimiser holds it", function()
  local world, cell = single()
  world:add_wall { from = { 0, 0 }, to = { 0, 20 } }
  world:add_law { name = "count", on = "vertex", energy = function(v) return v.touching end }
  t.equal(world:energy().count, 0)
  cell:rotate(math.pi)
  local least = math.huge
  for _, p in ipairs(cell:vertices()) do
    least = math.min(least, p[1])
  end
  cell:translate(0.48 * cell.thickness - least, 0)
  assert(world:energy().count == 1 or world:energy().count == 2)
  assert(world:minimize().converged)
end)

t.test("a value that is not finite stops the run, and the world goes on without the law", function()
  local world, cell = single()
  cell:set_velocity(1, 0)
  local law = world:add_law { name = "edge_of_world", on = "cell",
    energy = function(c) return 1e-9 * m.log(11 - c.x) end }
  t.fails(function() world:run { to = 3 } end, "edge_of_world", "cell 1", "x = 11")
  law:remove()
  world:run { to = 3 }
  t.near(cell:center(), 13, 1e-3)
end)

t.test("what cannot be traced is an error at its line, with the remedy", function()
  local world = single()
  local function fails(fn, ...)
    t.fails(function() world:add_law { name = "bad", on = "edge", params = { k = 1 }, energy = fn } end, ...)
  end
  fails(function(e) return e.length > 1 and 1 or 0 end, "sq.math.where")
  fails(function(e) return e.touching and 1 or 0 end, "sq.math.where")
  fails(function(e) return e.touching == 1 and 1 or 0 end, "sq.math.where")
  fails(function(e)
    if not e.touching then
      return 0
    end
    return 1
  end, "sq.math.where")
  fails(function(e) return math.sqrt(e.length) + 1 end, "use sq.math")
  fails(function(e) return e.lenght + 1 end, "did you mean 'length'")
  fails(function(e) return e.area + 1 end, "cell.area")
  fails(function(e) return e.cell.vx + 1 end, "velocity")
  fails(function(_, p) return p.kk + 1 end, "did you mean 'k'")
  fails(function() end, "must return")
  fails(function(e)
    local x = e.length
    for _ = 1, 2001 do
      x = m.sin(x)
    end
    return x
  end, "at most 2000")
  t.fails(function() world:add_law { name = "total", on = "edge", energy = PLAIN.edge } end, "'total' already")
  t.fails(function() world:add_law { name = "pressure", on = "edge", energy = PLAIN.edge } end, "logs have")
  t.equal(world:law "bad", nil)
end)

t.test("a checkpoint runs on bit for bit, in a process that has not seen the script", function()
  local world = require "lawful"()
  world:save(sq.out "laws.sq")
  local report = [[
    local world = ...
    world.data.edge.params.k = 2
    world:run { steps = 50 }
    local x, y = world:cell(3):center()
    return ("%a %a %a %a %a %s"):format(
      x, y, world:energy().total, world:cell(2):get("myosin", 1), world.data.tie:force(), world:law "on_pair")
  ]]
  t.write("later.lua", ("print(load(%q)(require('squishy').load 'laws.sq'))"):format(report))
  t.equal(t.command(0, { "later.lua" }), load(report)(world) .. "\n")
end)

t.test("a law on pairs whose range takes in too many images is refused at once, and a small world's is not", function()
  local function dipoles(count)
    local world = sq.world { box = { 30, 30 }, periodic = "xy" }
    world:fill { count = count, shape = sq.shapes.circle { radius = 1, n = 8 } }
    world:add_law { name = "far", on = "pair", range = 63 * 30, energy = function(q) return q.distance ^ -3 end }
    return world:run { steps = 1 }
  end
  dipoles(2)
  t.fails(function() dipoles(50) end, "12469 images", "shorten")
end)
