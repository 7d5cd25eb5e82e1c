package lsp_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"shout/internal/testenv"
	"shout/lsp/language"
)

var refresh = flag.Bool("update", false, "rewrite the golden sections of test data")

var markPattern = regexp.MustCompile(`‹(\w+)›`)

// TestMarkers plays the archives in testdata/lsp. The section "session" is a
// transcript of steps, each starting with "> ", and what the editor sees after
// them. The other sections are files, in which ‹name› marks a position.
func TestMarkers(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/lsp/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no archives")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			golden := &archive.Files[len(archive.Files)-1]
			got := newSession(t, archive).play(string(golden.Data))
			if *refresh {
				golden.Data = []byte(got)
				err = os.WriteFile(path, txtar.Format(archive), 0o644)
			}
			if err != nil || got != string(golden.Data) {
				t.Errorf("%v, got:\n%s", err, got)
			}
		})
	}
}

type session struct {
	*editor
	marks   map[string]map[string]int // by file
	current string
	out     strings.Builder
}

func newSession(t *testing.T, archive *txtar.Archive) *session {
	s, files := &session{marks: map[string]map[string]int{}}, map[string]string{}
	for _, file := range archive.Files[:len(archive.Files)-1] {
		text, marks := string(file.Data), map[string]int{}
		for at := markPattern.FindStringSubmatchIndex(text); at != nil; at = markPattern.FindStringSubmatchIndex(text) {
			marks[text[at[2]:at[3]]], text = at[0], text[:at[0]]+text[at[1]:]
		}
		files[file.Name], s.marks[file.Name] = text, marks
	}
	capabilities := modern
	if _, own, ok := strings.Cut(string(archive.Comment), "capabilities:"); ok {
		capabilities = own
	}
	s.editor = start(t, files, capabilities)
	return s
}

var times = regexp.MustCompile(`<?[\d.]+m?s\b`)

func (s *session) print(format string, args ...any) {
	text := times.ReplaceAllString(strings.ReplaceAll(fmt.Sprintf(format, args...), s.root, "ROOT"), "TIME")
	for line := range strings.Lines(text) {
		s.out.WriteString("  " + cmp.Or(strings.TrimRight(line, " \n"), "·") + "\n")
	}
}

func (s *session) play(script string) string {
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "  ") {
			s.out.WriteString(line)
		}
		if step, isStep := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "> "); isStep {
			verb, rest, _ := strings.Cut(step, " ")
			s.step(verb, rest)
			s.settle()
			for _, m := range s.heard {
				var params struct {
					Message string
					Actions []struct{ Title string }
				}
				_ = json.Unmarshal(m.Params, &params)
				switch m.Method {
				case "window/showMessage":
					s.print("message: %s", params.Message)
				case "window/showMessageRequest":
					s.print("question: %s\n%v", params.Message, params.Actions)
				}
			}
			s.heard = nil
		}
	}
	return s.out.String()
}

func (s *session) at(mark string) position {
	b := s.buffers[s.current]
	offset, ok := b.marks[mark]
	if !ok {
		s.t.Fatalf("%s has no mark %q", s.current, mark)
	}
	return s.position(b.text, offset)
}

// ask makes a request about the current file, and prints any refusal.
func (s *session) ask(method string, params object, result any) {
	if strings.HasPrefix(method, "textDocument/") {
		params["textDocument"] = s.document(s.current)
	}
	if err := s.Call(method, params, result); err != nil {
		s.print("%v", err)
	}
}

func unquote(text string) string {
	unquoted, _ := strconv.Unquote(text)
	return unquoted
}

