package keys

import (
	"fmt"
	"strings"

	"shout/parser/suggest"
)

const blanks = " \t"

// Error is a mistake in the arguments of "(press …)".
type Error struct {
	// Start and End are byte offsets in the arguments.
	Start, End int
	Message    string
	// Fix is what was probably meant in that place, or "".
	Fix string
}

// Press reads the arguments of "(press …)": keys and quoted text, with blanks between them.
func Press(arguments string) (Input, *Error) {
	var input Input
	for rest := strings.TrimLeft(arguments, blanks); rest != ""; rest = strings.TrimLeft(rest, blanks) {
		start := len(arguments) - len(rest)
		key, length, err := readKey(rest)
		if err != nil {
			err.Start = start
			err.End = start + length
			return Input{}, err
		}
		input.Keys = append(input.Keys, key)
		rest = rest[length:]
	}
	if len(input.Keys) == 0 {
		return Input{}, &Error{End: len(arguments), Message: "(press) needs a key, such as Enter"}
	}
	return input, nil
}

// readKey reads the argument at the start of text, and returns its length too.
func readKey(text string) (Key, int, *Error) {
	word := text
	if end := strings.IndexAny(text, blanks); end >= 0 {
		word = text[:end]
	}
	// A quotation mark with no other after it is a single character.
	if text[0] == '"' && (word != `"` || strings.Contains(text[1:], `"`)) {
		return readQuoted(text)
	}
	held, name := cutModifiers(word)
	key, known := encode(name, held)
	if !known {
		return Key{}, len(word), unknownKey(word)
	}
	return key, len(word), nil
}

// readQuoted reads quoted text, in which \" is a quotation mark and \\ is a backslash.
func readQuoted(text string) (Key, int, *Error) {
	var content strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`):
			i++
			content.WriteByte(text[i])
		case text[i] != '"':
			content.WriteByte(text[i])
		case i+1 < len(text) && !strings.Contains(blanks, text[i+1:i+2]):
			return Key{}, i + 1, &Error{Message: `a space must follow quoted text; write \" for a quotation mark inside it`}
		case content.Len() == 0:
			return Key{}, i + 1, &Error{Message: "the quoted text is empty"}
		default:
			return Key{normal: content.String()}, i + 1, nil
		}
	}
	return Key{}, len(text), &Error{Message: "the quoted text has no closing quotation mark"}
}

func cutModifiers(word string) (modifiers, string) {
	for bit, prefix := range Modifiers {
		if rest, found := strings.CutPrefix(word, prefix); found && rest != "" {
			held, name := cutModifiers(rest)
			return held | 1<<bit, name
		}
	}
	return 0, word
}

func unknownKey(word string) *Error {
	if fix := meant(word); fix != "" {
		return &Error{Message: fmt.Sprintf("unknown key %q; did you mean %q?", word, fix), Fix: fix}
	}
	return &Error{Message: fmt.Sprintf("unknown key %q; put text in double quotes, or use a single character or one of %s, F1 to F12",
		word, strings.Join(Names[:len(Names)-12], ", "))}
}

// otherNames holds what other programs call keys and modifiers, in lower case.
var otherNames = map[string]string{
	"return": "Enter", "ret": "Enter", "cr": "Enter", "escape": "Esc", "del": "Delete", "bs": "Backspace", "pgup": "PageUp", "pgdn": "PageDown",
	"arrowup": "Up", "arrowdown": "Down", "arrowleft": "Left", "arrowright": "Right",
	"c-": "Ctrl-", "control-": "Ctrl-", "a-": "Alt-", "m-": "Alt-", "meta-": "Alt-", "option-": "Alt-", "s-": "Shift-",
}

// meant returns the key that word is a near miss of, or "".
func meant(word string) string {
	if len(word) == 2 && word[0] == '^' {
		return "Ctrl-" + strings.ToLower(word[1:])
	}
	var prefixes strings.Builder
	for range Modifiers {
		end := strings.IndexAny(word[:len(word)-1], "-+")
		if end <= 0 {
			break
		}
		modifier := nearest(word[:end]+"-", Modifiers)
		if modifier == "" {
			break
		}
		prefixes.WriteString(modifier)
		word = word[end+1:]
	}
	if _, known := encode(word, 0); !known {
		word = nearest(word, Names)
	}
	if word == "" {
		return ""
	}
	return prefixes.String() + word
}

func nearest(word string, options []string) string {
	if name, known := otherNames[strings.ToLower(word)]; known {
		word = name
	}
	if name, likely := suggest.Nearest(word, options); likely {
		return name
	}
	return ""
}
