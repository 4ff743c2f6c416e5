local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local function session(text, ...)
  local status, output, errors =
    shell.run { "sh", "-c", 'input=$1; shift; "$0" repl "$@" <"$input"', t.program, t.write("input", text), ... }
  t.equal(status, 0)
  return output, errors
end

t.test("the prompt prints values, takes several lines and survives errors", function()
  local output, errors = session [[
local w = sq.world { box = { 4, 4 } }
w
w:add_cell { shape = sq.shapes.circle { radius = 1, n = 8 },
  at = { 2, 2 } }
w.tme
= = 1
for i = 1, 2 do
  print(i)
end
{ 1.5, "a", b = { w.integrator } }, nil
]]
  t.equal(
    output,
    'world (0 cells, time 0)\ncell 1 (8 vertices at 2, 2)\n1\n2\n{ 1.5, "a", b = { integrator '
      .. "(verlet, dt = auto) } }\tnil\n"
  )
  assert(errors:find "did you mean 'time'" and errors:find "near '='", errors)
end)

t.test("it loads a checkpoint, and help shows the reference", function()
  require "furnished"():save(sq.out "a.sq")
  local output = session(
    "world.cell_count\nhelp(world.fill)\nhelp(sq.shapes.star)\nhelp "
      .. "'cell:overlaps'\nhelp(world:wall 'top')\nhelp 'zzz'\n",
    sq.out "a.sq"
  )
  for _, part in ipairs {
    "^11\n",
    "random places",
    "a vertex on each corner",
    "touches, crosses or nests",
    "body:set_load +Lets a load",
    "nothing on that",
  } do
    assert(output:find(part), part .. " is not in " .. output)
  end
end)

t.test("help finds options, commands and headings, and shows only what was asked for", function()
  for topic, part in pairs {
    motility = "motility = 0: the speed at which",
    fill = "^world:fill\n.*\n    world:fill { count",
    ["group:force"] = "^body:force%(%): returns",
    ["cell:torque"] = "nothing on that",
    ["--threads"] = "the most threads",
    ["squishy watch"] = "watch%.html",
    ["sq.motion"] = "sq%.motion%.from_file.*sq%.motion%.spin",
    bodies = "^Bodies\n.*body:impulse",
    limits = "4096",
    material = "^Materials\n.*sq%.droplet",
    ["%("] = "nothing on that.*Shapes",
  } do
    local output = session(("help %q"):format(topic))
    assert(output:find(part) and not output:find "[`\0]" and not output:find "%.md", topic .. ": " .. output)
  end
  assert(not session("help 'world:fill'"):find "world:place")
end)

t.test("on a terminal it has a history, and Ctrl-C stops only the statement", function()
  local script = [[
import fcntl, os, pty, struct, sys, termios, time
pid, fd = pty.fork()
if pid == 0:
    time.sleep(0.1)
    os.execve(sys.argv[1], [sys.argv[1], "repl"], {**os.environ, "RLWRAP_HOME": sys.argv[2], "TERM": "vt100"})
fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
for send, expect in ("", "> "), ("n = (n or 40) + 1; print(n)\r", "41\r"), ("\x1b[A\r", "42\r"), \
        ("print(6 * 9) while true do end\r", "54\r"), ("\3", "interrupted"), ("\3", "\n"), ("n + 1\r", "43\r"):
    time.sleep(0.2)
    os.write(fd, send.encode())
    seen = b""
    while expect.encode() not in seen:
        seen += os.read(fd, 999)
os.write(fd, b"\4")
print(os.waitpid(pid, 0)[1])]]
  t.equal(shell.must { "timeout", 60, reader.python, "-c", script, t.program, sq.out "." }, "0\n")
end)
