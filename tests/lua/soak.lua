-- make soak: many violent scenes.
local sq = require "squishy"
local violent = require "violent"

local p = sq.params { first = 1000, scenes = 3000 }

local stopped = 0
for seed = p.first, p.first + p.scenes - 1 do
  stopped = stopped + (violent.run(seed) and 0 or 1)
end
print(("%d scenes, no crossing; %d with an automatic step were stopped by a guard"):format(p.scenes, stopped))
