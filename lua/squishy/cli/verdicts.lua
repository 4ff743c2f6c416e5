-- Judges the runs of `squishy check`: whether a refinement moved a result by more than the seeds do.
local array = require "squishy.base.array"
local check = require "squishy.base.check"
local csv = require "squishy.base.csv"

local verdicts = {}

-- A fourth sample lies within this many standard deviations of the mean of three, 19 times in 20:
-- Student's t for two degrees of freedom, times sqrt(1 + 1/3).
local PREDICTION = 4.303 * math.sqrt(4 / 3)

---@alias Verdict "converged"|"within scatter"|"refine"|"skipped"|"failed"

---@class Trial one run of a check
---@field name string a refinement's, or "seed=2"
---@field folder string
---@field refinement? RefinementName
---@field seed? integer
---@field pid? integer while it runs
---@field results? table<string, any> once it has ended well
---@field skipped? string why
---@field failed? string why

---@class Finding what one refinement did to one result
---@field trial Trial
---@field verdict Verdict
---@field value? any
---@field change? number

---@class Assessment of one result
---@field name string
---@field value? any in the scenario as it is
---@field by_seed any[] its value in each sample
---@field size? number that a change is measured against
---@field scatter? number the standard deviation between seeds
---@field varies boolean between seeds
---@field findings Finding[]

---@param values any[]
---@param count integer
---@return number? mean, number? deviation nil unless all are numbers
local function statistics(values, count)
  local shift, squares = 0, 0
  for i = 1, count do
    if type(values[i]) ~= "number" then
      return nil
    end
    shift = shift + (values[i] + 0.0 - values[1]) / count -- so that equal values have no scatter at all
  end
  for i = 1, count do
    squares = squares + (values[i] + 0.0 - values[1] - shift) ^ 2
  end
  return values[1] + shift, math.sqrt(squares / (count - 1))
end

---@param value any
---@param original any
---@return number?
local function difference(value, original)
  return type(value) == "number" and type(original) == "number" and value + 0.0 - original or nil
end

---@param trial Trial
---@param name string
---@param place? integer in an array
---@return any value nil if it is missing
local function value_of(trial, name, place)
  local value = (trial.results or {})[name]
  if type(value) == "table" then
    value = value.values[place]
  end
  if value == value then
    return value
  end
end

