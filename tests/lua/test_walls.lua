-- Walls and cells that follow functions of time.
local sq = require "squishy"
local t = require "harness"
local crossings = require "crossings"
local reader = require "reader"

local CIRCLE = sq.shapes.circle { radius = 1, n = 16 }

local function near_all(actual, expected, tolerance)
  for i, value in ipairs(expected) do
    t.near(actual[i], value, tolerance)
  end
end

local function bare()
  local world = sq.world { box = { 20, 20 } }
  return world, world:add_wall { name = "lid", from = { 0, 5 }, to = { 4, 5 } }
end

t.test("a motion counts from its start, is relative to its own value then, and rests after its finish", function()
  local world, wall = bare()
  world:add_cell { shape = CIRCLE, at = { 15, 15 } }
  local seen = {}
  world:on_step(function() seen[world.time] = true end)
  wall:move(function(time) return 7 + time ^ 2, nil, 1 + time / 2 end, { start = 0.3, finish = 1.3 })
  wall:move(sq.motion.linear { velocity = { 0, -2 } }, { start = 1.7, finish = 1.95 })
  world:run { to = 0.8 }
  near_all({ wall:pose() }, { 0.25, 0, 0.25 }, 1e-12)
  near_all({ wall:velocity() }, { 1, 0, 0.5 }, 1e-7)
  world:run { to = 3 }
  near_all({ wall:pose() }, { 1, -0.5, 0.5 }, 1e-12)
  near_all({ wall:velocity() }, { 0, 0, 0 }, 0)
  assert(seen[0.3] and seen[1.3] and seen[1.7] and seen[1.95])
end)

t.test("a wall spun about an off-centre pivot moves at omega x r", function()
  local world, wall = bare()
  wall:move(sq.motion.spin { rate = 0.7 }, { pivot = { -1, 1 } })
  world:run { to = 2 }
  local cos, sin = math.cos(1.4), math.sin(1.4)
  local x, y = 3 * cos - 4 * sin, 3 * sin + 4 * cos
  near_all({ wall:pivot() }, { x - 1, y + 1 }, 1e-12)
  near_all({ wall:velocity() }, { -0.7 * y, 0.7 * x, 0.7 }, 1e-7)
  wall:move(nil)
  world:run { to = 3 }
  near_all({ wall:pose() }, { x - 3, y - 4, 1.4 }, 1e-12)
end)

t.test("a stiff cell leaves a bat at twice the speed of the point that hits it", function()
  local world = sq.world { box = { 99, 99 } }
  local bat = world:add_wall { from = { 90, 0 }, to = { 110, 0 }, pivot = { 0, 0 } }
  local material = sq.material { k_edge = 1e6, k_bend = 1e6, k_contact = 400, thickness = 0.5 }
  local cell = world:add_cell { shape = CIRCLE, material = material, at = { 100, 1.3 } }
  bat:set_velocity(0, 0, 0.002)
  world:run { to = 2 }
  t.close(select(2, cell:velocity()), 0.4, 0.005)
  local _, jy, angular = bat:impulse()
  t.close(jy, -16 * select(2, cell:velocity()), 1e-9)
  t.close(angular, 100 * jy, 1e-3)
end)

t.test("a wall that moves with a resting cell changes nothing about their contact", function()
  local heights = {}
  for i, speed in ipairs { 0, 3 } do
    local world = sq.world { box = { 6, 9 }, periodic = "x", gravity = { 0, -1 } }
    world:enclose()
    world.integrator.dt = 1e-3
    local cell = world:add_cell { shape = CIRCLE, at = { 3, 1.1 }, velocity = { speed, 0 } }
    world:wall("bottom"):set_velocity(speed, 0)
    world:run { to = 5 }
    t.near(cell:center(), 3 + 5 * speed, 1e-9)
    heights[i] = select(2, cell:center())
  end
  t.near(heights[1], heights[2], 1e-8)
end)

local function stirred(drag)
  local world = sq.world { box = { 12, 12 }, drag = drag, seed = 4 }
  world:enclose()
  local paddle = world:add_wall { points = { { 4, 6 }, { 6, 6.5 }, { 8, 6 } }, thickness = 0.2 }
  world:fill { count = 16, shape = CIRCLE, material = sq.materials.soft }
  return world, paddle
end

t.test("the work of moving walls and cells is the change in energy plus what drag took", function()
  local world, paddle = stirred(0.3)
  local top, held = world:wall "top", world:group { world:cell(1) }
  world.integrator.dt = 5e-4
  top:move(sq.motion.keyframes { { 0, 0, 0 }, { 4, 0, -2.5 }, ease = "smooth" })
  paddle:move(sq.motion.oscillate { amplitude = { 0.3, 0 }, angle = 1, period = 5 })
  held:move(
    sq.motion.sum { sq.motion.spin { rate = 1 }, sq.motion.oscillate { amplitude = { 0.05, 0 }, period = 2 } }
  )
  local function state()
    local kinetic, driven = world:energy().kinetic, 0
    for _, v in ipairs(world:cell(1):velocities()) do
      driven = driven + world:cell(1).mass * (v[1] ^ 2 + v[2] ^ 2) / 2
    end
    local power = 0
    for _, body in ipairs { top, paddle, held } do
      local fx, fy = body:force()
      local vx, vy, spin = body:velocity()
      power = power - fx * vx - fy * vy - body:torque() * spin
    end
    return { power = power, loss = 2 * 0.3 * (kinetic - driven), energy = world:energy().total - driven }
  end
  local first = state()
  local last, work, lost = first, 0, 0
  world:on_step(function()
    local now, dt = state(), world.integrator.last_dt
    work, lost, last = work + dt * (now.power + last.power) / 2, lost + dt * (now.loss + last.loss) / 2, now
  end)
  world:run { to = 5 }
  assert(work > 5 and lost > 1)
  t.close(last.energy - first.energy + lost, work, 1e-4)
end)

