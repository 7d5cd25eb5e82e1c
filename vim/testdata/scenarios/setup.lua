-- Runs and renames see the unsaved text of a setup file of any type, which otherwise stays a shell file.
return function(T)
  T.open('setup.sh', '@def hi echo "hi$A"\n')
  local setup = vim.api.nvim_get_current_buf()
  T.type('Oexport A=1<Esc>')
  T.equal({}, T.servers())

  T.open('a.shout', '@setup setup.sh\n$ hi\nhi1\n')
  vim.cmd('ShoutRun') -- before the server has said which files are setup files
  T.hear('^shout: 1 passed$')
  T.type('2G$')
  vim.lsp.buf.rename('howdy')
  T.wait('@setup setup.sh\n$ howdy\nhi1\n', T.text)
  T.equal('export A=1\n@def howdy echo "hi$A"\n', T.text(setup))

  local function edit_setup(keys, summary)
    T.type(':buffer setup.sh<CR>' .. keys .. ':buffer a.shout<CR>:ShoutRun<CR>')
    T.hear(summary)
  end
  edit_setup('gg$r2', '1 failed')
  T.see('got "hi2"')
  edit_setup('ggdG', '1 failed')
  edit_setup('o@def howdy echo "hi$A"<Esc>ggiA=1<Esc>', '1 passed$')
  edit_setup('ggdGu', '1 passed$')
  edit_setup(':edit!<CR>', '1 failed')
  edit_setup('ccA=1<CR>@def howdy echo "hi$A"<Esc>', '1 passed$')
  vim.cmd('ShoutRestart | ShoutRun')
  T.hear('1 passed$')

  vim.cmd('buffer setup.sh')
  T.equal({ 'sh', '', '' }, { vim.bo.filetype, vim.fn.maparg('K', 'n'), vim.bo.tagfunc })
  T.equal({}, vim.lsp.get_clients({ bufnr = 0 }))
  vim.cmd('buffer a.shout | bdelete! setup.sh | ShoutRun')
  T.hear('1 failed')

  -- A hidden buffer is not older than its file.
  vim.cmd('edit setup.sh | buffer a.shout')
  T.write('setup.sh', '@def howdy echo hi1\n')
  vim.uv.fs_utime('setup.sh', 1, 1)
  vim.cmd('ShoutRun')
  T.hear('1 passed$')

  -- A rename loads a setup file that is not open, and from then on its buffer counts.
  T.write('lib/other.sh', '@def bye echo bye\n')
  T.open('b.shout', '@setup lib/other.sh\n$ bye\nbye\n')
  T.type('2G$')
  vim.lsp.buf.rename('ciao')
  T.wait('@setup lib/other.sh\n$ ciao\nbye\n', T.text)
  vim.cmd('ShoutRun')
  T.hear('1 passed$')
end
