package shell

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"shout/runner/proc"
)

// doubtLimit is how long shout waits for a process that reads a pipe, but has the marks of a job.
const doubtLimit = time.Second

// survivors sorts the processes that outlive their commands. One whose standard input is a pipe
// is a filter, as in "exec > >(tee log)", and its output is the command's. Any other is a job.
type survivors struct {
	watch   *proc.Watch
	session int
	// shell is the process that runs the driver. It is not the session's leader if that only starts it, as timeout(1) does.
	shell      int
	knowsShell bool

	// own holds the shell, and whatever came with it.
	own, jobs map[int]bool
	// filters holds those that were there at the last look. Between commands, it is those that the shell still feeds.
	filters map[int]*survivor
	// strangers are processes that may have left the session, and are yet to be looked at.
	strangers []int
	// unsorted are the new processes of the session, until the next look.
	unsorted []int
	// adopted are the sessions that the shell's descendants have made.
	adopted []int

	// shareStreams is set if a job may write to the shell's streams.
	shareStreams bool
	// ever is set once any process of the session may have outlived its command.
	ever bool
}

func newSurvivors() survivors {
	return survivors{watch: proc.NewWatch(), own: map[int]bool{}, jobs: map[int]bool{}}
}

// setShell takes the id that the shell reports, which is of no use if it comes from a container.
func (s *survivors) setShell(session, shell int) {
	s.session = session
	s.shell = session
	s.own[session] = true
	s.knowsShell = shell == session
	if s.knowsShell || shell <= 0 {
		return
	}
	for _, pid := range proc.Members(session) {
		s.own[pid] = true
	}
	s.ever = true
	if id, err := unix.Getsid(shell); err == nil && id == session {
		s.shell = shell
		s.knowsShell = true
	}
}

// findNew notes the processes that started since the last call, and returns those of the shell's session.
func (s *survivors) findNew() []int {
	members, strangers := s.watch.New(s.session)
	s.strangers = append(s.strangers, strangers...)
	members = slices.DeleteFunc(members, func(pid int) bool { return s.own[pid] || s.jobs[pid] })
	s.unsorted = append(s.unsorted, members...)
	s.ever = s.ever || len(members) > 0
	return members
}

// needsLook reports whether there is any process to look at.
func (s *survivors) needsLook() bool {
	return len(s.unsorted) > 0 || len(s.strangers) > 0 || len(s.filters) > 0
}

// addJobs counts every new process, other than a filter's child, as a job that has streams of its own.
func (s *survivors) addJobs() {
	for _, pid := range s.findNew() {
		if !s.isPartOfFilter(pid) {
			s.jobs[pid] = true
		}
	}
	s.strangers = nil
	s.unsorted = nil
}

func (s *survivors) isPartOfFilter(pid int) bool {
	if len(s.filters) == 0 {
		return false
	}
	info, _ := proc.Inspect(pid)
	return s.filters[pid] != nil || s.filters[info.Parent] != nil
}

// filterHolds reports whether a filter that the shell feeds may write to one of the files.
func (s *survivors) filterHolds(files []proc.File) bool {
	for _, f := range s.filters {
		if f.mayWrite(files...) {
			return true
		}
	}
	return false
}

// look sorts the session's processes, some time after a command has ended. It returns the name of a
// filter that is still at work. If there is none, those that the shell does not feed become jobs.
func (s *survivors) look(streams []proc.File, elapsed time.Duration) (busy string) {
	earlier := s.filters
	s.adoptStrangers(streams)
	if s.ever {
		s.sort(streams)
	}
	// A process may have forked and exited since the list was made.
	for _, pid := range s.findNew() {
		info, _ := proc.Inspect(pid)
		if !s.jobs[info.Parent] && !s.jobs[pid] && s.filters[pid] == nil && elapsed < doubtLimit {
			busy = cmp.Or(info.Name, "a process")
		}
	}
	adoptedMore := s.adoptStrangers(streams)
	if adoptedMore && elapsed < doubtLimit {
		busy = "a process that left the shell's session"
	}
	if len(s.filters) == 0 {
		return busy
	}

	shell, _ := inspect(s.shell)
	// Those that cannot print, such as PowerShell's own jobs, are not waited for.
	canPrint := s.filterHolds(streams)
	for pid, f := range s.filters {
		if canPrint && s.isBusy(f, earlier[pid], shell, elapsed) {
			busy = f.info.Name
		}
	}
	// One that has just ended may have written to another that was looked at before it.
	for pid, f := range earlier {
		if s.filters[pid] == nil && elapsed < doubtLimit {
			busy = f.info.Name
		}
	}
	if busy == "" {
		s.keepFed(shell, streams)
	}
	return busy
}

