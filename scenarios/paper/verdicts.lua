-- Each claim of the paper, the statistic that tests it, and the rule that gives the verdict.
local ensemble = require "ensemble"
local packings = require "packings"

local rough, smooth, RIGID, STAR = packings.rough, packings.smooth, packings.RIGID, packings.STAR
local PLATEAU = ensemble.PLATEAU
local LOW, HIGH = 1.0064, 1.22 -- the ratios at A = 1.03 and 1.25

-- The range of values that the paper's words stand for.
local function figure(value, last_digit)
  return { value - last_digit / 2, value + last_digit / 2 }
end
local function about(value)
  return { value - math.abs(value) / 10, value + math.abs(value) / 10 }
end
local function fold(ratio)
  return { ratio / 1.5, ratio * 1.5 }
end
local NONE = { -0.01, 0.01 }

-- A claim has a `range`, or a `trend`, or both. A trend is a statistic that the paper has above 0.
local function verdict(claim, value, error)
  local range = claim.range
  if range and value + 2 * error >= range[1] and value - 2 * error <= range[2] then
    return "agrees within errors"
  elseif claim.trend then
    local change, its_error = ensemble.estimate(claim.trend)
    return change > 2 * its_error and "agrees in trend" or "differs"
  end
  return "differs"
end

-- Statistics, and ways to combine them.
local function at(runs, column, ratio)
  return function(mean)
    return mean(runs, column, { ratio = ratio })
  end
end
local function over(a, b)
  return function(mean)
    return a(mean) / b(mean)
  end
end
local function less(a, b)
  return function(mean)
    return a(mean) - b(mean)
  end
end
local function scaled(runs, ratio)
  return over(at(runs, "packing_fraction", ratio), at(runs, "packing_fraction", PLATEAU))
end

