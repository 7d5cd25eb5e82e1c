if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal commentstring=#\ %s comments=:#
" Wrapping a command or its output would change the test.
setlocal formatoptions-=t

let b:undo_ftplugin = 'setlocal commentstring< comments< formatoptions<'
