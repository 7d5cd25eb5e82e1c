// Package suggest finds the word that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the quadratic edit distance; nobody mistypes a longer word.
const longest = 200

// Nearest returns the option closest to word, and whether it is close enough
// to pass for a typo. Of several that are as close, it returns the first.
func Nearest(word string, options []string) (nearest string, likely bool) {
	word = strings.ToLower(word[:min(len(word), longest)])
	best := -1
	for _, option := range options {
		distance := countEdits(word, strings.ToLower(option[:min(len(option), longest)]))
		if best < 0 || distance < best {
			nearest = option
			best = distance
		}
	}
	return nearest, best >= 0 && best <= max(2, len(word)/3) && best < len(word)
}

// countEdits is the edit distance, except that two swapped letters alone are one edit. The library counts them as two.
func countEdits(word, option string) int {
	for i := 1; i < len(word) && len(word) == len(option); i++ {
		if word != option && word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:] == option {
			return 1
		}
	}
	return levenshtein.ComputeDistance(word, option)
}

// Hint returns a clause to end an error message with, or "" when no option is close.
func Hint(word string, options []string) string {
	if nearest, likely := Nearest(word, options); likely {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// OneOf is Hint for a short, closed list, which it spells out when no option is close.
func OneOf(word string, options []string) string {
	if hint := Hint(word, options); hint != "" {
		return hint
	}
	return "; use one of " + strings.Join(options, ", ")
}
