-- An implicit step sees a motion only at its ends. This looks between them, so that none passes
-- over a pulse.
local foresight = {}

local PER_IDLE_STEP = 8 -- samples, so there are 8192 in a run
local FEWEST, UNTIMED, MOST = 4, 32, 1024 -- in a step; the second, if the run has no set end
local BEND, ROUND_OFF = 0.1, 1e-9 -- how far values may be off a parabola: of their range, and of their size

---@param values number[] from the index 0
---@param count integer even
---@return boolean
local function is_smooth(values, count)
  local first, middle, last = values[0], values[count // 2], values[count]
  local slope, bend = 4 * middle - 3 * first - last, 2 * (first + last) - 4 * middle
  local low, high, off = first, first, 0
  for i = 1, count do
    local value, u = values[i], i / count
    low, high = math.min(low, value), math.max(high, value)
    off = math.max(off, math.abs(value - first - u * (slope + u * bend)))
  end
  return off <= BEND * (high - low) + ROUND_OFF * math.max(high, -low)
end

---@param value any
---@return number
local function number_or_0(value)
  return math.type(value) and value - value == 0 and value or 0
end

---A function that fails is left for the step to report.
---@param d Drive
---@param from number
---@param to number
---@param idle_dt number 1/1024 of the run, or 0
---@return number time up to which its function is smooth
function foresight.smooth_until(d, from, to, idle_dt)
  local wanted = idle_dt > 0 and math.min((to - from) / idle_dt * PER_IDLE_STEP, MOST) or UNTIMED
  local all = FEWEST
  if wanted <= 1 then
    return to
  end
  while all < wanted do
    all = 2 * all
  end
  local x, y, z = {}, {}, {}
  for i = 0, all do
    local ok, a, b, c = pcall(d.fn, math.min(from + (to - from) * (i / all), to) - d.start)
    if not ok then
      return to
    end
    x[i], y[i], z[i] = number_or_0(a), number_or_0(b), number_or_0(c)
  end
  local count = all
  while count >= FEWEST and not (is_smooth(x, count) and is_smooth(y, count) and is_smooth(z, count)) do
    count = count // 2
  end
  local time = from + (to - from) * (count / all)
  return count < all and time > from and time or to
end

return foresight
