-- Fits tables and figures to the PDF.
if not quarto.doc.is_format("typst") then
  return {}
end

local ALIGNMENTS = { gt_left = "AlignLeft", gt_center = "AlignCenter", gt_right = "AlignRight" }
-- At this scale a figure's labels are about as large as the text.
local INCHES_PER_PIXEL = 0.72 / 96

local function align(rows)
  for _, row in ipairs(rows) do
    for _, cell in ipairs(row.cells) do
      for _, class in ipairs(cell.classes) do
        cell.alignment = ALIGNMENTS[class] or cell.alignment
      end
    end
  end
end

-- A long note would stretch the last column, so it goes below the table.
local function with_note_below(element)
  align(element.head.rows)
  for _, body in ipairs(element.bodies) do
    align(body.body)
  end
  local blocks = pandoc.Blocks({})
  local rows = element.foot.rows
  while #rows > 0 and #rows[#rows].cells == 1 do
    local note = pandoc.utils.blocks_to_inlines(rows:remove().cells[1].contents)
    note:insert(1, pandoc.RawInline("typst", "#text(size: 8pt)["))
    note:insert(pandoc.RawInline("typst", "]"))
    blocks:insert(1, pandoc.Para(note))
  end
  element.foot = pandoc.TableFoot(rows)
  blocks:insert(1, element)
  return blocks
end

-- Quarto would start a program for each HTML table, to apply style sheets that we have removed.
local function html_table(element)
  if element.format == "html" and element.text:match("^%s*<table") then
    return pandoc.read(element.text, "html").blocks:walk({ Table = with_note_below })
  end
end

local function image(element)
  local pixels = tonumber(element.attributes.width)
  if pixels and element.src:match("_files/figure%-") then
    element.attributes.width = string.format("%.2fin", pixels * INCHES_PER_PIXEL)
    element.attributes.height = nil
  end
  -- Typst wants a file's name, and Quarto would hand it the address.
  if not element.src:match("^%a+:") then
    element.src = element.src:gsub("%%(%x%x)", function(hex)
      return string.char(tonumber(hex, 16))
    end)
  end
  return element
end

-- Typst reads "+ Age" or "1. " at the start of a cell as a list, and Pandoc doesn't escape it.
local function not_a_list(element)
  local first = element.content[1]
  if first and first.t == "Str" and (first.text:match("^[-+=/]+$") or first.text:match("^%d+%.$")) then
    element.content:insert(1, pandoc.RawInline("typst", "#h(0pt);"))
    return element
  end
end

return { { RawBlock = html_table, Image = image }, { Plain = not_a_list, Para = not_a_list } }
