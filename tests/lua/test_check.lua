-- squishy check: what each refinement does to a scenario, and the verdicts.
local sq = require "squishy"
local t = require "harness"
local shell = require "shell"

local START = 'local sq = require "squishy"\n'
local WORLD = "local world = sq.world { box = { 12, 12 } }\n"
local CELL = "local cell = world:add_cell { shape = sq.shapes.circle { radius = 1, n = 12 }, at = { 6, 6 } }\n"

-- Returns the rows of check.csv by result and run, and what was printed.
local function checked(script, status, ...)
  t.write("case.lua", START .. script)
  local output, errors = t.command(status or 0, { "check", "case.lua", "--threads", "1", ... })
  local rows = {}
  for line in io.lines(sq.out "out/case/check.csv") do
    local result, run, original, value, change, scatter, verdict, reason = line:match(("([^,]*),"):rep(7) .. "(.*)")
    rows[result] = rows[result] or {}
    rows[result][run] = {
      original = tonumber(original) or original,
      value = tonumber(value) or value,
      change = tonumber(change),
      scatter = tonumber(scatter),
      verdict = verdict,
      reason = reason,
    }
  end
  return rows, output .. errors
end

local function ratio(row) return row.value / row.original end

local function says(text, part) assert(text:find(part, 1, true), ("no %q in: %s"):format(part, text)) end

t.test("the step is halved, whatever sets it, and a run of steps covers the same time", function()
  local rows = checked [[
    for name, set in pairs {
      automatic = function() end,
      fixed = function(w) w.integrator.dt = 1e-3 end,
      capped = function(w) w.integrator.max_dt = 1e-4 end,
      damped = function(w, c) c.damping = 5 end,
      langevin = function(w) w.drag, w.integrator.method = 500, "langevin" end,
      stretched = function(w, c) w.drag, w.integrator.method = 1, "overdamped" c:set_force(1e-3, 0) end,
      empty = function(w, c) c:remove() end,
      fluid = function(w, c) c:remove() w:set_fluid { viscosity = 1, spacing = 1 } end,
    } do
      local world = sq.world { box = { 12, 12 } }
      set(world, world:add_cell { shape = sq.shapes.circle { radius = 1, n = 12 }, at = { 6, 6 } })
      world = name == "fixed" and world:clone() or world
      world:run { steps = 3000 }
      sq.result { [name] = world.integrator.last_dt, [name .. "_time"] = world.time }
    end
  ]]
  for name in ("automatic fixed capped damped langevin stretched empty fluid"):gmatch "%S+" do
    assert(math.abs(ratio(rows[name].step) - 0.5) < 0.01, name .. " " .. ratio(rows[name].step))
    t.near(ratio(rows[name .. "_time"].step), 1, 0.1)
  end
  t.near(ratio(rows.fixed_time.step), 1, 1e-12)
end)

t.test("the error of Verlet's method falls to a quarter, and a coarse step is found out", function()
  local script = WORLD .. CELL .. [[
    local p = sq.params { dt = 0.0 }
    world:add_law { name = "well", on = "vertex", energy = function(v) return 50 * cell.mass * (v.x - 6) ^ 2 end }
    cell:translate(1, 0)
    world.integrator.dt = p.dt
    world:run { duration = 10 }
    sq.result { x = cell:center() - 6 }
  ]]
  local rows, said = checked(script, 0, "dt=0.005")
  local exact = math.cos(100)
  t.near((rows.x.step.value - exact) / (rows.x.step.original - exact), 0.25, 0.02)
  t.equal(checked(script, 0, "dt=0.005", "--tolerance", "0.001").x.step.verdict, "refine")
  t.equal(rows.x.step.verdict, "converged")
  says(said, "Converged")
end)

