-- Lists the failures of a run of all files.
local M = {}

local TITLE = 'shout'
local MIN_HEIGHT, MAX_HEIGHT = 3, 10

--- Opens the window if there are failures, and leaves the cursor where it is: a run ends at any moment.
---@param failures shout.Failure[]
function M.fill(failures)
  local items = vim.tbl_map(function(failure)
    return { filename = vim.uri_to_fname(failure.uri), lnum = failure.line + 1, type = 'E', text = failure.message }
  end, failures)
  local ours = vim.fn.getqflist({ title = true }).title == TITLE
  vim.fn.setqflist({}, ours and 'r' or ' ', { title = TITLE, items = items })
  -- No window can be opened from the command-line window.
  if vim.fn.getcmdwintype() == '' then
    vim.api.nvim_win_call(0, function()
      vim.cmd('botright cwindow ' .. math.min(math.max(#items, MIN_HEIGHT), MAX_HEIGHT))
    end)
  end
end

return M
