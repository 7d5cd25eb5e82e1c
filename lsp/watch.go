package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"shout/lsp/runs"
)

// watching is the answer to shout.watch, and the parameters of shout/watching.
type watching struct {
	Watching bool `json:"watching"`
}

// watch is the command shout.watch. Nothing else turns watching on.
func (s *server) watch(args arguments) (watching, error) {
	enable := !s.runs.Activity().IsWatching
	if args.Enable != nil {
		enable = *args.Enable
	}
	if !enable {
		s.runs.StopWatching()
		return s.publishWatching(), nil
	}
	roots := filePaths(args.URIs...)
	if len(roots) < len(args.URIs) {
		return watching{}, errors.New("only saved files can be watched")
	}
	w, err := s.runs.StartWatching(s.ctx, roots)
	if err != nil {
		return watching{}, err
	}
	state := s.publishWatching()
	s.tasks.start(func() {
		warn := func(message string) { s.tell(protocol.MessageTypeWarning, message) }
		err := w.Execute(func(run *runs.Run) { s.executeUnasked(run, "watch") }, warn)
		if err != nil && !errors.Is(err, context.Canceled) {
			s.tell(protocol.MessageTypeError, "cannot watch: "+err.Error())
			s.publishWatching()
		}
	})
	return state, nil
}

func (s *server) publishWatching() watching {
	state := watching{s.runs.Activity().IsWatching}
	if s.can.results {
		s.notify(methodWatching, state)
	}
	return state
}
