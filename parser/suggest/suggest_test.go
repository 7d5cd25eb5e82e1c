package suggest

import "testing"

func TestNearest(t *testing.T) {
	options := []string{"greet", "true", "grep"}
	for word, want := range map[string]string{"gret": "greet", "grpe": "grep", "ture": "true"} {
		if got, likely := Nearest(word, options); got != want || !likely {
			t.Errorf("%s: got %q, %v, want %q", word, got, likely, want)
		}
	}
}
