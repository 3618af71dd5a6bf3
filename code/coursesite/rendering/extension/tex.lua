-- Finds a page's TeX wherever MathJax or LaTeX would, before Quarto drops or moves any of it.
local tex = { definitions = pandoc.List() }

local DEFINING = pandoc.List({
  "newcommand", "renewcommand", "providecommand", "DeclareMathOperator", "DeclarePairedDelimiter",
  "newenvironment", "renewenvironment", "definecolor", "require", "usepackage", "def", "gdef", "let",
})
local ENVIRONMENTS = pandoc.List({
  "align", "alignat", "aligned", "alignedat", "array", "Bmatrix", "bmatrix", "cases", "CD",
  "dcases", "eqnarray", "equation", "flalign", "gather", "gathered", "matrix", "multline",
  "pmatrix", "smallmatrix", "split", "subarray", "Vmatrix", "vmatrix",
})
-- These show nothing, so nothing is lost with them.
local LAYOUT = pandoc.List({
  "bigskip", "centering", "clearpage", "footnotesize", "hfill", "hspace", "large", "Large",
  "maketitle", "medskip", "newpage", "noindent", "normalsize", "pagebreak", "pause", "scriptsize",
  "setcounter", "setlength", "small", "smallskip", "tableofcontents", "tiny", "vfill", "vspace",
})
local NEW_PAGE = pandoc.List({ "clearpage", "newpage", "pagebreak" })
local pdf = quarto.doc.is_format("typst")

function tex.defines(text)
  for name in text:gmatch("\\(%a+)") do
    if DEFINING:includes(name) then
      return true
    end
  end
  return false
end

local function note(text)
  if tex.defines(text) or text:find("MathJax", 1, true) then
    tex.definitions:insert(text)
  end
end

local function as_maths(text)
  if text:match("^\\eqref%b{}$") or text:match("^\\ref%b{}$") then
    return pandoc.Math("InlineMath", text)
  end
  local name, body = text:match("^\\begin{(%a+)%*?}(.*)\\end%b{}$")
  if name == "displaymath" or name == "subequations" then
    return pandoc.Math("DisplayMath", body)
  end
  return ENVIRONMENTS:includes(name) and pandoc.Math("DisplayMath", text) or nil
end

-- LaTeX's text, such as \textbf or a tabular, if Pandoc can read all of it.
local function as_text(text)
  local readable, document = pcall(pandoc.read, text, "latex+raw_tex")
  local function refuse(element)
    local name = element.text and element.text:match("^\\(%a+)")
    readable = readable and LAYOUT:includes(name)
    return {}
  end
  local blocks = readable
    and document.blocks:walk({ RawInline = refuse, RawBlock = refuse, Image = refuse, Cite = refuse })
  return readable and blocks or nil
end

local function raw_tex(element)
  local text, inline = element.text:match("^%s*(.-)%s*$"), element.t == "RawInline"
  local name, maths = text:match("^\\(%a+)"), as_maths(text)
  -- {=latex} is the author's word that this is for paper alone.
  local wanted = element.format == "tex" or pdf
  if maths and wanted then
    return inline and maths or pandoc.Para(maths)
  end
  note(text)
  if pdf and not inline and NEW_PAGE:includes(text:sub(2)) then
    return pandoc.RawBlock("typst", "#colbreak(weak: true)")
  end
  if not wanted or DEFINING:includes(name) then
    return {}
  end
  local blocks = as_text(text)
  if blocks then
    return inline and pandoc.utils.blocks_to_inlines(blocks) or blocks
  end
  if pdf and name == "begin" then
    return inline and pandoc.Code(text) or pandoc.CodeBlock(text)
  end
  -- For `course check`.
  local mark = pandoc.Span({}, { class = "course-raw-tex", ["data-tex"] = text })
  return inline and mark or pandoc.Plain(mark)
end

local function script(mode)
  return function(formula)
    local plain = formula:gsub("&lt;", "<"):gsub("&gt;", ">"):gsub("&amp;", "&")
    -- A space keeps "<b" from being read as a tag.
    return '<script type="math/tex' .. mode .. '">' .. plain:gsub("<", "< ") .. "</script>"
  end
end

-- Pandoc reads this kind of script as maths, and maths.lua takes those that it does not read.
local function with_scripts(html)
  for _, name in ipairs({ "script", "style", "pre", "code", "textarea", "iframe" }) do
    if html:find("<" .. name, 1, true) then
      return html
    end
  end
  local display, inline = script("; mode=display"), script("")
  local marked = (">" .. html):gsub(">[^<]*[\\$][^<]*", function(text)
    -- Dollars alone may be money.
    text = text:gsub("%$%$(.-)%$%$", "\\[%1\\]"):gsub("%$([^$%s][^$]-)%$", function(formula)
      return (formula:match("\\%a") or formula:find("^", 1, true)) and "\\(" .. formula .. "\\)"
    end)
    return (text:gsub("\\%[(.-)\\%]", display):gsub("\\%((.-)\\%)", inline))
  end)
  return marked:sub(2)
end

local function raw(element)
  if element.format == "tex" or element.format == "latex" then
    return raw_tex(element)
  elseif element.format == "course-macros" then
    note(element.text)
    return {}
  elseif element.format == "html" and element.text:find("[\\$M]") then
    if not element.text:find("<textarea", 1, true) then
      note(element.text)
    end
    element.text = with_scripts(element.text)
    return element
  end
end

tex.filter = {
  traverse = "topdown",
  RawBlock = raw,
  RawInline = raw,
  Math = function(element)
    note(element.text)
  end,
}

return tex
