-- Mends the Typst code that Quarto has written.

local function code_of(block)
  local first = block and block.t == "Plain" and block.content[1] or block
  return first and (first.t == "RawInline" or first.t == "RawBlock") and first.text or ""
end

-- A theorem's name is between quotes, where a formula or a quote would be code.
local function theorem_name(inlines)
  local opening = inlines:find_if(function(element)
    return code_of(element) == 'title: "'
  end)
  return opening and inlines:walk({ RawInline = function(element)
    element.text = ({ ['title: "'] = "title: [", ['"'] = "]" })[element.text] or element.text
    return element
  end })
end

-- A figure without a label has no number in the notes. With one here, later numbers would differ.
local function unnumbered_figures(blocks)
  local changed = false
  for index, block in ipairs(blocks) do
    -- Quarto writes the kind, the supplement, the numbering, a bracket and the label.
    if code_of(block) == 'kind: "quarto-float-fig", ' and not code_of(blocks[index + 4]):match("^<fig%-") then
      blocks[index + 2], changed = pandoc.RawBlock("typst", "numbering: none, "), true
    end
  end
  return changed and blocks or nil
end

return { Inlines = theorem_name, Blocks = unnumbered_figures }
