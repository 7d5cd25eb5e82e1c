package parser

import "slices"

// Severity says how much a problem matters. Errors stop a file from running.
type Severity uint8

// The severities, worst first.
const (
	Error Severity = iota
	Warning
	Hint
)

func (s Severity) String() string {
	return [...]string{"error", "warning", "hint"}[s]
}

// Problem is something wrong with a file.
type Problem struct {
	Range    Range
	Severity Severity
	// Code names the kind of problem. Codes are documented and do not change.
	Code    string
	Message string
	// Fix is the likeliest repair, and OtherFix a second one.
	Fix, OtherFix *Fix
	// Related is a second place that explains the problem.
	Related *Location
}

// Location is a range of some file.
type Location struct {
	Path  string
	Range Range
}

// Fix is the obvious repair for a problem.
type Fix struct {
	Title string
	Edits []Edit
	// Create is the path of a file to create, if that is the repair.
	Create string
}

// Replace returns the fix that puts text in place of a range.
func Replace(title string, r Range, text string) *Fix {
	return &Fix{Title: title, Edits: []Edit{{r, text}}}
}

// Shift returns the problem, and its fix, moved down by some lines.
func (p Problem) Shift(lines int) Problem {
	return p.mapRanges(func(r Range) Range { return r.Shift(lines) })
}

func (p Problem) mapRanges(move func(Range) Range) Problem {
	p.Range = move(p.Range)
	p.Fix = p.Fix.mapRanges(move)
	p.OtherFix = p.OtherFix.mapRanges(move)
	return p
}

func (f *Fix) mapRanges(move func(Range) Range) *Fix {
	if f == nil {
		return nil
	}
	moved := *f
	moved.Edits = slices.Clone(f.Edits)
	for i := range moved.Edits {
		moved.Edits[i].Range = move(moved.Edits[i].Range)
	}
	return &moved
}
