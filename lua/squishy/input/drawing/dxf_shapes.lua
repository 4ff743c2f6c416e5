-- How each kind of DXF entity is drawn.
local affine = require "squishy.input.drawing.affine"
local splines = require "squishy.input.drawing.splines"

---@class DxfShape
---@field draw fun(pen: Pen, e: Entity): Paint?, string? returns its fill or width, and why it is left out
---@field in_own_plane? boolean its coordinates are mirrored when it faces down

---@type table<string, DxfShape>
local shapes = {}

---The numbers that have a code, among the places from `first` to `last`.
---@param e Entity
---@return number[]
local function numbers(e, code, first, last)
  local list = {}
  for i = first, last do
    list[#list + 1] = e.codes[i] == code and e:number_at(i) or nil
  end
  return list
end

---The same for points. A bulge that follows one is its third number.
---@param e Entity
---@return number[][]
local function points(e, code, first, last)
  local list = {}
  for i = first, last do
    if e.codes[i] == code then
      local y = e.codes[i + 1] == code + 10 and e:number_at(i + 1)
      list[#list + 1] = { e:number_at(i), y or e.source:fail(e.rows[i], nil, "%s has an x with no y", e.kind), 0 }
    elseif e.codes[i] == 42 and list[1] then
      list[#list][3] = e:number_at(i)
    end
  end
  return list
end

---@param pen Pen
---@param corners number[][] x, y, and the bulge of the piece that follows
---@param closed boolean
local function draw_corners(pen, corners, closed)
  for i = 1, corners[1] and #corners + (closed and 1 or 0) or 0 do
    local p = corners[i] or corners[1]
    if i == 1 then
      pen:move(p[1], p[2])
    else
      pen:bulge(p[1], p[2], corners[i - 1][3])
    end
  end
  if closed then
    pen:close()
  end
end

---A polyline that is equally wide all along is a band with flat ends.
---@param pen Pen
---@param widths number[]
---@return Paint?
local function widened(pen, widths)
  local width = widths[1] or 0
  for _, other in ipairs(widths) do
    if other ~= width then
      return pen.drawing:omit("the width of " .. pen.name, "it varies")
    end
  end
  return width > 0 and { band = { width = math.min(width, 1e60) } } or nil
end

---From one angle to the next, counter-clockwise. Equal ones make a whole turn.
---@return number
local function sweep_between(from, to, turn)
  local part = (to - from) / turn % 1
  return 2 * math.pi * (part < 1e-9 and 1 or part)
end

shapes.LINE = {
  draw = function(pen, e)
    pen:move(e:number(10), e:number(20))
    pen:line(e:number(11), e:number(21))
  end,
}

shapes.CIRCLE = {
  in_own_plane = true,
  draw = function(pen, e)
    pen:ellipse(e:number(10), e:number(20), e:number(40), e:number(40))
  end,
}

shapes.ARC = {
  in_own_plane = true,
  draw = function(pen, e)
    local radius, from, to = e:number(40), e:number(50), e:number(51)
    if from ~= to then
      pen:arc({ radius, 0, 0, radius, e:number(10), e:number(20) }, math.rad(from % 360), sweep_between(from, to, 360))
    end
  end,
}

shapes.ELLIPSE = {
  draw = function(pen, e)
    local x, y, ratio = e:number(11), e:number(21), e:number(40) * (e:number(230, 1) < 0 and -1 or 1)
    local from, to = e:number(41, 0), e:number(42, 2 * math.pi)
    local sweep = math.abs(to - from - 2 * math.pi) < 1e-5 and 2 * math.pi or sweep_between(from, to, 2 * math.pi)
    pen:arc({ x, y, -ratio * y, ratio * x, e:number(10), e:number(20) }, from, sweep)
  end,
}

shapes.LWPOLYLINE = {
  in_own_plane = true,
  draw = function(pen, e)
    local corners, widths, constant = points(e, 10, 1, #e.codes), {}, e:number(43, 0)
    draw_corners(pen, corners, e:has_flag(1))
    for i, code in ipairs(e.codes) do -- each corner has the widths at both ends of the piece that follows
      if code == 10 then
        widths[#widths + 1], widths[#widths + 2] = constant, constant
      elseif (code == 40 or code == 41) and widths[1] and constant == 0 then
        widths[#widths + code - 41] = e:number_at(i)
      end
    end
    return widened(pen, table.move(widths, 1, #widths - (e:has_flag(1) and 0 or 2), 1, {}))
  end,
}

shapes.POLYLINE = {
  in_own_plane = true,
  draw = function(pen, e)
    if e:has_flag(16) or e:has_flag(64) then
      return nil, "a mesh"
    end
    local corners, widths, first, last = {}, {}, e:number(40, 0), e:number(41, 0)
    for _, v in ipairs(e.parts) do
      if not v:has_flag(16) then -- which marks the frame of a fitted curve
        corners[#corners + 1] = { v:number(10), v:number(20), v:number(42, 0) }
        widths[#widths + 1], widths[#widths + 2] = v:number(40, first), v:number(41, last)
      end
    end
    draw_corners(pen, corners, e:has_flag(1))
    return widened(pen, table.move(widths, 1, #widths - (e:has_flag(1) and 0 or 2), 1, {}))
  end,
}

---@param pen Pen
---@param e Entity
---@param s table with the degree, the weights, and whether it is closed
local function draw_spline(pen, e, s, first, last)
  s.knots, s.controls, s.fits = numbers(e, 40, first, last), points(e, 10, first, last), points(e, 11, first, last)
  s.first, s.last = points(e, 12, first, last)[1], points(e, 13, first, last)[1]
  if s.controls[1] or not s.fits[1] then
    splines.by_controls(pen, s)
  else
    splines.through(pen, s)
  end
end

shapes.SPLINE = {
  draw = function(pen, e)
    local s = { degree = e:number(71, 3), weights = numbers(e, 41, 1, #e.codes), closed = e:has_flag(1) }
    draw_spline(pen, e, s, 1, #e.codes)
  end,
}

-- Its corners are listed in a zigzag.
shapes.SOLID = {
  in_own_plane = true,
  draw = function(pen, e)
    for _, code in ipairs { 10, 11, e:find(13) and 13 or 12, 12 } do
      pen:line(e:number(code), e:number(code + 10))
    end
    return { rule = "evenodd" }
  end,
}
shapes.TRACE = shapes.SOLID

---One edge of a hatch's boundary, whose kind is at `first`. A clockwise arc has its angles negated.
---@param pen Pen
---@param e Entity
local function draw_edge(pen, e, first, last)
  local function get(code, default)
    return numbers(e, code, first, last)[1] or default or pen:fail("an edge has no group %d", code)
  end
  local kind = e:number_at(first)
  if kind == 1 then
    pen:line(get(10), get(20))
    pen:line(get(11), get(21))
  elseif kind == 2 or kind == 3 then
    local x, y, ratio = get(kind == 2 and 40 or 11), kind == 2 and 0 or get(21), kind == 2 and 1 or get(40)
    local angles = { math.rad(get(50)), math.rad(get(51)) }
    for k, angle in ipairs(angles) do -- an ellipse's are true angles, and not its parameter
      angles[k] = math.atan(math.sin(angle), ratio * math.cos(angle))
    end
    local sense, sweep = get(73, 1) == 0 and -1 or 1, sweep_between(angles[1], angles[2], 2 * math.pi)
    pen:arc({ x, y, -ratio * y, ratio * x, get(10), get(20) }, sense * angles[1], sense * sweep)
  elseif kind == 4 then
    draw_spline(pen, e, { degree = get(94), weights = numbers(e, 42, first, last) }, first, last)
  else
    pen:fail("it has an edge of the unknown kind %g", kind)
  end
end

---The places at which a code starts a part, and then the place after the last part.
---@param e Entity
---@return integer[]
local function starts(e, code, first, last)
  local list = {}
  for i = first, last do
    list[#list + 1] = e.codes[i] == code and i or nil
  end
  list[#list + 1] = last + 1
  return list
end

shapes.HATCH = {
  in_own_plane = true,
  draw = function(pen, e)
    local first = e:find(91) or 1
    local loops = starts(e, 92, first, (e:find(75, first) or e:find(98, first) or #e.codes + 1) - 1)
    for k = 1, #loops - 1 do
      local flags, last = e:number_at(loops[k]), loops[k + 1] - 1
      if flags // 8 % 2 == 1 then
        pen.drawing:omit("a gap in " .. pen.name, "it is room for text")
      elseif flags // 2 % 2 == 1 then
        draw_corners(pen, points(e, 10, loops[k], last), true)
      else
        local edges = starts(e, 72, loops[k], last)
        for m = 1, #edges - 1 do
          draw_edge(pen, e, edges[m], edges[m + 1] - 1)
        end
        pen:close()
      end
    end
    local style = e:find(75, first)
    return { rule = style and ({ "outer", "ignore" })[e:number_at(style)] or "evenodd" }
  end,
}

---Draws the outline to which XCLIP has cut an insert, in the coordinates of its block. Two matrices of
---3 rows end the filter: from the world to the block, and from the world to the outline's own plane.
---@param pen Pen
---@param filter Entity
local function draw_filter(pen, filter)
  local corners, n = points(filter, 10, 1, #filter.codes), numbers(filter, 40, 1, #filter.codes)
  local function matrix(at)
    return { n[at + 1], n[at + 5], n[at + 2], n[at + 6], n[at + 4], n[at + 8] }
  end
  local to_world = corners[2] and n[24] and affine.inverse(matrix(#n - 12))
  pen.map = affine.compose(pen.map, matrix(#n - 24), to_world or pen:fail "its clip is damaged")
  if corners[3] then
    draw_corners(pen, corners, true)
  else
    pen:rectangle(corners[1][1], corners[1][2], corners[2][1], corners[2][2])
  end
end

return { of_kind = shapes, draw_filter = draw_filter }
