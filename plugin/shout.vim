" Lets a plugin manager install this repository by its URL. The plugin itself is in vim/.
let s:repository = expand('<sfile>:p:h:h')

" vim/ takes the root's place, because Neovim would take parser/markdown.go for a tree-sitter parser.
let s:paths = split(&runtimepath, '\\\@<!,')
let s:root = index(map(copy(s:paths), {_, path -> resolve(substitute(path, '\\,', ',', 'g'))}), resolve(s:repository))
if s:root < 0
  " Neovim searches a start package without listing it there, so it cannot be taken out.
  echomsg 'shout: put the repository''s vim directory under pack/*/start, not the repository'
  finish
endif
let s:paths[s:root] .= '/vim'
let &runtimepath = join(s:paths, ',')

augroup filetypedetect
  execute 'source' fnameescape(s:repository . '/vim/ftdetect/shout.vim')
augroup END
if has('nvim')
  execute 'source' fnameescape(s:repository . '/vim/plugin/shout.lua')
endif
