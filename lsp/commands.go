package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/runs"
	"shout/lsp/store"
	"shout/parser"
	"shout/parser/suggest"
)

// The commands. docs/protocol.md gives their arguments.
const (
	commandRun       = "shout.run"
	commandUpdate    = "shout.update"
	commandRunAll    = "shout.runAll"
	commandRunLast   = "shout.runLast"
	commandRunFailed = "shout.runFailed"
	commandWatch     = "shout.watch"
	commandAccept    = "shout.accept"
	commandWildcard  = "shout.wildcard"
	commandAcceptAll = "shout.acceptAll"
	commandReview    = "shout.review"
	commandStop      = "shout.stop"
	commandFix       = "shout.fix"
)

var commandNames = []string{
	commandRun, commandUpdate, commandRunAll, commandRunLast, commandRunFailed, commandWatch,
	commandAccept, commandWildcard, commandAcceptAll, commandReview, commandStop, commandFix,
}

// needsEdits reports whether a command is of no use to a client that lets no server edit.
func needsEdits(command string) bool {
	return slices.Contains([]string{commandUpdate, commandAccept, commandWildcard, commandAcceptAll, commandReview}, command)
}

// arguments is the one argument of every command. Its lines are the client's.
type arguments struct {
	URI   string `json:"uri,omitempty"`
	Line  *int   `json:"line,omitempty"`
	Lines []int  `json:"lines,omitempty"`
	// Files, in place of those three, names several documents for one run.
	Files []arguments `json:"files,omitempty"`
	// Result names one result of one run, however its lines have moved since.
	Result *resultID `json:"result,omitempty"`
	// Title and Version name a quick fix.
	Title   string `json:"title,omitempty"`
	Version int32  `json:"version,omitempty"`
	// Enable and URIs say whether to watch, and what.
	Enable *bool     `json:"enable,omitempty"`
	URIs   []uri.URI `json:"uris,omitempty"`
	// Stream asks for shout/event notifications, which carry it back.
	Stream json.RawMessage `json:"stream,omitempty"`
}

// atLine returns the argument that names a line of a file.
func atLine(d *store.Snapshot, line int) arguments {
	return arguments{Line: new(d.Mapper.ClientLine(line))}
}

func newCommand(d *store.Snapshot, title, name string, args arguments) protocol.Command {
	args.URI = d.URI
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{raw(args)}}
}

// targetLines returns the file's lines that one of the client's stands for: all of them for nil.
func targetLines(d *store.Snapshot, line *int) (from, to int, ok bool) {
	if line == nil {
		return 0, math.MaxInt, true
	}
	return d.Checker.File.Target(d.Mapper.FileLine(*line))
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var args arguments
	if len(params.Arguments) > 0 {
		if err := json.Unmarshal(params.Arguments[0], &args); err != nil {
			return nil, invalid("%s: %v", params.Command, err)
		}
	}
	if needsEdits(params.Command) && !s.can.applyEdit {
		return nil, errors.New("this editor does not let a server edit; use shout test --update")
	}
	result, err := s.execute(ctx, params.Command, args, params.WorkDoneToken)
	// What the command has changed is known to the client by the time of the answer.
	s.publisher.publishAll()
	return raw(result), err
}

func (s *server) execute(ctx context.Context, command string, args arguments, token protocol.ProgressToken) (any, error) {
	switch command {
	case commandRun, commandUpdate:
		documents, err := args.documents()
		if err != nil {
			return nil, err
		}
		return s.run(ctx, runs.Request{Documents: documents, ForUpdate: command == commandUpdate}, args.Stream, token)
	case commandRunAll:
		return s.run(ctx, runs.Request{}, args.Stream, token)
	case commandRunLast:
		request, err := s.runs.Last()
		if err != nil {
			return nil, err
		}
		return s.run(ctx, request, args.Stream, token)
	case commandRunFailed:
		return s.run(ctx, runs.Request{OnlyFailed: true}, args.Stream, token)
	case commandWatch:
		return s.watch(args)
	case commandAcceptAll:
		return s.acceptAll(ctx), nil
	case commandReview:
		return s.review(ctx)
	case commandStop:
		s.stopRuns(ctx)
		return nil, nil
	}
	if !slices.Contains(commandNames, command) {
		return nil, invalid("unknown command %q%s", command, suggest.Hint(command, commandNames))
	}
	id, err := parseID(args.URI)
	if err != nil {
		return nil, err
	}
	switch command {
	case commandAccept:
		return s.accept(ctx, id, args, acceptOutput), nil
	case commandWildcard:
		return s.accept(ctx, id, args, wildcardOutput), nil
	default:
		return nil, s.fix(ctx, id, args)
	}
}

// documents returns what the argument of a run names, which is never nothing.
func (a arguments) documents() ([]runs.Document, error) {
	files := a.Files
	if len(files) == 0 {
		files = []arguments{a}
	}
	documents := make([]runs.Document, len(files))
	for i, file := range files {
		id, err := parseID(file.URI)
		if err != nil {
			return nil, err
		}
		documents[i] = runs.Document{ID: id, Lines: file.Lines}
		if file.Line != nil {
			documents[i].Lines = append(documents[i].Lines, *file.Line)
		}
	}
	return documents, nil
}

// fix is the command shout.fix: a quick fix that is not sent as an edit.
func (s *server) fix(ctx context.Context, id store.ID, args arguments) error {
	d, err := s.openSnapshot(id)
	if err != nil {
		return err
	}
	fix := findFix(d, args)
	d.Release()
	switch {
	case fix == nil:
		return errors.New("the file has changed since this fix was offered")
	case fix.Create != "":
		defer s.diskChanged([]string{fix.Create})
		return createEmpty(fix.Create)
	}
	_, err = s.applyEdits(ctx, id, fix.Title, func(now *store.Snapshot) []parser.Edit {
		if now.Revision != d.Revision {
			return nil
		}
		return fix.Edits
	})
	return err
}

func findFix(d *store.Snapshot, args arguments) *parser.Fix {
	if d.Version != args.Version {
		return nil
	}
	for _, p := range problems(d) {
		for _, fix := range fixesOf(p) {
			if fix.Title == args.Title && d.Mapper.ClientLine(p.Range.Start.Line) == orZero(args.Line) {
				return fix
			}
		}
	}
	return nil
}

func createEmpty(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}
