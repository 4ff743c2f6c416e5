-- What the refinements of `squishy check` do to a scenario's calls. The calls are wrapped from
-- outside, so that any other run pays nothing.
local check = require "squishy.base.check"
local class = require "squishy.base.class"
local core = require "squishy.core"
local files = require "squishy.base.files"
local kinds = require "squishy.base.kinds"

require "squishy" -- which declares the calls

local refinements = { FILE = "/.refinements" }

---@alias RefinementName "step"|"grid"|"vertices"

---@class RefinementNotes what a run has found out so far
---@field used table<RefinementName, true> the scenario has something for it to refine
---@field obstacles table<RefinementName, string> why it cannot apply, with the scenario's line
---@field own_seed? true a world names its seed

---@class Hook one call's part in one refinement
---@field refines? fun(call: function, ...): ... makes the call, finer
---@field used? boolean|fun(...): any whether the call is something to refine
---@field obstacle? fun(...): string|false|nil why the call rules the refinement out

local MAX_VERTICES, MAX_FLOW_GRID = 4096, 4096
local USUAL_VERTICES, USUAL_FLOW_GRID = 32, { 129, 129 }

local notes = { used = {}, obstacles = {} } ---@type RefinementNotes
local path, chosen ---@type string, RefinementName?

---Notes that a refinement cannot apply. The run that was making it ends.
---@param name RefinementName
---@param reason string
local function rule_out(name, reason)
  if not notes.obstacles[name] then
    notes.obstacles[name] = select(2, pcall(check.fail, "%s", reason))
    files.store(path, notes)
  end
  if name == chosen then
    error(notes.obstacles[name], 0)
  end
end

---A copy of the options with one of them changed. What is not valid is left for the call to refuse.
---@param options any
---@param name string
---@param kind Kind
---@param change fun(value: any, ...): any
---@param default? any
---@param ... any for `change`
---@return any
local function changed(options, name, kind, change, default, ...)
  local value = type(options) == "table" and kind.accept(rawget(options, name) or default)
  if not value then
    return options
  end
  local copy = {}
  for key, other in next, options do
    copy[key] = other
  end
  copy[name] = change(value, ...)
  return copy
end

---@param options any
---@param name string
---@return any
local function option(options, name)
  return type(options) == "table" and rawget(options, name) or nil
end

---The vertices of a line with twice the edges.
---@param n integer
---@param open? boolean
---@return integer
local function doubled(n, open)
  local more = open and 2 * n - 1 or 2 * n
  if more > MAX_VERTICES then
    rule_out("vertices", ("%d vertices are over the limit of %d"):format(more, MAX_VERTICES))
  end
  return more
end

