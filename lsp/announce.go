package lsp

import (
	"time"

	"go.lsp.dev/protocol"
)

// resultsInterval is the least time between two reports of a run's results.
const resultsInterval = 25 * time.Millisecond

// resultsChanged arranges for the client to hear of new results: at once, unless it just did.
// A run of thousands of commands would otherwise send thousands of ever longer lists.
func (s *server) resultsChanged(d *document) {
	if s.dirty[d] = true; s.flushing {
		return
	}
	s.flushing = true
	s.background(func() {
		for more := true; more; {
			s.locked(func() {
				more = s.flush()
				s.flushing = more
			})
			if more {
				time.Sleep(resultsInterval)
			}
		}
	})
}

// flush tells the client of the changed results, and reports whether there were any.
func (s *server) flush() bool {
	if len(s.dirty) == 0 {
		return false
	}
	for d := range s.dirty {
		if s.publish(d); s.can.results && d.isOpen {
			_ = s.conn.Notify(s.ctx, methodResultsChanged, raw(map[string]any{"uri": d.uri}))
		}
	}
	clear(s.dirty)
	s.askToRefresh(false)
	return true
}

// askToRefresh has the client ask again for what shows results, and if meaning is set for tokens too.
func (s *server) askToRefresh(meaning bool) {
	ask := func(able bool, method string) {
		if !able {
			return
		}
		// One such request is out at a time, however slowly the client answers.
		_, waiting := s.refreshing[method]
		if s.refreshing[method] = true; waiting {
			return
		}
		s.background(func() {
			for again := true; again; {
				s.locked(func() { s.refreshing[method] = false })
				_, _ = s.conn.Call(s.ctx, method, nil, nil) // the client will ask in its own time
				s.locked(func() {
					if again = s.refreshing[method] && s.ctx.Err() == nil; !again {
						delete(s.refreshing, method)
					}
				})
			}
		})
	}
	ask(s.can.refreshLenses, protocol.MethodWorkspaceCodeLensRefresh)
	ask(s.can.refreshHints, protocol.MethodWorkspaceInlayHintRefresh)
	ask(s.can.refreshTokens && meaning, protocol.MethodWorkspaceSemanticTokensRefresh)
}
