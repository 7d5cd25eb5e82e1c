package lsp_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.uber.org/goleak"

	"shout/internal/lspclient"
	"shout/internal/testenv"
	"shout/lsp"
)

func TestMain(m *testing.M) {
	// What failed last time is remembered in the cache directory.
	cache, err := os.MkdirTemp("", "shout-cache-")
	if err != nil {
		log.Fatal(err)
	}
	_ = os.Setenv("XDG_CACHE_HOME", cache)
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(cache)
		os.Exit(status)
	}))
}

type object = lspclient.Object

// modern is what a current editor declares.
const modern = `{
	"workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}, "codeLens": {"refreshSupport": true}},
	"window": {"workDoneProgress": true, "showMessage": {}},
	"textDocument": {
		"hover": {"contentFormat": ["markdown"]}, "completion": {"completionItem": {"snippetSupport": true}}, "rename": {"prepareSupport": true},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}, "publishDiagnostics": {"relatedInformation": true},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
	}
}`

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

func (s span) String() string {
	return fmt.Sprintf("%d:%d-%d:%d", s.Start.Line+1, s.Start.Character, s.End.Line+1, s.End.Character)
}

type location struct {
	URI   string
	Range span
}

type diagnostic struct {
	Range                 span
	Severity              int
	Code, Message, Source string
	RelatedInformation    []struct{ Location location }
}

type textEdit struct {
	Range   span
	NewText string
}

type workspaceEdit struct {
	Changes         map[string][]textEdit
	DocumentChanges []struct {
		Kind, URI    string
		Edits        []textEdit
		TextDocument struct {
			URI     string
			Version *int
		}
	}
}

type command struct {
	Title     string            `json:"title"`
	Command   string            `json:"command"`
	Arguments []json.RawMessage `json:"arguments"`
}

type buffer struct {
	text    string
	version int
	// marks are offsets that move with edits.
	marks map[string]int
	// undo holds what takes back each edit, the last one last.
	undo []func()
}

// editor is a client with buffers, connected to a server in this process through pipes.
type editor struct {
	*lspclient.Client
	t           testing.TB
	root        string
	utf8        bool
	buffers     map[string]*buffer
	diagnostics map[string][]diagnostic
	versions    map[string]int // of the diagnostics
	// published names the file of each list of diagnostics that came.
	published []string
	// heard is the server's other messages.
	heard []lspclient.Message
	// beforeEdit runs once, between the server's sending an edit and its being applied.
	beforeEdit func()
	// answers are what the user chooses when asked.
	answers []string
	hangUp  func()
	wire    io.Writer
	ended   chan error
}

func connect(t testing.TB, root string) *editor {
	serverIn, clientOut, err := os.Pipe()
	clientIn, serverOut, err2 := os.Pipe()
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	_ = clientIn.SetReadDeadline(time.Now().Add(5 * time.Minute))
	e := &editor{
		Client: lspclient.New(clientIn, clientOut), t: t, root: root, wire: clientOut, hangUp: func() { _ = clientOut.Close() }, ended: make(chan error, 1),
		buffers: map[string]*buffer{}, diagnostics: map[string][]diagnostic{}, versions: map[string]int{},
	}
	e.Handle = e.handle
	go func() {
		e.ended <- lsp.Serve(context.Background(), serverIn, serverOut, "test")
		close(e.ended)
	}()
	t.Cleanup(func() {
		e.hangUp()
		_ = clientIn.Close()
		<-e.ended
		_, _ = serverIn.Close(), serverOut.Close()
	})
	return e
}

func start(t testing.TB, files map[string]string, capabilities string) *editor {
	// The name tests URIs that the server would spell differently.
	root := filepath.Join(testenv.Dir(t, nil), "a+é b")
	testenv.Write(t, filepath.Join(root, ".keep"), "")
	for name, text := range files {
		testenv.Write(t, filepath.Join(root, name), text)
	}
	e := connect(t, root)
	var result struct {
		Capabilities struct{ PositionEncoding string }
	}
	// ShellCheck's findings come in their own time, so only its own test has them.
	options := object{"shellcheck": false}
	e.call("initialize", object{"rootUri": e.uri(""), "capabilities": json.RawMessage(capabilities), "initializationOptions": options}, &result)
	e.Notify("initialized", object{})
	e.utf8 = result.Capabilities.PositionEncoding == "utf-8"
	return e
}

func (e *editor) path(name string) string { return filepath.Join(e.root, name) }

func (e *editor) uri(name string) string {
	if strings.HasPrefix(name, "untitled:") {
		return name
	}
	return (&url.URL{Scheme: "file", Path: e.path(name)}).String()
}

func (e *editor) name(uri string) string {
	path, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	return strings.TrimPrefix(path, e.root+"/")
}