---@param points number[][]
---@param open? boolean
---@return number[][] points with one more in the middle of each edge
local function with_midpoints(points, open)
  local all = {}
  for i = 1, doubled(#points, open) do
    local a, b = points[(i + 1) // 2], points[i // 2 % #points + 1]
    all[i] = { (a[1] + b[1]) / 2, (a[2] + b[2]) / 2 }
  end
  return all
end

local placing = false -- world:place makes its shapes with the n that it was given

---A curve is sampled again, with twice the points.
---@type Hook
local CURVE = {
  used = true,
  refines = function(make, options)
    local shape = make(options)
    return placing and shape or make(changed(options, "n", kinds.count, doubled, shape.n))
  end,
}

---A polygon keeps its corners and its rest area.
---@type Hook
local POLYGON = {
  used = true,
  refines = function(make, options)
    local shape = make(options)
    return placing and shape or core.shape(kinds.flatten(with_midpoints(shape:vertices())), shape.area)
  end,
}

---@param range number[]
---@return number[]
local function halved_range(range)
  return { range[1] / 2, range[2] / 2 }
end

local RANGE = require("squishy.model.habits").kinds.remesh

---@type Hook
local MATERIAL = {
  refines = function(make, options)
    return make(changed(options, "remesh", RANGE, halved_range))
  end,
}

---A range reads back as it was given, so that it may be handed on.
---@type Hook
local READ_RANGE = {
  refines = function(get, object)
    local range = get(object)
    return range and { 2 * range[1], 2 * range[2] }
  end,
}

---@type Hook
local GRID = {
  used = function(_, options)
    return options
  end,
  refines = function(add, w, options)
    return add(
      w,
      changed(options, "spacing", kinds.positive, function(spacing)
        return spacing / 2
      end)
    )
  end,
}

---@param reason string
---@return Hook
local function always(reason)
  return {
    obstacle = function()
      return reason
    end,
  }
end

local SINGLE = "it names single vertices"
local NAMES_VERTEX = always(SINGLE)

---A constant of one vertex or edge means another body if there are twice as many.
local PER_ELEMENT = { k_edge = true, k_bend = true, mass = true, rest_length = true, rest_angle = true }

---@param name string
---@return string
local function sets_constant(name)
  return ("it sets %s, whose meaning depends on the number of vertices"):format(name)
end

---A list that was made from the cell's own vertices fits it still. One of a fixed length does not.
---@param c Cell
---@param list any
local function require_fit(c, list)
  if type(list) == "table" and rawlen(list) < c.n - 1 then
    rule_out("vertices", SINGLE)
  end
end

---@type Hook
local ONE_PER_VERTEX = {
  refines = function(set, c, points)
    require_fit(c, points)
    return set(c, points)
  end,
}

---By the name of the call. A property is "noun.name" when it is read, and "noun.name=" when it is set.
---@type table<RefinementName, table<string, Hook>>
local HOOKS = {
  step = {
    ["world:run"] = {
      used = true,
      refines = function(run, w, options) -- the engine halves the step; this keeps the time covered
        return run(
          w,
          changed(options, "steps", kinds.count, function(steps)
            return 2 * steps
          end)
        )
      end,
    },
  },

  grid = {
    ["world:set_fluid"] = GRID,
    ["world:add_field"] = GRID,
    ["world:set_flow"] = {
      used = function(_, options)
        return option(options, "fn")
      end,
      refines = function(set, w, options)
        local function finer(grid)
          if 2 * math.max(grid[1], grid[2]) - 1 > MAX_FLOW_GRID then
            rule_out("grid", ("a flow's grid has at most %d points a side"):format(MAX_FLOW_GRID))
          end
          return { 2 * grid[1] - 1, 2 * grid[2] - 1 }
        end
        return set(w, changed(options, "grid", kinds.point, finer, option(options, "fn") and USUAL_FLOW_GRID))
      end,
    },
  },

  vertices = {
    ["sq.shapes.circle"] = CURVE,
    ["sq.shapes.ellipse"] = CURVE,
    ["sq.shapes.rectangle"] = CURVE,
    ["sq.shapes.star"] = CURVE,
    ["sq.shapes.curve"] = CURVE,
    ["sq.shapes.outline"] = CURVE,
    ["sq.shapes.regular"] = POLYGON,
    ["sq.shapes.polygon"] = POLYGON,
    ["world:place"] = {
      refines = function(place, w, options)
        placing = true
        local _ <close> = setmetatable({}, {
          __close = function()
            placing = false
          end,
        })
        return place(w, changed(options, "n", kinds.count, doubled, USUAL_VERTICES))
      end,
    },
    ["world:tile"] = {
      used = true,
      refines = function(tile, w, options)
        return tile(w, changed(options, "n", kinds.count, doubled, USUAL_VERTICES))
      end,
    },
    ["world:add_fiber"] = {
      used = true,
      refines = function(add, w, options)
        if option(options, "n") or kinds.length(option(options, "points")) == 2 then
          return add(w, changed(options, "n", kinds.count, doubled, USUAL_VERTICES, true))
        end
        return add(w, changed(options, "points", kinds.points(3, MAX_VERTICES), with_midpoints, nil, true))
      end,
    },
    ["cell:resample"] = {
      refines = function(resample, c, n)
        return resample(c, kinds.count.accept(n) and doubled(n, c.is_fiber) or n)
      end,
    },

    ["sq.shell"] = MATERIAL,
    ["sq.droplet"] = MATERIAL,
    ["sq.tissue"] = MATERIAL,
    ["material:with"] = {
      refines = function(with, material, changes)
        return with(material, changed(changes, "remesh", RANGE, halved_range))
      end,
    },
    ["cell.remesh="] = {
      refines = function(set, c, range)
        return set(c, range and halved_range(range))
      end,
    },
    ["cell.remesh"] = READ_RANGE,
    ["material.remesh"] = READ_RANGE,

    ["cell:set_vertices"] = ONE_PER_VERTEX,
    ["cell:set_velocities"] = ONE_PER_VERTEX,
    ["cell:set"] = {
      obstacle = function(_, name, _, index)
        return index and SINGLE or PER_ELEMENT[name] and sets_constant(name)
      end,
      refines = function(set, c, name, value)
        require_fit(c, value)
        return set(c, name, value)
      end,
    },
    ["cell:get"] = {
      obstacle = function(_, _, index)
        return index and SINGLE
      end,
    },
    ["cell:set_force"] = {
      obstacle = function(_, _, _, vertex)
        return vertex and SINGLE
      end,
    },
    ["cell:set_forces"] = NAMES_VERTEX,
    ["cell:pin"] = NAMES_VERTEX,
    ["cell:unpin"] = NAMES_VERTEX,
    ["world:add_bond"] = NAMES_VERTEX,
    ["cell.k_edge="] = always(sets_constant "k_edge"),
    ["cell.k_bend="] = always(sets_constant "k_bend"),
    ["cell.mass="] = always(sets_constant "mass"),
    ["sq.material"] = always "it uses sq.material, whose constants are those of one vertex or edge",
    ["sq.world"] = {
      obstacle = function(options)
        return option(options, "contact") == "rough" and "with rough contact, the vertices are the bumps"
      end,
    },
  },
}

---@param call string
---@return table holder, string key of the function that serves it
local function place_of(call)
  local noun, mark, name, sets = call:match "^(%l+)([:.])([%w_.]+)(=?)$"
  if noun == "sq" then
    return class.functions[call], "call"
  elseif mark == ":" then
    return class.all[noun].methods, name
  end
  return class.all[noun].properties[name], sets == "" and "get" or "set"
end

---@param name RefinementName
---@param hook Hook
---@param call function
---@return function
local function hooked(name, hook, call)
  local used, obstacle, refines = hook.used, hook.obstacle, name == chosen and hook.refines
  return function(...)
    local reason = obstacle and obstacle(...)
    if reason then
      rule_out(name, reason)
    end
    if not notes.used[name] and (used == true or used and used(...)) then
      notes.used[name] = true
      files.store(path, notes)
    end
    if refines then
      return refines(call, ...)
    end
    return call(...)
  end
end

---A checkpoint's cells and grids stay as they were saved.
---@param load fun(path: string): World
---@return fun(path: string): World
local function watched_load(load)
  return function(file)
    local w = load(file)
    if w.vertex_count > 0 then
      rule_out("vertices", "its cells come from a checkpoint")
    end
    if w:fluid() or w:fields()[1] then
      rule_out("grid", "a grid comes from a checkpoint")
    end
    return w
  end
end

---@param new fun(options: WorldOptions): World
---@return fun(options: WorldOptions): World
local function watched_world(new)
  return function(options)
    if option(options, "seed") and not notes.own_seed then
      notes.own_seed = true
      files.store(path, notes)
    end
    return new(options)
  end
end

---Makes one refinement in this run, or none, and keeps notes on all of them in its folder.
---@param folder string
---@param name? RefinementName
function refinements.install(folder, name)
  path, chosen = folder .. refinements.FILE, name
  core.set_step_share(name == "step" and 0.5 or 1)
  for refinement, hooks in pairs(HOOKS) do
    for call, hook in pairs(hooks) do
      local holder, key = place_of(call)
      holder[key] = hooked(refinement, hook, assert(holder[key], call))
    end
  end
  class.functions["sq.load"].call = watched_load(class.functions["sq.load"].call)
  class.functions["sq.world"].call = watched_world(class.functions["sq.world"].call)
end

---@param folder string of a run
---@return RefinementNotes
function refinements.notes(folder)
  return files.fetch(folder .. refinements.FILE) or { used = {}, obstacles = {} }
end

return refinements
