-- Neovim's own ways to configure and restart a language server hold for this one.
return function(T)
  if not vim.lsp.config then
    return
  end
  local attached = 0
  vim.lsp.config('*', {
    root_markers = { '.git' },
    capabilities = vim.lsp.protocol.make_client_capabilities(),
    on_attach = function()
      attached = attached + 1
    end,
  })
  T.open('a.shout', '$ echo "$GREETING"\nhello\n')
  vim.cmd('ShoutRun')
  T.hear('1 failed')
  T.wait('1✗', T.signs)
  T.equal(1, attached)

  vim.g.shout_program = 'no such program'
  vim.lsp.config('shout', { cmd = { 'shout', 'lsp' }, cmd_env = { GREETING = 'hello' } })
  vim.lsp.enable('shout')
  vim.cmd('ShoutRestart | ShoutRun')
  T.hear('^shout: 1 passed$')
  T.wait('1✓', T.signs)

  T.write('sub/.git', '')
  vim.lsp.config('shout', { root_dir = vim.fn.getcwd() })
  T.open('sub/b.shout', '$ echo new\nold\n')
  T.see('Run file')
  T.wait(1, function()
    return #vim.lsp.get_clients()
  end)
end
