-- squishy list and squishy new: the scenarios that are bundled in the program.
local check = require "squishy.base.check"
local core = require "squishy.core"
local files = require "squishy.base.files"
local session = require "squishy.base.session"

local examples = {}

---@return table<string, string> texts by name
local function scenarios()
  local texts = {}
  for _, path in ipairs(core.bundled_paths()) do
    local name = path:match "^scenarios/(.*)%.lua$"
    if name then
      texts[name] = core.bundled(path)
    end
  end
  return texts
end

---@type Command
examples.list = {
  flags = "",
  operands = {},
  main = function()
    local texts = scenarios()
    for _, name in ipairs(check.names(texts)) do
      local sentence = texts[name]:gsub("\n%-%- ", " "):match "^%-%- (.-%.)%s"
      io.stdout:write(("%-19s %s\n"):format(name, sentence))
    end
  end,
}

---@type Command
examples.new = {
  flags = "from",
  operands = { "FILE" },
  main = function(given)
    local texts, name, path = scenarios(), (given.from or "gravity"):gsub("%.lua$", ""), given[1]
    if not texts[name] then
      session.usage_error(
        "there is no bundled scenario %s; %s",
        check.quote(name),
        check.hint(name, texts)
      )
    elseif core.real_path(path) then
      check.fail("'%s' exists already; choose another name", path)
    end
    for input in texts[name]:gmatch 'sq%.here "([%w_.]+)"' do
      local copy = (path:match "^.*/" or "") .. input
      if not core.real_path(copy) then
        files.write(copy, (assert(core.bundled("scenarios/" .. input))))
      end
    end
    files.write(
      path,
      (texts[name]:gsub("scenarios/" .. name .. "%.lua", (path:gsub("%c", "?"):gsub("%%", "%%%%"))))
    )
    io.stderr:write(("wrote %s; next: squishy watch %s\n"):format(path, path))
  end,
}

return examples
