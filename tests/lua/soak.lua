-- make soak: many violent scenes, many killed runs, and many random scripts.
local sq = require "squishy"
local kills = require "kills"
local scripts = require "scripts"
local soaked = require "soaked"
local violent = require "violent"
local wrung = require "wrung"

local p = sq.params {
  program = "build/squishy", first = 1000, scenes = 10000, fluids = 1000, walls = 1000, kills = 1000, scripts = 1000,
}

local stopped = 0
for seed = p.first, p.first + p.scenes - 1 do
  stopped = stopped + (violent.run(seed, seed % 7 == 0 and "implicit" or nil) and 0 or 1)
end
print(("%d scenes, no crossing; %d with an automatic step were stopped by a guard"):format(p.scenes, stopped))

stopped = 0
for seed = p.first, p.first + p.fluids - 1 do
  stopped = stopped + (soaked.run(seed) and 0 or 1)
end
print(("%d scenes in a fluid, no crossing; %d were stopped by a guard"):format(p.fluids, stopped))

stopped = 0
for seed = p.first, p.first + p.walls - 1 do
  stopped = stopped + (wrung.run(seed) and 0 or 1)
end
print(("%d scenes with walls that change, no crossing; %d were stopped by a guard"):format(p.walls, stopped))

local reference, seconds = kills.reference(p.program)
local count, runs = 0, 0
while count < p.kills do
  count, runs = count + kills.trial(p.program, reference, seconds, p.first + runs), runs + 1
end
print(("%d kills in %d runs, each with the files of an unbroken one"):format(count, runs))

local stops = 0
for seed = p.first, p.first + p.scripts - 1 do
  stops = stops + scripts.trial(p.program, seed)
end
print(("%d stops in %d random scripts, each with the files of an unbroken run"):format(stops, p.scripts))
