package sandbox

import "os"

// tempPrefix is short because programs put sockets in $TMPDIR, and a socket's path may have about 100 bytes.
const tempPrefix = "tmp-"

// takeTemp returns an empty temporary directory for the box at boxDir.
func (a *Area) takeTemp(boxDir string) (string, error) {
	if a.keep {
		return a.keptTemp(boxDir)
	}
	dir, ok := a.takeSpare()
	if ok {
		return dir, nil
	}
	return a.newDir(tempPrefix)
}

// keptTemp names the directory after its box, since the report names only the box.
func (a *Area) keptTemp(boxDir string) (string, error) {
	dir := boxDir + ".tmp"
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", a.cannotMake(err)
	}
	a.kept = append(a.kept, dir)
	return dir, nil
}

func (a *Area) takeSpare() (dir string, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := len(a.spare) - 1
	if last < 0 {
		return "", false
	}
	dir = a.spare[last]
	a.spare = a.spare[:last]
	return dir, true
}

// giveBackTemp removes a temporary directory, or if the test never used it keeps it for the next.
// On ext4, that takes about a third off BenchmarkBox.
func (a *Area) giveBackTemp(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil || info.Mode() != os.ModeDir|0o700 || a.keep {
		return Remove(dir)
	}
	// Under a new name, it is out of reach of any process that the last test left.
	renamed := a.nextPath(tempPrefix, a.run.id)
	if err := os.Rename(dir, renamed); err != nil {
		return Remove(dir)
	}
	if len(namesIn(renamed)) > 0 {
		return Remove(renamed)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spare = append(a.spare, renamed)
	return nil
}
