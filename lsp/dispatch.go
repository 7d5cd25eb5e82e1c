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
)

// request is what a handler needs in order to stop holding up the messages after it.
type request struct {
	wire   context.Context // pooled by the library: good for Async and nothing else
	id     jsonrpc2.ID
	cancel context.CancelFunc
	// isAside is set once later messages may pass.
	isAside bool
}

type requestKey struct{}

// handle runs handlers in the order of their messages. Each runs alone until it returns or steps aside.
func (s *server) handle(wire context.Context, req *jsonrpc2.Request) (result any, err error) {
	added := s.tasks.add()
	if !added {
		return nil, nil // the connection is ending, and nobody waits for new work
	}
	defer s.tasks.running.Done()
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	r := &request{wire: wire, id: req.ID(), cancel: cancel}
	method, isCall := strings.Clone(req.Method()), req.IsCall()
	defer func() {
		if r.isAside {
			s.cancels.Delete(r.id)
		}
		if cause := recover(); cause != nil {
			log.Printf("%s: %v\n%s", method, cause, debug.Stack())
			result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "%s: %v", method, cause)
		}
		err = wireError(err)
		// An error from a notification would close the connection.
		if !isCall && err != nil {
			if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
				log.Printf("%s: %v", method, err)
			}
			err = nil
		}
	}()
	return s.dispatch(context.WithValue(ctx, requestKey{}, r), method, req)
}

// wireError gives an error the protocol's code for it.
func wireError(err error) error {
	if errors.Is(err, context.Canceled) {
		return protocol.ErrRequestCancelled
	}
	if _, hasCode := errors.AsType[*jsonrpc2.Error](err); err == nil || hasCode {
		return err
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), visibleLines(err.Error()))
}

func (s *server) dispatch(ctx context.Context, method string, req *jsonrpc2.Request) (any, error) {
	initialized := s.store != nil
	switch {
	case method == protocol.MethodExit:
		s.stop()
		return nil, nil
	case s.shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case !initialized && method != protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case initialized && method == protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	}
	switch method {
	// The library reads a malformed range as some other edit, and respells URIs.
	case protocol.MethodTextDocumentDidOpen:
		return decoded(ctx, req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return nil, s.didChange(req.Params())
	case protocol.MethodCancelRequest:
		return decoded(ctx, req, s.cancelRequest)
	case methodTests:
		return decoded(ctx, req, s.listTests)
	case methodResults:
		return decoded(ctx, req, s.listResults)
	case methodStatus:
		return decoded(ctx, req, s.listStates)
	case methodFailures:
		return decoded(ctx, req, s.listFailures)
	case methodSetupFiles:
		return decoded(ctx, req, s.listSetupFiles)
	case methodShell:
		return decoded(ctx, req, s.describeShell)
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

// stepAside lets later messages be handled while the request's handler goes on, and from then on the request
// can be cancelled. A handler calls it before anything slow. Awaiting the client's reply without it would deadlock.
func (s *server) stepAside(ctx context.Context) {
	if r, ok := ctx.Value(requestKey{}).(*request); ok && !r.isAside {
		r.isAside = true
		s.cancels.Store(r.id, r.cancel)
		jsonrpc2.Async(r.wire)
	}
}

func (s *server) cancelRequest(_ context.Context, params *struct{ ID any }) (any, error) {
	id := jsonrpc2.NewStringID(fmt.Sprint(params.ID))
	if number, ok := params.ID.(float64); ok {
		id = jsonrpc2.NewNumberID(int64(number))
	}
	s.cancel(id)
	return nil, nil
}

// cancel stops the request with an ID, or the run with a progress token.
func (s *server) cancel(key any) {
	if cancel, ok := s.cancels.Load(key); ok {
		cancel.(context.CancelFunc)()
	}
}
