-- The g:shout_ variables, read when they are needed.
local M = {}

local defaults = { run_on_save = false, lenses = true, signs = true, times = true, virtual_text = true }

---@param name 'run_on_save'|'lenses'|'signs'|'times'|'virtual_text'
---@return boolean
function M.enabled(name)
  local value = vim.g['shout_' .. name]
  if value == nil then
    return defaults[name]
  end
  -- Vim script says 0 for false, which Lua takes for true.
  return value == true or value == 1
end

---@return string
function M.program()
  return vim.fs.normalize(vim.g.shout_program or 'shout')
end

return M
