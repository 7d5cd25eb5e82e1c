-- Code lenses. Neovim 0.12 asks for them itself; for earlier versions the plugin does.
local compat = require('shout.compat')
local options = require('shout.options')

local M = {}

local automatic = vim.lsp.codelens.enable ~= nil

---@param buf integer
function M.enable(buf)
  if automatic and options.enabled('lenses') then
    vim.lsp.codelens.enable(true, { bufnr = buf })
  end
end

---@param client vim.lsp.Client
---@param buf integer
function M.refresh(client, buf)
  if automatic or not options.enabled('lenses') then
    return
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buf) } }
  -- Not codelens.refresh, which does nothing while an older request is out.
  compat.call(client, 'request', 'textDocument/codeLens', params, function(err, lenses, ctx)
    if client.attached_buffers[buf] then
      vim.lsp.codelens.on_codelens(err, lenses, ctx) ---@diagnostic disable-line: deprecated
    end
  end, buf)
end

--- Handles workspace/codeLens/refresh, which only 0.12 asks for. It ignores the request while a buffer
--- has a debounce timer, and keeps a timer that has fired, so the first edit would freeze the lenses.
---@param ctx lsp.HandlerContext
function M.on_refresh(err, params, ctx)
  local providers = vim.tbl_get(vim.lsp, '_capability', 'all', 'codelens', 'active') or {}
  for buf, provider in pairs(providers) do
    if provider.reset_timer and vim.lsp.buf_is_attached(buf, ctx.client_id) then
      provider:reset_timer()
    end
  end
  return vim.lsp.handlers[ctx.method](err, params, ctx)
end

return M
