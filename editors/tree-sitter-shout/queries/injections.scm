([(shell) (text)] @injection.content
  (#set! injection.language "bash"))
