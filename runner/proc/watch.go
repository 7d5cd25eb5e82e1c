package proc

import "golang.org/x/sys/unix"

// ownSession seems new, as every session does, when process ids start again from the bottom.
var ownSession, _ = unix.Getsid(0)

// Watch finds the processes that a session starts. Most commands leave none
// behind, and finding that out is cheap.
type Watch struct {
	ids idWatch
	// marked is what ids was at the last call of Mark.
	marked idWatch
}

// NewWatch returns a Watch for processes that start from now on.
func NewWatch() *Watch {
	ids := newIDWatch()
	return &Watch{ids: ids, marked: ids}
}

// Mark makes old every session whose leader New has already had the chance to return.
func (w *Watch) Mark() { w.marked = w.ids }

// New returns the processes that started since the last call and are still there.
// Members are in the session. Strangers are in a session that began since Mark and that
// this program did not start, so they may be daemons that left this one.
// Both may include zombies and, after a great many forks, older processes.
func (w *Watch) New(session int) (members, strangers []int) {
	// A process may fork and exit while it is looked for, so go on until no id is new.
	for range 8 {
		ids := w.ids.next()
		if len(ids) == 0 {
			break
		}
		for _, pid := range ids {
			id, err := unix.Getsid(pid)
			switch {
			case err != nil:
			case id != session && (!w.ids.isNewSince(w.marked, id) || id == ownSession || isChild(id)):
			case isThread(pid):
			case id == session:
				members = append(members, pid)
			default:
				strangers = append(strangers, pid)
			}
		}
	}
	return members, strangers
}

// listing finds new processes by comparing lists of all of them.
type listing struct{ seen map[int]bool }

// next returns the processes that were not there at the last call.
func (l *listing) next() (ids []int) {
	seen := make(map[int]bool, len(l.seen))
	for _, pid := range all() {
		seen[pid] = true
		if !l.seen[pid] {
			ids = append(ids, pid)
		}
	}
	l.seen = seen
	return ids
}

// isNewSince reports whether id may have been given out since an earlier listing.
func (*listing) isNewSince(before listing, id int) bool { return !before.seen[id] }
