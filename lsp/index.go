package lsp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/lsp/store"
	"shout/runner/report"
)

// How long a completion waits for the index: to be built, and to be brought up to date.
const (
	firstIndexPatience = time.Second
	indexPatience      = 50 * time.Millisecond
)

// workspaceIndex is what the workspace's files say, read only once somebody asks.
type workspaceIndex struct {
	words language.Index

	mu sync.Mutex
	// changed holds the documents that have changed since the last update began, and "" for the disk.
	changed map[store.ID]bool
	// updated is closed when the last update has ended. It is nil before the first.
	updated chan struct{}
}

func (x *workspaceIndex) noteChange(id store.ID) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.updated != nil {
		x.changed[id] = true
	}
}

// updateIndex starts an update if anything but one document has changed. It returns what is closed when the index is up to date.
func (s *server) updateIndex(except store.ID) (updated <-chan struct{}, isFirst bool) {
	x := &s.index
	x.mu.Lock()
	defer x.mu.Unlock()
	previous := x.updated
	if previous != nil && (len(x.changed) == 0 || len(x.changed) == 1 && except != "" && x.changed[except]) {
		return previous, false
	}
	done := make(chan struct{})
	x.updated = done
	x.changed = map[store.ID]bool{}
	frozen := s.store.Freeze()
	s.tasks.start(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		setups := slices.Collect(maps.Keys(frozen.Users(s.ctx)))
		transcripts, _ := frozen.Transcripts(s.ctx)
		x.words.Update(s.ctx, append(transcripts, setups...), frozen.Files)
	})
	return done, previous == nil
}

// awaitIndex reports whether the index knows all files other than one, after a short wait if it does not.
func (s *server) awaitIndex(ctx context.Context, except store.ID) bool {
	updated, isFirst := s.updateIndex(except)
	select {
	case <-updated:
		return true
	default:
	}
	s.stepAside(ctx)
	if isFirst {
		return await(ctx, updated, firstIndexPatience)
	}
	return await(ctx, updated, indexPatience)
}

func (s *server) Symbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	updated, _ := s.updateIndex("")
	s.stepAside(ctx)
	select {
	case <-updated:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	list := protocol.SymbolInformationSlice{}
	for _, symbol := range s.index.words.Symbols(params.Query) {
		list = append(list, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: report.Visible(symbol.Name), Kind: symbolKind(symbol.IsSection)},
			Location:              s.lineLocation(symbol.Path, symbol.Line),
		})
	}
	return list, nil
}

// lineLocation returns the start of a line of any file, without reading one that is not open.
func (s *server) lineLocation(path string, line int) protocol.Location {
	location := protocol.Location{URI: uri.File(path)}
	d := s.store.Peek(store.ID(path))
	if d != nil {
		defer d.Release()
		location.URI = uri.URI(d.URI)
		line = d.Mapper.ClientLine(line)
	}
	location.Range.Start.Line = uint32(line)
	location.Range.End = location.Range.Start
	return location
}
