-- How Neovim's language client is set up for shout.
local diagnostics = require('shout.diagnostics')
local edit = require('shout.edit')
local message = require('shout.message')
local options = require('shout.options')
local run = require('shout.run')
local setups = require('shout.setups')
local view = require('shout.view')

local M = {}

---@param params { uri: string }
---@param ctx lsp.HandlerContext
local function results_changed(_, params, ctx)
  local client = vim.lsp.get_client_by_id(ctx.client_id)
  for buf in pairs(client and client.attached_buffers or {}) do
    if vim.uri_from_bufnr(buf) == params.uri then
      view.refresh(client, buf)
    end
  end
end

---@param params lsp.ShowMessageParams
local function show_message(_, params)
  local say = params.type <= vim.lsp.protocol.MessageType.Warning and message.warn or message.info
  say((params.message:gsub('^shout: ', '')))
end

--- Makes a lens or a code action report as the matching :Shout command does.
---@param action fun(client: vim.lsp.Client, command: string, argument: table)
---@return fun(command: lsp.Command, ctx: { client_id: integer })
local function through(action)
  return function(command, ctx)
    action(assert(vim.lsp.get_client_by_id(ctx.client_id)), command.command, command.arguments[1])
  end
end

--- Returns the settings before the user's own are merged in.
---@return vim.lsp.Config
function M.defaults()
  return {
    name = 'shout',
    cmd = { options.program(), 'lsp' },
    -- The plugin attaches its buffers itself. Giving no root keeps vim.lsp.enable from doing it too.
    root_dir = function() end,
    capabilities = {
      -- Without this, edits carry no version, and could land on text typed since.
      workspace = { workspaceEdit = { documentChanges = true } },
      experimental = { shoutResults = true, shoutSetupFiles = true },
    },
    handlers = {
      ['shout/resultsChanged'] = results_changed,
      ['shout/runEnded'] = run.on_ended,
      ['shout/runStarted'] = run.on_started,
      ['shout/setupFiles'] = setups.on_changed,
      ['textDocument/publishDiagnostics'] = diagnostics.on_publish,
      ['textDocument/rename'] = edit.on_rename,
      ['window/showMessage'] = show_message,
      ['workspace/applyEdit'] = edit.on_apply,
      ['workspace/codeLens/refresh'] = require('shout.lenses').on_refresh,
    },
    commands = {
      ['shout.run'] = through(run.start),
      ['shout.update'] = through(run.start),
      ['shout.runLast'] = through(run.start_listed),
      ['shout.runFailed'] = through(run.start_listed),
      ['shout.accept'] = through(run.mend),
      ['shout.acceptAll'] = through(run.mend),
      ['shout.wildcard'] = through(run.mend),
    },
  }
end

--- Returns a new copy of the settings, with what the user gave to vim.lsp.config.
---@return vim.lsp.Config
function M.config()
  local config = vim.deepcopy(vim.lsp.config and vim.lsp.config.shout or M.defaults())
  config.capabilities = vim.tbl_deep_extend('force', vim.lsp.protocol.make_client_capabilities(), config.capabilities)
  return config
end

-- Not on_attach, which is the user's to set.
vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('shout.client', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'shout' then
      -- Neovim redraws inlay hints only after an edit, so a tick would outlive a failed run. Marks say the same.
      client.server_capabilities.inlayHintProvider = nil
      view.show(client, event.buf)
      require('shout.save').watch(client)
    end
  end,
})

return M
