package lsp

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/lsp/store"
)

// publishInterval is the least time between two reports from the background.
// A run of thousands of commands would otherwise send thousands of ever longer lists.
const publishInterval = 25 * time.Millisecond

// publisher tells the client what has changed in the store.
type publisher struct {
	server *server
	// due is raised when there is something for the background to publish, and
	// dependenciesDue when the files that the documents use may differ.
	due, dependenciesDue signal
	// refreshes has a signal for each request to refresh that the client takes.
	refreshes map[string]signal

	// diagnosticsMu keeps older diagnostics from following newer ones.
	diagnosticsMu sync.Mutex
	// shown holds what was last sent for each document that is open or has diagnostics.
	shown map[store.ID]*protocol.PublishDiagnosticsParams
	// rest is what has changed besides diagnostics, which a keystroke leaves to the background.
	rest store.Changes

	// restMu and setupFilesMu do the same for the other notifications.
	restMu, setupFilesMu sync.Mutex
	setupFiles           []string
}

func newPublisher(s *server) *publisher {
	p := &publisher{
		server:          s,
		due:             newSignal(),
		dependenciesDue: newSignal(),
		refreshes:       map[string]signal{},
		shown:           map[store.ID]*protocol.PublishDiagnosticsParams{},
	}
	for method, able := range map[string]bool{
		protocol.MethodWorkspaceCodeLensRefresh:       s.can.refreshLenses,
		protocol.MethodWorkspaceInlayHintRefresh:      s.can.refreshHints,
		protocol.MethodWorkspaceSemanticTokensRefresh: s.can.refreshTokens,
	} {
		if able {
			p.refreshes[method] = newSignal()
		}
	}
	return p
}

// run publishes in the background until the server ends.
func (p *publisher) run() {
	s := p.server
	for method, due := range p.refreshes {
		// One such request is out at a time, however slowly the client answers.
		s.tasks.start(func() {
			due.each(s.ctx, 0, func() { _, _ = s.conn.Call(s.ctx, method, nil, nil) })
		})
	}
	p.due.each(s.ctx, publishInterval, p.publishAll)
}

// publishDiagnostics sends the diagnostics of the documents that have changed.
func (p *publisher) publishDiagnostics() {
	p.diagnosticsMu.Lock()
	defer p.diagnosticsMu.Unlock()
	changes := p.server.store.TakeChanges()
	for id, change := range changes.Documents {
		p.publishDocument(id, change.URI)
		if change.Results {
			p.rest.Mark(id, change)
		}
	}
	p.rest.Roles = p.rest.Roles || changes.Roles
	p.rest.Dependencies = p.rest.Dependencies || changes.Dependencies
	if len(p.rest.Documents) > 0 || p.rest.Roles || p.rest.Dependencies {
		p.due.raise()
	}
}

func (p *publisher) publishDocument(id store.ID, lastURI string) {
	params := &protocol.PublishDiagnosticsParams{URI: uri.URI(lastURI), Diagnostics: []protocol.Diagnostic{}}
	isOpen := false
	d := p.server.store.Peek(id)
	if d != nil {
		defer d.Release()
		isOpen = d.IsOpen
		params.URI = uri.URI(d.URI)
		if isOpen {
			params.Version = protocol.NewOptional(d.Version)
			p.server.idle.note(d)
		}
		if isOpen || d.UsesBrokenSetup || d.Results.HasFindings() {
			params.Diagnostics = p.server.diagnostics(d)
		}
		// What is a problem in a transcript may be none in a setup file, so problems wait until it is known which this is.
		if d.Undecided != nil && len(d.Checker.Problems(1)) > 0 {
			return
		}
	}
	if !isOpen {
		p.server.idle.forget(id)
	}
	isShown := isOpen || len(params.Diagnostics) > 0
	last := p.shown[id]
	// Each keystroke in a broken setup file reaches all its users, which may be thousands.
	if !isOpen && reflect.DeepEqual(params, last) {
		return
	}
	if isShown || last != nil {
		_ = p.server.client.PublishDiagnostics(p.server.ctx, params) // a failed write ends the connection
	}
	if isShown {
		p.shown[id] = params
	} else {
		delete(p.shown, id)
	}
}

func (p *publisher) takeRest() store.Changes {
	p.diagnosticsMu.Lock()
	defer p.diagnosticsMu.Unlock()
	rest := p.rest
	p.rest = store.Changes{}
	return rest
}

// publishAll sends the diagnostics, and all else that has changed.
func (p *publisher) publishAll() {
	p.restMu.Lock()
	defer p.restMu.Unlock()
	p.publishDiagnostics()
	changes := p.takeRest()
	if p.server.can.results {
		for _, id := range slices.Sorted(maps.Keys(changes.Documents)) {
			p.publishState(id, changes.Documents[id].URI)
		}
	}
	if len(changes.Documents) > 0 || changes.Roles {
		p.refreshes[protocol.MethodWorkspaceCodeLensRefresh].raise()
		p.refreshes[protocol.MethodWorkspaceInlayHintRefresh].raise()
	}
	if changes.Roles {
		p.refreshes[protocol.MethodWorkspaceSemanticTokensRefresh].raise()
	}
	if changes.Dependencies {
		p.dependenciesDue.raise()
		p.publishSetupFiles()
	}
}

func (p *publisher) publishState(id store.ID, lastURI string) {
	tally := results.Tally{State: results.None}
	d := p.server.store.Peek(id)
	if d != nil {
		lastURI = d.URI
		tally = d.Results.Tally()
		d.Release()
	}
	p.server.notify(methodResultsChanged, map[string]any{
		"uri":   lastURI,
		"state": tally.State,
		"stale": tally.AnyStale || tally.State == results.None,
	})
}

func (p *publisher) publishSetupFiles() {
	if !p.server.can.setupFileList {
		return
	}
	p.setupFilesMu.Lock()
	defer p.setupFilesMu.Unlock()
	if now := p.server.setupFiles(); !slices.Equal(now.URIs, p.setupFiles) {
		p.setupFiles = now.URIs
		p.server.notify(methodSetupFiles, now)
	}
}
