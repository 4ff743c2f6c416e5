-- Runs any set of features together in one small scene, and checks all that must hold for each set.
local sq = require "squishy"
local features = require "features"
local hash = require "hash"

for _, name in ipairs { "chemistry", "fluid", "walls", "contacts", "tissue" } do
  local more = require("features_of_" .. name)
  table.move(more, 1, #more, #features + 1, features)
end

local combined = { features = features }

local COLUMNS, ROWS, SPACING, LEG = 3, 2, 2.1, 0.25
local WIDTH, HEIGHT = COLUMNS * SPACING, ROWS * SPACING
local PLAIN, SI = { 1, 1, 1 }, { 1.3e-5, 7e-4, 1.7e-7 } -- a length, a time and a mass
local BUDGET_TOL, SAME_TOL, INEXACT_TOL = 0.005, 1e-5, 1e-3

local function scene_in(units, mirrored)
  local s, sign = {}, mirrored and -1 or 1
  function s.of(value, l, time, mass)
    return value * units[1] ^ (l or 0) * units[2] ^ (time or 0) * units[3] ^ (mass or 0)
  end
  function s.at(x, y) return { s.of(mirrored and WIDTH - x or x, 1), s.of(y, 1) } end
  function s.vector(x, y, ...) return { s.of(sign * x, ...), s.of(y, ...) } end
  function s.turn(value) return sign * value end
  function s.vertex(cell, k) return mirrored and (cell.n + 1 - k) % cell.n + 1 or k end
  function s.edge(cell, k) return mirrored and cell.n + 1 - k or k end
  -- A rumpled circle. Its mirror image has the same first vertex.
  function s.outline(x, y, radius, n)
    local points, phase = {}, 7 * math.random()
    for k = 0, n - 1 do
      local angle, r = phase + 2 * math.pi * k / n, radius * (0.98 + 0.04 * math.random())
      points[sign * k % n + 1] = s.at(x + r * math.cos(angle), y + r * math.sin(angle))
    end
    return sq.shapes.polygon(points)
  end
  s.leg = s.of(LEG, 0, 1)
  return s
end

local function each(set, stage, ...)
  for _, feature in ipairs(set) do
    if feature[stage] then feature[stage](...) end
  end
end

local function any(set, flag)
  for _, feature in ipairs(set) do
    if feature[flag] then return true end
  end
  return false
end

local function material_for(set, s, i)
  local o = {
    young = s.of(300, 0, -2, 1),
    width = s.of(0.2, 1),
    bulk = s.of(30, 0, -2, 1),
    thickness = s.of(0.36, 1),
    density = s.of(3, -2, 0, 1),
  }
  each(set, "material", s, o, i)
  if o.k_area then o.bulk, o.coalesce_after, o.pinch_off = nil, nil, nil end
  if not o.young then o.plasticity = nil end
  return (o.young and sq.shell or o.k_area and sq.tissue or sq.droplet)(o)
end

-- Six cells that touch. Each carries an amount on its edges.
local function build(set, seed, s)
  math.randomseed(seed)
  local o = { box = { s.of(WIDTH, 1), s.of(HEIGHT, 1) }, periodic = "xy", drag = s.of(0.5, 0, -1), seed = seed }
  each(set, "world", s, o)
  local w = sq.world(o)
  w:add_property { name = "stuff", on = "edge", default = 1, divide = "share" }
  for i = 1, COLUMNS * ROWS do
    local x, y = ((i - 1) % COLUMNS + 0.5) * SPACING, ((i - 1) // COLUMNS + 0.5) * SPACING
    local cell = w:add_cell {
      shape = s.outline(x, y, 0.91, math.random(15, 20)),
      material = material_for(set, s, i),
      velocity = s.vector(0.8 * math.random() - 0.4, 0.8 * math.random() - 0.4, 1, -1),
      spin = s.turn(s.of(2 * math.random() - 1, 0, -1)),
    }
    local heading = s.vector(math.random() - 0.5, math.random() - 0.5)
    cell.heading = math.atan(heading[2], heading[1])
  end
  s.shell = material_for(set, s, 4)
  each(set, "build", s, w)
  return w
end

local function run_leg(set, s, w)
  each(set, "leg", s, w)
  w:run { duration = s.leg }
end

local function finish(set, s, w)
  each(set, "midway", s, w)
  run_leg(set, s, w)
  return w
end

local function outlines(w)
  local cells, fibers = w:cells(), w:fibers()
  return table.move(fibers, 1, #fibers, #cells + 1, cells)
end

local function amounts(w)
  local sums = { mass = 0, stuff = 0, dye = w:field "dye" and w:field("dye"):total() }
  for _, cell in ipairs(outlines(w)) do
    sums.mass = sums.mass + cell.n * cell.mass
    for _, value in ipairs(cell:get "stuff") do
      sums.stuff = sums.stuff + value
    end
  end
  return sums
end

local function largest(totals, at_least)
  local most = math.max(math.abs(totals.stored), at_least or 0)
  for _, part in ipairs { totals.work, totals.heat } do
    for _, value in pairs(part) do
      most = math.max(most, math.abs(value))
    end
  end
  return most
end

function combined.imbalance(totals, at_least) return math.abs(totals.error) / largest(totals, at_least) end

function combined.describe(totals)
  local words = { ("stored %.4g, error %.3g"):format(totals.stored, totals.error) }
  for _, part in ipairs { "work", "heat" } do
    for name, value in pairs(totals[part]) do
      words[#words + 1] = value ~= 0 and ("%s.%s %.4g"):format(part, name, value) or nil
    end
  end
  return table.concat(words, ", ")
end

-- What neither units nor a mirror may change. A mirror swaps the names of two daughters, so these are sums.
local function outcome(s, w)
  local energy, xx, yy, xy = w:energy(), w:stress()
  local values = {
    outlines = #outlines(w),
    potential = (energy.potential - energy.gravity) / s.of(1, 2, -2, 1),
    kinetic = energy.kinetic / s.of(1, 2, -2, 1),
    pressure = (xx + yy) / s.of(1, 0, -2, 1),
    shear = s.turn(xy) / s.of(1, 0, -2, 1),
  }
  for _, cell in ipairs(outlines(w)) do
    values.perimeter = (values.perimeter or 0) + cell.perimeter / s.of(1, 1)
    values.height = (values.height or 0) + select(2, cell:center()) / s.of(1, 1)
    values.spin = (values.spin or 0) + s.turn(cell.spin) / s.of(1, 0, -1)
  end
  return values
end

local function outcome_of(set, seed, s, max_dt)
  local w = build(set, seed, s)
  w.integrator.max_dt = max_dt or math.huge
  run_leg(set, s, w)
  return outcome(s, finish(set, s, w))
end

local function check_same(what, actual, expected, tolerance)
  for name, value in pairs(actual) do
    local close = math.abs(value - expected[name]) <= (tolerance or SAME_TOL) * (1 + math.abs(value))
    assert(close, ("%s, %s is %.9g and not %.9g"):format(what, name, value, expected[name]))
  end
end

-- The cells start pressed together, and Verlet's own error in such a blow is several percent at the usual step.
-- That of friction is of first order, so it may need a shorter step still; a leak would stay.
local function check_budget(set, seed, safety)
  local s = scene_in(PLAIN)
  local w = build(set, seed, s)
  local budget = w:budget()
  w.integrator.safety, w.integrator.tolerance = safety, 1e-4
  run_leg(set, s, w)
  local totals = finish(set, s, w) and budget:totals()
  local imbalance = combined.imbalance(totals, w:energy().kinetic)
  if imbalance >= BUDGET_TOL and safety > 0.01 then return check_budget(set, seed, 0.01) end
  assert(imbalance < BUDGET_TOL, "the budget is open: " .. combined.describe(totals))
end

local function check(set, seed)
  check_budget(set, seed, 0.05)
  local s = scene_in(PLAIN)
  local w = build(set, seed, s)
  local budget, before = w:budget(), amounts(w)
  run_leg(set, s, w)
  w:save(sq.out "combined.sq")
  local copy = finish(set, s, sq.load(sq.out "combined.sq"))
  local totals = finish(set, s, w) and budget:totals()
  before.mass = not any(set, "grows") and before.mass or nil
  for name, value in pairs(amounts(w)) do
    local kept = not before[name] or math.abs(value / before[name] - 1) < 1e-11
    assert(kept, ("the %s went from %s to %.15g"):format(name, before[name], value))
  end
  assert(hash(copy) == hash(w), "a checkpoint goes on to another state")
  assert(copy:budgets()[1]:totals().error == totals.error, "a checkpoint goes on to another budget")
  -- Round-off grows with the steps, of which most sets take about a hundred.
  local tolerance = w.steps > 3000 and INEXACT_TOL
  check_same("in SI units", outcome_of(set, seed, scene_in(SI)), outcome(s, w), tolerance)
  if not any(set, "random") then -- the bound on a law's stiffness, and so the step, depends on the numbering
    local dt = 0.5 * w.time / w.steps
    local mirrored = outcome_of(set, seed, scene_in(PLAIN, true), dt)
    check_same("in a mirror", mirrored, outcome_of(set, seed, s, dt), any(set, "inexact") and INEXACT_TOL or tolerance)
  end
end

-- The scene, halfway through its run.
function combined.scene(set, seed)
  local s = scene_in(PLAIN)
  local w = build(set, seed, s)
  run_leg(set, s, w)
  return w
end

function combined.name(set)
  local names = {}
  for i, feature in ipairs(set) do
    names[i] = feature[1]
  end
  return table.concat(names, " + ")
end

-- Returns "passed"; "refused", if the table of conflicts does that; or else "failed" and why.
function combined.try(set, seed)
  local ok, failure = pcall(check, set, seed)
  if ok or failure:find " cannot go with " then
    return ok and "passed" or "refused"
  end
  return "failed", ("%s (seed %d): %s"):format(combined.name(set), seed, failure)
end

-- The features with these numbers, in the list's order; nil if two of them have one slot.
function combined.set(numbers)
  local set, slots = {}, {}
  numbers = table.move(numbers, 1, #numbers, 1, {})
  table.sort(numbers)
  for i, number in ipairs(numbers) do
    local slot = features[number].slot or number
    if slots[slot] then return nil end
    set[i], slots[slot] = features[number], true
  end
  return set
end

return combined
