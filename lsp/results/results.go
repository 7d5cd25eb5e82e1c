// Package results keeps the results of a file's runs attached to its text while that is edited.
//
// A result moves with its command. It is hidden while the command or its expectation differs
// from what ran, and stale while something that ran before it does, so undoing an edit brings
// it back. The package knows nothing of LSP, of files on disk or of whether an editor has the file open.
package results

import (
	"maps"
	"slices"
	"sort"
	"time"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/runner/event"
)

// Basis stands for everything outside a file's commands that its results depend on.
type Basis struct {
	// Header covers the directives, the setup files and the settings.
	Header string
	// Fixtures covers what @copy copies.
	Fixtures string
}

// Run describes one run of one file.
type Run struct {
	// ID is greater for a later run.
	ID    int
	Basis Basis
	// Rows counts the rows of @each, and is 1 without any.
	Rows int
	// Isolated is set if each innermost section runs by itself.
	Isolated bool
	// HasVariables is set if the file has a @var, and ForUpdate if the run captured those as an update would.
	HasVariables, ForUpdate bool
	// Notations are those that the file has switched on.
	Notations parser.Notations
	// IsSelected says whether the command on a line was asked for. It is nil unless only some cases run.
	IsSelected func(line int) bool
}

// Set is the results of one file.
type Set struct {
	Run Run
	// Running is set until the file's run ends.
	Running bool
	// Background is what the file's background jobs printed, ready to show.
	Background string

	// items are the blocks that matter, as they ran. They never change.
	items []item
	// blocks and entries hold, for each item, the block that now stands for it and its result. Either may be nil.
	blocks  []*parser.Block
	entries []*Entry
	// noted lists, in order, the items whose entries have notes.
	noted []int
	// attached finds the item of a block that the file had when the set was attached, and never
	// changes. moved finds that of a later block. Only moved has to be copied for a clone.
	attached, moved map[*parser.Block]int
	// keptFailures holds the shared commands that failed in cases which do not run again. It never changes after Keep.
	keptFailures map[int]bool
	// hasMarks is set if the file had a mark when it ran.
	hasMarks bool
	// ranSize is the length of the text that ran.
	ranSize int

	file  *parser.File
	basis Basis
	// gaps are where the file differs from what ran, in order, and stale the items that those make stale.
	gaps  []gap
	stale []span
	// diverging lists, in order, the items whose expectations would now steer the run another way. It is replaced, never changed.
	diverging []int
	// edited is set once the file may differ from what ran.
	edited bool
	// hasErrors is set while something would keep the file from running.
	hasErrors bool

	// whole counts the verdicts on the file as a whole, of which each row may have one.
	whole [event.Verdicts]int
	// fileNotes are about no block.
	fileNotes []Note
	// refused is set if errors kept the file from running.
	refused bool
	// rowsStopped counts the verdicts in whole that only say that the run was stopped.
	rowsStopped int
}

// ID names a result for as long as it lasts, however its lines move.
type ID struct {
	Run int
	// Line is the command's, as the file ran.
	Line int
}

// Entry is what a run says of one command or directive. It never changes; the set replaces it.
type Entry struct {
	ID       ID
	Verdict  event.Verdict
	Duration time.Duration
	// Failures counts the rows in which the command failed.
	Failures int
	// Runs has the command's comparisons, if something in its expectation may have matched more than itself, or could capture.
	Runs  []*expect.Comparison
	Notes []Note
	// Mismatch is set on a failure once all its rows have run.
	Mismatch *Mismatch

	item int
	// rows counts the verdicts that went into the entry. A directive has none.
	rows     int
	expected *parser.Case
	// stopped is set if the verdict only says that the run was stopped.
	stopped bool
	// hidden is set while the expectation differs from the one that ran.
	hidden bool
	// outdated is set on a result of an earlier run that was stale when the latest began.
	outdated bool
	// sharedFailures are the items of the shared commands that failed in this command's case. One that has gone is -1.
	sharedFailures []int
}

// Mismatch is what can be done about a failure.
type Mismatch struct {
	Command *update.Command
	// Refusal is why the output cannot be accepted, or nil.
	Refusal error
	// Wildcarded is the command to update for "Wildcard what differs", or nil if that is not offered.
	Wildcarded *update.Command
}

// NewMismatch works out what can be done about a failure. That may take a while, so it is best called with no lock held.
func NewMismatch(command *update.Command) *Mismatch {
	m := &Mismatch{Command: command, Refusal: command.Refusal()}
	if wildcarded := command.AsWildcard(); wildcarded.Refusal() == nil {
		m.Wildcarded = wildcarded
	}
	return m
}

