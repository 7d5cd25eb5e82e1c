package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"shout/internal/lspclient"
)

type object = lspclient.Object

// server is a language server over stdio, with one document.
type server struct {
	*lspclient.Client
	cmd       *exec.Cmd
	dir       string
	document  object
	version   int
	startup   time.Duration
	hangUp    func() error
	published int
}

func startServer(dir string, args ...string) *server {
	s := &server{cmd: exec.Command(args[0], args[1:]...), dir: dir}
	in, out := must(s.cmd.StdinPipe()), must(s.cmd.StdoutPipe())
	s.Client, s.hangUp = lspclient.New(out, in), in.Close
	s.Handle = func(m lspclient.Message) any {
		if m.Method == "textDocument/publishDiagnostics" {
			s.published++
		}
		return nil
	}
	start := time.Now()
	check(s.cmd.Start())
	check(s.Call("initialize", object{"rootUri": "file://" + dir, "capabilities": object{
		"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}},
	}}, nil))
	s.startup = time.Since(start)
	s.Notify("initialized", object{})
	return s
}

func (s *server) stop() {
	_, _, _ = s.hangUp(), s.cmd.Process.Kill(), s.cmd.Wait()
}

func (s *server) open(name, text string) {
	s.document, s.version = object{"uri": "file://" + s.dir + "/" + name}, 1
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": s.document["uri"], "languageId": "shellscript", "version": 1, "text": text}})
}

func (s *server) change(change object) {
	s.version++
	s.Notify("textDocument/didChange", object{"textDocument": object{"uri": s.document["uri"], "version": s.version}, "contentChanges": []object{change}})
}

// ask makes a request about a line, and insists on an answer with something in it.
func (s *server) ask(method string, line, column int) {
	at := lspclient.Position(line, column)
	params := object{"textDocument": s.document, "position": at, "range": object{"start": at, "end": lspclient.Position(1<<30, 0)}, "context": object{}, "newName": "other"}
	if method == "codeAction" {
		params["range"] = object{"start": at, "end": at}
	}
	var result json.RawMessage
	if check(s.Call("textDocument/"+method, params, &result)); len(result) < 5 {
		log.Panicf("%s answered %s", method, result)
	}
}

func (s *server) runFile() {
	var reply struct{ Passed int }
	if check(s.Call("workspace/executeCommand", object{"command": "shout.run", "arguments": []object{s.document}}, &reply)); reply.Passed == 0 {
		log.Panic("nothing passed")
	}
}

// memory returns the server's peak, where /proc tells it.
func (s *server) memory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return fmt.Sprintf("%.1f MB", kilobytes/1024)
}

func timeOf(n int, action func(i int)) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		start := time.Now()
		action(i)
		times[i] = time.Since(start)
	}
	return median(times)
}

// transcript has about n lines: four of directives, then sections of ten.
func transcript(n int) string {
	return "@setup common.shout\n@env NAME=world\n@def greet echo hello\n\n" + repeat(n/10, func(i int) string {
		return fmt.Sprintf("## Section %d\n$ greet \"$NAME\"\nhello world\n# a comment\n$ for n in 1 2; do\n>   echo $n\n> done\n1\n...\n\n", i)
	})
}

func openTranscript(dir, text string) *server {
	write(dir, "common.shout", "export A=1\n")
	s := startServer(dir, shout, "lsp")
	s.open("a.shout", text)
	s.ask("hover", 1, 2)
	return s
}

// keystroke returns the time to type or delete some text on a line, and then get a hover.
func (s *server) keystroke(text string, line func(i int) int) time.Duration {
	return timeOf(400, func(i int) {
		at := lspclient.Position(line(i/2), 2)
		change := object{"range": object{"start": at, "end": at}, "text": text}
		if end := lspclient.Position(line(i/2), 3); i%2 == 1 {
			if text == "\n" {
				end = lspclient.Position(line(i/2)+1, 0)
			}
			change = object{"range": object{"start": at, "end": end}, "text": ""}
		}
		published := s.published
		s.change(change)
		if s.ask("hover", 2, 6); s.published == published {
			log.Panic("no diagnostics came")
		}
	})
}

