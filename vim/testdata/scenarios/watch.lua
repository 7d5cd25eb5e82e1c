-- Saving the program reruns its tests until watching is turned off.
return function(T)
  T.write('a.shout', '$ sh "$SHOUT_SOURCE_DIR/program.sh"\nnew\n')
  T.open('program.sh', 'echo old\n')
  vim.cmd('ShoutWatch')
  T.hear('^shout: watching')
  T.hear('^shout: 0 passed, 1 failed$')
  T.see('a.shout|2 error| expected "new", got "old"')

  T.type('ccecho new<Esc>:w<CR>')
  T.hear('^shout: 1 passed$')
  T.wait({}, vim.fn.getqflist)
  vim.cmd('ShoutWatch')
  T.hear('no longer watching')
end
