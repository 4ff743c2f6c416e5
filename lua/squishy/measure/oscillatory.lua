-- sq.analysis.oscillatory: the Fourier components of the stress in a copy that is sheared to and fro.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local core = require "squishy.core"
local kinds = require "squishy.base.kinds"
local packing = require "squishy.measure.packing"

local WHAT = "sq.analysis.oscillatory"
local OPTIONS = {
  amplitude = kinds.required(kinds.range(1e-12, 100)),
  frequency = kinds.required(kinds.range(1e-30, 1e30)),
  cycles = kinds.default(kinds.integer(2, 1000000), 6),
  max_cycles = kinds.integer(2, 10000000),
  tolerance = kinds.default(kinds.range(1e-6, 1), 0.02),
}

local SAMPLES = 64 -- in a cycle
local LEAST_STEPS = 256 -- in a cycle, so that the time step does not shift the phase

local USUAL_MOST, LEAST_CYCLES = 2000, 4
local NEGLIGIBLE = 1e-3 -- of the whole modulus: a smaller part is known only that well

---@alias Moduli [number, number]

---@param cycles Moduli[]
---@param from number the part of them to leave out
---@param to number
---@return Moduli
local function mean(cycles, from, to)
  local first, last, sum = math.floor(from * #cycles) + 1, math.floor(to * #cycles), { 0, 0 }
  for k = first, last do
    sum = { sum[1] + cycles[k][1] / (last - first + 1), sum[2] + cycles[k][2] / (last - first + 1) }
  end
  return sum
end

---How far the last three quarters of the cycles are from their last half, as a part of each modulus.
---@param cycles Moduli[]
---@return number
local function unsettled(cycles)
  local half, worst = mean(cycles, 0.5, 1), 0
  local floor = NEGLIGIBLE * math.sqrt(half[1] ^ 2 + half[2] ^ 2)
  for from = 0.25, 0.75, 0.25 do
    for k, value in ipairs(mean(cycles, from, from + 0.25)) do
      worst = value == half[k] and worst or math.max(worst, math.abs(value - half[k]) / (math.abs(half[k]) + floor))
    end
  end
  return worst
end

---@class OscillatoryOptions
---@field amplitude number
---@field frequency number angular
---@field cycles? integer the fewest to run
---@field max_cycles? integer
---@field tolerance? number

---The storage and loss moduli, over the last half of as many cycles as they take to settle.
---@param world World
---@param options OscillatoryOptions
---@return number storage, number loss
return function(world, options)
  packing.scales(WHAT, check.value(WHAT, "world", world, kinds.world))
  local o = check.options(WHAT, options, OPTIONS)
  local w, period = checkpoint.clone(world, false), 2 * math.pi / o.frequency
  local start, _, _, shear = w.time, core.box(w)
  if start + period / SAMPLES * 1e-6 == start then
    check.fail("%s: at time %g, the clock cannot resolve a frequency of %g", WHAT, start, o.frequency)
  end
  w.integrator.max_dt = math.min(w.integrator.max_dt, period / LEAST_STEPS)
  local dt = w.integrator.dt
  if type(dt) == "number" then -- a fixed step takes no notice of max_dt
    w.integrator.dt = math.min(dt, period / LEAST_STEPS)
  end
  w:deform(function(t)
    return nil, nil, shear + o.amplitude * math.sin(o.frequency * t)
  end)
  local cycles, wanted = {}, math.max(o.cycles, LEAST_CYCLES)
  local most = math.max(o.max_cycles or math.max(USUAL_MOST, 4 * wanted), wanted)
  while true do
    local storage, loss = 0, 0
    for sample = 1, SAMPLES do
      w:run { to = start + period * (#cycles + sample / SAMPLES) }
      local stress, phase = 2 * select(3, w:stress()) / SAMPLES / o.amplitude, 2 * math.pi * sample / SAMPLES
      storage, loss = storage + stress * math.sin(phase), loss + stress * math.cos(phase)
    end
    cycles[#cycles + 1] = { storage, loss }
    if #cycles == wanted then
      local spread, moduli = unsettled(cycles), mean(cycles, 0.5, 1)
      if spread <= o.tolerance then
        return moduli[1], moduli[2]
      elseif wanted == most then
        check.fail(
          "%s: after %d cycles the moduli, %.4g and %.4g, still change by %.2g%%; relax the world first, "
            .. "give it more drag or damping, or raise 'max_cycles' or 'tolerance'",
          WHAT,
          wanted,
          moduli[1],
          moduli[2],
          100 * spread
        )
      end
      wanted = math.min(math.ceil(1.25 * wanted), most)
    end
  end
end
