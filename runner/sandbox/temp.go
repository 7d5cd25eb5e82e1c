package sandbox

import "os"

// tempPrefix is short because programs put sockets in $TMPDIR, and a socket's path may have about 100 bytes.
const tempPrefix = "tmp-"

// takeTemp returns an empty temporary directory for the box at boxDir.
func (a *Area) takeTemp(boxDir string) (string, error) {
	a.mu.Lock()
	if a.keep {
		defer a.mu.Unlock()
		// The report names only the box, so this name has to follow from that one.
		dir := boxDir + ".tmp"
		if err := os.Mkdir(dir, 0o700); err != nil {
			return "", a.cannotMake(err)
		}
		a.kept = append(a.kept, dir)
		return dir, nil
	}
	if last := len(a.spare) - 1; last >= 0 {
		defer a.mu.Unlock()
		dir := a.spare[last]
		a.spare = a.spare[:last]
		return dir, nil
	}
	a.mu.Unlock()
	return a.newDir(tempPrefix)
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
	if os.Rename(dir, renamed) != nil {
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
