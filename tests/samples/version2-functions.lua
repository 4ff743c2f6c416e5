-- version2-functions.sq is this script's state.sq, as version 2 left it after STOP=1.5 on the portable
-- vector path. It holds functions that the builder made, and writes to a file.
local sq = require "squishy"

local log, STEP <const> = assert(io.open(sq.out "log.txt", "w+")), 10
local ones, tens
local world = sq.resume(sq.out "state.sq", function()
  local w, a, b = sq.world { box = { 1, 1 } }, 0, 0
  ones, tens = function() a = a + 1; return a end, function() b = b + STEP; return b end
  w:every(0.5, function() log:write(" ", ones(), ":", tens()) end)
  return w
end)
log:write "rows"
world:every(1, function() world:checkpoint() end)
world:every(0.125, function() if world.time >= tonumber(os.getenv "STOP" or 9) then os.exit(9) end end)
world:run { to = 0.75 }
world:run { to = 3.25 }
log:seek "set"
print(log:read "a")
