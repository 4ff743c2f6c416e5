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

-- The texts, circles and rectangles of an SVG file, by kind; texts also by what they say.
function reader.plot(path)
  local plot = { text = {}, circle = {}, rect = {}, script = {} }
  local lines = shell.must { reader.python, sq.here "../read_plot.py", path }
  for kind, x, y, height, text in lines:gmatch "(%a+)\t(%S+)\t(%S+)\t(%S+)\t([^\n]*)" do
    local element = { x = tonumber(x), y = tonumber(y), height = tonumber(height) }
    table.insert(plot[kind], element)
    plot[kind][text] = element
  end
  return plot
end

return reader
