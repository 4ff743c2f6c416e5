-- The fluid's options, for the test of pairs. features.lua explains the form.
local function fluid(name, more)
  return {
    name,
    slot = "fluid",
    build = function(s, w)
      local o = { viscosity = s.of(2, 0, -1, 1), density = s.of(3, -2, 0, 1), spacing = s.of(0.3, 1) }
      o.force, o.gap = s.vector(0.5, 0, -1, -2, 1), s.of(1.5, 1)
      more(s, w, o)
      w:set_fluid(o)
    end,
  }
end

return {
  fluid("a shallow fluid", function(s, w) w:cell(2).inner_viscosity = s.of(5, 0, -1, 1) end),
  fluid("a creeping fluid", function(s, _, o)
    o.inertia, o.viscosity, o.force = false, s.of(20, 0, -1, 1), s.vector(60, 0, -1, -2, 1)
  end),
}
