// String functions. Zed runs a scanner as WebAssembly, where tree-sitter has no strchr, strspn or strstr.
#ifndef SHOUT_TEXT_H
#define SHOUT_TEXT_H

#include <stdbool.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define BLANKS " \t"

static bool is_one_of(char c, const char *set) { return memchr(set, c, strlen(set)) != NULL; }

// Counts the characters at the start of text that are in a set.
static size_t span(const char *text, const char *set) {
  size_t length = 0;
  while (is_one_of(text[length], set)) {
    length++;
  }
  return length;
}

// Counts the characters before the first that is in a set.
static size_t span_until(const char *text, const char *set) {
  size_t length = 0;
  while (text[length] != '\0' && !is_one_of(text[length], set)) {
    length++;
  }
  return length;
}

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static bool ends_with(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

// Reports whether the first length characters of text are a word of a list, in which a space follows each.
static bool is_listed(const char *text, size_t length, const char *list) {
  for (; *list != '\0'; list += span_until(list, " ") + 1) {
    if (span_until(list, " ") == length && strncmp(list, text, length) == 0) {
      return true;
    }
  }
  return false;
}

// Adds a word and a separator to a string. What does not fit is dropped, which only costs colour.
static void append(char *string, size_t capacity, const char *word, size_t length, const char *separator) {
  size_t used = strlen(string);
  if (used + length + strlen(separator) < capacity) {
    memcpy(string + used, word, length);
    memcpy(string + used + length, separator, strlen(separator) + 1);
  }
}

#endif
