-- A sign before each command that has a result, and its time after.
local options = require('shout.options')

local M = {}

---@class shout.Result an item of the answer to shout/results
---@field line integer from 0
---@field verdict 'passed'|'failed'|'notRun'|'skipped'
---@field durationMs number
---@field stale boolean?
---@field id any what names a failure to shout.accept, wherever its lines have moved
---@field acceptable boolean?
---@field wildcard boolean?
---@field command string?
---@field message string?
---@field messageLine integer?
---@field expected string?
---@field actual string?

local namespace = vim.api.nvim_create_namespace('shout.marks')

-- Above the signs of diagnostics, which share the line when a command has no expected output.
local PRIORITY = 20

local signs = {
  passed = { text = '✓', group = 'ShoutPassed', link = 'DiagnosticOk' },
  failed = { text = '✗', group = 'ShoutFailed', link = 'DiagnosticError' },
  stale = { text = '~', group = 'ShoutStale', link = 'Comment' },
  other = { text = '-', group = 'ShoutNotRun', link = 'DiagnosticWarn' },
}
for _, sign in pairs(signs) do
  vim.api.nvim_set_hl(0, sign.group, { link = sign.link, default = true })
end
vim.api.nvim_set_hl(0, 'ShoutTime', { link = 'LspInlayHint', default = true })

---@param result shout.Result
---@return string
local function label(result)
  local ms = result.durationMs
  if result.verdict == 'notRun' or result.verdict == 'skipped' then
    return result.verdict == 'notRun' and 'not run' or 'skipped'
  elseif result.stale then
    return result.verdict .. ', stale'
  end
  return ms < 1 and '<1ms' or ms < 1000 and ('%dms'):format(ms) or ('%.1fs'):format(ms / 1000)
end

--- Replaces a buffer's marks.
---@param buf integer
---@param results shout.Result[]
function M.place(buf, results)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local with_sign, with_time = options.enabled('signs'), options.enabled('times')
  for _, result in ipairs(results) do
    local sign = result.stale and signs.stale or signs[result.verdict] or signs.other
    vim.api.nvim_buf_set_extmark(buf, namespace, result.line, 0, {
      sign_text = with_sign and sign.text or nil,
      sign_hl_group = sign.group,
      virt_text = with_time and { { label(result), 'ShoutTime' } } or nil,
      hl_mode = 'combine',
      priority = PRIORITY,
      strict = false,
    })
  end
end

return M
