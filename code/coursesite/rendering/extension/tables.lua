-- Fits tables to the PDF's page: Typst would print the columns of a wide one over each other.
local ALIGNMENTS = { gt_left = "AlignLeft", gt_center = "AlignCenter", gt_right = "AlignRight" }
-- In characters of a table's text: a line of the page, and the space between two columns.
local LINE, GAP = 94, 2.6
local LONGEST_WORD, CODE_LINE = 30, 81
-- A table that is a little too wide is set smaller, and one that is wider still is cut in parts.
local SMALLEST = 0.8

local function all_rows(element)
  local rows = pandoc.List(element.head.rows):clone()
  for _, body in ipairs(element.bodies) do
    rows:extend(body.head)
    rows:extend(body.body)
  end
  return rows:extend(element.foot.rows)
end

-- Calls `visit` with each row's cells and the first column of each, which spans may push along.
local function each_row(rows, visit)
  local covered = {}
  for number, row in ipairs(rows) do
    local column, columns = 1, {}
    for index, cell in ipairs(row.cells) do
      while (covered[column] or 0) >= number do
        column = column + 1
      end
      columns[index] = column
      for each = column, column + cell.col_span - 1 do
        covered[each] = number + cell.row_span - 1
      end
      column = column + cell.col_span
    end
    visit(row, columns)
  end
end

local function longest_word(cell)
  local longest = 0
  local function measure(text)
    for word in text:gmatch("%S+") do
      local _, broad = word:gsub("[%umw]", "")
      local length = (utf8.len(word) or #word) + 0.4 * broad
      longest = math.max(longest, math.min(length, LONGEST_WORD))
    end
  end
  cell.contents:walk({
    Str = function(element)
      measure(element.text)
    end,
    Code = function(element)
      measure(element.text)
    end,
    Math = function(element)
      measure((element.text:gsub("\\%a+", "x"):gsub("[%s{}_^]", "")))
    end,
  })
  return longest
end

-- How narrow each column can be.
local function least_widths(element)
  local widths = {}
  for column = 1, #element.colspecs do
    widths[column] = GAP
  end
  each_row(all_rows(element), function(row, columns)
    for index, cell in ipairs(row.cells) do
      local column = columns[index]
      if cell.col_span == 1 and widths[column] then
        widths[column] = math.max(widths[column], longest_word(cell) + GAP)
      end
    end
  end)
  return widths
end

local function sum(widths, first, last)
  local total = 0
  for column = first, last do
    total = total + widths[column]
  end
  return total
end

-- The table with its first `labels` columns, and those from `first` to `last`.
local function part(whole, labels, first, last)
  local element = whole:clone()
  local function is_kept(column)
    return column <= labels or first <= column and column <= last
  end
  each_row(all_rows(element), function(row, columns)
    local cells = pandoc.List()
    for index, cell in ipairs(row.cells) do
      local span = 0
      for column = columns[index], columns[index] + cell.col_span - 1 do
        span = span + (is_kept(column) and 1 or 0)
      end
      if span > 0 then
        cell.col_span = span
        cells:insert(cell)
      end
    end
    row.cells = cells
  end)
  local specifications = pandoc.List()
  for column, specification in ipairs(whole.colspecs) do
    if is_kept(column) then
      specifications:insert({ specification[1] })
    end
  end
  element.colspecs = specifications
  return element
end

local function in_parts(element, widths)
  local labels = math.max(1, element.bodies[1] and element.bodies[1].row_head_columns or 0)
  labels = sum(widths, 1, labels) < LINE / 2 and labels or 1
  local parts, first = pandoc.Blocks({}), labels + 1
  while first <= #widths do
    local last = first
    while last < #widths and sum(widths, 1, labels) + sum(widths, first, last + 1) <= LINE do
      last = last + 1
    end
    local piece = part(element, labels, first, last)
    piece.identifier = #parts == 0 and piece.identifier or ""
    parts:insert(piece)
    first = last + 1
  end
  return parts
end

local function narrowed(element)
  local widths = least_widths(element)
  local needed = sum(widths, 1, #widths)
  if needed * SMALLEST > LINE and #widths > 2 then
    return in_parts(element, widths)
  end
  -- Pandoc shares out the line by the dashes under the headings, whatever the cells hold.
  local cramped = needed > LINE
  for column, specification in ipairs(element.colspecs) do
    cramped = cramped or (specification[2] or 1) * LINE < widths[column]
  end
  if not cramped then
    return { element }
  end
  element.colspecs = pandoc.List(element.colspecs):map(function(specification)
    return { specification[1] }
  end)
  local size = math.max(SMALLEST, math.min(1, LINE / needed))
  local opening = string.format("#[#show table.cell: set text(size: %.2fem)\n", size)
    .. string.format("#set table(inset: (x: %.1fpt, y: 3.5pt))", 6 * size)
  return { pandoc.RawBlock("typst", opening), element, pandoc.RawBlock("typst", "]") }
end

-- Quarto prints the caption only of a table that has a number.
local function fitted(element)
  local caption = pandoc.utils.blocks_to_inlines(element.caption.long)
  if #caption == 0 then
    return narrowed(element)
  end
  element.caption = pandoc.Caption()
  caption:insert(1, pandoc.RawInline("typst", "#block(sticky: true, text(size: 9.5pt)["))
  caption:insert(pandoc.RawInline("typst", "])"))
  return { pandoc.Para(caption), table.unpack(narrowed(element)) }
end

-- Printed tables keep their columns if their lines do not wrap.
local function fitted_code(element)
  local longest = 0
  for line in element.text:gmatch("[^\n]+") do
    longest = math.max(longest, utf8.len(line) or #line)
  end
  if longest > CODE_LINE then
    local size = math.max(SMALLEST, CODE_LINE / longest)
    local opening = string.format("#[#set text(size: %.3fem); #set par(justify: false)", size)
    return { pandoc.RawBlock("typst", opening), element, pandoc.RawBlock("typst", "]") }
  end
end

-- A long note would stretch the last column, so it goes below the table.
local function with_note_below(element)
  for _, row in ipairs(all_rows(element)) do
    for _, cell in ipairs(row.cells) do
      for _, class in ipairs(cell.classes) do
        cell.alignment = ALIGNMENTS[class] or cell.alignment
      end
    end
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

return { filter = { Table = fitted, CodeBlock = fitted_code }, with_note_below = with_note_below }
