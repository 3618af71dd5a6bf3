-- In a PDF a link leads somewhere, or it is plain text.
local links = { web = "" }

local function absolute(target)
  local origin, folder = links.web:match("^(%a+://[^/]+)(.*)$")
  local parts = pandoc.List()
  local path, rest = target:match("^([^?#]*)(.*)$")
  for part in (folder .. path):gmatch("[^/]+") do
    if part == ".." then
      parts:remove()
    elseif part ~= "." then
      parts:insert(part)
    end
  end
  return origin .. "/" .. table.concat(parts, "/") .. (path:match("/$") and #parts > 0 and "/" or "") .. rest
end

-- Typst stops at a link to a label that it lacks, or has twice.
local function count_labels(document)
  local counts = {}
  local function count(name)
    counts[name] = (counts[name] or 0) + 1
  end
  local function own(element)
    count(element.identifier)
  end
  local function in_code(element)
    if element.format == "typst" then
      element.text:gsub("%f[(%s%]<]%s*[)%]]?%s*<([%w_.:-]+)>", count)
      element.text:gsub('#course%-anchor%("([^"]*)"', count)
    end
  end
  document:walk({
    Header = own, Div = own, Span = own, Figure = own, Table = own,
    RawInline = in_code, RawBlock = in_code,
  })
  return counts
end

links.filter = { Pandoc = function(document)
  local labels
  return document:walk({ Link = function(link)
    local target = link.target
    if target:match("^//") then
      link.target = "https:" .. target
    elseif target:match("^#") then
      labels = labels or count_labels(document)
      -- Citations get their entries later.
      return (labels[target:sub(2)] == 1 or target:match("^#ref%-")) and link or link.content
    elseif not target:match("^%a[%w+.-]*:") then
      if links.web == "" then
        return link.content
      end
      link.target = absolute(target:match("^/") and quarto.project.offset .. target or target)
    end
    return link
  end })
end }

return links
