-- Runs after Quarto's own filters: lets wide tables and formulas scroll on a phone.
if not quarto.doc.is_format("html") then
  return {}
end

return { {
  Table = function(element)
    return pandoc.Div(element, { class = "course-table" })
  end,
  Math = function(element)
    if element.mathtype == "DisplayMath" then
      return pandoc.Span(element, { class = "course-maths" })
    end
  end,
} }
