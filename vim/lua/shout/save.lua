-- Runs a transcript after a :write that the user typed. The server's own runOnSave
-- is no use here, because Neovim tells it that every save is manual.
local options = require('shout.options')

local M = {}

local namespace = vim.api.nvim_create_namespace('shout.save')

--- Whether the latest key came from the keyboard, rather than a mapping or a script.
local key_was_typed = false
---@type integer? the buffer that a typed command is about to write
local armed

---@param typed string
local function on_key(_, typed)
  key_was_typed = typed ~= ''
  if key_was_typed then
    armed = nil
  end
end

---@param line string
local function is_write(line)
  local ok, command = pcall(vim.api.nvim_parse_cmd, line, {})
  local bare = ok and #command.args == 0 and command.nextcmd == ''
  return bare and vim.list_contains({ 'write', 'update', 'wall' }, command.cmd)
end

function M.watch()
  local group = vim.api.nvim_create_augroup('shout.save', {})
  ---@param event string
  ---@param pattern string
  ---@param callback fun(event: { buf: integer })
  local function on(event, pattern, callback)
    vim.api.nvim_create_autocmd(event, { group = group, pattern = pattern, callback = callback })
  end
  on('CmdlineEnter', ':', function()
    key_was_typed = false
    vim.on_key(options.enabled('run_on_save') and on_key or nil, namespace)
  end)
  on('CmdlineLeave', ':', function()
    local wanted = key_was_typed and not vim.v.event.abort and is_write(vim.fn.getcmdline())
    armed = wanted and vim.api.nvim_get_current_buf() or nil
  end)
  -- The command is over, and wrote nothing.
  on('SafeState', '*', function()
    armed = nil
  end)
  on('BufWritePost', '*', function(event)
    if event.buf == armed then
      armed = nil
      require('shout.commands').run_saved(event.buf)
    end
  end)
end

return M
