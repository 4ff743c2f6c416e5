-- Runs the dense workload in LAMMPS, in its fastest set-up that is exact. It has no area term.
local sq = require "squishy"
local measure = require "measure"
local dense = require "dense"
local shell = require "shell"

local lammps = {}

local INPUT = [[
units lj
dimension 2
atom_style $style
atom_modify map array sort 0 0
read_data dense.data
mass 1 1
bond_style harmonic
bond_coeff 1 50 1
angle_style harmonic
angle_coeff 1 50 168.75
$pair
special_bonds lj/coul 0 1 1
neighbor 0.6 bin
neigh_modify every 5 delay 15 check yes
comm_modify cutoff 2.2
timestep $dt
fix 1 all nve
thermo_style custom step ebond eangle evdwl ke
thermo_modify norm no format float %.12g
]]

-- Both are springs of stiffness 100 between disks of diameter 1 and mass 1, which do not spin.
local PLAIN = {
  style = "angle",
  pair = "pair_style mie/cut 1.0\npair_coeff 1 1 50 2 -2 -1\npair_modify shift yes",
  atom = function(id, cell, x, y) return ("%d %d 1 %.17g %.17g 0"):format(id, cell, x, y) end,
  velocity = "%d %.17g %.17g 0",
}
local GRANULAR = {
  style = "hybrid angle sphere",
  -- Granular lists ignore special_bonds, so bonded disks would rub on each other.
  pair = ("pair_style gran/hooke/history 100 %.17g 0 0 %g 0\n"):format(100 * 2 / 7, dense.friction)
    .. "pair_coeff * *\ncomm_modify vel yes\nneigh_modify exclude molecule/intra all",
  atom = function(id, cell, x, y) return ("%d 1 %.17g %.17g 0 %d 1 %.17g"):format(id, x, y, cell, 6 / math.pi) end,
  velocity = "%d %.17g %.17g 0 0 0 0",
}

local function write(name, text)
  local file <close> = assert(io.open(sq.out(name), "w"))
  assert(file:write(text))
  assert(file:flush())
end

local function data(side, model)
  local n, atoms, velocities, bonds, angles = dense.n, {}, {}, {}, {}
  for c = 0, side * side - 1 do
    local x, y, angle, vx, vy = dense.cell(side, c)
    local function id(k) return c * n + k % n + 1 end
    for k = 0, n - 1 do
      local i, turn = id(k), angle + 2 * math.pi * k / n
      local at_x, at_y = x + dense.radius * math.cos(turn), y + dense.radius * math.sin(turn)
      atoms[i] = model.atom(i, c + 1, at_x, at_y)
      velocities[i] = model.velocity:format(i, vx, vy)
      bonds[i] = ("%d 1 %d %d"):format(i, i, id(k + 1))
      angles[i] = ("%d 1 %d %d %d"):format(i, id(k - 1), i, id(k + 1))
    end
  end
  local text = ("dense\n\n%d atoms\n%d bonds\n%d angles\n1 atom types\n1 bond types\n1 angle types\n"):format(
    #atoms,
    #bonds,
    #angles
  ) .. ("0 %.17g xlo xhi\n0 %.17g ylo yhi\n-0.5 0.5 zlo zhi\n"):format(dense.box(side))
  for _, section in ipairs {
    { "Atoms", atoms },
    { "Velocities", velocities },
    { "Bonds", bonds },
    { "Angles", angles },
  } do
    text = text .. "\n" .. section[1] .. "\n\n" .. table.concat(section[2], "\n") .. "\n"
  end
  return text
end

local function write_input(side, friction, last_line)
  local model = friction and GRANULAR or PLAIN
  write("dense.data", data(side, model))
  write("dense.in", INPUT:gsub("%$(%a+)", { style = model.style, pair = model.pair, dt = dense.dt }) .. last_line)
end

-- LAMMPS, kept waiting. `turn` takes so many more steps, and returns the processor's seconds for them.
function lammps.partner(side, friction)
  write_input(side, friction, "")
  local partner = measure.partner {
    "env", "-C", sq.out ".", "OMP_NUM_THREADS=1", "stdbuf", "-oL", "lmp", "-log", "none",
  }
  partner.ask("include dense.in\nrun 0", "^Loop time")
  function partner.turn(steps)
    local seconds = partner.ask(("run %d pre no"):format(steps), "^Loop time of (%S+)")
    return seconds * partner.ask("", "([%d.]+)%% CPU use") / 100
  end
  return partner
end

-- Returns the seconds of the time loop alone, and the final edge, bend, contact and kinetic energies.
function lammps.run(side, steps, ranks, friction)
  write_input(side, friction, ("run %d\n"):format(steps))
  local words = { "env", "-C", sq.out ".", "OMP_NUM_THREADS=1" }
  local launcher = ranks and { "mpirun", "--allow-run-as-root", "--oversubscribe", "-np", ranks } or {}
  for _, part in ipairs { launcher, { "lmp", "-in", "dense.in", "-log", "none" } } do
    table.move(part, 1, #part, #words + 1, words)
  end
  local output = shell.must(words)
  local edge, bend, contact, kinetic, seconds = output:match "(%S+) +(%S+) +(%S+) +(%S+) *\nLoop time of (%S+)"
  return assert(tonumber(seconds), output),
    { edge = tonumber(edge), bend = tonumber(bend), contact = tonumber(contact), kinetic = tonumber(kinetic) }
end

return lammps
