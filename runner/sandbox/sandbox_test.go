package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"shout/internal/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// sh runs a script in a directory, and returns what it printed.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// startRun makes every kind of directory that a run has.
func startRun(t *testing.T, keep bool) (*Area, []string) {
	area := Open(keep)
	box, err := area.NewBox()
	must(t, err)
	shared, err := area.NewSharedBox("cramtests-", "a.t")
	must(t, err)
	testenv.Write(t, box.Dir+"/a/b", "x")
	return area, []string{box.Dir, box.Temp, shared.Shared}
}

// die drops the lock, as the system does when a process is killed.
func die(t *testing.T, area *Area) {
	area.sweeping.Wait()
	must(t, unix.Close(area.run.lock))
}

func TestALaterRunRemovesOnlyWhatDeadRunsLeft(t *testing.T) {
	temp := testenv.Dir(t, map[string]string{"shout-123/a": "", ".shout-123/a": "", runPrefix + "starting/" + lockName: ""})
	t.Setenv("TMPDIR", temp)
	spared := []string{temp + "/shout-123/a", temp + "/.shout-123/a", temp + "/" + runPrefix + "starting"}
	live, liveDirs := startRun(t, false)
	kept, keptDirs := startRun(t, true)
	dead, deadDirs := startRun(t, false)
	saved := deadDirs[0] + ".saved"
	must(t, os.Mkdir(saved, 0o700))
	spared = slices.Concat(spared, liveDirs, keptDirs, []string{live.run.path, saved})
	if os.Geteuid() == 0 {
		other, otherDirs := startRun(t, false)
		must(t, os.Chown(other.run.path, 65534, 65534))
		die(t, other)
		spared = append(spared, otherDirs...)
	}
	live.sweeping.Wait()
	die(t, kept)
	die(t, dead)

	must(t, Open(false).Finish())
	for _, path := range append(deadDirs, dead.run.path, kept.run.path) {
		if exists(path) {
			t.Errorf("%s was left", path)
		}
	}
	for _, path := range spared {
		if !exists(path) {
			t.Errorf("%s was removed", path)
		}
	}
}

func TestABoxHasATemporaryDirectoryApart(t *testing.T) {
	temp := testenv.Dir(t, nil)
	t.Chdir(temp)
	t.Setenv("TMPDIR", ".")
	area := Open(false)
	box, err := area.NewBox()
	must(t, err)
	if filepath.Dir(box.Temp) != temp || box.Temp == box.Dir || len(filepath.Base(box.Temp)) > 16 {
		t.Errorf("%+v", box)
	}
	for _, use := range []string{":", "touch a", "chmod 500 .", "mkdir -p a/b; touch a/b/c; chmod 0 a/b a"} {
		sh(t, box.Temp, use)
		used := box.Temp
		must(t, box.Remove())
		box, err = area.NewBox()
		must(t, err)
		if got := sh(t, box.Temp, "ls -A; ls -ld . | cut -c 1-10"); got != "drwx------\n" || exists(used) {
			t.Errorf("after %q, the next has %s", use, got)
		}
	}
	must(t, box.Remove())
	must(t, area.Finish())
	if left := namesIn(temp); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}

func TestRemoveStopsAtMountPoints(t *testing.T) {
	dir := os.Getenv("SHOUT_TEST_MOUNTS")
	if dir == "" {
		if exec.Command("unshare", "-rm", "true").Run() != nil {
			t.Skip("there are no private mount namespaces here")
		}
		cmd := exec.Command("unshare", "-rm", os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "SHOUT_TEST_MOUNTS="+testenv.Dir(t, map[string]string{"source/sub/precious": "x"}))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	sh(t, dir, `set -e; mkdir -p box/a/bound whole; touch box/file box/z; chmod 755 source
		mount --bind source box/a/bound; mount --bind source whole; mount --bind source/sub/precious box/file; chmod 500 box/a`)
	for _, name := range []string{"box", "whole"} {
		if err := Remove(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), "is still mounted") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got := sh(t, dir, "cat source/sub/precious; ls -ld source | cut -c 1-10; ls box"); got != "xdrwxr-xr-x\na\nfile\n" {
		t.Error(got)
	}
}

func BenchmarkBox(b *testing.B) {
	area := Open(false)
	for b.Loop() {
		box, err := area.NewBox()
		must(b, err)
		must(b, box.Remove())
	}
	must(b, area.Finish())
}
