-- Our own words in the course's language: local words = require("words")
local file = assert(io.open(quarto.utils.resolve_path("words.json"), "rb"))
local translated = quarto.json.decode(file:read("a"))
file:close()

return function(english, values)
  return ((translated[english] or english):gsub("{([%w_]+)}", values or {}))
end
