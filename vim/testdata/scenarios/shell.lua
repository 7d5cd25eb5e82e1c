-- The shell has the state from just before the command at the cursor.
return function(T)
  T.open('a.shout', '@teardown echo > "$SHOUT_PROJECT_DIR/down"\n$ A=one\n$ A=two\n')
  T.type('2G$ciwedited<Esc>G:ShoutShell<CR>')
  T.hear('a.shout is not saved')
  T.equal(1, vim.fn.winnr('$'))

  vim.cmd('ShoutShell!')
  T.wait('terminal', function()
    return vim.bo.buftype
  end)
  T.see('A=two.*%$[^\n]*\n.*term:')
  vim.api.nvim_chan_send(vim.bo.channel, 'echo "<$A>"\r')
  T.see('<edited>')
  vim.api.nvim_chan_send(vim.bo.channel, 'exit\r')
  T.await_file('down')
  T.wait(1, function()
    return vim.fn.winnr('$')
  end)
end
