-- Applies the server's edits, and only to the text that they were computed from. Neovim's own
-- handlers check one file's version at most, let an edit for version 0 land on any later text,
-- and claim to have applied one that they dropped, so the server cannot try again.
local message = require('shout.message')

local M = {}

---@param client vim.lsp.Client
---@param document lsp.OptionalVersionedTextDocumentIdentifier
---@return boolean
local function is_unchanged(client, document)
  local buf = vim.uri_to_bufnr(document.uri)
  if type(document.version) ~= 'number' then
    -- The server read the file from the disk.
    return not vim.api.nvim_buf_is_loaded(buf)
      or vim.deep_equal(vim.api.nvim_buf_get_lines(buf, 0, -1, true), vim.fn.readfile(vim.uri_to_fname(document.uri)))
  elseif client.attached_buffers[buf] then
    return document.version == vim.lsp.util.buf_versions[buf]
  end
  return document.version == require('shout.setups').version(client.id, buf)
end

--- Neovim would add an empty line after text that is appended to the buffer's last line break.
---@param edits lsp.TextEdit[]
---@param buf integer
local function trim_appended(edits, buf)
  for _, edit in ipairs(edits) do
    if edit.range.start.line >= vim.api.nvim_buf_line_count(buf) then
      edit.newText = edit.newText:gsub('\r?\n$', '')
    end
  end
end

--- Applies all of an edit, or none of it.
---@param client vim.lsp.Client
---@param edit lsp.WorkspaceEdit
---@return string? refusal
local function apply(client, edit)
  local changes = edit.documentChanges or {}
  for _, change in ipairs(changes) do
    if not is_unchanged(client, change.textDocument) then
      local buf = vim.uri_to_bufnr(change.textDocument.uri)
      -- The request carries the pending changes with it, and the server is waiting for those.
      require('shout.view').refresh(client, buf)
      return vim.fn.bufname(buf) .. ' has changed since the server read it'
    end
    -- This fails if the file has a swap file.
    local loaded, reason = pcall(vim.fn.bufload, vim.uri_to_bufnr(change.textDocument.uri))
    if not loaded then
      return reason
    end
  end
  for _, change in ipairs(changes) do
    local buf = vim.uri_to_bufnr(change.textDocument.uri)
    trim_appended(change.edits, buf)
    -- Setting this option closes the undo block, so that undoing the edit keeps what was just typed.
    vim.api.nvim_buf_call(buf, function()
      vim.go.undolevels = vim.go.undolevels
    end)
    local applied, reason = pcall(vim.lsp.util.apply_text_edits, change.edits, buf, client.offset_encoding)
    if not applied then
      return reason
    end
  end
end

--- Handles workspace/applyEdit.
---@param params lsp.ApplyWorkspaceEditParams
---@param ctx lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
function M.on_apply(_, params, ctx)
  local refusal = apply(assert(vim.lsp.get_client_by_id(ctx.client_id)), params.edit)
  return { applied = refusal == nil, failureReason = refusal }
end

--- Handles the answer to textDocument/rename.
---@param err lsp.ResponseError?
---@param edit lsp.WorkspaceEdit?
---@param ctx lsp.HandlerContext
function M.on_rename(err, edit, ctx)
  local refusal = err and err.message or apply(assert(vim.lsp.get_client_by_id(ctx.client_id)), edit or {})
  if refusal then
    message.warn('not renamed: ' .. refusal)
  end
end

return M
