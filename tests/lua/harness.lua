-- The Lua tests' harness. A test file is a scenario that prints one "ok" or "FAIL" line a test.
local sq = require "squishy"

local shell = require "shell"

local t = { hash = require "hash" }
local p = sq.params { program = "build/squishy", only = { "", "run the tests whose names hold this" } }
t.program, t.only = p.program, p.only

function t.test(name, body)
  if name:find(p.only, 1, true) then
    local ok, failure = xpcall(body, debug.traceback)
    print(ok and "ok " .. name or ("FAIL %s\n  %s"):format(name, tostring(failure):gsub("\n", "\n  ")))
  end
end

function t.equal(actual, expected)
  if actual ~= expected then
    error(("expected %s, got %s"):format(expected, actual), 2)
  end
end

function t.near(actual, expected, tolerance)
  local close = math.abs(actual - expected) <= tolerance
  if not close then
    error(("expected %.12g within %g, got %.12g"):format(expected, tolerance, actual), 2)
  end
end

-- Within a part of the expected value.
function t.close(actual, expected, part) t.near(actual, expected, part * math.abs(expected)) end

-- `body` must fail at a line of a test file, with a message that holds each of the other arguments.
function t.fails(body, ...)
  local ok, message = pcall(body)
  assert(not ok, "expected an error")
  assert(message:find "^[^:]*test_[%w_]+%.lua:%d+: ", "not at the scenario's line: " .. message)
  for _, part in ipairs { ... } do
    if not message:find(part, 1, true) then
      error(("expected %q in: %s"):format(part, message), 2)
    end
  end
  return message
end

-- Runs the program in the test's folder. It must end with this status and, on standard output if that
-- is 0 and else on standard error, say each of the other arguments.
function t.command(status, words, ...)
  local actual, output, errors = shell.run { "env", "-C", sq.out ".", t.program, table.unpack(words) }
  assert(actual == status, ("expected status %d, got %d: %s%s"):format(status, actual, output, errors))
  for _, part in ipairs { ... } do
    assert((status == 0 and output or errors):find(part, 1, true), ("no %q in: %s%s"):format(part, output, errors))
  end
  return output, errors
end

function t.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function t.write(name, text)
  local file <close> = assert(io.open(sq.out(name), "wb"))
  assert(file:write(text))
  return sq.out(name)
end

-- Moves every vertex by up to `size`, at random.
function t.rumple(cell, size)
  local points = cell:vertices()
  for _, point in ipairs(points) do
    point[1], point[2] = point[1] + size * (2 * math.random() - 1), point[2] + size * (2 * math.random() - 1)
  end
  cell:set_vertices(points)
end

-- The cells and the fibres, in order of creation.
function t.outlines(world)
  local all, fibers = world:cells(), world:fibers()
  table.sort(table.move(fibers, 1, #fibers, #all + 1, all), function(a, b) return a.id < b.id end)
  return all
end

-- Their mass, momentum, angular momentum about their centre of mass, area and rest area.
function t.totals(cells)
  local sum = { mass = 0, px = 0, py = 0, turning = 0, area = 0, rest_area = 0 }
  local mx, my = 0, 0
  for _, cell in ipairs(cells) do
    local m, velocities = cell.mass, cell:velocities()
    for i, at in ipairs(cell:vertices()) do
      local v = velocities[i]
      sum.mass, sum.px, sum.py = sum.mass + m, sum.px + m * v[1], sum.py + m * v[2]
      mx, my = mx + m * at[1], my + m * at[2]
      sum.turning = sum.turning + m * (at[1] * v[2] - at[2] * v[1])
    end
    sum.area, sum.rest_area = sum.area + cell.area, sum.rest_area + cell.rest_area
  end
  sum.turning = sum.turning - (mx * sum.py - my * sum.px) / sum.mass
  return sum
end

function t.conserved(after, before)
  for name, value in pairs(before) do
    local close = math.abs(after[name] - value) <= 1e-11 * (1 + math.abs(value))
    if not close then
      error(("%s went from %.15g to %.15g"):format(name, value, after[name]), 2)
    end
  end
end

function t.sum(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum
end

-- Each vertex's force against a central difference of the energy, of which `term` must be in play.
function t.gradient(world, term)
  assert(math.abs(world:energy()[term]) > 1e-6, term .. " is idle")
  local h = 1e-6
  for _, cell in ipairs(t.outlines(world)) do
    local points, forces = cell:vertices(), cell:forces()
    for i, point in ipairs(points) do
      for axis = 1, 2 do
        local was, energies = point[axis], {}
        for side, shift in ipairs { h, -h, 0 } do
          point[axis] = was + shift
          cell:set_vertices(points)
          energies[side] = world:energy().potential
        end
        t.near(forces[i][axis], (energies[2] - energies[1]) / (2 * h), 2e-6 * (1 + math.abs(forces[i][axis])))
      end
    end
  end
end

function t.distance(a, b) return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2) end

return t
