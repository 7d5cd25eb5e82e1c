-- CTRL-W d shows a diff as a diff, and adds nothing to the program's output.
return function(T)
  T.open('a.shout', "$ printf '%s\\n' same new last\nsame\nold\nlast\n")
  vim.cmd('ShoutRun')
  T.hear('1 failed')
  T.see('expected "old"')
  T.type('3G')
  T.type('<C-W>d')
  local float = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  T.wait({ 'same: ', '- old: Removed', '+ new: Added', 'last: ' }, function()
    local lines = {}
    for row = 3, vim.api.nvim_buf_line_count(float) - 1 do
      local text = vim.api.nvim_buf_get_lines(float, row, row + 1, true)[1]
      local groups = vim.tbl_map(function(mark)
        return mark.opts.hl_group
      end, vim.inspect_pos(float, row, #text - 1).extmarks)
      table.insert(lines, vim.trim(text) .. ': ' .. table.concat(groups, ' '))
    end
    return lines
  end)
end
