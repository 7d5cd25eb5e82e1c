-- Makes a failure readable on its line and in its floating window, without touching other servers' diagnostics.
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

--- Handles textDocument/publishDiagnostics.
---@param params lsp.PublishDiagnosticsParams
---@param ctx lsp.HandlerContext
function M.on_publish(err, params, ctx, ...)
  for _, diagnostic in ipairs(params.diagnostics) do
    -- Neovim would append the code to the diff's last line, as if the program had printed it.
    if diagnostic.message:find('\n') then
      diagnostic.code = nil
    end
  end
  return vim.lsp.handlers[ctx.method](err, params, ctx, ...)
end

local float_namespace = vim.api.nvim_create_namespace('shout.float')
local diff_groups = { ['- '] = 'Removed', ['+ '] = 'Added' }

--- Colours a message's lines after the first as a diff, wherever a floating window's buffer shows them.
---@param float integer
---@param message string
local function colour_diff(float, message)
  local rows = vim.api.nvim_buf_get_lines(float, 0, -1, true)
  local lines = vim.split(message, '\n')
  for top, row in ipairs(rows) do
    if row:find(lines[1], 1, true) then
      for i = 2, math.min(#lines, #rows - top + 1) do
        local index = top + i - 2
        local from, to = rows[index + 1]:find(lines[i], 1, true)
        if not from then
          break
        end
        vim.api.nvim_buf_clear_namespace(float, -1, index, index + 1)
        local group = diff_groups[lines[i]:sub(1, 2)]
        if group then
          vim.api.nvim_buf_set_extmark(float, float_namespace, index, from - 1, { end_col = to, hl_group = group })
        end
      end
    end
  end
end

--- Colours the diffs in the current buffer's floating window, which Neovim paints all in the severity's colour.
local function colour_float()
  local window = vim.b.lsp_floating_preview
  if not window or not vim.api.nvim_win_is_valid(window) then
    return
  end
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.source == 'shout' then
      colour_diff(vim.api.nvim_win_get_buf(window), diagnostic.message)
    end
  end
end

-- vim.diagnostic.open_float has no event of its own, but it sets this syntax.
vim.api.nvim_create_autocmd('Syntax', {
  group = vim.api.nvim_create_augroup('shout.float', {}),
  pattern = 'plaintext',
  callback = vim.schedule_wrap(colour_float),
})

return M
