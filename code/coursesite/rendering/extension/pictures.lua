-- Hands Typst each picture in a format that it can print, under a name that tells the format.
local files = require("files")

-- At this scale a figure's labels are about as large as the text.
local INCHES_PER_PIXEL = 0.72 / 96
local SIGNATURES = {
  png = "^\137PNG", jpg = "^\255\216\255", gif = "^GIF8", webp = "^RIFF....WEBP", pdf = "^%%PDF",
}
local LENGTH = "^%d*%.?%d+(.*)$"
local UNITS = { [""] = true, ["%"] = true, ["in"] = true, cm = true, mm = true, pt = true, em = true }

local function kind_of(content)
  for kind, signature in pairs(SIGNATURES) do
    if content:match(signature) then
      return kind
    end
  end
  local is_svg = content:sub(1, 4096):find("<svg", 1, true)
  return is_svg and not content:find("<foreignObject", 1, true) and "svg" or nil
end

-- Typst knows no pixels, and would crop a picture that is given both of its sides.
local function set_size(image)
  local given = image.attributes
  for _, side in ipairs({ "width", "height" }) do
    local styled = (";" .. (given.style or "")):match(";%s*" .. side .. "%s*:%s*([^;%s]+)")
    local length = (given[side] or styled or ""):gsub("px$", "")
    given[side] = UNITS[length:match(LENGTH)] and length or nil
  end
  if given.width or (given.height or ""):find("%", 1, true) then
    given.height = nil
  end
  if tonumber(given.width) and image.src:match("_files/figure%-") then
    given.width = string.format("%.2fin", given.width * INCHES_PER_PIXEL)
  end
end

local function converted(content, name)
  local command = files.tools().converter
  local done, result = pcall(pandoc.pipe, command[1], { table.unpack(command, 2) }, content)
  if not done then
    -- rendering/tex_errors.py reads this line.
    io.stderr:write("ERROR: This image can't be read. Save it again, as PNG or JPEG: ", name, "\n")
    os.exit(1)
  end
  return result
end

local function content_of(address, remote)
  if address:match("^data:") then
    return select(2, pandoc.mediabag.fetch(address))
  elseif address:match("^%a+://") or address:match("^//") then
    local blob = remote[address] or remote[files.path_in(address)]
    return blob and files.read(pandoc.path.join({ files.tools().blobs, blob }))
  end
  local path = files.path_in(address:gsub("[?#].*", ""))
  return files.read(path:match("^/") and quarto.project.directory .. path or path), path
end

-- `remote` gives the cached copy for an address.
return function(image, remote)
  set_size(image)
  local content, path = content_of(image.src, remote)
  -- To a name without an ending Pandoc adds .svg here, and .png on the web.
  local bare = not content and image.src:match("^(.*)%.svg$")
  for _, name in ipairs(bare and { bare, bare .. ".png" } or {}) do
    if not content then
      content, path = content_of(name, remote)
    end
  end
  if not content then
    local label = image.attributes["fig-alt"] or pandoc.utils.stringify(image.caption)
    return pandoc.Link(label ~= "" and label or image.src, image.src)
  end
  local kind = kind_of(content)
  local ending = path and path:lower():gsub("%.jpeg$", ".jpg"):match("%.(%w+)$")
  if kind and kind == ending then
    image.src = path
    return image
  elseif not kind then
    content = converted(content, path or image.src:sub(1, 60))
  end
  image.src = "picture-" .. pandoc.utils.sha1(content) .. "." .. (kind_of(content) or "svg")
  pandoc.mediabag.insert(image.src, nil, content)
  return image
end
