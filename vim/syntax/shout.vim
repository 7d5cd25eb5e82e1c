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
let s:directive = '@\%(env\|setup\|teardown\|def\|shell\|timeout\|require\|mock\|each\)\%(\s\|$\)\@='

" Expected output
syntax match shoutOutput /^.\+/ contains=shoutWildcard,shoutPlaceholder,shoutEscape,shoutSuffix
syntax match shoutWildcard /\.\.\./ contained
syntax match shoutPlaceholder /\$\%(SHOUT_\%(SOURCE_\|PROJECT_\)\=DIR\|PORT\)\w\@!/ contained
syntax match shoutEscape /\\\%(\.\.\.\|\$\)\|^\\[#>@[]\@=/ contained
syntax match shoutSuffix / \zs(\%(re\|esc\))$/ contained
syntax match shoutPattern /^.* (re)$/ contains=shoutSuffix
" A status is its command's last line, apart from blank lines and comments.
execute 'syntax match shoutStatus /^\[\%(\*\|25[0-5]\|2[0-4]\d\|1\=\d\=\d\)\]\ze\s*'
      \ . '\%(\n\%(#.*\|\s*\)$\)*\%(\n' . s:prompt . '\|\%$\)/'

syntax match shoutComment /^#.*/ contains=@Spell
syntax match shoutHeading /^##\+\s\+\S.*/ contains=@Spell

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

highlight default link shoutComment Comment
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
highlight default link shoutSuffix shoutKeyword
highlight default link shoutStatus Number

let b:current_syntax = 'shout'
let &cpoptions = s:cpoptions
unlet s:cpoptions