t.test("every kind of outline gets twice the edges", function()
  local rows, said = checked [[
    local world = sq.world { box = { 40, 40 } }
    local square = { { 0, 0 }, { 3, 0 }, { 3, 3 }, { 0, 3 } }
    for name, options in pairs {
      circle = { radius = 1, n = 8 },
      ellipse = { a = 1, b = 2 },
      rectangle = { width = 1, height = 2, n = 6 },
      star = { points = 5, outer = 2, inner = 1 },
      curve = { fn = function(u) return math.cos(2 * math.pi * u), math.sin(2 * math.pi * u) end },
      outline = { points = square, n = 12 },
      regular = { n = 6, asphericity = 1.3 },
      polygon = square,
    } do
      local shape = sq.shapes[name](options)
      sq.result { ["n_" .. name] = shape.n, [name] = shape.area, [name .. "_perimeter"] = shape.perimeter }
    end
    sq.result { n_placed = world:place({ outlines = { square } })[1].n }
    sq.result { n_line = world:add_fiber({ points = { { 9, 1 }, { 19, 1 } } }).n - 1 }
    sq.result { n_spread = world:add_fiber({ points = { { 9, 3 }, { 15, 4 }, { 19, 3 } }, n = 7 }).n - 1 }
    local bent = world:add_fiber { points = { { 9, 6 }, { 10, 7 }, { 12, 6 } } }
    sq.result { n_bent = bent.n - 1, bent = bent.length }
    local oil = sq.droplet { tension = 1 }
    local drop = world:add_cell { shape = sq.shapes.circle { radius = 1 }, material = oil, at = { 30, 30 } }
    drop:resample(20)
    sq.result { n_resampled = drop.n }
  ]]
  local count = 0
  for name, row in pairs(rows) do
    if name:find "^n_" then
      assert(ratio(row.vertices) == 2, name)
      count = count + 1
    end
  end
  t.equal(count, 13)
  for _, name in ipairs { "regular", "regular_perimeter", "polygon", "bent" } do
    t.near(ratio(rows[name].vertices), 1, 1e-12)
  end
  t.near(rows.circle.vertices.value, 8 * math.sin(math.pi / 8), 1e-12)
  t.equal(rows.circle.vertices.verdict, "refine")
  says(said, "Refine the vertices")
  says(said, "Skipped the time step: the scenario never runs in time.")
  says(said, "Skipped the grid")
end)

t.test("remeshing keeps the edges half as long, however its range is handed on", function()
  local rows = checked [[
    local world = sq.world { box = { 20, 8 }, drag = 1 }
    local plain, fine = sq.droplet { tension = 1 }, sq.droplet { tension = 1, remesh = { 0.1, 0.2 } }
    local cells = {}
    for i, material in ipairs { fine, fine:with { tension = 2 }, plain:with { remesh = fine.remesh }, plain } do
      local shape = sq.shapes.circle { radius = 1, n = 16 }
      cells[i] = world:add_cell { shape = shape, material = material, at = { 4 * i, 4 } }
    end
    cells[4].remesh = cells[1].remesh
    world:run { duration = 1 }
    for i, cell in ipairs(cells) do
      sq.result { ["n" .. i] = cell.n }
    end
  ]]
  for i = 1, 4 do
    assert(rows["n" .. i].vertices.original > 30)
    t.near(ratio(rows["n" .. i].vertices), 2, 0.2)
  end
end)

