-- Which buffers run: unnamed, renamed, reloaded and cram ones do, and others never.
return function(T)
  T.open('notes.txt', '$ echo > "$SHOUT_PROJECT_DIR/ran"\n')
  vim.cmd('ShoutRun')
  T.hear('not a transcript')
  T.equal({}, T.servers())

  vim.cmd('enew | set filetype=shout')
  vim.fn.setline(1, { '$ echo new', 'old' })
  vim.cmd('ShoutRun')
  T.hear('1 failed')
  T.see('expected "old", got "new"')
  vim.cmd('ShoutAccept')
  T.hear('1 accepted')
  T.equal('$ echo new\nnew\n', T.text())

  for _, change in ipairs({ 'saveas named.shout', 'file renamed.shout', 'write | edit', 'bdelete! | edit named.shout' }) do
    vim.cmd('silent ' .. change)
    T.type('2Gccold<Esc>:ShoutRun<CR>')
    T.hear('1 failed')
    T.wait('1✗', T.signs)
    vim.cmd('ShoutAccept')
    T.hear('1 accepted')
    T.equal('$ echo new\nnew\n', T.text())
  end
  for i, reload in ipairs({ 'edit!', 'checktime' }) do
    vim.cmd('silent write')
    T.write('named.shout', '$ echo reloaded\nold\n')
    vim.uv.fs_utime('named.shout', i, i)
    vim.cmd('silent ' .. reload .. ' | ShoutUpdate')
    T.hear('1 updated')
    T.equal('$ echo reloaded\nreloaded\n', T.text())
    T.type('Go## Later<Esc>o$ true<Esc>')
    T.see('Run section')
  end
  vim.cmd('set filetype=text')
  T.equal({}, vim.lsp.get_clients({ bufnr = 0 }))

  vim.filetype.add({ extension = { t = 'cram' } })
  T.open('a.t', 'Prose.\n\n  $ echo new\n  old\n')
  T.see('Run file')
  vim.cmd('ShoutUpdate')
  T.hear('1 updated')
  T.equal('Prose.\n\n  $ echo new\n  new\n', T.text())
  T.equal('', T.read('ran'))
end
