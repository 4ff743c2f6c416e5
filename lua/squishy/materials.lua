-- Materials: sq.material, sq.shell and the presets.
local check = require "squishy.check"
local class = require "squishy.class"
local core = require "squishy.core"
local kinds = require "squishy.kinds"

local materials = {}

local ZERO, ONE = kinds.default(kinds.non_negative, 0), kinds.default(kinds.positive, 1)
local NEEDED = kinds.required(kinds.positive)

---The constants that every cell has.
---@type table<string, Kind>
materials.constants = {
  k_edge = NEEDED,
  k_bend = ZERO,
  k_area = ZERO,
  k_contact = kinds.positive,
  mass = ONE,
  thickness = kinds.positive,
  tension = ZERO,
  damping = ZERO,
}

local SHELL = { young = NEEDED, width = NEEDED, depth = ONE, density = ONE, bulk = ZERO }
for _, name in ipairs { "k_contact", "thickness", "tension", "damping" } do
  SHELL[name] = materials.constants[name]
end

---@class Material its options can be read back; one that is worked out for each cell reads as nil
---@field [string] number?

local properties = {} ---@type table<string, Property>
for _, options in ipairs { materials.constants, SHELL } do
  for name in pairs(options) do
    properties[name] = {
      get = function(material)
        return core.state(material).options[name]
      end,
    }
  end
end

class.define("material", {}, properties, function(material)
  local options, parts = core.state(material).options, {}
  for i, name in ipairs(check.names(options)) do
    parts[i] = ("%s = %g"):format(name, options[name])
  end
  return "material (" .. table.concat(parts, ", ") .. ")"
end)

---@param options table<string, number>
---@return Material
local function new(options)
  local material = core.material(options)
  core.state(material).options = options
  return material
end

---@class SharedConstants
---@field k_contact? number
---@field thickness? number
---@field tension? number
---@field damping? number

---@class MaterialOptions: SharedConstants
---@field k_edge number
---@field k_bend? number
---@field k_area? number
---@field mass? number of each vertex

---The model's constants, as given.
---@param options MaterialOptions
---@return Material
function materials.material(options)
  return new(check.options("sq.material", options, materials.constants))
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
  return new(check.options("sq.shell", options, SHELL))
end

-- A cell of radius 1 has a mass near 1. A unit force flattens a soft one, dents a medium one and
-- barely bends a stiff one.
materials.presets = check.strict({
  soft = materials.shell { young = 100, width = 0.15, bulk = 100, k_contact = 400 },
  medium = materials.shell { young = 1500, width = 0.15, bulk = 100 },
  stiff = materials.shell { young = 60000, width = 0.15, bulk = 1000, k_contact = 10000 },
}, "sq.materials")

return materials
