-- Materials: sq.material, sq.shell, sq.droplet, sq.tissue and the presets.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local habits = require "squishy.model.habits"
local kinds = require "squishy.base.kinds"
local quantities = require "squishy.model.quantities"

local materials = {}

local ZERO, ONE = kinds.default(kinds.non_negative, 0), kinds.default(kinds.positive, 1)
local NEEDED = kinds.required(kinds.positive)

local PLAIN = { k_edge = NEEDED }
local SHELL = { young = NEEDED, width = NEEDED, depth = ONE, density = ONE, bulk = ZERO }
local DROPLET = { tension = NEEDED, bulk = kinds.positive, density = ONE }
local TISSUE = { k_area = NEEDED, shape_index = kinds.non_negative, adhesion = kinds.non_negative, density = ONE }
PLAIN.remesh, SHELL.remesh, TISSUE.remesh = habits.kinds.remesh, habits.kinds.remesh, habits.kinds.remesh
for name, kind in pairs(habits.kinds) do
  DROPLET[name] = kind
end
for name, q in pairs(quantities) do
  -- A constant that cannot have its initial value is worked out for each cell, unless it is given.
  local kind = q.kind.accept(q.initial) and kinds.default(q.kind, q.initial) or q.kind
  for maker, options in pairs { material = PLAIN, shell = SHELL, droplet = DROPLET, tissue = TISSUE } do
    options[name] = options[name] or q.option_of[maker] and kind or nil
  end
end

---@class Material its options can be read back; one that is worked out for each cell reads as nil
---@field [string] number?
local MaterialComputes = class.calls("material", "computes")

local properties = {} ---@type table<string, Property>
for _, options in ipairs { PLAIN, SHELL, DROPLET, TISSUE } do
  for name in pairs(options) do
    properties[name] = {
      get = function(material)
        local value = core.state(material).options[name]
        return type(value) == "table" and { table.unpack(value) } or value
      end,
    }
  end
end

class.define("material", properties, function(material)
  local options, parts = core.state(material).options, {}
  for _, name in ipairs(check.names(options)) do
    local value = options[name]
    local text = type(value) == "number" and ("%g"):format(value) or check.show(value)
    parts[#parts + 1] = (value ~= 0 or name == "coalesce_after") and name .. " = " .. text or nil
  end
  return "material (" .. table.concat(parts, ", ") .. ")"
end)

---@param what string
---@param given any
---@param allowed table<string, Kind>
---@return Material
local function new(what, given, allowed)
  local options = check.options(what, given, allowed)
  if allowed == TISSUE and options.k_perimeter == 0 and options.tension == 0 then
    check.fail("%s: give a 'k_perimeter' or a 'tension' above 0, or nothing holds the cell's shape", what)
  elseif allowed == TISSUE and options.k_perimeter > 0 and not options.shape_index then
    check.fail("%s: 'k_perimeter' needs a 'shape_index', the rest perimeter over the root of the rest area", what)
  end
  local material = core.material(options, habits.flatten(options))
  core.state(material).options, core.state(material).allowed = options, allowed
  return material
end

---A material like this one, with some options changed.
---@param changes SharedConstants|table<string, number>
---@return Material
function MaterialComputes:with(changes)
  local own, options = core.state(check.value("material:with", "self", self, kinds.material)), {}
  for _, part in ipairs { own.options, check.value("material:with", "changes", changes, kinds.table) } do
    for name, value in next, part do
      options[name] = value
    end
  end
  return new("material:with", options, own.allowed)
end

---@class SharedConstants
---@field k_contact? number
---@field thickness? number
---@field tension? number
---@field damping? number
---@field contact_damping? number a force for each length of contact and speed of approach
---@field contact_drag? number the same for the speed of sliding
---@field friction? number
---@field adhesion? number an energy for each length of contact
---@field motility? number the speed at which it crawls
---@field persistence? number the time for which it keeps its heading; 0 is for ever
---@field plasticity? number the rate at which its rest shape yields
---@field growth? number the rate at which its rest area grows
---@field inner_viscosity? number of the fluid within it; by default, that of the fluid around it
---@field remesh? number[] {shortest, longest}: the lengths between which its edges are kept

---@class MaterialOptions: SharedConstants
---@field k_edge number
---@field k_bend? number
---@field k_area? number
---@field mass? number of each vertex

---The model's constants, as given.
---@param options MaterialOptions
---@return Material
function materials.material(options)
  return new("sq.material", options, PLAIN)
end

---@class ShellOptions: SharedConstants
---@field young number
---@field width number
---@field depth? number
---@field density? number
---@field bulk? number

---An elastic shell around a fluid. Each cell's constants follow from its edge length and area.
---@param options ShellOptions
---@return Material
function materials.shell(options)
  return new("sq.shell", options, SHELL)
end

---@class DropletOptions: SharedConstants
---@field tension number
---@field bulk? number
---@field density? number
---@field coalesce_after? number the time for which two such drops touch before they merge
---@field pinch_off? boolean whether it splits where a neck closes

---A liquid drop: a surface tension around a fluid, with no rest shape.
---@param options DropletOptions
---@return Material
function materials.droplet(options)
  return new("sq.droplet", options, DROPLET)
end

---@class TissueOptions: SharedConstants
---@field k_area number
---@field k_perimeter? number
---@field shape_index? number
---@field density? number

---A cell of an epithelium, with the vertex model's energy. Its `tension` is that of a junction.
---@param options TissueOptions
---@return Material
function materials.tissue(options)
  return new("sq.tissue", options, TISSUE)
end

-- A cell of radius 1 has a mass near 1. A unit force flattens a soft one, dents a medium one and
-- barely bends a stiff one.
materials.presets = check.strict({
  soft = materials.shell { young = 100, width = 0.15, bulk = 100, k_contact = 400 },
  medium = materials.shell { young = 1500, width = 0.15, bulk = 100 },
  stiff = materials.shell { young = 60000, width = 0.15, bulk = 1000, k_contact = 10000 },
}, "sq.materials")

return materials
