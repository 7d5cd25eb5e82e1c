-- Tells the server whether a save was a :write that the user typed, since only that may run a file.
-- Neovim itself would tell it that every save is manual.
local compat = require('shout.compat')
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

---@param buf integer
local function will_save(buf)
  local client = require('shout.server').of(buf)
  if not client or not client.initialized then
    return
  end
  local reasons = vim.lsp.protocol.TextDocumentSaveReason
  local reason = buf == armed and reasons.Manual or reasons.AfterDelay
  if buf == armed then
    armed = nil
  end
  -- The variable may change at any time. Without it, the settings from vim.lsp.config stand.
  if vim.g.shout_run_on_save ~= nil then
    local settings = { shout = { runOnSave = options.enabled('run_on_save') } }
    compat.call(client, 'notify', 'workspace/didChangeConfiguration', { settings = settings })
  end
  compat.call(client, 'notify', 'textDocument/willSave', { textDocument = { uri = vim.uri_from_bufnr(buf) }, reason = reason })
end

--- Takes over a client's willSave from Neovim.
---@param client vim.lsp.Client
function M.watch(client)
  client.server_capabilities.textDocumentSync.willSave = false
  local group = vim.api.nvim_create_augroup('shout.save', {})
  ---@param event string
  ---@param pattern string
  ---@param callback fun(event: { buf: integer })
  local function on(event, pattern, callback)
    vim.api.nvim_create_autocmd(event, { group = group, pattern = pattern, callback = callback })
  end
  on('CmdlineEnter', ':', function()
    key_was_typed = false
    vim.on_key(on_key, namespace)
  end)
  on('CmdlineLeave', ':', function()
    local wanted = key_was_typed and not vim.v.event.abort and is_write(vim.fn.getcmdline())
    armed = wanted and vim.api.nvim_get_current_buf() or nil
  end)
  -- The command is over, and wrote nothing.
  on('SafeState', '*', function()
    armed = nil
  end)
  on('BufWritePre', '*', function(event)
    will_save(event.buf)
  end)
end

return M
