// Package vary works out which parts of a line of output vary. It finds where the
// wildcards of an old line belong in a new one, and makes one line that fits several.
// It knows nothing of how lines are written, or of the lines around them.
package vary

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"shout/expect"
	"shout/parser"
)

// fieldKind says what a field of a line is.
type fieldKind uint8

const (
	space fieldKind = iota
	// sign is one character that is no letter, digit or space, or else a colour code.
	sign
	word
	number
	// identifier is a UUID, or a word with both letters and digits.
	identifier
	duration
	// moment is a date, a time of day or both.
	moment
)

// field is a part of a line that varies as a whole or not at all.
type field struct {
	kind       fieldKind
	start, end int
}

// mayVary reports whether the field is of a kind that often differs from run to run.
func (k fieldKind) mayVary() bool { return k >= number }

// The forms of date that programs print, besides those of the built-in patterns.
const (
	clock      = `\d\d:\d\d(?::\d\d(?:\.\d+)?)?`
	weekday    = `(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|` + parser.WeekdayRegexp + `)`
	month      = `(?:January|February|March|April|June|July|August|September|October|November|December|` + parser.MonthRegexp + `)`
	monthDay   = month + ` +` + parser.DayRegexp
	otherDates = `(?:` + weekday + `,? )?(?:` + monthDay + `,? +\d{4}|` + parser.DayRegexp + `[ /-]` + month + `[ /-]\d{4})(?:[ :]` + clock + `(?: [+-]\d{4})?)?|` +
		`(?:` + weekday + ` )?(?:` + monthDay + `|` + parser.DayRegexp + ` ` + month + `) ` + clock + `|` +
		// Without a weekday, "6 Jan" may be a size and a month, as from ls -l.
		`(?:` + weekday + `,? )?` + monthDay + `|` + weekday + `,? ` + parser.DayRegexp + ` ` + month + `|` +
		`(?:\d{4}[/._]\d\d[/._]\d\d|\d\d?/\d\d?/\d{4}|\d\d/\d\d/\d\d|\d\d[.-]\d\d[.-]\d{4})(?: ` + clock + `)?|` +
		`\d{4}-\d\d-\d\d[T_-]\d\d[-_.]?\d\d[-_.]?\d\dZ?|\d{8}[_-]\d{6}`
)

type form struct {
	kind    fieldKind
	pattern *regexp.Regexp
}

// forms lists the fields that may have several words. The first that matches wins.
var forms = sync.OnceValue(func() []form {
	atStart := func(kind fieldKind, sources ...string) form {
		pattern := regexp.MustCompile(`^(?:` + strings.Join(sources, "|") + `)`)
		pattern.Longest()
		return form{kind, pattern}
	}
	builtin := parser.BuiltinRegexp
	return []form{
		atStart(identifier, builtin("UUID")),
		atStart(moment, builtin("TIMESTAMP"), builtin("DATE"), builtin("TIME")+`(?: ?(?:[AP]M|[ap]m))?`, otherDates),
		atStart(duration, builtin("DURATION")),
		atStart(number, `\d{1,3}(?:,\d{3})+(?:\.\d+)?`),
	}
})

// fieldsOf cuts text into fields.
func fieldsOf(text string) []field {
	var fields []field
	for at := 0; at < len(text); {
		kind, length := firstField(text[at:])
		fields = append(fields, field{kind, at, at + length})
		at += length
	}
	return fields
}

func firstField(text string) (fieldKind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(first):
		return space, len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	case strings.HasPrefix(text, "\x1b["):
		if rest := strings.TrimLeft(text[2:], "0123456789;"); strings.HasPrefix(rest, "m") {
			return sign, len(text) - len(rest) + 1
		}
		return sign, size
	case !expect.IsAlphanumeric(first):
		return sign, size
	}
	length := wordLength(text)
	hasDigit := strings.ContainsFunc(text[:length], unicode.IsDigit)
	if mayStartForm(text[:length], text[length:]) {
		const longest = 64
		for _, f := range forms() {
			if match := f.pattern.FindStringIndex(text[:min(len(text), longest)]); match != nil && match[1] >= length && !isWithinField(text, match[1]) {
				return f.kind, match[1]
			}
		}
	}
	switch {
	case !hasDigit:
		return word, length
	case strings.ContainsFunc(text[:length], unicode.IsLetter):
		return identifier, length
	}
	return number, length
}

// mayStartForm is a quick test that a word, with the rest of its line, may start one of the forms. It halves the time to learn a long output.
func mayStartForm(word, rest string) bool {
	const uuidStart = 8
	if !isDigit(word[0]) {
		return len(word) == uuidStart && strings.HasPrefix(rest, "-") || strings.IndexByte("ADFJMNOSTW", word[0]) >= 0
	}
	next, isSpaced := strings.CutPrefix(rest, " ")
	startsUnitOrMonth := strings.IndexAny(next[:min(len(next), 2)], "nuµμmshJFMASOND") == 0
	return strings.ContainsFunc(word, unicode.IsLetter) || startsUnitOrMonth || rest != "" && !isSpaced || strings.Count(word, ".") > 1
}

// wordLength returns the length of the letters and digits that start text. A dot between two digits is part of them.
func wordLength(text string) int {
	for at, r := range text {
		isPoint := r == '.' && at > 0 && at+1 < len(text) && isDigit(text[at-1]) && isDigit(text[at+1])
		if !isPoint && !expect.IsAlphanumeric(r) || at > 0 && changesScript(text, at) {
			return at
		}
	}
	return len(text)
}

func isWithinField(text string, at int) bool {
	return expect.IsWithinWord(text, at) && !changesScript(text, at)
}

// changesScript reports whether a script that has no letter case, such as Chinese, starts or ends at an offset.
// Those put no space around a number, which would otherwise make a whole sentence look like one id.
func changesScript(text string, at int) bool {
	isCaseless := func(r rune, _ int) bool { return r > unicode.MaxLatin1 && unicode.In(r, unicode.Lo, unicode.Lm) }
	return isCaseless(utf8.DecodeLastRuneInString(text[:at])) != isCaseless(utf8.DecodeRuneInString(text[at:]))
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
