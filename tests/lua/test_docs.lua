-- The manual against the product.
local sq = require "squishy"
local t = require "harness"
local claims = require "claims"
local shell = require "shell"

local ROOT = sq.here "../.."

local function exported()
  local names = {}
  for name, member in pairs(sq) do
    for inner in pairs(type(member) == "table" and member or {}) do
      names[("sq.%s.%s"):format(name, inner)] = true
    end
    names["sq." .. name] = type(member) ~= "table" or nil
  end
  local world, shape = sq.world { box = { 9, 9 } }, sq.shapes.circle { radius = 1 }
  local cell = world:add_cell { shape = shape }
  local x, y = cell:center()
  for noun, object in pairs {
    world = world,
    cell = cell,
    wall = world:add_wall { from = { 5, 5 }, to = { 6, 6 } },
    group = world:group { cell },
    integrator = world.integrator,
    shape = shape,
    law = world:add_law { name = "law", on = "cell", energy = function() return 0 end },
    property = world:add_property { name = "property" },
    field = world:add_field { name = "field", diffusion = 1, spacing = 1 },
    fluid = world:set_fluid { viscosity = 1, spacing = 1 },
    bond = world:add_bond { a = { cell, 1 }, b = { 0, 0 }, k = 1 },
    junction = world:junction(cell, world:add_cell { shape = shape, at = { x + 2.2, y } }),
    material = sq.materials.soft,
    budget = sq.world({ box = { 1, 1 } }):budget(),
  } do
    local index = debug.getmetatable(object).__index
    for i = 1, debug.getinfo(index).nups do
      local kind, members = debug.getupvalue(index, i)
      local mark = kind == "methods" and ":" or kind == "properties" and noun ~= "material" and "."
      for name in pairs(mark and members or {}) do
        names[noun .. mark .. name] = true
      end
    end
  end
  return names
end