// adoptStrangers takes in the sessions of those that hold the streams, and reports whether there were any.
func (s *survivors) adoptStrangers(streams []proc.File) (found bool) {
	for _, pid := range s.strangers {
		session, err := unix.Getsid(pid)
		if err == nil && !s.jobs[pid] && s.filters[pid] == nil && isSeenWriting(pid, streams...) {
			s.adopted = append(s.adopted, session)
			s.ever = true
			found = true
		}
	}
	s.strangers = nil
	return found
}

// list returns the processes of the shell's session and the adopted ones, and which of them are outside the shell's.
func (s *survivors) list() (members, outsiders []int) {
	// A process may have called setsid since it was seen. Its new session then has the same id as the process.
	sessions := slices.Concat([]int{s.session}, s.adopted, s.unsorted, slices.Collect(maps.Keys(s.filters)))
	members = proc.Members(sessions...)
	s.unsorted = nil
	s.adopted = nil
	for _, pid := range members {
		session, err := unix.Getsid(pid)
		if err != nil {
			session = pid // it has just ended, but a child of it may still be in its session
		}
		if session != s.session {
			outsiders = append(outsiders, pid)
			s.adopted = append(s.adopted, session)
		}
	}
	return members, outsiders
}

// sort finds the filters, and adds the other processes to the jobs.
func (s *survivors) sort(streams []proc.File) {
	members, outsiders := s.list()
	maps.DeleteFunc(s.jobs, func(pid int, _ bool) bool { return !slices.Contains(members, pid) })
	found := map[int]*survivor{}
	for _, pid := range members {
		if s.own[pid] || s.jobs[pid] {
			continue
		}
		if p, ok := inspect(pid); ok {
			found[pid] = p
		}
	}
	earlier := s.filters
	s.filters = map[int]*survivor{}
	for pid, p := range found {
		// A filter's children are part of the filter, and a job's of the job. So the eldest surviving ancestor decides.
		eldestPID, eldest := pid, p
		for found[eldest.info.Parent] != nil {
			eldestPID = eldest.info.Parent
			eldest = found[eldestPID]
		}
		p.hasReadPipe = eldest.readsPipe() || earlier[eldestPID] != nil && earlier[eldestPID].hasReadPipe
		switch {
		case s.jobs[eldest.info.Parent]:
			s.jobs[pid] = true
		case p.hasReadPipe || eldest.mayBeFilter():
			// zsh and Apple's bash make "> >(…)" ignore the keyboard too, but run more than one program there in a subshell.
			p.doubtful = !p.hasReadPipe || eldest.info.IgnoresKeyboard && !eldest.info.Forked || slices.Contains(outsiders, pid)
			s.filters[pid] = p
		default:
			s.addJob(pid, p, streams)
		}
	}
}

func (s *survivors) addJob(pid int, p *survivor, streams []proc.File) {
	s.jobs[pid] = true
	s.shareStreams = s.shareStreams || p.mayWrite(streams...)
}

// isBusy reports whether a filter may yet print without more input. earlier is how the last look found it.
func (s *survivors) isBusy(f, earlier, shell *survivor, elapsed time.Duration) bool {
	input, readsPipe := f.input()
	fedByJob := readsPipe && s.jobWrites(input)
	fed := fedByJob || !readsPipe || shell.mayWrite(input) || s.filterHolds([]proc.File{input})
	// Two looks must agree, since one filter may wake another that was looked at before it.
	waiting := !f.info.Running && !f.info.Sleeping && earlier != nil && !earlier.stale && earlier.info.Switches == f.info.Switches
	switch {
	case waiting && fed:
		return false
	case elapsed < doubtLimit:
		return true
	case fedByJob: // as in "yes | cat &"
		return false
	case s.filterHasSocket(): // as in "echo config | server &"
		return false
	case f.doubtful: // as in "echo config | sleep 100 &"
		return f.info.Running
	}
	return true
}

func (s *survivors) filterHasSocket() bool {
	for _, f := range s.filters {
		if slices.ContainsFunc(f.descriptors, func(d proc.Descriptor) bool { return d.Socket }) {
			return true
		}
	}
	return false
}

func (s *survivors) jobWrites(pipe proc.File) bool {
	for pid := range s.jobs {
		if isSeenWriting(pid, pipe) {
			return true
		}
	}
	return false
}

// keepFed keeps the filters through which later commands may print, and makes jobs of the others.
func (s *survivors) keepFed(shell *survivor, streams []proc.File) {
	kept := map[int]*survivor{}
	feeders := []*survivor{shell}
	for i := 0; i < len(feeders); i++ {
		for pid, f := range s.filters {
			if kept[pid] == nil && (kept[f.info.Parent] != nil || feeders[i].mayFeed(f, streams)) {
				kept[pid] = f
				f.stale = true
				feeders = append(feeders, f)
			}
		}
	}
	for pid, f := range s.filters {
		if kept[pid] == nil {
			s.addJob(pid, f, streams)
		}
	}
	s.filters = kept
}
