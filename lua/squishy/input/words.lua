-- The words of headers: the names of columns that the readers know, and units.
local MAX_NAME = 200

local words = {}

---@param list string
---@return table<string, boolean>
local function set_of(list)
  local set = {}
  for word in list:gmatch "%S+" do
    set[word] = true
  end
  return set
end

-- The units that are taken from the end of a name, and others that mark a row of units.
local SUFFIXES = set_of [[s sec ms us µs min h m cm mm um µm μm nm px pixels
  deg degree degrees ° rad radian radians n pa -]]
local UNITS = set_of [[secs second seconds minutes hr hours μs micron microns metres meters in inch
  pixel degs º grad rev turns mrad mn kn µn μn nn pn kpa mpa g kg v mv hz % a.u.]]

local ROLES = {}
for role, names in pairs {
  t = "t time position_t",
  x = "x dx position_x",
  y = "y dy position_y",
  angle = "angle theta phi rotation θ Θ ϑ φ Φ ϕ",
  id = "id label cell cell_id object object_id roi outline contour track_id name frame slice",
} do
  for name in pairs(set_of(names)) do
    ROLES[name] = role
  end
end

---@param name string
---@return "t"|"x"|"y"|"angle"|"id"|nil
function words.role(name)
  return ROLES[name:gsub(" ", "_")]
end

---@param field string
---@return string name, string unit both as they are written
local function split(field)
  local text = field:sub(1, MAX_NAME):gsub("（", "("):gsub("）", ")"):gsub("%s+", " "):match "^ ?(.-) ?$"
  local name, unit = text:match "^(.-) ?[%(%[] ?(.-) ?[%)%]]$"
  if not name then
    name, unit = text:match "^(.-) ?[/_ ] ?([^/_ ]+)$"
    name = name and SUFFIXES[unit:lower()] and name or nil
  end
  return name or text, name and unit or ""
end

---A unit keeps its case, which tells MPa from mPa.
---@param field string
---@return string name in lower case
---@return string unit
function words.name_and_unit(field)
  local name, unit = split(field)
  return name:lower(), unit
end

---@param field string of a row of units
---@return string
function words.unit(field)
  local name, unit = split(field)
  return name == "" and unit or field:sub(1, MAX_NAME):match "^%s*(.-)%s*$"
end

---Whether a field is a known unit, or anything in brackets.
---@param field string
---@return boolean
function words.is_unit(field)
  local name, unit = words.name_and_unit(field)
  return SUFFIXES[name] or UNITS[name] or name == "\176" or name == "" and unit ~= ""
end

---@param unit string
---@return "deg"|"rad"|nil
function words.angle_unit(unit)
  return (unit == "°" or unit == "º" or unit == "\176") and "deg"
    or unit:lower():match "^deg"
    or unit:lower():match "^rad"
end

---How many of the fields name a time, a place or an angle.
---@param fields string[]
---@return integer
function words.count_known(fields)
  local count = 0
  for _, field in ipairs(fields) do
    local role = words.role((words.name_and_unit(field)))
    count = count + (role and role ~= "id" and 1 or 0)
  end
  return count
end

return words
