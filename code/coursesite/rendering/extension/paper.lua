-- Fits HTML, tables and pictures to the PDF.
if not quarto.doc.is_format("typst") then
  return {}
end

local links = require("links")
local picture = require("pictures")
local tables = require("tables")

local remote = {}

-- What rendering/display.py has found out.
local function facts(element)
  if element.format == "course-paper" then
    local given = pandoc.json.decode(element.text, false)
    links.web, remote = given.web, given.pictures
    return {}
  end
end

local function is_for_the_margin(class)
  return class == "aside" or class == "margin-caption" or class:match("^column%-") ~= nil
    or class:match("^%a+%-column%-") ~= nil
end

-- For one note in the margin, Quarto would halve the width of every page.
local function out_of_the_margin(element)
  if element.classes:find_if(is_for_the_margin) then
    element.classes = element.classes:filter(function(class)
      return not is_for_the_margin(class)
    end)
    return element.t == "Span" and pandoc.Note(pandoc.Para(element)) or element
  end
end

local function image(element)
  return picture(out_of_the_margin(element) or element, remote)
end

local function div(element)
  -- Without the site's address there is nothing to say about the web.
  if element.classes:includes("course-formats") and links.web == "" then
    return {}
  end
  return out_of_the_margin(element)
end

-- Typst reads "+ Age" or "1. " at the start of a cell as a list, and Pandoc doesn't escape it.
local function not_a_list(element)
  local first = element.content[1]
  if first and first.t == "Str" and (first.text:match("^[-+=/]+$") or first.text:match("^%d+%.$")) then
    element.content:insert(1, pandoc.RawInline("typst", "#h(0pt);"))
    return element
  end
end

-- Pandoc has made the author's dashes and dots already. Typst would join those of a value too.
local function as_typed(element)
  local text, pieces = element.text, pandoc.Inlines({})
  if text:find("%-%-") or text:find("%.%.%.") then
    for piece in text:gmatch("[^-.]*[-.]?") do
      pieces:insert(pandoc.Str(piece))
      -- After a slash, this comment would become one that ends only with the line.
      if piece:match("[-.]$") then
        pieces:insert(pandoc.RawInline("typst", "/**/"))
      end
    end
    return pieces
  end
end

return {
  { RawBlock = facts },
  require("html"),
  { Table = tables.with_note_below, Image = image, Div = div, Span = out_of_the_margin },
  { Plain = not_a_list, Para = not_a_list },
  { Str = as_typed },
}
