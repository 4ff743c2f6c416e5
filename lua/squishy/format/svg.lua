-- A picture for papers.
local picture = require "squishy.picture"
local recorder = require "squishy.recorder"

---@type Format
return {
  still = function(path, w, o, memo)
    recorder.write_text(path, picture.svg(picture.shoot(w, o, memo, o.every)))
  end,
}
