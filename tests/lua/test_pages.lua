-- The HTML movie and squishy watch, in headless browsers.
local sq = require "squishy"
local t = require "harness"
local reader = require "reader"
local shell = require "shell"

-- `place` finds a point of a movie whose view is the square from 0 to 10, when it is not zoomed.
local TOOLS = [[
  get = (id) => document.getElementById(id);
  text = (id) => get(id).hidden ? "hidden" : get(id).textContent;
  until = async (holds) => {
    for (let i = 0; i < 3000 && !holds(); i++) await new Promise((go) => setTimeout(go, 10));
    return !!holds();
  };
  place = (x, y) => {
    const { width, height } = get("scene"), scale = 0.097 * Math.min(width, height);
    return [width / 2 + scale * (x - 5), height / 2 - scale * (y - 5)];
  };
  tip = (x, y) => {
    const [clientX, clientY] = place(x, y);
    get("scene").dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    return text("tip").split("\n");
  };
  pixels = (...box) => get("scene").getContext("2d").getImageData(...box).data;
  pixel = (x, y) => pixels(...place(x, y).map(Math.floor), 1, 1).join();
  redWidth = () => new Uint32Array(pixels(0, get("scene").height >> 1, get("scene").width, 1).buffer)
    .filter((rgba) => rgba == 0xff0000ff).length / Math.min(get("scene").width, get("scene").height);
  seek = (at) => { get("seek").value = at; get("seek").oninput(); return drawn(); };
  drawn = () => until(() => get("scene").ariaBusy == "false");
  marks = () => new Uint32Array(pixels(0, 0, get("scene").width, get("scene").height).buffer).includes(0xff7e00e6);
  choose = (name) => { get("color").value = name; get("color").onchange(); return text("key"); };
  ""]]

