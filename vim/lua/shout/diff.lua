-- Shows a failure's expected and actual output side by side.
local M = {}

---@class shout.FileResult: shout.Result
---@field uri string

---@class shout.Diff a tab page with two sides
---@field client vim.lsp.Client
---@field buffers integer[]
---@field windows integer[]
---@field failure shout.FileResult
---@field on_mended fun() what to do once the failure has been accepted or wildcarded

---@type table<integer, shout.Diff> by the buffer of either side
local by_buffer = {}

---@param buf integer
---@return shout.Diff?
function M.of(buf)
  return by_buffer[buf]
end

---@param diff shout.Diff
function M.close(diff)
  for _, window in ipairs(diff.windows) do
    -- It may have gone already, or be the last window.
    pcall(vim.api.nvim_win_close, window, false)
  end
end

--- Turns the current window's new buffer into one side.
---@param diff shout.Diff
---@param name string
local function add_side(diff, name)
  local buf = vim.api.nvim_get_current_buf()
  vim.cmd('setlocal buftype=nofile bufhidden=wipe noswapfile nobuflisted nomodeline')
  vim.api.nvim_buf_set_name(buf, ('shout://%d/%s'):format(buf, name))
  vim.cmd.diffthis()
  table.insert(diff.buffers, buf)
  table.insert(diff.windows, vim.api.nvim_get_current_win())
  by_buffer[buf] = diff
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      by_buffer[buf] = nil
      vim.schedule(function()
        M.close(diff)
      end)
    end,
  })
end

--- Opens a tab page, so as not to join a diff that is already open. Closing either side closes it.
---@param client vim.lsp.Client
---@return shout.Diff
function M.open(client)
  local diff = { client = client, buffers = {}, windows = {} }
  function diff.on_mended()
    M.close(diff)
  end
  -- Before the current page, to which Neovim then returns.
  vim.cmd('-tabnew')
  add_side(diff, 'expected')
  vim.cmd('rightbelow vnew')
  add_side(diff, 'actual')
  return diff
end

--- Puts a failure in a diff. One that has no output to compare, such as a timeout, shows its message.
---@param diff shout.Diff
---@param failure shout.FileResult
---@param place string? where the failure is
function M.show(diff, failure, place)
  diff.failure = failure
  local titles = {
    failure.command and 'Expected: $ ' .. failure.command or 'The whole file',
    (failure.expected and 'Actual' or 'Failure') .. (failure.stale and ' (stale)' or '') .. (place and '  ' .. place or ''),
  }
  local texts = { failure.expected or '', failure.expected and failure.actual or failure.message }
  for side, buf in ipairs(diff.buffers) do
    vim.bo[buf].modifiable = true
    vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split((texts[side]:gsub('\r?\n$', '')), '\r?\n'))
    vim.bo[buf].modifiable = false
    vim.wo[diff.windows[side]][0].winbar = titles[side]:gsub('%%', '%%%%') .. '%<'
    vim.api.nvim_win_set_cursor(diff.windows[side], { 1, 0 })
  end
  vim.api.nvim_win_call(diff.windows[1], vim.cmd.diffupdate)
end

--- Accepts or wildcards a diff's failure, in its file's buffer.
---@param diff shout.Diff
---@param command 'shout.accept'|'shout.wildcard'
function M.mend(diff, command)
  local failure = diff.failure
  if not failure.id then
    require('shout.message').info('this failure has no output to accept')
    return
  end
  -- By its id, since lines may have moved.
  if require('shout.run').mend(diff.client, command, { uri = failure.uri, result = failure.id }) then
    diff.on_mended()
  end
end

return M
