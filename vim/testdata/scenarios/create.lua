-- The quick fix for a missing setup file creates it, and never empties one that has appeared since.
return function(T)
  T.open('a.shout', '@setup lib/common.shout\n$ true\n')
  T.see('cannot read')
  T.choose('Create')
  vim.lsp.buf.code_action()
  T.wait(true, function()
    return vim.uv.fs_stat('lib/common.shout') ~= nil
  end)
  T.wait({}, function()
    return vim.diagnostic.get(0)
  end)

  T.open('b.shout', '@setup other.shout\n$ true\n')
  T.see('cannot read')
  T.choose('Create', function()
    T.write('other.shout', '@env A=1\n')
  end)
  vim.lsp.buf.code_action()
  T.hear('')
  T.equal('@env A=1\n', T.read('other.shout'))
end
