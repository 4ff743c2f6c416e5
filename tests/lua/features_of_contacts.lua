-- Forces along elements, and the states of contacts and bonds, for the test of pairs: see features.lua.
local sq = require "squishy"

local m = sq.math

return {
  {
    "a contact law with a length, on walls",
    build = function(s, w)
      local k = s.of(300, -2, -2, 1)
      w:add_law { name = "bed", on = "contact", walls = true,
        energy = function(c) return k * c.length * c.overlap ^ 3 end }
    end,
  },
  {
    "contacts that yield and grip",
    covers = "states",
    build = function(s, w)
      local fast, slow, per_length = s.of(1e9, 0, -1), s.of(2, 0, -1), s.of(5, -1)
      w:add_property { name = "peak", on = "contact",
        rate = function(c) return fast * m.max(c.overlap - c.peak, 0) end }
      w:add_property { name = "shift", on = "contact", rate = function(c) return c.slip - slow * c.shift end }
      w:add_law {
        name = "yield",
        on = "contact",
        walls = true,
        force = function(c)
          local k = c.k * c.overlap * per_length
          return k * (c.overlap - c.peak) / 4, -k * c.shift
        end,
      }
    end,
  },
  {
    "viscous edges and contacts",
    build = function(s, w)
      local viscosity, per_length = s.of(0.02, 0, -1, 1), s.of(10, -1)
      w:add_law { name = "viscous", on = "edge", force = function(e) return viscosity * e.rate end }
      w:add_law {
        name = "sticky",
        on = "contact",
        walls = true,
        force = function(c)
          local damping = viscosity * c.overlap * per_length
          return -damping * c.rate, -damping * c.slip
        end,
      }
    end,
  },
  {
    "a Maxwell bond",
    build = function(s, w)
      local k, slow = s.of(5, 0, -2, 1), s.of(2, 0, -1)
      w:add_bond { a = { w:cell(1), s.vertex(w:cell(1), 2) }, b = { w:cell(2), s.vertex(w:cell(2), 6) },
        k = 0, tag = "maxwell" }
      w:add_property { name = "load", on = "bond", rate = function(b) return k * b.rate - slow * b.load end }
      w:add_law { name = "maxwell", on = "bond", tag = "maxwell", force = function(b) return b.load end }
    end,
  },
}
