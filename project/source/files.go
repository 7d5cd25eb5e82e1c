package source

import (
	"os"
	"sync"

	"shout/parser"
)

// Files is where a run or a check gets its texts. The zero value reads the disk.
type Files struct {
	// Buffer returns the text of a file that is open in an editor.
	Buffer func(path string) (text string, open bool)

	mu     sync.Mutex
	parsed map[parseKey]parsedFile
}

type parseKey struct {
	path    string
	options parser.Options
}

type parsedFile struct {
	version Version
	file    *parser.File
}

// Version differs whenever a text may have changed.
type Version struct {
	buffer         string
	size, modified int64
}

func (f *Files) buffer(path string) (string, bool) {
	if f.Buffer == nil {
		return "", false
	}
	return f.Buffer(path)
}

// Read returns a file's text.
func (f *Files) Read(path string) (Text, error) {
	text, open := f.buffer(path)
	if !open {
		return Read(path)
	}
	if len(text) > MaxSize {
		return Text{}, ErrTooLarge
	}
	if hasTooManyLines(text) {
		return Text{}, ErrTooManyLines
	}
	return Text{Body: text}, nil
}

// Version returns the version of a file's text, without reading it.
func (f *Files) Version(path string) (Version, error) {
	if text, open := f.buffer(path); open {
		return Version{buffer: text}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return Version{}, Cause(err)
	}
	return Version{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// Shared returns the tree of a file that many others use. It is the same
// pointer until the file changes, and callers must not edit it.
func (f *Files) Shared(path string, options parser.Options) (*parser.File, error) {
	now, err := f.Version(path)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	key := parseKey{path, options}
	if known, ok := f.parsed[key]; ok && known.version == now {
		return known.file, nil
	}
	text, err := f.Read(path)
	if err != nil {
		return nil, err
	}
	if f.parsed == nil {
		f.parsed = map[parseKey]parsedFile{}
	}
	f.parsed[key] = parsedFile{now, parser.Parse(text.Body, options)}
	return f.parsed[key].file, nil
}

// Forget drops every shared tree, for a change too quick for a file's time to show.
func (f *Files) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.parsed = nil
}
