-- Saving the program reruns its tests until watching is turned off.
return function(T)
  T.write('a.shout', '$ sh "$SHOUT_SOURCE_DIR/program.sh"\nnew\n')
  T.open('program.sh', 'echo old\n')
  -- A save is several changes on the disk, and so may give more than one run.
  local said = {}
  vim.notify = function(text) ---@diagnostic disable-line: duplicate-set-field
    said[text] = true
  end
  local function hear(text)
    T.wait(true, function()
      return said[text]
    end)
  end
  vim.cmd('ShoutWatch')
  hear('shout: watching; :ShoutWatch again stops it')
  hear('shout: 0 passed, 1 failed')
  T.see('a.shout|2 error| expected "new", got "old"')

  T.type('ccecho new<Esc>:w<CR>')
  hear('shout: 1 passed')
  T.wait({}, vim.fn.getqflist)
  vim.cmd('ShoutWatch')
  hear('shout: no longer watching')
end
