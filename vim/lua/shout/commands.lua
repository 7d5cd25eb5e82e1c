-- The :Shout commands.
local buffer = require('shout.buffer')
local message = require('shout.message')
local run = require('shout.run')
local servers = require('shout.server')

local M = {}

--- Returns the current transcript's server and the argument that names it, or says why there is none.
---@param at_cursor boolean
---@return vim.lsp.Client?, { uri: string, line: integer? }?
local function target(at_cursor)
  local buf = vim.api.nvim_get_current_buf()
  if not buffer.is_transcript(buf) then
    local is_markdown = require('shout.markdown').is_markdown(buf)
    message.warn(is_markdown and 'this file has no <!-- shout --> comment' or 'this buffer is not a transcript')
    return nil
  end
  local server = buffer.attach(buf, true)
  -- After a crash, open setup files would otherwise be read from the disk.
  buffer.attach_all()
  return server, { uri = vim.uri_from_bufnr(buf), line = at_cursor and vim.fn.line('.') - 1 or nil }
end

---@param command string
---@param at_cursor boolean
local function execute(command, at_cursor)
  local server, argument = target(at_cursor)
  if server then
    run.execute(server, command, argument)
  end
end

---@param to_cursor boolean
function M.run(to_cursor)
  execute('shout.run', to_cursor)
end

---@param at_cursor boolean
function M.update(at_cursor)
  execute('shout.update', at_cursor)
end

function M.accept()
  execute('shout.accept', true)
end

function M.diff()
  local server, argument = target(true)
  if not server then
    return
  end
  servers.request(server, 'shout/results', argument, function(results)
    local mismatch = vim.iter(results):find(function(result)
      return result.expected ~= nil
    end)
    if mismatch then
      require('shout.diff').open(mismatch)
    else
      message.info(#results == 0 and 'no result here; try :ShoutRun' or 'no difference to show here')
    end
  end)
end

function M.stop()
  local all = servers.all()
  local left = #all
  message.status(left == 0 and 'nothing is running' or 'stopping…')
  for _, server in ipairs(all) do
    servers.request(server, 'workspace/executeCommand', { command = 'shout.stop' }, function()
      left = left - 1
      if left == 0 then
        message.info('stopped')
      end
    end)
  end
end

function M.run_all()
  local buf = vim.api.nvim_get_current_buf()
  local server = servers.of(buf) or servers.ensure(buf, true)
  if server then
    -- After a crash, open transcripts would otherwise be run as they are on disk.
    buffer.attach_all()
    run.execute(server, 'shout.runAll', nil, function(reply)
      require('shout.quickfix').fill(reply.failures)
    end)
  end
end

function M.restart()
  servers.stop_all()
  if servers.ensure(vim.api.nvim_get_current_buf(), true) then
    buffer.attach_all()
    message.status('restarted')
  end
end

return M
