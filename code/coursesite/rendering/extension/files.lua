-- Reading and writing for the filters, and what rendering/helpers.py says of this machine.
local files = {}

function files.read(path)
  local file = io.open(path, "rb")
  if file then
    local content = file:read("a")
    file:close()
    return content
  end
end

function files.write(path, content)
  local file = assert(io.open(path, "wb"))
  file:write(content)
  file:close()
end

-- The file's name that an address spells.
function files.path_in(address)
  return (address:gsub("%%(%x%x)", function(hex)
    return string.char(tonumber(hex, 16))
  end))
end

local folder = pandoc.path.directory(quarto.utils.resolve_path("files.lua"))

function files.beside(name)
  return files.read(pandoc.path.join({ folder, name }))
end

function files.tools()
  return pandoc.json.decode(files.beside("tools.json"), false)
end

return files
