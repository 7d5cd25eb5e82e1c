package store

import (
	"context"
	"path/filepath"
	"slices"

	"shout/lsp/position"
	"shout/parser"
	"shout/project/check"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
)

// Frozen is the texts of all open documents at one moment.
type Frozen struct {
	// Files reads those texts, and the disk for any other file.
	Files   *source.Files
	Folders []string

	options Options
	index   *discover.Index
	buffers map[string]Buffer
	users   []discover.User
}

// Buffer is an open document's text.
type Buffer struct {
	ID        ID
	URI       string
	Path      string
	Version   int32
	Text      string
	HasBOM    bool
	OutOfStep bool

	isTest bool
}

// Freeze returns the open documents as they are now. Each of own that is
// open stands for its path, even if that is made up or another document has it too.
func (s *Store) Freeze(own ...ID) *Frozen {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &Frozen{Folders: s.folders, options: s.options, index: &s.index, buffers: map[string]Buffer{}, users: s.openUsers()}
	for path, d := range s.byPath {
		f.buffers[path] = d.freeze()
	}
	for _, id := range own {
		if d := s.open[id]; d != nil {
			f.buffers[d.path()] = d.freeze()
		}
	}
	f.Files = &source.Files{Buffer: func(path string) (string, bool) {
		b, ok := f.Buffer(path)
		return b.Text, ok
	}}
	return f
}

func (d *document) freeze() Buffer {
	return Buffer{
		ID:        d.now.ID,
		URI:       d.now.URI,
		Path:      d.path(),
		Version:   d.now.Version,
		Text:      d.text(),
		HasBOM:    d.now.Mapper.HasBOM,
		OutOfStep: d.now.OutOfStep,
		isTest:    d.now.IsTest(),
	}
}

// Buffer returns the document that held a file under any name.
func (f *Frozen) Buffer(path string) (Buffer, bool) { return byName(f.buffers, path) }

// Unsaved returns the URIs of a transcript and its setup files whose buffers differ from the disk.
func (f *Frozen) Unsaved(c *check.Checker) []string {
	paths := []string{c.Path}
	for _, setup := range c.Header.Setups {
		paths = append(paths, setup.Path)
	}
	uris := []string{}
	for _, path := range paths {
		buffer, isOpen := f.Buffer(path)
		if !isOpen {
			continue
		}
		saved, err := source.Read(path)
		if err != nil || withPlainLineEnds(saved.Body) != withPlainLineEnds(buffer.Text) {
			uris = append(uris, buffer.URI)
		}
	}
	return uris
}

// Describe returns the client's URI for a file, and the mapper of a tree that was parsed from Files.
func (f *Frozen) Describe(path string, file *parser.File) (uri string, mapper position.Mapper) {
	mapper = position.NewMapper(file, f.options.Encoding)
	if b, ok := f.buffers[path]; ok && b.Path == path {
		mapper.HasBOM = b.HasBOM
		return b.URI, mapper
	}
	return f.options.URIOf(path), mapper
}

// Projects searches for the workspace's tests.
func (f *Frozen) Projects(ctx context.Context) ([]*discover.Project, error) {
	return discover.Projects(ctx, f.Roots(), f.Folders, f.Files)
}

// Transcripts searches for the tests that have commands, and returns their paths with those of the open ones.
// It returns apart those that are excluded, which still run when they are named.
func (f *Frozen) Transcripts(ctx context.Context) (paths, excludedPaths []string) {
	tests, excluded, _ := discover.TestsFrom(ctx, f.Roots(), f.Files) // a folder that cannot be searched has none
	paths = transcriptPaths(tests)
	for _, b := range f.buffers {
		if b.isTest {
			paths = append(paths, b.Path)
		}
	}
	return paths, transcriptPaths(excluded)
}

func transcriptPaths(targets []discover.Target) []string {
	var paths []string
	for _, target := range targets {
		if target.Format.Expectations {
			paths = append(paths, target.Path)
		}
	}
	return paths
}

// Roots returns where tests are looked for: in the workspace's folders. Without any,
// an open file brings in its project, or else only itself, since it may lie in the home directory.
func (f *Frozen) Roots() []string {
	roots := slices.Clone(f.Folders)
	if len(roots) == 0 {
		for _, b := range f.buffers {
			if settings := config.Find(filepath.Dir(b.Path)); settings != "" {
				roots = append(roots, filepath.Dir(settings))
			} else if b.isTest && exists(b.Path) {
				roots = append(roots, b.Path)
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// Users searches for the transcripts that name each setup file, and returns them by its real path.
func (f *Frozen) Users(ctx context.Context) map[string][]discover.User {
	var paths []string
	for _, b := range f.buffers {
		paths = append(paths, b.Path)
	}
	onDisk := f.index.Users(ctx, f.Folders, paths)
	users := map[string][]discover.User{}
	for setup := range onDisk {
		users[setup] = usersOf(setup, onDisk[setup], f.users)
	}
	for _, user := range f.users {
		for _, setup := range user.Setups {
			users[setup] = usersOf(setup, onDisk[setup], f.users)
		}
	}
	return users
}
