package keys

import (
	"os/exec"
	"strings"
	"testing"
)

func sent(input Input, application bool) string {
	var parts []string
	for _, key := range input.Keys {
		parts = append(parts, key.Bytes(application))
	}
	return strings.Join(parts, "|")
}

func TestPress(t *testing.T) {
	for arguments, want := range map[string]string{
		"Enter Tab Esc Space Backspace": "\r|\t|\x1b| |\x7f",
		"  Up\tHome ":                   "\x1b[A|\x1b[H",
		"q é ) - \"":                    "q|é|)|-|\"",
		"Ctrl-c Ctrl-C Ctrl-\\ Ctrl--":  "\x03|\x03|\x1c|\x1f",
		"Ctrl-Space Ctrl-Backspace":     "\x00|\b",
		"Alt-b Alt-Enter Ctrl-Alt-a":    "\x1bb|\x1b\r|\x1b\x01",
		"Shift-a Shift-1 Shift-Tab":     "A|!|\x1b[Z",
		"Ctrl-Shift-Up Alt-F5":          "\x1b[1;6A|\x1b[15;3~",
		`"two words" " a" Enter`:        "two words| a|\r",
		`"a\"b\\c\d"`:                   `a"b\c\d`,
	} {
		input, err := Press(arguments)
		if err != nil {
			t.Errorf("(press %s): %v", arguments, err)
		} else if got := sent(input, false); got != want {
			t.Errorf("(press %s) sends %q, want %q", arguments, got, want)
		}
	}
}

func TestType(t *testing.T) {
	for text, want := range map[string]string{"": "\r", "Up a": "Up a|\r"} {
		if got := sent(Type(text), true); got != want {
			t.Errorf("(type %s) sends %q, want %q", text, got, want)
		}
	}
}

func TestEveryNameIsAKey(t *testing.T) {
	for _, name := range Names {
		for _, modifier := range append([]string{""}, Modifiers...) {
			if _, err := Press(modifier + name); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestKeysAgreeWithTerminfo(t *testing.T) {
	for name, capability := range map[string]string{
		"Up": "kcuu1", "Down": "kcud1", "Left": "kcub1", "Right": "kcuf1", "Home": "khome", "End": "kend", "PageUp": "kpp", "PageDown": "knp",
		"Delete": "kdch1", "Shift-Tab": "kcbt", "Shift-Left": "kLFT", "Shift-Delete": "kDC", "Shift-F1": "kf13", "Ctrl-F5": "kf29",
		"F1": "kf1", "F2": "kf2", "F3": "kf3", "F4": "kf4", "F5": "kf5", "F6": "kf6",
		"F7": "kf7", "F8": "kf8", "F9": "kf9", "F10": "kf10", "F11": "kf11", "F12": "kf12",
	} {
		want, err := exec.Command("tput", "-T", "xterm-256color", capability).Output()
		if err != nil {
			t.Fatalf("tput %s: %v", capability, err)
		}
		input, _ := Press(name)
		if got := sent(input, true); got != string(want) {
			t.Errorf("%s sends %q, and terminfo says %q", name, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ arguments, place, message, fix string }{
		{"Up Entr Down", "Entr", `did you mean "Enter"?`, "Enter"},
		{"enter", "enter", "unknown key", "Enter"},
		{"Escape", "Escape", "unknown key", "Esc"},
		{"ctrl+c", "ctrl+c", "unknown key", "Ctrl-c"},
		{"C-M-Lft", "C-M-Lft", "unknown key", "Ctrl-Alt-Left"},
		{"^D", "^D", "unknown key", "Ctrl-d"},
		{"Ctrl-", "Ctrl-", "unknown key", ""},
		{"i goodbye", "goodbye", "put text in double quotes", ""},
		{`a "b c`, `"b c`, "no closing quotation mark", ""},
		{`"a"b`, `"a"`, "a space must follow", ""},
		{`""`, `""`, "empty", ""},
		{" ", " ", "needs a key", ""},
	} {
		_, err := Press(c.arguments)
		if err == nil {
			t.Errorf("(press %s) is accepted", c.arguments)
		} else if c.arguments[err.Start:err.End] != c.place || !strings.Contains(err.Message, c.message) || err.Fix != c.fix {
			t.Errorf("(press %s): got %#v, want %+v", c.arguments, *err, c)
		}
	}
}
