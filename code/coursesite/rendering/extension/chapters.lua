-- For a book: its first page, and references to other chapters. See chapters.py.
local text = pandoc.utils.stringify

local function prefix(label, place)
  local kind = label:match("^%a+")
  if place.chapter then
    kind = text(place.number):match("^%a") and "apx" or "ch"
  end
  return _G.param("crossref-" .. kind .. "-prefix") or _G.param("crossref-" .. kind .. "-title") or ""
end

local function reference(citation, label, place)
  local words = pandoc.Inlines({})
  if place.chapter and text(place.number) == "" then
    return pandoc.Link(place.title, text(place.address))
  elseif #citation.prefix > 0 then
    words = citation.prefix .. { pandoc.Str("\u{a0}") }
  elseif citation.mode ~= "SuppressAuthor" then
    words:insert(pandoc.Str(prefix(label, place) .. "\u{a0}"))
  end
  if place.chapter then
    words:extend(place.number)
  else
    words:insert(pandoc.Span("(" .. text(place.title) .. ")", { ["data-course-label"] = label }))
  end
  return pandoc.Link(words, text(place.address), "", { class = "quarto-xref" })
end

local function references(labels)
  return function(element)
    local result, rest = pandoc.Inlines({}), {}
    for _, citation in ipairs(element.citations) do
      local label = citation.id:gsub("^%u", string.lower)
      if labels[label] then
        result:extend({ reference(citation, label, labels[label]), pandoc.Str(", ") })
      else
        table.insert(rest, citation)
      end
    end
    if #result == 0 then
      return nil
    elseif #rest > 0 then
      return result .. { pandoc.Cite(element.content, rest) }
    end
    result:remove()
    return result
  end
end

function Pandoc(document)
  local meta = document.meta
  if meta["course-cover"] and quarto.doc.is_format("html") then
    local attributes = { class = "quarto-cover-image", alt = "" }
    document.blocks:insert(1, pandoc.Plain(pandoc.Image({}, text(meta["course-cover"]), "", attributes)))
  end
  if meta["course-heading"] then
    document.blocks:insert(1, pandoc.Header(1, meta["course-heading"], { class = "unnumbered" }))
  end
  return meta["course-labels"] and document:walk({ Cite = references(meta["course-labels"]) }) or document
end
