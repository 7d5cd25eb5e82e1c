-- A README's block is run, shown and accepted, and what is above the comment never runs.
return function(T)
  local head = '# Title\n\n```console\n$ echo > "$SHOUT_PROJECT_DIR/ran"\n```\n\n<!-- shout -->\n\n## Use\n\n1. Say it:\n\n   ```console\n   $ echo new\n'
  T.open('README.md', head .. '   old\n   ```\n')
  vim.cmd('ShoutRun')
  T.hear('^shout: 0 passed, 1 failed$')
  T.wait('14✗', T.signs)
  T.see('old +■ expected "old", got "new"')
  T.see('Run section')
  T.type('15G:ShoutAccept<CR>')
  T.hear('1 accepted')
  T.equal(head .. '   new\n   ```\n', T.text())
  vim.cmd('ShoutRun')
  T.hear('^shout: 1 passed$')
  T.equal('', T.read('ran'))
end