func (s *session) step(verb, rest string) {
	first, second, _ := strings.Cut(rest, " ")
	switch verb {
	case "open":
		s.current = first
		if s.buffers[first] == nil {
			language := cmp.Or(map[string]string{".bash": "sh", ".md": "markdown"}[filepath.Ext(first)], "shout")
			s.openAs(first, language, cmp.Or(unquote(second), testenv.Read(s.path(first))))
			s.buffers[first].marks = s.marks[first]
			s.ask("textDocument/codeLens", object{}, nil) // by its answer, the kind of file is known
		}
	case "close":
		s.close(first)
	case "write":
		testenv.Write(s.t, s.path(first), unquote(second))
		s.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": s.uri(first), "type": 2}}})
	case "remove":
		if err := os.RemoveAll(s.path(first)); err != nil {
			s.t.Fatal(err)
		}
	case "type": // MARK "text", or FROM-TO "text"
		from, to, _ := strings.Cut(first, "-")
		marks := s.buffers[s.current].marks
		s.replace(s.current, marks[from], marks[cmp.Or(to, from)], unquote(second))
	case "undo":
		s.undo(cmp.Or(first, s.current))
	case "answer": // TITLE, TITLE, …
		s.answers = strings.Split(rest, ", ")
	case "status":
		s.printStates()
	case "failures":
		s.printFailures()
	case "unsaved":
		var launch struct{ Unsaved []string }
		s.ask("shout/shell", s.document(s.current), &launch)
		for _, uri := range launch.Unsaved {
			s.print("%s", s.name(uri))
		}
	case "text":
		s.print("%s", s.buffers[cmp.Or(first, s.current)].text)
	case "disk":
		s.print("%s", testenv.Read(s.path(first)))
	case "diagnostics":
		s.printDiagnostics(cmp.Or(first, s.current))
	case "run", "update", "accept", "wildcard", "runAll", "runLast", "runFailed", "acceptAll", "review":
		args := s.document(s.current)
		if first != "" {
			args["line"] = s.at(first).Line
		}
		s.execute(object{"command": "shout." + verb, "arguments": []object{args}})
	case "actions", "do":
		s.actions(first, second)
	case "send": // METHOD JSON
		var (
			params object
			result json.RawMessage
		)
		_ = json.Unmarshal([]byte(strings.ReplaceAll(second, "URI", s.uri(s.current))), &params)
		s.ask(first, params, &result)
		s.print("%s", regexp.MustCompile(`file://[^"]*%20b/|"durationMs":[\d.]+,?`).ReplaceAllString(string(result), ""))
	default:
		s.query(verb, first, second)
	}
}

func (s *session) printDiagnostics(name string) {
	if b := s.buffers[name]; b != nil && s.versions[name] != b.version {
		s.print("for version %d, not %d", s.versions[name], b.version)
	}
	for _, d := range s.diagnostics[name] {
		s.print("%v %s %s %s: %s", d.Range, d.Source, []string{1: "error", "warning", "information", "hint"}[d.Severity], d.Code, d.Message)
		for _, related := range d.RelatedInformation {
			s.print("see %s %v", s.name(related.Location.URI), related.Location.Range)
		}
	}
}

func (s *session) printStates() {
	var files []struct {
		URI, State string
		Sections   []struct{ State string }
	}
	s.ask("shout/status", object{}, &files)
	for _, file := range files {
		s.print("%s %s %v", s.name(file.URI), file.State, file.Sections)
	}
}

func (s *session) printFailures() {
	var failures []struct {
		URI, Message                string
		MessageLine                 int
		Stale, Acceptable, Wildcard bool
	}
	s.ask("shout/failures", object{}, &failures)
	for _, f := range failures {
		headline, _, _ := strings.Cut(f.Message, "\n")
		s.print("%s:%d stale=%v acceptable=%v %s", s.name(f.URI), f.MessageLine+1, f.Stale, f.Acceptable, headline)
	}
}

func (s *session) execute(params any) {
	var reply struct {
		Summary  string
		Failures []struct {
			URI  string
			Line int
		}
	}
	if err := s.Call("workspace/executeCommand", params, &reply); err != nil {
		s.print("%v", err)
	}
	for _, f := range reply.Failures {
		reply.Summary += fmt.Sprintf("; %s:%d", s.name(f.URI), f.Line+1)
	}
	s.print("%s", reply.Summary)
}

// actions lists the code actions at a mark, or performs the one with a title.
func (s *session) actions(mark, title string) {
	var actions []json.RawMessage
	s.ask("textDocument/codeAction", object{"range": span{s.at(mark), s.at(mark)}, "context": object{"diagnostics": []any{}}}, &actions)
	for _, data := range actions {
		var (
			bare   command
			action struct {
				Title   string
				Edit    *workspaceEdit
				Command *command
			}
		)
		if json.Unmarshal(data, &bare) == nil && bare.Command != "" {
			action.Title, action.Command = bare.Title, &bare
		} else if err := json.Unmarshal(data, &action); err != nil {
			s.t.Fatal(err)
		}
		switch {
		case title == "":
			s.print("%s", action.Title)
		case action.Title == title && action.Edit != nil:
			s.apply(*action.Edit)
			return
		case action.Title == title:
			s.execute(action.Command)
			return
		}
	}
	if title != "" {
		s.print("not offered")
	}
}

