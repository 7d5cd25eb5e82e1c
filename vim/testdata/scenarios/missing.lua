-- No program, then one that is no server, then the real one.
return function(T)
  local function health(pattern)
    vim.cmd('checkhealth shout')
    T.wait(true, function()
      return T.text():find(pattern) ~= nil
    end)
    vim.cmd('bwipeout')
  end
  local path = vim.env.PATH
  vim.env.PATH = vim.fn.getcwd()
  T.open('a.shout', '$ true\n')
  T.open('b.shout', '$ true\n')
  T.hear('"shout" not found.*:ShoutRestart')
  T.equal(1, #T.said)
  vim.cmd('ShoutRun')
  T.hear('"shout" not found')
  health('ERROR "shout" not found')

  vim.env.PATH = path
  vim.g.shout_program = 'false'
  vim.cmd('ShoutRun')
  T.hear('server died %(status 1%).*:ShoutRestart')
  health('ERROR .*has no working language server')

  vim.g.shout_program = nil
  vim.cmd('ShoutRestart')
  T.see('Run file')
  T.equal(2, vim.tbl_count(vim.lsp.get_clients()[1].attached_buffers))
  health('OK shout %d.*OK A server is running')
end
