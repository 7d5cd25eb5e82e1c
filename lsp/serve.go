// Package lsp is shout's language server.
//
// This package is the protocol's edge, and the only one that imports its types. A handler takes a snapshot
// from package store, calls package language, results or runs, and converts the answer. It holds no lock.
// docs/editor.md lists what the server offers.
package lsp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"shout/project/source"
)

// ErrNoShutdown is returned when the client leaves without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// Serve answers a client until it leaves or ctx is done. It returns when every run has cleaned up.
//
// protocol.NewServer is not used, because it handles messages concurrently and so reorders edits.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	messages := &stream{Stream: jsonrpc2.NewStream(stdio{in, out}), in: bufio.NewReader(in), stop: stop}
	conn := jsonrpc2.NewConn(messages, jsonrpc2.WithCodec(codec{}))
	s := newServer(ctx, stop, conn, version)
	conn.Go(ctx, s.handle)
	<-ctx.Done()

	s.tasks.wait()
	if s.store != nil {
		s.store.Wait()
	}
	if !s.shutDown {
		return ErrNoShutdown
	}
	return nil
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// maxMessage leaves room for the largest transcript, however it is escaped.
const maxMessage = 8 * source.MaxSize

// stream answers a message that cannot be read, and carries on. It reads frames
// itself, because after one bad header the library's reader never finds the next.
type stream struct {
	jsonrpc2.Stream
	in   *bufio.Reader
	stop context.CancelFunc
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		var message jsonrpc2.Message
		body, err := s.readFrame()
		if err == nil {
			message, err = jsonrpc2.DecodeMessage(body)
		}
		if _, malformed := errors.AsType[*jsonrpc2.Error](err); malformed {
			_, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err))
			if err == nil {
				continue
			}
		}
		if err != nil {
			s.stop()
		}
		return message, int64(len(body)), err
	}
}

func (s *stream) readFrame() ([]byte, error) {
	const header = "content-length:"
	length := -1
	for line := "-"; line != ""; {
		text, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		// The body of a message with a bad header ends up in front of the next header.
		line = strings.ToLower(strings.TrimSpace(text))
		if at := strings.LastIndex(line, header); at >= 0 {
			length, _ = strconv.Atoi(strings.TrimSpace(line[at+len(header):]))
		}
	}
	if length <= 0 || length > maxMessage {
		return nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the Content-Length is missing, malformed or too large")
	}
	body := make([]byte, length)
	_, err := io.ReadFull(s.in, body)
	return body, err
}

// codec knows the protocol's unions, which the library's default does not.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
