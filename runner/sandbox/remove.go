package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Remove deletes a file or a directory, its read-only parts too. It follows no link
// and enters no mount point; os.RemoveAll would empty what is mounted there.
func Remove(path string) error {
	return removeAt(unix.AT_FDCWD, path, path)
}

// removeAt removes the entry name of the directory parent. path is its name for messages.
func removeAt(parent int, name, path string) error {
	err := unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	if errors.Is(err, unix.ENOTDIR) {
		err = unix.Unlinkat(parent, name, 0)
	}
	// A mount point gives EBUSY, whatever it holds. So this answer rules out even
	// a bind mount from the same device, which a comparison of devices would miss.
	if errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) {
		if err := removeContents(parent, name, path); err != nil {
			return err
		}
		err = unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	}
	switch {
	case err == nil, errors.Is(err, unix.ENOENT):
		return nil
	case errors.Is(err, unix.EBUSY):
		return fmt.Errorf("%s is still mounted, and was left alone", path)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// removeContents removes all that it can, and returns the first error.
func removeContents(parent int, name, path string) error {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	fd, err := unix.Openat(parent, name, flags, 0)
	if errors.Is(err, unix.EACCES) {
		_ = unix.Fchmodat(parent, name, 0o700, 0) // a failure shows next
		fd, err = unix.Openat(parent, name, flags, 0)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close() //nolint:errcheck // only read

	_ = unix.Fchmod(fd, 0o700) // a failure shows in the removal
	names, err := dir.Readdirnames(-1)
	for _, entry := range names {
		entryErr := removeAt(fd, entry, path+"/"+entry)
		err = cmp.Or(err, entryErr)
	}
	return err
}
