-- Runs before Quarto's own filters: fits one source to notes, slides and PDF.
local slides = quarto.doc.is_format("revealjs")
local pdf = quarto.doc.is_format("typst")

-- Python removes these from the source. This catches one that a chunk prints.
local function refuse_hidden(element)
  for _, class in ipairs(element.classes) do
    if class:lower():match("^solutions?$") or class:lower() == "notes" then
      io.stderr:write("ERROR: A block of class '" .. class .. "' would be published. "
        .. "Write it in the page itself, between lines of :::\n")
      os.exit(1)
    end
  end
end

local function div(element)
  refuse_hidden(element)
  local classes = element.classes:map(string.lower)
  if classes:includes("notes-only") then
    return slides and {} or element.content
  elseif classes:includes("slides-only") then
    return slides and element.content or {}
  elseif classes:includes("course-formats") then
    local wanted = slides and "revealjs" or pdf and "typst" or "html"
    return element.attributes.format == wanted and element or {}
  elseif classes:includes("course-speaker") then
    local attributes = slides and { class = "notes" }
      or { class = "callout-note", title = "Speaker notes" }
    return pandoc.Div(element.content, attributes)
  end
end

local function span(element)
  refuse_hidden(element)
  if element.classes:includes(slides and "notes-only" or "slides-only") then
    return {}
  end
end

-- A figure's size in pixels keeps the notes from shifting. Slides stretch it to fit.
local function image(element)
  if not pdf and element.src:match("_files/figure%-") then
    if slides then
      element.attributes.width, element.attributes.height = nil, nil
    else
      element.attributes.loading = "lazy"
    end
    element.classes:insert("course-figure")
    return element
  end
end

local function pause(element)
  if not slides and pandoc.utils.stringify(element):gsub("\u{a0}", " ") == ". . ." then
    return {}
  end
end

return { require("tex").filter, { Para = pause, Div = div, Span = span, Header = refuse_hidden, Image = image } }
