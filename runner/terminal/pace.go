package terminal

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// quietTime is how long a program must print nothing to count as waiting, where nothing better is known.
	quietTime = 100 * time.Millisecond
	// stuckTime is how long a program must stay blocked before its command fails for that.
	stuckTime = 200 * time.Millisecond
	// patience is how long an input is held back from a program that may not be ready for it.
	patience = time.Second
	// pollingTimer is the longest sleep of a program that checks for keys between sleeps.
	pollingTimer = 100 * time.Millisecond
)

// activity is what a command's processes are doing at one moment.
type activity struct {
	// running is set if one of them is, and then nothing else need be.
	running bool
	// hidden is set if the system does not say what one of them waits for.
	hidden bool
	// reading is set if one waits for input from the terminal.
	reading bool
	// timer is the shortest of the times for which they sleep, or 0 if none does.
	timer time.Duration
	// shortTimer is the longest of the timers that are short enough to wait out although the terminal is being read.
	// A program that discards input for 50 ms before its prompt has one. "read -t 60" does not.
	shortTimer time.Duration
	// wakeable is set if something other than the terminal may rouse them: a socket, a job, or an alarm.
	wakeable bool
	// sleeps changes whenever one of them has run.
	sleeps uint64
}

// observer watches the processes of one command.
type observer interface {
	observe() activity
}

// blind is the observer for a system that shows nothing.
type blind struct{}

func (blind) observe() activity { return activity{hidden: true} }

// pace decides when a program counts as waiting.
type pace struct {
	seen activity
	// These are when input was last sent, output last came, and seen last changed.
	lastInput, lastOutput, lastChange time.Time
	// firstRest is when the program was first seen not running since the last input, or is zero.
	firstRest time.Time
	// restless is set once patience has run out, and so the program's timers are known to repeat.
	restless bool
	// afterEscape is set if the last key was Esc, which a program takes for part of the next unless time passes.
	afterEscape bool
}

func newPace() pace { return pace{lastInput: time.Now()} }

func (p *pace) restart() {
	p.seen = activity{running: true}
	p.lastInput = time.Now()
	p.firstRest = time.Time{}
}

func (p *pace) sent(key string) { p.afterEscape = key == "\x1b" }

func (p *pace) sawOutput() { p.lastOutput = time.Now() }

func (p *pace) saw(seen activity) {
	if seen != p.seen {
		p.seen = seen
		p.lastChange = time.Now()
	}
	if p.firstRest.IsZero() && !seen.running {
		p.firstRest = time.Now()
	}
}

// quiet returns how long nothing has been sent or printed.
func (p *pace) quiet() time.Duration { return min(time.Since(p.lastInput), time.Since(p.lastOutput)) }

func (p *pace) isQuiet() bool { return p.quiet() >= quietTime }

// isStuck reports whether only input can make the program go on.
func (p *pace) isStuck() bool {
	seen := p.seen
	return seen.reading && !seen.running && !seen.hidden && !seen.wakeable && seen.timer == 0 &&
		min(p.quiet(), time.Since(p.lastChange)) >= stuckTime
}

// allows reports whether the program is ready for key. within is set if the key is not the first of its input.
func (p *pace) allows(key string, modes *unix.Termios, within bool) bool {
	seen := p.seen
	switch {
	case seen.running:
		return false
	case seen.reading && (seen.shortTimer == 0 || within && !p.afterEscape):
		return true
	case seen.reading:
		return p.outlasts(max(patience, seen.shortTimer+quietTime))
	case isSignal(modes, key) && (seen.timer > 0 || seen.hidden && !p.isQuiet()):
		// A server may sleep and print for ever, and Ctrl-c is how it is ended.
		return time.Since(p.firstRest) >= patience
	case seen.timer > 0:
		return seen.timer <= pollingTimer && !readsLines(modes) && p.outlasts(patience)
	case within || p.lastOutput.After(p.lastInput) && (seen.hidden || isSignal(modes, key)):
		return p.isQuiet() || seen.hidden && !readsLines(modes) && p.outlasts(patience)
	}
	// It has printed no prompt yet, or waits for something else, which may be a process that reads for it.
	return p.quiet() >= patience
}

// outlasts reports whether a program has kept setting timers for so long that they will not stop.
func (p *pace) outlasts(limit time.Duration) bool {
	if p.restless {
		limit = quietTime
	}
	outlasted := time.Since(p.firstRest) >= limit
	p.restless = p.restless || outlasted
	return outlasted
}
