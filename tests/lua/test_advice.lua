-- The warnings of a run: each comes once, with its remedy, and not where the remedy has been taken.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"

local DISK = sq.shapes.circle { radius = 1, n = 16 }

-- What two runs say. A run to a far time is stopped at once.
local function said(world, options)
  local handle = options and options.duration and options.duration > 1e3 and world:on_step(world.stop)
  local text = reader.warnings(function()
    world:run(options or { steps = 1 })
    world:run(options or { steps = 1 })
  end)
  if handle then
    handle.cancel()
  end
  return text
end

local function warns_once(text, ...)
  assert(select(2, text:gsub("squishy: warning: ", "")) == 1, "expected one warning: " .. text)
  for _, part in ipairs { ... } do
    assert(text:find(part, 1, true), ("no %q in: %s"):format(part, text))
  end
end

t.test("an adhesion of twice a drop's tension is warned of, wherever it comes from", function()
  for _, give in ipairs {
    function(world, adhesion) world:cell(1).adhesion, world:cell(2).adhesion = 9, adhesion end,
    function(world, adhesion) world:add_wall { from = { 0, -5 }, to = { 9, -5 }, adhesion = adhesion } end,
    function(world, adhesion) world:set_adhesion("drop", "shell", adhesion) end,
  } do
    local function with(adhesion)
      local world = sq.world { box = { 9, 9 } }
      world:add_cell { shape = DISK, at = { 0, 0 }, tag = "shell" }
      world:add_cell { shape = DISK, at = { 5, 0 }, tag = "drop", material = sq.droplet { tension = 1.5 } }
      give(world, adhesion)
      return said(world)
    end
    warns_once(with(3), "cell 2", "tension 1.5", "adhesion of 3", "lower the adhesion")
    t.equal(with(2.9), "")
  end
end)

t.test("a tag of set_adhesion that no cell has is warned of, with the one that was meant", function()
  local function with(tag)
    local world = sq.world { box = { 9, 9 } }
    world:set_adhesion("tumour", tag, 1)
    world:add_cell { shape = DISK, at = { 0, 0 }, tag = "tumour" }
    world:add_cell { shape = DISK, at = { 5, 0 }, tag = "stroma" }
    world:add_cell { shape = DISK, at = { 0, 5 } }
    world:add_cell { shape = DISK, at = { 5, 5 }, tag = 3 }
    return said(world)
  end
  warns_once(with "strome", "set_adhesion", "strome", "did you mean", "stroma")
  warns_once(with(4), "tag 4")
  t.equal(with "stroma" .. with(3) .. with(3.0), "")
end)

t.test("a skin that is absurd for its cell is warned of, and refused if the run would take days", function()
  local function of_radius(radius, material)
    local world = sq.world { box = { 20 * radius, 20 * radius }, drag = 0.5 }
    world:add_cell { shape = sq.shapes.circle { radius = radius }, material = material }
    return world
  end
  warns_once(said(of_radius(5e-6)), "skin of cell 1", "3e+04 times its radius", "sq.shell")
  warns_once(said(of_radius(1e6)), "skin of cell 1", "1.5e-07 times its radius")
  local world = of_radius(5e-6)
  t.fails(function() world:run { duration = 1 } end, "days", "skin of cell 1")
  t.equal(world.steps, 0)
  t.equal(said(of_radius(5e-6, sq.shell { young = 1e5, width = 1e-7, density = 1100 })), "")
end)

t.test("a run that would take days says what sets its step", function()
  local function long(constants, integrator)
    local world = sq.world { box = { 9, 9 } }
    world:add_cell { shape = DISK, at = { 0, 0 } }
    local material = sq.material { k_edge = 1, k_contact = 1 }
    world:add_cell { shape = DISK, at = { 5, 0 }, material = material:with(constants) }
    for name, value in pairs(integrator or {}) do
      world.integrator[name] = value
    end
    return said(world, { duration = 1e5 })
  end
  for _, name in ipairs { "k_edge", "k_bend", "k_area", "k_contact", "tension" } do
    warns_once(long { [name] = 1e16 }, "days", name .. " of cell 2")
  end
  warns_once(long({}, { dt = 1e-8 }), "1e+13 steps", "integrator.dt")
  warns_once(long({}, { max_dt = 1e-8 }), "integrator.max_dt")
  warns_once(long { damping = 1e8 }, "very damped")
  t.equal(long {}, "")
end)

t.test("a step that stays far under what the materials need is warned of, unless it was asked for", function()
  local function thrown(speed, max_dt)
    local world = sq.world { box = { 9, 9 } }
    world:add_cell { shape = sq.shapes.circle { radius = 1, n = 6 }, velocity = { speed, 0 } }
    world.integrator.max_dt = max_dt or world.integrator.max_dt
    return said(world, { steps = 21000 })
  end
  warns_once(thrown(1e4), "times shorter", "drag")
  t.equal(thrown(1) .. thrown(1, 1e-7), "")
end)
