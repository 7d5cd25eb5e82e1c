-- The last run is repeated from the program's own buffer.
return function(T)
  vim.cmd('ShoutRunLast')
  T.hear('nothing has run yet')
  T.write('program.sh', 'echo old\n')
  T.write('tests/shout.toml', '')
  T.open('tests/a.shout', '$ sh "$SHOUT_SOURCE_DIR/../program.sh"\nnew\n$ false\n')
  vim.cmd('ShoutRun!')
  T.hear('^shout: 0 passed, 1 failed$')

  vim.cmd('edit program.sh | ShoutRunLast')
  T.hear('^shout: 0 passed, 1 failed$')
  T.see('tests/a.shout|2 error| expected "new", got "old"')
  vim.cmd('edit tests/a.shout | cclose')
  T.choose('Run last again')
  vim.lsp.buf.code_action()
  T.hear('^shout: 0 passed, 1 failed$')
  T.see('tests/a.shout|2 error|')

  vim.cmd('wincmd t | edit program.sh')
  T.type('ccecho new<Esc>:w<CR>:ShoutRunLast<CR>')
  T.hear('^shout: 1 passed$')
  T.equal({ {}, 1 }, { vim.fn.getqflist(), #T.servers() })
end
