-- Starts and stops the language servers, one for each root.
local compat = require('shout.compat')
local message = require('shout.message')
local options = require('shout.options')

local M = {}

local SIGTERM = 15
local SHUTDOWN_PATIENCE_MS = 10000

---@class shout.Server
---@field client vim.lsp.Client
---@field waiting fun()[]? what to do once it has initialized; nil from then on

---@type table<string, shout.Server> by root
local servers = {}

---@param server shout.Server
local function alive(server)
  return not compat.call(server.client, 'is_stopped')
end

---@return shout.Server[]
function M.all()
  return vim.tbl_filter(alive, vim.tbl_values(servers))
end

---@param buf integer
---@return shout.Server?
function M.of(buf)
  return vim.iter(M.all()):find(function(server)
    return vim.lsp.buf_is_attached(buf, server.client.id)
  end)
end

---@param root string
---@param server shout.Server
---@param code integer
---@param signal integer
local function exited(root, server, code, signal)
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(server.client.id))
  if servers[root] ~= server then
    return
  end
  servers[root] = nil
  if vim.v.exiting == vim.NIL and signal ~= SIGTERM and code + signal > 0 then
    local cause = signal > 0 and 'signal ' .. signal or 'status ' .. code
    message.warn(('server died (%s). Try :ShoutRestart or :checkhealth shout'):format(cause))
  end
end

---@param root string
---@param program string
---@return shout.Server?
local function start(root, program)
  local server = { waiting = {} }
  local config = require('shout.client').config(root)
  function config.cmd(dispatchers)
    local function on_exit(code, signal)
      vim.schedule(function()
        exited(root, server, code, signal)
      end)
      -- Told of a failure, Neovim would add a second message, with no advice.
      dispatchers.on_exit(0, 0)
    end
    return vim.lsp.rpc.start({ program, 'lsp' }, vim.tbl_extend('force', dispatchers, { on_exit = on_exit }))
  end
  local function release()
    local waiting = server.waiting
    server.waiting = nil
    for _, action in ipairs(waiting) do
      action()
    end
  end
  -- Scheduled, because Neovim opens the buffers only after on_init.
  config.on_init = { config.on_init, vim.schedule_wrap(release) }
  local id = compat.start(config)
  server.client = id and vim.lsp.get_client_by_id(id)
  return server.client and server
end

local told_missing = false

--- Returns the server of a root, and starts it if need be.
---@param root string
---@param asked boolean whether the user gave a command. If not, a missing program is reported only once.
---@return shout.Server?
function M.ensure(root, asked)
  if servers[root] and alive(servers[root]) then
    return servers[root]
  end
  local program = vim.fn.exepath(options.program())
  if program == '' then
    if asked or not told_missing then
      message.warn(('"%s" not found. See :help shout-install, then :ShoutRestart'):format(options.program()))
    end
    told_missing = true
    return nil
  end
  servers[root] = start(root, program)
  return servers[root]
end

--- Sends a request as soon as the server can take it, and reports an error. A run that is stopped has no answer.
---@param server shout.Server
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.request(server, method, params, on_result)
  local function send()
    -- With no buffer named, Neovim first sends the pending changes of all, setup files too.
    compat.call(server.client, 'request', method, params, function(err, result)
      if err then
        message.warn(err.message)
      else
        on_result(result)
      end
    end)
  end
  if server.waiting then
    table.insert(server.waiting, send)
  else
    send()
  end
end

--- Shuts every server down, which stops its runs and runs their teardowns.
function M.stop_all()
  local stopping = M.all()
  servers = {}
  for _, server in ipairs(stopping) do
    for buf in pairs(server.client.attached_buffers) do
      vim.lsp.buf_detach_client(buf, server.client.id)
    end
    compat.call(server.client, 'stop')
    vim.defer_fn(function()
      compat.call(server.client, 'stop', true)
    end, SHUTDOWN_PATIENCE_MS)
  end
end

return M