// New starts the results of a run of a file. The set must be attached before it is used.
func New(ran *parser.File, run Run) *Set {
	s := &Set{Run: run, Running: true, basis: run.Basis, ranSize: ran.Size()}
	s.readItems(ran)
	s.blocks = make([]*parser.Block, len(s.items))
	s.entries = make([]*Entry, len(s.items))
	return s
}

// Clone returns a copy for a clone of the set's file. It returns nil for nil.
func (s *Set) Clone(file *parser.File) *Set {
	if s == nil {
		return nil
	}
	clone := *s
	clone.file = file
	clone.blocks = slices.Clone(s.blocks)
	clone.entries = slices.Clone(s.entries)
	clone.noted = slices.Clone(s.noted)
	clone.moved = maps.Clone(s.moved)
	clone.gaps = slices.Clone(s.gaps)
	return &clone
}

// itemAt returns the item that stood on a line when the run began, or -1.
func (s *Set) itemAt(line int) int {
	i := sort.Search(len(s.items), func(i int) bool { return s.items[i].line >= line })
	if i == len(s.items) || s.items[i].line != line {
		return -1
	}
	return i
}

// itemOf returns the item that a block of the file stands for, or -1.
func (s *Set) itemOf(b *parser.Block) int {
	if i, ok := s.moved[b]; ok {
		return i
	}
	if i, ok := s.attached[b]; ok && s.blocks[i] == b {
		return i
	}
	return -1
}

// shown returns an item's entry, unless there is none or an edit hides it.
func (s *Set) shown(i int) *Entry {
	if i < 0 || s.blocks[i] == nil || s.entries[i] == nil || s.entries[i].hidden {
		return nil
	}
	return s.entries[i]
}

// Block returns the block that an entry is about.
func (s *Set) Block(e *Entry) *parser.Block { return s.blocks[e.item] }

// Line returns the line on which an entry starts now.
func (s *Set) Line(e *Entry) int { return s.file.LineOf(s.Block(e)) }

// Case returns an entry's case as it stands now.
func (s *Set) Case(e *Entry) parser.Case { return s.file.Case(s.file.IndexAt(s.Line(e))) }

// Of returns the entry of a block, if it has a verdict.
func (s *Set) Of(b *parser.Block) *Entry {
	if e := s.shown(s.itemOf(b)); e != nil && e.rows > 0 {
		return e
	}
	return nil
}

// Judged returns the entries with a verdict that start in the lines [from, to). A nil set has none.
func (s *Set) Judged(from, to int) []*Entry {
	if s == nil {
		return nil
	}
	var found []*Entry
	for b := range commandsWithin(s.file, from, to) {
		if e := s.Of(b); e != nil {
			found = append(found, e)
		}
	}
	return found
}

// Noted returns the entries that have notes, in order. A nil set has none.
func (s *Set) Noted() []*Entry {
	if s == nil {
		return nil
	}
	found := make([]*Entry, 0, len(s.noted))
	for _, i := range s.noted {
		if e := s.shown(i); e != nil {
			found = append(found, e)
		}
	}
	return found
}

// FileNotes returns the notes that are about no line of the file. A nil set has none.
func (s *Set) FileNotes() []Note {
	if s == nil {
		return nil
	}
	return s.fileNotes
}

// HasFindings reports whether the run left anything to show in the file. A nil set has nothing.
func (s *Set) HasFindings() bool {
	return s != nil && (s.refused || len(s.fileNotes)+len(s.Noted()) > 0)
}

// Refused reports whether errors kept the file from running.
func (s *Set) Refused() bool { return s.refused }

// Find returns the entries with notes that have one of the IDs, in order.
func (s *Set) Find(ids []ID) []*Entry {
	wanted := make(map[ID]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return slices.DeleteFunc(s.Noted(), func(e *Entry) bool { return !wanted[e.ID] })
}

// Acceptable reports whether an entry is a failure whose output may be taken as the expectation.
func (s *Set) Acceptable(e *Entry) bool {
	return e.Mismatch != nil && e.Mismatch.Refusal == nil && !s.Stale(e)
}

// CanWildcard reports whether "Wildcard what differs" is offered for an entry.
func (s *Set) CanWildcard(e *Entry) bool {
	return e.Mismatch != nil && e.Mismatch.Wildcarded != nil && !s.Stale(e)
}
