//go:build darwin || portable

package proc

type idWatch = listing

func newIDWatch() idWatch {
	var l listing
	l.next()
	return l
}

// sleepsOnTimer says no, since macOS does not tell what a thread waits for.
func sleepsOnTimer(int) bool { return false }
