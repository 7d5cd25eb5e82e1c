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
// to pass for a typo.
func Nearest(word string, options []string) (nearest string, likely bool) {
	word = strings.ToLower(word[:min(len(word), longest)])
	best := -1
	for _, option := range options {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(option[:min(len(option), longest)]))
		// Swapped letters count as two edits, so of two as near, one of the same length is likelier.
		if best < 0 || distance < best || distance == best && len(option) == len(word) && len(nearest) != len(word) {
			nearest, best = option, distance
		}
	}
	return nearest, best >= 0 && best <= max(2, len(word)/3) && best < len(word)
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