type symbol struct {
	Name, ContainerName string
	Range               span
	Location            *location
	Children            []symbol
}

func (s *session) printSymbols(symbols []symbol, indent string) {
	for _, symbol := range symbols {
		if symbol.Location != nil {
			symbol.Range, symbol.Name = symbol.Location.Range, symbol.ContainerName+"/"+symbol.Name
		}
		s.print("%s%s %v", indent, symbol.Name, symbol.Range)
		s.printSymbols(symbol.Children, indent+"  ")
	}
}

// reply has the fields of every kind of list that the server returns.
type reply struct {
	location
	Label, Target      string
	Position           position
	StartLine, EndLine int
	Command            command
	TextEdit           textEdit
}

func (s *session) query(verb, mark, rest string) {
	var list []reply
	each := func(method string, params object, describe func(reply) string) {
		s.ask("textDocument/"+method, params, &list)
		for _, r := range list {
			s.print("%s", describe(r))
		}
	}
	switch verb {
	case "hover":
		var hover struct {
			Contents json.RawMessage
			Range    *span
		}
		var markup struct{ Value string }
		s.ask("textDocument/hover", object{"position": s.at(mark)}, &hover)
		if json.Unmarshal(hover.Contents, &markup) != nil {
			markup.Value = string(hover.Contents)
		}
		s.print("%v %s", hover.Range, strings.ReplaceAll(markup.Value, "\n\n", "\n"))
	case "complete": // MARK, then the labels to look for, if not all
		type completions struct {
			IsIncomplete bool
			Items        []reply
		}
		result := completions{IsIncomplete: true}
		for result.IsIncomplete {
			result = completions{}
			s.ask("textDocument/completion", object{"position": s.at(mark)}, &result)
		}
		for _, item := range result.Items {
			if rest == "" || slices.Contains(strings.Fields(rest), item.Label) {
				s.print("%v %s", item.TextEdit.Range, item.TextEdit.NewText)
			}
		}
	case "definition", "references":
		each(verb, object{"position": s.at(mark), "context": object{"includeDeclaration": true}}, func(r reply) string { return s.name(r.URI) + " " + r.Range.String() })
	case "rename":
		var edit workspaceEdit
		s.ask("textDocument/rename", object{"position": s.at(mark), "newName": rest}, &edit)
		s.apply(edit)
	case "links":
		each("documentLink", object{}, func(r reply) string { return r.Range.String() + " " + s.name(r.Target) })
	case "lenses":
		each("codeLens", object{}, func(r reply) string { return fmt.Sprint(r.Range.Start.Line+1, " ", r.Command.Title) })
	case "hints":
		each("inlayHint", object{"range": span{End: position{Line: 1000}}}, func(r reply) string { return fmt.Sprint(r.Position.Line+1, ":", r.Position.Character, " ", r.Label) })
	case "folds":
		each("foldingRange", object{}, func(r reply) string { return fmt.Sprint(r.StartLine+1, "-", r.EndLine+1) })
	case "symbols":
		var symbols []symbol
		s.ask("textDocument/documentSymbol", object{}, &symbols)
		s.printSymbols(symbols, "")
	case "search":
		var symbols []symbol
		s.ask("workspace/symbol", object{"query": mark}, &symbols)
		for _, found := range symbols {
			s.print("%s %s:%d", found.Name, s.name(found.Location.URI), found.Location.Range.Start.Line+1)
		}
	case "tokens":
		s.printTokens()
	default:
		s.t.Fatalf("unknown step %q", verb)
	}
}

func (s *session) printTokens() {
	var tokens struct{ Data []int }
	s.ask("textDocument/semanticTokens/full", object{}, &tokens)
	text, at, line := s.buffers[s.current].text, position{}, ""
	for token := range slices.Chunk(tokens.Data, 5) {
		if token[0] > 0 {
			s.print("%s", line)
			at, line = position{Line: at.Line + token[0]}, ""
		}
		at.Character += token[1]
		line += fmt.Sprintf("%s«%s» ", language.TokenTypes[token[3]], text[s.offset(text, at):s.offset(text, position{at.Line, at.Character + token[2]})])
	}
	s.print("%s", line)
}
