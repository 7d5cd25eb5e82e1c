return function(T)
  T.open('a.shout', "$ true\n$ printf '%s\\n' v1.2 new\nv1...\nold\n")
  local window = vim.api.nvim_get_current_win()
  vim.cmd('tabnew | tabprevious | ShoutDiff')
  T.hear('no result here')
  vim.cmd('ShoutRun')
  T.hear('1 passed, 1 failed')
  vim.cmd('ShoutDiff')
  T.hear('no difference')

  T.type('G:ShoutDiff<CR>')
  T.see("Expected: %$ printf '%%s\\n' v1.2 new +│Actual")
  T.equal(
    { { 'v1...\nold\n', true }, { 'v1...\nnew\n', true } },
    vim.tbl_map(function(win)
      return { T.text(vim.api.nvim_win_get_buf(win)), vim.wo[win].diff }
    end, vim.api.nvim_tabpage_list_wins(0))
  )
  T.type(':q<CR>')
  T.wait(window, vim.api.nvim_get_current_win)
  T.equal({ 2, 2, false }, { vim.fn.tabpagenr('$'), #vim.api.nvim_list_bufs(), vim.wo.diff })

  -- Accepting from the diff takes the failure that it shows, wherever that is by now.
  vim.cmd('ShoutDiff')
  T.see('│Actual')
  vim.fn.appendbufline('a.shout', 0, { '# one', '# two', '# three' })
  vim.cmd('ShoutAccept')
  T.hear('1 accepted')
  T.wait(window, vim.api.nvim_get_current_win)
  T.equal({ 'v1...', 'new' }, vim.fn.getline(6, '$'))
end
