-- Only a typed :write runs a file, and only when the option is on.
return function(T)
  T.open('a.shout', '$ echo >> "$SHOUT_PROJECT_DIR/ran"\n')
  T.see('Run file')
  local reasons = {}
  vim.api.nvim_create_autocmd('LspNotify', {
    callback = function(event)
      if event.data.method == 'textDocument/willSave' then
        table.insert(reasons, event.data.params.reason)
      end
    end,
  })
  local manual, automatic = 1, 2
  local function saves_without_running(keys, reason)
    reasons = {}
    os.remove('a.shout')
    vim.cmd('silent! checktime | set modified')
    T.type(keys)
    T.await_file('a.shout')
    T.wait({ reason or automatic }, function()
      return reasons
    end)
  end
  vim.api.nvim_create_autocmd('FileChangedShell', { command = 'let v:fcs_choice = ""' })

  saves_without_running(':w<CR>', manual)
  vim.g.shout_run_on_save = 0
  saves_without_running(':w<CR>', manual)

  vim.g.shout_run_on_save = true
  vim.cmd('autocmd InsertLeave * ++once ++nested write')
  saves_without_running(':w<Esc>i<Esc>')
  saves_without_running(':call timer_start(0, {-> execute("write")})<CR>')
  saves_without_running(':call timer_start(0, {-> feedkeys(":w\\r")})<CR>')
  saves_without_running(':execute "normal :w\\r"<CR>')
  saves_without_running(':set autowrite | silent !true<CR>')
  vim.cmd('set noautowrite | autocmd InsertLeave * ++once ++nested write')
  T.type(':update<CR>i<Esc>:w copy<CR>')
  T.equal('', T.read('ran'))

  T.type(':w<CR>')
  T.hear('^shout: 1 passed$')
  T.equal('\n', T.read('ran'))

  -- A file with nothing to run is saved in silence.
  T.open('setup.shout', '@env A=1\n')
  T.type(':w<CR>:buffer a.shout<CR>:wa<CR>:w!<CR>')
  T.hear('^shout: 1 passed$')
  T.equal('\n\n', T.read('ran'))
end
