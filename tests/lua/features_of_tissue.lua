-- Outlines whose vertices slide, for the test of pairs: see features.lua.
local function liquid(s, o)
  o.young, o.width, o.plasticity, o.k_contact = nil, nil, nil, s.of(100, 0, -2, 1)
  o.tension = s.of(1, 1, -2, 1)
end

return {
  {
    "tissue cells",
    covers = "k_perimeter shape_index edge_adhesion cortex spacing hydrostatic stilling sliding holds",
    material = function(s, o, i)
      if i > 2 then return end
      liquid(s, o)
      o.k_area, o.k_perimeter, o.shape_index = s.of(10, -2, -2, 1), s.of(0.5, 0, -2, 1), 3.3
      o.adhesion = s.of(1, 1, -2, 1)
    end,
    midway = function(s, w)
      for _, junction in ipairs(w:junctions()) do
        local own = junction.a.id == 2 or junction.b.id == 2
        if own then pcall(function() junction.tension = s.of(0.5, 1, -2, 1) end) end -- refused beside shells and laws
      end
    end,
  },
  {
    "drops that adhere",
    covers = "wetting",
    material = function(s, o, i)
      if i ~= 2 and i ~= 3 then return end
      liquid(s, o)
      o.adhesion = s.of(0.8, 1, -2, 1)
    end,
  },
  {
    "a drop whose tension varies",
    material = function(s, o, i)
      if i == 5 then liquid(s, o) end
    end,
    build = function(s, w)
      for k = 2, w:property "tonus" and 0 or 6 do -- that property drives the tension already
        w:cell(5):set("tension", s.of(1.6, 1, -2, 1), s.edge(w:cell(5), k))
      end
    end,
  },
}
