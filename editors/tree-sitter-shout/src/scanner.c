// Decides what each line of a transcript is, and cuts expected output into its pieces.
#include <stdlib.h>

#include "shell.h"
#include "text.h"
#include "tree_sitter/parser.h"

// In the order of the externals in grammar.js.
typedef enum {
  COMMENT_START,
  HEADING_START,
  MARK_START,
  DIRECTIVE_START,
  VARIABLE_DIRECTIVE_START,
  SHELL_DIRECTIVE_START,
  FUNCTION_DIRECTIVE_START,
  TEXT_START,
  COMMAND_START,
  OUTPUT_START,
  STDERR_START,
  STATUS_START,
  INNER_COMMENT_START,
  CONTINUATION_START,
  ARGUMENT_LINE,
  CODE_LINE,
  LITERAL,
  WILDCARD,
  PLACEHOLDER,
  ESCAPE,
  REGEX,
  SUFFIX,
  INPUT,
  LINE_END,
  // No rule has this token, so it is valid only while the parser recovers from an error.
  RECOVERING,
  // The internal lexer takes over.
  NO_TOKEN,
} TokenType;

// Below the first command, these are errors, and are still shown as directives.
static const char DIRECTIVES[] = "@env @setup @teardown @def @shell @timeout @require @mock @each ";
// Below the first command, these are output.
static const char HEADER_DIRECTIVES[] = "@isolate @copy @stderr @pattern @var @tty ";
static const char MARKS[] = "timeout skip require eventually unordered optional repeated ";
static const char PLACEHOLDERS[] = "$SHOUT_DIR $SHOUT_SOURCE_DIR $SHOUT_PROJECT_DIR $PORT ";

#define DIGITS "0123456789"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS
#define PROMPT_SPACES " \t\xa0"
#define MAX_NAME 64

// The expected line that is being cut into pieces.
typedef struct {
  // The characters that are left before its suffix or input, and the length of that.
  uint32_t body_left;
  uint32_t ending_left;
  bool is_guarded, is_regex, has_escapes, has_input;
} Expected;

typedef struct {
  Expected expected;
  bool in_body, has_stderr, has_tty;
  // In PowerShell, a "> " line always continues its command.
  bool is_powershell;
  // Whether the next line that is no comment belongs to the command or directive above.
  bool continues;
  // Whether a final backslash continues the directive that is being read.
  bool takes_lines;
} Position;

typedef struct {
  Position position;
  Shell shell;
  // The spellings of the file's own placeholders, each followed by a space.
  char placeholders[512];
  // The line that was read last. It is no part of the state.
  char *line;
  size_t line_capacity;
} Scanner;

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

// Returns the next character as one byte. Beyond ASCII, only the no-break space has a meaning.
static char peek(TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  return (c > 0 && c < 0x80) || c == 0xa0 ? (char)c : '\x80';
}

// Reads past the end of a line, and returns the rest of it without its line break.
static const char *read_line(Scanner *scanner, TSLexer *lexer) {
  size_t length = 0;
  for (; !lexer->eof(lexer) && lexer->lookahead != '\n'; advance(lexer)) {
    if (length + 1 == scanner->line_capacity) {
      scanner->line_capacity *= 2;
      scanner->line = realloc(scanner->line, scanner->line_capacity);
    }
    scanner->line[length++] = peek(lexer);
  }
  if (!lexer->eof(lexer)) {
    advance(lexer);
  }
  length -= length > 0 && scanner->line[length - 1] == '\r';
  scanner->line[length] = '\0';
  return scanner->line;
}

static bool is_blank(const char *line) { return line[span(line, BLANKS)] == '\0'; }

static bool is_command(const char *line) { return line[0] == '$' && is_one_of(line[1], PROMPT_SPACES); }

static bool is_continuation(const char *line) { return line[0] == '>' && (line[1] == '\0' || is_one_of(line[1], PROMPT_SPACES)); }

static bool first_word_in(const char *line, const char *list) { return is_listed(line, span_until(line, BLANKS), list); }

static bool is_stderr(const Scanner *scanner, const char *line) {
  return scanner->position.has_stderr && (starts_with(line, "2> ") || strcmp(line, "2>") == 0);
}

