-- The packings that the sweeps have made, as tables of means.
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

-- Every run of the named sweeps: its parameters, its results, and `load`, which gives its world.
function ensemble.runs(...)
  local runs = {}
  for _, sweep in ipairs { ... } do
    local names
    for line in io.lines(sq.out(sweep .. "/results.csv")) do
      local fields, run = fields_of(line), { cells = 64, n = 12 }
      for i, name in ipairs(names or {}) do
        run[name] = tonumber(fields[i]) or fields[i]
      end
      function run.load()
        return sq.load(sq.out(sweep .. "/" .. run.folder .. "/packing.sq"))
      end
      runs[#runs + 1], names = names and run, names or fields
    end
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
  local path = sq.out(name .. ".csv")
  local file = assert(io.open(path .. ".part", "w"))
  assert(file:write(table.concat(lines, "\n"), "\n"))
  assert(file:close())
  assert(os.rename(path .. ".part", path))
end

-- The slope and the intercept of the least-squares line through the logarithms.
function ensemble.power_law(xs, ys)
  local n, sx, sy, sxx, sxy = 0, 0, 0, 0, 0
  for i, x in ipairs(xs) do
    if x > 0 and ys[i] > 0 then
      local u, v = math.log(x), math.log(ys[i])
      n, sx, sy, sxx, sxy = n + 1, sx + u, sy + v, sxx + u * u, sxy + u * v
    end
  end
  local power = (n * sxy - sx * sy) / (n * sxx - sx * sx)
  return power, math.exp((sy - power * sx) / n)
end

return ensemble
