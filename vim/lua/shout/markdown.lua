-- Tells whether a Markdown buffer may hold a transcript. Whether it does is for the server to say.
local M = {}

---@param buf integer
---@return boolean
function M.is_markdown(buf)
  local extension = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ':e'):lower()
  return extension == 'md' or extension == 'markdown'
end

--- Reports whether a line starts a shout comment, after the marks of any lists and quotes.
---@param line string
---@return boolean
local function starts_comment(line)
  local rest = line:match('^[%s%d>*+.)-]*<!%-%-%s*shout(.*)')
  return rest ~= nil and (rest == '' or rest:find('^%s') ~= nil or vim.startswith(rest, '-->'))
end

---@param buf integer
---@param first integer? from 0
---@param last integer? the line after the last to look at
---@return boolean
function M.has_comment(buf, first, last)
  return vim.iter(vim.api.nvim_buf_get_lines(buf, first or 0, last or -1, false)):any(starts_comment)
end

---@type table<integer, true>
local watched = {}

--- Calls on_comment whenever a buffer's new text has a comment. It reads only the lines that change.
---@param buf integer
---@param on_comment fun()
function M.watch(buf, on_comment)
  local function check(first, last)
    if M.has_comment(buf, first, last) then
      vim.schedule(on_comment)
    end
  end
  watched[buf] = watched[buf]
    or vim.api.nvim_buf_attach(buf, false, {
      on_lines = function(_, _, _, first, _, last)
        check(first, last)
      end,
      on_reload = function()
        check()
      end,
      on_detach = function()
        watched[buf] = nil
      end,
    })
end

return M
