-- Has the server execute a command, and says how it went.
local message = require('shout.message')
local servers = require('shout.server')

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
local function report(reply)
  if reply.summary then
    local say = reply.failed + reply.notRun > 0 and message.warn or message.info
    say(reply.summary)
  elseif reply.updated > 0 then -- if not, the server has said why
    message.info(reply.updated .. ' accepted')
  end
end

---@param server shout.Server
---@param command 'shout.run'|'shout.update'|'shout.accept'|'shout.runAll'|string
---@param argument { uri: string, line: integer? }?
---@param on_reply fun(reply: shout.Reply)?
function M.execute(server, command, argument, on_reply)
  if command ~= 'shout.accept' then
    message.status('running…')
  end
  servers.request(server, 'workspace/executeCommand', { command = command, arguments = { argument } }, function(reply)
    if on_reply then
      on_reply(reply)
    end
    report(reply)
  end)
end

return M
