package expect

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"shout/parser"
	"shout/parser/shellscan"
)

// Spell returns the plainest form that reads back as exactly this line.
func (t *Transcript) Spell(line, code string) string {
	needsEscapes := hasUnwritable(line)
	named := t.findValues(line, code)
	if !needsEscapes && len(named) == 0 && parser.IsPlain(line) && !parser.IsReserved(line) {
		return line
	}
	if !needsEscapes {
		if written := t.write(line, named, false); t.readsBack(written, line) {
			return written
		}
	}
	if written := t.write(line, named, true); len(named) == 0 || t.readsBack(written, line) {
		return written
	}
	return t.write(line, nil, true)
}

// Fit implements Notation.
func (t *Transcript) Fit(line string, place Place) string {
	switch {
	case place.Last && parser.IsBlank(line):
		return t.Spell(line, "")
	case place.AfterOpenCommand && parser.IsContinuation(line), place.Last && place.NoStatus && parser.IsStatus(line):
		return `\` + line
	}
	return line
}

func (t *Transcript) readsBack(written, line string) bool {
	return !strings.HasSuffix(written, parser.RegexpSuffix) && slices.Equal(t.fixedParts(written), []string{line})
}

// hasUnwritable reports whether line has what an editor would mangle or strip.
func hasUnwritable(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	return unicode.IsSpace(last) || !utf8.ValidString(line) ||
		strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
}

// write spells line, with the placeholders that named holds by offset.
func (t *Transcript) write(line string, named map[int]string, escapes bool) string {
	var out strings.Builder
	for at := 0; at < len(line); {
		rest := line[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch name := named[at]; {
		case name != "":
			out.WriteString("$" + name)
			size = len(t.values[name])
		case strings.HasPrefix(rest, parser.Ellipsis):
			out.WriteString(`\` + parser.Ellipsis)
			size = len(parser.Ellipsis)
		case r == '$' && slices.Contains(t.names, rest[1:1+shellscan.NameLength(rest[1:])]):
			out.WriteString(`\$`)
		case !escapes:
			out.WriteString(rest[:size])
		case strings.ContainsRune("\\\t\r\x1b", r):
			out.WriteString(`\` + string(`\tre`[strings.IndexRune("\\\t\r\x1b", r)]))
		case unicode.IsControl(r), r == utf8.RuneError && size == 1, unicode.IsSpace(r) && size == len(rest):
			for _, b := range []byte(rest[:size]) {
				const digits = "0123456789abcdef"
				out.Write([]byte{'\\', 'x', digits[b>>4], digits[b&15]})
			}
		default:
			out.WriteString(rest[:size])
		}
		at += size
	}
	if escapes {
		out.WriteString(parser.EscapeSuffix)
	}
	if parser.IsReserved(out.String()) {
		return `\` + out.String()
	}
	return out.String()
}

// findValues returns, by offset, the names of the variables whose values in line are worth naming.
func (t *Transcript) findValues(line, code string) map[int]string {
	var named map[int]string
	look := func(name, value string, stands func(before, after string) bool) {
		for at := 0; value != ""; at++ {
			n := strings.Index(line[at:], value)
			if n < 0 {
				return
			}
			at += n
			if len(value) > len(t.values[named[at]]) && stands(line[:at], line[at+len(value):]) {
				if named == nil {
					named = map[int]string{}
				}
				named[at] = name
			}
		}
	}
	if strings.IndexByte(line, '/') >= 0 {
		// Of two equal directories, the first wins: one that the command names, if there is any.
		named := slices.DeleteFunc(slices.Clone(t.options.Directories), func(name string) bool { return !strings.Contains(code, name) })
		for _, name := range append(named, t.options.Directories...) {
			if t.values[name] != "/" {
				look(name, t.values[name], isPathPrefix)
			}
		}
	}
	look(t.options.Port, t.values[t.options.Port], func(before, after string) bool {
		return isWholeNumber(before, after) && (strings.Contains(code, t.options.Port) || beforePort().MatchString(lastBytes(before)))
	})
	for _, name := range t.spelled {
		look(name, t.values[name], func(before, after string) bool { return (t.anywhere || !endsInWord(before)) && !startsWithWord(after) })
	}
	return named
}

var (
	beforePort = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([:=]|(^|[^a-z])port[^a-z0-9]{0,4})$`)
	})
	// A path may follow a scheme, a one-letter option or a colour code with no space between.
	beforePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\pL\pN_./~-]|://|(^|\s)-[A-Za-z]|\x1b\[[0-9;]*[mK])$`)
	})
)

func lastBytes(text string) string { return text[max(0, len(text)-32):] }

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsWithWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isWordRune(r)
}

func endsInWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isWordRune(r)
}

func isPathPrefix(before, after string) bool {
	// A dot that ends a sentence is not part of the name.
	longerName := startsWithWord(strings.TrimLeft(after[:min(len(after), 8)], ".")) || after != "" && strings.IndexByte("-+~@", after[0]) >= 0
	return !longerName && beforePath().MatchString(lastBytes(before))
}

func isWholeNumber(before, after string) bool {
	isDigit := func(text string, i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	decimal := strings.HasPrefix(after, ".") && isDigit(after, 1) || strings.HasSuffix(before, ".") && isDigit(before, len(before)-2)
	return !decimal && !isDigit(before, len(before)-1) && !startsWithWord(after)
}
