-- Starts other programs for the tests and the benchmark. Every word is quoted.
local shell = {}

function shell.quote(word) return "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end

-- Returns the exit status, standard output and standard error.
function shell.run(words)
  local quoted, errors = {}, os.tmpname()
  for i, word in ipairs(words) do
    quoted[i] = shell.quote(word)
  end
  local pipe = assert(io.popen(table.concat(quoted, " ") .. " </dev/null 2>" .. shell.quote(errors)))
  local output = pipe:read "a"
  local _, how, status = pipe:close()
  local file <close> = assert(io.open(errors))
  os.remove(errors)
  return how == "signal" and 128 + status or status, output, file:read "a"
end

function shell.must(words)
  local status, output, errors = shell.run(words)
  assert(status == 0, ("%s ended with status %d\n%s%s"):format(words[1], status, output, errors))
  return output
end

return shell
