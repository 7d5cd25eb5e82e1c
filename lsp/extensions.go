package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/position"
	"shout/lsp/store"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/report"
)

// The messages beyond standard LSP. docs/protocol.md describes them.
const (
	methodTests          = "shout/tests"
	methodTestsChanged   = "shout/testsChanged"
	methodSetupFiles     = "shout/setupFiles"
	methodShell          = "shout/shell"
	methodResults        = "shout/results"
	methodStatus         = "shout/status"
	methodFailures       = "shout/failures"
	methodResultsChanged = "shout/resultsChanged"
	methodEvent          = "shout/event"
	methodRunStarted     = "shout/runStarted"
	methodWatching       = "shout/watching"
	methodRunEnded       = "shout/runEnded"
)

// documentParams names a document, and perhaps one of the client's lines in it.
type documentParams struct {
	URI  string
	Line *int
}

type testFile struct {
	URI      string        `json:"uri"`
	Sections []testSection `json:"sections"`
	Isolated bool          `json:"isolated,omitempty"`
}

type testSection struct {
	Name  string `json:"name"`
	Depth int    `json:"depth"`
	Line  int    `json:"line"`
	End   int    `json:"end"`
}

func describeTests(uri string, m position.Mapper, header *plan.Header) testFile {
	t := testFile{URI: uri, Sections: []testSection{}, Isolated: header.Has("isolate")}
	for _, section := range m.File.Sections() {
		if section.Commands > 0 {
			t.Sections = append(t.Sections, testSection{report.Visible(section.Name), section.Depth, m.ClientLine(section.Line), m.ClientLine(section.End)})
		}
	}
	return t
}

// listTests answers shout/tests, for one open document or for the whole workspace.
func (s *server) listTests(ctx context.Context, params *documentParams) (protocol.LSPAny, error) {
	if params.URI != "" {
		return s.listDocumentTests(ctx, params.URI)
	}
	frozen := s.store.Freeze()
	s.stepAside(ctx)
	projects, err := frozen.Projects(ctx)
	list := []testFile{}
	for _, project := range projects {
		for _, target := range project.Tests {
			list = append(list, s.describeTarget(frozen, target, project.Settings))
		}
	}
	return raw(list), err
}

func (s *server) describeTarget(frozen *store.Frozen, target discover.Target, settings *config.Settings) testFile {
	var text source.Text
	if target.Format.Expectations {
		text, _ = frozen.Files.Read(target.Path) // a run will say what is wrong with it
	}
	file := target.Format.Parse(text.Body, settings.Dir)
	header, _ := target.Format.Resolve(target.Path, file, frozen.Files, settings)
	return describeTests(string(uri.File(target.Path)), position.NewMapper(file, s.can.encoding), header)
}

func (s *server) listDocumentTests(ctx context.Context, written string) (protocol.LSPAny, error) {
	id, err := parseID(written)
	if err != nil {
		return nil, err
	}
	s.awaitRole(ctx, id)
	d, err := s.openSnapshot(id)
	if err != nil {
		return nil, err
	}
	defer d.Release()
	s.stepAside(ctx)
	list := []testFile{}
	if d.IsTest() {
		list = append(list, describeTests(d.URI, d.Mapper, d.Checker.Header))
	}
	return raw(list), nil
}

// setupFileList is the parameters of shout/setupFiles, and its answer as a request.
type setupFileList struct {
	URIs []string `json:"uris"`
}

func (s *server) setupFiles() setupFileList {
	list := setupFileList{URIs: []string{}}
	for _, path := range s.store.SetupFiles() {
		list.URIs = append(list.URIs, string(uri.File(path)))
	}
	return list
}

// listSetupFiles answers shout/setupFiles. Those of the open documents are always
// in it, and the others unless the first search of the workspace takes long.
func (s *server) listSetupFiles(ctx context.Context, _ *struct{}) (protocol.LSPAny, error) {
	s.stepAside(ctx)
	await(ctx, s.store.Searched(), time.Second)
	return raw(s.setupFiles()), ctx.Err()
}

// shellLaunch is the answer to shout/shell.
type shellLaunch struct {
	Command []string `json:"command"`
	Dir     string   `json:"cwd"`
	// Unsaved are the documents that the shell would read from the disk as they no longer are.
	Unsaved []string `json:"unsaved"`
}

// describeShell answers shout/shell. The client starts the command, since only it has a terminal.
func (s *server) describeShell(_ context.Context, params *documentParams) (protocol.LSPAny, error) {
	id, err := parseID(params.URI)
	if err != nil {
		return nil, err
	}
	d, err := s.store.Read(id)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	defer d.Release()
	if !d.IsFile {
		return nil, errors.New("save the document as a file first")
	}
	if !d.IsTest() {
		return nil, errors.New("this is not a transcript with a command")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	argument := d.Checker.Path
	if from, _, ok := targetLines(d, params.Line); ok && params.Line != nil {
		argument += ":" + strconv.Itoa(from+1)
	}
	return raw(shellLaunch{
		Command: []string{program, "shell", argument},
		Dir:     d.Checker.Settings.Dir,
		Unsaved: s.store.Freeze().Unsaved(d.Checker),
	}), nil
}
