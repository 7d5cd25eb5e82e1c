package lsp

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/lsp/runs"
	"shout/lsp/store"
	"shout/runner/report"
)

// server is the state of one connection.
type server struct {
	protocol.UnimplementedServer
	ctx      context.Context // done when the server is
	stop     context.CancelFunc
	conn     jsonrpc2.Conn
	client   protocol.Client
	standard jsonrpc2.Handler
	version  string
	tasks    tasks

	// initialize sets these, and nothing changes them.
	can       clientCapabilities
	store     *store.Store
	runs      *runs.Manager
	publisher *publisher

	// These are for handlers that have not yet let later messages pass, of which there is one at a time.
	shutDown bool
	// savedByKey holds the documents whose coming save is the user's own.
	savedByKey map[store.ID]bool

	settings atomic.Pointer[settings]
	// cancels holds what stops each request that can be cancelled, by its ID, and each run, by its progress token.
	cancels sync.Map
	// wholeFileTurn is held while an answer about a whole file is worked out.
	wholeFileTurn turn
	// tokenMemory is for whoever holds wholeFileTurn.
	tokenMemory language.TokenMemory
	edits       editQueue
	index       workspaceIndex
	idle        *idleWork
}

// settings are the editor's, never a project's.
type settings struct {
	RunOnSave bool `json:"runOnSave"`
	// RunLenses is false for a client that has run buttons of its own.
	RunLenses  bool `json:"runLenses"`
	ShellCheck bool `json:"shellcheck"`
}

func newServer(ctx context.Context, stop context.CancelFunc, conn jsonrpc2.Conn, version string) *server {
	s := &server{
		ctx:           ctx,
		stop:          stop,
		conn:          conn,
		client:        protocol.ClientDispatcher(conn),
		version:       version,
		savedByKey:    map[store.ID]bool{},
		wholeFileTurn: newTurn(),
		idle:          newIdleWork(),
		edits:         editQueue{turn: newTurn(), unconfirmed: map[store.ID]<-chan struct{}{}},
	}
	s.settings.Store(&settings{RunLenses: true, ShellCheck: true})
	s.standard = protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	return s
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.can = readCapabilities(params)
	s.changeSettings(json.RawMessage(params.InitializationOptions))
	s.publisher = newPublisher(s)
	s.store = store.New(s.ctx, store.Options{
		Encoding: s.can.encoding,
		URIOf:    func(path string) string { return string(uri.File(path)) },
		OnChange: s.publisher.due.raise,
	})
	s.runs = runs.New(s.store)

	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older clients send only this
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.store.ChangeFolders(folderPaths(folders), nil)
	s.tasks.start(s.publisher.run)
	s.tasks.start(s.workWhenIdle)
	return &protocol.InitializeResult{
		Capabilities: serverCapabilities(s.can),
		ServerInfo:   protocol.ServerInfo{Name: "shout", Version: protocol.NewOptional(s.version)},
	}, nil
}

func folderPaths(folders []protocol.WorkspaceFolder) []string {
	var paths []string
	for _, folder := range folders {
		if folder.URI.IsFile() {
			paths = append(paths, filepath.Clean(folder.URI.FsPath()))
		}
	}
	return paths
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	s.followDisk()
	if s.can.setupFileList {
		s.store.Searched()
	}
	return nil
}

func (s *server) Shutdown(ctx context.Context) error {
	s.shutDown = true
	s.runs.StopWatching()
	s.stopRuns(ctx)
	return nil
}

func (s *server) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	var sections struct{ Shout json.RawMessage }
	_ = json.Unmarshal(params.Settings, &sections) // absent or unreadable: the settings stand
	s.changeSettings(sections.Shout)
	s.idle.redo()
	return nil
}

// changeSettings takes the settings that the client gives, and keeps the others.
func (s *server) changeSettings(given json.RawMessage) {
	changed := *s.settings.Load()
	_ = json.Unmarshal(given, &changed) // absent or unreadable: they stand
	s.settings.Store(&changed)
}

// Request is given every method that the protocol does not define.
func (*server) Request(context.Context, string, any) (any, error) {
	return nil, jsonrpc2.ErrMethodNotFound
}

// raw encodes one of the server's own values, which cannot fail.
func raw(value any) protocol.LSPAny {
	data, _ := json.Marshal(value)
	return data
}

// notify sends one of the server's own notifications.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(s.ctx, method, raw(params)) // a failed write ends the connection
}

// tell shows the user a message.
func (s *server) tell(kind protocol.MessageType, message string) {
	_ = s.client.ShowMessage(s.ctx, &protocol.ShowMessageParams{Type: kind, Message: "shout: " + visibleLines(message)})
}

// visibleLines makes each line of a message safe to show.
func visibleLines(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = report.Visible(line)
	}
	return strings.Join(lines, "\n")
}
