-- squishy info and squishy render: a look into a checkpoint.
local check = require "squishy.base.check"
local checkpoint = require "squishy.model.checkpoint"
local core = require "squishy.core"

local inspect = {}

---@param label string
---@param format string
local function line(label, format, ...)
  io.stdout:write(("%-18s%s\n"):format(label, format:format(...):gsub("%c", "?")))
end

---@param w World
local function describe_contents(w)
  local counts, tags, walls = {}, {}, {}
  for _, cell in ipairs(w:cells()) do
    local tag = cell.tag
    if tag then
      tags[#tags + 1], counts[tag] = not counts[tag] and tag or nil, (counts[tag] or 0) + 1
    end
  end
  line("cells", "%d, with %d vertices", w.cell_count, w.vertex_count)
  for i = 1, math.min(#tags, 10) do
    line("", "%d tagged %s", counts[tags[i]], check.show(tags[i]))
  end
  if w:fibers()[1] then
    line("fibres", "%d, whose vertices are counted above", #w:fibers())
  end
  for i, wall in ipairs(w:walls()) do
    walls[i] = wall.name or "unnamed"
  end
  line(
    "walls",
    "%d%s",
    #walls,
    walls[1] and ": " .. table.concat(walls, ", ", 1, math.min(#walls, 10)) or ""
  )
  for _, field in ipairs(w:fields()) do
    line("field", "%s, with a total of %.6g", field.name, field:total())
  end
  local fluid = w:fluid()
  if fluid then
    line("fluid", "viscosity %g, on %d by %d points", fluid.viscosity, core.fluid_mesh(fluid))
  end
end

---@type Command
inspect.info = {
  flags = "",
  operands = { "CHECKPOINT" },
  main = function(given)
    local w, progress = checkpoint.read(given[1])
    if not w then
      return check.fail("cannot load '%s': %s", given[1], progress)
    end
    local periodic_x, periodic_y, rough = core.nature(w)
    local periodic = (periodic_x and "x" or "") .. (periodic_y and "y" or "")
    line("time", "%.9g, after %d steps", w.time, w.steps)
    line("box", "%.9g by %.9g, shear %.9g", w:box())
    line("periodic", "%s", periodic == "" and "no" or periodic)
    line("contact", "%s", rough and "rough" or "smooth")
    line("integrator", "%s, dt %s", w.integrator.method, w.integrator.dt)
    describe_contents(w)
    line("packing fraction", "%.6g", w:packing_fraction())
    local ok, energy = pcall(w.energy, w)
    line(
      "energy",
      "%s",
      ok and ("%.9g potential, %.9g kinetic"):format(energy.potential, energy.kinetic) or energy
    )
    if type(progress) == "table" and type(progress.parameters) == "table" then
      line("run", "%s", progress.finished and "finished" or "unfinished: go on with --resume")
      for i, name in ipairs(check.names(progress.parameters)) do
        line(i == 1 and "parameters" or "", "%s=%s", name, progress.parameters[name])
      end
    end
  end,
}

---@type Command
inspect.render = {
  flags = "color width",
  operands = { "CHECKPOINT", "OUT" },
  main = function(given)
    checkpoint.load(given[1]):snapshot(given[2], { color = given.color, width = given.width })
  end,
}

return inspect
