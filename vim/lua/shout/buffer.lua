-- Decides which buffers have a server.
local markdown = require('shout.markdown')
local servers = require('shout.server')

local M = {}

--- Reports whether a buffer is a transcript. The server knows cram and Markdown files only by their extensions.
---@param buf integer
---@return boolean
function M.is_transcript(buf)
  if markdown.is_markdown(buf) then
    return markdown.has_comment(buf)
  end
  local filetype = vim.bo[buf].filetype
  return filetype == 'shout' or filetype == 'cram' and vim.api.nvim_buf_get_name(buf):match('%.[tT]$') ~= nil
end

--- Returns a transcript's server, and attaches one if it has none.
---@param buf integer
---@param asked boolean whether the user gave a command. Only then does a scratch or unnamed buffer get one.
---@return vim.lsp.Client?
function M.attach(buf, asked)
  local server, unnamed = servers.of(buf), vim.api.nvim_buf_get_name(buf) == ''
  if server or not M.is_transcript(buf) or not asked and (unnamed or vim.bo[buf].buftype ~= '') then
    return server
  end
  server = servers.ensure(buf, asked)
  if not server then
    return nil
  end
  if unnamed then
    -- Neovim's client finds a buffer by its name.
    vim.api.nvim_buf_set_name(buf, 'untitled://shout/' .. buf)
  end
  require('shout.setups').release(server, buf)
  vim.lsp.buf_attach_client(buf, server.id)
  return server
end

function M.attach_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) then
      M.attach(buf, false)
    end
  end
end

---@param buf integer
local function detach(buf)
  local server = servers.of(buf)
  if server then
    vim.lsp.buf_detach_client(buf, server.id)
  end
end

--- Attaches a transcript, or a Markdown buffer once it is one, and follows it when its name or file type changes.
---@param buf integer
function M.watch(buf)
  local group = vim.api.nvim_create_augroup('shout.buffer.' .. buf, {})
  ---@param events string|string[]
  ---@param action fun()
  local function on(events, action)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buf, callback = action })
  end
  on('BufFilePre', function()
    detach(buf)
  end)
  -- Writing an unnamed buffer names it, with no BufFilePost.
  on({ 'BufFilePost', 'BufWritePost' }, function()
    M.attach(buf, false)
  end)
  on('FileType', function()
    if not M.is_transcript(buf) then
      detach(buf)
    end
  end)
  if markdown.is_markdown(buf) then
    markdown.watch(buf, function()
      if vim.api.nvim_buf_is_loaded(buf) then
        M.attach(buf, false)
      end
    end)
  end
  M.attach(buf, false)
end

return M
