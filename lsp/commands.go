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

	"shout/parser"
	"shout/parser/suggest"
)

// The commands. docs/editor.md gives their arguments.
const (
	commandRun    = "shout.run"
	commandUpdate = "shout.update"
	commandRunAll = "shout.runAll"
	commandAccept = "shout.accept"
	commandStop   = "shout.stop"
	commandFix    = "shout.fix"
)

var commandNames = []string{commandRun, commandUpdate, commandRunAll, commandAccept, commandStop, commandFix}

// arguments is the one argument of every command.
type arguments struct {
	URI  string `json:"uri,omitempty"`
	Line *int   `json:"line,omitempty"`
	// Result names one result of one run, however its lines have moved since.
	Result *[2]int `json:"result,omitempty"`
	// Title and Version name a quick fix.
	Title   string `json:"title,omitempty"`
	Version int32  `json:"version,omitempty"`
	// Stream asks for shout/event notifications, which carry it back.
	Stream json.RawMessage `json:"stream,omitempty"`
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var args arguments
	if len(params.Arguments) > 0 {
		if err := json.Unmarshal(params.Arguments[0], &args); err != nil {
			return nil, invalid("%s: %v", params.Command, err)
		}
	}
	result, err := s.execute(ctx, params.Command, args, params.WorkDoneToken)
	return raw(result), err
}

func (s *server) execute(ctx context.Context, command string, args arguments, token protocol.ProgressToken) (any, error) {
	switch {
	case !slices.Contains(commandNames, command):
		return nil, invalid("unknown command %q%s", command, suggest.Hint(command, commandNames))
	case command == commandRunAll:
		return s.runAll(ctx, args, token)
	case command == commandStop:
		s.stopRuns(ctx)
		return nil, nil
	case command != commandRun && command != commandFix && !s.can.applyEdit:
		return nil, errors.New("this editor does not let a server edit; use shout test --update")
	}
	u, err := canonical(args.URI)
	if err != nil {
		return nil, err
	}
	d, err := s.current(u)
	if err != nil && u.IsFile() && (command == commandRun || command == commandUpdate) {
		if d, err = s.readDocument(u.FsPath(), s.files); err == nil {
			s.keepClosed(d)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case command == commandAccept:
		return s.accept(ctx, d, args), nil
	case command == commandFix:
		return nil, s.fix(ctx, d, args)
	}
	return s.runDocument(ctx, d, args, token, command == commandUpdate)
}

// lines returns the lines that a command's argument stands for: all of them if it has no line.
func (d *document) lines(line *int) (from, to int, ok bool) {
	if line == nil {
		return 0, math.MaxInt, true
	}
	return d.File.Target(*line)
}

// fix is the command shout.fix: a quick fix for a client that cannot take it as an edit.
func (s *server) fix(ctx context.Context, d *document, args arguments) error {
	for _, p := range d.Problems(maxDiagnostics) {
		switch {
		case p.Fix == nil || p.Fix.Title != args.Title || p.Range.Start.Line != orZero(args.Line) || d.version != args.Version:
		case p.Fix.Create != "":
			defer s.refresh(d)
			return createEmpty(p.Fix.Create)
		default:
			return s.applyEdits(ctx, d, p.Fix.Title, func() []parser.Edit {
				if d.version != args.Version {
					return nil
				}
				return p.Fix.Edits
			})
		}
	}
	return errors.New("the file has changed since this fix was offered")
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
