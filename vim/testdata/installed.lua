-- What must work once a plugin manager has installed the repository, before any transcript is open.
return function(T)
  -- Neovim would try to load parser/cram.go as a tree-sitter parser.
  T.equal({}, vim.api.nvim_get_runtime_file('parser/*.go', true))
  vim.cmd('help shout')
  T.equal('shout.txt', vim.fn.expand('%:t'))
  vim.cmd('helpclose')
  T.write('A.SHOUT', '# looks like a configuration file\n$ echo new\nold\n')
  vim.cmd('ShoutRunAll')
  T.hear('1 failed')
  vim.cmd('cfirst')
  T.equal({ 'shout', '# %s', 'shout' }, { vim.bo.filetype, vim.bo.commentstring, vim.b.current_syntax })
end
