-- No message stops at a hit-enter prompt. Only a Neovim with a screen has those, so one runs in :terminal.
return function(T)
  T.write('a.shout', '@timeout 10ms\n$ sleep 100\n')
  T.write('b.shout', '@timeout 1h\n$ echo new\nold\n')
  vim.cmd('vsplit | vertical resize 60')
  vim.cmd.terminal(vim.fn.shellescape(vim.v.progpath) .. ' -n -i NONE a.shout')
  local function type(keys)
    vim.api.nvim_chan_send(vim.bo.channel, keys)
  end
  local function last_line(pattern)
    T.see(pattern)
    assert(not T.screen():find('Press ENTER'))
  end
  T.see('Run file')

  -- A warning, and a summary right after it.
  type(':ShoutUpdate\r')
  last_line('shout: 0 passed, 1 failed; line')

  type(':edit b.shout\r:ShoutRun\r')
  T.see('expected "old"')
  type('$rm')
  T.see('%(stale%)')
  type('G:ShoutAccept\r')
  last_line('shout: not accepted[^\n]*… %(:messages%)')
  type(':messages\r')
  T.see('again')

  -- Longer than the screen, and during a typed command.
  type("\r:lua require('shout.message').warn(('x'):rep(9000))\r")
  last_line('shout: x+… %(:messages%)')
  type(':qall!\r')
  T.wait({}, T.servers)
end
