-- Puts MathJax's drawing in the place of each formula, after Quarto has numbered its equations.
local files = require("files")
local mathjax = require("mathjax")
local tex = require("tex")

local pdf = quarto.doc.is_format("typst")
local SCRIPT = '<script type="math/tex([^"]*)">(.-)</script>'
local PLACE = "course-formula"

-- Quarto's labelled equations. A plain number is left to MathJax, which counts TeX's labels too.
local function labelled(label, maths)
  local text, number = maths.text:match("^(.*) \\qquad%((.-)%)$")
  local formula = { tex = text or maths.text, display = true, label = label }
  formula.number = number and not number:match("^%d+$") and number or nil
  return formula
end

-- The document with a numbered place for each formula, and the formulas in order.
local function with_places(document)
  local formulas, walker, unseen = pandoc.List(), nil, false
  local function place(formula)
    formula.unseen = unseen
    formulas:insert(formula)
    return pandoc.RawInline(PLACE, tostring(#formulas))
  end
  local function in_html(element)
    if not pdf and element.format == "html" and element.text:find('"math/tex', 1, true) then
      element.text = element.text:gsub(SCRIPT, function(mode, text)
        return "<" .. PLACE .. place({ tex = text, display = mode ~= "" }).text .. ">"
      end)
      return element
    end
  end
  -- In Typst, Quarto has put raw code on both sides of such an equation.
  local function in_typst(inlines)
    local found = false
    for index = #inlines - 2, 1, -1 do
      local opening, maths, closing = inlines[index], inlines[index + 1], inlines[index + 2]
      local label = maths.t == "Math" and closing and closing.t == "RawInline"
        and closing.text:match("^ %]%)<(.*)>$")
      if label and opening.t == "RawInline" then
        inlines[index], found = pandoc.Span(maths, { id = label }), true
        inlines:remove(index + 1)
        inlines:remove(index + 1)
      end
    end
    return found and inlines or nil
  end
  walker = {
    traverse = "topdown",
    Div = function(div)
      if div.classes:includes("hidden") and not unseen then
        unseen = true
        div = div:walk(walker)
        unseen = false
        return div, false
      end
    end,
    Inlines = pdf and in_typst or nil,
    RawBlock = in_html,
    RawInline = in_html,
    Span = function(span)
      local maths = span.content[1]
      if span.identifier:match("^eq%-") and maths and maths.t == "Math" then
        span.content[1] = place(labelled(span.identifier, maths))
        return pdf and span.content or span, false
      end
    end,
    Math = function(maths)
      return place({ tex = maths.text, display = maths.mathtype == "DisplayMath" })
    end,
  }
  return document:walk(walker), formulas
end

-- rendering/diagnosis.py reads these lines.
local function stop_at_errors(formulas, drawings)
  local failed = false
  for index, drawing in ipairs(drawings) do
    if drawing.error and formulas[index].unseen then
      -- Quarto keeps other pages' titles in a hidden block. They may use those pages' macros.
      local text = pandoc.write(pandoc.Pandoc(pandoc.Plain(formulas[index].tex)), "html")
      drawings[index] = { html = text, typst = "", words = "", glyphs = {}, labels = {}, links = {} }
    elseif drawing.error then
      local text = formulas[index].tex:gsub("%s+", " ")
      io.stderr:write("ERROR: This TeX is wrong. ", drawing.error, ". It reads: ", text, "\n")
      failed = true
    end
  end
  if failed then
    os.exit(1)
  end
end

local function outlines(drawings, write)
  local glyphs, lines = {}, pandoc.List()
  for _, drawing in ipairs(drawings) do
    for id, path in pairs(drawing.glyphs) do
      glyphs[id] = path
    end
  end
  for id, path in pairs(glyphs) do
    lines:insert(write(id, path))
  end
  lines:sort()
  return table.concat(lines, "\n")
end

local function shared_html(drawings)
  local paths = outlines(drawings, function(_, path)
    return path
  end)
  return "<style>" .. files.beside("maths.css") .. '</style><svg style="display: none"><defs>'
    .. paths .. "</defs></svg>"
end

local function shared_typst(drawings)
  local entries = outlines(drawings, function(id, path)
    return string.format("%q: %q,", id, path)
  end)
  return '#let course-glyphs = ("": "",\n' .. entries .. ")\n" .. files.beside("maths.typ")
end

local function filled(document, formulas, drawings)
  local labels, anchored = {}, {}
  for _, drawing in ipairs(drawings) do
    for _, label in ipairs(drawing.labels) do
      labels[label.name] = labels[label.name] or label
    end
  end

  local function drawn(index)
    local drawing, code = drawings[index], ""
    local command, name = formulas[index].tex:match("^%s*\\(%a*ref){([^}]*)}%s*$")
    if labels[name] then
      local text = labels[name].tag
      return pandoc.Link(command == "eqref" and "(" .. text .. ")" or text, "#" .. labels[name].id)
    elseif not pdf then
      return pandoc.RawInline("html", drawing.html)
    end
    for _, label in ipairs(drawing.labels) do
      if label.id ~= "" and not anchored[label.id] then
        anchored[label.id] = true
        code = code .. string.format("#course-anchor(%q, %q);", label.id, label.tag)
      end
    end
    return pandoc.RawInline("typst", code .. drawing.typst)
  end

  local function is_inline_place(element)
    return element.t == "RawInline" and element.format == PLACE
      and not formulas[tonumber(element.text)].display
  end

  -- Punctuation, or the rest of a word, stays on its formula's line.
  local function unbroken(inlines)
    if not inlines:find_if(is_inline_place) then
      return nil
    end
    local result, word = pandoc.Inlines({}), pandoc.Inlines({})
    local function end_word()
      if #word < 2 or not word:find_if(is_inline_place) then
        result:extend(word)
      elseif pdf then
        for index, part in ipairs(word) do
          result:extend(index > 1 and { pandoc.Str("\u{2060}"), part } or { part })
        end
      else
        result:insert(pandoc.Span(word, { class = "course-unbroken" }))
      end
      word = pandoc.Inlines({})
    end
    for _, element in ipairs(inlines) do
      -- A long run of letters is a script that is written without spaces.
      if is_inline_place(element) or element.t == "Note"
        or element.t == "Str" and utf8.len(element.text) < 20 then
        word:insert(element)
      else
        end_word()
        result:insert(element)
      end
    end
    end_word()
    return result
  end

  local function raw(element)
    if element.format == PLACE then
      local index = tonumber(element.text)
      local address = drawings[index].links[1] or "#"
      return address:match("^#") and drawn(index) or pandoc.Link(drawn(index), address)
    elseif element.format == "html" and element.text:find("<" .. PLACE, 1, true) then
      element.text = element.text:gsub("<course%-formula(%d+)>", function(index)
        return drawings[tonumber(index)].html
      end)
      return element
    end
  end

  local function renumbered(link)
    local label, last = labels[link.target:sub(2)], link.content[#link.content]
    if label and link.classes:includes("quarto-xref") and last and last.t == "Str" then
      last.text = last.text:gsub("%d+$", { [last.text:match("^%d+$") or ""] = label.tag })
      link.content[#link.content] = last
      return link
    end
  end

  -- The speaker's window gets a copy of the notes and nothing else.
  local function speaker_notes(div)
    if div.classes:includes("notes") then
      local used = pandoc.List()
      div:walk({ RawInline = function(element)
        used:insert(element.format == PLACE and drawings[tonumber(element.text)] or { glyphs = {} })
      end })
      div.content:insert(pandoc.RawBlock("html", #used > 0 and shared_html(used) or ""))
      return div
    end
  end

  local title = document.meta.title
  if not document.meta.pagetitle and pandoc.utils.type(title) == "Inlines" then
    document.meta.pagetitle = pandoc.utils.stringify(title:walk({ RawInline = function(element)
      return element.format == PLACE and pandoc.Str(drawings[tonumber(element.text)].words) or nil
    end }))
  end
  return document
    :walk({ Inlines = unbroken, Link = renumbered, Div = speaker_notes })
    :walk({ RawInline = raw, RawBlock = raw })
end

return { Pandoc = function(original)
  local document, formulas = with_places(original)
  if #formulas == 0 then
    return nil
  end
  local drawings = mathjax(formulas, tex.definitions, tex.defines)
  stop_at_errors(formulas, drawings)
  if pdf then
    quarto.doc.include_text("in-header", shared_typst(drawings))
  else
    quarto.doc.include_text("before-body", shared_html(drawings))
  end
  return filled(document, formulas, drawings)
end }
