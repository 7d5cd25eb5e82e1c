package lsp_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"shout/internal/lspclient"
	"shout/internal/testenv"
)

// listening is what a client declares that takes all of the server's own notifications.
var listening = strings.Replace(modern, "{", `{"experimental": {"shoutEvents": true, "shoutSetupFiles": true},`, 1)

// waitForGo is a command that says that it has begun, and ends when the test lets it.
const waitForGo = `$ cd "$SHOUT_SOURCE_DIR"; echo > began; until test -e go; do sleep 0.01; done` + "\n"

const noTimeout = `timeout = "0"` + "\n"

func (e *editor) state(name string) string {
	e.t.Helper()
	var files []struct{ State string }
	e.call("shout/status", e.document(name), &files)
	return files[0].State
}

// notice has the fields of the server's own notifications.
type notice struct {
	URI, State, Kind, Trigger, Summary string
	Stream                             any
	Stale, Stopped, Watching           bool
	URIs                               []string
	Result                             struct {
		Line       int
		Verdict    string
		ID         json.RawMessage
		Acceptable bool
	}
}

func (e *editor) notices(method string) []notice {
	var all []notice
	for _, m := range e.heard {
		var n notice
		if m.Method == method && json.Unmarshal(m.Params, &n) == nil {
			all = append(all, n)
		}
	}
	return all
}

// await handles messages until something holds, and asks the server nothing.
func (e *editor) await(what string, holds func() bool) {
	e.t.Helper()
	testenv.Eventually(e.t, what, func() bool {
		e.settle()
		return holds()
	})
}

