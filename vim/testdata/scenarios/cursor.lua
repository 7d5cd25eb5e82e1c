-- The commands that act at the cursor, stale results, and lenses.
return function(T)
  T.open('a.shout', '$ echo 1\nx\n$ echo 2\ny\n$ echo 3; echo >> "$SHOUT_PROJECT_DIR/ran"\nz\n')
  T.type('4G:ShoutRun!<CR>')
  T.hear('^shout: 0 passed, 2 failed$')
  T.wait('1✗ 3✗', T.signs)
  T.type(':ShoutUpdate!<CR>')
  T.hear('1 updated')
  T.equal({ '$ echo 1', 'x', '$ echo 2', '2' }, vim.fn.getline(1, 4))
  T.equal('', T.read('ran'))

  vim.cmd('ShoutRun')
  T.hear('1 passed, 2 failed')
  T.type('G:ShoutAccept<CR>')
  T.hear('1 accepted')
  T.equal({ 'x', '3' }, { vim.fn.getline(2), vim.fn.getline(6) })
  T.equal('\n', T.read('ran'))
  T.type('3G:ShoutAccept<CR>')
  T.hear('no failure to accept')

  T.type('ggO@env A=1<Esc>')
  T.wait('2~ 4~', function()
    return T.signs():sub(1, 5)
  end)
  T.type('2G:ShoutAccept<CR>')
  T.hear('stale')
  T.equal('x', vim.fn.getline(3))

  T.see('Update file')
  vim.ui.select = function(items, opts, choose) ---@diagnostic disable-line: duplicate-set-field
    choose(vim.iter(items):find(function(item)
      return opts.format_item(item):find('Update file')
    end))
  end
  T.type('gg')
  vim.lsp.codelens.run()
  T.hear('2 passed, 1 updated')
  T.equal('1', vim.fn.getline(3))
end
