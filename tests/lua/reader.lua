-- Opens pictures with a real reader.
local sq = require "squishy"
local shell = require "shell"

local reader =
  { python = shell.run { "/usr/bin/python3", "-c", "import PIL" } == 0 and "/usr/bin/python3" or "python3" }

-- The list part of the result holds the colours at the given "x,y" pixels of the last frame.
function reader.picture(path, ...)
  local words = shell.must({ reader.python, sq.here "../read_picture.py", path, ... }):gmatch "%S+"
  local picture = {}
  for _, name in ipairs { "frames", "width", "height", "distinct", "milliseconds", "colors" } do
    picture[name] = tonumber(words())
  end
  for color in words do
    picture[#picture + 1] = color
  end
  return picture
end

return reader