static bool is_status(const char *line) {
  if (line[0] != '[') {
    return false;
  }
  size_t digits = span(line + 1, DIGITS);
  size_t length = line[1] == '*' ? 1 : digits;
  bool in_range = digits < 3 || (digits == 3 && strncmp(line + 1, "255", 3) <= 0);
  return length > 0 && in_range && line[1 + length] == ']' && is_blank(line + 2 + length);
}

// Reads on to the next line that is no comment, and returns it, or NULL at the end of the file.
static const char *read_past_comments(Scanner *scanner, TSLexer *lexer) {
  while (!lexer->eof(lexer)) {
    const char *line = read_line(scanner, lexer);
    if (line[0] != '#') {
      return line;
    }
  }
  return NULL;
}

static bool is_at_end_of_expectation(Scanner *scanner, TSLexer *lexer) {
  const char *line = "";
  while (line != NULL && is_blank(line)) {
    line = read_past_comments(scanner, lexer);
  }
  return line == NULL || is_command(line);
}

static TokenType classify_comment(const char *line) {
  size_t hashes = span(line, "#");
  if (hashes > 1 && is_one_of(line[hashes], BLANKS) && !is_blank(line + hashes)) {
    return HEADING_START;
  }
  if (line[1] == ':' && is_one_of(line[2], BLANKS) && first_word_in(line + 2 + span(line + 2, BLANKS), MARKS)) {
    return MARK_START;
  }
  return COMMENT_START;
}

static void declare(Scanner *scanner, const char *prefix, const char *name, const char *suffix) {
  char spelling[MAX_NAME] = "";
  append(spelling, sizeof(spelling), prefix, strlen(prefix), "");
  append(spelling, sizeof(spelling), name, span(name, NAME_CHARACTERS), suffix);
  if (!is_listed(spelling, strlen(spelling), scanner->placeholders) && strlen(spelling) > strlen(prefix) + strlen(suffix)) {
    append(scanner->placeholders, sizeof(scanner->placeholders), spelling, strlen(spelling), " ");
  }
}

// Notes what a directive switches on.
static TokenType classify_directive(Scanner *scanner, const char *line) {
  const char *value = line + span_until(line, BLANKS);
  value += span(value, BLANKS);
  scanner->position.has_stderr |= first_word_in(line, "@stderr ");
  scanner->position.has_tty |= first_word_in(line, "@tty ");
  if (first_word_in(line, "@shell ")) {
    scanner->position.is_powershell = first_word_in(value, "pwsh powershell ");
  }
  scanner->position.takes_lines = first_word_in(line, "@def @mock @teardown @require ");
  if (first_word_in(line, "@pattern @var ")) {
    declare(scanner, "$", value, "");
    declare(scanner, "${", value, "}");
  }
  if (first_word_in(line, "@each ")) {
    for (const char *at = value; *at != '\0'; at++) {
      if (is_one_of(at[-1], BLANKS) && at[span(at, NAME_CHARACTERS)] == '=') {
        declare(scanner, "$", at, "");
      }
    }
  }
  bool has_name = span_until(value, " \t\r=\\") > 0;
  if (has_name && first_word_in(line, "@env @pattern @var ")) {
    return VARIABLE_DIRECTIVE_START;
  }
  if (has_name && first_word_in(line, "@def @mock ")) {
    return FUNCTION_DIRECTIVE_START;
  }
  return first_word_in(line, "@teardown @require ") ? SHELL_DIRECTIVE_START : DIRECTIVE_START;
}

// Returns where a line's "(type …)" or "(press …)" starts, or NULL.
static const char *find_input(const char *line) {
  if (!ends_with(line, ")")) {
    return NULL;
  }
  for (const char *at = line; *at != '\0'; at++) {
    if ((at == line || at[-1] == ' ') && (starts_with(at, "(type ") || starts_with(at, "(press "))) {
      return at;
    }
  }
  return NULL;
}

