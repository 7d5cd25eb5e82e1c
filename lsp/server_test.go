package lsp_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	oldlsp "github.com/sourcegraph/go-lsp"
	"pgregory.net/rapid"

	"shout/internal/lspclient"
	"shout/internal/seeded"
	"shout/internal/testenv"
	"shout/lsp"
)

func TestEditsEqualAFreshOpen(t *testing.T) {
	for _, encoding := range []string{"utf-8", "utf-16"} {
		e := start(t, map[string]string{"s.shout": "@def m echo\n"}, `{"general": {"positionEncodings": ["`+encoding+`"]}}`)
		// All that the server says of a document, which shows its tree.
		view := func(name string) []any {
			all := []any{}
			for _, method := range []string{"codeLens", "semanticTokens/full", "foldingRange", "documentSymbol"} {
				var result json.RawMessage
				e.call("textDocument/"+method, object{"textDocument": e.document(name)}, &result)
				all = append(all, strings.ReplaceAll(string(result), name, ""))
			}
			return append(all, e.diagnostics[name])
		}
		seeded.Check(t, "150", func(t *rapid.T) {
			extension := rapid.SampledFrom([]string{".shout", ".shout", ".t"}).Draw(t, "extension")
			edited, fresh := "edited"+extension, "fresh"+extension
			e.open(edited, rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")+seeded.Text(seeded.Syntax, 25).Draw(t, "text"))
			for range rapid.IntRange(1, 10).Draw(t, "edits") {
				text := e.buffers[edited].text
				boundary := func(at int) int {
					for at < len(text) && (!utf8.RuneStart(text[at]) || at > 0 && text[at-1:at+1] == "\r\n" || at == 0 && text[0] == 0xef) {
						at++
					}
					return min(at, len(text))
				}
				from := boundary(rapid.IntRange(0, len(text)).Draw(t, "from"))
				e.replace(edited, from, boundary(from+rapid.SampledFrom([]int{0, 0, 1, 5, 40}).Draw(t, "length")), seeded.Text(seeded.Syntax, 3).Draw(t, "typed"))
				e.open(fresh, e.buffers[edited].text)
				if got, want := view(edited), view(fresh); !reflect.DeepEqual(got, want) {
					t.Fatalf("for %q:\n%v, want\n%v", e.buffers[edited].text, got, want)
				}
				// No position may upset a request.
				for _, method := range []string{"hover", "completion", "definition", "prepareRename", "codeAction"} {
					at := e.position(e.buffers[edited].text, from)
					e.call("textDocument/"+method, object{"textDocument": e.document(edited), "position": at, "range": span{at, at}, "context": object{}}, nil)
				}
				e.close(fresh)
			}
			e.close(edited)
		})
	}
}

func TestEditsAreNeverReordered(t *testing.T) {
	e := start(t, nil, modern)
	e.open("a.shout", "$ echo \n")
	var digits string
	for i := range 2000 {
		digits += fmt.Sprint(i % 10)
		e.replace("a.shout", 7+i, 7+i, digits[i:])
		if i%100 == 0 {
			e.settle()
		}
	}
	if err := e.Finish(e.begin("shout.update", "a.shout"), nil); err != nil || e.buffers["a.shout"].text != "$ echo "+digits+"\n"+digits+"\n" {
		t.Errorf("%v: %q", err, e.buffers["a.shout"].text)
	}
}

func code(err error) int {
	if refusal, ok := errors.AsType[*lspclient.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func TestABadMessageCostsOneRequest(t *testing.T) {
	e := connect(t, testenv.Dir(t, nil))
	if err := e.Call("textDocument/hover", object{}, nil); code(err) != -32002 {
		t.Errorf("before initialize: %v", err)
	}
	e.call("initialize", object{"rootUri": nil, "capabilities": object{}}, nil)
	if err := e.Call("initialize", object{"rootUri": nil, "capabilities": object{}}, nil); code(err) != -32600 {
		t.Errorf("a second initialize: %v", err)
	}
	e.open("a.shout", "$ echo a\na\n")
	for _, body := range []string{"{x}", "[]", "3", `{"jsonrpc":"2.0"}`, `{"jsonrpc":"2.0","id":{},"method":"x"}`, `{"jsonrpc":"2.0","id":999,"result":1}`, ""} {
		e.SendRaw([]byte(body))
	}
	for _, header := range []string{"Content-Length: many", "Content-Length: 99999999999", "Content-Type: none"} {
		_, _ = fmt.Fprintf(e.wire, "%s\r\n\r\n{\"a\":1}", header)
		if err := e.Call("no/such", nil, nil); code(err) != -32601 {
			t.Errorf("after %q: %v", header, err)
		}
	}
	changes := func(list ...any) object {
		return object{"textDocument": object{"uri": e.uri("a.shout"), "version": 2}, "contentChanges": list}
	}
	at := lspclient.Position
	for _, params := range []any{
		3,
		object{"textDocument": 3},
		changes(object{"range": "x", "text": "!"}), changes(object{"range": object{}, "text": "!"}), changes(object{}),
		changes(object{"range": object{"start": at(1, 0), "end": at(0, 0)}, "text": "!"}), changes(object{"text": "!"}, object{"range": object{"start": at(-1, 0), "end": at(0, 0)}, "text": "!"}),
	} {
		e.Notify("textDocument/didChange", params)
	}
	for _, c := range []struct {
		method string
		params any
		want   int
	}{
		{"no/such", nil, -32601},
		{"no/such", object{}, -32601},
		{"textDocument/formatting", object{"textDocument": e.document("a.shout")}, -32601},
		{"textDocument/hover", nil, -32602},
		{"textDocument/hover", object{"textDocument": e.document("other.shout"), "position": at(0, 0)}, -32602},
		{"textDocument/hover", object{"textDocument": e.document("a.shout"), "position": at(1<<30, 1<<30)}, 0},
		{"workspace/executeCommand", object{"command": "shout.rnu"}, -32602},
		{"workspace/executeCommand", object{"command": "shout.run", "arguments": []any{3}}, -32602},
		{"workspace/executeCommand", object{"command": "shout.run"}, -32602},
	} {
		if err := e.Call(c.method, c.params, nil); code(err) != c.want {
			t.Errorf("%s %v: %v, want %d", c.method, c.params, err, c.want)
		}
	}
	var reply struct{ Passed int }
	if err := e.Finish(e.begin("shout.run", "a.shout"), &reply); err != nil || reply.Passed != 1 {
		t.Errorf("the document did not survive: %v, %+v", err, reply)
	}
	if len(e.heard) > 0 {
		t.Errorf("a client that declared nothing was sent %s", e.heard[0].Method)
	}
	e.call("shutdown", nil, nil)
	e.Notify("exit", nil)
	if <-e.ended != nil {
		t.Error("an orderly exit is an error")
	}
}

const slow = `@teardown echo down >> "$SHOUT_SOURCE_DIR/down"` + "\n" + `$ test -e "$SHOUT_SOURCE_DIR/pid" || sh -c 'echo $$ > "$SHOUT_SOURCE_DIR/pid"; exec sleep 600'` + "\n"

func TestWhatStopsARun(t *testing.T) {
	for name, stop := range map[string]func(e *editor, request int){
		"cancelling the request": func(e *editor, request int) { e.Notify("$/cancelRequest", object{"id": request}) },
		"cancelling the progress": func(e *editor, _ int) {
			i := slices.IndexFunc(e.heard, func(m lspclient.Message) bool { return m.Method == "window/workDoneProgress/create" })
			e.Notify("window/workDoneProgress/cancel", e.heard[i].Params)
		},
		"the command":    func(e *editor, _ int) { e.begin("shout.stop", "") },
		"another run":    func(e *editor, _ int) { e.begin("shout.run", "a.shout") },
		"shutdown":       func(e *editor, _ int) { e.Start("shutdown", nil) },
		"exit":           func(e *editor, _ int) { e.Notify("exit", nil) },
		"a closed stdin": func(e *editor, _ int) { e.hangUp() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := start(t, map[string]string{"shout.toml": `timeout = "0"`}, modern)
			e.open("a.shout", slow)
			request := e.begin("shout.run", "a.shout")
			e.awaitFile("pid")
			stop(e, request)
			if name == "exit" || name == "a closed stdin" {
				if err := <-e.ended; !errors.Is(err, lsp.ErrNoShutdown) {
					t.Errorf("the server ended with %v", err)
				}
			} else if err := e.Finish(request, nil); code(err) != -32800 || len(e.diagnostics["a.shout"]) > 0 {
				t.Errorf("the run ended with %v and %v", err, e.diagnostics)
			}
			if !testenv.Gone(t, testenv.Read(e.path("pid"))) || testenv.Read(e.path("down")) == "" {
				t.Error("the process is left, or the teardown did not run")
			}
		})
	}
}

func TestTypingDuringAnUpdate(t *testing.T) {
	e := start(t, map[string]string{"shout.toml": `timeout = "0"`}, modern)
	e.open("a.shout", "$ echo a\nx\n$ echo b\ny\n"+waitForGo+"$ echo c\nz\n")
	request := e.begin("shout.update", "a.shout")
	e.awaitFile("began")
	if err := e.Until(func() bool { return len(e.diagnostics["a.shout"]) == 2 }); err != nil {
		t.Fatalf("failures were not published as they happened: %v", err)
	}
	e.replace("a.shout", 9, 10, "typed")
	e.beforeEdit = func() { e.replace("a.shout", 0, 0, "# typed as the edit came\n") }
	testenv.Write(t, e.path("go"), "")
	want := "# typed as the edit came\n$ echo a\ntyped\n$ echo b\nb\n" + waitForGo + "$ echo c\nc\n"
	if err := e.Finish(request, nil); err != nil || e.buffers["a.shout"].text != want {
		t.Errorf("%v: %q", err, e.buffers["a.shout"].text)
	}
	var kinds []string
	for _, m := range e.heard {
		var params struct{ Value struct{ Kind string } }
		_ = json.Unmarshal(m.Params, &params)
		if params.Value.Kind != "" && params.Value.Kind != "report" {
			kinds = append(kinds, params.Value.Kind)
		}
	}
	if !slices.Equal(kinds, []string{"begin", "end"}) {
		t.Errorf("progress was %v", kinds)
	}
}

func TestOnlyAManualSaveRunsAndOnlyIfAsked(t *testing.T) {
	e := start(t, nil, modern)
	e.open("a.shout", `$ echo "$(cat "$SHOUT_SOURCE_DIR/why")" >> "$SHOUT_SOURCE_DIR/runs"`+"\n")
	save := func(why string, reason int) {
		testenv.Write(t, e.path("why"), why)
		if reason > 0 {
			e.Notify("textDocument/willSave", object{"textDocument": e.document("a.shout"), "reason": reason})
		}
		e.Notify("textDocument/didSave", object{"textDocument": e.document("a.shout")})
		var actions []any
		e.call("textDocument/codeAction", object{"textDocument": e.document("a.shout"), "range": span{}, "context": object{"only": []string{"source"}, "triggerKind": 2}}, &actions)
		if len(actions) > 0 {
			t.Errorf("an editor's actions on save include %v", actions)
		}
	}
	save("off", 1)
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"shout": object{"runOnSave": true}}})
	save("after a delay", 2)
	save("with no reason", 0)
	save("manual", 1)
	e.awaitFile("runs")
	if err := e.Finish(e.begin("shout.stop", ""), nil); err != nil || testenv.Read(e.path("runs")) != "manual\n" {
		t.Errorf("%v: it ran %q", err, testenv.Read(e.path("runs")))
	}
}

