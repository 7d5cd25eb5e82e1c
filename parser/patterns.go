package parser

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"

	"shout/parser/shellscan"
	"shout/parser/suggest"
)

// BuiltinPattern is a pattern that @pattern knows by its name.
type BuiltinPattern struct {
	Name string
	// Doc is Markdown, and Example is text that the pattern matches.
	Doc, Example string
	Regexp       string
}

// The parts of dates and times, as regular expressions.
const (
	WeekdayRegexp = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)`
	MonthRegexp   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	DayRegexp     = `(?:0?[1-9]|[12]\d|3[01])`

	date     = `\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])`
	hour     = `(?:[01]\d|2[0-3])`
	seconds  = `(?:[0-5]\d|60)(?:[.,]\d+)?`
	clock    = hour + `:[0-5]\d(?::` + seconds + `)?`
	offset   = `[+-]` + hour + `(?::?[0-5]\d)?`
	zone     = `(?:UTC?|[A-Z]{1,4}T|MSK|WIB|WITA|ChST|` + offset + `)`
	iso8601  = date + `(?:T` + clock + `(?:Z|` + offset + `)?| ` + clock + `(?:Z|` + offset + `| [+-]\d{4}| UTC| GMT)?)|\d{8}T\d{6}(?:Z|` + offset + `)?`
	rfc1123  = WeekdayRegexp + `, ` + DayRegexp + ` ` + MonthRegexp + ` \d{4} ` + clock + ` ` + zone
	dateTime = clock + `(?: [AP]M)?`
	// date(1) orders its fields by the locale. asctime and git have no zone before the year.
	dateOutput = WeekdayRegexp + ` +(?:` + MonthRegexp + ` +` + DayRegexp + `|` + DayRegexp + ` ` + MonthRegexp + `) (?:` +
		dateTime + ` (?:` + zone + ` \d{4}|\d{4}(?: [+-]\d{4})?)|\d{4} ` + dateTime + ` ` + zone + `)`
	decimal = `\d+(?:\.\d+)?`
	unit    = `(?:ns|us|µs|μs|ms|s|m|h)`
	// After a space, "m" and "h" are likelier to be something else.
	spacedUnit = `(?:ns|us|µs|μs|ms|s|secs?|(?:nano|micro|milli)?seconds?|mins?|minutes?|hours?)`
)

// BuiltinPatterns lists the built-in patterns.
var BuiltinPatterns = []BuiltinPattern{
	{
		Name: "UUID", Doc: "A UUID, in either letter case.", Example: "123e4567-e89b-12d3-a456-426614174000",
		Regexp: `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`,
	},
	{
		Name: "TIMESTAMP", Doc: "A date with a time: ISO 8601, RFC 1123, or as `date` prints it.", Example: "2024-01-31T09:30:00Z",
		Regexp: iso8601 + `|` + rfc1123 + `|` + dateOutput,
	},
	{Name: "DATE", Doc: "A date, as year-month-day.", Example: "2024-01-31", Regexp: date},
	{
		Name: "TIME", Doc: "A time of day. The seconds and their fraction may be absent.", Example: "09:30:00",
		Regexp: `(?:[01]?\d|2[0-3]):[0-5]\d(?::` + seconds + `)?`,
	},
	{
		Name: "DURATION", Doc: "A length of time, such as `3ms`, `1.2 s` or `1m30s`.", Example: "1m30s",
		Regexp: `(?:` + decimal + unit + `)+|` + decimal + ` ?` + spacedUnit,
	},
	{Name: "HASH", Doc: "Seven or more hex digits.", Example: "9fceb02", Regexp: `[0-9a-fA-F]{7,}`},
}

// BuiltinRegexp returns the regular expression of a built-in pattern, or "".
func BuiltinRegexp(name string) string {
	i := slices.IndexFunc(BuiltinPatterns, func(p BuiltinPattern) bool { return p.Name == name })
	if i < 0 {
		return ""
	}
	return BuiltinPatterns[i].Regexp
}

// CheckPattern returns what is wrong with "@pattern name regexp". Without a regexp, the name must be built in.
func CheckPattern(name, regexp string) error {
	if err := checkVar(name, regexp); err != nil || regexp != "" || BuiltinRegexp(name) != "" {
		return err
	}
	names := make([]string, len(BuiltinPatterns))
	for i, pattern := range BuiltinPatterns {
		names[i] = pattern.Name
	}
	return fmt.Errorf("%.40s needs a regular expression, since it is not a built-in pattern%s", name, suggest.OneOf(name, names))
}

// checkVar returns what is wrong with "@var name regexp". The regexp may be empty.
func checkVar(name, regexp string) error {
	switch {
	case name == "":
		return errors.New("a name is missing")
	case !shellscan.IsName(name):
		return fmt.Errorf(`%.40q is not a name of letters, digits and "_"`, name)
	case regexp == "":
		return nil
	}
	tree, err := syntax.Parse(regexp, syntax.Perl)
	if err != nil {
		return errors.New("bad regular expression: " + describe(err))
	}
	if mayBeEmpty(tree) {
		return errors.New("the regular expression matches the empty text, so it would pass where nothing was printed")
	}
	return nil
}

// mayBeEmpty reports whether a regular expression can match without taking a character.
func mayBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpNoMatch, syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return tree.Min == 0 || mayBeEmpty(tree.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	default:
		return true
	}
}
