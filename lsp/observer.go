package lsp

import (
	"encoding/json"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/runs"
	"shout/parser"
	"shout/runner/event"
	"shout/runner/report"
)

// observer passes what happens in a run on to the client.
type observer struct {
	server   *server
	runID    int
	progress *progress
	// stream is what each shout/event carries back. It is nil if the client wants none.
	stream json.RawMessage
	// files are those that have started.
	files []*runs.File
}

// runEvent is the parameters of shout/event.
type runEvent struct {
	Stream  json.RawMessage `json:"stream"`
	URI     string          `json:"uri"`
	Kind    string          `json:"kind"`
	Message string          `json:"message,omitempty"`
	Stopped bool            `json:"stopped,omitempty"`
	Result  *commandResult  `json:"result,omitempty"`
}

func (o *observer) send(f *runs.File, e runEvent) {
	if o.stream != nil {
		e.Stream = o.stream
		e.URI = f.URI
		o.server.notify(methodEvent, e)
	}
}

func (o *observer) Progress(activity string, finished, files int) {
	o.progress.report(activity, finished, files)
}

func (o *observer) FileStarted(f *runs.File) {
	o.files = append(o.files, f)
	o.send(f, runEvent{Kind: "start"})
}

func (o *observer) Result(f *runs.File, result *event.Result, note *results.Note) {
	if o.stream == nil {
		return
	}
	c := &commandResult{Verdict: verdictName(result.Verdict), Duration: milliseconds(result.Duration), WholeFile: result.WholeFile}
	if result.Step != nil {
		c.Line = f.ClientLine(result.Step.Line)
		c.Command = report.FirstLine(result.Step.Code, maxCommandWidth)
	}
	if result.Verdict == event.Failed && !result.WholeFile {
		c.ID = newResultID(results.ID{Run: o.runID, Line: result.Step.Line})
	}
	for _, step := range result.SharedFailures {
		c.SharedFailures = append(c.SharedFailures, f.ClientLine(step.Line))
	}
	if note != nil {
		c.explain(note, f.ClientLine(note.RanAt()), nil)
	}
	o.send(f, runEvent{Kind: "result", Result: c})
}

func (o *observer) Mismatch(f *runs.File, line int, mismatch *results.Mismatch) {
	o.send(f, runEvent{Kind: "mismatch", Result: &commandResult{
		Line:       f.ClientLine(line),
		Verdict:    verdictName(event.Failed),
		ID:         newResultID(results.ID{Run: o.runID, Line: line}),
		Acceptable: mismatch.Refusal == nil,
		Wildcard:   mismatch.Wildcarded != nil,
	}})
}

func (o *observer) Output(f *runs.File, text string) {
	o.send(f, runEvent{Kind: "output", Message: text})
}

func (o *observer) FileEnded(f *runs.File) {
	o.send(f, runEvent{Kind: "end", Stopped: f.Stopped})
}

func (o *observer) Notice(severity parser.Severity, message string) {
	kinds := [...]protocol.MessageType{
		parser.Error:   protocol.MessageTypeError,
		parser.Warning: protocol.MessageTypeWarning,
		parser.Hint:    protocol.MessageTypeInfo,
	}
	o.server.tell(kinds[severity], message)
}