// This client's types date from LSP 3.0, and it declares nothing.
func TestAnOlderClient(t *testing.T) {
	e := connect(t, testenv.Dir(t, nil))
	var published oldlsp.PublishDiagnosticsParams
	e.Handle = func(m lspclient.Message) any {
		if err := json.Unmarshal(m.Params, &published); err != nil || m.Method != "textDocument/publishDiagnostics" {
			t.Errorf("%s: %v", m.Method, err)
		}
		return nil
	}
	var initialized oldlsp.InitializeResult
	e.call("initialize", oldlsp.InitializeParams{RootURI: oldlsp.DocumentURI(e.uri(""))}, &initialized)
	if c := initialized.Capabilities; !c.HoverProvider || !c.CodeActionProvider || c.TextDocumentSync.Options.Change != oldlsp.TDSKIncremental {
		t.Errorf("capabilities: %+v", c)
	}
	id := oldlsp.TextDocumentIdentifier{URI: oldlsp.DocumentURI(e.uri("a.shout"))}
	e.Notify("textDocument/didOpen", oldlsp.DidOpenTextDocumentParams{TextDocument: oldlsp.TextDocumentItem{URI: id.URI, Version: 1, Text: "@evn A=1\n"}})
	if err := e.Until(func() bool { return len(published.Diagnostics) > 0 }); err != nil || published.Diagnostics[0].Code != "unknown-directive" {
		t.Errorf("%v: %+v", err, published)
	}
	// It sends "range": null for a change of the whole text.
	e.Notify("textDocument/didChange", oldlsp.DidChangeTextDocumentParams{
		TextDocument:   oldlsp.VersionedTextDocumentIdentifier{TextDocumentIdentifier: id, Version: 2},
		ContentChanges: []oldlsp.TextDocumentContentChangeEvent{{Text: "@def greet echo hi\n$ greet\nho\n"}},
	})
	var (
		at          = oldlsp.TextDocumentPositionParams{TextDocument: id, Position: oldlsp.Position{Line: 1, Character: 4}}
		hover       oldlsp.Hover
		completions oldlsp.CompletionList
		lenses      []oldlsp.CodeLens
	)
	e.call("textDocument/hover", at, &hover)
	e.call("textDocument/completion", oldlsp.CompletionParams{TextDocumentPositionParams: at}, &completions)
	e.call("textDocument/codeLens", oldlsp.CodeLensParams{TextDocument: id}, &lenses)
	if len(published.Diagnostics) > 0 || !strings.Contains(hover.Contents[0].Value, "echo hi") || completions.Items[0].Label != "greet" {
		t.Errorf("%+v\n%+v\n%+v", published, hover, completions.Items[0])
	}
	e.call("workspace/executeCommand", oldlsp.ExecuteCommandParams{Command: lenses[0].Command.Command, Arguments: lenses[0].Command.Arguments}, nil)
	if len(published.Diagnostics) != 1 || published.Diagnostics[0].Range.Start.Line != 2 {
		t.Errorf("after the lens: %+v", published)
	}
}

