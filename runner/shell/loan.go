package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"shout/parser/shellscan"
)

// Loan is a session while a person gives it commands. Those have a terminal in place of the
// session's streams, take as long as they like, and do not end the shell by "set -e" or "set -u".
type Loan struct {
	session  *lockstep
	driver   *posix
	terminal string
	before   string
	// state is the session's own, for when it is returned.
	state state
}

// CheckLoan returns why a session cannot be lent, or nil.
func CheckLoan(session Session) error {
	s, ok := session.(*lockstep)
	if !ok {
		return errors.New("this kind of file gives its shell all commands at once, so the shell cannot take others")
	}
	if _, ok := s.driver.(*posix); !ok {
		return fmt.Errorf("a prompt needs sh, bash or zsh, and this file's shell is %s", s.spec.Dialect.Name)
	}
	return nil
}

// Lend waits until the shell is ready, and returns it as a Loan. The session must not be used before Return.
func Lend(ctx context.Context, session Session) (*Loan, error) {
	if err := CheckLoan(session); err != nil {
		return nil, err
	}
	if err := session.Run(ctx, Request{}).Err; err != nil {
		return nil, err
	}
	if !session.Alive() {
		return nil, errors.New("the shell has ended")
	}
	s := session.(*lockstep)
	return &Loan{session: s, driver: s.driver.(*posix), state: s.state}, nil
}

// Spec returns what the session was started with.
func (l *Loan) Spec() Spec { return l.session.spec }

// Streams returns the session's own streams. Its jobs may go on writing to them.
func (l *Loan) Streams() Streams { return l.session.streams }

// ShellPID returns the shell's process id.
func (l *Loan) ShellPID() int { return l.session.survivors.shell }

// UseTerminal gives the commands to come the terminal at path, which also becomes the
// shell's controlling one unless it has that. It runs prelude now, and beforeEach before each.
func (l *Loan) UseTerminal(ctx context.Context, path, prelude, beforeEach string) error {
	l.terminal = path
	l.before = beforeEach + l.session.spec.BeforeEach
	control := fmt.Sprintf(l.driver.control, shellscan.Quote(path), shellscan.Quote(l.session.channel.scriptPath))
	return l.aside(ctx, control+"; "+prelude+`\`+l.driver.builtin+" set +u")
}

func (l *Loan) aside(ctx context.Context, code string) error {
	_, err := l.session.aside(ctx, startTimer(startupLimit), code, nil)
	return err
}

// Run runs a command on the terminal, which pumper is to serve. The outcome has no output.
func (l *Loan) Run(ctx context.Context, code string, pumper Pumper) Outcome {
	s := l.session
	defer context.AfterFunc(ctx, s.process.wake)()
	t := turn{before: l.before, code: code, shape: shellscan.Inspect(l.driver.flavor, code), mayFail: true}
	for descriptor := range 3 {
		t.redirections = append(t.redirections, redirection{descriptor: descriptor, path: l.terminal, reads: true})
	}
	r, err := s.runCommand(ctx, startTimer(0), t, pumper)
	s.survivors.addJobs()
	s.stopAfter(err)
	return Outcome{Status: r.state.status, Err: err}
}

// Read returns those of the named variables that are set.
func (l *Loan) Read(ctx context.Context, names ...string) map[string]string {
	return l.session.Run(ctx, Request{Read: names, Timeout: startupLimit}).Variables
}

// Wait sleeps until pumper has something to do, and has it do that.
func (l *Loan) Wait(ctx context.Context, pumper Pumper) error {
	defer context.AfterFunc(ctx, l.session.process.wake)()
	if _, err := l.session.wait(ctx, startTimer(0), 0, pumper); err != nil {
		return err
	}
	return pumper.Pump()
}

// Return gives the session back, after running code. cleanUp is called when the session
// closes. It is the place to close the terminal, which would end a shell that it controls.
func (l *Loan) Return(ctx context.Context, code string, cleanUp func()) {
	s := l.session
	s.afterClose = append(s.afterClose, cleanUp)
	s.state = l.state
	if strings.Contains(l.state.flags, "u") {
		code += `; \` + l.driver.builtin + " set -u"
	}
	if s.Alive() {
		s.stopAfter(l.aside(context.WithoutCancel(ctx), l.before+code))
	}
}
