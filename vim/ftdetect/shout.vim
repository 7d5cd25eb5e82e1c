" Not :setfiletype, which would yield to a guess from the contents, such as "conf".
autocmd BufNewFile,BufRead *.[sS][hH][oO][uU][tT] setlocal filetype=shout
