package shellcode

import (
	"path/filepath"
	"slices"

	"shout/project/places"
)

// IsSource reports whether a program is the builtin that reads a script into the shell.
func IsSource(program string) bool { return program == "." || program == "source" }

// FindSourced returns the file that a call of "." or "source" reads, or "". As in a shell, a name
// without a slash is looked for in pathDirs first. Any relative path may lead into the fixtures.
func FindSourced(call []Word, pathDirs, fixtures []string) string {
	if len(call) < 2 || !IsSource(call[0].Value) {
		return ""
	}
	script := call[1].Value
	if filepath.Base(script) == script {
		return places.Resolve(script, slices.Concat(pathDirs, fixtures))
	}
	return places.Resolve(script, fixtures)
}