---An array is judged by the element that a refinement moved most, against the largest element.
---@param name string
---@param original Trial
---@param refined Trial[]
---@return string label, integer? place, number? size
local function choose_element(name, original, refined)
  local first = (original.results or {})[name]
  if type(first) ~= "table" then
    return name, 1, type(first) == "number" and math.abs(first) or nil
  end
  local worst, most, size = 1, -1, 0
  for place = 1, #first.values do
    local was = value_of(original, name, place)
    size = math.max(size, math.abs(was or 0))
    for _, trial in ipairs(refined) do
      local now = value_of(trial, name, place)
      local moved = (now == was or not trial.results) and 0 or math.abs(difference(now, was) or math.huge)
      if moved > most then
        worst, most = place, moved
      end
    end
  end
  for _, trial in ipairs(refined) do
    local other = (trial.results or {})[name]
    if type(other) == "table" and #other.values > #first.values then
      return array.label(other, #other.values), #other.values, size
    end
  end
  return first.values[1] and array.label(first, worst) or name, worst, size
end

---@param name string
---@param samples Trial[] the scenario as it is, and with the other seeds
---@param refined Trial[]
---@param tolerance number
---@return Assessment
local function assess(name, samples, refined, tolerance)
  local values, seen, varies = {}, {}, false
  local label, place, size = choose_element(name, samples[1], refined)
  for i, trial in ipairs(samples) do
    values[i] = value_of(trial, name, place)
    if trial.results then
      seen[tostring(values[i])], varies = true, varies or values[i] ~= values[1]
    end
  end
  local original, findings = values[1], {}
  local mean, scatter = statistics(values, #samples)
  for i, trial in ipairs(refined) do
    local value = value_of(trial, name, place)
    local change = difference(value, original)
    local settled = value == original or change and math.abs(change) <= tolerance * size
    local by_chance = seen[tostring(value)] or change and mean and math.abs(value - mean) <= PREDICTION * scatter
    local verdict = trial.skipped and "skipped"
      or trial.failed and "failed"
      or settled and "converged"
      or by_chance and "within scatter"
      or "refine"
    findings[i] = { trial = trial, verdict = verdict, value = value, change = change }
  end
  return {
    name = label,
    value = original,
    by_seed = values,
    size = size,
    scatter = scatter,
    varies = varies,
    findings = findings,
  }
end

---@param samples Trial[] the scenario as it is, and with the other seeds
---@param refined Trial[]
---@param tolerance number a change that does not matter, as a part of the result
---@return Assessment[] in the order of their names
function verdicts.of(samples, refined, tolerance)
  local names, all = {}, {}
  for _, trials in ipairs { samples, refined } do
    for _, trial in ipairs(trials) do
      for name in pairs(trial.results or {}) do
        names[name] = true
      end
    end
  end
  for i, name in ipairs(check.names(names)) do
    all[i] = assess(name, samples, refined, tolerance)
  end
  return all
end

---@param ... any
---@return string row in which nil is an empty field
local function csv_row(...)
  local fields = table.pack(...)
  for i = 1, fields.n do
    fields[i] = fields[i] == nil and "" or fields[i]
  end
  return csv.row(fields)
end

---@param assessments Assessment[]
---@param samples Trial[]
---@return string text of check.csv: a row for each result and each run but the first
function verdicts.csv(assessments, samples)
  local lines = { csv_row("result", "run", "original", "value", "change", "scatter", "verdict", "reason") }
  for _, a in ipairs(assessments) do
    for _, f in ipairs(a.findings) do
      local reason = f.trial.skipped or f.trial.failed
      lines[#lines + 1] = csv_row(a.name, f.trial.name, a.value, f.value, f.change, a.scatter, f.verdict, reason)
    end
    for i = 2, #samples do
      local value, failed = a.by_seed[i], samples[i].failed
      local change, verdict = difference(value, a.value), failed and "failed"
      lines[#lines + 1] = csv_row(a.name, samples[i].name, a.value, value, change, a.scatter, verdict, failed)
    end
  end
  return table.concat(lines)
end

---@param value any
---@return string
local function shown(value)
  return value == nil and "missing" or type(value) == "number" and ("%.5g"):format(value) or check.show(value)
end

---As a percentage of the result, unless that is 0.
---@param amount number
---@param value any a number
---@param sign string
---@return string
local function relative(amount, value, sign)
  if amount == 0 or value == 0 then
    return amount == 0 and "0" or ("%s%.2g"):format(sign, amount)
  end
  local percent = 100 * amount / math.abs(value)
  local format = percent >= 10 and percent < 1e5 and "%s%.0f%%" or "%s%.2g%%"
  return percent < 0.001 and "<0.001%" or format:format(sign, percent)
end

local MARKS = { refine = " *", ["within scatter"] = " ?" }

---@param a Assessment
---@return string[]
local function cells_of(a)
  local cells = {
    (a.name:gsub("%c", "?")),
    shown(a.value),
    a.scatter and relative(a.scatter, a.size, "±") or a.varies and "differ" or "agree",
  }
  for _, f in ipairs(a.findings) do
    local change = f.change
    cells[#cells + 1] = (
      not f.trial.results and f.verdict
      or change and relative(math.abs(change), a.size, change < 0 and "-" or "+")
      or f.value == a.value and "same"
      or shown(f.value)
    ) .. (MARKS[f.verdict] or "")
  end
  return cells
end

---@param rows string[][]
---@return string[]
local function aligned(rows)
  local widths, lines = {}, {}
  local function width(cell)
    return utf8.len(cell) or #cell
  end
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row) do
      widths[i] = math.max(widths[i] or 0, width(cell))
    end
  end
  for k, row in ipairs(rows) do
    for i = 1, #row - 1 do
      row[i] = row[i] .. (" "):rep(widths[i] - width(row[i]) + 3)
    end
    lines[k] = table.concat(row)
  end
  return lines
end

local HEADINGS = { step = "step / 2", grid = "spacing / 2", vertices = "vertices × 2" }
local NOUNS = { step = "time step", grid = "grid", vertices = "vertices" }

---@param a Assessment
---@param verdict Verdict
---@param column? integer of one refinement
---@return boolean
local function has(a, verdict, column)
  for i, f in ipairs(a.findings) do
    if f.verdict == verdict and i == (column or i) then
      return true
    end
  end
  return false
end

---A result that is to be refined is not also called within the scatter.
---@param assessments Assessment[]
---@param verdict Verdict
---@param column? integer of one refinement
---@return string? names of the results that have it
local function having(assessments, verdict, column)
  local names = {}
  for _, a in ipairs(assessments) do
    local named = has(a, verdict, column) and not (verdict == "within scatter" and has(a, "refine"))
    names[#names + 1] = named and (a.name:gsub("%c", "?")) or nil
  end
  return names[1] and table.concat(names, ", ")
end

---@param assessments Assessment[]
---@param refined Trial[]
---@param tolerance number
---@param own_seed? boolean whether a world names its seed
---@return string text a table, and what to do
function verdicts.report(assessments, refined, tolerance, own_seed)
  local rows, varies = { { "result", "value", "seeds" } }, false
  for i, trial in ipairs(refined) do
    rows[1][3 + i] = HEADINGS[trial.refinement]
  end
  for i, a in ipairs(assessments) do
    rows[i + 1], varies = cells_of(a), varies or a.varies
  end
  local lines, percent = aligned(rows), ("%g%%"):format(100 * tolerance)
  local function say(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  say ""
  for _, trial in ipairs(refined) do
    if trial.skipped then
      say("Skipped the %s: %s.", NOUNS[trial.refinement], trial.skipped)
    end
  end
  for i, trial in ipairs(refined) do
    local names = having(assessments, "refine", i)
    if names then
      local advice = "* Refine the %s: that moved %s by over %s, and beyond the scatter of the seeds."
      say(advice, NOUNS[trial.refinement], names, percent)
    end
  end
  local unsure, moved = having(assessments, "within scatter"), having(assessments, "refine")
  if unsure then
    say("? The seeds scatter too much to judge %s to %s. Average over more seeds or cells.", unsure, percent)
  end
  if own_seed and not varies then
    say "The seeds changed nothing. A world names its own seed; leave that out, or make it from the seed of sq.params."
  end
  if not (moved or unsure or having(assessments, "failed")) then
    say(
      having(assessments, "converged") and "Converged: no refinement moved a result by over %s."
        or "No refinement applies, so nothing has been checked but the seeds.",
      percent
    )
  end
  return table.concat(lines, "\n") .. "\n"
end

return verdicts
