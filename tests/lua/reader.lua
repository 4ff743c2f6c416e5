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

-- What one of the Python helpers in `tests` prints.
function reader.script(name, ...) return shell.must { reader.python, sq.here("../" .. name .. ".py"), ... } end

-- The arrays of an .npz in the test's folder by name, their kinds, and how many the file has.
function reader.arrays(name, prefix) return assert(load(reader.script("read_arrays", sq.out(name), prefix)))() end

-- The rows of a CSV file as Python reads them, each by the names in the header.
function reader.csv(path)
  local rows, names = {}, nil
  local code =
    "import csv, sys; [print(*row, sep='\\1', end='\\2') for row in csv.reader(open(sys.argv[1], newline=''))]"
  for line in shell.must({ reader.python, "-c", code, path }):gmatch "([^\2]*)\2" do
    local row = {}
    for field in (line .. "\1"):gmatch "([^\1]*)\1" do
      row[#row + 1] = field
      row[names and names[#row] or #row] = tonumber(field) or field
    end
    assert(not names or #row == #names, "a row of another width")
    rows[#rows + 1], names = names and row, names or row
  end
  return rows, names
end

-- What `body` writes to standard error, and then what it returns.
function reader.warnings(body, ...)
  local real, said = io.stderr, {}
  rawset(io, "stderr", { write = function(_, ...) said[#said + 1] = table.concat { ... } end })
  local _ <close> = setmetatable({}, { __close = function() rawset(io, "stderr", real) end })
  local results = table.pack(body(...))
  return table.concat(said), table.unpack(results, 1, results.n)
end

return reader
