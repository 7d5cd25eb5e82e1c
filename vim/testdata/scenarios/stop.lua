-- Stopping, restarting and leaving all end a run's processes.
return function(T)
  vim.cmd('ShoutStop')
  T.open('a.shout', '@teardown echo >> "$SHOUT_PROJECT_DIR/down"\n$ sh -c \'echo $$ > "$SHOUT_PROJECT_DIR/pid"; exec sleep 100\'\n')
  local function start()
    os.remove('pid')
    vim.cmd('ShoutRun')
    local pid = T.await_file('pid')
    T.expect_to_end({ pid })
    return tonumber(pid)
  end

  local pid = start()
  T.see('Run file %(running…%)')
  vim.cmd('ShoutStop')
  T.hear('^shout: stopped$')
  T.equal('\n', T.read('down'))
  T.wait(true, function()
    return not vim.uv.kill(pid, 0) or T.read('/proc/' .. pid .. '/stat'):find('%) Z') ~= nil
  end)

  start()
  T.expect_to_end(T.servers())
  vim.cmd('ShoutRestart')
  T.wait('\n\n', function()
    return T.read('down')
  end)

  start()
end
