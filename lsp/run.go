package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/runs"
	"shout/lsp/store"
	"shout/runner/event"
	"shout/runner/report"
)

// runReply is the answer to a command that runs.
type runReply struct {
	Passed   int       `json:"passed"`
	Updated  int       `json:"updated"`
	Failed   int       `json:"failed"`
	NotRun   int       `json:"notRun"`
	Skipped  int       `json:"skipped"`
	Summary  string    `json:"summary"`
	Failures []failure `json:"failures"`
	// UpdatedLinesByURI are those of the commands that an update mended, as
	// their files ran. UpdatedLines is the same for a run of one file.
	UpdatedLinesByURI map[string][]int `json:"updatedLinesByUri,omitempty"`
	UpdatedLines      []int            `json:"updatedLines,omitempty"`
}

type failure struct {
	URI     string `json:"uri"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func newRunReply(outcome runs.Outcome) runReply {
	counts := outcome.Counts
	reply := runReply{
		Passed:   counts[event.Passed],
		Updated:  counts[event.Updated],
		Failed:   counts[event.Failed],
		NotRun:   counts[event.NotRun],
		Skipped:  counts[event.Skipped],
		Summary:  report.Count(counts),
		Failures: make([]failure, len(outcome.Failures)),
	}
	for i, f := range outcome.Failures {
		reply.Failures[i] = failure{f.File.URI, f.File.ClientLine(f.Line), f.Headline}
	}
	return reply
}

// stopRuns stops every run, and waits for their teardowns.
func (s *server) stopRuns(ctx context.Context) {
	wait := s.runs.Stop()
	s.stepAside(ctx)
	wait()
}

// run is the commands that run. For an update, it then mends what was asked for.
func (s *server) run(ctx context.Context, request runs.Request, stream json.RawMessage, token protocol.ProgressToken) (*runReply, error) {
	run, err := s.runs.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	o := &observer{server: s, runID: run.ID(), stream: stream, progress: s.startProgress(run, token)}
	s.stepAside(ctx)
	outcome, err := run.Execute(o)
	var updatedLines map[string][]int
	if err == nil && request.ForUpdate {
		updatedLines = s.update(ctx, run, o.files, &outcome)
	}
	reply := newRunReply(outcome)
	reply.UpdatedLinesByURI = updatedLines
	if len(o.files) == 1 {
		reply.UpdatedLines = updatedLines[o.files[0].URI]
	}
	o.progress.end(reply.Summary, err)
	if err != nil {
		return nil, err
	}
	return &reply, nil
}

// update mends what a run was asked for, and counts that in its outcome. It returns the mended lines by URI.
func (s *server) update(ctx context.Context, run *runs.Run, files []*runs.File, outcome *runs.Outcome) map[string][]int {
	lines := map[string][]int{}
	for _, f := range files {
		// A newer run has cut the file short, and has its own results.
		if f.Stopped {
			continue
		}
		m := s.mend(ctx, f.ID, s.failuresOf(f.ID, run, f.Selected), updateOutput)
		outcome.Counts[event.Updated] += m.Failures
		outcome.Counts[event.Failed] -= m.Failures
		for _, id := range m.Mended {
			lines[f.URI] = append(lines[f.URI], f.ClientLine(id.Line))
		}
	}
	return lines
}

// failuresOf returns the failures that a run has left in some lines of a document, as it ran.
func (s *server) failuresOf(id store.ID, run *runs.Run, selected store.Lines) []results.ID {
	d := s.store.Peek(id)
	if d == nil {
		return nil
	}
	defer d.Release()
	return idsOf(d.Results.Noted(), func(e *results.Entry) bool {
		return e.ID.Run == run.ID() && e.Verdict.Fails() && selected.Has(e.ID.Line)
	})
}

// unaskedRun is the parameters of shout/runStarted.
type unaskedRun struct {
	Stream  string `json:"stream"`
	Trigger string `json:"trigger"`
}

// executeUnasked executes a run that no request waits for.
func (s *server) executeUnasked(run *runs.Run, trigger string) {
	started := unaskedRun{Stream: fmt.Sprint(trigger, "-", run.ID()), Trigger: trigger}
	o := &observer{server: s, runID: run.ID(), progress: s.startProgress(run, nil)}
	if s.can.events {
		o.stream = json.RawMessage(raw(started.Stream))
	}
	if s.can.results {
		s.notify(methodRunStarted, started)
	}
	outcome, err := run.Execute(o)
	ended := struct {
		unaskedRun
		runReply
		Stopped bool   `json:"stopped"`
		Error   string `json:"error,omitempty"`
	}{unaskedRun: started, runReply: newRunReply(outcome), Stopped: errors.Is(err, context.Canceled)}
	if err != nil && !ended.Stopped {
		ended.Error = visibleLines(err.Error())
	}
	o.progress.end(ended.Summary, err)
	s.publisher.publishAll()
	if s.can.results {
		s.notify(methodRunEnded, ended)
	}
}
