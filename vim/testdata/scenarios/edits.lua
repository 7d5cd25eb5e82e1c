-- An update changes the expectation and nothing else.
return function(T)
  for i, case in ipairs({
    { '$ echo a\n', '$ echo a\na\n' },
    { '$ echo a', '$ echo a\na\n' },
    { '$ echo a\nb', '$ echo a\na\n' },
    { '$ true\nb\n', '$ true\n' },
    { '$ echo a; echo b\nb\n\n', '$ echo a; echo b\na\nb\n\n' },
    { '$ echo a; echo b\r\na\r\n', '$ echo a; echo b\r\na\r\nb\r\n' },
    { '$ echo 😀é\n😀e\n$ false\n', '$ echo 😀é\n😀é\n$ false\n[1]\n' },
  }) do
    T.open(i .. '.shout', case[1])
    vim.cmd('ShoutUpdate')
    T.hear('^shout: 0 passed, %d updated$')
    vim.cmd('ShoutRun')
    T.hear('^shout: %d passed$')
    vim.cmd('silent write')
    T.equal(case[2], T.read(i .. '.shout'))
  end

  -- The user types just as the edit arrives, so the server has not heard of it.
  T.open('typing.shout', '$ echo new\nold\n')
  local handlers = vim.lsp.get_clients({ bufnr = 0 })[1].handlers
  local apply = handlers['workspace/applyEdit']
  handlers['workspace/applyEdit'] = function(...)
    handlers['workspace/applyEdit'] = apply
    vim.fn.append(0, { '# one', '# two' })
    return apply(...)
  end
  vim.cmd('ShoutUpdate')
  T.hear('1 updated')
  T.equal('# one\n# two\n$ echo new\nnew\n', T.text())
  T.type('u')
  T.equal('# one\n# two\n$ echo new\nold\n', T.text())

  -- A rename reaches a file that is not open.
  T.write('setup.shout', '@def hi echo hi\n')
  T.open('user.shout', '@setup setup.shout\n$ hi\nhi\n')
  T.type('2G$')
  vim.lsp.buf.rename('hey')
  T.wait('@setup setup.shout\n$ hey\nhi\n', T.text)
  T.equal('@def hey echo hi\n', T.text(vim.fn.bufnr('setup.shout')))
  vim.cmd('ShoutRun')
  T.hear('^shout: 1 passed$')
end
