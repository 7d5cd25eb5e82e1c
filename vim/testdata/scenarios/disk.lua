-- What is shown follows changes made outside the editor, which Neovim on Linux does not report.
return function(T)
  local function errors()
    return #vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR })
  end
  T.open('a.shout', '@setup lib/setup.sh\n$ echo $A\n1\n')
  T.see('cannot read')
  T.write('lib/setup.sh', 'A=1\n')
  T.wait(0, errors)
  vim.cmd('ShoutRun')
  T.hear('^shout: 1 passed$')
  T.wait('2✓', T.signs)

  T.write('lib/setup.sh', 'A=22\n')
  T.wait('2~', T.signs)
  assert(os.rename('lib', 'moved'))
  T.see('cannot read')
  T.write('moved/setup.sh', 'A=1\n')
  assert(os.rename('moved', 'lib'))
  T.wait(0, errors)

  T.write('new/b.shout', '$ false\n')
  vim.cmd('ShoutRunAll')
  T.hear('1 passed, 1 failed')
  T.wait(1, errors)
  assert(os.remove('new/b.shout'))
  T.wait(0, errors)
end
