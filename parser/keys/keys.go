// Package keys describes what a transcript types into a terminal: the inputs
// "(type TEXT)" and "(press KEY…)", the bytes that xterm sends for them, and
// the frames of output between them. It knows nothing of processes or screens.
package keys

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Names lists the keys that have a name.
var Names = []string{
	"Enter", "Tab", "Esc", "Space", "Backspace", "Delete", "Up", "Down", "Left", "Right", "Home", "End", "PageUp", "PageDown",
	"F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
}

// Modifiers lists the prefixes that a key may have.
var Modifiers = []string{"Shift-", "Alt-", "Ctrl-"}

// modifiers is a set of Modifiers, with a bit for each in their order. That is also how xterm numbers them.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
)

// Input is one "(type …)" or "(press …)".
type Input struct {
	Keys []Key
}

// Key is one key with its modifiers, or a run of text.
type Key struct {
	// normal is what the key sends. application, if it is set, is sent instead
	// to a program that has switched the terminal to application cursor keys.
	normal, application string
}

// Bytes returns what a terminal sends for the key.
func (k Key) Bytes(applicationCursorKeys bool) string {
	if applicationCursorKeys && k.application != "" {
		return k.application
	}
	return k.normal
}

// Type returns the input that sends text and then Enter.
func Type(text string) Input {
	enter := Key{normal: characters["Enter"]}
	if text == "" {
		return Input{Keys: []Key{enter}}
	}
	return Input{Keys: []Key{{normal: text}, enter}}
}

// The named keys, by the form of what they send. See "PC-Style Function Keys" in xterm's ctlseqs.
var (
	characters   = map[string]string{"Enter": "\r", "Tab": "\t", "Esc": "\x1b", "Space": " ", "Backspace": "\x7f"}
	cursorKeys   = map[string]string{"Up": "A", "Down": "B", "Right": "C", "Left": "D", "Home": "H", "End": "F"}
	letteredKeys = map[string]string{"F1": "P", "F2": "Q", "F3": "R", "F4": "S"}
	numberedKeys = map[string]int{
		"Delete": 3, "PageUp": 5, "PageDown": 6, "F5": 15, "F6": 17, "F7": 18, "F8": 19, "F9": 20, "F10": 21, "F11": 23, "F12": 24,
	}
)

// encode returns the key that is one of Names or a single character. It reports false for anything else.
func encode(name string, held modifiers) (Key, bool) {
	letter := cursorKeys[name] + letteredKeys[name]
	number := numberedKeys[name]
	switch {
	case letter != "" && held != 0:
		return Key{normal: fmt.Sprintf("\x1b[1;%d%s", held+1, letter)}, true
	case cursorKeys[name] != "":
		return Key{normal: "\x1b[" + letter, application: "\x1bO" + letter}, true
	case letter != "":
		return Key{normal: "\x1bO" + letter}, true
	case number != 0 && held != 0:
		return Key{normal: fmt.Sprintf("\x1b[%d;%d~", number, held+1)}, true
	case number != 0:
		return Key{normal: fmt.Sprintf("\x1b[%d~", number)}, true
	case characters[name] != "":
		return Key{normal: modify(characters[name], held)}, true
	case utf8.RuneCountInString(name) == 1:
		return Key{normal: modify(name, held)}, true
	}
	return Key{}, false
}

// modify applies modifiers to one character as xterm does with a US keyboard.
// There, too, a modifier that has no meaning for a key changes nothing.
func modify(character string, held modifiers) string {
	if held&shift != 0 {
		character = withShift(character)
	}
	if held&ctrl != 0 && len(character) == 1 {
		character = string(rune(withCtrl(character[0])))
	}
	if held&alt != 0 {
		character = "\x1b" + character
	}
	return character
}

func withShift(character string) string {
	const plain, shifted = "`1234567890-=[]\\;',./", "~!@#$%^&*()_+{}|:\"<>?"
	if character == "\t" {
		return "\x1b[Z"
	}
	if i := strings.Index(plain, character); i >= 0 {
		return shifted[i : i+1]
	}
	return strings.Map(unicode.ToUpper, character)
}

func withCtrl(character byte) byte {
	switch {
	case character >= '@' && character <= '~':
		return character & 0x1f
	case character == ' ' || character == '2':
		return 0
	case character >= '3' && character <= '7':
		return character - '3' + 0x1b
	case character == '8' || character == '?':
		return 0x7f
	case character == '/' || character == '-':
		return 0x1f
	case character == 0x7f:
		return '\b'
	}
	return character
}
