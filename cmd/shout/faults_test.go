package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"shout/internal/testenv"
)

const notePid = `echo $$ >> "$SHOUT_PROJECT_DIR/must-be-gone.pid"`

func (p *project) start(cmd *exec.Cmd) *bytes.Buffer {
	p.t.Helper()
	out := &bytes.Buffer{}
	if cmd.Stderr = out; cmd.Stdout == nil {
		cmd.Stdout = out
	}
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return out
}

func TestSignalsCleanUp(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		text := `@teardown touch "$SHOUT_PROJECT_DIR/down"` + "\n$ echo new\nold\n" +
			`$ sh -c 'trap "" TERM; ` + notePid + `; sleep 60; :'` + "\n" + `$ touch "$SHOUT_PROJECT_DIR/must-not-exist"` + "\n"
		p := newProject(t, map[string]string{"a.shout": text, "b.shout": `$ touch "$SHOUT_PROJECT_DIR/must-not-exist"`})
		cmd := p.command("shout", "test", "-u", "--timeout", "0")
		out := p.start(cmd)
		testenv.Eventually(t, "the command", func() bool { return p.read("must-be-gone.pid") != "" })
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		if p.checkClean(); cmd.ProcessState.ExitCode() != 130 || !p.has("down") || p.read("a.shout") != text {
			t.Errorf("%v: status %d, teardown %t:\n%s", signal, cmd.ProcessState.ExitCode(), p.has("down"), out)
		}
		wantIn(t, out.String(), "interrupted; 1 file not started")
	}
}

func TestAClosedOutputDoesNotKillTheServer(t *testing.T) {
	t.Parallel()
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	cmd := newProject(t, nil).command("shout", "lsp")
	cmd.Stdin = strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(initialize), initialize))
	cmd.Stdout = writer
	_ = cmd.Run()
	_ = writer.Close()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v, and not with status 1", cmd.ProcessState)
	}
}

func TestInterruptsAtRandomMoments(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range 40 {
		files[fmt.Sprint(i, ".shout")] = `@teardown echo >> "$SHOUT_PROJECT_DIR/downs"` + "\n" +
			`$ echo >> "$SHOUT_PROJECT_DIR/ups"; ` + notePid + "\n$ sh -c '" + notePid + "; exec sleep 60' &\n$ sleep 0.02\n"
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 8 {
		p := newProject(t, files)
		cmd := p.command("shout", "test", "-j", "4")
		out := p.start(cmd)
		testenv.Eventually(t, "the first command", func() bool { return p.has("ups") })
		time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
		_ = cmd.Process.Signal(syscall.SIGINT)
		_ = cmd.Wait()
		if p.checkClean(); len(p.read("downs")) < len(p.read("ups")) || strings.Contains(out.String(), "FAIL") {
			t.Fatalf("%d files began and %d were torn down:\n%s", len(p.read("ups")), len(p.read("downs")), out)
		}
	}
}

func TestAKilledUpdateIsAllOrNothing(t *testing.T) {
	t.Parallel()
	const old = "$ seq 50000\nold\n"
	p := newProject(t, map[string]string{"a.shout": old})
	p.shout(0, "test", "-u")
	updated := p.read("a.shout")
	for range 5 {
		testenv.Write(t, p.path("a.shout"), old)
		cmd := p.command("shout", "test", "-u")
		p.start(cmd)
		// The new text is written beside the old before it takes its place.
		for entries := 1; entries == 1 && p.read("a.shout") == old; {
			list, _ := os.ReadDir(p.dir)
			entries = len(list)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if text := p.read("a.shout"); text != old && text != updated {
			t.Fatalf("the file has %d bytes of %d", len(text), len(updated))
		}
		p = newProject(t, nil)
	}
}

// limited runs shout after some shell code, such as a ulimit.
func (p *project) limited(status int, limit, args string) string {
	p.t.Helper()
	return p.finish(p.command("sh", "-c", limit+"; exec shout "+args), status)
}

func TestNoRoomForAnUpdate(t *testing.T) {
	t.Parallel()
	const text = "$ seq 20000\nold\n"
	p := newProject(t, map[string]string{"a.shout": text})
	wantIn(t, p.limited(1, "ulimit -f 16", "test -u"), "the file was not updated: file too large")
	if entries, _ := os.ReadDir(p.dir); p.read("a.shout") != text || len(entries) != 1 {
		t.Errorf("the directory has %v", entries)
	}
}

func TestFewDescriptors(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprint(i, ".shout")] = "@teardown true\n$ sleep 60 &\n$ mkdir -p a/b/c; exit\n"
	}
	wantIn(t, newProject(t, files).limited(0, "ulimit -n 40", "test -j 64"), "60 passed")
}