t.test("each grid gets half the spacing", function()
  local rows = checked [[
    local world = sq.world { box = { 8, 8 } }
    sq.result { fluid = world:set_fluid({ viscosity = 1, spacing = 1 }).spacing }
    sq.result { field = #world:add_field({ name = "dye", diffusion = 1, spacing = 1 }):grid().x }
    world = sq.world { box = { 8, 8 } }
    world:set_flow { fn = function(x) return x * x, 0 end, grid = { 3, 2 } }
    sq.result { flow = world:flow(1, 1) }
  ]]
  t.equal(ratio(rows.fluid.grid), 0.5)
  t.equal(ratio(rows.field.grid), 2)
  t.near(rows.flow.grid.original, 4, 1e-12)
  t.near(rows.flow.grid.value, 2, 1e-12)
  t.equal(rows.flow.vertices.verdict, "skipped")
end)

for line, reason in pairs {
  ["cell:pin(3)"] = "single vertices",
  ["cell:set_force(1, 0, 3)"] = "single vertices",
  ["cell:set('tension', 1, 3)"] = "single vertices",
  ["world:add_bond { a = { cell, 1 }, b = { 0, 0 }, k = 1 }"] = "single vertices",
  ["cell:set_velocities { table.unpack(cell:velocities(), 1, 12) }"] = "single vertices",
  ["pcall(sq.material, { k_edge = 1 })"] = "sq.material",
  ["cell.mass = 1"] = "sets mass",
  ["sq.world { box = { 1, 1 }, contact = 'rough' }"] = "rough",
  ["sq.shapes.circle { radius = 1, n = 3000 }"] = "limit of 4096",
  ["world:save(sq.out 'a.sq') sq.load(sq.out 'a.sq')"] = "checkpoint",
} do
  t.test("twice the vertices is skipped, at its line, for " .. line, function()
    local rows, said = checked(WORLD .. CELL .. line .. "\nsq.result { area = cell.area }", 0, "--jobs", "6")
    t.equal(rows.area.vertices.verdict, "skipped")
    says(rows.area.vertices.reason, reason)
    says(said, "Skipped the vertices: case.lua:4: ")
    says(said, "nothing has been checked")
  end)
end

t.test("a list that is made from a cell's own vertices is no obstacle", function()
  local rows = checked(WORLD .. CELL .. "cell:set_vertices(cell:vertices()) sq.result { n = cell.n }")
  t.equal(rows.n.vertices.value, 24)
end)

t.test("a change is judged against the scatter of the next two seeds", function()
  local rows, said = checked(WORLD .. CELL .. [[
    local p, finer = sq.params { scale = 1 }, cell.n // 12 - 1
    local noise = p.scale * (p.seed - 8)
    sq.result { small = 100 + 0.9 * finer, hidden = 100 + noise + 11 * finer, clear = 100 + noise + 13 * finer }
    sq.result { same = "a", flag = finer == 1, coin = (p.seed + finer) % 2 == 0, zero = finer }
    sq.result { ["=late"] = finer == 1 and 1 or nil }
  ]], 0, "seed=7", "scale=2")
  t.equal(rows.hidden["seed=8"].value, 100)
  t.equal(rows.hidden["seed=9"].change, 4)
  t.equal(rows.hidden.vertices.scatter, 2)
  for name, verdict in pairs {
    small = "converged",
    hidden = "within scatter",
    clear = "refine",
    same = "converged",
    flag = "refine",
    coin = "within scatter",
    zero = "refine",
    ["'=late"] = "refine",
  } do
    assert(rows[name].vertices.verdict == verdict, name)
  end
  assert(said:find "clear +98 +±2%% +skipped +skipped +%+13%% %*\n", said)
  says(said, "moved =late, clear, flag, zero by")
end)

t.test("the original run is the one that `squishy run` makes, and a check never resumes", function()
  local script = [[
    local world = sq.resume(sq.out "state.sq", function()
      local w = sq.world { box = { 9, 9 }, gravity = { 0, -1 }, drag = 1 }
      w:enclose()
      w:fill { count = 4, shape = sq.shapes.circle { radius = 1, n = 12 } }
      return w
    end)
    world:run { duration = 3 }
    sq.result { energy = world:energy().potential }
  ]]
  local first = checked(script).energy.step
  t.command(0, { "case.lua", "--out", "plain" })
  t.equal(tonumber(t.read(sq.out "plain/result.csv"):match "\n(.*)"), first.original)
  local second = checked(script, 0, "seed=2").energy
  assert(second.step.original ~= first.original and first.scatter > 0)
end)

t.test("a result gets one piece of advice, the gravest", function()
  local rows, said = checked(WORLD .. CELL .. [[
    local p = sq.params {}
    world:run { steps = 1 }
    sq.result { a = p.seed + world.steps + 10 * cell.n }
  ]], 0, "--tolerance", "0")
  t.equal(rows.a.step.verdict .. ", " .. rows.a.vertices.verdict, "within scatter, refine")
  assert(said:find "Refine the vertices" and not said:find "scatter too much", said)
end)

t.test("a world that ignores the seed is pointed out", function()
  says(select(2, checked "sq.result { a = sq.world({ box = { 1, 1 }, seed = 5 }):random() }"), "names its own seed")
end)

t.test("a refined run that fails is reported, with the rest", function()
  local script = "assert(cell.n == 12, 'too fine') world:run { steps = 1 } sq.result { a = 1 }"
  local rows, said = checked(WORLD .. CELL .. script, 1)
  t.equal(rows.a.vertices.verdict, "failed")
  t.equal(rows.a.step.verdict, "converged")
  says(said, "too fine")
  assert(not said:find "Converged")
end)

t.test("a scenario that fails, or has no result, leaves no check.csv", function()
  for script, message in pairs { ["sq.params {} error 'broken'"] = "case.lua:2: broken", [WORLD] = "sq.result" } do
    checked "sq.result { a = 1 }"
    t.write("case.lua", START .. script)
    t.command(1, { "check", "case.lua" }, message)
    assert(not io.open(sq.out "out/case/check.csv"))
  end
  t.command(2, { "check", "case.lua", "cels=3" }, "no parameter 'cels'")
  t.command(2, { "check", "case.lua", "--tolerance", "5" }, "a fraction")
end)

t.test("an interrupt stops every run", function()
  t.write("case.lua", START .. WORLD .. CELL .. "world:run { stop = function() end }")
  local _, _, errors = shell.run {
    "env", "-C", sq.out ".", "timeout", "--foreground", "-k", "20", "0.5", t.program, "check", "case.lua",
  }
  says(errors, "interrupted")
end)
