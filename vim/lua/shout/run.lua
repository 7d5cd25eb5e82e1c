-- Has the server execute a command, and says how it went.
local message = require('shout.message')
local servers = require('shout.server')
local setups = require('shout.setups')

local M = {}

---@class shout.Failure
---@field uri string
---@field line integer from 0
---@field message string

---@class shout.Reply
---@field updated integer
---@field failed integer?
---@field notRun integer?
---@field summary string? absent from the answer to shout.accept
---@field failures shout.Failure[]?

---@param reply shout.Reply
---@param warning string? what the server said on the way, which the report would otherwise hide
local function report(reply, warning)
  if not reply.summary and reply.updated == 0 then
    return -- the server has said why
  end
  local text = reply.summary or reply.updated .. ' accepted'
  local say = reply.summary and reply.failed + reply.notRun > 0 and message.warn or message.info
  say(text)
  if warning then
    message.status(text .. '; ' .. warning, 'WarningMsg')
  end
end

--- Makes sure that a run sees the files as they now are.
---@param client vim.lsp.Client
function M.catch_up(client)
  local has_unsent_text = false
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = true })) do
    local is_sent = client.attached_buffers[info.bufnr] or setups.version(client.id, info.bufnr)
    if is_sent and info.changed == 0 then
      -- Neovim leaves a hidden buffer as it was before a git checkout.
      vim.cmd('silent! checktime ' .. info.bufnr)
    end
    has_unsent_text = has_unsent_text or not is_sent and info.changed == 1 and vim.bo[info.bufnr].buftype == ''
  end
  -- The server may not have said yet that this is a setup file.
  local answer = has_unsent_text and servers.ask(client, 'shout/setupFiles')
  if answer then
    setups.set(client.id, answer.uris)
  end
end

---@param client vim.lsp.Client
---@param command string
---@param argument table?
---@param on_reply fun(reply: shout.Reply)?
---@return fun(): boolean is_over
local function execute(client, command, argument, on_reply)
  local earlier_warning = message.last_warning
  return servers.request(client, 'workspace/executeCommand', { command = command, arguments = { argument } }, function(reply)
    if on_reply then
      on_reply(reply)
    end
    report(reply, message.last_warning ~= earlier_warning and message.last_warning.text or nil)
  end)
end

---@type integer? the client of the latest run
local latest

--- Returns the server of the latest run, if it is still there.
---@return vim.lsp.Client?
function M.latest_server()
  return vim.iter(servers.all()):find(function(client)
    return client.id == latest
  end)
end

--- Starts a run, and returns at once.
---@param client vim.lsp.Client
---@param command string
---@param argument { uri: string, line: integer? }?
---@param on_reply fun(reply: shout.Reply)?
function M.start(client, command, argument, on_reply)
  latest = client.id
  message.status('running…')
  M.catch_up(client)
  execute(client, command, argument, on_reply)
end

--- Starts a run whose failures may be in any file, and lists them.
---@param client vim.lsp.Client?
---@param command string
function M.start_listed(client, command)
  if client then
    M.start(client, command, nil, function(reply)
      require('shout.quickfix').fill(reply.failures)
    end)
  end
end

--- Accepts or wildcards, and waits for the edit, so that `:ShoutAccept | update` saves it.
---@param client vim.lsp.Client
---@param command 'shout.accept'|'shout.wildcard'|string
---@param argument { uri: string, line: integer?, result: any }
---@return boolean mended
function M.mend(client, command, argument)
  local mended = false
  local is_over = execute(client, command, argument, function(reply)
    mended = reply.updated > 0
  end)
  servers.wait(client, is_over)
  return mended
end

--- Handles shout/runStarted, which is for a run that the server began itself.
---@param ctx lsp.HandlerContext
function M.on_started(_, _, ctx)
  latest = ctx.client_id
  message.status('running…')
end

--- Handles shout/runEnded.
---@param reply shout.Reply|{ trigger: 'save'|'watch', stopped: boolean?, error: string? }
---@param ctx lsp.HandlerContext
function M.on_ended(_, reply, ctx)
  local client = vim.lsp.get_client_by_id(ctx.client_id)
  if client and reply.trigger == 'watch' then
    -- Not the reply's failures, since only the files that changed have run.
    require('shout.quickfix').refresh(client)
  end
  if reply.error then
    message.warn(reply.error)
  elseif not reply.stopped then
    report(reply)
  end
end

return M
