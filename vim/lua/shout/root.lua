-- Finds the directory that a buffer's server takes for its workspace.
local M = {}

---@param buf integer
---@return string
local function nearest(buf)
  local cwd, name = vim.fn.getcwd(), vim.api.nvim_buf_get_name(buf)
  local start = vim.bo[buf].buftype == '' and vim.startswith(name, '/') and vim.fs.dirname(name) or cwd
  local settings = vim.fs.find('shout.toml', { path = start, upward = true, type = 'file' })[1]
  if settings then
    return vim.fs.dirname(settings)
  end
  -- The nearer of the two, so that :ShoutRunAll never reaches further than the user would expect.
  for dir in vim.fs.parents(vim.fs.joinpath(start, 'file')) do
    if dir == cwd or vim.uv.fs_stat(vim.fs.joinpath(dir, '.git')) then
      return dir
    end
  end
  return start
end

---@param buf integer
---@param configured string|fun(buf: integer, on_dir: fun(dir: string?)) the root_dir of vim.lsp.config
---@return string
function M.of(buf, configured)
  if type(configured) == 'string' then
    return configured
  end
  local chosen
  configured(buf, function(dir)
    chosen = dir
  end)
  return chosen or nearest(buf)
end

return M
