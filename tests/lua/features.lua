-- Every feature, as it joins the small scene of combined.lua. The test of pairs draws from this list.
--
--   covers     the engine's terms, fixes and constants that it turns on. Each must be named somewhere
--   slot       features of one slot take each other's place, so they are never drawn together
--   world      changes the options of sq.world
--   material   changes those of the material of cell i
--   build      adds to the world, once
--   leg        is called before each of the two halves of the run, also in a copy loaded between them
--   midway     changes the world between the halves
--   inexact    its steps are solved to a tolerance, by iterations that may differ in a mirror
--   random     it draws noise, which no mirror maps;  grows: it changes the mass
--
-- `s` is the scene. s.of(value, l, t, m) gives a value of those dimensions in the scene's units, and
-- s.at, s.vector, s.turn and s.vertex take a place, a vector, a sense and an index through its mirror.
local sq = require "squishy"

local m = sq.math

local function constant(name, value, l, t, mass, more)
  local feature = more or {}
  feature[1], feature.covers = name, name .. " " .. (feature.covers or "")
  function feature.material(s, o, i) o[name] = s.of(value * (0.7 + 0.1 * i), l, t, mass) end
  return feature
end

local function post(s, w)
  return w:wall "post" or w:add_wall { name = "post", center = s.at(2.1, 2.1), radius = s.of(0.43, 1) }
end

local function drop(s, o)
  o.young, o.width, o.plasticity, o.tension, o.k_contact = nil, nil, nil, s.of(1, 1, -2, 1), s.of(100, 0, -2, 1)
end

local function fluid(s, w, more)
  local o = { viscosity = s.of(2, 0, -1, 1), density = s.of(3, -2, 0, 1), spacing = s.of(0.3, 1) }
  o.force = s.vector(0.5, 0, -1, -2, 1)
  for name, value in pairs(more) do
    o[name] = value
  end
  w:set_fluid(o)
end

local function law(name, covers, make)
  return {
    name,
    covers = covers,
    build = function(s, w)
      local definition = make(s, s.of(1, 2, -2, 1), s.of(1, 1))
      definition.name = name:gsub(" ", "_")
      w:add_law(definition)
    end,
  }
end

