-- Ten times the job should cost ten times the time, and two threads half of it.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local workloads = require "workloads"

local p = sq.params { program = "build/squishy", cells = 400, side = 32, turns = 41 }
measure.turns = p.turns

local DISK, DROP = sq.shapes.circle { radius = 1, n = 16 }, { tension = 1, thickness = 0.15, remesh = { 0.25, 0.5 } }

-- Cells that touch in rows, after their first steps. Each may be bonded to the last.
local function lattice(count, material, bonded)
  local side = math.ceil(math.sqrt(count))
  local world, last = sq.world { box = { 2.1 * side, 2.4 * side }, periodic = "xy", drag = 1 }, nil
  for i = 0, count - 1 do
    local cell = world:add_cell { shape = DISK, material = material, at = { 2.1 * (i % side), 2.4 * (i // side) } }
    if bonded and i % side > 0 then world:add_bond { a = { last, 1 }, b = { cell, 9 }, k = 1, length = 0.05 } end
    last = cell
  end
  world:run { steps = 2 }
  return world
end

local function for_each(list, fn)
  return measure.cpu_seconds(function()
    for _, item in ipairs(list) do
      fn(item)
    end
  end)
end

local function tenfold(label, seconds)
  local ratio = measure.typical(function() return seconds(10 * p.cells) / seconds(p.cells) end, 5)
  measure.report(label, "%.0f times as long", ratio)
end

local function from_stress(name)
  return function(count)
    return for_each(lattice(count):cells(), function(cell) cell[name] = 1e-3 * math.abs((cell:stress())) + 1e-3 end)
  end
end

local function divisions(prepare)
  return function(count)
    local world = prepare(count)
    return for_each(world:cells(), function(cell) return cell.host or cell:divide() end)
  end
end

local files = 0
local function events(call)
  return function(count)
    files = files + 1
    local path = sq.out("events-" .. files .. ".sq")
    os.remove(path)
    local world = sq.resume(path, function() return sq.world { box = { 6, 6 } } end)
    return measure.cpu_seconds(function()
      for i = 1, count do
        world[call](world, i, function() world:set_gravity(0, -1 / i) end)
      end
      world:checkpoint()
    end)
  end
end

measure.section(("Ten times the job, from %d to %d"):format(p.cells, 10 * p.cells))
tenfold("adding cells one by one", function(count) return measure.cpu_seconds(lattice, count) end)
tenfold("setting each cell's `growth` from its stress", from_stress "growth")
tenfold("the same with its `adhesion`, which its neighbours feel", from_stress "adhesion")
tenfold("setting each bond's `length` from its force", function(count)
  return for_each(lattice(count, nil, true):bonds(), function(bond) bond.length = bond.length + 0.1 * bond:force() end)
end)
tenfold("dividing each drop, with `remesh`", divisions(function(count) return lattice(count, sq.droplet(DROP)) end))
tenfold("the same with bonds, and with a nucleus in each", divisions(function(count)
  local world = lattice(count, sq.droplet(DROP), true)
  local nucleus, material = sq.shapes.circle { radius = 0.2, n = 8 }, sq.droplet { tension = 1, thickness = 0.05 }
  for _, cell in ipairs(world:cells()) do
    world:add_cell { shape = nucleus, material = material, at = { cell:center() }, inside = cell }
  end
  return world
end))
tenfold("the same with states on contacts", divisions(function(count)
  local world = lattice(count, sq.droplet(DROP))
  world:add_property { name = "age", on = "contact", rate = function() return 1 end }
  world:add_law { name = "ageing", on = "contact", force = function(c) return 1e-3 * c.age end }
  world:run { steps = 2 }
  return world
end))
tenfold("`world:at` on a resumable world", events "at")
tenfold("`world:once` on a resumable world", events "once")

measure.section "Large worlds and threads"
local packed = workloads.packed(p.side)
local function after(label, change)
  measure.report(label, "%.1f steps", measure.typical(function(turn)
    local step, cell = measure.step(packed, 30), packed:cell(1 + 23 * turn % p.side ^ 2)
    return measure.cpu_seconds(function()
      change(cell)
      packed:run { steps = 1 }
    end) / step
  end, 21))
end
after("setting a constant of one packed cell, and the next step", function(cell)
  cell.k_contact = 1.01 * cell.k_contact
end)
after("dividing one, and the next step", function(cell) cell:divide() end)

local many = 3 * p.side + 6
local function early_steps(side)
  local world = dense.world(side)
  world:run { steps = 1 }
  return measure.step(world, 100) / world.vertex_count
end
measure.report(("a vertex-step of %d dense cells, against %d"):format(many ^ 2, p.side ^ 2), "%.2f times as long",
  measure.typical(function() return early_steps(many) / early_steps(p.side) end, 5))

local function threads(label, workload, side)
  local one <close> = measure.worker(p.program, workload, { side = side })
  local two <close> = measure.worker(p.program, workload, { side = side, threads = 2 })
  local steps = 200000 // side ^ 2 // 1 | 0
  measure.report(label:format(side ^ 2), "%.2f times as fast as one", measure.typical(function()
    return select(3, one.turn(steps)) / select(3, two.turn(steps))
  end, 21))
end
threads("two threads, on %d dense cells", "dense", 2 * p.side)
threads("two threads, on %d packed cells", "packed", p.side // 2)
local _ <close> = measure.partner { "sh", "-c", "while :; do :; done & read line; kill $!" }
threads("the same beside a busy program", "packed", p.side // 2)
