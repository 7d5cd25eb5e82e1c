-- What the plugin says.
local M = {}

---@param text string
function M.info(text)
  vim.notify('shout: ' .. text, vim.log.levels.INFO)
end

--- Also for errors: that level would abort the autocommand or mapping that is under way.
---@param text string
function M.warn(text)
  vim.notify('shout: ' .. text, vim.log.levels.WARN)
end

--- Shows text that is not worth keeping in the history.
---@param text string
function M.status(text)
  vim.api.nvim_echo({ { 'shout: ' .. text } }, false, {})
end

return M
