if vim.g.loaded_shout or vim.fn.has('nvim-0.10') == 0 then
  return
end
vim.g.loaded_shout = true

---@param name string
---@param action string a function of shout.commands
---@param opts { desc: string, bang: boolean? }
local function command(name, action, opts)
  opts.bar = true
  vim.api.nvim_create_user_command(name, function(call)
    require('shout.commands')[action](call.bang)
  end, opts)
end

command('ShoutRun', 'run', { bang = true, desc = 'Run the transcript; with !, up to the cursor' })
command('ShoutUpdate', 'update', { bang = true, desc = 'Run, and rewrite expectations; with !, at the cursor' })
command('ShoutAccept', 'accept', { desc = "Accept the last run's output at the cursor" })
command('ShoutWildcard', 'wildcard', { desc = 'Wildcard what differs at the cursor' })
command('ShoutDiff', 'diff', { desc = 'Show expected beside actual output' })
command('ShoutStop', 'stop', { desc = 'Stop every run' })
command('ShoutRunAll', 'run_all', { desc = "Run the project's tests and fill the quickfix list" })
command('ShoutRunLast', 'run_last', { desc = 'Run the last run again' })
command('ShoutRunFailed', 'run_failed', { desc = 'Run what failed last time' })
command('ShoutWatch', 'watch', { desc = 'Turn running on every change on or off' })
command('ShoutReview', 'review', { desc = 'Go through the failures of all files' })
command('ShoutShell', 'shell', { bang = true, desc = 'Open a shell at this command; with !, save first' })
command('ShoutRestart', 'restart', { desc = 'Restart the language server' })

-- Neovim's own detection serves those who ask vim.filetype.match, such as file pickers.
vim.filetype.add({ extension = { shout = 'shout' } })

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('shout', {}),
  pattern = { 'shout', 'cram', 'markdown', 'markdown.*' },
  callback = function(event)
    require('shout.buffer').watch(event.buf)
  end,
})
