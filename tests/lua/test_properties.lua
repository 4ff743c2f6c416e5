-- Users' properties: their rates, their division, and their storage.
local sq = require "squishy"
local t = require "harness"

local function single(options)
  local world = sq.world { box = { 20, 20 }, drag = options and options.drag }
  return world, world:add_cell { shape = sq.shapes.circle { radius = 1, n = 13 }, at = { 10, 10 } }
end

t.test("rates follow their closed forms, and properties are shared out by division", function()
  local world, cell = single { drag = 1 }
  for _, on in ipairs { "cell", "vertex", "edge" } do
    local name = "u_" .. on
    local property = world:add_property {
      name = name, on = on, default = 3, params = { rate = 1 }, divide = "share",
      rate = function(q, p) return p.rate * (1 - q[name]) end,
    }
    property.params.rate = 2
  end
  world:add_property { name = "clock", rate = function(c) return c.time end }
  world:run { to = 1 }
  local expected = 1 + 2 * math.exp(-2)
  for _, value in ipairs { cell:get "u_cell", cell:get("u_vertex", 13), cell:get("u_edge")[1] } do
    t.close(value, expected, 1e-7)
  end
  t.close(cell:get "clock", 0.5, 1e-12)
  t.close(cell:divide():get "u_cell" + cell:get "u_cell", expected, 1e-7)
  t.fails(function() world:cell(1).clock = 3 end, 'cell:set("clock", value)')
  t.fails(function() world:add_property { name = "w", rate = function(c) return c.nothing + 1 end } end, "nothing")
  t.equal(world:property "w", nil)
end)

t.test("two rates that feed each other turn as a sine and a cosine, with either method", function()
  for _, method in ipairs { "verlet", "overdamped" } do
    local world, cell = single { drag = 1 }
    world.integrator.method = method
    local v = world:add_property { name = "v", rate = function() return 9 end }
    world:add_property { name = "u", default = 1, rate = function(c) return -c.v end }
    v:set_rate(function(c, p) return p.gain * c.u end, { gain = 1 })
    t.fails(function() v:set_rate(function(c) return c.w end) end, "cannot read 'w'")
    world:run { to = 2 }
    t.near(t.distance({ cell:get "u", cell:get "v" }, { math.cos(2), math.sin(2) }), 0, 0.01)
    local last = cell:get "v"
    v:set_rate(nil)
    world:run { to = 3 }
    t.equal(cell:get "v", last)
  end
end)

t.test("a law follows a property that grows until pressure stops it", function()
  local world, cell = single { drag = 2 }
  world:add_property { name = "target", default = cell.area, rate = function(c) return 1 - 5 * (c.target - c.area) end }
  world:add_law { name = "fluid", on = "cell", replace = true,
    energy = function(c) return 50 * (c.area - c.target) ^ 2 end }
  world:run { to = 60 }
  t.near(cell:get "target" - cell.area, 0.2, 1e-3)
  assert(cell.area > 1.01 * cell.rest_area)
end)

t.test("values stay with their cells through removal, sorting and growth of the storage", function()
  local world = sq.world { box = { 60, 60 }, periodic = "xy", drag = 1 }
  world:add_property { name = "own", default = -1 }
  world:add_property { name = "along", on = "edge", default = -2, rate = function() return 0 end }
  local function mark(cells)
    for _, cell in ipairs(cells) do
      assert(cell:get "own" == -1 and cell:get("along", cell.n) == -2)
      cell:set("own", cell.id)
      cell:set("along", cell.id, cell.id % cell.n + 1)
    end
  end
  for _ = 1, 3 do
    mark(world:fill { count = 120, shape = function(i) return sq.shapes.circle { radius = 0.7, n = 9 + i % 17 } end })
    for i, cell in ipairs(world:cells()) do
      if i % 7 == 0 then
        cell:remove()
      end
    end
    world:run { steps = 3 }
  end
  assert(world.vertex_count > 4096) -- or it would not be sorted
  for _, cell in ipairs(world:clone():cells()) do
    t.equal(cell:get "own", cell.id)
    for i, value in ipairs(cell:get "along") do
      t.equal(value, i == cell.id % cell.n + 1 and cell.id or -2)
    end
  end
end)

t.test("daughters keep the sides of a copied property, and the total of a shared one", function()
  local world, cell = single()
  world:add_property { name = "side", on = "vertex" }
  world:add_property { name = "amount", on = "edge", default = 1, divide = "share" }
  for i, point in ipairs(cell:vertices()) do
    cell:set("side", point[1] - 10, i)
  end
  local total = 0
  for _, daughter in ipairs { cell:divide { axis = 0 } } do
    for i, point in ipairs(daughter:vertices()) do
      total = total + daughter:get("amount", i)
      assert(math.abs(point[1] - 10) < 0.3 or daughter:get("side", i) * (point[1] - 10) > 0)
    end
  end
  t.close(total, 13, 1e-12)
end)

t.test("wrong names, indices and values are refused", function()
  local world, cell = single()
  world:add_property { name = "myosin", on = "edge" }
  t.fails(function() cell:get "myosn" end, "did you mean 'myosin'")
  t.fails(function() cell:set("myosin", 1, 14) end, "index", "13")
  t.fails(function() cell:set("myosin", { 1, 2 }) end, "13")
  t.fails(function() cell:set("k_edge", -1, 2) end, "k_edge")
  t.fails(function() cell:get("k_area", 2) end, "no index")
  t.fails(function() world:snapshot(sq.out "a.png", { color = "myosn" }) end, "did you mean 'myosin'")
  t.fails(function() world:snapshot(sq.out "a.dump", { columns = { "myosn" } }) end, "did you mean 'myosin'")
  for _, name in ipairs { "myosin", "area", "time", "speed", "box" } do
    t.fails(function() world:add_property { name = name } end, name, "already")
  end
  world:add_property { name = "wild", default = 1, rate = function(c) return 1 / (c.wild - 1) end }
  t.fails(function() world:run { steps = 1 } end, "rate of 'wild'", "cell 1", "wild = 1")
end)

t.test("a property may be named inner_viscosity, and is then apart from the cell's own", function()
  for _, on in ipairs { "cell", "edge" } do
    local world = sq.world { box = { 9, 9 } }
    local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 4, 4 } }
    world:add_property { name = "inner_viscosity", on = on }
    cell:set("inner_viscosity", -3)
    cell.inner_viscosity = 5
    world:add_law { name = "mine", on = on, energy = function(q) return q.inner_viscosity end }
    local copy = world:clone()
    t.equal(copy:energy().mine, on == "cell" and -3 or -24)
    t.equal(copy:cell(1).inner_viscosity, 5)
    t.fails(function() world:add_property { name = "inner_viscosity" } end, "has a meaning")
  end
end)
