-- Neovim can answer a server that has ended at any moment of its exit, which must not kill it.
return function(T)
  T.open('a.shout', '$ true\n')
  vim.cmd('ShoutRun')
  T.hear('^shout: 1 passed$')

  local pid = vim.fn.getpid()
  vim.api.nvim_create_autocmd('VimLeave', {
    callback = function()
      assert(vim.uv.new_prepare()):start(function()
        vim.uv.kill(pid, 'sigpipe')
      end)
    end,
  })
end
