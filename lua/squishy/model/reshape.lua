-- wall:reshape: a function of time gives a wall's outline, in the coordinates that it was built in.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local drive = require "squishy.model.drive"
local wall = require "squishy.model.wall"

---@class Wall
local WallAttaches = class.calls("wall", "attaches")

---By the form that a wall was built in: what may change, and how that makes the core's path.
---@type table<string, { takes: table<string, true>, path: fun(w: Wall, new: table): table }>
local FORMS = {
  line = {
    takes = { from = true, to = true },
    path = function(w, new)
      local now = core.wall_path(w)
      return {
        points = core.pack_points { new.from or { now[1], now[2] }, new.to or { now[3], now[4] } },
      }
    end,
  },
  polyline = {
    takes = { points = true },
    path = function(w, new)
      local now = {}
      if not new.points then
        local flat = core.wall_path(w)
        for i = 1, #flat // 2 do
          now[i] = { flat[2 * i - 1], flat[2 * i] }
        end
      end
      return { points = new.points or core.pack_points(now), closed = core.state(w).closed }
    end,
  },
  arc = {
    takes = { center = true, radius = true, angles = true },
    path = function(w, new)
      local _, x, y, radius, start, sweep = core.wall_path(w)
      local center, angles = new.center or { x, y }, new.angles
      return {
        x = center[1],
        y = center[2],
        radius = new.radius or radius,
        start = angles and angles[1] or start,
        sweep = angles and angles[2] - angles[1] or sweep,
      }
    end,
  },
}

---@type Driver
local reshape = {
  name = "reshape",
  options = drive.timing,
  sample = function(d, t)
    local given, new, form = drive.call(d, t), {}, FORMS[core.state(d.subject).form]
    if type(given) ~= "table" then
      drive.fail(
        d,
        t,
        "returned %s, not a table with %s",
        check.show(given),
        table.concat(check.names(form.takes), " or ")
      )
    end
    for name, value in next, given do
      if not form.takes[name] then
        drive.fail(
          d,
          t,
          "returned the key %s, which this wall does not have (%s)",
          check.quote(name),
          check.hint(name, form.takes)
        )
      end
      local kind = wall.options[name]
      local plain, instead = name == "points" and core.pack_points(value), nil
      if not plain then
        plain, instead = kind.accept(value)
        plain = name == "points" and core.pack_points(plain) or plain
      end
      new[name] = plain
      if not plain then
        drive.fail(
          d,
          t,
          "returned a '%s' that is not %s but %s",
          name,
          kind.expects,
          instead or check.show(value)
        )
      end
    end
    d.path = form.path(d.subject --[[@as Wall]], new)
  end,
  aim = function(d)
    core.wall_aim_shape(d.subject --[[@as Wall]], d.path)
  end,
  finish = function(d)
    core.wall_keep_shape(d.subject --[[@as Wall]])
  end,
}

---Gives the wall the outline that `fn(t)` returns. What that leaves out stays as it is.
---@param fn? fun(t: number): WallOptions nil drops every reshaping
---@param timing? Timing
function WallAttaches:reshape(fn, timing)
  local label = wall.state(self).label
  if fn ~= nil and wall.state(self).form == "curve" then
    check.fail("wall:reshape: %s is a curve; let its function depend on t, or set its params", label)
  end
  drive.attach(core.owner(self), self, label, reshape, fn, timing)
end

return true
