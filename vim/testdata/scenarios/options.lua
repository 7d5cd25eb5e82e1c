-- The user's choices win, and other servers' diagnostics are left alone.
return function(T)
  local global = vim.diagnostic.config()
  vim.g.shout_signs, vim.g.shout_lenses, vim.g.shout_times = false, 0, false
  T.open('a.shout', '$ echo new\nold\n')
  vim.cmd('ShoutRun')
  T.hear('1 failed')
  T.see('^  %$ echo new\nE old +■ expected "old", got "new"\n')
  T.equal(global, vim.diagnostic.config())

  vim.diagnostic.config({ virtual_text = { prefix = '>>' } })
  T.see('old +>> expected "old", got "new"\n')

  if vim.fn.has('nvim-0.11') == 1 then
    vim.diagnostic.config({ virtual_text = false, virtual_lines = true })
    T.see('old\n[^\n]*expected "old"')
    vim.g.shout_virtual_text = false
  end
  vim.diagnostic.config({ virtual_text = false, virtual_lines = false })
  T.see('^  %$ echo new\nE old\n~')
end
