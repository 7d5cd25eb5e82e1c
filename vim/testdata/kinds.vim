" Writes the kind of each line of the buffer, going by its highlighting, to the file "kinds",
" and the last line's placeholders to "placeholders".
let s:kinds = {
      \ 'shoutComment': 'comment', 'shoutHeading': 'heading', 'shoutKeyword': 'directive', 'shoutDirective': 'directive',
      \ 'shoutPrompt': 'command', 'shoutContinuation': 'continuation', 'shoutStatus': 'status',
      \ 'shoutOutput': 'output', 'shoutPattern': 'output', 'shoutWildcard': 'output', 'shoutPlaceholder': 'output',
      \ 'shoutEscape': 'output', 'shoutDeclared': 'output', 'shoutMark': 'mark', 'shoutStream': 'stderr'}

function! s:Group(line, column) abort
  return synIDattr(synID(a:line, a:column, 1), 'name')
endfunction

function! s:Kind(line) abort
  if s:Group(a:line, len(getline(a:line))) ==# 'shoutInput'
    return 'input'
  endif
  let group = s:Group(a:line, 1)
  return getline(a:line) ==# '' ? 'blank' : get(s:kinds, group, '?' . group)
endfunction

call writefile(map(range(1, line('$')), 's:Kind(v:val)'), 'kinds')
let s:characters = split(getline('$'), '\zs')
call map(s:characters, {i, c -> s:Group(line('$'), i + 1) =~# '^shout\%(Placeholder\|Declared\)$' ? c : ' '})
call writefile([join(s:characters, '')], 'placeholders')
call writefile([&filetype, &commentstring], 'settings')
qall!
