package results

import (
	"slices"

	"shout/runner/event"
)

// Add takes a result, and the note that Explain made of it.
func (s *Set) Add(r *event.Result, note *Note) {
	stopped := r.Verdict == event.NotRun && r.Reason == event.Interrupted
	if r.WholeFile {
		s.whole[r.Verdict]++
		s.refused = s.refused || len(r.Problems) > 0
		if stopped {
			s.rowsStopped++
		}
		if note != nil {
			s.AddNote(*note)
		}
		return
	}
	i := s.itemAt(r.Step.Line)
	if i < 0 {
		return
	}
	if s.failedElsewhere(i, r) {
		return
	}
	e := s.entryToChange(i)
	// Of several rows, the worst verdict stands.
	if e.rows == 0 || r.Verdict == event.Failed || !e.Verdict.Fails() && r.Verdict != event.Skipped {
		e.Verdict = r.Verdict
		e.stopped = stopped
	}
	if r.Verdict == event.Failed {
		e.Failures++
	}
	for _, step := range r.SharedFailures {
		e.sharedFailures = append(slices.Clip(e.sharedFailures), s.itemAt(step.Line))
	}
	e.rows++
	e.Duration += r.Duration
	e.expected = &r.Step.Case
	if c := r.Comparison; c != nil && (s.Run.HasVariables || c.HasWildcards()) {
		e.Runs = append(slices.Clip(e.Runs), c)
	}
	if note != nil {
		e.Notes = append(slices.Clip(e.Notes), *note)
	}
	s.put(e)
	if s.edited {
		s.recheck(i)
	}
}

// failedElsewhere reports whether a shared command, which has passed in a run of some
// cases, still has a failure from a case that did not run again.
func (s *Set) failedElsewhere(i int, r *event.Result) bool {
	e := s.shown(i)
	return e != nil && e.ID.Run != s.Run.ID && r.Verdict == event.Passed && s.keptFailures[i] && !s.Stale(e)
}

// AddNote attaches a note to the directive that it is about, or else to the file.
func (s *Set) AddNote(note Note) {
	i := s.itemAt(note.ranAt)
	if i < 0 || s.items[i].kind != directiveItem {
		s.fileNotes = append(slices.Clip(s.fileNotes), note)
		return
	}
	e := s.entryToChange(i)
	e.Notes = append(slices.Clip(e.Notes), note)
	s.put(e)
}

// AddMismatch says what can be done about the failure of the command that ran on a line.
func (s *Set) AddMismatch(line int, mismatch *Mismatch) {
	if i := s.itemAt(line); i >= 0 {
		e := s.entryToChange(i)
		e.Mismatch = mismatch
		s.put(e)
	}
}

// Finish ends the run.
func (s *Set) Finish() {
	s.Running = false
	if s.rowsStopped == 0 {
		return
	}
	// A command has not passed if the run was stopped before one of its rows.
	rows := s.Run.Rows - s.whole[event.Skipped]
	for _, e := range s.entries {
		if e != nil && e.ID.Run == s.Run.ID && e.Verdict == event.Passed && e.rows > 0 && e.rows < rows {
			changed := *e
			changed.Verdict = event.NotRun
			changed.stopped = true
			s.put(&changed)
		}
	}
}

// Keep takes over the results that an earlier set has for the cases that do not run again.
// Both sets must be attached to the same file.
func (s *Set) Keep(earlier *Set) {
	if earlier == nil || s.Run.IsSelected == nil {
		return
	}
	s.keptFailures = map[int]bool{}
	for i, b := range s.blocks {
		if b == nil || s.isSelected(i) {
			continue
		}
		if e := earlier.Of(b); e != nil {
			kept := *e
			kept.item = i
			// A result that is stale stays so, because this set lacks the old text that an undo could bring back.
			// So does a pass from a run in which a row's setup failed, because this set does not keep that failure.
			kept.outdated = earlier.Stale(e) || s.Stale(&kept) || e.Verdict == event.Passed && earlier.hasFailedAsWhole()
			kept.sharedFailures = s.keepSharedFailures(earlier, e)
			s.put(&kept)
		}
	}
}

// keepSharedFailures notes the shared failures of an earlier set's entry, and returns their items in this set.
func (s *Set) keepSharedFailures(earlier *Set, e *Entry) []int {
	items := slices.Clone(e.sharedFailures)
	for n, i := range items {
		if shared := earlier.shown(i); shared != nil && shared.Verdict == event.Failed {
			items[n] = s.itemOf(earlier.Block(shared))
			s.keptFailures[items[n]] = true
		} else {
			items[n] = -1
		}
	}
	return items
}

// isSelected reports whether the run was asked for an item, which is -1 for a block that it does not know.
func (s *Set) isSelected(i int) bool {
	return s.Run.IsSelected == nil || i >= 0 && s.Run.IsSelected(s.items[i].line)
}

// Hide hides results whose expectations an edit is about to change, until it has.
func (s *Set) Hide(ids []ID) {
	for _, e := range s.Find(ids) {
		hidden := *e
		hidden.hidden = true
		s.put(&hidden)
	}
}

// entryToChange returns a copy of what this run has said of an item so far.
func (s *Set) entryToChange(i int) *Entry {
	if e := s.entries[i]; e != nil && e.ID.Run == s.Run.ID {
		return new(*e)
	}
	return &Entry{ID: ID{s.Run.ID, s.items[i].line}, item: i}
}

func (s *Set) put(e *Entry) {
	s.entries[e.item] = e
	at, listed := slices.BinarySearch(s.noted, e.item)
	switch {
	case len(e.Notes) > 0 && !listed:
		s.noted = slices.Insert(s.noted, at, e.item)
	case len(e.Notes) == 0 && listed:
		s.noted = slices.Delete(s.noted, at, at+1)
	}
}
