-- Cells within cells.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"
local second_derivatives = require "second_derivatives"

local SHELL = sq.shell { young = 300, width = 0.1, bulk = 50, damping = 2 }

local function circle(radius, n) return sq.shapes.circle { radius = radius, n = n or 24 } end

local function nucleated(options, material)
  local world = sq.world(options or { box = { 12, 12 }, drag = 1 })
  local host = world:add_cell { shape = circle(2, 40), material = material or SHELL, at = { 6, 6 } }
  local nucleus = world:add_cell { shape = circle(0.8), material = material or SHELL, inside = host, tag = "nucleus" }
  return world, host, nucleus
end

t.test("a content knows its host, starts at its centre, and puts it under no pressure", function()
  local world, host, nucleus = nucleated()
  assert(nucleus.host == host and host.host == nil and host:contents()[1] == nucleus and #nucleus:contents() == 0)
  t.near(t.distance({ nucleus:center() }, { 6, 6 }), 0, 1e-12)
  t.near(host.pressure, 0, 1e-12)
  t.near(world:max_force(), 0, 1e-9)
  t.close(world:packing_fraction { skin = false }, host.area / 144, 1e-14)
  t.equal(#host:overlaps(), 0)
end)

t.test("the host's fluid fills only the space between, so a nucleus that swells presses on it", function()
  local world = sq.world { box = { 12, 12 } }
  local host =
    world:add_cell { shape = circle(2, 64), material = sq.droplet { tension = 1, bulk = 1e4 }, at = { 6, 6 } }
  local inner =
    world:add_cell { shape = circle(0.5, 64), material = sq.droplet { tension = 2, bulk = 1e4 }, inside = host }
  local between = host.area - inner.area
  inner.rest_area = 2 * inner.rest_area
  assert(world:minimize { force_tol = 1e-7 }.converged)
  t.close(host.area - inner.area, between, 1e-3)
  t.close(host.pressure, 1 / math.sqrt(host.area / math.pi), 2e-3) -- Laplace's law, for each
  t.close(inner.pressure - host.pressure, 2 / math.sqrt(inner.area / math.pi), 2e-3)
end)

local function crowded()
  math.randomseed(3)
  local world = sq.world { box = { 12, 12 }, periodic = "xy" }
  local host = world:add_cell { shape = circle(1.5, 12), material = SHELL, at = { 6, 6 } }
  local first = world:add_cell { shape = circle(0.7, 7), material = SHELL, at = { 6.72, 6 }, inside = host }
  world:add_cell { shape = circle(0.4, 6), material = SHELL, at = { 5.3, 6 }, inside = host }
  world:add_cell { shape = circle(0.3, 5), material = sq.droplet { tension = 1, thickness = 0.1 }, inside = first }
  world:add_fiber { points = { { 5.5, 6.8 }, { 6, 7.1 } }, n = 3, material = SHELL, inside = host }
  for _, cell in ipairs(t.outlines(world)) do
    t.rumple(cell, 0.015)
  end
  return world
end

t.test("forces are the gradient of the energy, three deep", function() t.gradient(crowded(), "area") end)
t.test("the Hessian has the host's fluid", function() second_derivatives(crowded(), "area") end)

t.test("stress is the energy's slope under a strain of every vertex", function()
  local world, energies = crowded(), {}
  for side, strain in ipairs { 1e-6, -1e-6 } do
    local copy = world:clone()
    for _, cell in ipairs(t.outlines(copy)) do
      local points = cell:vertices()
      for _, p in ipairs(points) do
        p[1] = p[1] + strain * (p[1] - 6)
      end
      cell:set_vertices(points)
    end
    energies[side] = copy:energy().potential
  end
  t.close(world:stress() * 144, (energies[1] - energies[2]) / 2e-6, 1e-6)
end)

t.test("laws read the pressure that the cell reports, and an energy may not", function()
  local world = crowded()
  world:add_property { name = "felt", rate = function(c) return c.pressure end }
  local pressure = world:cell(1).pressure
  world.integrator.dt = 1e-9
  world:run { steps = 1 }
  t.close(world:cell(1):get "felt" / 1e-9, pressure, 1e-9)
  world:add_law { name = "odd", on = "cell", energy = function(c) return c.pressure ^ 2 end }
  t.fails(function() world:energy() end, "'odd' reads the pressure of cell 1")
end)

t.test("contents go with their host when it is moved, turned, scaled or removed", function()
  local world, host, nucleus = nucleated()
  nucleus:translate(0.5, 0)
  local inner = world:add_cell { shape = circle(0.3), material = SHELL, inside = nucleus }
  host:translate(1, 2)
  host:rotate(math.pi / 2)
  host:scale(2)
  t.near(t.distance({ inner:center() }, { 7, 9 }), 0, 1e-12)
  t.close(nucleus.area, 4 * circle(0.8).area, 1e-12)
  t.near(world:max_force(), 0, 1e-8)
  world:set_box(24, 24)
  t.near(t.distance({ inner:center() }, { host:center() }), 1, 1e-12)
  world:scale_cells(0.5)
  t.close(inner.area, circle(0.3).area, 1e-12)
  host:remove()
  assert(not nucleus.alive and not inner.alive and world.cell_count == 0 and world:cell(inner.id) == nil)
end)

t.test("a host keeps its pressure when a content is removed", function()
  local _, host, nucleus = nucleated()
  nucleus:remove()
  t.near(host.pressure, 0, 1e-12)
  t.equal(#host:contents(), 0)
end)

t.test("nesting that was not asked for, or that is too deep, is refused", function()
  local world, host, nucleus = nucleated()
  t.fails(function() world:add_cell { shape = circle(3), inside = host } end, "does not lie inside cell 1")
  t.fails(function() world:add_cell { shape = circle(0.2), at = { 1, 1 }, inside = host } end, "does not lie inside")
  t.fails(function() sq.world { box = { 9, 9 } }:add_cell { shape = circle(0.1), inside = host } end, "this world")
  local stray = world:add_cell { shape = circle(0.2), at = { 6, 6 }, inside = host }
  t.fails(function() world:run { steps = 1 } end, "cell 2 and cell 3 are nested")
  stray:remove()
  nucleus:translate(5, 0)
  t.fails(function() world:run { steps = 1 } end, "cell 2 is outside its host")
  nucleus:translate(-5, 0)
  local inner = nucleus
  for depth = 2, 8 do
    inner =
      world:add_cell { shape = circle(0.8 * 0.7 ^ depth), material = SHELL:with { width = 0.005 }, inside = inner }
  end
  world:run { steps = 2 }
  t.fails(function() world:add_cell { shape = circle(0.001), inside = inner } end, "at most 8 deep")
end)

t.test("a thrown nucleus stays inside, across a periodic side, and momentum is kept", function()
  local world, host, nucleus = nucleated { box = { 12, 12 }, periodic = "xy" }
  nucleus:set_velocity(30, 11)
  local before = t.totals { host, nucleus }
  for _ = 1, 10 do
    world:run { duration = 0.2 }
    assert(not crossings.find(world, true, {}))
  end
  assert(host:center() > 14)
  t.close(t.totals({ host, nucleus }).px, before.px, 1e-10)
end)

for _, remesh in ipairs { false, { 0.1, 0.4 } } do
  t.test("dividing a host divides its nucleus, wherever that is" .. (remesh and ", with remeshing" or ""), function()
    local world, host, nucleus = nucleated(nil, SHELL:with { remesh = remesh or nil })
    local heard = {}
    world:add_cell { shape = circle(0.45, 16), material = SHELL, inside = nucleus, tag = "nucleolus" }
    world:on("divide", function(old, new) heard[#heard + 1] = old.id .. ">" .. new.id end)
    nucleus:translate(0.9, 0.2)
    host:set_velocity(1, 2)
    local before = t.totals(world:cells())
    local new = host:divide { axis = { 0, 1 } }
    t.equal(table.concat(heard, " "), "3>4 2>5 1>6")
    for _, daughter in ipairs { host, new } do
      local inner = daughter:contents()
      assert(#inner == 1 and inner[1].tag == "nucleus" and inner[1]:contents()[1].tag == "nucleolus")
    end
    local after = t.totals(world:cells())
    t.conserved(after, { mass = before.mass, px = before.px, py = before.py, rest_area = before.rest_area })
    assert(not crossings.find(world, false, {}))
    world:run { duration = 8 }
    assert(not crossings.find(world, false, {}))
    t.close(new.area, circle(2, 40).area / 2, 0.02)
  end)
end

t.test("small contents are dealt out, and one that fits nowhere stops the division", function()
  local world = sq.world { box = { 12, 12 }, drag = 1 }
  local host = world:add_cell { shape = circle(2, 40), material = SHELL, at = { 6, 6 } }
  for i = 1, 7 do
    local at = { 6 + 1.2 * math.cos(i * 0.9), 6 + 1.2 * math.sin(i * 0.9) }
    world:add_cell { shape = circle(0.04, 5), material = SHELL, at = at, inside = host }
  end
  local rod = world:add_fiber { points = { { 4.2, 6.01 }, { 7.8, 6.01 } }, material = SHELL, inside = host }
  local hash = t.hash(world)
  t.fails(function() host:divide { axis = { 0, 1 } } end, "no room for cell 9")
  t.equal(t.hash(world), hash)
  rod:remove()
  local new = host:divide { axis = 0.9 }
  assert(#new:contents() + #host:contents() == 7 and #new:contents() >= 3 and #host:contents() >= 3)
  world:run { duration = 1 }
  assert(not crossings.find(world, false, {}))
end)

t.test("a content divides within its host", function()
  local world, host, nucleus = nucleated()
  local new = nucleus:divide()
  assert(new.host == host and #host:contents() == 2)
  world:run { duration = 10 }
  t.close(host.area, circle(2, 40).area, 1e-3)
end)

t.test("a copy and a checkpoint go on alike", function()
  local world = crowded()
  world:run { steps = 20 }
  world:save(sq.out "nested.sq")
  local copies = { world:clone(), sq.load(sq.out "nested.sq") }
  world:run { steps = 50 }
  for _, copy in ipairs(copies) do
    assert(copy:cell(4).host == copy:cell(2) and #copy:cell(1):contents() == 3)
    copy:run { steps = 50 }
    t.equal(t.hash(copy), t.hash(world))
  end
end)

t.test("analyses of a packing look past the contents", function()
  local function packing(nuclei)
    local world = sq.world { box = { 8, 8 }, periodic = "xy", seed = 2 }
    for _, cell in ipairs(world:fill { count = 8, shape = circle(1), material = SHELL }) do
      local _ = nuclei and world:add_cell { shape = circle(0.4), material = SHELL, inside = cell }
    end
    return world
  end
  local bare, full = packing(false), packing(true)
  t.equal(#sq.analysis.voronoi(full), 8)
  t.equal(sq.analysis.voronoi(full)[5].area, sq.analysis.voronoi(bare)[5].area)
  t.equal(sq.analysis.psi6(full, { cutoff = 3 }), (sq.analysis.psi6(bare, { cutoff = 3 })))
  t.equal(#sq.analysis.neighbours(full)[9], 0)
  full:inflate { packing_fraction = 0.9 }
  t.close(full:packing_fraction(), 0.9, 1e-3)
  assert(sq.analysis.coordination(full) > 3 and not crossings.find(full, true, {}))
end)

t.test("the fluid around contents has the modulus `bulk`, whatever has happened to its cell", function()
  local function modulus(cell) -- p = K (1 - space / its rest area), whose slope is -k_area
    local space = cell.area
    for _, inner in ipairs(cell:contents()) do
      space = space - inner.area
    end
    return cell.pressure + cell.k_area * space
  end
  local drop = sq.droplet { tension = 0.1, bulk = 5, thickness = 0.2 }
  for _, material in ipairs { drop, sq.shell { young = 9, width = 0.2, bulk = 5, tension = 0.1 } } do
    local world = sq.world { box = { 30, 30 }, drag = 1 }
    local cell = world:add_cell { shape = sq.shapes.circle { radius = 5, n = 32 }, at = { 15, 15 },
      material = material }
    world:minimize()
    local pressure = cell.pressure
    local function add(x, radius)
      return world:add_cell { shape = sq.shapes.circle { radius = radius, n = 16 }, at = { x, 15 }, inside = cell,
        material = material }
    end
    add(14, 2.2)
    local second = add(18, 0.8)
    t.close(cell.pressure, pressure, 1e-9)
    t.close(modulus(cell), 5, 1e-9)
    second:remove()
    t.close(cell.pressure, pressure, 1e-9)
    t.close(modulus(cell), 5, 1e-9)
    add(18, 0.8)
    cell.growth = 0.1
    world:run { duration = 1 }
    t.close(modulus(cell), 5, 1e-9)
    local daughter = cell:divide()
    t.close(modulus(cell), 5, 1e-9)
    t.close(modulus(daughter), 5, 1e-9)
    cell:merge(daughter)
    t.close(modulus(cell), 5, 1e-9)
    for _, inner in ipairs(cell:contents()) do
      inner:remove()
    end
    t.close(modulus(cell), 5, 1e-9)
  end
end)
