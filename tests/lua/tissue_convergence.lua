-- make convergence: how a sheet's recoil and its mean squared displacement depend on n.
local sheets = require "sheets"

local SEEDS = 4
for _, n in ipairs { 32, 64 } do
  local recoil, sum, squares = sheets.recoil(n, { 0.05, 0.3 }), 0, 0
  for seed = 1, SEEDS do
    local msd = sheets.displacement { n = n, seed = seed, legs = 6, duration = 4 }
    sum, squares = sum + msd, squares + msd ^ 2
  end
  local spread = math.sqrt((squares - sum ^ 2 / SEEDS) / (SEEDS - 1) / SEEDS)
  local text = "a sheet with n = %d: recoils of %.3f and %.3f, and a mean squared displacement of %.3f +- %.3f"
  print(text:format(n, recoil[1], recoil[2], sum / SEEDS, spread))
end
