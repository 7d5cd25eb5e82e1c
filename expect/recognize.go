package expect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shout/parser/lazy"
)

// Recognize implements Notation. Of the values and patterns that overlap, the leftmost
// wins, then the longest, then a value, a capture and a pattern in that order.
func (t *Transcript) Recognize(line, code string, kept []Span) []Segment {
	r := recognizer{notation: t, line: line, code: code}
	// A variable that keeps its place captures there, even if some text before it would do.
	kept = slices.Clone(kept)
	for i := range kept {
		kept[i] = r.capture(kept[i])
	}
	at := 0
	for _, span := range kept {
		r.search(at, span.Start)
		r.spans = append(r.spans, span)
		at = span.End
	}
	r.search(at, len(line))
	return cutAround(line, r.spans)
}

// recognizer finds the parts of one line of output that have a name.
type recognizer struct {
	notation   *Transcript
	line, code string
	spans      []Span
}

// capture gives the variable of a span its value. If that has another already, it returns the span as literal text.
func (r *recognizer) capture(span Span) Span {
	if span.Segment.Kind == Capture {
		text := r.line[span.Start:span.End]
		if earlier := r.notation.resolve(span.Segment.Name); earlier.Kind == Variable && earlier.Text != text {
			span.Segment = Segment{}
		} else {
			r.notation = r.notation.with(map[string]string{span.Segment.Name: text})
		}
	}
	return span
}

// search adds the spans that lie within [from, to).
func (r *recognizer) search(from, to int) {
	values := r.findValues(from, to)
	// next holds the next match of each capture and pattern. One with no match left is dropped.
	var next []Span
	for _, v := range r.notation.vars {
		if segment := r.notation.resolve(v.Name); segment.Kind == Capture {
			next = append(next, Span{Segment: segment, Start: -1})
		}
	}
	for _, pattern := range r.notation.patterns {
		next = append(next, Span{Segment: pattern, Start: -1})
	}
	for {
		for len(values) > 0 && values[0].Start < from {
			values = values[1:]
		}
		for i := range next {
			if next[i].Start < from {
				next[i].Start, next[i].End = r.findMatch(next[i].Segment.declared, from, to, values)
			}
			for r.isPassedOver(next[i]) {
				next[i].Start, next[i].End = r.findMatch(next[i].Segment.declared, next[i].End, to, values)
			}
		}
		next = slices.DeleteFunc(next, func(span Span) bool { return span.Start < 0 })
		candidates := slices.Concat(values[:min(len(values), 1)], next)
		if len(candidates) == 0 {
			return
		}
		best := slices.MinFunc(candidates, leftmostLongest)
		r.spans = append(r.spans, r.capture(best))
		from = best.End
		if best.Segment.Kind == Capture {
			// The variable has a value from here on.
			r.search(from, to)
			return
		}
	}
}

func (r *recognizer) isPassedOver(span Span) bool {
	return span.Start >= 0 && slices.Contains(r.notation.passedOver, Value{Name: span.Segment.Name, Text: r.line[span.Start:span.End]})
}

func leftmostLongest(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }

// findMatch returns the first match within [from, to) that cuts no run of letters and digits, and none of the values. start is -1 if there is none.
func (r *recognizer) findMatch(declared *declaredRegexp, from, to int, values []Span) (start, end int) {
	canCut := func(at int) bool {
		after, _ := slices.BinarySearchFunc(values, at, func(value Span, at int) int { return value.Start - at })
		return !IsWithinWord(r.line, at) && (after == 0 || values[after-1].End <= at)
	}
	for from < to {
		match := declared.anywhere().FindStringIndex(r.line[from:to])
		if match == nil {
			break
		}
		start = from + match[0]
		if canCut(start) {
			// Only so many shorter matches are tried, to keep the time linear.
			for end, tries := from+match[1], 16; end > start && tries > 0; end-- {
				if !canCut(end) {
					continue
				}
				if end == from+match[1] || declared.matches(r.line[start:end]) {
					return start, end
				}
				tries--
			}
		}
		from = start + 1
		for from < to && !canCut(from) {
			from++
		}
	}
	return -1, -1
}

