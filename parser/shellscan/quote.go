package shellscan

import (
	"errors"
	"strings"
)

// Quote returns text as one single-quoted word, which every POSIX shell reads
// back byte for byte.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Fields splits a line into words and removes their quotes. Nothing is
// expanded, and no character but a blank, a quote or a backslash is special.
func Fields(line string) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", line[i+1]) >= 0):
			i++
			word = append(word, line[i])
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, errors.New("the quote " + string(quote) + " is never closed")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// Joins reports whether line ends in a backslash that is not itself escaped.
func Joins(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}
