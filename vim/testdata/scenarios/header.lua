-- The highlighting follows the directives as they are typed.
return function(T)
  local function groups()
    return vim.tbl_map(function(line)
      return vim.fn.synIDattr(vim.fn.synID(line, 1, 1), 'name')
    end, vim.fn.range(1, vim.fn.line('$')))
  end
  T.open('a.shout', '$ true\n2> a\n$ID\n@var B\n')
  T.equal({ 'shoutPrompt', 'shoutOutput', 'shoutOutput', 'shoutOutput' }, groups())
  T.type('O@stderr<CR>@var ID<Esc>')
  T.wait({ 'shoutKeyword', 'shoutKeyword', 'shoutPrompt', 'shoutStream', 'shoutDeclared', 'shoutOutput' }, groups)
  T.type('u')
  T.wait({ 'shoutPrompt', 'shoutOutput', 'shoutOutput', 'shoutOutput' }, groups)
end
