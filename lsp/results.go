package lsp

import (
	"context"
	"iter"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/report"
)

// maxCommandWidth is how much of a command's first line a result shows.
const maxCommandWidth = 200

// resultID is a results.ID on the wire.
type resultID [2]int

func newResultID(id results.ID) *resultID { return &resultID{id.Run, id.Line} }

func (id *resultID) id() results.ID { return results.ID{Run: id[0], Line: id[1]} }

// commandResult is one command's result, as shout/results, shout/failures and shout/event give it.
type commandResult struct {
	URI            string    `json:"uri,omitempty"`
	Line           int       `json:"line"`
	Verdict        string    `json:"verdict"`
	Duration       float64   `json:"durationMs"`
	Stale          bool      `json:"stale,omitempty"`
	Command        string    `json:"command,omitempty"`
	WholeFile      bool      `json:"wholeFile,omitempty"`
	Message        string    `json:"message,omitempty"`
	MessageAt      *int      `json:"messageLine,omitempty"`
	Expected       *string   `json:"expected,omitempty"`
	Actual         *string   `json:"actual,omitempty"`
	Acceptable     bool      `json:"acceptable,omitempty"`
	Wildcard       bool      `json:"wildcard,omitempty"`
	ID             *resultID `json:"id,omitempty"`
	SharedFailures []int     `json:"sharedFailures,omitempty"`
}

func verdictName(v event.Verdict) string { return strings.ReplaceAll(v.String(), "not run", "notRun") }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (c *commandResult) explain(note *results.Note, clientLine int, mismatch *results.Mismatch) {
	c.Message = note.Message()
	c.MessageAt = &clientLine
	if expected, actual, ok := note.Sides(mismatch); ok {
		c.Expected, c.Actual = &expected, &actual
	}
}

// describeResult returns an entry's result, and inFull adds the fields that explain a failure.
func describeResult(d *store.Snapshot, e *results.Entry, inFull bool) commandResult {
	set := d.Results
	c := commandResult{
		Line:       d.Mapper.ClientLine(set.Line(e)),
		Verdict:    verdictName(e.Verdict),
		Duration:   milliseconds(e.Duration),
		Stale:      set.Stale(e),
		Acceptable: set.Acceptable(e),
		Wildcard:   set.CanWildcard(e),
	}
	if e.Verdict == event.Failed {
		c.ID = newResultID(e.ID)
	}
	if inFull && len(e.Notes) > 0 {
		c.Command = report.FirstLine(set.Block(e).Code(), maxCommandWidth)
		c.explain(&e.Notes[0], d.Mapper.ClientLine(set.Line(e)+e.Notes[0].Offset), e.Mismatch)
	}
	return c
}

// listResults answers shout/results. With a line, it gives only that command's or section's, in full.
func (s *server) listResults(ctx context.Context, params *documentParams) (protocol.LSPAny, error) {
	id, err := parseID(params.URI)
	if err != nil {
		return nil, err
	}
	list := []commandResult{}
	d := s.snapshot(id)
	if d == nil {
		return raw(list), nil
	}
	defer d.Release()
	s.stepAside(ctx)
	if from, to, ok := targetLines(d, params.Line); ok {
		for _, e := range d.Results.Judged(from, to) {
			list = append(list, describeResult(d, e, params.Line != nil))
		}
	}
	return raw(list), nil
}

// eachWithResults yields the documents that have results, open or not, in order.
func (s *server) eachWithResults(ctx context.Context) iter.Seq[*store.Snapshot] {
	return func(yield func(*store.Snapshot) bool) {
		s.stepAside(ctx)
		for _, id := range s.store.WithResults() {
			d := s.snapshot(id)
			if d == nil {
				continue
			}
			more := d.Results == nil || yield(d)
			d.Release()
			if !more || ctx.Err() != nil {
				return
			}
		}
	}
}

// listFailures answers shout/failures.
func (s *server) listFailures(ctx context.Context, _ *struct{}) (protocol.LSPAny, error) {
	return raw(s.failures(ctx)), ctx.Err()
}

func (s *server) failures(ctx context.Context) []commandResult {
	list := []commandResult{}
	for d := range s.eachWithResults(ctx) {
		for _, c := range documentFailures(d) {
			c.URI = d.URI
			list = append(list, c)
		}
	}
	return list
}

func documentFailures(d *store.Snapshot) []commandResult {
	var list []commandResult
	addForFile := func(note *results.Note, line int) {
		if note.Code == results.CodeFailed {
			c := commandResult{Line: d.Mapper.ClientLine(line), Verdict: verdictName(event.Failed), WholeFile: true, Stale: d.Results.AllStale()}
			c.explain(note, c.Line, nil)
			list = append(list, c)
		}
	}
	if errors := plan.Errors(problems(d)); len(errors) > 0 && d.Results.Refused() {
		addForFile(&results.Note{Code: results.CodeFailed, Headline: report.Visible(errors[0].Message)}, errors[0].Range.Start.Line)
	}
	for _, note := range d.Results.FileNotes() {
		addForFile(&note, fileNoteLine(d, &note))
	}
	for _, e := range d.Results.Noted() {
		if e.Verdict.Fails() {
			list = append(list, describeResult(d, e, true))
		} else {
			addForFile(&e.Notes[0], d.Results.Line(e))
		}
	}
	return list
}

// fileState is one element of the answer to shout/status.
type fileState struct {
	URI      string         `json:"uri"`
	State    results.State  `json:"state"`
	Summary  string         `json:"summary"`
	Sections []sectionState `json:"sections"`
}

type sectionState struct {
	Line  int           `json:"line"`
	State results.State `json:"state"`
}

func describeState(d *store.Snapshot) fileState {
	tally := d.Results.Tally()
	state := fileState{URI: d.URI, State: tally.State, Summary: summary(tally), Sections: []sectionState{}}
	for _, section := range d.Checker.File.Sections() {
		if section.Commands > 0 {
			within := d.Results.TallyWithin(section.Line, section.End)
			state.Sections = append(state.Sections, sectionState{d.Mapper.ClientLine(section.Line), within.State})
		}
	}
	return state
}

// listStates answers shout/status, for one document or for all that have results.
func (s *server) listStates(ctx context.Context, params *documentParams) (protocol.LSPAny, error) {
	list := []fileState{}
	if params.URI == "" {
		for d := range s.eachWithResults(ctx) {
			list = append(list, describeState(d))
		}
		return raw(list), ctx.Err()
	}
	id, err := parseID(params.URI)
	if err != nil {
		return nil, err
	}
	d := s.snapshot(id)
	if d == nil {
		return raw([]fileState{{URI: params.URI, State: results.None, Sections: []sectionState{}}}), nil
	}
	defer d.Release()
	s.stepAside(ctx)
	return raw([]fileState{describeState(d)}), nil
}
