-- A plugin manager that clones the repository puts its root on 'runtimepath', as :packadd does.
return function(T)
  local root = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':h:h:h:h')
  local opt = vim.fn.stdpath('config') .. '/pack/shout/opt'
  vim.fn.mkdir(opt, 'p')
  assert(vim.uv.fs_symlink(root, opt .. '/shout'))
  vim.cmd('packadd shout')
  dofile(root .. '/vim/testdata/installed.lua')(T)
end
