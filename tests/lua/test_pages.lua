-- The HTML movie and squishy watch, in headless Chromium.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

local TOOLS = [[
  get = (id) => document.getElementById(id);
  until = async (holds) => {
    for (let i = 0; i < 3000 && !holds(); i++) await new Promise((go) => setTimeout(go, 10));
    return !!holds();
  };
  at = (type, x, y, more) => get("scene").dispatchEvent(
    new (type == "wheel" ? WheelEvent : PointerEvent)(type, { clientX: x, clientY: y, ...more }));
  pixel = (x, y) => get("scene").getContext("2d").getImageData(x, y, 1, 1).data.join(); ""]]

-- Each step is an expression and the text of its value, or an action.
local function browse(page, steps)
  local words = { page, TOOLS }
  for i, step in ipairs(steps) do
    words[i + 2] = step[1]
  end
  local lines = reader.script("browser", table.unpack(words)):gmatch "([^\n]*)\n"
  lines()
  for _, step in ipairs(steps) do
    if step[2] then
      t.equal(step[1] .. " is " .. lines(), step[1] .. " is " .. step[2])
    end
  end
end

t.test("the page plays, scrubs, steps, zooms, recolours and names a cell", function()
  local world, odd = sq.world { box = { 10, 10 }, periodic = "x" }, "</script><img src=x onerror=alert(1)>"
  world:enclose()
  world:add_cell {
    shape = sq.shapes.circle { radius = 1 },
    at = { 5, 5 },
    color = "#ff0000",
    tag = odd,
    velocity = { 1, 0 },
  }
  world:add_cell { shape = sq.shapes.star { points = 5, outer = 1.5, inner = 0.7 }, at = { 0, 8 } }
  world.integrator.dt = 0.001
  world:record(sq.out "<a>.html", { every = 0.5, fps = 50 })
  world:run { to = 5 }
  browse(sq.out "<a>.html", {
    {
      "[document.title, get('caption').textContent, get('seek').max, pixel(450, 320)].join()",
      "<a>,t = 0.0,10,255,0,0,255",
    },
    {
      "at('pointermove', 450, 320); JSON.stringify(get('tip').textContent.split('\\n').slice(0, 3))",
      ('["cell 1","at 5, 5","tag %s"]'):format(odd),
    },
    {
      "get('color').value = 'tag'; get('color').onchange(); [pixel(450, 320), "
        .. "get('key').textContent, document.images.length].join()",
      "86,180,233,255," .. odd .. ",0",
    },
    { "pixel(550, 320)", "0,0,0,0" },
    { "for (let i = 0; i < 3; i++) at('wheel', 450, 320, { deltaY: -100 }); pixel(550, 320)", "86,180,233,255" },
    {
      "get('scene').ondblclick(); get('seek').value = 6; get('seek').oninput(); "
        .. "get('forward').click(); get('caption').textContent",
      "t = 3.5",
    },
    { "[pixel(450, 320), pixel(668, 320), get('tip').hidden].join()", "0,0,0,0,86,180,233,255,true" },
    { "get('color').value = 'speed'; get('color').onchange(); pixel(668, 320)", "253,231,37,255" },
    { "shot:" .. sq.out "movie.png" },
    { "get('play').click(); until(() => get('caption').textContent < 't = 3')", "True" },
  })
end)

t.test("watch shows a run, restarts an endless one at a save, shows an error and recovers", function()
  local function save(name, text) -- as editors do, by renaming
    return "run:"
      .. t.write(
        name .. ".sh",
        ("mv %s %s"):format(shell.quote(t.write(name, text)), shell.quote(sq.out "live.lua"))
      )
  end
  local scenario = [[local sq = require "squishy"
    local world = sq.world { box = { 30, %d } }
    world:fill { count = 20, shape = sq.shapes.circle { radius = 1 } }
    world:run { to = %s }]]
  t.write("live.lua", scenario:format(30, "1e9"))
  local start = [[cd "$1"; "$0" watch live.lua >watch.txt 2>&1 & echo $!
      until [ -e out/live/watch.html ]; do kill -0 $! || exit 9; sleep 0.02; done]]
  local pid = shell.must({ "sh", "-c", start, t.program, sq.out "." }):match "%d+"
  local ok, failure = pcall(browse, sq.out "out/live/watch.html", {
    { "until(() => document.images[0]?.naturalHeight > 800 && /running/.test(document.title))", "True" },
    { save("broken", "\nrequire 'squishy'.world { ['<b>'] = 1 }") },
    { "until(() => /live.lua:2:.*<b>/.test(get('message').textContent))", "True" },
    { "shot:" .. sq.out "watch.png" },
    { save("mended", scenario:format(10, "0.1")) },
    {
      "until(() => document.images[0].naturalHeight < 400 && /done/.test(document.title) && get('message').hidden)",
      "True",
    },
  })
  shell.must { "sh", "-c", "kill $0", pid }
  assert(ok, failure)
  assert(t.read(sq.out "watch.txt"):find "live.lua:2:")
end)
