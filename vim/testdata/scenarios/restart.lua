-- :lsp restart, from Neovim 0.12, leaves one client with all of its features.
return function(T)
  if vim.fn.exists(':lsp') ~= 2 then
    return
  end
  T.open('a.shout', '$ echo new\nold\n')
  T.see('Run file')
  for _, run_at_once in ipairs({ false, true }) do
    local old = vim.lsp.get_clients()[1].id
    vim.cmd('lsp restart')
    if not run_at_once then
      T.wait(true, function()
        return vim.lsp.get_client_by_id(old) == nil and #vim.lsp.get_clients({ bufnr = 0 }) == 1
      end)
    end
    vim.cmd('ShoutRun')
    T.hear('1 failed')
    T.wait(nil, function()
      return vim.lsp.get_client_by_id(old)
    end)
    T.wait('1✗', T.signs)
    T.equal({ 1, 1, 1 }, { #vim.lsp.get_clients(), #T.servers(), #vim.diagnostic.get(0) })
  end
end
