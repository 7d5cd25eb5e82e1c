package lsp

import (
	"context"
	"encoding/json"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/project/source"
	"shout/runner/report"
)

// server is the state of one connection. One lock guards all of it.
type server struct {
	protocol.UnimplementedServer
	ctx      context.Context // done when the server is
	stop     context.CancelFunc
	conn     jsonrpc2.Conn
	client   protocol.Client
	standard jsonrpc2.Handler
	version  string
	work     sync.WaitGroup

	mu                    sync.Mutex
	initialized, shutDown bool
	can                   abilities
	settings              settings
	requests              map[jsonrpc2.ID]context.CancelFunc
	// open holds documents by canonical URI, and byPath those that are files, by path and by real path.
	open   map[uri.URI]*document
	byPath map[string]*document
	// closed holds, by real path, files that are not open but have failures from a run.
	closed    map[string]*document
	files     *source.Files
	workspace workspace
	runs      map[*run]bool
	runCount  int
	// dirty holds the documents whose results the client has yet to hear of.
	dirty    map[*document]bool
	flushing bool
	// refreshing holds the refresh requests that await an answer, and whether each is due again.
	refreshing map[string]bool
}

// settings are the editor's, never a project's.
type settings struct {
	RunOnSave bool `json:"runOnSave"`
	// RunLenses is false for a client that has run buttons of its own.
	RunLenses bool `json:"runLenses"`
}

func newServer(ctx context.Context, stop context.CancelFunc, conn jsonrpc2.Conn, version string) *server {
	s := &server{
		ctx: ctx, stop: stop, conn: conn, client: protocol.ClientDispatcher(conn), version: version,
		settings: settings{RunLenses: true}, requests: map[jsonrpc2.ID]context.CancelFunc{},
		open: map[uri.URI]*document{}, byPath: map[string]*document{}, closed: map[string]*document{},
		runs: map[*run]bool{}, dirty: map[*document]bool{}, refreshing: map[string]bool{},
	}
	s.files = &source.Files{Buffer: s.buffer}
	s.standard = protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	return s
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.initialized, s.can = true, readAbilities(&params.Capabilities)
	_ = json.Unmarshal(params.InitializationOptions, &s.settings) // absent or unreadable: the defaults stand
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older clients send only this
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.workspace.changeFolders(folders, nil)

	yes := protocol.Boolean(true)
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), WillSave: new(true), Save: &protocol.SaveOptions{},
		},
		CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"@", "$", "/"}},
		HoverProvider:      yes, DefinitionProvider: yes, ReferencesProvider: yes, RenameProvider: yes,
		DocumentSymbolProvider: yes, FoldingRangeProvider: yes, CodeActionProvider: yes, InlayHintProvider: yes,
		CodeLensProvider:     &protocol.CodeLensOptions{},
		DocumentLinkProvider: &protocol.DocumentLinkOptions{},
		SemanticTokensProvider: &protocol.SemanticTokensOptions{
			Legend: protocol.SemanticTokensLegend{TokenTypes: language.TokenTypes, TokenModifiers: []string{}}, Full: yes, Range: yes,
		},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
	if s.can.utf8 {
		capabilities.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	if s.can.prepareRename {
		capabilities.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return &protocol.InitializeResult{Capabilities: capabilities, ServerInfo: protocol.ServerInfo{Name: "shout", Version: protocol.NewOptional(s.version)}}, nil
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	if s.can.watchesFiles {
		// Setup files are usually named like transcripts or scripts. Others are seen at the next request.
		options := raw(map[string]any{"watchers": []map[string]string{
			{"globPattern": "**/*.shout"}, {"globPattern": "**/*.{sh,bash,zsh,ps1}"}, {"globPattern": "**/shout.toml"},
		}})
		registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
		s.background(func() {
			_ = s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{registration}})
		})
	}
	return nil
}

func (s *server) Shutdown(ctx context.Context) error {
	s.shutDown = true
	s.stopRuns(ctx)
	return nil
}

func (s *server) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	section := struct{ Shout *settings }{&s.settings}
	_ = json.Unmarshal(params.Settings, &section) // absent or unreadable: the settings stand
	return nil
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

// tell shows the user a message.
func (s *server) tell(kind protocol.MessageType, message string) {
	_ = s.client.ShowMessage(s.ctx, &protocol.ShowMessageParams{Type: kind, Message: "shout: " + report.Visible(message)})
}
