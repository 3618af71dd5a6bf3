-- Keeps the text in figures legible on a phone. See execution/narrow.py for what their files carry.
local files = require("files")

local LEAST_TEXT_PIXELS = 12
local WIDEST_PHONE, PAGE_MARGINS = 600, 36
local SHARE = "course%-text%-share=([%d.]+)"

local function least_width(share)
  return math.ceil(LEAST_TEXT_PIXELS / tonumber(share))
end

-- Gives the narrow drawing that an SVG holds, and leaves the file without it.
local function take_narrow(address, content)
  local first, last, share, narrow = content:find("\n" .. SHARE .. "\n(.*)%]%]></metadata>")
  if first then
    files.write(files.path_in(address), content:sub(1, first) .. "]]></metadata>" .. content:sub(last + 1))
  end
  return narrow, share
end

local function with_source(image, narrow, below)
  local address = image.src:gsub("%.svg$", "-narrow.svg")
  files.write(files.path_in(address), narrow)
  local width, height = narrow:match('width="([%d.]+)pt" height="([%d.]+)pt"')
  local escaped = address:gsub("[^%w/._%%-]", function(sign)
    return string.format("%%%02X", sign:byte())
  end)
  local source = '<picture><source media="(max-width: %dpx)" srcset="%s" width="%.0f" height="%.0f">'
  return {
    pandoc.RawInline("html", source:format(below, escaped, width * 4 / 3, height * 4 / 3)),
    image,
    pandoc.RawInline("html", "</picture>"),
  }
end

return function(image)
  if not image.classes:includes("course-figure") then
    return nil
  end
  local slides = quarto.doc.is_format("revealjs")
  -- Only now, as Quarto copies a figure's attributes to its frame in no fixed order.
  image.attributes.loading = not slides and "lazy" or nil
  local content = files.read(files.path_in(image.src))
  local share = content and content:match(SHARE)
  if not share then
    return image
  end
  local narrow, narrow_share = take_narrow(image.src, content)
  image.attributes["data-text-share"] = share
  if slides then
    return image
  end
  local least, shown = least_width(share), { image }
  if narrow then
    shown = with_source(image, narrow, math.min(WIDEST_PHONE, least + PAGE_MARGINS))
    image.attributes["data-narrow-text-share"] = narrow_share
    least = least_width(narrow_share)
  end
  return pandoc.Span(shown, { class = "course-picture", style = ("--course-least: %dpx"):format(least) })
end
