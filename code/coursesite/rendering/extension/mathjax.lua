-- Gives each formula's drawing from the cache, and starts MathJax only for those that are new.
local files = require("files")
local tools

local function path_of(key)
  return pandoc.path.join({ tools.formulas, pandoc.utils.sha1(key) })
end

-- As in the build's own cache, what fails its checksum counts as missing.
local function load(key)
  local checksum, body = (files.read(path_of(key)) or ""):match("^(%x+)\n(.*)")
  return checksum and checksum == pandoc.utils.sha1(body) and pandoc.json.decode(body, false) or nil
end

local function save(key, drawing)
  local body = pandoc.json.encode(drawing)
  files.write(path_of(key), pandoc.utils.sha1(body) .. "\n" .. body)
end

local function ask(request)
  local arguments = { table.unpack(tools.mathjax, 2) }
  local answer = pandoc.pipe(tools.mathjax[1], arguments, pandoc.json.encode(request) .. "\n")
  return pandoc.json.decode(answer, false)
end

-- Most formulas are kept under their own TeX. One that takes part in numbering, or defines a
-- macro, is kept under the whole page's.
local function keys_of(formulas, definitions, defines)
  local context = pandoc.utils.sha1(tools.version .. table.concat(definitions, "\0"))
  local own = {}
  for index, formula in ipairs(formulas) do
    local fields = { context, tostring(formula.display), formula.label or "", formula.number or "" }
    own[index] = table.concat(fields, "\0") .. "\0" .. formula.tex
    if defines(formula.tex) then
      context = pandoc.utils.sha1(own[index])
    end
  end
  return own, pandoc.utils.sha1(table.concat(own, "\0"))
end

return function(formulas, definitions, defines)
  tools = files.tools()
  local own, page = keys_of(formulas, definitions, defines)
  local drawings, complete = {}, true
  for index, formula in ipairs(formulas) do
    drawings[index] = load(own[index])
    formula.known = drawings[index] ~= nil
    drawings[index] = drawings[index] or load(page .. index)
    complete = complete and drawings[index] ~= nil
  end
  if not complete then
    for index, drawing in ipairs(ask({ definitions = definitions, formulas = formulas })) do
      if not formulas[index].known then
        drawings[index] = drawing
        if not drawing.error then
          save(drawing.alone and own[index] or page .. index, drawing)
        end
      end
    end
  end
  return drawings
end
