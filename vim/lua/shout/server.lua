-- Starts and stops the language servers, one for each root. Neovim's list of clients is the
-- only record of them, since :lsp restart replaces a client without telling the plugin.
local compat = require('shout.compat')
local message = require('shout.message')

local M = {}

local SIGTERM = 15
local PATIENCE_MS = 10000

---@type table<integer, true> the clients that were told to stop. Neovim 0.10 does not say so until they have.
local stopping = {}

---@param client vim.lsp.Client
---@return boolean
local function alive(client)
  return not stopping[client.id] and not compat.call(client, 'is_stopped')
end

--- Returns the servers that are running or starting.
---@return vim.lsp.Client[]
function M.all()
  return vim.tbl_filter(alive, vim.lsp.get_clients({ name = 'shout', _uninitialized = true }))
end

---@param buf integer
---@return vim.lsp.Client?
function M.of(buf)
  return vim.iter(M.all()):find(function(client)
    return vim.lsp.buf_is_attached(buf, client.id)
  end)
end

--- Returns a `cmd` that starts the configured one, and gives advice if its process dies.
---@param config vim.lsp.Config
---@return function
local function supervised(config)
  local cmd = config.cmd
  return function(dispatchers, ...)
    local function on_exit(code, signal)
      vim.schedule(function()
        if vim.v.exiting == vim.NIL and signal ~= SIGTERM and code + signal > 0 then
          local cause = signal > 0 and 'signal ' .. signal or 'status ' .. code
          message.warn(('server died (%s). Try :ShoutRestart or :checkhealth shout'):format(cause))
        end
      end)
      -- Told of a failure, Neovim would add a second message, with no advice.
      dispatchers.on_exit(0, 0)
    end
    local ours = vim.tbl_extend('force', dispatchers, { on_exit = on_exit })
    if type(cmd) == 'function' then
      return cmd(ours, ...)
    end
    return vim.lsp.rpc.start(cmd, ours, { cwd = config.cmd_cwd, env = config.cmd_env, detached = config.detached })
  end
end

--- Takes away what a server showed, in files that were not attached too.
---@param id integer
local function forget(_, _, id)
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(id))
  require('shout.setups').forget(id)
end

-- Neovim stops catching SIGPIPE as it exits, and may then still answer a server that has ended.
vim.api.nvim_create_autocmd('VimLeavePre', {
  group = vim.api.nvim_create_augroup('shout.server', {}),
  callback = function()
    local signal = assert(vim.uv.new_signal())
    signal:start('sigpipe', function() end)
    signal:unref()
  end,
})

local told_missing = false

--- Returns the server of a buffer's project, and starts it if need be.
---@param buf integer
---@param asked boolean whether the user gave a command. If not, a missing program is reported only once.
---@return vim.lsp.Client?
function M.ensure(buf, asked)
  local config = require('shout.client').config()
  config.root_dir = require('shout.root').of(buf, config.root_dir)
  for _, client in ipairs(M.all()) do
    if client.root_dir == config.root_dir then
      return client
    end
  end
  if type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    if asked or not told_missing then
      message.warn(('"%s" not found. See :help shout-install, then :ShoutRestart'):format(config.cmd[1]))
    end
    told_missing = true
    return nil
  end
  config.cmd = supervised(config)
  local on_exit = type(config.on_exit) == 'table' and config.on_exit or { config.on_exit }
  config.on_exit = vim.list_extend({ vim.schedule_wrap(forget) }, on_exit)
  local id = compat.start(config)
  return id and vim.lsp.get_client_by_id(id)
end

--- Lets Neovim handle events, but no keys or commands, until a server has done something. CTRL-C ends the wait.
---@param client vim.lsp.Client
---@param done fun(): boolean?
---@return boolean
function M.wait(client, done)
  local _, reason = vim.wait(PATIENCE_MS, function()
    return done() or not alive(client)
  end, 1)
  if reason == -1 then
    message.warn('the server does not answer. Try :ShoutRestart')
  end
  return done() == true
end

--- Sends a request once the server has started, and reports an error. A run that is stopped has no answer.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any)
---@return fun(): boolean is_over
function M.request(client, method, params, on_result)
  local started = M.wait(client, function()
    return client.initialized
  end)
  local over = not started
  if started then
    -- With no buffer named, Neovim first sends the pending changes of all, setup files too.
    compat.call(client, 'request', method, params, function(err, result)
      over = true
      if err then
        message.warn(err.message)
      else
        on_result(result)
      end
    end)
  end
  return function()
    return over
  end
end

--- Sends a request and waits for its result, which is nil after an error.
---@param client vim.lsp.Client
---@param method string
---@return any
function M.ask(client, method)
  local answer
  local is_over = M.request(client, method, vim.empty_dict(), function(result)
    answer = result
  end)
  M.wait(client, is_over)
  return answer
end

--- Shuts every server down, which stops its runs and runs their teardowns.
function M.stop_all()
  for _, client in ipairs(M.all()) do
    for buf in pairs(client.attached_buffers) do
      vim.lsp.buf_detach_client(buf, client.id)
    end
    stopping[client.id] = true
    compat.call(client, 'stop')
    vim.defer_fn(function()
      compat.call(client, 'stop', true)
    end, PATIENCE_MS)
  end
end

return M
