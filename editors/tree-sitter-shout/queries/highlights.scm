; The names are Helix's. Other editors fall back to the part before a dot.

(comment) @comment
(heading) @markup.heading
(mark) @keyword.directive
(mark (value) @string)

(keyword) @keyword
(variable) @variable
(function) @function
(prompt) @keyword.operator

[(output) (stderr)] @string
(regex) @string.regexp
[(wildcard) (placeholder)] @constant.builtin
(escape) @constant.character.escape
[(suffix) (input)] @keyword
(status) @constant.numeric
