-- The features of walls, for the test of pairs: see features.lua. They stand in the holes between its cells.
local sq = require "squishy"

local m = sq.math

-- Its points are off the fluid's links, where round-off would decide whether it cuts one.
local function fin(s, w)
  return w:add_wall { points = { s.at(3.907, 1.804), s.at(4.497, 1.81), s.at(4.493, 2.396) }, friction = 0.3 }
end

return {
  {
    "a curve in time",
    slot = "second hole",
    covers = "curves",
    build = function(s, w)
      local center = s.at(4.2, 2.1)
      w:add_wall {
        friction = 0.4,
        adhesion = s.of(0.2, 1, -2, 1),
        params = { radius = s.of(0.43, 1), rate = s.of(6, 0, -1) },
        curve = function(u, time, p)
          local angle = 2 * math.pi * u
          local r = p.radius * (1 + 0.08 * m.sin(3 * angle - p.rate * time))
          return center[1] + s.turn(1) * r * m.cos(angle), center[2] + r * m.sin(angle)
        end,
      }
    end,
  },
  {
    "a reshaped wall",
    slot = "second hole",
    build = function(s, w)
      w:add_wall {
        name = "rounded",
        points = { s.at(3.907, 1.804), s.at(4.497, 1.81), s.at(4.493, 2.396) },
        fillet = s.of(0.1, 1),
        friction = 0.3,
      }
    end,
    leg = function(s, w)
      local start = w.time
      w:wall("rounded"):reshape(function(time)
        local out = 0.06 * math.sin((start + time) / s.leg)
        return { points = { s.at(3.907 - out, 1.804), s.at(4.497 + out, 1.81 - out), s.at(4.493, 2.396) } }
      end, { finish = start + s.leg })
    end,
  },
  {
    "a belt",
    slot = "second hole",
    build = function(s, w)
      w:add_wall {
        center = s.at(4.2, 2.1),
        radius = s.of(0.43, 1),
        friction = 0.5,
        surface_speed = s.turn(s.of(0.5, 1, -1)),
      }
    end,
  },
  {
    "a compound body",
    slot = "second hole",
    build = function(s, w)
      local hub = w:add_wall { center = s.at(4.2, 2.1), radius = s.of(0.3, 1), friction = 0.3 }
      local spoke = w:add_wall { from = s.at(4.2, 2.1), to = s.at(4.53, 2.42), friction = 0.3 }
      w:group({ hub, spoke, pivot = s.at(4.2, 2.1) }):set_load {
        torque = s.turn(s.of(0.3, 2, -2, 1)),
        mass = s.of(2, 0, 0, 1),
      }
    end,
  },
  {
    "a wall on springs",
    slot = "second hole",
    covers = "loads",
    build = function(s, w)
      local wall = fin(s, w)
      wall:set_load { spring = s.of(30, 0, -2, 1), torsion = s.of(5, 2, -2, 1), mass = s.of(2, 0, 0, 1) }
      wall:set_velocity(table.unpack(s.vector(0.2, 0.1, 1, -1)))
    end,
  },
  {
    "a wall under pressure",
    slot = "second hole",
    build = function(s, w)
      fin(s, w):set_load { pressure = s.of(3, 0, -2, 1), axis = s.vector(1, -1), mass = s.of(2, 0, 0, 1) }
    end,
  },
}
