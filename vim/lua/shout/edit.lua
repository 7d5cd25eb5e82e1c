-- Applies the server's edits. Neovim's own handler lets an edit for version 0 land on any
-- later text, and claims to have applied one that it dropped, so the server cannot try again.
local M = {}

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

---@param params lsp.ApplyWorkspaceEditParams
---@param ctx lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
function M.apply(_, params, ctx)
  local client = assert(vim.lsp.get_client_by_id(ctx.client_id))
  for _, change in ipairs(params.edit.documentChanges) do
    local buf = vim.uri_to_bufnr(change.textDocument.uri)
    if not client.attached_buffers[buf] or change.textDocument.version ~= vim.lsp.util.buf_versions[buf] then
      -- The request carries the pending changes with it, and the server is waiting for those.
      require('shout.view').refresh(client, buf)
      return { applied = false, failureReason = 'the buffer has changed' }
    end
    trim_appended(change.edits, buf)
    -- Setting this option closes the undo block, so that undoing the edit keeps what was just typed.
    vim.api.nvim_buf_call(buf, function()
      vim.go.undolevels = vim.go.undolevels
    end)
  end
  local applied, reason = pcall(vim.lsp.util.apply_workspace_edit, params.edit, client.offset_encoding)
  return { applied = applied, failureReason = reason }
end

return M