func TestAClosedStdout(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.shout": "$ true\n$ " + notePid + "; sleep 60\n"})
	r, w, err := os.Pipe()
	if err != nil || r.Close() != nil {
		t.Fatal(err)
	}
	cmd := p.command("shout", "test", "--timeout", "0")
	cmd.Stdout = w
	out := p.start(cmd)
	_, _ = w.Close(), cmd.Wait()
	if p.checkClean(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("status %d", cmd.ProcessState.ExitCode())
	}
	wantIn(t, out.String(), "cannot write the report: broken pipe")
}

func TestAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	const stale = "$ echo new\nold\n"
	p := newProject(t, map[string]string{
		"a.shout": "$ mkdir -p a/b; touch a/b/c; chmod 0 a/b; chmod 500 a .\n", "read-only.shout": stale, "locked/b.shout": stale, "hidden/c.shout": "",
	})
	cmd := p.command("shout", "test", "-u")
	if os.Getuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if out, err := exec.Command("chown", "-R", strconv.Itoa(nobody), filepath.Dir(p.dir)).CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	for name, mode := range map[string]os.FileMode{"read-only.shout": 0o444, "locked": 0o555, "hidden": 0} {
		if err := os.Chmod(p.path(name), mode); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(p.path(name), 0o755) })
	}
	out := p.finish(cmd, 1)
	wantIn(t, out, "hidden:1:1: error: permission denied", "1 passed, 3 failed")
	if strings.Count(out, "not updated: permission denied") != 2 || p.read("read-only.shout") != stale {
		t.Error(out)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"loud.shout": "$ " + notePid + "; yes 'a line of output'\n...\n", "large.shout": "$ true\n", "ok.shout": "$ true\n"})
	if err := os.Truncate(p.path("large.shout"), 64<<20+1); err != nil {
		t.Fatal(err)
	}
	out := p.shout(1, "test", "-u", "--timeout", "0")
	wantIn(t, out, "large.shout:1:1: error: the file is larger than the limit of 64 MiB", "more than the limit of 64 MiB", "1 passed, 2 failed")
	if len(out) > 4000 {
		t.Errorf("the report has %d bytes", len(out))
	}
}

func TestNoTemporaryDirectory(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.shout": "$ true\n"})
	wantIn(t, p.limited(1, "export TMPDIR=/no/such", "test"), "cannot make a directory in /no/such")
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	const odd = `it's "$(touch must-not-exist)" é*`
	p := newProject(t, map[string]string{odd + "/a b.shout": "@mock m echo mocked\n@teardown true\n$ m &\n$ wait; m; shout_snapshot a; shout_changes a a; pwd; exit\nmocked\n$SHOUT_DIR\n"})
	p.tmp = filepath.Join(p.tmp, odd)
	if err := os.Mkdir(p.tmp, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, shell := range []string{"bash", "zsh"} {
		if out := p.shout(0, "test", "--shell", testenv.Need(t, shell)); out != "..\n2 passed\n" {
			t.Error(out)
		}
	}
}

func TestAPortInUseIsPassedOver(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // nothing connects
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	newProject(t, map[string]string{"a.shout": "$ test $PORT -gt " + port + "\n"}).shout(0, "test", "--port-from", port)
}

func TestLoad(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range 200 {
		files[fmt.Sprint(i, ".shout")] = fmt.Sprintf("$ sh -c '(%s; sleep 0.01; echo late; exec sleep 60) &' >/dev/null\n$ echo %d | cat\n%[2]d\n$ ls\n", notePid, i)
	}
	wantIn(t, newProject(t, files).shout(0, "test", "-j", "64", "--timeout", "1m", "--port-from", "23000"), "600 passed")
}