// awaitNotice returns the first notification that satisfies wanted, and forgets all so far.
func (e *editor) awaitNotice(method string, wanted func(notice) bool) (found notice) {
	e.t.Helper()
	e.await(method, func() bool {
		all := e.notices(method)
		i := slices.IndexFunc(all, wanted)
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	e.heard = nil
	return found
}

func (e *editor) execute(command string, args object, result any) {
	e.t.Helper()
	e.call("workspace/executeCommand", object{"command": command, "arguments": []object{args}}, result)
}

func TestARunOutlivesItsTab(t *testing.T) {
	const text = waitForGo + "$ echo new\nold\n"
	for _, command := range []string{"shout.run", "shout.runAll"} {
		e := start(t, map[string]string{"shout.toml": noTimeout, "a.shout": text}, modern)
		e.open("a.shout", text)
		request := e.begin(command, "a.shout")
		e.awaitFile("began")
		e.close("a.shout")
		e.settle()
		testenv.Write(t, e.path("go"), "")
		var reply struct{ Summary string }
		if err := e.Finish(request, &reply); err != nil || reply.Summary != "1 passed, 1 failed" {
			t.Fatalf("%s: %v, %q", command, err, reply.Summary)
		}
		e.open("a.shout", text)
		e.passed("shout.accept", "a.shout")
		if got := e.buffers["a.shout"].text; got != waitForGo+"$ echo new\nnew\n" {
			t.Errorf("%s: accepting left %q", command, got)
		}
	}
}

func TestAStoppedRunIsNotGreen(t *testing.T) {
	for name, text := range map[string]string{
		"in a command": "$ true\n" + waitForGo,
		"in a row":     "@each N=1\n@each N=2\n@each N=3\n" + `$ test $N = 1 || { echo > "$SHOUT_SOURCE_DIR/began"; sleep 600; }` + "\n",
		"between rows": "@each N=1\n@each N=2\n@teardown" + waitForGo[1:] + "$ true\n",
	} {
		e := start(t, map[string]string{"shout.toml": noTimeout}, listening)
		e.open("a.shout", text)
		request := e.Start("workspace/executeCommand", object{"command": "shout.run", "arguments": []object{{"uri": e.uri("a.shout"), "stream": 1}}})
		e.awaitFile("began")
		stop := e.begin("shout.stop", "")
		e.settle()
		testenv.Write(t, e.path("go"), "")
		_, _ = e.Finish(stop, nil), e.Finish(request, nil)
		end := e.awaitNotice("shout/event", func(n notice) bool { return n.Kind == "end" })
		var results []struct{ Verdict string }
		e.call("shout/results", e.document("a.shout"), &results)
		if state := e.state("a.shout"); state != "partial" || !end.Stopped || results[len(results)-1].Verdict != "notRun" {
			t.Errorf("%s: the state is %s, with %v; stopped: %v", name, state, results, end.Stopped)
		}
	}
}

func TestASharedCommandKeepsItsFailureInAnotherCase(t *testing.T) {
	const shared = `$ echo >> "$SHOUT_SOURCE_DIR/count"; test $(wc -l < "$SHOUT_SOURCE_DIR/count") != 2` + "\n"
	e := start(t, nil, modern)
	e.open("a.shout", "@isolate\n"+shared+"## A\n$ true\n## B\n$ true\n")
	e.passed("shout.run", "a.shout")
	for _, step := range []struct {
		line int
		want string
	}{{2, "failed"}, {4, "passed"}} {
		e.execute("shout.run", object{"uri": e.uri("a.shout"), "line": step.line}, nil)
		if got := e.state("a.shout"); got != step.want {
			t.Errorf("after the case on line %d, the file has %s", step.line, got)
		}
	}
}

func TestOnlyTheCaseThatRunsIsRunning(t *testing.T) {
	e := start(t, map[string]string{"shout.toml": noTimeout}, modern)
	e.open("a.shout", "@isolate\n## A\n$ true\n## B\n"+waitForGo)
	e.execute("shout.run", object{"uri": e.uri("a.shout"), "line": 1}, nil)
	e.Start("workspace/executeCommand", object{"command": "shout.run", "arguments": []object{{"uri": e.uri("a.shout"), "line": 3}}})
	e.awaitFile("began")
	s := session{editor: e}
	s.printStates()
	if got := s.out.String(); got != "  a.shout running [{passed} {running}]\n" {
		t.Error(got)
	}
}

func TestALoneCarriageReturn(t *testing.T) {
	const text = "$ printf 'a\\rb\\n'\na\rb\n## S\n$ echo new\nold\n"
	e := start(t, nil, modern)
	e.open("a.shout", text)
	e.replace("a.shout", len(text)-4, len(text)-1, "older")
	var reply struct{ Failures []struct{ Line int } }
	e.execute("shout.run", object{"uri": e.uri("a.shout"), "line": 3}, &reply)
	if d := e.diagnostics["a.shout"]; len(d) != 1 || d[0].Range.String() != "6:0-6:5" || reply.Failures[0].Line != 5 {
		t.Errorf("%+v, %+v", d, reply)
	}
	s := session{editor: e, current: "a.shout"}
	s.printTokens()
	if got := s.out.String(); !strings.Contains(got, "  string«a»\n  string«b»\n") || !strings.Contains(got, "«older»") {
		t.Errorf("the tokens are\n%s", got)
	}
	e.execute("shout.accept", object{"uri": e.uri("a.shout"), "line": 4}, nil)
	if got := e.buffers["a.shout"].text; got != strings.Replace(text, "old", "new", 1) {
		t.Errorf("accepting left %q", got)
	}

	// Neovim keeps one within its line.
	e = connect(t, testenv.Dir(t, nil))
	e.call("initialize", object{"rootUri": nil, "clientInfo": object{"name": "Neovim"}, "capabilities": object{}}, nil)
	e.open("a.shout", text)
	e.passed("shout.run", "a.shout")
	if d := e.diagnostics["a.shout"]; len(d) != 1 || d[0].Range.String() != "5:0-5:3" {
		t.Errorf("in Neovim: %+v", d)
	}
}

func TestEventsNameAFailureForAccepting(t *testing.T) {
	e := start(t, nil, listening)
	e.open("a.shout", "$ echo a\nx\n$ echo b\ny\n")
	e.execute("shout.run", object{"uri": e.uri("a.shout"), "stream": 7}, nil)
	second := e.awaitNotice("shout/event", func(n notice) bool { return n.Kind == "mismatch" && n.Result.Line == 2 })
	e.replace("a.shout", 0, 0, "# moved\n# down\n")
	e.execute("shout.accept", object{"uri": e.uri("a.shout"), "result": second.Result.ID}, nil)
	if got := e.buffers["a.shout"].text; !second.Result.Acceptable || got != "# moved\n# down\n$ echo a\nx\n$ echo b\nb\n" {
		t.Errorf("%+v left %q", second, got)
	}
	var reply struct{ UpdatedLines []int }
	e.execute("shout.update", e.document("a.shout"), &reply)
	if !slices.Equal(reply.UpdatedLines, []int{2}) {
		t.Errorf("the update mended %v", reply.UpdatedLines)
	}
}

func TestSeveralFilesAreOneRun(t *testing.T) {
	e := start(t, map[string]string{
		"shout.toml": `before = "echo before >> log"`,
		"a.shout":    "$ echo a\nx\n$ echo later\nx\n", "b.shout": "$ true\n$ echo b\nx\n", "other.shout": "$ false\n",
	}, modern)
	e.open("a.shout", testenv.Read(e.path("a.shout")))
	var reply struct {
		Summary           string
		UpdatedLinesByURI map[string][]int
	}
	e.execute("shout.update", object{"files": []object{{"uri": e.uri("a.shout"), "lines": []int{0}}, e.document("b.shout")}}, &reply)
	updated := map[string][]int{}
	for uri, lines := range reply.UpdatedLinesByURI {
		updated[e.name(uri)] = lines
	}
	if got := fmt.Sprint(reply.Summary, updated, testenv.Read(e.path("log"))); got != "1 passed, 2 updatedmap[a.shout:[0] b.shout:[1]]before\n" {
		t.Error(got)
	}
	if got := e.passed("shout.runLast", ""); got != 3 {
		t.Errorf("%d passed again", got)
	}
	if err := e.Call("workspace/executeCommand", object{"command": "shout.run", "arguments": []object{{"files": []object{}}}}, nil); code(err) != -32602 {
		t.Errorf("a run of no files: %v", err)
	}
}

func TestARunOnSaveIsAnnounced(t *testing.T) {
	e := start(t, nil, listening)
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"shout": object{"runOnSave": true}}})
	e.open("a.shout", "$ true\n")
	e.Notify("textDocument/willSave", object{"textDocument": e.document("a.shout"), "reason": 1})
	e.Notify("textDocument/didSave", object{"textDocument": e.document("a.shout")})
	e.await("the run's end", func() bool { return len(e.notices("shout/runEnded")) > 0 })
	started, ended := e.notices("shout/runStarted")[0], e.notices("shout/runEnded")[0]
	var kinds []string
	for _, n := range e.notices("shout/event") {
		if n.Stream == started.Stream {
			kinds = append(kinds, n.Kind)
		}
	}
	changes := e.notices("shout/resultsChanged")
	got := fmt.Sprintln(started.Trigger, kinds, ended.Summary, changes[len(changes)-1].State)
	if got != "save [start result end] 1 passed passed\n" || ended.Stream != started.Stream {
		t.Error(got)
	}
}

