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
local function catch_up(client)
  local has_unsent_text = false
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = true })) do
    local is_sent = client.attached_buffers[info.bufnr] or setups.version(client.id, info.bufnr)
    if is_sent and info.changed == 0 then
      -- Neovim leaves a hidden buffer as it was before a git checkout.
      vim.cmd('silent! checktime ' .. info.bufnr)
    end
    has_unsent_text = has_unsent_text or not is_sent and info.changed == 1 and vim.bo[info.bufnr].buftype == ''
  end
  if has_unsent_text then
    -- The server may not have said yet that this is a setup file.
    local is_over = servers.request(client, 'shout/setupFiles', vim.empty_dict(), function(answer)
      setups.set(client.id, answer.uris)
    end)
    servers.wait(client, is_over)
  end
end

--- Returns at once from a run. It waits for an accept, so that `:ShoutAccept | update` saves the edit.
---@param client vim.lsp.Client
---@param command 'shout.run'|'shout.update'|'shout.accept'|'shout.runAll'|string
---@param argument { uri: string, line: integer? }?
---@param on_reply fun(reply: shout.Reply)?
function M.execute(client, command, argument, on_reply)
  local earlier_warning = message.last_warning
  local function send()
    return servers.request(client, 'workspace/executeCommand', { command = command, arguments = { argument } }, function(reply)
      if on_reply then
        on_reply(reply)
      end
      report(reply, message.last_warning ~= earlier_warning and message.last_warning.text or nil)
    end)
  end
  if command == 'shout.accept' then
    servers.wait(client, send())
  else
    message.status('running…')
    catch_up(client)
    send()
  end
end

--- Handles shout/runStarted, which is for a run that the server began itself.
function M.on_started()
  message.status('running…')
end

--- Handles shout/runEnded.
---@param reply shout.Reply|{ stopped: boolean?, error: string? }
function M.on_ended(_, reply)
  if reply.error then
    message.warn(reply.error)
  elseif not reply.stopped then
    report(reply)
  end
end

return M
