" Highlighting for shout transcripts. Of two items that start together, the later wins.
if exists('b:current_syntax')
  finish
endif
let s:cpoptions = &cpoptions
set cpoptions&vim

syntax case match
syntax sync minlines=200

let s:prompt = '\$[ \t\u00a0]'
let s:more = '>\%([ \t\u00a0]\|$\)'
let s:word_end = '\%(\s\|$\)\@='
let s:directive = '@\%(env\|setup\|teardown\|def\|shell\|timeout\|require\|mock\|each\)' . s:word_end
" Below the first command, these are output.
let s:header_directive = '@\%(isolate\|copy\|stderr\|pattern\|var\|tty\)' . s:word_end
let s:mark = '#:\s\+\%(timeout\|skip\|require\|eventually\|unordered\|optional\|repeated\)' . s:word_end

" Expected output
syntax cluster shoutPieces contains=shoutWildcard,shoutPlaceholder,shoutDeclared,shoutEscape,shoutSuffix,shoutStream,shoutInput
syntax match shoutOutput /^.\+/ contains=@shoutPieces
syntax match shoutWildcard /\.\.\./ contained
syntax match shoutPlaceholder /\$\%(SHOUT_\%(SOURCE_\|PROJECT_\)\=DIR\|PORT\)\w\@!/ contained
syntax match shoutEscape /\\\%(\.\.\.\|\$\)\|^\\[#>@[]\@=/ contained
syntax match shoutSuffix / \zs(\%(re\|esc\))$/ contained
syntax match shoutPattern /^.* (re)$/ contains=shoutSuffix,shoutStream
" A status is its command's last line, apart from blank lines and comments.
execute 'syntax match shoutStatus /^\[\%(\*\|25[0-5]\|2[0-4]\d\|1\=\d\=\d\)\]\ze\s*'
      \ . '\%(\n\%(#.*\|\s*\)$\)*\%(\n' . s:prompt . '\|\%$\)/'

syntax match shoutComment /^#.*/ contains=@Spell
syntax match shoutHeading /^##\+\s\+\S.*/ contains=@Spell
execute 'syntax region shoutMarkValue matchgroup=shoutMark start=/^' . s:mark . '/ end=/$/'

execute 'syntax region shoutDirective matchgroup=shoutKeyword start=/^' . s:directive . '/'
      \ . ' skip=/\\\s*\n\%(' . s:prompt . '\|' . s:directive . '\)\@!/ end=/$/'

" A "> " line continues a command only while something in it is open. So a command
" ends with its line, unless one of the regions inside it carries it further.
execute 'syntax region shoutCommand matchgroup=shoutPrompt start=/^' . s:prompt . '/ end=/$/ contains=@shoutShell'
execute 'syntax match shoutContinuation /^' . s:more . '/ contained'
syntax cluster shoutMargin contains=shoutContinuation,shoutComment,shoutHeading
syntax cluster shoutShell contains=@shoutMargin,shoutQuoted,shoutShellComment,shoutString,shoutOpen

" Defines a region inside a command. It ends early where the "> " lines do.
function! s:Open(group, definition) abort
  execute 'syntax region' a:group 'contained excludenl' a:definition 'matchgroup=NONE end=/\_$\%(\n\%(#\|' . s:more . '\)\)\@!/'
endfunction

syntax match shoutQuoted /\\./ contained transparent contains=NONE
syntax match shoutShellComment /\s\@1<=#.*/ contained contains=@Spell
call s:Open('shoutString', "start=/'/ end=/'/ contains=@shoutMargin")
call s:Open('shoutString', 'start=/"/ end=/"/ contains=@shoutMargin,shoutQuoted')
call s:Open('shoutString', 'start=/`/ end=/`/ contains=@shoutMargin,shoutQuoted')
call s:Open('shoutOpen', 'start=/(/ end=/)/ contains=@shoutShell')
call s:Open('shoutOpen', 'start=/{/ end=/}/ contains=@shoutShell')
call s:Open('shoutOpen', 'start=/<\@1<!<<-\=\s*["''\\]\=\z(\h\w*\)/ end=/\%(^> \t*\)\@20<=\z1$/ contains=@shoutMargin')
call s:Open('shoutOpen', 'start=/\\$\|\%(|\|&&\)\s*$/ matchgroup=shoutContinuation end=/^>/ contains=shoutComment')

" A reserved word counts only where a command could start.
let s:first = '\%(\%(^[$>]\|[;&|({!]\|\<\%(then\|else\|do\)\)\s*\)\@40<='
for [s:from, s:to] in [['if', 'fi'], ['case', 'esac'], ['for\|while\|until', 'done']]
  call s:Open('shoutOpen', printf('matchgroup=shoutCommand start=/\<%s\%%(%s\)\s\@=/ end=/\<%s%s\>/ contains=@shoutShell',
        \ s:first, s:from, s:first, s:to))
endfor

" Returns the definitions that depend on the directives above the first command.
function! s:HeaderItems() abort
  let first_command = 1
  while first_command <= line('$') && getline(first_command) !~# '^' . s:prompt
    let first_command += 1
  endwhile
  let items = [printf('region shoutHeaderDirective matchgroup=shoutKeyword start=/^\%%<%dl%s/ end=/$/', first_command, s:header_directive)]
  let spellings = []
  for line in filter(getline(1, first_command - 1), 'v:val[0] ==# "@"')
    let name = matchstr(line, '^@\%(pattern\|var\)\s\+\zs\h\w*')
    if name !=# ''
      let spellings += [name . '\w\@!', '{' . name . '}']
    elseif line =~# '^@each\s'
      let pairs = filter(split(line), {_, word -> word =~# '^\h\w*='})
      let spellings += map(pairs, {_, pair -> matchstr(pair, '\w*') . '\w\@!'})
    elseif line =~# '^@stderr' . s:word_end
      let items += ['match shoutStream /^2>\%( \|$\)/ contained']
    elseif line =~# '^@tty' . s:word_end
      let items += ['match shoutInput /[^ ]\@1<!(\%(type\|press\) .*)\%( (\%(re\|esc\))\)\@6<!$/ contained']
    endif
  endfor
  if !empty(spellings)
    let items += ['match shoutDeclared /\$\%(' . join(uniq(sort(spellings)), '\|') . '\)/ contained']
  endif
  return items
endfunction

" Defines those items again if they have changed. A region around the header would need a sync from the file's start.
function! s:FollowHeader() abort
  let items = s:HeaderItems()
  if items !=# b:shout_header_items
    let b:shout_header_items = items
    silent! syntax clear shoutHeaderDirective shoutDeclared shoutStream shoutInput
    for item in items
      execute 'syntax' item
    endfor
  endif
endfunction

let b:shout_header_items = []
call s:FollowHeader()
augroup shout_syntax
  autocmd! * <buffer>
  autocmd TextChanged,TextChangedI,BufWinEnter <buffer> if get(b:, 'current_syntax', '') ==# 'shout' | call s:FollowHeader() | endif
augroup END

highlight default link shoutComment Comment
highlight default link shoutMark PreProc
highlight default link shoutHeading Title
highlight default link shoutKeyword Keyword
highlight default link shoutPrompt Statement
highlight default link shoutContinuation shoutPrompt
highlight default link shoutShellComment shoutComment
highlight default link shoutOutput String
highlight default link shoutWildcard Special
highlight default link shoutPattern Special
highlight default link shoutEscape SpecialChar
highlight default link shoutPlaceholder Identifier
highlight default link shoutDeclared shoutPlaceholder
highlight default link shoutStream shoutPrompt
highlight default link shoutInput shoutKeyword
highlight default link shoutSuffix shoutKeyword
highlight default link shoutStatus Number

let b:current_syntax = 'shout'
let &cpoptions = s:cpoptions
unlet s:cpoptions
