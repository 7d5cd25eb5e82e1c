-- An accept has landed when the next command starts.
return function(T)
  T.write('a.shout', '$ seq 3\nold\n$ true\n$ echo two\nold\nolder\n$ echo three\n')
  T.write('b.shout', '$ echo four\nold\n')
  vim.cmd('ShoutRunAll')
  T.hear('1 passed, 4 failed')
  T.type(':cdo ShoutAccept | update<CR>')
  T.equal('$ seq 3\n1\n2\n3\n$ true\n$ echo two\ntwo\n$ echo three\nthree\n', T.read('a.shout'))
  T.equal('$ echo four\nfour\n', T.read('b.shout'))
  for _ = 1, 4 do
    T.hear('1 accepted')
  end
end
