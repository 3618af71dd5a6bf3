-- Turns raw HTML into what Pandoc can print. Left alone, it would be missing from the PDF.
local words = require("words")

local function set(list)
  local members = {}
  for name in list:gmatch("%S+") do
    members[name] = true
  end
  return members
end

-- Markdown may lie between the opening and the closing tag of these.
local AROUND_BLOCKS = set("table ul ol dl blockquote figure h1 h2 h3 h4 h5 h6 iframe video audio")
local NOT_PRINTED = set("script style template noscript button select textarea")
local EMBEDDED = set("iframe video audio embed object")
local KEPT = "course-kept"

local function is_html(element)
  return (element.t == "RawBlock" or element.t == "RawInline") and element.format:match("^html")
end

local function attribute(tag, name)
  return tag:match("%s" .. name .. '%s*=%s*"([^"]*)"') or tag:match("%s" .. name .. "%s*=%s*'([^']*)'")
    or tag:match("%s" .. name .. "%s*=%s*([^%s>]+)")
end

local function as_link(tag, inside)
  local address = attribute(tag, "src") or attribute(tag, "data") or attribute(inside or "", "src")
  local title = attribute(tag, "title")
  if not address or address:match("^data:") then
    return "<em>" .. words("This part is only on the web page.") .. "</em>"
  end
  local label = title and title ~= "" and title .. ": " .. address or address
  return '<a href="' .. address .. '">' .. label .. "</a>"
end

local function printable(html)
  html = html:gsub("<(/?%u+)%f[%W]", function(name)
    return "<" .. name:lower()
  end)
  -- Pandoc would lower the case of a drawing's names.
  html = html:gsub("<svg%f[%W](.-</svg>)", function(rest)
    local namespace = rest:match('^[^>]*xmlns=') and "" or ' xmlns="http://www.w3.org/2000/svg"'
    local drawing = "<svg" .. namespace .. rest
    local name = "data:image/svg+xml;base64," .. quarto.base64.encode(drawing)
    return '<img src="' .. name .. '">'
  end)
  for name in pairs(NOT_PRINTED) do
    html = html:gsub("(<" .. name .. "%f[%W][^>]*>).-</" .. name .. "%s*>", function(tag)
      return not tag:find("math/tex", 1, true) and ""
    end)
  end
  -- Before Pandoc sees a frame, since it would fetch what the frame shows.
  for name in pairs(EMBEDDED) do
    html = html:gsub("(<" .. name .. "%f[%W][^>]*>)(.-)</" .. name .. "%s*>", as_link)
    html = html:gsub("<" .. name .. "%f[%W][^>]*>", as_link)
  end
  return html
end

-- Quarto would print the alt text as a caption.
local function without_caption(image)
  image.attributes["fig-alt"] = pandoc.utils.stringify(image.caption)
  image.caption = {}
  return image
end

-- Reads a run of elements as one piece of HTML. Those that are not HTML come back as they were.
local function read(elements)
  local parts, kept = pandoc.List(), pandoc.List()
  local function add(element)
    local tag = pandoc.utils.type(element) == "Inline" and "span" or "div"
    if is_html(element) then
      parts:insert(element.text)
    elseif element.t == "Plain" then
      element.content:map(add)
    elseif element.t == "Space" or element.t == "SoftBreak" then
      parts:insert(" ")
    elseif element.t == "Str" then
      parts:insert((element.text:gsub("&", "&amp;"):gsub("<", "&lt;")))
    else
      kept:insert(element)
      parts:insert(string.format('<%s class="%s" data-n="%d">x</%s>', tag, KEPT, #kept, tag))
    end
    return element
  end
  pandoc.List(elements):map(add)
  local function restored(element)
    if element.classes:includes(KEPT) then
      return kept[tonumber(element.attributes.n)]
    end
    if element.classes:includes("now") then
      return {} -- The timetable's mark of the current week, which a script moves.
    end
    -- An empty box would part a heading from what follows it.
    return element.t == "Div" and element.content or nil
  end
  local blocks = pandoc.read(printable(table.concat(parts)), "html-auto_identifiers").blocks
  return blocks:walk({ Image = without_caption }):walk({ Span = restored, Div = restored })
end

-- Labs, questions and widgets write their own forms for paper.
local function is_ours(element)
  local text = is_html(element) and element.text or ""
  local has_controls = text:find("<input", 1, true) or text:find("<button", 1, true)
  return has_controls and (text:find('class="course-', 1, true) or text:find('class="question-', 1, true))
end

local function depth_change(element, name)
  local text = is_html(element) and element.text:lower() or ""
  local _, opened = text:gsub("<" .. name .. "%f[%W]", "")
  local _, closed = text:gsub("</" .. name .. "%s*>", "")
  return opened - closed
end

local function last_of_run(blocks, first)
  local name = (blocks[first].text:match("^%s*<(%w+)") or ""):lower()
  local depth = 0
  for index = first, AROUND_BLOCKS[name] and #blocks or 0 do
    depth = depth + depth_change(blocks[index], name)
    if depth <= 0 then
      return index
    end
  end
  return first
end

local function blocks(given)
  if not given:find_if(is_html) then
    return nil
  end
  local result, index = pandoc.Blocks({}), 1
  while index <= #given do
    local last = index
    if is_html(given[index]) and not is_ours(given[index]) then
      last = last_of_run(given, index)
      result:extend(read({ table.unpack(given, index, last) }))
    else
      result:insert(given[index])
    end
    index = last + 1
  end
  -- Only the tags kept these apart.
  return result:map(function(block)
    return block.t == "Plain" and #result > 1 and pandoc.Para(block.content) or block
  end)
end

local function inlines(given)
  if given:find_if(is_html) and not given:find_if(is_ours) then
    return pandoc.utils.blocks_to_inlines(read(given))
  end
end

return { Inlines = inlines, Blocks = blocks }
