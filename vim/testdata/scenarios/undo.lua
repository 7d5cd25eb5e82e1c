-- Undoing an accept brings the failure back, and a file keeps its results while its text is the same.
return function(T)
  T.open('a.shout', '$ true\n$ echo new\nold\n')
  vim.cmd('ShoutRun')
  T.hear('1 passed, 1 failed')
  T.type('G:ShoutAccept<CR>')
  T.hear('1 accepted')
  T.wait('1✓', T.signs)
  T.type('u')
  T.wait('1✓ 2✗', T.signs)
  T.see('expected "old", got "new"')
  T.see('Run file %(1 passed, 1 failed%)')

  vim.cmd('bwipeout | edit a.shout')
  T.wait('1✓ 2✗', T.signs)
  T.type('G:ShoutAccept<CR>')
  T.hear('1 accepted')
  T.equal('$ true\n$ echo new\nnew\n', T.text())
end
