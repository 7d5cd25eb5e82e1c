package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"shout/parser"
)

// Rewrite applies edits to the file that old was read from, all or nothing.
// It keeps the file's mode, its owner, a UTF-8 byte-order mark and any symlink to it.
func Rewrite(path string, old Text, edits []parser.Edit) error {
	text := parser.ApplyEdits(old.Body, edits)
	if strings.HasPrefix(old.raw, BOM) {
		text = BOM + text
	}
	if len(text) > MaxSize {
		return fmt.Errorf("it would be larger than the limit of %d MiB", MaxSize>>20)
	}
	return Cause(replace(Real(path), old.raw, text))
}

func replace(path, old, text string) error {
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
	if now, err := readRaw(path); err != nil || now != old && now != text { // the same, by way of a link
		return errors.New("it changed on disk during the run")
	}
	return pending.CloseAtomicallyReplace()
}