t.test("a ring between two plates follows beam theory", function()
  local world = sq.world { box = { 9, 9 } }
  local width, young = 0.02, 1e6
  local rigidity = young * width ^ 3 / 12
  local cell = world:add_cell {
    shape = sq.shapes.circle { radius = 1, n = 64 },
    material = sq.shell { young = young, width = width },
  }
  local reach = 1 + width / 2
  world:add_wall { from = { -2, -reach }, to = { 2, -reach } }
  local top = world:add_wall { from = { -2, reach }, to = { 2, reach } }
  for step = 1, 4 do
    top:set_pose(0, -step * 5e-4)
    world:minimize()
  end
  local _, force = top:force()
  local contact = 2 * force / cell.k_contact
  t.close(2e-3 - contact, (math.pi / 4 - 2 / math.pi) * force / rigidity, 0.01)
end)

t.test("reshape sets the outline, and the cells feel it", function()
  local world = sq.world { box = { 9, 9 }, drag = 2 }
  local ring = world:add_wall { center = { 0, 0 }, radius = 3 }
  local cell = world:add_cell { shape = CIRCLE, at = { 1.5, 0 } }
  ring:reshape(function(time) return { radius = 3 - time / 2 } end, { finish = 3.5 })
  world:run { to = 10 }
  assert(t.distance({ cell:center() }, { 0, 0 }) < 1.25 - 1)
  local floor = world:add_wall { from = { 5, 0 }, to = { 6, 0 } }
  local other = world:add_cell { shape = CIRCLE, at = { 8, 1.05 }, angle = 0 }
  t.equal(select(2, floor:force()), 0)
  floor:reshape(function(time) return { to = { 6 + 4 * time, 0 } } end, { finish = 11 })
  world:run { to = 12 }
  assert(select(2, floor:impulse()) < 0 and select(2, other:center()) > 1.05)
end)

t.test("a moved cell is rigid, drags its neighbours, and is then let go", function()
  local world = sq.world { box = { 20, 20 }, drag = 1 }
  local driver = world:add_cell { shape = CIRCLE, at = { 0, 0 }, material = sq.materials.soft }
  local pushed = world:add_cell { shape = CIRCLE, at = { 2.5, 0 }, material = sq.materials.soft }
  local before = driver:vertices()
  driver:move(sq.motion.linear { velocity = { 1, 0 } }, { finish = 2 })
  world:run { to = 2 }
  for i, point in ipairs(driver:vertices()) do
    near_all(point, { before[i][1] + 2, before[i][2] }, 1e-12)
  end
  assert(pushed:center() > 3.5)
  driver:set_velocity(-1, 0)
end)

t.test("a group's force and torque are those on its cells from outside", function()
  local world = stirred(0)
  world:inflate { packing_fraction = 0.85 }
  local cells = { world:cell(1), world:cell(2), world:cell(3) }
  local group = world:group(cells)
  group:move(sq.motion.spin { rate = 0.02 })
  world:run { to = 0.5 }
  local x, y = group:pivot()
  local sum = { 0, 0, 0 }
  for _, cell in ipairs(cells) do
    for i, f in ipairs(cell:forces()) do
      local p = cell:vertices()[i]
      sum = { sum[1] + f[1], sum[2] + f[2], sum[3] + (p[1] - x) * f[2] - (p[2] - y) * f[1] }
    end
  end
  assert(math.abs(sum[3]) > 0.01)
  local fx, fy = group:force()
  near_all({ fx, fy, group:torque() }, sum, 1e-10)
  assert(world:minimize({ force_tol = 1e-6 }).converged, "the forces on held cells must not count")
end)

t.test("the motions have their stated values", function()
  near_all(
    { sq.motion.oscillate { amplitude = { 1, 2 }, angle = 3, period = 8, phase = math.pi / 4 }(1) },
    { 1, 2, 3 },
    1e-15
  )
  local frames = { { 1, 0 }, { 3, 4, 8, 2 }, { 4, 0, 0, 0 } }
  local keyed = sq.motion.keyframes(frames)
  near_all({ keyed(0) }, { 0, 0, 0 }, 0)
  near_all({ keyed(1.5) }, { 1, 2, 0.5 }, 0)
  near_all({ keyed(9) }, { 0, 0, 0 }, 0)
  for ease, part in pairs { smooth = 5 / 32, ["in"] = 1 / 16, out = 7 / 16, [math.sqrt] = 0.5 } do
    frames.ease = ease
    t.near(sq.motion.keyframes(frames)(1.5), 4 * part, 1e-15)
  end
  near_all({ sq.motion.sum { keyed, sq.motion.spin { rate = 2 }, function() return 1 end }(3) }, { 5, 8, 8 }, 0)
end)

