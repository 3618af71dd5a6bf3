-- Runs after Quarto's own filters: draws the maths, and mends links, tables and frames.
local words = require("words")

local function scrolling(element)
  return pandoc.Div(element, { class = "course-table" })
end

-- A screen reader names a frame by its title, and Quarto's videos have an empty one.
local function titled_frames(element)
  if element.format == "html" and element.text:find("<iframe", 1, true) then
    element.text = element.text:gsub("<iframe%f[%W][^>]*", function(tag)
      local untitled = tag:gsub('%stitle=""', "")
      local title = '<iframe title="' .. words("Embedded content") .. '"'
      return not untitled:find("%stitle%s*=") and title .. untitled:sub(#"<iframe" + 1)
    end)
    return element
  end
end

if quarto.doc.is_format("typst") then
  return { require("typst_mends"), require("tables").filter, require("maths"), require("links").filter }
end
return {
  require("maths"),
  { Table = scrolling, RawBlock = titled_frames, RawInline = titled_frames },
  { Image = require("phone_figures") },
}