static void start_expected(Scanner *scanner, const char *line) {
  Expected *expected = &scanner->position.expected;
  expected->is_regex = ends_with(line, " (re)");
  expected->has_escapes = ends_with(line, " (esc)");
  expected->ending_left = expected->is_regex ? strlen(" (re)") : expected->has_escapes ? strlen(" (esc)") : 0;
  const char *input = scanner->position.has_tty && expected->ending_left == 0 ? find_input(line) : NULL;
  if (input != NULL) {
    expected->has_input = true;
    expected->ending_left = strlen(input);
  }
  expected->body_left = strlen(line) - expected->ending_left;
  const char *rest = line + 1;
  expected->is_guarded = line[0] == '\\' && (*rest == '#' || is_command(rest) || is_continuation(rest) || is_status(rest) ||
                                             first_word_in(rest, DIRECTIVES) || is_stderr(scanner, rest));
}

static TokenType scan_line_start(Scanner *scanner, TSLexer *lexer) {
  Position *position = &scanner->position;
  const char *line = read_line(scanner, lexer);
  if (position->continues) {
    return line[0] == '#' ? INNER_COMMENT_START : CONTINUATION_START;
  }
  if (is_blank(line)) {
    return NO_TOKEN;
  }
  if (line[0] == '#') {
    return classify_comment(line);
  }
  if (is_command(line)) {
    position->in_body = true;
    return COMMAND_START;
  }
  if (first_word_in(line, DIRECTIVES) || (!position->in_body && first_word_in(line, HEADER_DIRECTIVES))) {
    return classify_directive(scanner, line);
  }
  if (!position->in_body) {
    return TEXT_START;
  }
  if (is_stderr(scanner, line)) {
    start_expected(scanner, line + (line[2] == ' ' ? 3 : 2));
    return STDERR_START;
  }
  start_expected(scanner, line);
  return is_status(line) && is_at_end_of_expectation(scanner, lexer) ? STATUS_START : OUTPUT_START;
}

static TokenType scan_code_line(Scanner *scanner, TSLexer *lexer) {
  bool is_open = shell_read(&scanner->shell, read_line(scanner, lexer)) || scanner->position.is_powershell;
  lexer->mark_end(lexer);
  const char *next = is_open ? read_past_comments(scanner, lexer) : NULL;
  scanner->position.continues = next != NULL && is_continuation(next);
  if (!scanner->position.continues) {
    memset(&scanner->shell, 0, sizeof(scanner->shell));
  }
  return CODE_LINE;
}

static TokenType scan_argument_line(Scanner *scanner, TSLexer *lexer) {
  const char *line = read_line(scanner, lexer);
  lexer->mark_end(lexer);
  size_t length = strlen(line);
  while (length > 0 && is_one_of(line[length - 1], BLANKS)) {
    length--;
  }
  bool is_open = scanner->position.takes_lines && length > 0 && line[length - 1] == '\\';
  const char *next = is_open ? read_past_comments(scanner, lexer) : NULL;
  scanner->position.continues = next != NULL && !is_command(next) && !first_word_in(next, DIRECTIVES);
  return ARGUMENT_LINE;
}

// Takes the next character of an expected line's body, if it is one of a set.
static bool take(Expected *expected, TSLexer *lexer, const char *set) {
  if (expected->body_left == 0 || !is_one_of(peek(lexer), set)) {
    return false;
  }
  expected->body_left--;
  advance(lexer);
  return true;
}

static bool take_ellipsis(Expected *expected, TSLexer *lexer) {
  return take(expected, lexer, ".") && take(expected, lexer, ".") && take(expected, lexer, ".");
}

// Takes "$NAME" or "${NAME}", and reports whether it is a placeholder.
static bool take_placeholder(Scanner *scanner, TSLexer *lexer) {
  Expected *expected = &scanner->position.expected;
  if (!take(expected, lexer, "$")) {
    return false;
  }
  bool has_braces = take(expected, lexer, "{");
  char spelling[MAX_NAME] = "$";
  append(spelling, sizeof(spelling), "{", has_braces, "");
  for (char c = peek(lexer); take(expected, lexer, NAME_CHARACTERS); c = peek(lexer)) {
    append(spelling, sizeof(spelling), &c, 1, "");
  }
  append(spelling, sizeof(spelling), "}", has_braces && take(expected, lexer, "}"), "");
  return is_listed(spelling, strlen(spelling), PLACEHOLDERS) || is_listed(spelling, strlen(spelling), scanner->placeholders);
}

