-- The :Shout commands.
local buffer = require('shout.buffer')
local diffs = require('shout.diff')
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
local function start(command, at_cursor)
  local server, argument = target(at_cursor)
  if server then
    run.start(server, command, argument)
  end
end

---@param to_cursor boolean
function M.run(to_cursor)
  start('shout.run', to_cursor)
end

---@param at_cursor boolean
function M.update(at_cursor)
  start('shout.update', at_cursor)
end

--- Mends the failure that the current diff shows, or else the one at the cursor.
---@param command 'shout.accept'|'shout.wildcard'
local function mend(command)
  local diff = diffs.of(vim.api.nvim_get_current_buf())
  if diff then
    diffs.mend(diff, command)
    return
  end
  local server, argument = target(true)
  if server then
    run.mend(server, command, argument)
  end
end

function M.accept()
  mend('shout.accept')
end

function M.wildcard()
  mend('shout.wildcard')
end

---@param save boolean
function M.shell(save)
  local server, argument = target(true)
  if server then
    run.catch_up(server)
    servers.request(server, 'shout/shell', argument, function(launch)
      require('shout.shell').open(launch, save)
    end)
  end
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
      diffs.show(diffs.open(server), vim.tbl_extend('force', mismatch, { uri = argument.uri }))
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

--- Returns the current buffer's server, or else `otherwise`, or else that of the buffer's project.
---@param otherwise vim.lsp.Client?
---@return vim.lsp.Client?
local function project_server(otherwise)
  local buf = vim.api.nvim_get_current_buf()
  local server = servers.of(buf) or otherwise or servers.ensure(buf, true)
  -- After a crash, open transcripts would otherwise be run as they are on disk.
  buffer.attach_all()
  return server
end

function M.run_all()
  run.start_listed(project_server(), 'shout.runAll')
end

function M.run_last()
  local server = run.latest_server()
  if server then
    run.start_listed(server, 'shout.runLast')
  else
    message.info('nothing has run yet')
  end
end

function M.run_failed()
  run.start_listed(project_server(run.latest_server()), 'shout.runFailed')
end

function M.watch()
  local server = project_server(run.latest_server())
  if server then
    servers.request(server, 'workspace/executeCommand', { command = 'shout.watch' }, function(reply)
      message.info(reply.watching and 'watching; :ShoutWatch again stops it' or 'no longer watching')
    end)
  end
end

function M.review()
  local server = project_server(run.latest_server())
  if not server then
    return
  end
  local failures = servers.ask(server, 'shout/failures')
  if failures and #failures > 0 then
    require('shout.review').start(server, failures)
  elseif failures then
    message.info('no failure to review; try :ShoutRunAll')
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
