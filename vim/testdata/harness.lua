-- Runs a scenario as a coroutine beside Neovim's main loop, so that keys, timers and redraws work as for a user.
local T = {}

local PATIENCE_S = 30

---@type string[] every notification so far
T.said = {}
local heard = 0

local function pause()
  local thread = coroutine.running()
  vim.defer_fn(function()
    coroutine.resume(thread)
  end, 5)
  coroutine.yield()
end

---@return string
function T.screen()
  vim.cmd('redraw')
  local rows = {}
  for row = 1, vim.o.lines do
    local cells = {}
    for col = 1, vim.o.columns do
      cells[col] = vim.fn.screenstring(row, col)
    end
    rows[row] = table.concat(cells):gsub(' +$', '')
  end
  return table.concat(rows, '\n')
end

function T.equal(want, got)
  assert(vim.deep_equal(want, got), ('got %s, want %s'):format(vim.inspect(got), vim.inspect(want)))
end

--- Waits until get returns want.
---@param get fun(): any
function T.wait(want, get)
  local deadline = os.time() + PATIENCE_S
  while not vim.deep_equal(want, get()) do
    if os.time() > deadline then
      T.equal(want, get())
    end
    pause()
  end
end

--- Waits until a Lua pattern is on the screen.
---@param pattern string
function T.see(pattern)
  T.wait(true, function()
    return T.screen():find(pattern) ~= nil
  end)
end

--- Waits for the next notification, which must match a Lua pattern.
---@param pattern string
function T.hear(pattern)
  T.wait(true, function()
    return #T.said > heard
  end)
  heard = heard + 1
  assert(T.said[heard]:find(pattern), ('heard %q, want %q'):format(T.said[heard], pattern))
end

---@param name string
---@param text string
function T.write(name, text)
  vim.fn.mkdir(vim.fs.dirname(name), 'p')
  vim.fn.writefile(vim.split(text, '\n'), name, 'b')
end

---@param name string
---@return string text "" if there is no such file
function T.read(name)
  return vim.uv.fs_stat(name) and table.concat(vim.fn.readfile(name, 'b'), '\n') or ''
end

--- Waits for a file to hold something, and returns that.
---@param name string
function T.await_file(name)
  T.wait(true, function()
    return T.read(name):find('\n') ~= nil
  end)
  return T.read(name)
end

---@param name string
---@param text string
function T.open(name, text)
  T.write(name, text)
  vim.cmd.edit(vim.fn.fnameescape(name))
end

---@param buf integer?
function T.text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf or 0, 0, -1, true), '\n') .. '\n'
end

--- Types keys, and waits until Neovim has acted on them.
---@param keys string
function T.type(keys)
  vim.g.typed = false
  vim.api.nvim_input(keys .. '<Cmd>let g:typed = v:true<CR>')
  T.wait(true, function()
    return vim.g.typed
  end)
end

--- Has every menu pick the first item that matches a Lua pattern.
---@param pattern string
---@param meanwhile fun()? what happens while the menu is open
function T.choose(pattern, meanwhile)
  vim.ui.select = function(items, opts, choose) ---@diagnostic disable-line: duplicate-set-field
    if meanwhile then
      meanwhile()
    end
    choose(vim.iter(items):find(function(item)
      return opts.format_item(item):find(pattern)
    end))
  end
end

--- Returns the plugin's signs, as "1✓ 3✗".
function T.signs()
  local namespace = vim.api.nvim_create_namespace('shout.marks')
  return table.concat(
    vim.tbl_map(function(mark)
      return mark[2] + 1 .. vim.trim(mark[4].sign_text)
    end, vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })),
    ' '
  )
end

--- Returns the process ids of the servers.
---@return integer[]
function T.servers()
  return vim.api.nvim_get_proc_children(vim.fn.getpid())
end

--- Has the Go test check that processes have ended once Neovim has.
---@param pids (integer|string)[]
function T.expect_to_end(pids)
  vim.fn.writefile(vim.tbl_map(vim.trim, vim.tbl_map(tostring, pids)), vim.env.HOME .. '/pids', 'a')
end

--- What holds after every scenario.
local function check_quiet()
  T.equal({}, vim.list_slice(T.said, heard + 1))
  local messages = vim.fn.execute('messages')
  assert(not messages:lower():find('deprecated') and not messages:find('Error') and not messages:find('E%d+:'), messages)
  T.equal({}, T.deprecated)
end

---@param scenario string the path of a file that returns a function of T
function T.start(scenario)
  vim.o.columns, vim.o.lines = 100, 30
  vim.notify = function(text) ---@diagnostic disable-line: duplicate-set-field
    table.insert(T.said, text)
  end
  -- Also catches what is deprecated but does not warn yet.
  T.deprecated = {}
  vim.deprecate = function(name) ---@diagnostic disable-line: duplicate-set-field
    if not debug.getinfo(3, 'S').source:find(vim.env.VIMRUNTIME, 1, true) then
      table.insert(T.deprecated, name)
    end
  end
  vim.schedule(coroutine.wrap(function()
    local ok, failure = xpcall(function()
      dofile(scenario)(T)
      check_quiet()
    end, debug.traceback)
    T.expect_to_end(T.servers())
    if not ok then
      io.stderr:write('\n', failure, '\nsaid: ', vim.inspect(T.said), '\n', T.screen(), '\n')
    end
    vim.cmd(ok and 'qall!' or 'cquit')
  end))
end

return T
