// Package lsp is shout's language server.
//
// Handlers are thin: they convert positions and call package language, results or
// runner. This is the only package that imports protocol types. docs/editor.md
// lists what it offers.
package lsp

import (
	"context"
	"errors"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// ErrNoShutdown is returned when the client leaves without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// Serve answers a client until it leaves or ctx is done. It returns when every run has cleaned up.
//
// protocol.NewServer is not used, because it handles messages concurrently and so reorders edits.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn := jsonrpc2.NewConn(&stream{jsonrpc2.NewStream(stdio{in, out}), stop}, jsonrpc2.WithCodec(codec{}))
	s := newServer(ctx, stop, conn, version)
	conn.Go(ctx, s.handle)
	<-ctx.Done()

	// Taking the lock lets a handler finish; after that none starts any work.
	s.mu.Lock()
	shutDown := s.shutDown
	s.mu.Unlock()
	s.work.Wait()
	if !shutDown {
		return ErrNoShutdown
	}
	return nil
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// stream answers a message that cannot be read and carries on, where the library would hang up.
type stream struct {
	jsonrpc2.Stream
	stop context.CancelFunc
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, n, err := s.Stream.Read(ctx)
		_, malformed := errors.AsType[*jsonrpc2.Error](err)
		if malformed || errors.Is(err, jsonrpc2.ErrInvalidHeader) {
			if !malformed {
				err = jsonrpc2.NewError(jsonrpc2.ParseError, err.Error())
			}
			if _, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err == nil {
				continue
			}
		}
		if err != nil {
			s.stop()
		}
		return message, n, err
	}
}

// codec knows the protocol's unions, which the library's default does not.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
