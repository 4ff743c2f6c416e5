-- The names and units of a table's columns, from the lines above its body.
local check = require "squishy.base.check"
local text = require "squishy.input.text"
local words = require "squishy.input.words"

---@class Naming a line that may be the header
---@field line Line
---@field fields string[] one for each column
---@field known integer how many of them the readers know
---@field loose boolean they are separated otherwise than the body's
---@field firm boolean it is neither that nor a comment

---@class Header
---@field names string[]
---@field units string[]
---@field positions table<string, integer> by name, from every row of names
---@field naming? Naming
---@field unused Line[] titles and comments

---A line's fields under a separator. Under a space, a unit in brackets is a field of its own.
---@param line Line
---@param separator string
---@param layout TableLayout
---@return string[]
local function fields_of(line, separator, layout)
  local all = text.split((line.text:gsub("^%s*[Cc]olumns%s*:", "")), separator)
  local fields, margin = {}, separator == layout.separator and layout.margin or 0
  for k = margin + 1, #all do
    local joins = separator == " " and #all > layout.least and fields[1] and all[k]:find "^[%(%[]"
    if joins and #fields[#fields] < 200 then
      fields[#fields] = fields[#fields] .. " " .. all[k]
    else
      fields[#fields + 1] = all[k]
    end
  end
  return fields
end

---@param line Line
---@param layout TableLayout
---@return Naming?
local function as_names(line, layout)
  local function under(separator)
    local fields, loose = fields_of(line, separator, layout), separator ~= layout.separator
    local known, firm = words.count_known(fields), not loose and not line.comment
    if firm and known >= 2 and line.count - layout.margin >= layout.least then
      for k = #fields + 1, layout.least do
        fields[k] = "" -- the last columns have no names
      end
    end
    local next_to_body = line == layout.headings[#layout.headings] and line.numbers == 0
    local most = (known >= 2 or firm and next_to_body) and layout.most
      or firm and layout.widest
      or layout.least
    local all_words = #fields > 1 and text.count_numbers(fields) == 0
    return #fields >= layout.least
      and #fields <= most
      and (not loose or known >= 2 or line.comment and all_words)
      and { line = line, fields = fields, known = known, loose = loose, firm = firm }
  end
  local naming = under(layout.separator)
  for _, separator in ipairs(text.SEPARATORS) do
    naming = naming or separator ~= layout.separator and under(separator)
  end
  return naming or nil
end

---@param fields string[]
---@return integer units, integer others that are not empty
local function count_units(fields)
  local units, others = 0, 0
  for _, field in ipairs(fields) do
    if words.is_unit(field) then
      units = units + 1
    elseif field:find "%S" then
      others = others + 1
    end
  end
  return units, others
end

---A line's fields, if they are the units of the columns that `naming` names. Those at the end may be
---left out.
---@param line Line
---@param naming Naming
---@param layout TableLayout
---@return string[]?
local function as_units(line, naming, layout)
  if naming.loose and naming.known == 0 and not line.comment then
    return nil
  end
  for i = 0, #text.SEPARATORS do
    local separator = text.SEPARATORS[i] or layout.separator
    local all = text.split(line.text, separator)
    local fields = table.move(all, i == 0 and layout.margin + 1 or 1, #all, 1, {})
    local units, others = count_units(fields)
    local may_be_rare = i == 0 and not line.comment and naming.known >= (naming.firm and 1 or 2)
    if units > 0 and (others == 0 or may_be_rare and words.count_known(fields) == 0) then
      if #fields == #naming.fields or #fields < #naming.fields and separator ~= " " and i == 0 then
        return fields
      elseif others == 0 and naming.known > 0 then
        layout.source:fail(
          line.row,
          nil,
          "the row has %d units, but row %d has %d names; write - for a column that has none",
          #fields,
          naming.line.row,
          #naming.fields
        )
      end
    end
  end
end

---Of two lines that may be the header, whether it is the later.
---@param later Naming
---@param earlier Naming
---@return boolean
local function outranks(later, earlier)
  if later.firm or earlier.firm then
    return later.firm or earlier.known == 0 and later.known >= 2
  end
  return later.known > earlier.known
    or later.known == earlier.known and (earlier.loose or not later.loose)
end

---Raises if a line among the headings is a row of the body that has gone wrong.
---@param layout TableLayout
---@param i integer
---@param naming? Naming the header so far
local function refuse_broken_row(layout, i, naming)
  local line, margin = layout.headings[i], layout.margin
  local fields = line.fields
  if line.comment or line.numbers == 0 or #fields - margin ~= layout.least then
    return
  end
  local follows = naming and naming.firm and naming.line == layout.headings[i - 1]
  local suspect = follows or i == #layout.headings or tonumber(fields[margin + 1])
  local after_names = follows and layout.headings[i - 1].numbers == 0
  if after_names or suspect and 2 * line.numbers >= layout.least then
    for column = margin + 1, #fields do
      if not text.number_in(fields[column]) then
        local fault = text.fault(fields[column])
        layout.source:fail(line.row, column, "%s; if the line is a title, start it with #", fault)
      end
    end
  end
end

---How many names a line has, if the readers know them all and the body has another count of columns.
---@param line Line
---@param layout TableLayout
---@return integer?
local function count_if_all_known(line, layout)
  for _, separator in ipairs(text.SEPARATORS) do
    local fields = fields_of(line, separator, layout)
    if #fields > 1 and #fields ~= layout.least and words.count_known(fields) == #fields then
      return #fields
    end
  end
end

---Raises if a line that was passed over is a header with too few or too many names.
---@param layout TableLayout
---@param header Header
local function refuse_misfit(layout, header)
  local naming, last = header.naming, nil
  for _, line in ipairs(header.unused) do
    last = not line.comment and line or last
  end
  for _, line in ipairs(header.unused) do
    local count = #line.fields - layout.margin
    local misfit = line == last
      and line.numbers == 0
      and (not naming or naming.line.row < line.row)
      and (count > 1 and math.abs(count - layout.least) <= 1 or layout.margin > 0 and count > 0)
    local known = not (naming and naming.known > 0) and count_if_all_known(line, layout)
    if misfit or known then
      count = known or count
      layout.source:fail(
        layout.first,
        math.min(count, layout.least) + layout.margin + 1,
        "the row has %d numbers, but row %d has %d names; fill in what is missing%s",
        layout.least,
        line.row,
        count,
        line.comment and "" or ", or start a title with #"
      )
    end
  end
end

---@param header Header
---@param naming Naming
local function take_names(header, naming)
  local before = header.naming
  if not (before and before.firm and naming.firm and #before.fields == #naming.fields) then
    header.positions, header.units = {}, {}
    header.unused[#header.unused + 1] = before and before.line
  end
  local units_above = before and before.firm and select(2, count_units(before.fields)) == 0
  header.naming, header.names = naming, {}
  for k = #naming.fields, 1, -1 do
    local name, unit = words.name_and_unit(naming.fields[k])
    if unit == "" and before and units_above and #before.fields == #naming.fields then
      unit = words.unit(before.fields[k])
    end
    header.names[k], header.units[k] = name, unit ~= "" and unit or header.units[k] or ""
    header.positions[name] = name ~= "" and k or nil
  end
end

---@param layout TableLayout
---@param header Header
---@param line Line
---@param fields string[]
local function take_units(layout, header, line, fields)
  for k, field in ipairs(fields) do
    local unit, before = words.unit(field), header.units[k]
    if unit ~= "" and (unit ~= "-" or before == "") then
      local agree = (words.angle_unit(before) or before) == (words.angle_unit(unit) or unit)
      if before ~= "" and not agree then
        local doubt = "column %d is in %s and in %s; the second is taken"
        layout.source:warn(line.row, doubt, k + layout.margin, check.quote(before), check.quote(unit))
      end
      header.units[k] = unit
    end
  end
end

---@param layout TableLayout
---@param line Line
local function warn_of_names_in_margin(layout, line)
  local names = text.trimmed(table.concat(line.fields, " ", 1, layout.margin))
  if names ~= "" then
    layout.source:warn(line.row, "there is nothing under %s, which is left out", check.quote(names))
  end
end

---@param layout TableLayout
---@return Header
return function(layout)
  local header = { names = {}, units = {}, positions = {}, unused = {} } ---@type Header
  for i, line in ipairs(layout.headings) do
    if not (layout.numbered and i == #layout.headings) then
      refuse_broken_row(layout, i, header.naming)
    end
    local units = header.naming and as_units(line, header.naming, layout)
    local naming = not units and as_names(line, layout)
    if units then
      take_units(layout, header, line, units)
    elseif naming and (not header.naming or outranks(naming, header.naming)) then
      take_names(header, naming)
    else
      header.unused[#header.unused + 1] = line
    end
  end
  refuse_misfit(layout, header)
  if header.naming and header.naming.firm then
    warn_of_names_in_margin(layout, header.naming.line)
  end
  return header
end
