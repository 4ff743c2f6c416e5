-- ParaView's collection: a list of times and of .vtp and .vti files, which are in a folder beside it.
local csv = require "squishy.base.csv"
local grids = require "squishy.output.grids"
local svg = require "squishy.base.svg"
local vtp = require "squishy.output.format.vtp"

local START = '<?xml version="1.0"?>\n<VTKFile type="Collection" version="0.1">\n<Collection>\n'

---@param time number
---@param part integer
---@param path string
---@return string
local function entry(time, part, path)
  return ('<DataSet timestep="%s" part="%d" file="%s"/>\n'):format(
    csv.number(time),
    part,
    svg.escape(path:match "[^/]*/[^/]*$")
  )
end

---@type Format
return {
  style = vtp.style,
  sink = function(path, w, o)
    local function piece(index)
      return ("%s_vtp/%06d.vtp"):format(path:sub(1, -5), index)
    end
    local function image(index, part)
      return ("%s_%d.vti"):format(piece(index):sub(1, -5), part)
    end
    return {
      unit = "frame",
      grows = path,
      ending = "</Collection>\n</VTKFile>\n",
      piece = piece,
      part = image,
      write = function(recording)
        vtp.still(piece(recording.count), w, o, recording.memo)
        -- Frames of one time would be taken for parts of one frame.
        local last = recording.memo.time
        local time = last
            and w.time <= last
            and last + math.max(1e-6 * last, w.time == 0 and 1 or 0)
          or w.time
        local entries = { recording.count == 0 and START or "", entry(time, 0, piece(recording.count)) }
        for part, grid in ipairs(grids.of(w)) do
          grids.write_image(image(recording.count, part), w, grid)
          entries[#entries + 1] = entry(time, part, image(recording.count, part))
        end
        recording:append(table.concat(entries))
        recording.memo.time = time
      end,
    }
  end,
}
