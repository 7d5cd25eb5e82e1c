// The grammar of shout transcripts. What a line is depends on the lines around it, so src/scanner.c
// starts each with an empty token that says so. Mistakes parse too: the language server reports them.
//
// After a change, run: tree-sitter generate --abi 14

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

const REST = /[^\n]+/;
const BLANKS = /[ \t]+/;

module.exports = grammar({
  name: 'shout',

  extras: () => [],

  // In the order of the scanner's TokenType.
  externals: ($) => [
    $._comment_start,
    $._heading_start,
    $._mark_start,
    $._directive_start,
    $._variable_directive_start,
    $._shell_directive_start,
    $._function_directive_start,
    $._text_start,
    $._command_start,
    $._output_start,
    $._stderr_start,
    $._status_start,
    $._inner_comment_start,
    $._continuation_start,
    $._argument_line,
    $._code_line,
    $._literal,
    $.wildcard,
    $.placeholder,
    $.escape,
    $.regex,
    $.suffix,
    $.input,
    $._line_end,
    $._recovering,
  ],

  rules: {
    transcript: ($) =>
      repeat(
        choice(
          $.directive,
          $.text,
          $.command,
          seq(choice($.comment, $.heading, $.mark, $.output, $.stderr, $.status), $._line_end),
          /[ \t\r]*\n/,
          BLANKS,
        ),
      ),

    comment: ($) => seq($._comment_start, REST),
    heading: ($) => seq($._heading_start, REST),
    mark: ($) => seq($._mark_start, /#:[ \t]*[a-z]+/, optional(alias(/[ \t][^\r\n]*/, $.value))),

    directive: ($) =>
      choice(
        seq($._directive_start, $.keyword, alias($._arguments, $.value)),
        seq($._variable_directive_start, $.keyword, BLANKS, alias($._name, $.variable), alias($._arguments, $.value)),
        seq($._shell_directive_start, $.keyword, alias($._arguments, $.shell)),
        seq($._function_directive_start, $.keyword, BLANKS, alias($._name, $.function), alias($._arguments, $.shell)),
      ),
    keyword: () => /@[a-z]+/,
    _name: () => /[^ \t\r\n=\\]+/,
    _arguments: ($) => seq($._argument_line, repeat(seq(repeat($._comment_line), $._continuation_start, $._argument_line))),

    // Above the first command, a setup file has plain shell.
    text: ($) => prec.right(repeat1(seq($._text_start, REST, $._line_end))),

    command: ($) => seq($._command_start, alias(/\$[ \t\u00a0]/, $.prompt), alias($._code, $.shell)),
    // The code itself has no node, so an injection, which leaves out a node's children, gets just the code.
    _code: ($) => seq($._code_line, repeat(seq(repeat($._comment_line), $._continuation, $._code_line))),
    _continuation: ($) => seq($._continuation_start, alias(/>[ \t\u00a0]?/, $.prompt)),
    _comment_line: ($) => seq($._inner_comment_start, alias(/#[^\n]*\n/, $.comment)),

    output: ($) => seq($._output_start, repeat1($._piece)),
    stderr: ($) => seq($._stderr_start, alias(/2> ?/, $.prompt), repeat($._piece)),
    _piece: ($) => choice($._literal, $.wildcard, $.placeholder, $.escape, $.regex, $.suffix, $.input),
    status: ($) => seq($._status_start, REST),
  },
});
