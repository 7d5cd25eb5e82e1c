-- Sends a server the text of the open setup files that are not attached to it, such as setup.sh.
-- Attaching would do that too, but Neovim would then map K, set 'omnifunc' and 'tagfunc', run the
-- user's LspAttach, and ask shout beside the shell server for every hover and rename.
local compat = require('shout.compat')

local M = {}

---@class shout.Copy a buffer as one server has it
---@field uri string
---@field version integer
---@field lines integer

---@class shout.Setups what one server uses and has
---@field paths table<string, true> its setup files, without symbolic links
---@field copies table<integer, shout.Copy> by buffer

---@type table<integer, shout.Setups> by client
local by_client = {}

---@param path string
---@return string
local function real(path)
  return vim.fn.resolve(path)
end

---@param buf integer
---@param first integer
---@param last integer
---@return string
local function text(buf, first, last)
  local lines = vim.api.nvim_buf_get_lines(buf, first, last, true)
  table.insert(lines, '')
  return table.concat(lines, '\n')
end

---@param client vim.lsp.Client
---@param copies table<integer, shout.Copy>
---@param buf integer
local function close(client, copies, buf)
  compat.call(client, 'notify', 'textDocument/didClose', { textDocument = { uri = copies[buf].uri } })
  copies[buf] = nil
end

---@param client vim.lsp.Client
---@param copies table<integer, shout.Copy>
---@param buf integer
local function open(client, copies, buf)
  local copy = { uri = vim.uri_from_bufnr(buf), version = 1, lines = vim.api.nvim_buf_line_count(buf) }
  copies[buf] = copy
  -- The server takes a document with no language for a transcript.
  local language = vim.bo[buf].filetype ~= '' and vim.bo[buf].filetype or 'plaintext'
  compat.call(client, 'notify', 'textDocument/didOpen', {
    textDocument = { uri = copy.uri, version = copy.version, languageId = language, text = text(buf, 0, -1) },
  })

  ---@param change lsp.TextDocumentContentChangeEvent
  local function send(change)
    copy.version = copy.version + 1
    copy.lines = vim.api.nvim_buf_line_count(buf)
    compat.call(client, 'notify', 'textDocument/didChange', {
      textDocument = { uri = copy.uri, version = copy.version },
      contentChanges = { change },
    })
  end
  vim.api.nvim_buf_attach(buf, false, {
    on_lines = function(_, _, _, first, last, new_last)
      if copies[buf] ~= copy then
        return true
      elseif copy.lines + new_last - last ~= vim.api.nvim_buf_line_count(buf) then
        -- Neovim does not report the empty line that is left when all are deleted.
        send({ text = text(buf, 0, -1) })
      else
        local range = { start = { line = first, character = 0 }, ['end'] = { line = last, character = 0 } }
        send({ range = range, text = text(buf, first, new_last) })
      end
    end,
    on_reload = function()
      if copies[buf] == copy then
        send({ text = text(buf, 0, -1) })
      end
    end,
    on_detach = function()
      if copies[buf] == copy then
        close(client, copies, buf)
      end
    end,
  })
end

--- Opens or closes a buffer in each server, as its name now requires.
---@param buf integer
local function update(buf)
  local is_file = vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == ''
  for id, setups in pairs(by_client) do
    local client, copy = vim.lsp.get_client_by_id(id), setups.copies[buf]
    local wanted = is_file and setups.paths[real(vim.api.nvim_buf_get_name(buf))] and not vim.lsp.buf_is_attached(buf, id)
    if client and copy and not (wanted and copy.uri == vim.uri_from_bufnr(buf)) then
      close(client, setups.copies, buf)
    end
    if client and wanted and not setups.copies[buf] then
      open(client, setups.copies, buf)
    end
  end
end

--- Takes a server's list of its setup files.
---@param id integer
---@param uris string[]
function M.set(id, uris)
  local paths = {}
  for _, uri in ipairs(uris) do
    paths[real(vim.uri_to_fname(uri))] = true
  end
  by_client[id] = { paths = paths, copies = by_client[id] and by_client[id].copies or {} }
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    update(buf)
  end
end

--- Handles the notification shout/setupFiles.
---@param params { uris: string[] }
---@param ctx lsp.HandlerContext
function M.on_changed(_, params, ctx)
  M.set(ctx.client_id, params.uris)
end

--- Closes a server's copy of a buffer, if it has one, so that the buffer can be attached.
---@param client vim.lsp.Client
---@param buf integer
function M.release(client, buf)
  local setups = by_client[client.id]
  if setups and setups.copies[buf] then
    close(client, setups.copies, buf)
  end
end

--- Returns the version of a server's copy of a buffer, if it has one.
---@param id integer
---@param buf integer
---@return integer?
function M.version(id, buf)
  return vim.tbl_get(by_client, id, 'copies', buf, 'version')
end

---@param id integer a client that has ended
function M.forget(id)
  local copies = by_client[id] and by_client[id].copies or {}
  for buf in pairs(copies) do
    copies[buf] = nil
  end
  by_client[id] = nil
end

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost', 'FileType' }, {
  group = vim.api.nvim_create_augroup('shout.setups', {}),
  callback = function(event)
    update(event.buf)
  end,
})

return M
