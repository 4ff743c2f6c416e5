-- After a change to a few cells, the engine keeps what it knows of the others. A clone knows nothing,
-- so the two must agree in every bit.
local sq = require "squishy"
local combined = require "combined"
local hash = require "hash"
local t = require "harness"

local function pick(list) return list[math.random(#list)] end

local CONSTANTS = { "k_edge", "k_bend", "k_area", "k_contact", "tension", "adhesion", "friction", "contact_drag" }

local SETTINGS = {
  function(c) c.thickness = c.thickness * (0.9 + 0.2 * math.random()) end,
  function(c) c.rest_area = c.rest_area * 1.01 end,
  function(c) c.growth = c.growth == 0 and 0.1 or 0 end,
  function(c) c.adhesion = c.adhesion == 0 and 0.2 or 0 end,
  function(c) c:set("stuff", math.random()) end,
  function(c) c.tag = math.random(2) end,
  function(c)
    local name = pick(CONSTANTS)
    c[name] = 1.2 * c[name]
  end,
  function(_, bond) bond.k, bond.length = 2 * bond.k, 0.9 * bond.length end,
  function(_, bond) bond.damping = math.random() end,
  function(c, bond)
    if c.id == 1 then bond:remove() end
  end,
}

local function reading(world, id, bond)
  local cell = world:cell(id)
  local values = { bond and world:bonds()[bond]:force() or 0, cell.pressure, cell:stress() }
  for _, force in ipairs(cell:forces()) do
    table.move(force, 1, 2, #values + 1, values)
  end
  return ("%a "):rep(#values):format(table.unpack(values))
end

t.test("a cell that is read between settings is as in a world measured afresh, with any feature", function()
  for number, feature in ipairs(combined.features) do
    local world = combined.scene(combined.set { number }, number)
    for i = 1, 4 do
      world:add_bond { a = { world:cell(i), 1 }, b = { world:cell(i + 1), 9 }, k = 0.5, length = 0.1 }
    end
    for turn = 1, 30 do
      local cells, bonds = world:cells(), world:bonds()
      pick(SETTINGS)(pick(cells), pick(bonds))
      local id, bond = pick(cells).id, turn % 2 == 0 and math.random(#world:bonds()) or nil
      assert(reading(world, id, bond) == reading(world:clone(), id, bond), feature[1] .. ", turn " .. turn)
    end
  end
end)

t.test("a long run, with its short lists, is that of clones which never live to make one", function()
  for number, feature in ipairs(combined.features) do
    local world = combined.scene(combined.set { number }, number)
    local fresh = world:clone()
    world:run { steps = 45 }
    for _ = 1, 15 do
      fresh = fresh:clone()
      fresh:run { steps = 3 }
    end
    assert(feature.leg or hash(world) == hash(fresh), feature[1])
  end
end)

local function crowd(contact)
  local world = sq.world { box = { 48, 44 }, periodic = "x", drag = 1, gravity = { 0, -0.5 }, contact = contact }
  world:enclose()
  for i = 0, 379 do
    world:add_cell {
      shape = sq.shapes.circle { radius = 1, n = i % 50 == 0 and 70 or 16 + i % 9 },
      material = sq.shell { young = 100, width = 0.3, bulk = 20, friction = 0.3, adhesion = 0.1 },
      at = { 2.4 * (i % 20) + 1.2 * (i // 20 % 2), 1.2 + 2.02 * (i // 20) },
      velocity = { math.random() - 0.5, math.random() - 0.5 },
    }
  end
  return world
end

local CHANGES = {
  function(_, c) c:remove() end,
  function(_, c) pcall(c.divide, c) end,
  function(_, c) pcall(c.resample, c, c.n + 3) end,
  function(_, c) c:scale(0.9) end,
  function(_, c) c.k_contact, c.friction = 1.5 * c.k_contact, math.random(0, 1) * 0.4 end,
  function(_, c) c.thickness = 1.1 * c.thickness end,
  function(world, c)
    local at = { c:center() }
    c:remove()
    world:add_cell { shape = sq.shapes.circle { radius = 0.4, n = 9 }, at = at }
  end,
}

t.test("cells come, go and change, and the others move as with lists made afresh", function()
  for seed, contact in ipairs { "smooth", "rough" } do
    math.randomseed(seed)
    local world = crowd(contact)
    for turn = 1, 25 do
      world:run { steps = 3 }
      for _ = 1, math.random(3) do
        pick(CHANGES)(world, pick(world:cells()))
      end
      local fresh = world:clone()
      world:run { steps = 4 }
      fresh:run { steps = 4 }
      assert(hash(world) == hash(fresh), contact .. ", turn " .. turn)
    end
  end
end)

t.test("bonds follow their ends through many divisions, between which others come and go", function()
  math.randomseed(1)
  local world = crowd "smooth"
  local function tie()
    local a, b = pick(world:cells()), pick(world:cells())
    world:add_bond { a = { a, 1 }, b = { b, 3 }, k = 1e-3 }
  end
  for _ = 1, 600 do
    tie()
  end
  local fresh
  for turn = 1, 12 do
    tie()
    pick(world:bonds()):remove()
    if turn % 4 == 0 then world:run { steps = 1 } end
    fresh = world:clone()
    local id = turn % 2 == 0 and world:bonds()[turn].a[1].id or pick(world:cells()).id
    for _, each in ipairs { world, fresh } do
      each:cell(id):divide()
    end
    t.equal(world:energy().bond, fresh:energy().bond)
  end
end)
