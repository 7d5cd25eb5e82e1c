package plan

import "testing"

func TestAReservedWordIsNoSuggestion(t *testing.T) {
	s := NewSuggester(&Plan{Shell: DefaultShell})
	for typed, want := range map[string]string{"whille": "", "prinft": "printf"} {
		if got := s.Suggest(&Step{Run: typed}, typed+": not found", ""); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
