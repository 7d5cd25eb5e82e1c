// Package places finds the files and lines that a program's output names, as in a compiler's message or a traceback.
package places

import (
	"os"
	"path/filepath"
	"strconv"

	"shout/parser"
	"shout/parser/lazy"
)

// The limits that keep a search of any output quick.
const (
	maxText   = 64 << 10
	maxPlaces = 20
)

// Place is the bytes [Start, End) of a text, which name a line of a file that exists.
type Place struct {
	Start, End int
	parser.Location
}

// pattern matches `File "path", line 3` as in Python, `path:3` as in compilers,
// `path: line 3` as in bash, `path: 3:` as in dash, and `path line 3` as in Perl.
var pattern = lazy.Regexp(`(?:File "([^"\n]+)", line |(?:file://)?([^\s:"'()\[\]<>,=]+)(?::|: line |: | line ))(\d{1,9})`)

// Find returns the places in the end of a text, where errors come. A relative path is looked for in each of the roots:
// within one that is a directory, or as the name of one that is a file. expand, if not nil, is applied to each path first.
func Find(text string, roots []string, expand func(path string) string) []Place {
	skipped := max(0, len(text)-maxText)
	var found []Place
	for _, m := range pattern().FindAllStringSubmatchIndex(text[skipped:], 10*maxPlaces) {
		group := func(n int) string { return text[skipped+max(m[2*n], 0) : skipped+max(m[2*n+1], 0)] }
		path := group(1) + group(2)
		if expand != nil {
			path = expand(path)
		}
		line, _ := strconv.Atoi(group(3)) // it is at most nine digits
		path = Resolve(path, roots)
		if path != "" && len(found) < maxPlaces {
			found = append(found, Place{skipped + m[0], skipped + m[1], parser.Location{Path: path, Range: parser.Span(max(line-1, 0), 0, 0)}})
		}
	}
	return found
}

// Resolve returns the regular file that a path names, or "".
func Resolve(path string, roots []string) string {
	candidates := []string{path}
	if !filepath.IsAbs(path) {
		candidates = nil
		for _, root := range roots {
			candidates = append(candidates, filepath.Join(root, path))
			if filepath.Base(root) == filepath.Clean(path) {
				candidates = append(candidates, root)
			}
		}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() {
			return filepath.Clean(candidate)
		}
	}
	return ""
}