func benchServer() {
	sizes := []int{1000, 10_000, 100_000}
	table("Server", "1,000 lines", "10,000", "100,000")
	each := func(name string, text func(n int) string, measure func(s *server, n int) string) {
		if !wanted(name) {
			return
		}
		cells := []string{name}
		for _, n := range sizes {
			s := openTranscript(newDir(), text(n))
			cells = append(cells, measure(s, n))
			s.stop()
		}
		row(cells...)
	}
	typing := func(text string) func(*server, int) string {
		return func(s *server, n int) string { return ms(s.keystroke(text, func(int) int { return n/2 + 5 })) }
	}
	each("A keystroke, then a hover", transcript, typing("x"))
	each("The same, for a new line", transcript, typing("\n"))
	each("The same, opening a quote", transcript, typing("'"))
	each("The same, a new line anywhere", transcript, func(s *server, n int) string {
		return ms(s.keystroke("\n", func(i int) int { return i*7919%(n/10)*10 + 6 }))
	})
	each("The same, in one long output", func(n int) string { return transcript(0) + "$ greet\n" + strings.Repeat("a line\n", n) }, typing("x"))
	each("The same, in a directive", transcript, func(s *server, _ int) string { return ms(s.keystroke("x", func(int) int { return 1 })) })
	each("The same, after a run", transcript, func(s *server, n int) string { s.runFile(); return typing("\n")(s, n) })
	each("Opening, to the first answer", transcript, func(s *server, n int) string {
		text := transcript(n)
		return ms(timeOf(*runs, func(int) { s.open("a.shout", text); s.ask("hover", 1, 2) }))
	})
	for _, method := range []string{"codeLens", "semanticTokens/full", "documentSymbol", "inlayHint", "foldingRange", "codeAction", "completion", "definition", "references", "rename", "documentLink"} {
		each("`"+method+"`", transcript, func(s *server, _ int) string {
			if method == "inlayHint" {
				s.runFile()
			}
			return ms(timeOf(2**runs, func(int) { s.ask(method, 5, 4) }))
		})
	}
	each("Peak memory while typing", transcript, func(s *server, n int) string { typing("x")(s, n); return s.memory() })
	benchServerPeer(sizes[:2])
	benchServerRuns()
}

func benchServerPeer(sizes []int) {
	peer := installed("bash-language-server")
	if !wanted("peer") {
		return
	}
	table("Beside a peer", "shout", "bash-language-server")
	compare := func(name string, ours time.Duration, theirs func() time.Duration) {
		if peer == "" {
			row(name, ms(ours), "")
			return
		}
		d := theirs()
		row(name, ms(ours), ms(d)+" ("+ratio(d, ours)+")")
	}
	startup := func(args ...string) time.Duration {
		var times []time.Duration
		for range *runs {
			s := startServer(newDir(), args...)
			times = append(times, s.startup)
			s.stop()
		}
		return median(times)
	}
	compare("Start, to `initialize` answered", startup(shout, "lsp"), func() time.Duration { return startup(peer, "start") })
	for _, n := range sizes {
		s, theirMemory := openTranscript(newDir(), transcript(n)), ""
		compare(fmt.Sprintf("A keystroke, then a hover, %d lines", n), s.keystroke("x", func(int) int { return n/2 + 5 }), func() time.Duration {
			// It takes only whole texts.
			p, text := startServer(newDir(), peer, "start"), "# Greets.\ngreet() { echo hello; }\n"+strings.Repeat("greet \"$NAME\"\n# a comment\nfor n in 1 2; do\n  echo $n\ndone\n", n/5)
			defer p.stop()
			p.open("a.sh", text)
			defer func() { theirMemory = p.memory() }()
			return timeOf(2**runs, func(i int) { p.change(object{"text": text + strings.Repeat("x", i)}); p.ask("hover", 2, 2) })
		})
		row(fmt.Sprintf("Peak memory, %d lines", n), s.memory(), theirMemory)
		s.stop()
	}
}

func benchServerRuns() {
	if !wanted("runs") {
		return
	}
	table("Runs and workspaces", "Time")
	c := workload{files: 1, commands: programs}.shout()
	s := startServer(c.dir, shout, "lsp")
	s.open("t0000.shout", string(must(os.ReadFile(c.dir+"/t0000.shout"))))
	var lens []time.Duration
	for range 5 * *runs {
		c.run()
		lens = append(lens, timeOf(1, func(int) { s.runFile() }))
	}
	s.stop()
	row("10 small programs, from the command line", ms(c.median()))
	row("The same, from a lens", ms(median(lens)))

	dir := newDir()
	for name, text := range many(5000, ".shout", "@setup ../common.shout\n"+echoes(20)) {
		write(dir, name, text)
	}
	// A file with no @setup of its own makes the server search the workspace.
	s = openTranscript(dir, "\n"+strings.SplitN(transcript(1000), "\n", 2)[1])
	defer s.stop()
	row("A keystroke while 5,000 transcripts are indexed", ms(s.keystroke("x", func(int) int { return 505 })))
	row("`shout/tests` for those 5,000", ms(timeOf(*runs, func(int) { check(s.Call("shout/tests", object{}, nil)) })))
}
