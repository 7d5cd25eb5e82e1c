Prose.

  $ echo "$TESTFILE"
  > printf 'a\tb'
  *.t (glob)
  a\tb (no-eol) (esc)
  $ echo 12; false
  \d+ (re)
  [1]
