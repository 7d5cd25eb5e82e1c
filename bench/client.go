package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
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
	// It is being thrown away, so none of these errors matters.
	_ = s.hangUp()
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

var languages = map[string]string{".shout": "shout", ".md": "markdown", ".sh": "shellscript"}

func (s *server) open(name, text string) {
	s.document, s.version = object{"uri": "file://" + s.dir + "/" + name}, 1
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": s.document["uri"], "languageId": languages[filepath.Ext(name)], "version": 1, "text": text}})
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
	check(s.Call("textDocument/"+method, params, &result))
	if len(result) < 5 {
		log.Panicf("%s answered %s", method, result)
	}
}

func (s *server) runFile() {
	var reply struct{ Passed int }
	check(s.Call("workspace/executeCommand", object{"command": "shout.run", "arguments": []object{s.document}}, &reply))
	if reply.Passed == 0 {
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
