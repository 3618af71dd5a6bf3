-- Runs before Quarto's own filters: fits one source to notes, slides and PDF.
local files = require("files")
local words = require("words")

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

-- `pdf` means our PDF, which Typst makes.
local function with_our_pdf(element)
  for _, name in ipairs({ "when-format", "unless-format" }) do
    if element.attributes[name] == "pdf" then
      element.attributes[name] = "typst"
    end
  end
  return element
end

-- What depends on the format is marked, so that `course check` does not miss it in the PDF.
local function conditional(element)
  local given = with_our_pdf(element).attributes
  if not (pdf or slides) and (given["when-format"] or given["unless-format"]) then
    local raw = element.t == "Div" and pandoc.RawBlock or pandoc.RawInline
    local opening, closing = "<!--course-web-only-->", "<!--/course-web-only-->"
    return { raw("html", opening), element, raw("html", closing) }
  end
  return element
end

local function is_conditional(element)
  return element.classes:includes("content-visible") or element.classes:includes("content-hidden")
end

-- So that the slide's link to the notes leads to a section that they have.
local function mark_slides_only(heading)
  heading.attributes["data-slides-only"] = "true"
  return heading
end

local function div(element)
  refuse_hidden(element)
  local classes = element.classes:map(string.lower)
  if classes:includes("notes-only") then
    return slides and {} or element.content
  elseif classes:includes("slides-only") then
    return slides and element.content:walk({ Header = mark_slides_only }) or {}
  elseif classes:includes("course-formats") then
    local wanted = slides and "revealjs" or pdf and "typst" or "html"
    return element.attributes.format == wanted and element or {}
  elseif classes:includes("course-speaker") then
    local attributes = slides and { class = "notes" }
      or { class = "callout-note", title = words("Speaker notes") }
    return pandoc.Div(element.content, attributes)
  elseif is_conditional(element) then
    return conditional(element)
  end
end

local function span(element)
  refuse_hidden(element)
  if element.classes:includes(slides and "notes-only" or "slides-only") then
    return {}
  elseif is_conditional(element) then
    return conditional(element)
  end
end

local styled = false

local function needs_styles()
  if not styled then
    quarto.doc.include_text("in-header", "<style>" .. files.beside("outputs.css") .. "</style>")
    styled = true
  end
end

local function raw_block(element)
  if element.format == "course-paper" and not pdf then
    return {}
  elseif not pdf and element.text:find("course-true-colours", 1, true) then
    needs_styles()
  end
end

-- Dark mode inverts only what execution/figures.py has marked as safe to invert.
local function keeps_its_colours(path)
  return not (files.read(path) or ""):sub(1, 2000):find("course-invertible", 1, true)
end

-- A figure's size in pixels keeps the notes from shifting. Slides stretch it to fit.
local function image(element)
  if not pdf and element.src:match("_files/figure%-") then
    if slides then
      element.attributes.width, element.attributes.height = nil, nil
    end
    element.classes:insert("course-figure")
    if keeps_its_colours(files.path_in(element.src)) then
      element.classes:insert("course-true-colours")
      needs_styles()
    end
    return element
  end
end

local function pause(element)
  if not slides and pandoc.utils.stringify(element):gsub("\u{a0}", " ") == ". . ." then
    return {}
  end
end

return { require("tex").filter, { RawBlock = raw_block, Para = pause, Div = div, Span = span, Header = refuse_hidden, Image = image } }
