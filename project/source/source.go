// Package source reads and writes transcripts as people save them, and hides
// from its callers whether a text came from the disk or from an editor's buffer.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest transcript.
const MaxSize = 64 << 20

// MaxLines is the most lines of a transcript. Memory goes by lines as well as by bytes.
const MaxLines = 10_000_000

// BOM is the byte-order mark in UTF-8.
const BOM = "\ufeff"

// ErrTooLarge is the error for a file past MaxSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// ErrTooManyLines is the error for a file past MaxLines.
var ErrTooManyLines = fmt.Errorf("the file has more than the limit of %d lines", MaxLines)

func hasTooManyLines(body string) bool {
	return len(body) > MaxLines && strings.Count(strings.TrimSuffix(body, "\n"), "\n") >= MaxLines
}

// Text is a file's content.
type Text struct {
	// Body is UTF-8, without a byte-order mark. Bytes that are not UTF-8 pass through.
	Body string
	raw  string
}

// Read returns the text of a regular file. Its errors do not repeat the path.
func Read(path string) (Text, error) {
	raw, err := readRaw(path)
	if err != nil {
		return Text{}, Cause(err)
	}
	body, _, err := transform.String(unicode.BOMOverride(transform.Nop), raw)
	if hasTooManyLines(body) {
		return Text{}, ErrTooManyLines
	}
	return Text{body, raw}, err
}

func readRaw(path string) (string, error) {
	// Without O_NONBLOCK, opening a named pipe would hang.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case info.Size() > MaxSize:
		return "", ErrTooLarge
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", err
	}
	// The bytes are given away, not copied, which halves the memory that reading a file takes.
	return unsafe.String(unsafe.SliceData(data), len(data)), nil
}

// Cause strips the operation and the path from a file error, for messages that name the file themselves.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
