-- The help is found, covers every command, and has no broken link.
return function(T)
  vim.cmd('help shout')
  T.equal('shout.txt', vim.fn.expand('%:t'))
  local tags = vim.fn.getcompletion('Shout', 'command')
  T.equal(13, #tags)
  tags = vim.tbl_map(function(name)
    return ':' .. name
  end, tags)
  for link in T.text():gmatch('|(%S+)|') do
    table.insert(tags, link)
  end
  for _, tag in ipairs(tags) do
    assert(vim.list_contains(vim.fn.getcompletion(tag, 'help'), tag), 'no help for ' .. tag)
  end
end