return {
  { "plain shells", covers = "shape contact fold k_edge k_bend k_area k_contact mass thickness" },
  { "rough contact", world = function(_, o) o.contact = "rough" end },
  { "gravity", world = function(s, o) o.gravity = s.vector(0.1, -0.5, 1, -2) end },
  { "no drag", world = function(_, o) o.drag = 0 end },
  {
    "overdamped",
    slot = "method",
    build = function(_, w)
      w.integrator.method, w.drag = "overdamped", 40 * w.drag
    end,
  },
  { "implicit", slot = "method", inexact = true, build = function(_, w) w.integrator.method = "implicit" end },
  {
    "langevin",
    slot = "method",
    covers = "noise",
    random = true,
    build = function(s, w)
      w.integrator.method, w.integrator.temperature = "langevin", s.of(0.01, 2, -2, 1)
    end,
  },
  constant("damping", 2, 0, -1, 0),
  constant("friction", 0.5, 0, 0, 0),
  constant("adhesion", 0.3, 1, -2, 1),
  constant("contact_damping", 0.5, -1, -1, 1, { covers = "dashpot" }),
  constant("contact_drag", 0.3, -1, -1, 1),
  constant("growth", 0.1, 0, -1, 0, { grows = true }),
  constant("motility", 1, 1, -1, 0, { covers = "crawling" }),
  {
    "persistence",
    covers = "persistence headings",
    random = true,
    material = function(s, o) o.motility, o.persistence = s.of(1, 1, -1), s.of(0.5, 0, 1) end,
  },
  {
    "plasticity",
    covers = "plasticity",
    material = function(s, o) o.plasticity = o.young and s.of(3, 0, -1) end,
  },
  {
    "drops",
    covers = "tension",
    material = function(s, o, i)
      if i % 2 == 1 then drop(s, o) end
    end,
  },
  {
    "remeshing",
    covers = "remeshing",
    material = function(s, o) o.remesh = { s.of(0.21, 1), s.of(0.33, 1) } end,
  },
  {
    "coalescence",
    material = function(s, o, i)
      if i == 3 or i == 6 then
        drop(s, o)
        o.coalesce_after, o.pinch_off, o.thickness = 0, true, s.of(0.42, 1)
      end
    end,
    midway = function(_, w) -- unless they have done that by themselves
      if w:cell(3) and w:cell(6) then pcall(w:cell(3).merge, w:cell(3), w:cell(6)) end
    end,
  },
  {
    "division",
    midway = function(s, w)
      local new = w:cell(1):divide { axis = s.vector(1, 0.3) }
      new.heading = w:cell(1).heading
    end,
  },
  {
    "a nucleus",
    covers = "hosts_fluid",
    build = function(s, w)
      w:add_cell {
        shape = s.outline(1.15, 1, 0.36, 10),
        inside = w:cell(1),
        material = sq.droplet { tension = s.of(1, 1, -2, 1), density = s.of(2, -2, 0, 1), thickness = s.of(0.08, 1) },
      }
    end,
  },
  {
    "a fibre",
    build = function(s, w)
      local fiber = w:add_fiber {
        points = { s.at(-0.3, 1.85), s.at(0.02, 2.1), s.at(0.3, 2.33) },
        material = s.shell,
        velocity = s.vector(0.5, 0, 1, -1),
      }
      fiber.heading = math.pi / 2
    end,
  },
  {
    "a rough and sticky post",
    covers = "wall",
    build = function(s, w) post(s, w).friction, post(s, w).adhesion = 0.5, s.of(0.3, 1, -2, 1) end,
  },
  {
    "a moving wall",
    build = function(s, w)
      local v = s.vector(0.1037, 0.05, 1, -1) -- so that no step ends with it right on a point of a grid
      post(s, w):set_velocity(v[1], v[2], s.turn(s.of(1, 0, -1)))
    end,
  },
  {
    "a loaded wall",
    slot = "second hole",
    build = function(s, w)
      local fin = w:add_wall { points = { s.at(3.913, 1.807), s.at(4.511, 1.823), s.at(4.523, 2.391) }, friction = 0.3 }
      fin:set_load { force = s.vector(1, 2, 1, -2, 1), torque = 0, mass = s.of(2, 0, 0, 1) }
    end,
  },
  {
    "a floor and a lid",
    world = function(_, o) o.periodic = "x" end,
    build = function(_, w) w:enclose() end,
  },
  {
    "a group",
    build = function(s, w) w:group({ w:cell(5) }):set_velocity(table.unpack(s.vector(0.1, -0.05, 1, -1))) end,
  },
  { "a pin", covers = "pins", build = function(s, w) w:cell(2):pin(s.vertex(w:cell(2), 3)) end },
  {
    "outside forces",
    build = function(s, w) w:cell(1):set_force(table.unpack(s.vector(2, 1, 1, -2, 1))) end,
  },
  {
    "bonds",
    covers = "bond breaking",
    build = function(s, w)
      for i, breaks_at in ipairs { 0.3, 100, 100 } do
        local a, b = w:cell(i), w:cell(i % 3 + 1)
        w:add_bond {
          a = { a, s.vertex(a, 2) },
          b = { b, s.vertex(b, 7) },
          k = s.of(8, 0, -2, 1),
          damping = s.of(0.05, 0, -1, 1),
          breaks_at = s.of(breaks_at, 1, -2, 1),
        }
      end
    end,
  },
  {
    "an anchor",
    build = function(s, w)
      local a = { w:cell(4), s.vertex(w:cell(4), 4) }
      w:add_bond { a = a, b = s.at(1, 4), k = s.of(5, 0, -2, 1), length = s.of(0.2, 1), damping = s.of(0.05, 0, -1, 1) }
    end,
  },
  {
    "a deforming box",
    covers = "deform",
    leg = function(s, w)
      local _, height, shear = w:box()
      local rate = s.of(0.1, 0, -1)
      w:deform(function(time)
        return nil, not s.holds_pressure and height * (1 - 0.2 * rate * time) or nil, shear + s.turn(rate * time)
      end, { finish = w.time + s.leg })
    end,
  },
  {
    "a held pressure",
    covers = "barostat piston",
    world = function(s) s.holds_pressure = true end,
    build = function(s, w) w:set_pressure { pressure = s.of(2, 0, -2, 1) } end,
  },
  { "a flow", covers = "flow", build = function(s, w) w:set_flow { velocity = s.vector(0.6, 0, 1, -1) } end },
  {
    "a fluid",
    slot = "fluid",
    covers = "fluid immersed inner_viscosity",
    build = function(s, w)
      fluid(s, w, {})
      w:cell(2).inner_viscosity = s.of(5, 0, -1, 1)
    end,
  },
  {
    "an uncoupled fluid",
    slot = "fluid",
    build = function(s, w)
      post(s, w)
      fluid(s, w, { coupled = false })
    end,
  },
  {
    "a field",
    covers = "fields",
    build = function(s, w)
      local length = s.of(1, 1)
      w:add_field {
        name = "dye",
        diffusion = s.of(1, 2, -1),
        spacing = 0.3 * length,
        value = function(_, y) return 2 + math.sin(1.5 * y / length) end,
      }
      local pull = s.of(1, 2, -2, 1)
      w:add_law { name = "taxis", on = "cell", force = function(c) return pull * c.dye_dx, pull * c.dye_dy end }
    end,
  },
  {
    "a rate that stiffens",
    covers = "rates",
    build = function(s, w)
      local speed, tension = s.of(3, 0, -1), s.of(0.5, 1, -2, 1)
      w:add_property { name = "myosin", on = "edge", rate = function(e) return speed * (e.ny ^ 2 - e.myosin) end }
      w:add_law { name = "cortex", on = "edge", energy = function(e) return tension * e.myosin * e.length end }
    end,
  },
  {
    "single edges' constants",
    build = function(s, w)
      w:cell(2):set("tension", s.of(1, 1, -2, 1), s.edge(w:cell(2), 4))
      w:cell(4):set("k_bend", 0, s.vertex(w:cell(4), 5))
    end,
  },
  law("an area law", "energy_laws", function(_, energy)
    return {
      on = "cell",
      replace = true,
      energy = function(c) return 40 * energy * m.where(c.area, (c.area / c.rest_area - 1) ^ 2, 0) end,
    }
  end),
  law("a contact law", "", function(_, _, length)
    return { on = "contact", replace = true, energy = function(c) return 2 * c.k * c.overlap ^ 3 / length end }
  end),
  law("a pair law", "", function(_, energy, length)
    return {
      on = "pair",
      range = 3 * length,
      energy = function(q) return -energy * (1 - (q.distance / (3 * length)) ^ 2) ^ 2 end,
    }
  end),
  law("a law of time", "touching", function(s, energy, length)
    local rate = s.of(5, 0, -1)
    return {
      on = "edge",
      energy = function(e)
        return 0.2 * energy * e.length / length * (1 + m.sin(rate * e.time)) * (1 + 0.1 * e.touching)
      end,
    }
  end),
  law("a force law", "force_laws", function(s, energy, length)
    local brake = s.of(0.2, 0, -1, 1)
    return { on = "cell", force = function(c) return -brake * c.vx, energy / length end }
  end),
}