local claims = {}
local function claim(place, text, value, range, trend)
  claims[#claims + 1] = { place = place, text = text, value = value, range = range, trend = trend }
end
local function rises(place, text, from, to, range)
  claim(place, text, over(to, from), range, less(to, from))
end

local fine, mixed = ensemble.runs "vertices", ensemble.runs "mixed"
claim("2a", "rigid limit: φJ/φmax = 0.81, rough", scaled(rough, RIGID), figure(0.81, 0.01))
claim("2a", "and 0.88, smooth", scaled(smooth, RIGID), figure(0.88, 0.01))
claim(
  "2a",
  "smooth less rough φJ/φmax is 0 above A/Aₙ = 1.02 (taken at 1.04)",
  less(scaled(smooth, 1.04), scaled(rough, 1.04)),
  NONE
)
claim(
  "2a",
  "two sizes less one size is 0 (rough, at 1.02)",
  less(scaled(mixed, 1.02), scaled(rough, 1.02)),
  NONE
)
claim("2b", "φmax = 0.95, rough", at(rough, "packing_fraction", PLATEAU), figure(0.95, 0.01))
claim("2b", "and 0.99, smooth", at(smooth, "packing_fraction", PLATEAU), figure(0.99, 0.01))
for _, contact in ipairs { "rough", "smooth" } do
  local more = at(ensemble.where(fine, { contact = contact }), "packing_fraction", PLATEAU)
  local fewer = at(packings[contact], "packing_fraction", PLATEAU)
  claim("2b", "φmax rises toward 1 with n (at n = 24), " .. contact, more, nil, less(more, fewer))
end

claim("2c", "rigid limit: z is from 3 to 4, rough", at(rough, "coordination", RIGID), { 3, 4 })
claim("2c", "and about 4, smooth", at(smooth, "coordination", RIGID), about(4))
for _, contact in ipairs { "rough", "smooth" } do
  local runs = packings[contact]
  local function power(mean)
    return packings.rise_of_z(runs, mean).power
  end
  claim("2c", "z rises as a power of A/Aₙ − 1 (the power), " .. contact, power, nil, power)
  claim("2c", "z = 5.8 ± 0.1 at A*, " .. contact, at(runs, "coordination", STAR), { 5.7, 5.9 })
end

local mu, fine_mu = at(rough, "friction", RIGID), at(ensemble.runs "bumps", "friction", 1.001)
local coarse_mu = at(rough, "friction", 1.001)
claim("2d", "rigid limit: μ is about 0.7", mu, about(0.7))
claim(
  "2d",
  "μ falls with n (n = 24 over n = 12, at 1.001)",
  over(fine_mu, coarse_mu),
  nil,
  less(coarse_mu, fine_mu)
)
rises("2d", "μ grows tenfold by A = 1.25", mu, at(rough, "friction", HIGH), fold(10))

local free = at(smooth, "free", STAR)
claim("3", "the free area falls to 0 at A*, smooth", free, NONE, less(at(smooth, "free", LOW), free))

local low_k, high_k = at(rough, "k", LOW), at(rough, "k", HIGH)
claim("4a", "k = 2 at A = 1.03, rough", low_k, figure(2, 1))
claim("4a", "and rises to about 5 at 1.25", high_k, about(5), less(high_k, low_k))

local elastic = ensemble.runs("rough", "sizes")
local function sized(column, cells)
  return function(mean)
    return mean(elastic, column, { ratio = 1.07, cells = cells })
  end
end
local function power_of_G(mean)
  local xs, ys = {}, {}
  for i, cells in ipairs { 16, 32, 64, 128, 256 } do
    xs[i], ys[i] = math.log(cells), math.log(sized("shear_modulus", cells)(mean))
  end
  return (ensemble.line(xs, ys))
end
local B, G = "bulk_modulus", "shear_modulus"
claim("4b", "B is about the same for any N (256 over 32)", over(sized(B, 256), sized(B, 32)), about(1))
rises(
  "4b",
  "B grows over 100-fold from A = 1.03 to 1.25",
  at(rough, B, LOW),
  at(rough, B, HIGH),
  { 100, math.huge }
)
rises("4b", "G grows 3-fold", at(rough, G, LOW), at(rough, G, HIGH), fold(3))
claim("4b", "G is positive (the share of packings)", function(mean)
  return mean(elastic, function(run)
    return run[G] > 0 and 1 or 0
  end)
end, { 1, 1 })
claim("4c", "G falls as about 1/N (the power)", power_of_G, about(-1), function(mean)
  return -power_of_G(mean)
end)
claim("4c", "B/G is from 1e3 to 1e5 (at N = 256)", over(sized(B, 256), sized(G, 256)), { 1e3, 1e5 })

-- In the paper, ξ is in proportion to A − A* above A*.
local function xi(ratio)
  return at(smooth, "excess_perimeter", ratio)
end
claim("5", "ξ is 0 below A* (at 1.13, over ξ at 1.33), smooth", over(xi(1.1), xi(PLATEAU)), NONE)
claim(
  "5",
  "and linear above it (so that ratio is about 0.52 at 1.25)",
  over(xi(HIGH), xi(PLATEAU)),
  about(0.52),
  less(xi(PLATEAU), xi(HIGH))
)
local function slack_from(mean)
  local ratios = ensemble.series("", smooth, "ratio", "ratio").x
  for i = 2, #ratios do
    local before, after = at(smooth, "tension", ratios[i - 1])(mean), at(smooth, "tension", ratios[i])(mean)
    if after < 0 then
      local ratio = ratios[i - 1] + (ratios[i] - ratios[i - 1]) * before / (before - after)
      return packings.asphericity { ratio = ratio, n = 12 }
    end
  end
  return 0 / 0
end
claim(
  "5",
  "perimeters go from tension to compression, at A = 1.16, smooth",
  slack_from,
  figure(1.16, 0.01),
  function(mean)
    return math.min(at(smooth, "tension", LOW)(mean), -at(smooth, "tension", PLATEAU)(mean))
  end
)

local rows = {}
for i, c in ipairs(claims) do
  local value, error = ensemble.estimate(c.value)
  rows[i] = { c.place, c.text, ensemble.with_error(value, error), verdict(c, value, error) }
end
ensemble.table("verdicts", { "figure", "the paper finds", "Squishy finds", "verdict" }, rows)
