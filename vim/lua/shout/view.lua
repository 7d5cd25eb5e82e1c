-- Turns on what a buffer shows of its server's results, and keeps it fresh.
local compat = require('shout.compat')
local lenses = require('shout.lenses')
local marks = require('shout.marks')

local M = {}

-- The server's token types, in the colours of syntax/shout.vim.
local token_groups = {
  comment = 'shoutComment',
  decorator = 'shoutMark',
  keyword = 'shoutKeyword',
  macro = 'Function',
  namespace = 'shoutHeading',
  number = 'shoutStatus',
  operator = 'shoutPrompt',
  regexp = 'shoutWildcard',
  string = 'shoutOutput',
  type = 'shoutInput',
  variable = 'shoutPlaceholder',
}
for token, group in pairs(token_groups) do
  vim.api.nvim_set_hl(0, '@lsp.type.' .. token .. '.shout', { link = group, default = true })
end

---@type table<integer, { client: vim.lsp.Client, again: boolean }> the request under way, by buffer
local asking = {}

--- Asks for the results again. One request is out at a time, however fast they change.
---@param client vim.lsp.Client
---@param buf integer
function M.refresh(client, buf)
  if not client.attached_buffers[buf] or not vim.api.nvim_buf_is_loaded(buf) then
    return
  elseif asking[buf] and asking[buf].client == client then
    asking[buf].again = true
    return
  end
  local request, tick = { client = client, again = false }, vim.b[buf].changedtick
  asking[buf] = request
  lenses.refresh(client, buf)
  compat.call(client, 'request', 'shout/results', { uri = vim.uri_from_bufnr(buf) }, function(_, results)
    if asking[buf] ~= request then
      return
    end
    asking[buf] = nil
    local current = vim.b[buf].changedtick == tick
    if current then
      marks.place(buf, results or {})
    end
    if request.again or not current then
      M.refresh(client, buf)
    end
  end, buf)
end

---@param client vim.lsp.Client
---@param buf integer
function M.show(client, buf)
  require('shout.diagnostics').show_inline(client)
  lenses.enable(buf)

  local group = vim.api.nvim_create_augroup('shout.view.' .. buf, {})
  vim.api.nvim_create_autocmd('LspNotify', {
    group = group,
    callback = function(event)
      local sent = event.data
      local changed = sent.method == 'textDocument/didChange' or sent.method == 'textDocument/didOpen'
      if sent.client_id == client.id and changed and sent.params.textDocument.uri == vim.uri_from_bufnr(buf) then
        M.refresh(client, buf)
      end
    end,
  })
  vim.api.nvim_create_autocmd({ 'LspDetach', 'BufUnload' }, {
    group = group,
    buffer = buf,
    callback = function(event)
      if event.event == 'BufUnload' or event.data.client_id == client.id then
        asking[buf] = nil
        marks.place(buf, {})
        vim.api.nvim_clear_autocmds({ group = group })
      end
    end,
  })
end

return M
