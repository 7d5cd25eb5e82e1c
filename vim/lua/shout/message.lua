-- What the plugin says. It never takes more than the command line, which would cause a hit-enter prompt.
local M = {}

local CUT = '… (:messages)'

---@type { text: string }? the latest warning, as a new table each time
M.last_warning = nil

--- Returns as much of a text as fits the command line.
---@param text string
---@return string
local function fit(text)
  if vim.fn.strdisplaywidth(text) <= vim.v.echospace then
    return text
  end
  local width = math.max(vim.v.echospace - vim.fn.strdisplaywidth(CUT), 1)
  return vim.fn.matchstr(text, ('^.*\\%%<%dv'):format(width + 2)) .. CUT
end

---@param text string
---@return string
local function one_line(text)
  return 'shout: ' .. text:gsub('%s*\n%s*', ' ')
end

--- Shows text that is not worth keeping in the history.
---@param text string
---@param group string? a highlight group
function M.status(text, group)
  -- Without a redraw between them, a second message scrolls the first up.
  vim.cmd.redraw()
  vim.api.nvim_echo({ { fit(one_line(text)), group } }, false, {})
end

---@param text string
---@param level integer
---@param group string?
local function notify(text, level, group)
  local line = one_line(text)
  -- A plugin that replaces vim.notify has room for all of it.
  local uses_command_line = vim.startswith(debug.getinfo(vim.notify, 'S').source, '@vim/')
  if uses_command_line and fit(line) ~= line then
    -- The history gets all of it, and the redraw comes before the prompt can.
    local more = vim.o.more
    vim.o.more = false
    vim.cmd(('echomsg %s | redraw'):format(vim.fn.string(line)))
    vim.o.more = more
    M.status(text, group)
  else
    vim.cmd.redraw()
    vim.notify(line, level)
  end
end

---@param text string
function M.info(text)
  notify(text, vim.log.levels.INFO)
end

--- Also for errors: that level would abort the autocommand or mapping that is under way.
---@param text string
function M.warn(text)
  M.last_warning = { text = text }
  notify(text, vim.log.levels.WARN, 'WarningMsg')
end

return M
