-- How Neovim's language client is set up for shout.
local message = require('shout.message')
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
---@param command lsp.Command
---@param ctx { bufnr: integer }
local function execute(command, ctx)
  local server = require('shout.server').of(ctx.bufnr)
  if server then
    require('shout.run').execute(server, command.command, command.arguments[1])
  end
end

--- Returns everything but the process.
---@param root string
---@return vim.lsp.ClientConfig
function M.config(root)
  return {
    name = 'shout',
    root_dir = root,
    capabilities = vim.tbl_deep_extend('force', vim.lsp.protocol.make_client_capabilities(), {
      -- Without this, edits carry no version, and could land on text typed since.
      workspace = { workspaceEdit = { documentChanges = true } },
      experimental = { shoutResults = true },
    }),
    handlers = {
      ['shout/resultsChanged'] = results_changed,
      ['window/showMessage'] = show_message,
      ['workspace/applyEdit'] = require('shout.edit').apply,
      ['workspace/codeLens/refresh'] = require('shout.lenses').on_refresh,
    },
    commands = { ['shout.run'] = execute, ['shout.update'] = execute, ['shout.accept'] = execute },
    on_init = function(client)
      -- Neovim redraws inlay hints only after an edit, so a tick would outlive a failed run. Marks say the same.
      client.server_capabilities.inlayHintProvider = nil
    end,
    on_attach = function(client, buf)
      view.show(client, buf)
      require('shout.save').watch()
    end,
  }
end

return M
