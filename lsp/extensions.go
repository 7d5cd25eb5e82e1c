package lsp

import (
	"context"
	"encoding/json"
	"math"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/source"
	"shout/runner/event"
	"shout/runner/report"
)

// The messages beyond standard LSP. docs/editor.md describes them.
const (
	methodTests          = "shout/tests"
	methodResults        = "shout/results"
	methodResultsChanged = "shout/resultsChanged"
	methodEvent          = "shout/event"
)

type testFile struct {
	URI      string        `json:"uri"`
	Sections []testSection `json:"sections"`
}

type testSection struct {
	Name  string `json:"name"`
	Depth int    `json:"depth"`
	Line  int    `json:"line"`
	End   int    `json:"end"`
}

func describeTests(u uri.URI, file *parser.File) testFile {
	t := testFile{URI: string(u), Sections: []testSection{}}
	for _, section := range file.Sections() {
		if section.Commands > 0 {
			t.Sections = append(t.Sections, testSection{report.Visible(section.Name), section.Depth, section.Line, section.End})
		}
	}
	return t
}

// listTests answers shout/tests, for one open document or for the whole workspace.
func (s *server) listTests(ctx context.Context, params *struct{ URI string }) (protocol.LSPAny, error) {
	list := []testFile{}
	if params.URI != "" {
		d, err := s.named(params.URI)
		if err != nil {
			return nil, err
		}
		if s.awaitDecision(ctx, d); d.runnable() {
			list = append(list, describeTests(d.uri, d.File))
		}
		return raw(list), nil
	}
	projects, err := s.projects(ctx)
	files := s.snapshot(nil)
	s.unlocked(ctx, func() {
		for _, p := range projects {
			for _, t := range p.Tests {
				var text source.Text
				if t.Format.Expectations {
					text, _ = files.Read(t.Path) // a run will say what is wrong with it
				}
				list = append(list, describeTests(uri.File(t.Path), t.Format.Parse(text.Body, p.Settings.Dir)))
			}
		}
	})
	return raw(list), err
}

func (s *server) named(written string) (*document, error) {
	u, err := canonical(written)
	if err != nil {
		return nil, err
	}
	return s.current(u)
}

// commandResult is one command's result, as shout/results and shout/event give it.
type commandResult struct {
	Line       int     `json:"line"`
	Verdict    string  `json:"verdict"`
	Duration   float64 `json:"durationMs"`
	Stale      bool    `json:"stale,omitempty"`
	Command    string  `json:"command,omitempty"`
	WholeFile  bool    `json:"wholeFile,omitempty"`
	Message    string  `json:"message,omitempty"`
	MessageAt  *int    `json:"messageLine,omitempty"`
	Expected   *string `json:"expected,omitempty"`
	Actual     *string `json:"actual,omitempty"`
	Acceptable bool    `json:"acceptable,omitempty"`
}

func verdictName(v event.Verdict) string { return strings.ReplaceAll(v.String(), "not run", "notRun") }

func (c *commandResult) explain(note *results.Note, line int) {
	c.Message, c.MessageAt = note.Message(), &line
	if expected, actual, ok := note.Sides(); ok {
		c.Expected, c.Actual = &expected, &actual
	}
}

// listResults answers shout/results. With a line, it gives only that command's or section's, in full.
func (s *server) listResults(_ context.Context, params *struct {
	URI  string
	Line *int
},
) (protocol.LSPAny, error) {
	d, err := s.named(params.URI)
	if err != nil {
		return nil, err
	}
	list := []commandResult{}
	if from, to, ok := d.lines(params.Line); ok && d.results != nil {
		for _, e := range d.results.Judged(from, to) {
			c := commandResult{
				Line: d.results.Line(e), Verdict: verdictName(e.Verdict), Duration: e.Duration.Seconds() * 1000,
				Stale: d.results.Stale(e), Acceptable: d.results.Acceptable(e),
			}
			if to != math.MaxInt && len(e.Notes) > 0 {
				c.Command = report.FirstLine(e.Block.Code(), 200)
				c.explain(&e.Notes[0], c.Line+e.Notes[0].Offset)
			}
			list = append(list, c)
		}
	}
	return raw(list), nil
}

// streamed is the parameters of shout/event.
type streamed struct {
	Stream  json.RawMessage `json:"stream"`
	URI     string          `json:"uri"`
	Kind    string          `json:"kind"`
	Message string          `json:"message,omitempty"`
	Result  *commandResult  `json:"result,omitempty"`
}

func (r *run) uriOf(file *event.File) string {
	if r.only != nil {
		return r.onlyURI
	}
	return string(uri.File(file.Path))
}

func (r *run) stream(file *event.File, e streamed) {
	if r.args.Stream != nil {
		e.Stream, e.URI = r.args.Stream, r.uriOf(file)
		_ = r.s.conn.Notify(r.s.ctx, methodEvent, raw(e))
	}
}

func (r *run) streamResult(result *event.Result, note *results.Note) {
	if r.args.Stream == nil {
		return
	}
	c := &commandResult{Verdict: verdictName(result.Verdict), Duration: result.Duration.Seconds() * 1000, WholeFile: result.WholeFile}
	if result.Step != nil {
		c.Line, c.Command = result.Step.Line, report.FirstLine(result.Step.Code, 200)
	}
	if note != nil {
		c.explain(note, note.RanAt())
	}
	r.stream(result.File, streamed{Kind: "result", Result: c})
}
