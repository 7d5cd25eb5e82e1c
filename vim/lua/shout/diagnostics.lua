-- Makes a failure readable on its line, without touching other servers' diagnostics.
local compat = require('shout.compat')
local options = require('shout.options')

local M = {}

--- A failure's first line says what differs. The diff after it would be run together.
---@param diagnostic vim.Diagnostic
local function headline(diagnostic)
  return diagnostic.message:match('[^\n]*')
end

---@param namespace integer
---@param buf integer
---@return vim.diagnostic.Opts.VirtualText|false
local function virtual_text(namespace, buf)
  local global = vim.diagnostic.config() or {}
  local chosen = global.virtual_text
  if type(chosen) == 'function' then
    chosen = chosen(namespace, buf)
  elseif not chosen then
    -- From 0.11 "off" is the default, and so no sign of a choice.
    chosen = compat.has_0_11 and not global.virtual_lines and options.enabled('virtual_text')
  end
  return chosen and vim.tbl_extend('keep', chosen == true and {} or chosen, { format = headline }) or false
end

---@param client vim.lsp.Client
function M.show_inline(client)
  local namespace = vim.lsp.diagnostic.get_namespace(client.id)
  if vim.diagnostic.config(nil, namespace).virtual_text == nil then
    vim.diagnostic.config({ virtual_text = virtual_text }, namespace)
  end
end

return M
