-- A Markdown file gets a server only once it has a shout comment.
return function(T)
  local function attached()
    return #vim.lsp.get_clients({ bufnr = 0, name = 'shout' })
  end
  T.open('plain.md', '# Title\n\n<!-- shouting -->\nWrite `<!-- shout -->`.\n\n```console\n$ true\n```\n')
  T.type('Go<!-- a comment --><Esc>')
  vim.cmd('ShoutRun')
  T.hear('no <!%-%- shout %-%-> comment')
  T.open('notes.txt', '<!-- shout -->\n')
  vim.cmd('set filetype=markdown')
  T.equal({}, T.servers())

  vim.cmd('buffer plain.md')
  T.type('ggO<lt>!-- shout --><Esc>')
  T.wait(1, attached)
  for i, comment in ipairs({ '<!-- shout\n@isolate\n-->', '> <!-- shout @isolate -->', '1. <!-- shout-->' }) do
    T.open(i .. '.markdown', '# Title\n\n' .. comment .. '\n')
    T.wait(1, attached)
  end

  -- The comment may also come from the disk.
  for i, reload in ipairs({ 'edit', 'checktime' }) do
    T.open(reload .. '.md', '# Title\n')
    T.equal(0, attached())
    T.write(reload .. '.md', '# Title\n<!-- shout -->\n')
    vim.uv.fs_utime(reload .. '.md', i, i)
    vim.cmd('silent ' .. reload)
    T.wait(1, attached)
  end
end
