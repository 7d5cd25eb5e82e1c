-- What differs between Neovim 0.10 and later versions.
local M = {}

M.has_0_11 = vim.fn.has('nvim-0.11') == 1

--- Calls a client's method. Those of 0.10 take no self, and later ones warn without it.
---@param client vim.lsp.Client
---@param method string
function M.call(client, method, ...)
  if M.has_0_11 then
    return client[method](client, ...)
  end
  return client[method](...)
end

--- Starts a client that has no buffer yet.
---@param config vim.lsp.ClientConfig
---@return integer? id
function M.start(config)
  if not M.has_0_11 then
    return (vim.lsp.start_client(config)) ---@diagnostic disable-line: deprecated
  end
  return vim.lsp.start(config, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
end

--- Turns the current buffer into a terminal that runs a command.
---@param command string[]
---@param options table as for jobstart()
function M.start_terminal(command, options)
  if M.has_0_11 then
    vim.fn.jobstart(command, vim.tbl_extend('force', options, { term = true }))
  else
    vim.fn.termopen(command, options) ---@diagnostic disable-line: deprecated
  end
end

return M