// findValues returns the values within [from, to) that are worth naming, in order and without overlaps.
func (r *recognizer) findValues(from, to int) []Span {
	t := r.notation
	var found []Span
	lookFor := func(segment Segment, stands func(before, after string) bool) {
		for at := from; strings.TrimSpace(segment.Text) != ""; at++ {
			n := strings.Index(r.line[at:to], segment.Text)
			if n < 0 {
				return
			}
			at += n
			if end := at + len(segment.Text); stands(r.line[:at], r.line[end:]) {
				found = append(found, Span{segment, at, end})
			}
		}
	}
	look := func(name string, stands func(before, after string) bool) { lookFor(t.resolve(name), stands) }
	anywhere := func(string, string) bool { return true }
	if strings.IndexByte(r.line[from:to], '/') >= 0 {
		// Of two equal directories, the first wins: one that the command names, if there is any.
		mentioned := slices.DeleteFunc(slices.Clone(t.options.Directories), func(name string) bool { return !strings.Contains(r.code, name) })
		for _, name := range append(mentioned, t.options.Directories...) {
			switch {
			case t.options.Values[name] == "/":
			case name == t.options.Directories[0]:
				// The test's own directory has a random name, which is never there by chance.
				look(name, anywhere)
			default:
				look(name, isPathPrefix)
			}
		}
	}
	if port := t.options.Port; port != "" {
		look(port, func(before, after string) bool {
			return isWholeNumber(before, after) && (strings.Contains(r.code, port) || beforePort().MatchString(lastBytes(before)))
		})
	}
	for _, v := range t.vars {
		look(v.Name, isWholeWord)
	}
	for _, name := range t.options.RowNames {
		switch t.rowNaming {
		case asWords:
			look(name, isWholeWord)
		case withinWords:
			look(name, func(_, after string) bool { return !startsWithWord(after) })
		default:
		}
	}
	lookFor(Segment{Kind: Wildcard, Text: t.options.TempDir}, anywhere)
	return withoutOverlaps(slices.DeleteFunc(found, r.isPassedOver))
}

func withoutOverlaps(spans []Span) []Span {
	slices.SortStableFunc(spans, leftmostLongest)
	kept := spans[:0]
	for _, span := range spans {
		if len(kept) == 0 || kept[len(kept)-1].End <= span.Start {
			kept = append(kept, span)
		}
	}
	return kept
}

var (
	beforePort = lazy.Regexp(`(?i)([:=]|(^|[^a-z])port[^a-z0-9]{0,4})$`)
	// A path may follow a scheme, a one-letter option or a colour code with no space between.
	beforePath = lazy.Regexp(`(^|[^\pL\pN_./~-]|://|(^|\s)-[A-Za-z]|\x1b\[[0-9;]*[mK])$`)
	colourCode = lazy.Regexp(`\x1b\[[0-9;]*[mK]$`)
)

func lastBytes(text string) string { return text[max(0, len(text)-32):] }

// IsAlphanumeric reports whether a character is a letter or a digit.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsWithinWord reports whether an offset is inside a character, a run of letters and digits, or a colour code.
func IsWithinWord(line string, at int) bool {
	if at < len(line) && !utf8.RuneStart(line[at]) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(line[:at])
	after, _ := utf8.DecodeRuneInString(line[at:])
	return IsAlphanumeric(before) && IsAlphanumeric(after) && !endsInColourCode(line[:at]) || isWithinColourCode(line[:at])
}

func endsInColourCode(text string) bool {
	text = lastBytes(text)
	return strings.IndexByte(text, '\x1b') >= 0 && colourCode().MatchString(text)
}

func isWithinColourCode(before string) bool {
	before = lastBytes(before)
	return strings.IndexByte(before, '\x1b') >= 0 && endsInColourCode(before+"m")
}

func startsWithWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r == '_' || IsAlphanumeric(r)
}

func isWholeWord(before, after string) bool {
	r, _ := utf8.DecodeLastRuneInString(before)
	endsInWord := (r == '_' || IsAlphanumeric(r)) && !endsInColourCode(before)
	return !endsInWord && !isWithinColourCode(before) && !startsWithWord(after)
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
