-- The columns of a measured wall path: which is which, and whether time runs forward.
local Sheet = require "squishy.input.sheet"
local Source = require "squishy.input.source"
local check = require "squishy.base.check"
local find_layout = require "squishy.input.layout"
local kinds = require "squishy.base.kinds"
local text = require "squishy.input.text"
local words = require "squishy.input.words"

local WHAT = "sq.motion.from_file"
local ROLES = { "t", "x", "y", "angle" }
local LISTED_NAMES = 12

local OPTIONS = {
  t = Sheet.COLUMN,
  x = Sheet.COLUMN_OR_NONE,
  y = Sheet.COLUMN_OR_NONE,
  angle = Sheet.COLUMN_OR_NONE,
  decimal = Sheet.DECIMAL,
  header = kinds.boolean,
}
local REMEDY =
  'name the columns t, x, y and angle, or say which they are, as in { t = "time", y = 3 }'

---@alias Roles table<string, integer> the position of t, x, y and angle

---@param name string
---@return string?
local function role_of(name)
  local role = words.role(name)
  return role ~= "id" and role or nil
end

---Warns of the named columns that are not in `at`, if `matters` says so.
---@param sheet Sheet
---@param at Roles
---@param matters fun(name: string, k: integer): any
---@param remedy string
local function warn_of_unused(sheet, at, matters, remedy)
  local used, names = {}, {}
  for _, k in pairs(at) do
    used[k] = true
  end
  for k, name in ipairs(sheet.header.names) do
    if name ~= "" and not used[k] and matters(name, k) and #names <= LISTED_NAMES then
      names[#names + 1] = #names < LISTED_NAMES and check.quote(name) or "..."
    end
  end
  if names[1] then
    sheet.source:warn(nil, "the path does not use %s; %s", table.concat(names, ", "), remedy)
  end
end

---@param sheet Sheet
---@param o table<string, any>
---@return Roles
local function as_given(sheet, o)
  local at, positions = {}, sheet.header.positions
  for _, role in ipairs(ROLES) do
    at[role] = o[role] and sheet:find(o[role]) or nil
  end
  at.t = at.t or positions.t or positions.time or 1
  warn_of_unused(sheet, at, function(name)
    local role = role_of(name)
    return role and not at[role] and o[role] == nil
  end, "give each in the options, as a column or as false")
  return at
end

---@param sheet Sheet
---@return Roles
local function in_order(sheet)
  local at, header = {}, sheet.header
  local index = sheet.layout.numbered and header.names[1] == "" and 1 or 0 -- pandas writes one
  if #sheet.columns - index > #ROLES then
    sheet.source:fail(nil, nil, "it has %d columns and no header; %s", #sheet.columns, REMEDY)
  end
  for k = 1, #sheet.columns - index do
    at[ROLES[k]] = k + index
  end
  local doubt = not sheet.layout.numbered and header.naming and header.naming.line
  for _, line in ipairs(header.unused) do
    local found = text.split((line.text:gsub("[,;|:]", " ")), " ")
    doubt = words.count_known(found) >= 2 and line or doubt
  end
  if doubt then
    sheet.source:warn(
      doubt.row,
      "%s is not taken as a header, so the columns are %s; if they are not, %s",
      check.show(text.trimmed(doubt.text)),
      table.concat(ROLES, ", ", 1, #sheet.columns - index),
      REMEDY
    )
  end
  return at
end

---Whether the header may as well be a title, and says nothing against the usual order.
---@param sheet Sheet
---@param at Roles
---@return boolean
local function says_nothing(sheet, at)
  local naming = sheet.header.naming
  if not naming or sheet.layout.numbered then
    return true
  end
  local only_first = naming.known == 1 and select(2, next(at)) == 1
  return not naming.firm and naming.known == 0 or naming.loose and only_first
end

---@param name string
---@return boolean
local function suggests_angle(name)
  return name:find "ang" ~= nil or name:find "rot" ~= nil
end

---@param sheet Sheet
---@return Roles
local function as_named(sheet)
  local at, unknown, names = {}, nil, sheet.header.names
  for k, name in ipairs(names) do
    local role = role_of(name)
    if at[role] then
      sheet:fail(k, nil, "column %d is %s already; %s", at[role], role, REMEDY)
    elseif role then
      at[role] = k
    elseif name ~= "" and not sheet.as_text[k] and (not unknown or suggests_angle(name)) then
      unknown = k
    end
  end
  if says_nothing(sheet, at) then
    return in_order(sheet)
  elseif unknown and (not (at.t and at.x and at.y) or suggests_angle(names[unknown])) then
    sheet:fail(unknown, nil, "it is not clear what %s is; %s", check.quote(names[unknown]), REMEDY)
  end
  warn_of_unused(sheet, at, function()
    return true
  end, 'if that is right, say which columns it does use, as in { x = "x", y = "y" }')
  return at
end

---@param sheet Sheet
---@param k integer
---@return number[]
local function rising(sheet, k)
  local times = sheet:numbers(k)
  for i = 2, #times do
    if times[i] <= times[i - 1] then
      local trouble = "the time %.9g is not later than the %.9g of row %d"
      sheet:fail(k, i, trouble, times[i], times[i - 1], sheet.rows[i - 1])
    end
  end
  return times
end

---@param sheet Sheet
---@param k integer
---@return number[]
local function in_radians(sheet, k)
  local angles, unit = sheet:numbers(k), sheet.header.units[k] or ""
  if words.angle_unit(unit) == "deg" then
    local radians = {}
    for i, degrees in ipairs(angles) do
      radians[i] = math.rad(degrees)
    end
    return radians
  elseif unit ~= "" and unit ~= "-" and not words.angle_unit(unit) then
    sheet:fail(k, nil, "the angle is in %s; give it in rad or deg", check.quote(unit))
  end
  for _, line in ipairs(unit == "" and sheet.layout.headings or {}) do
    if line.text:lower():find "%f[%a]deg" or line.text:find("°", 1, true) then
      local doubt = "the line speaks of degrees, but column %d has no unit and is taken as "
      sheet.source:warn(line.row, doubt .. 'radians; head it "angle (deg)" or "angle (rad)"', k)
      break
    end
  end
  return angles
end

---@param path any
---@param options any
---@return number[] times, number[]? x, number[]? y, number[]? angle
return function(path, options)
  local o = check.options(WHAT, options, OPTIONS)
  local sheet = Sheet.read(find_layout(Source.open(WHAT, path), o))
  local at = (o.t or o.x or o.y or o.angle) and as_given(sheet, o) or as_named(sheet)
  for _, role in ipairs(ROLES) do
    at[role] = o[role] ~= false and at[role] or nil
  end
  local x_unit, y_unit = sheet.header.units[at.x] or "", sheet.header.units[at.y] or ""
  if not at.t or not (at.x or at.y or at.angle) then
    sheet.source:fail(nil, nil, "a path needs a time, and an x, a y or an angle; %s", REMEDY)
  elseif x_unit ~= "" and y_unit ~= "" and x_unit:lower() ~= y_unit:lower() then
    sheet:fail(at.y, nil, "x is in %s and y in %s; give both one unit", x_unit, y_unit)
  end
  return rising(sheet, at.t),
    at.x and sheet:numbers(at.x),
    at.y and sheet:numbers(at.y),
    at.angle and in_radians(sheet, at.angle)
end