var endurance = flag.Int("endurance", 30, "how many runs TestEndurance makes, with a hundred edits for each")

func TestEndurance(t *testing.T) {
	e := start(t, nil, modern)
	e.open("a.shout", "$ sleep 60 &\n$ echo a\nb\n"+strings.Repeat("$ echo line\nline\n", 20))
	usage := func() (heap uint64, descriptors int) {
		var stats runtime.MemStats
		e.settle()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		open, _ := os.ReadDir("/dev/fd")
		return stats.HeapAlloc, len(open)
	}
	var (
		heap        uint64
		descriptors int
	)
	for run := range *endurance {
		request := e.begin("shout.run", "a.shout")
		if run%2 == 1 {
			e.Notify("$/cancelRequest", object{"id": request})
		}
		for i := range 50 {
			e.replace("a.shout", 20, 20, fmt.Sprint(run, i, "\n$ "))
			e.replace("a.shout", 20, 20+len(fmt.Sprint(run, i, "\n$ ")), "")
			e.settle()
		}
		if err := e.Finish(request, nil); err != nil && code(err) != -32800 {
			t.Fatal(err)
		}
		e.heard = nil
		e.buffers["a.shout"].undo = nil
		if run == *endurance/4 {
			heap, descriptors = usage()
		}
	}
	heapNow, descriptorsNow := usage()
	t.Logf("heap: %d, then %d bytes; descriptors: %d, then %d", heap, heapNow, descriptors, descriptorsNow)
	if heapNow > heap+512<<10 || descriptorsNow > descriptors {
		t.Error("something leaks")
	}
}
