-- :checkhealth shout
local options = require('shout.options')

local M = {}

local PATIENCE_MS = 10000

---@param path string
---@param ... string
---@return boolean ok, string output
local function try(path, ...)
  local started, process = pcall(vim.system, { path, ... }, { text = true })
  if not started then
    return false, tostring(process)
  end
  local result = process:wait(PATIENCE_MS)
  return result.code == 0, vim.trim((result.stdout or '') .. (result.stderr or ''))
end

local function check_program()
  local advice = 'Put a current shout on PATH, or set g:shout_program, then :ShoutRestart. See :help shout-install'
  local cmd = require('shout.client').config().cmd
  if type(cmd) == 'function' or #cmd ~= 2 then
    vim.health.info('vim.lsp.config gives the server a command of its own, which is not checked')
    return
  end
  local path = vim.fn.exepath(cmd[1])
  if path == '' then
    vim.health.error(('"%s" not found'):format(cmd[1]), advice)
    return
  end
  local has_server, output = try(path, 'lsp', '--help')
  if has_server then
    vim.health.ok(('%s (%s)'):format(select(2, try(path, 'version')), path))
  else
    vim.health.error(('%s has no working language server\n%s'):format(path, output), advice)
  end
end

function M.check()
  vim.health.start('shout')
  if vim.fn.has('nvim-0.10') == 0 then
    vim.health.error('Neovim 0.10 or later is needed for more than highlighting')
    return
  end
  check_program()
  local servers = require('shout.server').all()
  for _, server in ipairs(servers) do
    vim.health.ok('A server is running for ' .. server.root_dir)
  end
  if #servers == 0 then
    vim.health.info('No server is running. Opening a transcript starts one, and so does :ShoutRestart')
  end
  vim.health.info('Running on save is ' .. (options.enabled('run_on_save') and 'on' or 'off'))
  vim.health.info('What the server writes to stderr is in ' .. vim.lsp.log.get_filename())
end

return M