func (e *editor) document(name string) object { return object{"uri": e.uri(name)} }

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	if err := e.Call(method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// settle returns when the server has handled all that was sent, and its answers have been.
func (e *editor) settle() {
	for range 2 {
		_ = e.Call("no/such", nil, nil)
	}
}

func (e *editor) handle(m lspclient.Message) any {
	var params struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
		Edit        workspaceEdit
	}
	_ = json.Unmarshal(m.Params, &params)
	switch m.Method {
	case "textDocument/publishDiagnostics":
		name := e.name(params.URI)
		if e.buffers[name] != nil && params.Version > 0 && params.URI != e.uri(name) {
			e.t.Errorf("the server respelled %s as %s", e.uri(name), params.URI)
		}
		e.diagnostics[name], e.versions[name] = params.Diagnostics, params.Version
		e.published = append(e.published, name)
	case "workspace/applyEdit":
		if before := e.beforeEdit; before != nil {
			e.beforeEdit = nil
			before()
		}
		return object{"applied": e.apply(params.Edit)}
	case "window/showMessageRequest":
		e.heard = append(e.heard, m)
		if len(e.answers) > 0 {
			answer := e.answers[0]
			e.answers = e.answers[1:]
			return object{"title": answer}
		}
	default:
		e.heard = append(e.heard, m)
	}
	return nil
}

func (e *editor) open(name, text string) { e.openAs(name, "shout", text) }

func (e *editor) openAs(name, language, text string) {
	e.buffers[name] = &buffer{text: text, version: 1}
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": language, "version": 1, "text": text}})
}

func (e *editor) close(name string) {
	delete(e.buffers, name)
	e.Notify("textDocument/didClose", object{"textDocument": e.document(name)})
}

var linePattern = regexp.MustCompile(`[^\r\n]*(?:\r\n|\r|\n)`)

// splitLines cuts a text after each of the protocol's line ends.
func splitLines(text string) []string {
	lines := linePattern.FindAllString(text, -1)
	return append(lines, text[strings.LastIndexAny(text, "\r\n")+1:])
}

func (e *editor) position(text string, offset int) position {
	lines := splitLines(text[:offset])
	before := lines[len(lines)-1]
	p := position{len(lines) - 1, len(before)}
	if !e.utf8 {
		p.Character = len(utf16.Encode([]rune(before)))
	}
	return p
}

func (e *editor) offset(text string, p position) int {
	lines := splitLines(text)
	if p.Line >= len(lines) {
		e.t.Errorf("%v is past the end of %q", p, text)
		return len(text)
	}
	start := len(strings.Join(lines[:p.Line], ""))
	if e.utf8 {
		return start + p.Character
	}
	return start + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

// replace edits a buffer between two offsets.
func (e *editor) replace(name string, from, to int, text string) {
	b := e.buffers[name]
	change := object{"range": span{e.position(b.text, from), e.position(b.text, to)}, "text": text}
	removed := b.text[from:to]
	b.undo = append(b.undo, func() { e.replace(name, from, from+len(text), removed) })
	b.text = b.text[:from] + text + b.text[to:]
	b.version++
	for mark, at := range b.marks {
		if at > from {
			b.marks[mark] = max(at, to) - to + from + len(text)
		}
	}
	e.Notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": b.version}, "contentChanges": []object{change}})
}

func (e *editor) undo(name string) {
	b := e.buffers[name]
	last := len(b.undo) - 1
	b.undo[last]()
	b.undo = b.undo[:last]
}

func (e *editor) apply(edit workspaceEdit) bool {
	changes := edit.Changes
	for _, change := range edit.DocumentChanges {
		if change.Kind == "create" {
			continue // as Neovim does, whatever it declares
		}
		if b, version := e.buffers[e.name(change.TextDocument.URI)], change.TextDocument.Version; b != nil && (version == nil || *version != b.version) {
			return false
		}
		if changes == nil {
			changes = map[string][]textEdit{}
		}
		changes[change.TextDocument.URI] = change.Edits
	}
	for uri, edits := range changes {
		name := e.name(uri)
		if e.buffers[name] == nil {
			e.open(name, testenv.Read(e.path(name)))
		}
		slices.SortStableFunc(edits, func(a, b textEdit) int {
			return cmp.Or(a.Range.Start.Line-b.Range.Start.Line, a.Range.Start.Character-b.Range.Start.Character)
		})
		for _, edit := range slices.Backward(edits) {
			text := e.buffers[name].text
			e.replace(name, e.offset(text, edit.Range.Start), e.offset(text, edit.Range.End), edit.NewText)
		}
	}
	return true
}

func (e *editor) begin(command, name string) int {
	return e.Start("workspace/executeCommand", object{"command": command, "arguments": []object{e.document(name)}})
}

// awaitFile keeps answering the server until a command has written a file.
func (e *editor) awaitFile(name string) {
	testenv.Eventually(e.t, name, func() bool { e.settle(); return testenv.Read(e.path(name)) != "" })
}
