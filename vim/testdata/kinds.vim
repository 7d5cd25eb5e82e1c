" Writes the kind of each line of the buffer, going by its highlighting, to the file "kinds".
let s:kinds = {
      \ 'shoutComment': 'comment', 'shoutHeading': 'heading', 'shoutKeyword': 'directive', 'shoutDirective': 'directive',
      \ 'shoutPrompt': 'command', 'shoutContinuation': 'continuation', 'shoutStatus': 'status',
      \ 'shoutOutput': 'output', 'shoutPattern': 'output', 'shoutWildcard': 'output', 'shoutPlaceholder': 'output',
      \ 'shoutEscape': 'output'}

function! s:Kind(line) abort
  let group = synIDattr(synID(a:line, 1, 1), 'name')
  return getline(a:line) ==# '' ? 'blank' : get(s:kinds, group, '?' . group)
endfunction

call writefile(map(range(1, line('$')), 's:Kind(v:val)'), 'kinds')
call writefile([&filetype, &commentstring], 'settings')
qall!
