-- Features of rates and fields for the test of pairs, in the form of features.lua.
return {
  {
    "signals across junctions",
    build = function(s, w)
      local rate, length, force = s.of(2, 0, -1), s.of(1, 1), s.of(0.3, 1, -2, 1)
      w:add_property { name = "ligand", on = "edge", default = 1, diffusion = s.of(0.5, 2, -1),
        rate = function(e) return -rate * e.ligand * e.facing.ligand end }
      w:add_property { name = "alarm", rate = function(c)
        return rate * (c.neighbours.ligand * c.contact_length / length - c.neighbours.alarm - c.alarm)
      end }
      w:add_law { name = "flinch", on = "edge",
        force = function(e) return force * e.cell.neighbours.alarm * e.facing.ligand end }
      w:property("stuff").diffusion = s.of(0.5, 2, -1)
    end,
  },
  {
    "noisy properties that drive constants",
    random = true,
    build = function(s, w)
      local rate, tension, k = s.of(2, 0, -1), s.of(0.5, 1, -2, 1), s.of(60, 0, -2, 1)
      w:add_property { name = "tonus", default = tension, drives = "tension", noise = 0.2 * tension * rate ^ 0.5,
        rate = function(c) return rate * (2 * tension - c.tonus) end }
      w:add_property { name = "firmness", default = k, drives = "k_contact", rate = function() return k * rate end }
    end,
  },
  {
    "a driven growth that turns to shrinking",
    grows = true,
    build = function(s, w)
      local rate = s.of(0.3, 0, -1)
      local function fading() return -10 * rate ^ 2 end
      w:add_property { name = "vigour", default = rate / 3, drives = "growth", rate = fading }
    end,
  },
  {
    "cells that feed on a field",
    build = function(s, w)
      local length, rate, tension = s.of(1, 1), s.of(2, 0, -1), s.of(0.5, 1, -2, 1)
      local function eaten(c) return rate * c.area * c.food end
      w:add_field {
        name = "food", diffusion = s.of(1, 2, -1), spacing = 0.3 * length, value = s.of(1, -2),
        source = function(c) return -eaten(c) end,
      }
      w:add_property { name = "eaten", divide = "share", rate = eaten }
      w:add_law { name = "tone", on = "cell", energy = function(c) return tension * c.eaten * c.perimeter end }
    end,
  },
  {
    "a buffer",
    build = function(s, w)
      local length, rate = s.of(1, 1), s.of(100, 0, -1)
      local free = w:add_field {
        name = "free", diffusion = s.of(1, 2, -1), spacing = 0.3 * length,
        value = function(_, y) return 2 + math.sin(1.5 * y / length) end,
      }
      w:add_field {
        name = "bound", diffusion = 0, spacing = 0.6 * length,
        reaction = function(q) return rate * (q.free - q.bound) end,
      }
      free:set_reaction(function(q) return rate * (q.bound - q.free) end)
    end,
  },
}