local function pages(folder, depth)
  local paths = {}
  for path in shell.must({ "find", ROOT .. "/" .. folder, "-maxdepth", depth, "-name", "*.md" }):gmatch "[^\n]+" do
    paths[#paths + 1] = path:sub(#ROOT + 2)
  end
  table.sort(paths)
  return assert(paths[1]) and paths
end

local function text_of(page) return t.read(ROOT .. "/" .. page) end

local REFERENCE = pages("docs/reference", 1)

-- The reference documents a name in backquotes at the start of a heading, or of a list item before its colon.
local function documented()
  local names = {}
  for _, page in ipairs(REFERENCE) do
    for line in text_of(page):gmatch "[^\n]+" do
      local head = line:match "^#+ (`.*)" or line:match "^%- (`.-`):" or ""
      for noun, rest in head:gmatch "`([%l_]+)([.:][%a_][%w_.]*)" do
        for _, owner in ipairs(noun == "body" and { "wall", "group" } or { noun }) do
          names[owner .. rest] = true
        end
      end
    end
  end
  return names
end

local function missing(wanted, from)
  local names = {}
  for name in pairs(wanted) do
    names[#names + 1] = not from[name] and name or nil
  end
  table.sort(names)
  return table.concat(names, " ")
end

t.test("the reference has all that is exported, and nothing else", function()
  assert(exported()["wall:set_load"] and exported()["cell.area"])
  t.equal(missing(exported(), documented()), "")
  t.equal(missing(documented(), exported()), "")
end)

t.test("the library's own modules cannot be required", function()
  for _, name in ipairs { "squishy.core", "squishy.model.world" } do
    assert(not pcall(require, name))
  end
end)

t.test("each call has a heading with a snippet that uses it, or a list item with its arguments", function()
  local shown = {}
  for _, page in ipairs(REFERENCE) do
    for title, body in ("\n" .. text_of(page)):gsub("\n#+ ", "\0"):gmatch "%z([^\n]*)(%Z*)" do
      for noun, member in title:gmatch "`([%l_]+)([.:][%w_.]+)`" do
        assert((body:match "```lua\n.*```" or ""):find(member, 1, true), noun .. member .. " has no snippet")
        shown[noun .. member] = true
      end
      for head in body:gmatch "\n%- (`[^\n]-`):" do
        for name in head:gmatch "`([%l_]+:[%w_]+)%(" do
          shown[name] = true
        end
      end
    end
  end
  for name in pairs(exported()) do
    assert(not name:find ":" or shown[name] or shown[name:gsub("^%l+", "body")], name .. " is not shown")
  end
end)

t.test("help knows every name", function()
  local questions = {}
  for name in pairs(exported()) do
    questions[#questions + 1] = ("print %q help %q"):format("?" .. name, name)
  end
  local input = t.write("questions", table.concat(questions, "\n"))
  local answers, count = shell.must { "sh", "-c", '"$0" repl <"$1"', t.program, input }, 0
  for name, answer in ("\n" .. answers):gsub("\n%?", "\0"):gmatch "%z([^\n]*)\n(%Z*)" do
    assert(answer:match("[^\n]*"):find(name:match "[.:].*", 1, true), name .. ": " .. answer)
    count = count + 1
  end
  t.equal(count, #questions)
end)

-- The anchors that GitHub gives to a page's headings.
local function anchors(text)
  local found = {}
  for title in ("\n" .. text):gmatch "\n#+ ([^\n]*)" do
    found[title:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
  end
  return found
end

t.test("every link of the manual leads to a file, and to a heading in it", function()
  for _, page in ipairs { "README.md", table.unpack(pages("docs", 2)) } do
    for file, heading in text_of(page):gsub("```.-```", ""):gmatch "%]%(([^)#:]*)#?([^):]*)%)" do
      local text = text_of(file == "" and page or (page:match ".*/" or "") .. file)
      assert(heading == "" or anchors(text)[heading], ("%s links to %s#%s"):format(page, file, heading))
    end
  end
end)

t.test("the index of the reference lists every page", function()
  for _, page in ipairs(REFERENCE) do
    assert(text_of("docs/reference.md"):find("](" .. page:sub(#"docs/" + 1) .. ")", 1, true), page)
  end
end)

local function snippets(page)
  local blocks = {}
  for block in text_of(page):gmatch "```lua\n(.-)```" do
    blocks[#blocks + 1] = block
  end
  return blocks
end

-- Snippets may read the bundled scenarios' input files.
shell.must {
  "find", ROOT .. "/scenarios", "-maxdepth", 1, "-type", "f", "!", "-name", "*.lua",
  "-exec", "cp", "{}", sq.out ".", ";",
}

local function run(script)
  t.write("snippet.lua", script)
  shell.must { "rm", "-rf", sq.out "out" }
  local ok, failure = pcall(t.command, 0, { "snippet.lua", "--threads", "1" })
  assert(ok, ("%s\n%s"):format(failure, script))
end

local START = 'local sq = require "squishy"'

-- In the reference, a snippet is a whole script, or else goes on from the one in the index.
for _, page in ipairs(REFERENCE) do
  t.test("the snippets of " .. page .. " run", function()
    local opening = snippets("docs/reference.md")[1]
    for _, block in ipairs(snippets(page)) do
      run(block:find(START, 1, true) and block or opening .. block)
    end
  end)
end

-- What a snippet prints is kept, for the claims to read.
local LISTEN = [[
local printed = {}
local function close(actual, expected, part)
  assert(math.abs(actual - expected) <= part * math.abs(expected), ("expected %g, got %g"):format(expected, actual))
end
local function print(...) printed[#printed + 1] = { ... } end
local function last(back) return table.unpack(printed[#printed - (back or 0)]) end
]]

-- A guide's snippets, each followed by the code that asserts what the text claims of it.
local function with_claims(page)
  local blocks = snippets(page)
  for mark, claim in pairs(claims[page] or {}) do
    local found = 0
    for i, block in ipairs(snippets(page)) do
      if block:find(mark, 1, true) then
        blocks[i], found = ("%sdo\n%s\nend\n"):format(blocks[i], claim), found + 1
      end
    end
    assert(found == 1, ("%d snippets hold %q"):format(found, mark))
  end
  return blocks
end

t.test("each recipe does what it says, after the first snippet of its page", function()
  local blocks = with_claims "docs/recipes.md"
  for i = 2, #blocks do
    run(LISTEN .. blocks[1] .. blocks[i] .. "\nworld:run { steps = 50 }")
  end
end)

-- In any other page, a snippet that requires the module starts a script, and the next ones go on with it.
for _, page in ipairs { "README.md", table.unpack(pages("docs", 1)) } do
  if page ~= "docs/recipes.md" and (snippets(page)[1] or claims[page]) then
    t.test("the snippets of " .. page .. " do what it says", function()
      for script in table.concat(with_claims(page)):gsub(START, "\0%0"):gmatch "%Z+" do
        run(LISTEN .. script)
      end
    end)
  end
end

t.test("the scripts of docs/long-runs.md write the same files when they are killed and resumed", function()
  local KILL = [[
world:at(1.25, function() world:checkpoint() end)
world:at(2.25, function() return os.getenv "KILL" and os.exit(3) end)
]]
  for i, files in ipairs { { "press.csv", "result.csv" }, { "rows.txt" } } do
    run((snippets("docs/long-runs.md")[i]:gsub("world:run", KILL .. "%0", 1)))
    local words = { "snippet.lua", "--threads", "1", "--out", "out/killed", "--resume" }
    t.equal(shell.run { "env", "-C", sq.out ".", "KILL=1", t.program, table.unpack(words) }, 3)
    t.command(0, words)
    for _, name in ipairs(files) do
      t.equal(t.read(sq.out("out/killed/" .. name)), t.read(sq.out("out/snippet/" .. name)))
    end
  end
  t.equal(select(2, t.read(sq.out "out/killed/rows.txt"):gsub("\n", "")), 1 + 6)
end)
