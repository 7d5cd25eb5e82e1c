// Follows a command line by line, to tell whether a shell would wait for more of it.
// Only then is a "> " line a continuation. Like the other editors' grammars, this is an approximation.
#ifndef SHOUT_SHELL_H
#define SHOUT_SHELL_H

#include "text.h"

typedef struct {
  // What is open, innermost last: a quote, a bracket, "a" for arithmetic, "$" for "${", or a reserved word's letter.
  char open[32];
  // The delimiters of the heredocs that are still to be read, each followed by a line break.
  char heredocs[96];
  // How much was open at the last "<<", and whether the first heredoc has begun.
  unsigned char heredoc_depth;
  bool in_heredoc;
  // Whether the last line ended in a backslash.
  bool joined;
  // Whether the last thing read was "|", "&&", "||" or a function's "()".
  bool dangling;
} Shell;

static const struct {
  const char *openers;
  const char *closers;
  char letter;
} COMPOUND_COMMANDS[] = {{"if ", "fi ", 'i'}, {"case ", "esac ", 'c'}, {"for while until ", "done ", 'l'}, {"{ ", "} ", '{'}};

// The words after which another reserved word may come.
static const char LEADING_WORDS[] = "if then else elif while until do ! { } fi done esac ";

static char innermost(const Shell *shell) {
  size_t depth = strlen(shell->open);
  return depth > 0 ? shell->open[depth - 1] : '\0';
}

static void shell_push(Shell *shell, char what) { append(shell->open, sizeof(shell->open), &what, 1, ""); }

static void shell_pop(Shell *shell, char what) {
  if (innermost(shell) == what) {
    shell->open[strlen(shell->open) - 1] = '\0';
  }
}

// Notes the delimiter that follows "<<", and returns the text after it.
static const char *read_delimiter(Shell *shell, const char *at) {
  char word[sizeof(shell->heredocs)] = "";
  at += *at == '-';
  at += span(at, BLANKS);
  for (char quote = '\0'; *at != '\0' && (quote != '\0' || !is_one_of(*at, " \t;&|<>()")); at++) {
    if (*at == quote) {
      quote = '\0';
    } else if (quote == '\0' && is_one_of(*at, "'\"")) {
      quote = *at;
    } else if (*at != '\\') {
      append(word, sizeof(word), at, 1, "");
    }
  }
  append(shell->heredocs, sizeof(shell->heredocs), word, strlen(word), "\n");
  shell->heredoc_depth = strlen(shell->open);
  return at;
}

static void read_heredoc_line(Shell *shell, const char *line) {
  line += span(line, "\t");
  size_t length = span_until(shell->heredocs, "\n");
  if (strlen(line) == length && starts_with(shell->heredocs, line)) {
    const char *next = shell->heredocs + length + 1;
    memmove(shell->heredocs, next, strlen(next) + 1);
    shell->in_heredoc = shell->heredocs[0] != '\0';
  }
}

// Takes a word that stands where a command could start. It returns whether one could start after it too.
static bool read_first_word(Shell *shell, const char *word, size_t length) {
  for (size_t i = 0; i < COUNT(COMPOUND_COMMANDS); i++) {
    if (is_listed(word, length, COMPOUND_COMMANDS[i].openers)) {
      shell_push(shell, COMPOUND_COMMANDS[i].letter);
    } else if (is_listed(word, length, COMPOUND_COMMANDS[i].closers)) {
      shell_pop(shell, COMPOUND_COMMANDS[i].letter);
    }
  }
  return is_listed(word, length, LEADING_WORDS);
}

// Takes a quote, an escape or the start of an expansion. It returns its length, which is 0 if there is none.
static size_t read_quoting(Shell *shell, const char *at) {
  char inside = innermost(shell);
  if (*at == inside && is_one_of(*at, "'\"`")) {
    shell_pop(shell, inside);
    return 1;
  }
  if (inside == '\'') {
    return 1;
  }
  if (*at == '\\') {
    shell->joined = at[1] == '\0';
    return shell->joined ? 1 : 2;
  }
  if (at[0] == '$' && at[1] == '{') {
    shell_push(shell, '$');
    return 2;
  }
  if (*at == '}' && inside == '$') {
    shell_pop(shell, '$');
    return 1;
  }
  if (*at == '`' || *at == '"' || (*at == '\'' && inside != '"')) {
    shell_push(shell, *at);
    return 1;
  }
  if (inside == '"' || inside == '$' || inside == '`') {
    // A "$(" starts shell again, at its bracket.
    bool substitutes = at[0] == '$' && at[1] == '(';
    if (substitutes) {
      shell_push(shell, '(');
    }
    return substitutes ? 2 : 1;
  }
  return 0;
}

static void read_code_line(Shell *shell, const char *line) {
  bool at_command = true;
  for (const char *at = line; *at != '\0';) {
    if (is_one_of(*at, BLANKS)) {
      at++;
      continue;
    }
    bool was_dangling = shell->dangling;
    shell->dangling = false;
    size_t quoting = read_quoting(shell, at);
    if (quoting > 0) {
      at += quoting;
      at_command = innermost(shell) == '(' && at[-1] == '(';
    } else if (*at == '#' && (at == line || is_one_of(at[-1], " \t;&|("))) {
      shell->dangling = was_dangling;
      break;
    } else if (*at == '(') {
      shell_push(shell, innermost(shell) == 'a' || (at > line && at[-1] == '(') ? 'a' : '(');
      at_command = true;
      at++;
    } else if (*at == ')') {
      shell_pop(shell, innermost(shell) == 'a' ? 'a' : '(');
      shell->dangling = at - line > 1 && at[-1] == '(' && !is_one_of(at[-2], "=$");
      at_command = true;
      at++;
    } else if (*at == ';' || *at == '&' || *at == '|') {
      shell->dangling = *at == '|' || (*at == '&' && at > line && at[-1] == '&');
      at_command = true;
      at++;
    } else if (*at == '<' || *at == '>') {
      size_t arrows = span(at, "<>");
      bool is_heredoc = is_listed(at, arrows, "<< ") && innermost(shell) != 'a';
      at = is_heredoc ? read_delimiter(shell, at + arrows) : at + arrows;
      at_command = false;
    } else {
      size_t length = 1 + span_until(at + 1, " \t;&|<>()'\"`\\$");
      at_command = at_command && read_first_word(shell, at, length);
      at += length;
    }
  }
}

// Takes a command's next line, and returns whether the shell would wait for another.
static bool shell_read(Shell *shell, const char *line) {
  if (shell->in_heredoc) {
    read_heredoc_line(shell, line);
  } else {
    shell->joined = false;
    read_code_line(shell, line);
    // A line break within a later quote or "$(" does not start a heredoc.
    bool is_within_word = strlen(shell->open) > shell->heredoc_depth && is_one_of(innermost(shell), "'\"`$(a");
    shell->in_heredoc = shell->heredocs[0] != '\0' && !shell->joined && !is_within_word;
  }
  return shell->open[0] != '\0' || shell->heredocs[0] != '\0' || shell->joined || shell->dangling;
}

#endif