-- Each step is an action, or an expression and the text of its value.
local function browse(browser, page, steps)
  local words, expected = { browser, page }, {}
  for i, step in ipairs(steps) do
    if i == 1 or type(steps[i - 1]) == "string" and steps[i - 1]:find "^open:" then
      words[#words + 1], expected[#expected + 1] = TOOLS, { "the tools", "" }
    end
    words[#words + 1], expected[#expected + 1] = step[1] or step, step[1] and step
  end
  local lines, wrong = reader.script("browser", table.unpack(words)):gmatch "([^\n]*)\n", {}
  for _, step in ipairs(expected) do
    local line = lines()
    wrong[#wrong + 1] = line ~= step[2] and ("%s is %s, not %s"):format(step[1], line, step[2]) or nil
  end
  assert(not wrong[1], table.concat(wrong, "\n"))
end

local ODD, VIEW = "</script><img src=x onerror=alert(1)>", { 0, 0, 10, 10 }

-- A red disk crosses the box, and is quicker in just one of 41 frames.
local function record_crossing()
  local world = sq.world { box = { 10, 10 }, periodic = "x" }
  local disk = world:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { 5, 5 }, color = "#ff0000", tag = ODD }
  world:add_cell { shape = sq.shapes.star { points = 5, outer = 1.5, inner = 0.7 }, at = { 0, 8 } }
  for i = 1, 14 do
    world:add_cell { shape = sq.shapes.circle { radius = 0.25, n = 8 }, at = { 0.7 * i - 0.35, 1 }, tag = i }
  end
  world:add_wall { center = { 5, 8 }, radius = 1, solid = true, color = "#0000ff" }
  world:add_wall { center = { 7.2, 8 }, radius = 0.5 }
  world.integrator.dt = 0.001
  for time, speed in pairs { [0] = 1, [0.2] = 3, [0.3] = 1 } do
    world:at(time, function() disk:set_velocity(speed, 0) end)
  end
  local movies = {
    world:record(sq.out "<a>.html", { every = 0.25, fps = 50, view = VIEW }),
    world:record(sq.out "own.html", {
      every = 5,
      view = VIEW,
      color = function(cell) return cell == disk and "blue" or cell.id end,
      label = "area",
      range = { 0, 5 },
    }),
  }
  world:run { to = 10 }
  t.write("unfinished.html", t.read(sq.out "own.html"):sub(1, -100))
  for _, movie in ipairs(movies) do
    movie:close()
  end
  return disk
end

local function circle(radius) return sq.shapes.circle { radius = radius, n = 16 } end

-- A cell whose outline has a property that rises tenfold, a fibre, a bond, and a wall that leaves the view.
local function record_outlines()
  local world = sq.world { box = { 14, 10 } }
  world:add_property { name = "myosin", on = "vertex" }
  world:add_property { name = "huge", default = 1e60 }
  world:add_property { name = "tiny", default = 1e-60 }
  local thick = sq.materials.medium:with { thickness = 0.4 }
  local cell = world:add_cell { shape = circle(2), at = { 5, 5 }, material = thick }
  world:add_cell { shape = circle(1), at = { 2, 8.5 } }
  world:add_fiber { points = { { 1, 1 }, { 9, 1 } } }
  world:add_bond { a = { cell, 5 }, b = { 5, 9.5 }, k = 0 }
  world:add_wall { from = { 8, 8 }, to = { 14, 8 }, thickness = 0.5, color = "#0000ff" }
  local movies = {
    world:record(sq.out "outlines.html", { view = VIEW, color = "myosin" }),
    world:record(sq.out "areas.html", { view = VIEW, color = "area" }),
  }
  for _, value in ipairs { 1, 10 } do
    cell:set("myosin", value, 1)
    for _, movie in ipairs(movies) do
      movie:capture()
    end
  end
end

-- A long channel, whose flow is twice as fast in the second frame.
local function record_channel()
  local world = sq.world { box = { 120, 3 }, periodic = "x" }
  world:enclose()
  world:add_cell { shape = circle(0.5), at = { 10, 1.5 } }
  local fluid = world:set_fluid { viscosity = 1, spacing = 0.5 }
  local movie = world:record(sq.out "channel.html", { background = "speed" })
  for _, force in ipairs { 0.1, 0.2 } do
    fluid.force = { force, 0 }
    fluid:settle()
    movie:capture()
  end
  world:snapshot(sq.out "channel.png", { background = "speed" })
  world:record(sq.out "stream.html", { view = { 55, -4, 65, 2 }, streamlines = 40 }):capture()
end

-- The pixels of the player down the middle of the channel, against those of the PNG. The scene of that spans y from 4.2
-- down to -1.2, in 35 rows from row 16.
local AGAINST_PNG = [[
  compare = async (url) => {
    const image = new Image(), sheet = document.createElement("canvas");
    await new Promise((loaded) => Object.assign(image, { onload: loaded, src: url }));
    Object.assign(sheet, { width: image.width, height: image.height }).getContext("2d").drawImage(image, 0, 0);
    const { width, height } = get("scene"), scale = (0.97 * width) / 120;
    at = (y) => pixels(width >> 1, Math.floor(height / 2 - scale * (y - 1.5)), 1, 1);
    return [28, 30, 32, 33, 35, 37, 38].every((row) => {
      const theirs = sheet.getContext("2d").getImageData(400, row, 1, 1).data;
      return at(4.2 - (5.4 * (row - 15.5)) / 35).every((value, i) => Math.abs(value - theirs[i]) < 14);
    });
  };
  ""]]

local BARS = [[[...get("key").children].map((bar) => {
  const [name, scale] = [...bar.children].map((part) => part.getBoundingClientRect());
  return bar.firstChild.textContent + (name.top < scale.bottom && scale.top < name.bottom && scale.right <= 390);
}).join()]]

for _, browser in ipairs { "chromium", "firefox" } do
  t.test("the movie in " .. browser, function()
    local disk = record_crossing()
    record_outlines()
    record_channel()
    local png = "data:image/png;base64," .. shell.must { "base64", "-w0", sq.out "channel.png" }
    collectgarbage()
    browse(browser, sq.out "<a>.html", {
      { "[document.title, text('caption'), text('counter'), text('unfinished')].join()", "<a>,t = 0.00,1 / 41,hidden" },
      { "pixel(5, 5) + ' ' + tip(5, 5).slice(0, 3)", "255,0,0,255 cell 1,at 5, 5,tag " .. ODD },
      { "[tip(0.2, 8)[0], tip(9.8, 8)[0], tip(10.3, 8), tip(-0.3, 8)].join()", "cell 2,cell 2,hidden,hidden" },
      { "[-0.01, 0, 0.01].some((x) => pixel(x, 3) != '0,0,0,0') + ' ' + pixel(-0.2, 3)", "true 0,0,0,0" },
      { "pixel(5, 8) + ' ' + pixel(7.2, 8)", "0,0,255,255 0,0,0,0" },

      { "row = () => Array.from({ length: 14 }, (_, i) => pixel(0.7 * i + 0.35, 1)); (before = row()).length", "14" },
      { "choose('tag').includes('14no tag') && row().join() == before.join()", "True" },
      { "new Set([...row(), pixel(5, 5), pixel(0.2, 8)]).size + ' ' + document.images.length", "16 0" },
      { "get('key').children.length + ' ' + (get('key').scrollWidth <= get('key').clientWidth)", "16 true" },
      { "choose('speed') + ' ' + choose('spin') + ' ' + choose('angle')", "speed03 spin01 angle01" },

      "key:Left",
      { "choose('as recorded'); get('color').focus(); text('counter')", "1 / 41" },
      "key:Right",
      "click:forward",
      { "track = get('seek').clientWidth; get('color').value + ' ' + text('counter')", "as recorded 3 / 41" },
      "key:Space",
      { "until(() => parseInt(text('counter')) > 12 && text('play') == 'Pause')", "True" },
      "key:End",
      "key:Right",
      { "[text('counter'), text('play'), get('seek').clientWidth == track].join()", "41 / 41,Play,true" },
      { "tip(5.2, 5)[1]", ("at %.6g, 5"):format((disk:center())) },

      { "get('seek').value = 0; get('seek').oninput(); whole = redWidth(); zoom = () => (redWidth() / whole).toFixed(0)"
        .. "; [clientX, clientY] = place(5, 5); for (let i = 0; i < 4; i++) get('scene').dispatchEvent("
        .. "new WheelEvent('wheel', { clientX, clientY, deltaY: -110 })); zoom()", "3" },
      "shot:" .. sq.out(browser .. ".png"),
      "size:390,700",
      { "zoom()", "3" },
      "click:fit",
      "touch:scene",
      { "zoom() + ' ' + text('tip').split('\\n')[0] + ' ' + marks()", "1 cell 1 true" },
      "shot:" .. sq.out(browser .. "-phone.png"),
      { "seek(12).then(() => text('tip').split('\\n')[0] + ' ' + marks())", "cell 1 true" },
      { "seek(0)", "True" },
      "key:Escape",
      { "text('tip') + ' ' + marks()", "hidden false" },
      "touch:195,220>204,226",
      { "text('tip').split('\\n')[0] + ' ' + (redWidth() < whole)", "cell 1 true" },
      "touch:300,220",
      { "text('tip') + ' ' + marks()", "hidden false" },
      "touch:165,220>135,220 225,220>255,220",
      { "zoom() + ' ' + text('tip')", "2 hidden" },
      "touch:scene",
      { "seek(16).then(() => text('tip').split('\\n')[0] + ' ' + marks())", "cell 1 true" },
      {
        "[...document.querySelectorAll('button, select')].every((b) => Math.min(b.offsetWidth, b.offsetHeight) >= 44)"
          .. " && document.documentElement.scrollWidth == 390",
        "True",
      },

      "open:" .. sq.out "own.html",
      { "about = (x, y) => tip(x, y).filter((line) => /colour|area/.test(line)); text('key')", "area0≥ 5" },
      { "about(5, 5).join()", ("area %.4g"):format(disk.area) },
      { "about(0.2, 8).join().slice(0, 22)", "colour (area) 2,area 3" },
      "open:" .. sq.out "unfinished.html",
      { "get('unfinished').hidden + ' ' + text('counter')", "false 1 / 2" },

      "size:900,700",
      "open:" .. sq.out "outlines.html",
      { "first = pixel(7, 5); text('key')", "myosin010" },
      { "seek(1).then(() => [pixel(7, 5) != first, text('key')].join())", "true,myosin010" },
      { "last = pixel(7, 5)", "253,231,37,255" },
      { "choose('myosin') + ' ' + (pixel(7, 5) == last)", "myosin010 true" },
      { "choose('area') + ' ' + (pixel(7, 5) == last) + ' ' + pixel(5, 8.5)", "area3.06112.25 false 194,24,43,255" },
      { "[tip(4, 1.1)[0], tip(4, 1.1).some((line) => /area/.test(line)), tip(4, 1.5)].join()", "fibre 3,false,hidden" },
      { "tip(5, 5).slice(-2).join()", "huge 1e+60,tiny 1e-60" },
      { "pixel(9.8, 8) + ' ' + pixel(10.3, 8)", "0,0,255,255 0,0,0,0" },
      "shot:" .. sq.out(browser .. "-outlines.png"),
      "drag:300,300>300,680>400,680>360,300",
      { "moved = 60 / (place(1, 0)[0] - place(0, 0)[0]); ''", "" },
      { "pixel(9.8 + moved, 8) + ' ' + pixel(10.3 + moved, 8)", "0,0,255,255 0,0,0,0" },
      "open:" .. sq.out "areas.html",
      { "parseFloat(text('key').slice(4)) > 1", "True" },

      "open:" .. sq.out "stream.html",
      { "band = (y) => pixels(300, get('scene').height / 2 - 0.097 * get('scene').width * (y + 1), 99, 25); ''", "" },
      { "[band(1.9).some(Boolean), band(2.4).some(Boolean)].join()", "true,false" },
      "open:" .. sq.out "channel.html",
      { AGAINST_PNG, "" },
      { "drawn().then(() => (key = text('key'), compare(png = '" .. png .. "')))", "False" },
      { "seek(1).then(() => compare(png))", "True" },
      { "[text('key') == key, at(3.5)[3], at(-0.5)[3]].join()", "true,0,0" },
      "shot:" .. sq.out(browser .. "-channel.png"),
      "size:390,700",
      { "choose('pressure'); " .. BARS, "pressuretrue,speedtrue" },
      "shot:" .. sq.out(browser .. "-bars.png"),
    })
  end)
end

t.test("a page says that it is finished only if its scenario got to the end", function()
  t.write(
    "ends.lua",
    [[local sq = require "squishy"
    local p = sq.params { fail = false }
    for _, name in ipairs { "dropped", "kept" } do
      movie = sq.world { box = { 5, 5 } }:record(name .. ".html")
      movie:capture()
      collectgarbage()
    end
    assert(not p.fail)]]
  )
  local function marks(name) return select(2, t.read(sq.out(name .. ".html")):gsub('class="finished"', "")) end
  t.command(0, { "ends.lua" })
  t.equal(marks "dropped" .. marks "kept", "11")
  t.command(1, { "ends.lua", "fail=true" })
  t.equal(marks "dropped" .. marks "kept", "10")
end)

t.test("a page that an earlier release began is kept, and the resumed run starts another", function()
  shell.must { "mkdir", "-p", sq.out "old" }
  for _, name in ipairs { "sq", "html" } do
    t.write("old/page." .. name, t.read(sq.here("../samples/version2-page." .. name)))
  end
  t.write("page.lua", t.read(sq.here "../samples/version2-page.lua"))
  local _, said = t.command(0, { "page.lua", "--resume", "--out", "old" })
  local function count(name, what) return select(2, t.read(sq.out("old/" .. name)):gsub(what, "")) end
  assert(said:find "page.earlier.html", said)
  t.equal(count("page.html", "DOCTYPE") .. count("page.earlier.html", "DOCTYPE"), "11")
  t.equal(count("page.html", 'class="frame"') .. count("page.earlier.html", 'class="frame"'), "23")
end)

t.test("watch shows a run, runs it again at each save, and says how it ended", function()
  local count = 0
  local function run(command)
    count = count + 1
    return "run:" .. t.write(count .. ".sh", ("cd %s; %s"):format(shell.quote(sq.out "."), command))
  end
  local function save(name, text) -- as editors do, by renaming
    t.write(count .. ".new", text)
    return run(("mv %d.new %s"):format(count, name))
  end
  local function sees(condition) return { ("until(() => %s)"):format(condition), "True" } end
  local scenario = [[local sq = require "squishy"
    local world = sq.world { box = { 30, (require "height") } }
    world:fill { count = 20, shape = sq.shapes.circle { radius = 1 } }
    world:run { to = %s }]]
  local medium = "local w = require('squishy').world { box = { 9, 9 } } w:%s w:run { stop = function() end }"
  t.write("live.lua", scenario:format "1e9")
  t.write("height.lua", "return 30")
  local start = [[cd "$1"; "$0" watch live.lua --threads 1 >watch.txt 2>&1 & echo $!
      until [ -e out/live/watch.html ]; do kill -0 $! || exit 9; sleep 0.02; done]]
  local pid = shell.must({ "sh", "-c", start, t.program, sq.out "." }):match "%d+"
  local ok, failure = pcall(browse, os.getenv "WATCH_BROWSER" or "chromium", sq.out "out/live/watch.html", {
    sees "document.images[0]?.naturalHeight > 800 && /running/.test(document.title)",
    save("height.lua", "\nrequire 'squishy'.world { ['<b>'] = 1 }"),
    sees "/height.lua:2:.*<b>/.test(text('message')) && /earlier run/.test(text('note'))",
    "size:390,700",
    { "innerWidth", "390" },
    "shot:" .. sq.out "watch.png",
    save("height.lua", "return 10"),
    sees "document.images[0]?.naturalHeight < 400 && /running/.test(document.title) && text('message') == 'hidden'",
    save("live.lua", "require 'squishy'.world { box = { 1, 2 } }; os.exit(0)"),
    sees "/done/.test(document.title) && document.images[0]?.naturalHeight > 1500",
    save("live.lua", "os.exit(not io.open 'again' or 3)"),
    sees "/done/.test(document.title) && document.images.length == 0",
    run "touch again live.lua",
    sees "/failed/.test(document.title) && /status 3/.test(text('message'))",
    save("live.lua", "require 'later'"),
    sees "/later/.test(text('message'))",
    save("later.lua", medium:format "add_field { name = 'dye', diffusion = 1, spacing = 1, value = 1 }"),
    sees "/running/.test(document.title) && document.images[0]?.naturalHeight > 800 && !document.querySelector('.old')",
    save("later.lua", medium:format "set_fluid { viscosity = 1, spacing = 1 }"),
    run "sleep 0.3; rm -rf out; timeout 60 sh -c 'until [ -e out/live/watch/live.png ]; do sleep 0.02; done'",
    "open:" .. sq.out "out/live/watch.html",
    sees "/running/.test(document.title) && document.images[0]?.naturalHeight > 800",
    "shot:" .. sq.out "watch-fluid.png",
    save("live.lua", "while true do end"),
    sees "/running/.test(document.title)",
    run("kill -INT " .. pid),
    sees "/stopped/.test(document.title) && /has ended/.test(text('note'))",
  })
  if not ok then
    shell.run { "sh", "-c", "kill $0", pid }
  end
  assert(ok, failure)
  assert(t.read(sq.out "watch.txt"):find "\nsquishy: [./]*height.lua:2:", t.read(sq.out "watch.txt"))
end)
