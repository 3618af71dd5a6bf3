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

local function image(element)
  return picture(element, remote)
end

-- Without the site's address there is nothing to say about the web.
local function link_bar(element)
  return element.classes:includes("course-formats") and links.web == "" and {} or nil
end

-- Typst reads "+ Age" or "1. " at the start of a cell as a list, and Pandoc doesn't escape it.
local function not_a_list(element)
  local first = element.content[1]
  if first and first.t == "Str" and (first.text:match("^[-+=/]+$") or first.text:match("^%d+%.$")) then
    element.content:insert(1, pandoc.RawInline("typst", "#h(0pt);"))
    return element
  end
end

return {
  { RawBlock = facts },
  require("html"),
  { Table = tables.with_note_below, Image = image, Div = link_bar },
  { Plain = not_a_list, Para = not_a_list },
}