// Takes what follows a backslash, and reports whether that makes an escape.
static bool take_escaped(Scanner *scanner, TSLexer *lexer) {
  Expected *expected = &scanner->position.expected;
  if (expected->is_guarded) {
    expected->is_guarded = false;
    return true;
  }
  switch (peek(lexer)) {
  case '.':
    return take_ellipsis(expected, lexer);
  case '$':
    return take_placeholder(scanner, lexer);
  case 'x':
    return expected->has_escapes && take(expected, lexer, "x") && take(expected, lexer, DIGITS "abcdefABCDEF") &&
           take(expected, lexer, DIGITS "abcdefABCDEF");
  default:
    return expected->has_escapes && take(expected, lexer, "\\tre");
  }
}

static TokenType scan_piece(Scanner *scanner, TSLexer *lexer) {
  Expected *expected = &scanner->position.expected;
  if (expected->body_left == 0) {
    for (; expected->ending_left > 0; expected->ending_left--) {
      advance(lexer);
    }
    return expected->has_input ? INPUT : SUFFIX;
  }
  const char *stops = expected->is_regex ? "" : ".$\\";
  if (!is_one_of(peek(lexer), stops)) {
    for (; expected->body_left > 0 && !is_one_of(peek(lexer), stops); expected->body_left--) {
      advance(lexer);
    }
    return expected->is_regex ? REGEX : LITERAL;
  }
  if (take(expected, lexer, "\\")) {
    return take_escaped(scanner, lexer) ? ESCAPE : LITERAL;
  }
  if (peek(lexer) == '.') {
    return take_ellipsis(expected, lexer) ? WILDCARD : LITERAL;
  }
  return take_placeholder(scanner, lexer) ? PLACEHOLDER : LITERAL;
}

static TokenType scan(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  Expected *expected = &scanner->position.expected;
  if (valid[RECOVERING]) {
    return NO_TOKEN;
  }
  if (valid[CODE_LINE]) {
    return scan_code_line(scanner, lexer);
  }
  if (valid[ARGUMENT_LINE]) {
    return scan_argument_line(scanner, lexer);
  }
  if (valid[LITERAL] && expected->body_left + expected->ending_left > 0) {
    return scan_piece(scanner, lexer);
  }
  if (valid[LINE_END]) {
    memset(expected, 0, sizeof(*expected));
    return read_line(scanner, lexer)[0] == '\0' ? LINE_END : NO_TOKEN;
  }
  if (valid[COMMAND_START] || valid[CONTINUATION_START]) {
    lexer->mark_end(lexer);
    return scan_line_start(scanner, lexer);
  }
  return NO_TOKEN;
}

bool tree_sitter_shout_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  TokenType token = scan(payload, lexer, valid);
  lexer->result_symbol = token;
  return token != NO_TOKEN;
}

void *tree_sitter_shout_external_scanner_create(void) {
  Scanner *scanner = calloc(1, sizeof(Scanner));
  scanner->line_capacity = 256;
  scanner->line = malloc(scanner->line_capacity);
  return scanner;
}

void tree_sitter_shout_external_scanner_destroy(void *payload) {
  Scanner *scanner = payload;
  free(scanner->line);
  free(scanner);
}

// Every token keeps a copy of the state, so the shell, which is large and mostly idle, is saved only when in use.
unsigned tree_sitter_shout_external_scanner_serialize(void *payload, char *buffer) {
  Scanner *scanner = payload;
  size_t placeholders = strlen(scanner->placeholders) + 1;
  size_t shell = scanner->position.continues ? sizeof(Shell) : 0;
  memcpy(buffer, &scanner->position, sizeof(Position));
  memcpy(buffer + sizeof(Position), scanner->placeholders, placeholders);
  memcpy(buffer + sizeof(Position) + placeholders, &scanner->shell, shell);
  return sizeof(Position) + placeholders + shell;
}

void tree_sitter_shout_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  Scanner *scanner = payload;
  memset(&scanner->position, 0, sizeof(Position));
  memset(&scanner->shell, 0, sizeof(Shell));
  scanner->placeholders[0] = '\0';
  if (length > 0) {
    size_t placeholders = strlen(buffer + sizeof(Position)) + 1;
    memcpy(&scanner->position, buffer, sizeof(Position));
    memcpy(scanner->placeholders, buffer + sizeof(Position), placeholders);
    memcpy(&scanner->shell, buffer + sizeof(Position) + placeholders, length - sizeof(Position) - placeholders);
  }
}
