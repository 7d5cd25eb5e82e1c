-- Lists failures that may be in any file.
local M = {}

local TITLE = 'shout'
local MIN_HEIGHT, MAX_HEIGHT = 3, 10

---@return boolean
function M.is_current()
  return vim.fn.getqflist({ title = true }).title == TITLE
end

--- Opens the window if there are failures, and leaves the cursor where it is: a run ends at any moment.
---@param failures shout.Failure[]
function M.fill(failures)
  local items = vim.tbl_map(function(failure)
    return { filename = vim.uri_to_fname(failure.uri), lnum = failure.line + 1, type = 'E', text = failure.message }
  end, failures)
  vim.fn.setqflist({}, M.is_current() and 'r' or ' ', { title = TITLE, items = items })
  -- No window can be opened from the command-line window.
  if vim.fn.getcmdwintype() == '' then
    vim.api.nvim_win_call(0, function()
      vim.cmd('botright cwindow ' .. math.min(math.max(#items, MIN_HEIGHT), MAX_HEIGHT))
    end)
  end
end

--- Lists all the failures that a server has, from whichever runs.
---@param client vim.lsp.Client
function M.refresh(client)
  require('shout.server').request(client, 'shout/failures', vim.empty_dict(), function(results)
    M.fill(vim.tbl_map(function(result)
      return { uri = result.uri, line = result.messageLine or result.line, message = result.message:match('[^\n]*') }
    end, results))
  end)
end

return M
