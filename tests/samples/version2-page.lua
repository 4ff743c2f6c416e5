-- version2-page.sq and version2-page.html are this script's page.sq and page.html, as version 2
-- left them after STOP=1 on the portable vector path.
local sq = require "squishy"

local world = sq.resume(sq.out "page.sq", function()
  local w = sq.world { box = { 4, 4 } }
  w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 }, at = { 2, 2 } }
  return w
end)
world:record(sq.out "page.html", { every = 1 })
world:at(2.5, function()
  if os.getenv "STOP" then os.execute "kill $PPID" end
end)
world:run { to = 4 }