for name, case in pairs {
  ["raises an error"] = { function() error "oops" end, "oops" },
  ["returns NaN"] = { function() return 0, 0 / 0 end, "NaN" },
  ["returns a string"] = { function() return "1" end, '"1"' },
  ["jumps across a cell"] = { function() return 0, -4 end, "jumps" },
} do
  t.test("a motion that " .. name .. " stops the run in its last good state", function()
    local world, wall = bare()
    world:add_cell { shape = CIRCLE, at = { 2, 3 }, spin = 1 }
    wall:move(function(time)
      if time > 0.5 then
        return case[1]()
      end
    end)
    local last
    world:on_step(function() last = t.hash(world) end)
    t.fails(function() world:run { to = 1 } end, "wall 'lid'", "at time 0.", case[2])
    t.equal(t.hash(world), last)
    near_all({ wall:pose() }, { 0, 0, 0 }, 0)
    wall:move(nil)
    world:run { to = 1 }
  end)
end

t.test("a jump through empty space is allowed, and one by set_pose through a cell is not", function()
  local world, wall = bare()
  world:add_cell { shape = CIRCLE, at = { 2, 3 } }
  wall:move(function(time) return time > 0.5 and 0.5 or 0, time > 0.5 and 6 or 0 end, { finish = 1 })
  world:run { to = 1 }
  t.fails(function() wall:set_pose(0, -5) end, "wall 'lid'", "cell 1", "world:press")
  near_all({ wall:pose() }, { 0.5, 6, 0 }, 0)
end)

t.test("bad schedules, keyframes and walls are refused", function()
  local world, wall = bare()
  local spin = sq.motion.spin { rate = 1 }
  wall:move(spin, { start = 1, finish = 3 })
  t.fails(function() wall:move(spin, { start = 2, finish = 4 }) end, "wall 'lid'", "overlaps", "from 1 to 3")
  t.fails(function() wall:move(spin) end, "overlaps")
  t.fails(function() wall:move(spin, { start = 5, finish = 4 }) end, "'finish' must be after")
  t.fails(function() sq.motion.keyframes { { 1, 0 }, { 3, 1 }, { 2, 0 } } end, "keyframe 3", "order")
  t.fails(function() world:add_wall { name = "dot", from = { 1, 1 }, to = { 1, 1 } } end, "wall 'dot'", "no length")
  world:run { to = 2 }
  t.fails(function() wall:set_velocity(1, 0) end, "wall 'lid'", "move(nil)")
  wall:reshape(function(time) return { to = { math.max(0, 4 - 8 * time), 5 } } end)
  t.fails(function() world:run { to = 3 } end, "wall 'lid'", "no length", "at time 2.5")
end)

for _, name in ipairs { "soft", "medium" } do
  t.test("a press that leaves no room stops, and names the wall: " .. name, function()
    local world = sq.world { box = { 4, 4 }, drag = 1 }
    world:enclose()
    world:add_cell { shape = CIRCLE, at = { 2, 2 }, material = sq.materials[name] }
    world:wall("top"):move(sq.motion.linear { velocity = { 0, -1 } })
    reader.warnings(t.fails, function() world:run { to = 5 } end, "wall 'top'", "at time 3.")
    local y = 4 + select(2, world:wall("top"):pose())
    t.equal(
      crossings.find(world, false, { { points = { { 0, 0 }, { 4, 0 }, { 4, y }, { 0, y } }, closed = true } }),
      nil
    )
  end)
end

t.test("a solid wall keeps cells out of its inside, in every image, and a hollow one does not", function()
  local disk, corners = sq.shapes.circle { radius = 0.3, n = 8 }, { { -3, 2 }, { 3, 2 }, { 0, 5 }, { 3, 8 }, { -3, 8 } }
  for _, solid in ipairs { true, false } do
    local world, in_post, in_block = sq.world { box = { 20, 10 }, periodic = "x" }, 0, 0
    t.equal(world:add_wall({ center = { 10, 5 }, radius = 3, solid = solid }).solid, solid)
    world:add_wall { points = corners, closed = true, solid = solid }
    for _, cell in ipairs(world:clone():fill { count = 80, shape = disk }) do
      local x, y = cell:center()
      in_post = in_post + (t.distance({ x, y }, { 10, 5 }) < 3 and 1 or 0)
      in_block = in_block + (x > 17 and y > 2 and y < 8 and 1 or 0)
    end
    t.equal(in_post == 0, solid)
    t.equal(in_block == 0, solid)
    world:add_cell { shape = disk, at = { 10, 5 } }
    t.equal(pcall(world.run, world, { steps = 1 }), not solid)
  end
  t.fails(function() sq.world({ box = { 1, 1 } }):add_wall { points = corners, solid = true } end, "must be closed")
end)
