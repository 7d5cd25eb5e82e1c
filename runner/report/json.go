package report

import (
	"encoding/json"
	"strings"
	"time"

	"shout/parser"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/event"
)

// maxJSONOutput is the most bytes of a command's output that an event carries.
const maxJSONOutput = 64 << 10

// jsonLines is one event a line, as things happen. docs/reports.md is its contract.
type jsonLines struct {
	dir     string
	encoder *json.Encoder
}

type jsonEvent struct {
	Event string `json:"event"`
	File  string `json:"file,omitempty"`
	Row   string `json:"row,omitempty"`

	SetupFile string  `json:"setup_file,omitempty"`
	Line      int     `json:"line,omitempty"`
	Section   string  `json:"section,omitempty"`
	Command   *string `json:"command,omitempty"`

	Verdict        string        `json:"verdict,omitempty"`
	WholeFile      bool          `json:"whole_file,omitempty"`
	Status         *int          `json:"status,omitempty"`
	ExpectedStatus string        `json:"expected_status,omitempty"`
	Message        string        `json:"message,omitempty"`
	Detail         string        `json:"detail,omitempty"`
	Runs           int           `json:"runs,omitempty"`
	Failures       int           `json:"failures,omitempty"`
	Case           string        `json:"case,omitempty"`
	Notes          []string      `json:"notes,omitempty"`
	Problems       []jsonProblem `json:"problems,omitempty"`
	Output         string        `json:"output,omitempty"`
	OutputCut      int           `json:"output_cut,omitempty"`

	Rewritten bool     `json:"rewritten,omitempty"`
	Kept      []string `json:"kept,omitempty"`
	*jsonCounts
	Milliseconds *float64 `json:"duration_ms,omitempty"`
}

type jsonCounts struct {
	Passed      int  `json:"passed"`
	Updated     int  `json:"updated"`
	Failed      int  `json:"failed"`
	NotRun      int  `json:"not_run"`
	Skipped     int  `json:"skipped"`
	Unstarted   int  `json:"unstarted_files"`
	Interrupted bool `json:"interrupted"`
}

type jsonProblem struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func newJSON(out Output) Reporter {
	encoder := json.NewEncoder(out.Writer)
	encoder.SetEscapeHTML(false)
	return &jsonLines{out.Dir, encoder}
}

func milliseconds(d time.Duration) *float64 { return new(float64(d.Microseconds()) / 1000) }

func (j *jsonLines) Event(e event.Event) {
	var out jsonEvent
	switch e := e.(type) {
	case *event.HookStart:
		out = jsonEvent{Event: e.Name + "_start", File: source.Name(j.dir, e.Path), Command: &e.Code}
	case *event.FileStart:
		out = j.about("file_start", e.File, "", nil)
	case *event.CommandStart:
		out = j.about("command_start", e.File, e.Row, e.Step)
	case *event.Result:
		out = j.result(e)
	case *event.Warning:
		out = j.about("warning", e.File, e.Row, e.Step)
		out.Message = e.Message
		out.setOutput(e.Output)
	case *event.Background:
		out = j.about("background", e.File, e.Row, nil)
		out.Case = e.Case
		out.setOutput(e.Output)
	case *event.FileEnd:
		out = j.about("file_end", e.File, "", nil)
		out.Rewritten = e.Rewritten
		out.Kept = e.Kept
		out.Milliseconds = milliseconds(e.Duration)
	case *event.Summary:
		n := e.Counts
		out = jsonEvent{Event: "summary", Milliseconds: milliseconds(e.Duration), jsonCounts: &jsonCounts{
			n[event.Passed], n[event.Updated], n[event.Failed], n[event.NotRun], n[event.Skipped], e.Unstarted, e.Interrupted,
		}}
	default:
		return
	}
	_ = j.encoder.Encode(out) // the writer's owner sees a failed write
}

func (j *jsonLines) about(name string, file *event.File, row string, step *plan.Step) jsonEvent {
	out := jsonEvent{Event: name, Row: row}
	if file != nil {
		out.File = file.Name
	}
	if step != nil {
		out.Line = step.Line + 1
		out.Section = step.Section
		out.Command = &step.Code
		if file != nil && step.Path != file.Path {
			out.SetupFile = source.Name(j.dir, step.Path)
		}
	}
	return out
}

func (j *jsonLines) result(r *event.Result) jsonEvent {
	out := j.about("result", r.File, r.Row, r.Step)
	out.Verdict = strings.ReplaceAll(r.Verdict.String(), " ", "_")
	out.WholeFile = r.WholeFile
	out.Milliseconds = milliseconds(r.Duration)
	out.Notes = r.Notes
	if r.Runs > 1 {
		out.Runs = r.Runs
		out.Failures = r.Failures
		out.Case = r.Case
	}
	if c := r.Comparison; c != nil {
		out.Status = &c.Status
		if c.Case.Status != parser.AnyStatus {
			out.ExpectedStatus = c.Case.Status.String()
		}
	}
	if r.Verdict != event.Passed {
		out.Message = Headline(r)
		out.Detail = Text("", explanation(r))
		out.setOutput(r.Output)
	}
	for _, p := range r.Problems {
		out.Problems = append(out.Problems, jsonProblem{p.Range.Start.Line + 1, p.Range.Start.Col + 1, p.Code, p.Message})
	}
	return out
}

func (e *jsonEvent) setOutput(output string) {
	e.Output = output[:runeStart(output, min(len(output), maxJSONOutput))]
	e.OutputCut = len(output) - len(e.Output)
}

func (*jsonLines) Close() {}
