-- Turns a rendered chapter, which Pandoc reads as HTML, into the cells of a notebook.

local function has(element, class) return element.classes and element.classes:includes(class) end
local function inlines(blocks) return pandoc.utils.blocks_to_inlines(blocks) end

local function Span(span)
  if not has(span, "math") then return span.content end
  return pandoc.Math(has(span, "display") and "DisplayMath" or "InlineMath", pandoc.utils.stringify(span))
end

-- A notebook stands alone, so only links to other sites can stay.
local function Link(link)
  return link.target:match("^https?:") and pandoc.Link(link.content, link.target) or link.content
end

local function Str(str) return pandoc.Str((str.text:gsub("\u{a0}", " "))) end
local function RawInline() return {} end

-- A notebook's Markdown would number a lettered list, whose items the prose calls by letter.
local function OrderedList(list)
  if list.style ~= "LowerAlpha" then return nil end
  local blocks = pandoc.Blocks({})
  for i, item in ipairs(list.content) do
    local letter = pandoc.Inlines(string.char(("a"):byte() + i - 1) .. ". ")
    item[1] = pandoc.Para(letter .. item[1].content)
    blocks:extend(item)
  end
  return blocks
end

local function caption(figure)
  local text = inlines(figure.caption.long)
  text[1] = pandoc.Strong((text[1].text:gsub(":$", "."))) -- such as "Figure 3.1:"
  return pandoc.Para(text)
end

-- The page's prose and code, in a flat list, without the outputs.
local function flatten(blocks, into, raises)
  for i, block in ipairs(blocks) do
    local before = blocks[i - 1]
    if has(block, "cell-code") then
      local code = block.t == "CodeBlock" and block or block.content[1]
      local tags = raises and '["raises-exception"]' or "[]"
      local cell = pandoc.Div(pandoc.CodeBlock(code.text), { class = "cell code", tags = tags })
      -- The code of a figure, folded beneath it on the page, goes before the caption.
      into:insert(into.caption and #into or #into + 1, cell)
      into.caption = nil
    elseif block.t == "CodeBlock" then
      into:insert(pandoc.CodeBlock(block.text, { class = "python" }))
    elseif has(block, "quarto-float") and block.t == "Div" then
      local figure, folded = block.content[1], blocks[i + 1]
      into.caption = folded and folded.t == "RawBlock" and folded.text:match("figure%-code")
      if not into.caption then flatten(figure.content, into) end
      into:insert(caption(figure))
    elseif has(block, "box-title") then
      local title = inlines(block.content)
      into:insert(title[1].text == "Exercise" and pandoc.Header(3, title) or pandoc.Para(pandoc.Strong(title)))
    elseif before and before.t == "RawBlock" and before.text == "<summary>" then
      if pandoc.utils.stringify(block) ~= "Code" then into:insert(pandoc.Para(pandoc.Strong(block.content))) end
    elseif before and before.t == "RawBlock" and before.text:match("breadcrumbs") then
      -- The breadcrumbs above the title are the site's navigation.
    elseif block.t == "Div" then
      if not (has(block, "cell-output") or has(block, "cell-output-display") or has(block, "page-navigation")) then
        local fails = block.content:find_if(function(part) return has(part, "cell-output-error") end)
        flatten(block.content, into, raises or fails)
      end
    elseif block.t == "Header" then
      into:insert(pandoc.Header(block.level, block.content))
    elseif block.t ~= "RawBlock" and not (block.t == "Plain" and #block.content == 0) then
      into:insert(block)
    end
  end
  return into
end

local function Pandoc(page)
  return pandoc.Pandoc(flatten(page.blocks, pandoc.List()))
end

return {
  { Span = Span, Link = Link, Str = Str, RawInline = RawInline, OrderedList = OrderedList },
  { Pandoc = Pandoc },
}
