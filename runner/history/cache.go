package history

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shout/project/source"
)

const (
	// lockLimit is how long to wait for another run, which may have been suspended while it held the lock.
	lockLimit = time.Second
	// maxSize is the most that is read of one cache file.
	maxSize = 64 << 20
	// pruneOdds is one in how many new cache files makes a run look for stale ones.
	pruneOdds = 64
)

// records holds the records of one directory's tests, by file name.
type records map[string]record

// cache is a directory with a file for each directory of tests, so that it does not matter
// where a run starts. A file's first line is that directory, quoted. Each further line has a
// quoted name, its microseconds and its failures, between tabs. "" is a cache that holds nothing.
type cache string

func userCache() cache {
	dir, err := os.UserCacheDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return cache(filepath.Join(dir, "shout", "history-1"))
}

// open returns the cache file for a directory without links, locked, or nil.
func (c cache) open(dir string, flags, lock int) *os.File {
	if c == "" {
		return nil
	}
	path := filepath.Join(string(c), fmt.Sprintf("%016x", keyOf(dir)))
	flags |= unix.O_NONBLOCK // a named pipe in the file's place must not hang the run
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && flags&unix.O_CREAT != 0 {
		_ = os.MkdirAll(string(c), 0o700) // a failure shows next
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return nil
	}
	deadline := time.Now().Add(lockLimit)
	for time.Now().Before(deadline) {
		// On a file system without locks, the cache works all the same.
		if err := unix.Flock(int(file.Fd()), lock|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return file
		}
		time.Sleep(time.Millisecond)
	}
	_ = file.Close()
	return nil
}

// release unlocks before it closes, since a process forked meanwhile would hold the lock until it executes.
func release(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}

func (c cache) read(dir string) records {
	file := c.open(source.Real(dir), unix.O_RDONLY, unix.LOCK_SH)
	if file == nil {
		return nil
	}
	defer release(file)
	return decode(file)
}

// update changes the records of a directory under a lock, so that two runs at once both count.
func (c cache) update(dir string, change func(records)) {
	dir = source.Real(dir)
	file := c.open(dir, unix.O_RDWR|unix.O_CREAT, unix.LOCK_EX)
	if file == nil {
		return
	}
	defer release(file)
	known := decode(file)
	count := len(known)
	change(known)
	// The cache grows only here, so this is where it sheds what has gone.
	if count == 0 && rand.IntN(pruneOdds) == 0 {
		c.prune()
	}
	if count > 0 && len(known) > count {
		for name := range known {
			if isGone(filepath.Join(dir, name)) {
				delete(known, name)
			}
		}
	}
	text := encode(dir, known)
	if _, err := file.WriteAt(text, 0); err == nil {
		_ = file.Truncate(int64(len(text)))
	}
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// prune removes the cache files of directories that no longer exist.
func (c cache) prune() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		path := filepath.Join(string(c), entry.Name())
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		line, _ := bufio.NewReader(io.LimitReader(file, maxSize)).ReadString('\n')
		_ = file.Close()
		if dir, err := strconv.Unquote(strings.TrimSpace(line)); err == nil && isGone(dir) {
			_ = os.Remove(path)
		}
	}
}

func encode(dir string, known records) []byte {
	text := strconv.AppendQuote(nil, dir)
	for name, r := range known {
		text = strconv.AppendQuote(append(text, '\n'), name)
		text = strconv.AppendInt(append(text, '\t'), r.duration.Microseconds(), 10)
		for _, f := range r.failures {
			text = fmt.Appendf(text, "\t%x %x %d", f.command, f.inCase, f.copies)
		}
	}
	return append(text, '\n')
}

// decode passes over a line that it cannot read, the first among them.
func decode(file *os.File) records {
	known := records{}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return known
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxSize))
	for line := range strings.SplitSeq(string(text), "\n") {
		quoted, rest, _ := strings.Cut(line, "\t")
		duration, rest, _ := strings.Cut(rest, "\t")
		name, nameErr := strconv.Unquote(quoted)
		microseconds, durationErr := strconv.ParseInt(duration, 10, 64)
		if nameErr != nil || durationErr != nil {
			continue
		}
		r := record{duration: time.Duration(microseconds) * time.Microsecond}
		for field := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '\t' }) {
			var f failure
			if _, err := fmt.Sscanf(field, "%x %x %d", &f.command, &f.inCase, &f.copies); err != nil {
				f = wholeFile
			}
			r.failures = append(r.failures, f)
		}
		known[name] = r
	}
	return known
}
