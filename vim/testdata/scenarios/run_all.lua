return function(T)
  T.write('good.shout', '$ true\n')
  T.write('sub dir/bäd.shout', '$ true\n$ echo new\nold\n')
  T.write('../outside.shout', '$ false\n')
  vim.fn.mkdir('../.git')
  local window = vim.api.nvim_get_current_win()

  vim.cmd('ShoutRunAll') -- with no transcript open
  T.hear('2 passed, 1 failed')
  T.see('sub dir/bäd.shout|3 error| expected "old", got "new"')
  T.equal(1, #vim.fn.getqflist())
  T.equal(window, vim.api.nvim_get_current_win())

  vim.cmd('cfirst')
  T.equal('old', vim.fn.getline('.'))
  T.wait('1✓ 2✗', T.signs)
  vim.cmd('ShoutAccept')
  T.hear('1 accepted')
  vim.cmd('ShoutRunAll')
  T.hear('^shout: 3 passed$')
  T.equal({}, vim.fn.getqflist())
  T.equal(1, vim.fn.winnr('$'))
  T.equal(1, #T.servers())

  -- A shout.toml makes a root of its own.
  T.write('other/shout.toml', '')
  T.open('other/tests/a.shout', '$ basename "$SHOUT_PROJECT_DIR"\nother\n')
  vim.cmd('ShoutRunAll')
  T.hear('^shout: 1 passed$')
end
