-- Shows a failure's expected and actual output side by side.
local M = {}

--- Turns the current window's new buffer into one side.
---@param title string
---@param text string
---@return integer window
local function side(title, text)
  local buf = vim.api.nvim_get_current_buf()
  vim.cmd('setlocal buftype=nofile bufhidden=wipe noswapfile nobuflisted nomodeline')
  vim.api.nvim_buf_set_name(buf, ('shout://%d/%s'):format(buf, title:match('%a+'):lower()))
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split((text:gsub('\r?\n$', '')), '\r?\n'))
  vim.bo[buf].modifiable = false
  vim.wo[0][0].winbar = title:gsub('%%', '%%%%') .. '%<'
  vim.cmd.diffthis()
  return vim.api.nvim_get_current_win()
end

--- Opens a tab page, so as not to join a diff that is already open. Closing either side closes it.
---@param result shout.Result
function M.open(result)
  -- Before the current page, to which Neovim then returns.
  vim.cmd('-tabnew')
  local left = side('Expected: $ ' .. result.command, result.expected)
  vim.cmd('rightbelow vnew')
  local right = side(result.stale and 'Actual (stale)' or 'Actual', result.actual)
  for closed, other in pairs({ [left] = right, [right] = left }) do
    vim.api.nvim_create_autocmd('WinClosed', {
      pattern = tostring(closed),
      once = true,
      callback = vim.schedule_wrap(function()
        -- It may have gone too, or be the last window.
        pcall(vim.api.nvim_win_close, other, false)
      end),
    })
  end
end

return M
