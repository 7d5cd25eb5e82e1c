-- Checks the installed grammar in Neovim, from the repository's root.

-- The queries colour a fence in Markdown.
vim.fn.setline(1, { '# Title', '', '```shout', '$ echo a', 'took ...ms', '```' })
vim.treesitter.start(0, 'markdown')
vim.treesitter.get_parser(0, 'markdown'):parse(true)
for _, case in ipairs({ { 3, 0, 'keyword.operator' }, { 4, 0, 'string' }, { 4, 5, 'constant.builtin' } }) do
  local captures = vim.treesitter.get_captures_at_pos(0, case[1], case[2])
  assert(captures[#captures].capture == case[3], vim.inspect({ case, captures }))
end

---@param node TSNode
local function describe(node)
  local parts = { node:type(), table.concat({ node:range() }, ',') }
  for child in node:iter_children() do
    table.insert(parts, describe(child))
  end
  return '(' .. table.concat(parts, ' ') .. ')'
end

-- Whatever is typed, the tree has no error, and is that of a fresh parse.
math.randomseed(1)
local typed = { '$ ', '> ', '#', '#: skip', "'", '"', '\\', ' |', '<<END', 'END', '@tty', '@stderr', '@def a', '2>', '[1]', '...', ' (re)', '(type a)', '${', 'é', ' ', '\r', '' }
for _, path in ipairs(vim.fn.glob('{.,editors}/testdata/grammar/*.shout', false, true)) do
  vim.cmd('enew!')
  vim.fn.setline(1, vim.fn.readfile(path))
  local parser = vim.treesitter.get_parser(0, 'shout')
  for _ = 1, 300 do
    local row = math.random(vim.fn.line('$')) - 1
    local length = #vim.fn.getline(row + 1)
    local from = ({ 0, length, math.random(0, length) })[math.random(3)]
    local to = math.random(4) == 1 and length or from
    local new = { typed[math.random(#typed)], math.random(5) == 1 and '' or nil }
    vim.api.nvim_buf_set_text(0, row, from, row, to, new)

    local text = table.concat(vim.fn.getline(1, '$'), '\n') .. '\n'
    local root = parser:parse()[1]:root()
    assert(not root:has_error(), text .. root:sexpr())
    assert(describe(root) == describe(vim.treesitter.get_string_parser(text, 'shout'):parse()[1]:root()), text)
  end
end
