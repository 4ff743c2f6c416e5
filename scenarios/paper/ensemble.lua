-- The packings that the sweeps have made, and statistics of them.
local sq = require "squishy"

local ensemble = { PLATEAU = 1.3 } -- the ratio at which phi_max is taken

local function fields_of(line)
  local fields = {}
  for field in
    (line:gsub('"(.-)"', function(quoted)
      return (quoted:gsub(",", "\0"))
    end) .. ","):gmatch "([^,]*),"
  do
    fields[#fields + 1] = field:gsub("\0", ",")
  end
  return fields
end

local function read_sweep(folder, runs)
  local names
  for line in io.lines(sq.out(folder .. "/results.csv")) do
    local fields, run = fields_of(line), { cells = 64, n = 12 }
    for i, name in ipairs(names or {}) do
      run[name] = tonumber(fields[i]) or fields[i]
    end
    function run.load()
      return sq.load(sq.out(folder .. "/" .. run.folder .. "/packing.sq"))
    end
    runs[#runs + 1], names = names and run, names or fields
  end
end

local function is_done(round)
  local mark = io.open(sq.out(round .. "/done"))
  return mark and mark:close()
end

local sweeps = {}

-- Every run of the named sweeps, in the rounds that are finished: its parameters, its results, and
-- `load`, which gives its world.
function ensemble.runs(...)
  local runs = {}
  for _, name in ipairs { ... } do
    if not sweeps[name] then
      sweeps[name] = {}
      local round = 1
      while is_done(round) do
        read_sweep(round .. "/" .. name, sweeps[name])
        round = round + 1
      end
    end
    table.move(sweeps[name], 1, #sweeps[name], #runs + 1, runs)
  end
  return runs
end

function ensemble.where(runs, wanted)
  local kept = {}
  for _, run in ipairs(runs) do
    local matches = true
    for name, value in pairs(wanted) do
      matches = matches and run[name] == value
    end
    kept[#kept + 1] = matches and run or nil
  end
  return kept
end

-- The mean, and the standard deviation of the sample.
function ensemble.mean(values)
  local sum, squares = 0, 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  for _, value in ipairs(values) do
    squares = squares + (value - sum / #values) ^ 2
  end
  return sum / #values, math.sqrt(squares / math.max(#values - 1, 1))
end

local function get(run, what)
  return type(what) == "function" and what(run) or run[what]
end

-- The value of a statistic and its standard error, by the jackknife: the seeds are dealt into
-- groups, and each group is left out in turn. The statistic is given a function
-- mean(runs, column, wanted), over those of the runs that match and did not fail.
function ensemble.estimate(statistic)
  local groups = math.min(#ensemble.runs "bumps", 20)
  local function without(group)
    return statistic(function(runs, column, wanted)
      local values = {}
      for _, run in ipairs(ensemble.where(runs, wanted or {})) do
        if run.status == "ok" and run.seed % groups ~= group then
          values[#values + 1] = get(run, column)
        end
      end
      return (ensemble.mean(values))
    end)
  end
  local values = {}
  for group = 1, groups do
    values[group] = without(group - 1)
  end
  return without(nil), select(2, ensemble.mean(values)) * (groups - 1) / math.sqrt(groups)
end

-- A series for sq.plot: the mean of `y` at each `x`, with its standard error. Each of the two is a
-- column's name or a function of a run. Runs that failed are counted.
function ensemble.series(label, runs, x, y)
  local series, at = { label = label, x = {}, y = {}, error = {}, style = "both" }, {}
  local counts, places = {}, {}
  for _, run in ipairs(runs) do
    local place = get(run, x)
    if not at[place] then
      at[place], places[#places + 1] = { failed = 0 }, place
    end
    if run.status == "ok" then
      table.insert(at[place], get(run, y))
    else
      at[place].failed = at[place].failed + 1
    end
  end
  table.sort(places)
  for _, place in ipairs(places) do
    local mean, deviation = ensemble.mean(at[place])
    counts[#counts + 1] = {
      x = place,
      y = mean,
      deviation = deviation,
      packings = #at[place],
      failed = at[place].failed,
    }
    if at[place][1] then
      table.insert(series.x, place)
      table.insert(series.y, mean)
      table.insert(series.error, deviation / math.sqrt(#at[place]))
    end
  end
  return setmetatable(series, { __index = { counts = counts } })
end

-- The function that gives a run's packing fraction over the plateau of these runs.
function ensemble.over_plateau(runs)
  local on_plateau = ensemble.where(runs, { ratio = ensemble.PLATEAU })
  local most = ensemble.series("", on_plateau, "ratio", "packing_fraction").y[1]
  return function(run)
    return run.packing_fraction / most
  end
end

local function write_lines(name, lines)
  local path = sq.out(name)
  local file = assert(io.open(path .. ".part", "w"))
  assert(file:write(table.concat(lines, "\n"), "\n"))
  assert(file:close())
  assert(os.rename(path .. ".part", path))
end

-- Writes NAME.svg, and its measured numbers as NAME.csv.
function ensemble.figure(name, plot)
  sq.plot(sq.out(name .. ".svg"), plot)
  local lines = { "series,x,mean,deviation,packings,failed" }
  for _, series in ipairs(plot) do
    for _, row in ipairs(series.counts or {}) do
      local values = row.packings > 0 and ("%.6g,%.3g"):format(row.y, row.deviation) or ","
      lines[#lines + 1] = ('"%s",%.6g,%s,%d,%d'):format(
        series.label,
        row.x,
        values,
        row.packings,
        row.failed
      )
    end
    for i, x in ipairs(not series.counts and series.y and series.x or {}) do
      lines[#lines + 1] = ('"%s",%.6g,%.6g,,,'):format(series.label or "", x, series.y[i])
    end
  end
  write_lines(name .. ".csv", lines)
end

-- Writes NAME.md, and prints it.
function ensemble.table(name, heads, rows)
  local lines = { "| " .. table.concat(heads, " | ") .. " |", ("| --- "):rep(#heads) .. "|" }
  for _, row in ipairs(rows) do
    lines[#lines + 1] = "| " .. table.concat(row, " | ") .. " |"
  end
  write_lines(name .. ".md", lines)
  print(table.concat(lines, "\n") .. "\n")
end

-- To the error's first digit, or its second if the first is 1.
function ensemble.with_error(value, error)
  if error == 0 or error ~= error then
    return ("%g"):format(value)
  end
  local digits = math.max(0, -math.floor(math.log(error / 1.95, 10)))
  return ("%%.%df ± %%.%df"):format(digits, digits):format(value, error)
end

-- The weighted least-squares line: its slope, its intercept, and the weighted sum of squares.
function ensemble.line(xs, ys, weights)
  local n, sx, sy, sxx, sxy, syy = 0, 0, 0, 0, 0, 0
  for i, x in ipairs(xs) do
    local y, w = ys[i], weights and weights[i] or 1
    n, sx, sy = n + w, sx + w * x, sy + w * y
    sxx, sxy, syy = sxx + w * x * x, sxy + w * x * y, syy + w * y * y
  end
  local slope = (n * sxy - sx * sy) / (n * sxx - sx * sx)
  local intercept = (sy - slope * sx) / n
  return slope, intercept, syy - slope * sxy - intercept * sy
end

-- The fit of y = offset + factor x^power to points with these errors.
function ensemble.power_law(xs, ys, errors)
  local best, weights = { chi2 = math.huge }, {}
  for i, e in ipairs(errors) do
    weights[i] = 1 / e ^ 2
  end
  for step = -1000, 2000 do
    local power, raised = (step + 0.5) / 1000, {}
    for i, x in ipairs(xs) do
      raised[i] = x ^ power
    end
    local factor, offset, chi2 = ensemble.line(raised, ys, weights)
    if chi2 < best.chi2 then
      best = { power = power, factor = factor, offset = offset, chi2 = chi2 }
    end
  end
  return best
end

return ensemble
