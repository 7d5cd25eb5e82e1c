// Package results keeps a run's results attached to a file's blocks while the
// file is edited: they move with their commands, go when those change, and turn
// stale when something that ran before them does. It knows nothing of LSP.
package results

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/runner/event"
)

// Set is the results of one run of one file.
type Set struct {
	// Running is set until the file's run ends.
	Running bool
	// Whole counts the verdicts on the file as a whole, of which each row may have one.
	Whole [event.Verdicts]int
	// Background is what the file's background jobs printed, ready to show.
	Background string

	file    *parser.File
	rows    int
	entries []Entry // in the order of the lines as they were when the run began
	byBlock map[*parser.Block]*Entry
	noted   map[*Entry]bool // those with notes
	// staleAfter is the line, as the file was, after which results are stale.
	staleAfter int
	// basis stands for all else that the results depend on.
	basis        string
	basisChanged bool
}

// Entry is what a run says of one command or directive.
type Entry struct {
	// Block is nil once an edit has made the entry void.
	Block    *parser.Block
	Verdict  event.Verdict
	Duration time.Duration
	// Judged is set once the entry has a verdict.
	Judged bool
	// Failures counts the rows in which the command failed.
	Failures int
	// Runs has a comparison for each row, if they may be needed again.
	Runs  []*expect.Comparison
	Notes []Note

	ranAt    int
	expected *parser.Case // as it ran
	touched  bool         // lines of its case were edited
}

// New starts the results of a run of file as it is now, with some rows of @each.
func New(file *parser.File, rows int, basis string) *Set {
	s := &Set{Running: true, file: file, rows: max(rows, 1), noted: map[*Entry]bool{}, staleAfter: math.MaxInt, basis: basis}
	for _, b := range file.Blocks(0) {
		if b.Kind == parser.Command || b.Kind == parser.Setting {
			s.entries = append(s.entries, Entry{Block: b, ranAt: file.LineOf(b)})
		}
	}
	s.byBlock = make(map[*parser.Block]*Entry, len(s.entries))
	for i := range s.entries {
		s.byBlock[s.entries[i].Block] = &s.entries[i]
	}
	return s
}

// ranAt returns the entry that stood on a line when the run began, if it still counts.
func (s *Set) ranAt(line int) *Entry {
	i := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].ranAt >= line })
	if i < len(s.entries) && s.entries[i].ranAt == line && s.entries[i].Block != nil {
		return &s.entries[i]
	}
	return nil
}

// Add takes a result, and the note that Explain made of it.
func (s *Set) Add(r *event.Result, note *Note) {
	if r.WholeFile {
		s.Whole[r.Verdict]++
		if note != nil {
			s.AddNote(*note)
		}
		return
	}
	e := s.ranAt(r.Step.Line)
	if e == nil || e.Block.Code() != r.Step.Code {
		return
	}
	// Of several rows, the worst verdict stands.
	if !e.Judged || e.Verdict == event.Passed || r.Verdict == event.Failed {
		e.Verdict = r.Verdict
	}
	if r.Verdict == event.Failed {
		e.Failures++
	}
	e.Judged, e.Duration, e.expected = true, e.Duration+r.Duration, &r.Step.Case
	hasWildcard := func(run parser.Run) bool { return strings.Contains(run.Text, parser.Ellipsis) }
	if c := r.Comparison; c != nil && (!c.OK() || s.rows > 1 || slices.ContainsFunc(c.Case.Expected, hasWildcard)) {
		e.Runs = append(e.Runs, c)
	}
	if note != nil {
		e.Notes, s.noted[e] = append(e.Notes, *note), true
	}
	if e.touched || note != nil {
		s.recheck(e)
	}
}

// AddNote attaches a note to the directive that it is about.
func (s *Set) AddNote(note Note) {
	if e := s.ranAt(note.ranAt); e != nil {
		e.Notes, s.noted[e] = append(e.Notes, note), true
	}
}

// caseOf returns an entry's case as it stands now.
func (s *Set) caseOf(e *Entry) parser.Case { return s.file.Case(s.file.IndexAt(s.Line(e))) }

// Line returns the line on which an entry starts now.
func (s *Set) Line(e *Entry) int { return s.file.LineOf(e.Block) }

// Stale reports whether something that an entry's result depends on has changed.
func (s *Set) Stale(e *Entry) bool { return s.AllStale() || e.ranAt > s.staleAfter }

// AllStale reports whether a directive or a setup file has changed.
func (s *Set) AllStale() bool { return s.basisChanged }

// Of returns the entry of a block, if it has a verdict.
func (s *Set) Of(b *parser.Block) *Entry {
	if e := s.byBlock[b]; e != nil && e.Judged {
		return e
	}
	return nil
}

// Judged returns the entries with a verdict that start in the lines [from, to).
func (s *Set) Judged(from, to int) []*Entry {
	var found []*Entry
	for _, b := range s.file.Blocks(max(s.file.IndexAt(from), 0)) {
		if s.file.LineOf(b) >= to {
			break
		}
		if e := s.Of(b); e != nil && s.Line(e) >= from {
			found = append(found, e)
		}
	}
	return found
}

// RanWithin returns the entries with a verdict that stood in the lines [from, to) when the run began.
func (s *Set) RanWithin(from, to int) []*Entry {
	var found []*Entry
	for i := range s.entries {
		if e := &s.entries[i]; e.Block != nil && e.Judged && e.ranAt >= from && e.ranAt < to {
			found = append(found, e)
		}
	}
	return found
}

// Noted returns the entries that have notes, in order.
func (s *Set) Noted() []*Entry {
	found := make([]*Entry, 0, len(s.noted))
	for e := range s.noted {
		found = append(found, e)
	}
	slices.SortFunc(found, func(a, b *Entry) int { return a.ranAt - b.ranAt })
	return found
}

// Acceptable reports whether an entry is a failure whose output may be taken as the expectation.
func (s *Set) Acceptable(e *Entry) bool {
	return e.Verdict == event.Failed && len(e.Runs) == s.rows && !s.Stale(e)
}

// ID names an entry for as long as its run's results last.
func (e *Entry) ID() int { return e.ranAt }

// ByID returns the entry with an ID, if it still counts.
func (s *Set) ByID(id int) *Entry { return s.ranAt(id) }

// Edits returns the edits that make an entry's expectation, as it stands now, fit its output.
func (s *Set) Edits(e *Entry) ([]parser.Edit, error) {
	now := s.caseOf(e)
	command := &update.Command{Runs: e.Runs, Unfinished: s.rows - len(e.Runs)}
	edits, outcomes := update.Edits(s.file, []*update.Command{command.Against(&now)})
	return edits, outcomes[0].Refusal
}
