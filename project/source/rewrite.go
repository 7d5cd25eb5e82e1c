package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// errChanged is the error for a file that is no longer as it was read.
var errChanged = errors.New("it changed on disk during the run")

// Replace writes a new body to the file that old was read from, all or nothing, and returns its text.
// It keeps the file's mode, its owner, a UTF-8 byte-order mark and any symlink to it.
func Replace(path string, old Text, body string) (Text, error) {
	text := Text{Body: body, raw: body}
	if strings.HasPrefix(old.raw, BOM) {
		text.raw = BOM + body
	}
	if len(text.raw) > MaxSize {
		return old, fmt.Errorf("it would be larger than the limit of %d MiB", MaxSize>>20)
	}
	if hasTooManyLines(body) {
		return old, fmt.Errorf("it would have more than the limit of %d lines", MaxLines)
	}
	if err := writeAtomically(Real(path), old.raw, text.raw); err != nil {
		return old, Cause(err)
	}
	return text, nil
}

func writeAtomically(path, old, text string) error {
	// A rename would replace a file that its owner has made read-only.
	const writable = 2
	if err := syscall.Access(path, writable); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(info.Mode().Perm()))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // the first error is the one to report
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = pending.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
	}
	if _, err := pending.WriteString(text); err != nil {
		return err
	}
	// Sync first: it is the slow step, and the check should come as late as it can.
	if err := pending.Sync(); err != nil {
		return err
	}
	// The new text may be there already, if the run also reached this file through a link.
	now, err := readRaw(path)
	if err != nil || now != old && now != text {
		return errChanged
	}
	return pending.CloseAtomicallyReplace()
}