func TestTheClientHearsOfSetupFiles(t *testing.T) {
	e := start(t, map[string]string{"a.shout": "@setup disk.sh\n$ true\n", "shout.toml": `setup = ["project.sh"]`}, listening)
	awaitList := func(want string) {
		t.Helper()
		e.awaitNotice("shout/setupFiles", func(n notice) bool {
			names := make([]string, len(n.URIs))
			for i, uri := range n.URIs {
				names[i] = e.name(uri)
			}
			return strings.Join(names, " ") == want
		})
	}
	awaitList("disk.sh project.sh")
	e.open("a.shout", "@setup unsaved.sh\n$ true\n")
	awaitList("project.sh unsaved.sh")
	e.close("a.shout")
	awaitList("disk.sh project.sh")
}

func TestNoSecondEditBeforeTheFirstHasComeBack(t *testing.T) {
	e := start(t, map[string]string{"a.shout": "$ echo a\nx\ny\n$ echo b\nz\n"}, modern)
	e.passed("shout.runAll", "")
	// This client edits a buffer that it never sends.
	edits := 0
	e.Handle = func(m lspclient.Message) any {
		if m.Method == "workspace/applyEdit" {
			edits++
		}
		return object{"applied": true}
	}
	for _, line := range []int{0, 3} {
		e.execute("shout.accept", object{"uri": e.uri("a.shout"), "line": line}, nil)
	}
	if edits != 1 {
		t.Errorf("it was sent %d edits of the text on disk", edits)
	}
}

func TestWhatAShellNeeds(t *testing.T) {
	const text = "@setup s.sh\n$ true\n$ echo a\na\n"
	e := start(t, map[string]string{"t/a.shout": text, "t/s.sh": "A=1\n"}, modern)
	e.open("t/a.shout", text)
	e.openAs("t/s.sh", "sh", "A=2\n")
	var launch struct {
		Command, Unsaved []string
		Cwd              string
	}
	e.call("shout/shell", object{"uri": e.uri("t/a.shout"), "line": 3}, &launch)
	if !slices.Equal(launch.Command[1:], []string{"shell", e.path("t/a.shout:3")}) || launch.Cwd != e.root || !slices.Equal(launch.Unsaved, []string{e.uri("t/s.sh")}) {
		t.Errorf("%+v", launch)
	}
}

func TestAnAnswerIsAboutTheTextAtItsRequest(t *testing.T) {
	const commands = 3000
	e := start(t, nil, modern)
	e.open("a.shout", strings.Repeat("$ true\n", commands))
	var requests []int
	for range 4 {
		requests = append(requests, e.Start("textDocument/documentSymbol", object{"textDocument": e.document("a.shout")}))
		e.replace("a.shout", 0, 0, "$ typed\n")
	}
	for typed, request := range requests {
		var symbols []struct{ Name string }
		if err := e.Finish(request, &symbols); err != nil || len(symbols) != commands+typed {
			t.Errorf("%v: after %d edits there are %d symbols", err, typed, len(symbols))
		}
	}
}
