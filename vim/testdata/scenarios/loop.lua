-- Run, see, update, run, with no configuration.
return function(T)
  local text = '$ echo é one\né one\n$ echo é two\né too\n$ echo last\n'
  local keys = #vim.fn.maplist()
  T.open('my tëst.shout', text)
  vim.cmd('ShoutRun') -- before the server is ready
  T.hear('^shout: 1 passed, 2 failed$')
  T.wait('1✓ 3✗ 5✗', T.signs)
  T.see('é too +■ expected "é too", got "é two"\n')
  T.see('Run file %(1 passed, 2 failed%)')
  T.see('Accept actual output')
  T.see('✓ %$ echo é one <?[%d.]+m?s')

  vim.cmd('ShoutUpdate')
  T.hear('1 passed, 2 updated')
  T.equal('$ echo é one\né one\n$ echo é two\né two\n$ echo last\nlast\n', T.text())
  T.equal(text, T.read('my tëst.shout'))
  T.see('é two\n')

  vim.cmd('ShoutRun')
  T.hear('^shout: 3 passed$')
  T.wait('1✓ 3✓ 5✓', T.signs)
  T.see('Run file %(3 passed%)')
  T.equal({}, vim.diagnostic.get(0))

  T.type('u')
  T.equal(text, T.text())
  T.type('Go## Later<Esc>o$ true<Esc>')
  T.see('Run section')
  -- The lenses follow a run that comes well after an edit.
  vim.cmd('ShoutRun')
  T.hear('2 passed, 2 failed')
  T.see('Run section %(1 passed%)')

  T.equal(keys + 1, #vim.fn.maplist()) -- Neovim itself maps K to hover
end
