-- A rename changes nothing unless every file is as the server saw it.
return function(T)
  T.write('common.shout', '@def hi echo hi\n')
  local text = '@setup common.shout\n$ hi\nhi\n'
  T.write('b.shout', text)
  T.open('a.shout', text)
  T.see('Run file')

  -- The server reads b.shout from the disk, since this buffer is no transcript.
  vim.cmd('edit b.shout')
  T.see('Run file')
  vim.cmd('set filetype=text')
  vim.fn.append(0, '# new')
  vim.cmd('buffer a.shout')
  T.type('2G$')
  vim.lsp.buf.rename('hey')
  T.hear('not renamed: b.shout has changed')
  T.equal({ text, '# new\n' .. text }, { T.text(), T.text(vim.fn.bufnr('b.shout')) })
end
