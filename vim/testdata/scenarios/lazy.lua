-- Loads the plugin as lazy.nvim does for { dir = ..., ft = 'shout' }.
return function(T)
  local dir = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':h:h:h')
  local function source(pattern)
    for _, file in ipairs(vim.fn.globpath(dir, pattern, true, true)) do
      vim.cmd.source(vim.fn.fnameescape(file))
    end
  end
  vim.cmd('augroup filetypedetect')
  source('ftdetect/*')
  vim.cmd('augroup END')
  vim.api.nvim_create_autocmd('FileType', {
    pattern = 'shout',
    callback = function(event)
      vim.api.nvim_del_autocmd(event.id)
      vim.opt.runtimepath:prepend(dir)
      source('plugin/*')
      vim.api.nvim_exec_autocmds('FileType', { buffer = event.buf, modeline = false })
    end,
  })
  T.equal(0, vim.fn.exists(':ShoutRun'))

  T.open('A.SHOUT', '# looks like a configuration file\n$ echo new\nold\n')
  T.equal({ 'shout', '# %s', 'shout' }, { vim.bo.filetype, vim.bo.commentstring, vim.b.current_syntax })
  T.see('Run file')
  vim.cmd('ShoutRun')
  T.hear('1 failed')
  T.see('expected "old", got "new"')
  T.equal(1, #T.servers())
end
