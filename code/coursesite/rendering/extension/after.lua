-- Runs after Quarto's own filters: draws the maths, and lets wide tables scroll on a phone.
local function scrolling(element)
  return pandoc.Div(element, { class = "course-table" })
end

return { require("maths"), { Table = quarto.doc.is_format("html") and scrolling or nil } }
