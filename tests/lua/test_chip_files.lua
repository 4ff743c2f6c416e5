-- Fibres, nuclei, fields and the fluid in every kind of file, each opened with a real reader.
local sq = require "squishy"
local t = require "harness"
local chip = require "chip"
local reader = require "reader"
local shell = require "shell"

local world, fluid = chip.build(0.25)
world:run { to = 0.5 }
local dye, flap, grid = world:field "dye", world:fibers()[1], fluid:grid()

-- A point of the fluid's grid, and the nearest of the dye's.
local ROW, COLUMN = 7, 10
local x, y = grid.x[COLUMN], grid.y[ROW]
local ux, uy = fluid:velocity(x, y)

t.test("the fluid's grid has its values at its points, and marks the solid ones", function()
  assert(#grid.x == 48 and #grid.y == 24 and x == 2.375 and y == 1.625)
  t.close(grid.ux[ROW][COLUMN], ux, 1e-12)
  t.close(grid.pressure[ROW][COLUMN], fluid:pressure(x, y), 1e-12)
  assert(grid.solid[ROW][COLUMN] == 0 and grid.solid[6][28] == 1 and grid.ux[6][28] == 0)
end)

t.test("numpy and a CSV reader find the grids", function()
  world:snapshot(sq.out "all.npz")
  fluid:snapshot(sq.out "fluid.npz")
  fluid:snapshot(sq.out "fluid.csv")
  local all, own = reader.arrays "all.npz", reader.arrays "fluid.npz"
  local row = reader.csv(sq.out "fluid.csv")[(ROW - 1) * 48 + COLUMN]
  for _, name in ipairs { "ux", "uy", "pressure", "solid" } do
    local value = grid[name][ROW][COLUMN]
    assert(all["fluid." .. name][ROW][COLUMN] == value and own[name][ROW][COLUMN] == value and row[name] == value, name)
  end
  assert(all["fluid.x"][COLUMN] == x and own.y[ROW] == y and row.x == x and row.y == y and own.time == 0.5)
  t.close(all["field.dye"][3][2], dye:at(all["field.dye.x"][2], all["field.dye.y"][3]), 1e-12)
  assert(all["cell.host"][2] == 1 and all["cell.is_fiber"][5] and all.offsets[6] - all.offsets[5] == flap.n)
end)

t.test("VTK reads every part of a .pvd, and finds the fluid's velocity at a point", function()
  local recorder = world:record(sq.out "all.pvd")
  recorder:capture()
  recorder:close()
  local parts = reader.script("read_formats", "parts", sq.out "all.pvd", x, y)
  assert(parts:find "^polygons 4 lines 6\n", parts)
  local vx, vy = parts:match "velocity (%S+) (%S+) 0.0"
  assert(tonumber(vx) == grid.ux[ROW][COLUMN] and math.abs(vy - uy) < 1e-12)
  t.equal(tonumber(parts:match "pressure (%S+)"), grid.pressure[ROW][COLUMN])
  t.close(tonumber(parts:match "dye (%S+)"), dye:at(2.25, 1.75), 1e-12)
end)

t.test("ASE and a CSV reader find the fibre's vertices", function()
  world:snapshot(sq.out "all.dump")
  world:snapshot(sq.out "all.csv", { vertices = true })
  local rows, tip = reader.csv(sq.out "all.csv"), flap:vertices()[flap.n]
  assert(rows[#rows].tag == "flap" and rows[#rows].x == tip[1])
  local last_x, last_y = reader.script("read_formats", "dump", sq.out "all.dump"):match "(%S+) (%S+)\n$"
  t.near(t.distance(tip, { tonumber(last_x), tonumber(last_y) }), 0, 1e-12)
end)

local function blue(color) return tonumber(color:sub(5), 16) end

t.test("a PNG and an SVG are darker where the fluid is faster, and have its streamlines", function()
  local bare = sq.world { box = { 4, 4 }, periodic = "x" }
  bare:set_fluid({ viscosity = 1, spacing = 0.25, force = { 1, 0 } }):settle()
  for _, name in ipairs { "speed.png", "speed.svg" } do
    bare:snapshot(sq.out(name), { width = 200, background = "speed" })
    bare:snapshot(sq.out("lines-" .. name), { width = 200, streamlines = 4, caption = "" })
  end
  for _, name in ipairs { "speed", "lines-speed" } do
    shell.must { "rsvg-convert", "-b", "white", "-o", sq.out(name .. ".svg.png"), sq.out(name .. ".svg") }
  end
  local column = {}
  for row = 10, 190 do
    column[#column + 1] = "100," .. row
  end
  for _, ending in ipairs { ".png", ".svg.png" } do
    local shades = reader.picture(sq.out("speed" .. ending), "100,12", "100,50", "100,100", "30,100")
    assert(blue(shades[1]) > blue(shades[2]) and blue(shades[2]) > blue(shades[3]) and shades[3] == shades[4], ending)
    local colors, lines = reader.picture(sq.out("lines-speed" .. ending), table.unpack(column)), 0
    for i = 2, #colors do
      lines = lines + (colors[i] ~= "ffffff" and colors[i - 1] == "ffffff" and 1 or 0)
    end
    t.near(lines, 4, 1)
  end
end)

t.test("a browser draws the background, the nucleus and the fibre", function()
  world:cell(2).color, flap.color = "#ff0000", "#0000ff"
  local movie = world:record(sq.out "all.html", { background = "speed", streamlines = true, view = { 0, -3, 12, 9 } })
  movie:capture()
  movie:close()
  local function pixel(px, py)
    return ([[(({ width, height }, scale = 0.97 / 12 * Math.min(width, height)) => document.getElementById("scene")
      .getContext("2d").getImageData(width / 2 + scale * %g, height / 2 - scale * %g, 1, 1).data.join())
      (document.getElementById("scene"))]]):format(px - 6, py - 3)
  end
  local lines = reader.script("browser", "chromium", sq.out "all.html", pixel(world:cell(2):center()),
    pixel(table.unpack(flap:vertices()[4])), pixel(0.5, 3.1), pixel(0.5, 0.15)):gmatch "[^\n]+"
  t.equal(lines(), "255,0,0,255")
  assert(lines():find "^0,0,%d%d%d,255")
  local fast, slow = lines():match "(%d+),255$", lines():match "(%d+),255$"
  assert(tonumber(fast) < slow - 30, fast .. " " .. slow)
end)

t.test("info describes the fluid and the field", function()
  world:save(sq.out "chip.sq")
  t.command(0, { "info", "chip.sq" }, "viscosity 1", "48 by 24", "dye")
end)
