package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"shout/runner/report"
)

// request is what a handler needs in order to stop holding up the messages after it.
type request struct {
	wire     context.Context // pooled by the library: good for Async and nothing else
	id       jsonrpc2.ID
	cancel   context.CancelFunc
	released bool
}

type requestKey struct{}

// handle runs one handler at a time, in the order of the messages, with the lock held.
func (s *server) handle(wire context.Context, req *jsonrpc2.Request) (result any, err error) {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	ctx = context.WithValue(ctx, requestKey{}, &request{wire: wire, id: req.ID(), cancel: cancel})
	method, isCall := strings.Clone(req.Method()), req.IsCall()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, nil // the connection is ending, and nobody waits for new work
	}
	s.work.Add(1)
	defer s.work.Done()
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("%s: %v\n%s", method, cause, debug.Stack())
			result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "%s: %v", method, cause)
		}
		if errors.Is(err, context.Canceled) {
			err = protocol.ErrRequestCancelled
		} else if _, coded := errors.AsType[*jsonrpc2.Error](err); err != nil && !coded {
			err = jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), report.Visible(err.Error()))
		}
		// An error from a notification would close the connection.
		if !isCall && err != nil {
			if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
				log.Printf("%s: %v", method, err)
			}
			err = nil
		}
	}()
	return s.dispatch(ctx, method, req)
}

func (s *server) dispatch(ctx context.Context, method string, req *jsonrpc2.Request) (any, error) {
	switch {
	case method == protocol.MethodExit:
		s.stop()
		return nil, nil
	case s.shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case !s.initialized && method != protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	}
	switch method {
	// The library reads a malformed range as some other edit, and respells URIs.
	case protocol.MethodTextDocumentDidOpen:
		return decoded(ctx, req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return decoded(ctx, req, s.didChange)
	case protocol.MethodCancelRequest:
		return decoded(ctx, req, s.cancelRequest)
	case methodTests:
		return decoded(ctx, req, s.listTests)
	case methodResults:
		return decoded(ctx, req, s.listResults)
	}
	if len(req.Params()) == 0 && method != protocol.MethodShutdown && method != protocol.MethodInitialized {
		// The library calls this a parse error, even when it has never heard of the method.
		if !strings.HasPrefix(method, "textDocument/") && !strings.HasPrefix(method, "workspace/") {
			return nil, jsonrpc2.ErrMethodNotFound
		}
		return nil, jsonrpc2.ErrInvalidParams
	}
	return s.standard(ctx, req)
}

// decoded calls a handler with a message's parameters.
func decoded[P, R any](ctx context.Context, req *jsonrpc2.Request, handler func(context.Context, *P) (R, error)) (any, error) {
	var params P
	if len(req.Params()) > 0 {
		if err := json.Unmarshal(req.Params(), &params); err != nil {
			return nil, invalid("%v", err)
		}
	}
	return handler(ctx, &params)
}

func invalid(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.InvalidParams, fmt.Sprintf(format, args...))
}

// unlocked runs something slow without the lock, and lets later messages be
// handled meanwhile. From then on the request can be cancelled. Awaiting the
// client's reply anywhere else would deadlock.
func (s *server) unlocked(ctx context.Context, slow func()) {
	if r, ok := ctx.Value(requestKey{}).(*request); ok {
		s.requests[r.id] = r.cancel
		defer delete(s.requests, r.id)
		if !r.released {
			r.released = true
			jsonrpc2.Async(r.wire)
		}
	}
	s.mu.Unlock()
	defer s.mu.Lock()
	slow()
}

// background runs work that no request waits for. It starts without the lock.
func (s *server) background(work func()) {
	if s.ctx.Err() != nil {
		return
	}
	s.work.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				log.Printf("%v\n%s", cause, debug.Stack())
			}
		}()
		work()
	})
}

// locked runs work with the lock, from where it is not held.
func (s *server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

func (s *server) cancelRequest(_ context.Context, params *struct{ ID any }) (any, error) {
	id := jsonrpc2.NewStringID(fmt.Sprint(params.ID))
	if number, ok := params.ID.(float64); ok {
		id = jsonrpc2.NewNumberID(int64(number))
	}
	if cancel := s.requests[id]; cancel != nil {
		cancel()
	}
	return nil, nil
}
