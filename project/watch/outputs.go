package watch

import (
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"shout/project/config"
)

// The system does not say who changed a file. So a change during a run counts, and causes another
// run, until the same file has changed in so many runs in a row that it must be their output.
// These limits grow with the evidence that a person writes the file.
const (
	limitIfMadeByRun = 2
	limitIfUnknown   = 3
	limitIfSource    = 4
	limitIfEdited    = 10
)

// A run can also write just after its end, as through "shout test -w | tee log". A script
// that saves as soon as it sees a verdict looks the same, so this limit is the highest.
const (
	aftermath   = 100 * time.Millisecond
	limitIfLate = 20
)

// Runs may make files with new names each time, so making and deleting count under names of their own too.
const (
	anyNewFile     = "new files"
	anyNewTest     = "new tests"
	anyDeletedFile = "deleted files"
)

// maxCompared is the size of the largest file whose content is compared.
const maxCompared = 16 << 20

// outputs tells the files that runs write from those that the user does.
type outputs struct {
	// isSource reports whether a file is a test, is used by one, or is tracked by git.
	isSource func(path string) bool
	// isTest reports whether a file's name is that of a test.
	isTest func(path string) bool

	records map[string]*record
	// run counts the runs, and lastFullRun is the last of them that ran every test.
	run, lastFullRun int
}

// record is what is known of a file that has changed.
type record struct {
	// streak counts the runs in which it changed since the user last started one. lastRun is the latest of them.
	streak, lastRun int
	isOutput        bool
	wasEdited       bool
	wasMadeByRun    bool
	// content is as the last run left it, and ownWrite the time of a write that shout made itself.
	content  fingerprint
	ownWrite time.Time
}

func (o *outputs) recordOf(name string) *record {
	if o.records[name] == nil {
		o.records[name] = &record{}
	}
	return o.records[name]
}

// wrote notes that shout itself has just written a file.
func (o *outputs) wrote(path string) { o.recordOf(path).ownWrite = changeTime(path) }

func (o *outputs) isOwnWrite(path string) bool {
	r := o.records[path]
	return r != nil && !r.ownWrite.IsZero() && r.ownWrite.Equal(changeTime(path))
}

// isShoutsOwn reports whether a file is in shout's cache, or is where its own output goes.
func isShoutsOwn(path, cacheDir string) bool {
	if cacheDir != "" && config.Within(cacheDir, path) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		own, err := stream.Stat()
		return err == nil && os.SameFile(own, info)
	})
}

// edited notes changes between runs, which are the user's.
func (o *outputs) edited(changes []Change) {
	for _, r := range o.records {
		// A file that a run of every test has left alone is no output after all.
		r.isOutput = r.isOutput && r.lastRun >= o.lastFullRun
		r.streak = 0
	}
	for _, c := range changes {
		r := o.recordOf(c.Path)
		r.content = fingerprint{}
		r.wasEdited = r.wasEdited || !r.isOutput
		r.isOutput = r.isOutput && !r.wasEdited && !o.isTest(c.Path)
	}
}

// judge says whether a change during the last run calls for another. newlyIgnored is set
// the first time that the file is taken for output, so that the user is told once.
func (o *outputs) judge(c Change) (counts, newlyIgnored bool) {
	r := o.recordOf(c.Path)
	before := r.content
	if !r.isOutput {
		r.content = fingerprintOf(c.Path)
		if before.isKnown && before == r.content {
			return false, false
		}
	}
	r.wasMadeByRun = r.wasMadeByRun || c.Kind == Created && !o.isTest(c.Path)
	counts, newlyIgnored = o.countRun(r, o.limit(c.Path, r))
	if !counts || c.Kind == Modified || r.wasEdited {
		return counts, newlyIgnored
	}
	switch {
	case c.Kind == Deleted:
		return o.countRun(o.recordOf(anyDeletedFile), limitIfUnknown)
	case o.isTest(c.Path):
		return o.countRun(o.recordOf(anyNewTest), limitIfSource)
	}
	return o.countRun(o.recordOf(anyNewFile), limitIfUnknown)
}

// judgeLate is judge for a change in the aftermath of the last run.
func (o *outputs) judgeLate(c Change) (counts, newlyIgnored bool) {
	return o.countRun(o.recordOf(c.Path), limitIfLate)
}

func (o *outputs) limit(path string, r *record) int {
	switch {
	case r.wasEdited:
		return limitIfEdited
	case o.isSource(path):
		return limitIfSource
	case r.wasMadeByRun:
		return limitIfMadeByRun
	}
	return limitIfUnknown
}

// countRun adds the last run to a streak. At the limit, the file is taken for output.
func (o *outputs) countRun(r *record, limit int) (counts, newlyIgnored bool) {
	if r.lastRun != o.run {
		r.lastRun = o.run
		r.streak++
	}
	newlyIgnored = !r.isOutput && r.streak >= limit
	r.isOutput = r.isOutput || newlyIgnored
	return !r.isOutput, newlyIgnored
}

// fingerprint stands for a file's content and mode.
type fingerprint struct {
	isKnown bool
	mode    fs.FileMode
	sum     uint64
}

var sumTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(crc64.ECMA) })

func fingerprintOf(path string) fingerprint {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
		return fingerprint{}
	}
	file, err := os.Open(path)
	if err != nil {
		return fingerprint{}
	}
	defer file.Close() //nolint:errcheck // only read
	sum := crc64.New(sumTable())
	_, err = io.Copy(sum, file)
	return fingerprint{isKnown: err == nil, mode: info.Mode(), sum: sum.Sum64()}
}
