package main

import (
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"shout/internal/lspclient"
)

// transcript has about n lines: four of directives, then sections of ten.
func transcript(n int) string {
	return "@setup common.shout\n@env NAME=world\n@def greet echo hello\n\n" + repeat(n/10, func(i int) string {
		return fmt.Sprintf("## Section %d\n$ greet \"$NAME\"\nhello world\n# a comment\n$ for n in 1 2; do\n>   echo $n\n> done\n1\n...\n\n", i)
	})
}

// markdown is transcript as a Markdown document, with its lines where transcript has the like.
func markdown(n int) string {
	return "<!-- shout\n@env NAME=world\n@def greet echo hello\n-->\n" + repeat(n/10, func(i int) string {
		return fmt.Sprintf("```console\n$ greet \"$NAME\"\nhello world\n```\n\n## Section %d\n\n- Some *prose*\n- in a list.\n\n", i)
	})
}

func openMarkdown(n int) *server {
	s := startServer(newDir(), shout, "lsp")
	s.open("a.md", markdown(n))
	s.ask("hover", 1, 2)
	return s
}

// keystrokeDuring returns the time of a keystroke and a hover that come just after a request about the whole file.
func (s *server) keystrokeDuring(method string, line int) time.Duration {
	times := make([]time.Duration, 2**runs)
	for i := range times {
		slow := s.Start("textDocument/"+method, object{"textDocument": s.document})
		at := lspclient.Position(line, 2)
		start := time.Now()
		s.change(object{"range": object{"start": at, "end": at}, "text": "x"})
		s.ask("hover", 2, 6)
		times[i] = time.Since(start)
		check(s.Finish(slow, nil))
	}
	return median(times)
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
		s.ask("hover", 2, 6)
		if s.published == published {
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
	for _, method := range []string{"documentSymbol", "codeLens", "semanticTokens/full"} {
		each("The same, during `"+method+"`", transcript, func(s *server, n int) string { return ms(s.keystrokeDuring(method, n/2+5)) })
	}
	each("The same, in Markdown", transcript, func(_ *server, n int) string {
		s := openMarkdown(n)
		defer s.stop()
		return typing("x")(s, n)
	})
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
	compareTimes := func(name string, ours, theirs time.Duration) {
		if peer == "" {
			row(name, ms(ours), "")
		} else {
			row(name, ms(ours), timeBeside(theirs, ours))
		}
	}
	startup := func(args ...string) time.Duration {
		if args[0] == "" {
			return 0
		}
		var times []time.Duration
		for range *runs {
			s := startServer(newDir(), args...)
			times = append(times, s.startup)
			s.stop()
		}
		return median(times)
	}
	compareTimes("Start, to `initialize` answered", startup(shout, "lsp"), startup(peer, "start"))
	for _, n := range sizes {
		theirTime, theirMemory := peerKeystroke(peer, n)
		middle := func(int) int { return n/2 + 5 }
		s := openTranscript(newDir(), transcript(n))
		compareTimes(fmt.Sprintf("A keystroke, then a hover, %d lines", n), s.keystroke("x", middle), theirTime)
		inMarkdown := openMarkdown(n)
		compareTimes("The same, in Markdown", inMarkdown.keystroke("x", middle), theirTime)
		row(fmt.Sprintf("Peak memory, %d lines", n), s.memory(), theirMemory)
		inMarkdown.stop()
		s.stop()
	}
}

// peerKeystroke returns a shell server's time for a keystroke and a hover in a script of n lines, and its memory.
func peerKeystroke(peer string, n int) (time.Duration, string) {
	if peer == "" {
		return 0, ""
	}
	s := startServer(newDir(), peer, "start")
	defer s.stop()
	text := "# Greets.\ngreet() { echo hello; }\n" + strings.Repeat("greet \"$NAME\"\n# a comment\nfor n in 1 2; do\n  echo $n\ndone\n", n/5)
	s.open("a.sh", text)
	took := timeOf(2**runs, func(i int) {
		s.change(object{"text": text + strings.Repeat("x", i)}) // it takes only whole texts
		s.ask("hover", 2, 2)
	})
	return took, s.memory()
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

	dir := dirWith(many(5000, ".shout", "@setup ../common.shout\n"+echoes(20)))
	// A file with no @setup of its own makes the server search the workspace.
	s = openTranscript(dir, "\n"+strings.SplitN(transcript(1000), "\n", 2)[1])
	defer s.stop()
	row("A keystroke while 5,000 transcripts are indexed", ms(s.keystroke("x", func(int) int { return 505 })))
	row("`shout/tests` for those 5,000", ms(timeOf(*runs, func(int) { check(s.Call("shout/tests", object{}, nil)) })))
}
