-- Opens `shout shell` in a terminal window.
local compat = require('shout.compat')
local message = require('shout.message')

local M = {}

---@class shout.ShellLaunch the answer to shout/shell
---@field command string[]
---@field cwd string
---@field unsaved string[] the URIs of the files that it would read as they no longer are

---@param launch shout.ShellLaunch
---@param save boolean whether to write the files that the shell needs
function M.open(launch, save)
  for _, uri in ipairs(launch.unsaved) do
    local buf = vim.uri_to_bufnr(uri)
    if not save then
      message.warn(('%s is not saved; :ShoutShell! saves it'):format(vim.fn.bufname(buf)))
      return
    end
    vim.api.nvim_buf_call(buf, function()
      vim.cmd('silent write')
    end)
  end
  vim.cmd('botright new')
  local buf = vim.api.nvim_get_current_buf()
  compat.start_terminal(launch.command, {
    cwd = launch.cwd,
    on_exit = function(_, status)
      -- After a failure, the window stays so that its message can be read.
      if status == 0 and vim.api.nvim_buf_is_valid(buf) then
        vim.api.nvim_buf_delete(buf, { force = true })
      end
    end,
  })
  vim.cmd.startinsert()
end

return M
