-- What a world's cells gain from now on, without asking the walls or the stress that give it to them.
return function(world)
  local budget, began = world:budget(), world.time

  -- The upward impulse of all forces but drag is the change in this.
  local function rise()
    local sum = 0
    for _, cell in ipairs(world:cells()) do
      local y, vy = select(2, cell:center()), select(2, cell:velocity())
      sum = sum + cell.mass * cell.n * (vy + world.drag * y)
    end
    return sum
  end
  local risen = rise()

  -- By the virial theorem, the change in this is what inertia and drag add to the walls' integral of
  -- (xx - yy) times the area.
  local function spread()
    local sum, left, bottom, right, top = 0, world:bounds()
    for _, cell in ipairs(world:cells()) do
      local velocities = cell:velocities()
      for i, point in ipairs(cell:vertices()) do
        local x, y, v = point[1] - (left + right) / 2, point[2] - (bottom + top) / 2, velocities[i]
        sum = sum + cell.mass * (v[1] * x - v[2] * y + world.drag * (x * x - y * y) / 2)
      end
    end
    return sum
  end
  local spread_before = spread()

  local audit = {}

  -- The energy that they have stored or turned into heat.
  function audit.gain()
    local totals = budget:totals()
    local sum = totals.stored
    for _, heat in pairs(totals.heat) do
      sum = sum + heat
    end
    return sum
  end

  -- The part of that which went to a group that started from rest. Held cells feel no drag.
  function audit.gain_of(group)
    local kinetic = 0
    for _, cell in ipairs(group:cells()) do
      for _, v in ipairs(cell:velocities()) do
        kinetic = kinetic + cell.mass * (v[1] ^ 2 + v[2] ^ 2) / 2
      end
    end
    return kinetic
  end

  -- The upward impulse that the walls have given them, under a gravity g.
  function audit.upward_impulse(g)
    local mass = 0
    for _, cell in ipairs(world:cells()) do
      mass = mass + cell.mass * cell.n
    end
    return rise() - risen + mass * g * (world.time - began)
  end

  function audit.spreading() return spread() - spread_before end

  return audit
end
